//! What the land is like at a point: its colour, its material, its plants and the light on it.

use glam::{DVec2, Vec2, Vec3};

use crate::air::Daylight;
use crate::scene::clearing::is_circle;
use crate::scene::horizon::{ShadowEdge, SunAxes};
use crate::scene::probe::Probe;
use crate::surface::{self, CloudShadows, Swatch};
use crate::{Material, Ray, Scattered, Scene};

/// The light at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Illumination {
    /// The share of the sun, or at night of the moon, that land, clouds and models leave: from 0 to 1.
    pub sunlit: f32,
    /// Red, green and blue from that, the sky and point lights on level ground, as linear light. At 1, colours show as they are.
    pub light: Vec3,
}

impl Scene {
    /// As fractions of the map's width and height; `None` beside a clipped map.
    fn on_map(&self, position: Vec2) -> Option<DVec2> {
        self.heightmap()
            .altitude_at(position)
            .map(|_| position.as_dvec2() / self.ground.extent())
    }

    /// The colour map's colour at a position; or else that of the paint or of the painted material, if there is any.
    /// Unlike [`color_at`](Self::color_at) it is quick enough to draw a map with.
    pub fn painted_color_at(&self, position: Vec2) -> Option<[u8; 3]> {
        let (place, paint) = (self.on_map(position)?, &self.ground.paint);
        if let Some(colors) = &self.color_map {
            let [color @ .., _] = colors.nearest(place).to_le_bytes();
            return Some(color);
        }
        (paint.color_at(place)).or_else(|| {
            Some(
                self.materials()?
                    .color(Material::ALL[paint.material_at(place)?])
                    .as_u8vec3()
                    .to_array(),
            )
        })
    }

    /// The colour of the ground at a position, without light or water, as [`paint`](Self::paint) finds it; `None` beside
    /// a clipped map. It waits for a source.
    pub fn color_at(&self, position: Vec2) -> Option<[u8; 3]> {
        if self.color_map.is_some() {
            return self.painted_color_at(position);
        }
        let painted = self.ground.paint.color_at(self.on_map(position)?);
        Some(painted.unwrap_or_else(|| {
            Swatch::new(self, [position.as_dvec2(); 2]).color_at(position.as_dvec2())
        }))
    }

    /// The main material of the ground at a position, as it is drawn; `None` without materials, and beside a clipped map.
    /// It waits for a source.
    pub fn material_at(&self, position: Vec2) -> Option<Material> {
        let painted = self
            .ground
            .paint
            .material_at(self.materials().and(self.on_map(position))?);
        Some(
            Material::ALL[painted.unwrap_or_else(|| {
                Swatch::new(self, [position.as_dvec2(); 2]).material_at(position.as_dvec2())
            })],
        )
    }

    /// The [plants](Self::set_plants) that stand within a circle and are at least so high. It is slower than
    /// [`scattered_within`](Self::scattered_within), and looks no further than 100 of their heights.
    pub fn plants_within(&self, centre: Vec2, radius: f32, least_height: f32) -> Vec<Scattered> {
        if is_circle(centre, radius) {
            surface::plants_within(self, centre.as_dvec2(), radius, least_height)
        } else {
            Vec::new()
        }
    }

    /// The light at a position, at a time that poses the models. It waits for a source.
    pub fn light_at(&self, position: Vec3, time: f64) -> Illumination {
        let (air, access) = (
            Daylight::new(self),
            self.access(position.truncate().as_dvec2(), true),
        );
        if !position.is_finite() {
            return Illumination {
                sunlit: 0.0,
                light: Vec3::ZERO,
            };
        }
        let place = access
            .as_ref()
            .map_or(position.truncate().as_dvec2(), |access| {
                access.local(position.truncate().as_dvec2())
            });
        let (mut probe, point) = (
            Probe::new(self, access.as_ref()),
            place.extend(position.z.into()),
        );
        let relief = self
            .finest_altitude(access.as_ref(), place)
            .zip(probe.altitude(0, place))
            .map_or(0.0, |(ground, data)| ground - data);
        let edge = ShadowEdge::near(
            &mut probe,
            &SunAxes::new(air.toward_sun),
            point.with_z(point.z - f64::from(relief)),
            0.0,
        );
        // From just off it, so that a point on a model is not in its own shadow.
        let ray = Ray::new(
            position + air.toward_sun * (0.01 + 1e-6 * position.length()),
            air.toward_sun,
        )
        .at_time(time);
        let sunlit = edge.sunlit(0.0)
            * CloudShadows::new(self).map_or(1.0, |clouds| clouds.at(place))
            * f32::from(self.model_hit(&ray, f32::INFINITY).is_none());
        let sunlight = air.sunlight
            + air.gain_upward * ((position.z - air.altitude) / air.rise).clamp(0.0, 1.0);
        let lamps = self.lamps(access.as_ref(), place, 0.0, || air.unlit.y);
        let lamplight: Vec3 = lamps
            .iter()
            .map(|lamp| lamp.light_on_level_ground(lamp.seen_from(point, &self.ground)))
            .sum();
        Illumination {
            sunlit,
            light: sunlight * (sunlit * air.toward_sun.z) + air.skylight + lamplight,
        }
    }
}
