//! The stars and the moon, which are too small for the sky's grid. The stars are made up.

use std::f32::consts::TAU;
use std::ops::Range;

use glam::{DVec2, IVec2, UVec2, Vec2, Vec3};
use skyridge_terrain::noise::Rng;

use super::canvas::Canvas;
use super::clouds::{CloudStage, Clouds};
use super::tile::*;
use crate::air::Air;
use crate::pinhole::Pinhole;
use crate::scene::noise::{CLOUDS, DEVIATION};
use crate::simd::{self, *};
use crate::view::View;

const STARS: u32 = 7000;
/// The light of the faintest, in a pixel of a picture whose focal length is a thousand pixels.
const FAINTEST: f32 = 0.04;
/// In radians: half as large again as it is, which is how it is remembered.
const MOON_RADIUS: f32 = 0.0068;

/// How many of those the glow round a full moon reaches.
const AUREOLE: f32 = 11.0;

/// A unit direction, and the light from there that reaches the eye.
type Body = (Vec3, Vec3);

#[derive(Default)]
pub(super) struct NightSky {
    /// Places in the picture, from the top.
    stars: Vec<(Vec2, Vec3)>,
    /// With the direction in which the sun lies from it.
    moon: Option<(Body, Vec3)>,
    /// In radii of the moon: how far the air round it glows.
    aureole: f32,
}

struct BehindClouds<'a>(&'a Clouds<'a>, &'a Air, &'a mut [Body]);

impl Kernel for BehindClouds<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        /// Far brighter than any cloud, so that what is left of it tells the opacity.
        const PROBE: f32 = 1e6;
        let (Self(clouds, air, bodies), simd) = (self, simd.wide());
        let mut stage = CloudStage::new(simd);
        for bodies in bodies.chunks_mut(TILE_HEIGHT * WIDE) {
            let mut parts = [[0.5; TILE_HEIGHT * WIDE]; 3];
            for (number, body) in bodies.iter().enumerate() {
                (0..3).for_each(|axis| parts[axis][number] = body.0[axis]);
            }
            let (mut directions, mut skies) =
                (triples(simd), [[splat(simd, PROBE); 3]; TILE_HEIGHT]);
            for (vector, direction) in directions.iter_mut().enumerate() {
                *direction = each!(axis => Floats::load_slice(simd, &parts[axis][vector * WIDE..]));
            }
            stage.composite(
                clouds,
                air,
                &directions,
                &[splat(simd, 1.0); _],
                true,
                &mut skies,
            );
            for (vector, sky) in skies.iter().enumerate() {
                sky[0].store_slice(&mut parts[0][vector * WIDE..]);
            }
            for (body, left) in bodies.iter_mut().zip(parts[0]) {
                body.1 *= (left / PROBE).min(1.0).powi(3);
            }
        }
    }
}

impl NightSky {
    pub fn new(view: &View, projection: &Pinhole, air: &Air, clouds: Option<&Clouds>) -> Self {
        let (moon, sun, dip) = (view.scene.moon(), view.scene.sun().direction(), view.dip());
        if air.light.night == 0.0 && moon.elevation <= 0.0 {
            return Self::default();
        }
        let thickness =
            view.scene.atmosphere().gas.min(1.0) * (0.6 + 0.4 * view.scene.haze_profile().dust);
        let dimming = |direction: Vec3| {
            (Vec3::new(-0.08, -0.13, -0.22) * thickness / (direction.z + dip + 0.025)).exp()
                * f32::from(direction.z > -dip)
        };
        let size = UVec2::new(projection.width as u32, projection.height as u32).as_dvec2();
        let in_picture = |direction: Vec3| {
            projection
                .project(direction.as_dvec3())
                .filter(|point| point.cmpgt(DVec2::ZERO).all() && point.cmplt(size).all())
        };

        let (mut rng, exposure) = (Rng::new(7), view.scene.exposure().exp2());
        let faintest = FAINTEST
            * air.light.night.powi(3)
            * exposure
            * (projection.focal as f32 / 1e3).min(2.0);
        let stars = (0..if faintest > 0.0 { STARS } else { 0 }).filter_map(|_| {
            let [up, turn, rank, warmth] = [(-0.2, 1.0), (0.0, TAU), (0.0005, 1.0), (-0.25, 0.25)]
                .map(|(low, high)| rng.between(low, high));
            let direction = (Vec2::from_angle(turn) * (1.0 - up * up).sqrt()).extend(up);
            in_picture(direction).filter(|_| up > -dip)?;
            Some((
                direction,
                Vec3::new(1.0 + warmth, 1.0, 1.05 - warmth)
                    * dimming(direction)
                    * (faintest * rank.powf(-0.8)),
            ))
        });
        let toward_moon = moon.place().direction();
        let mut bodies: Vec<Body> = stars
            .filter(|star| star.0.distance(toward_moon) > MOON_RADIUS)
            .collect();
        bodies.push((
            toward_moon,
            dimming(toward_moon.with_z(toward_moon.z.max(0.001 - dip)))
                * (0.25 + 1.35 * air.light.night)
                * exposure,
        ));
        if let Some(clouds) = clouds {
            simd::run(view.simd, BehindClouds(clouds, air, &mut bodies));
        }

        let phase = 1.0 - 2.0 * moon.lit;
        let lighting = toward_moon * phase
            + sun.reject_from_normalized(toward_moon).normalize_or_zero()
                * (1.0 - phase * phase).sqrt();
        let moon = bodies
            .pop()
            .filter(|moon| moon.0.z > -dip)
            .map(|moon| (moon, lighting));
        let mut stars: Vec<_> = bodies
            .into_iter()
            .filter_map(|(direction, light)| Some((in_picture(direction)?.as_vec2(), light)))
            .collect();
        stars.sort_by(|a, b| a.0.y.total_cmp(&b.0.y));
        Self {
            stars,
            moon,
            aureole: AUREOLE * air.light.night * thickness.min(1.0) * view.scene.moon().lit,
        }
    }

    /// Adds them to some columns of a band's sky.
    pub fn draw(&self, projection: &Pinhole, columns: Range<usize>, canvas: &mut Canvas) {
        let (first, end) = (
            IVec2::new(columns.start as i32, canvas.first_row as i32),
            IVec2::new(columns.end as i32, (canvas.first_row + BAND) as i32),
        );
        let mut add = |pixel: IVec2, light: Vec3| {
            if pixel.cmpge(first).all() && pixel.cmplt(end).all() {
                let word = &mut canvas.pixels
                    [(pixel.y - first.y) as usize * canvas.stride + pixel.x as usize];
                let old = glam::U8Vec4::from_array(word.to_le_bytes())
                    .truncate()
                    .as_vec3();
                *word = u32::from_le_bytes(
                    ((old * old + light * (255.0 * 255.0)).sqrt() + 0.5)
                        .as_u8vec3()
                        .extend(255)
                        .to_array(),
                );
            }
        };
        let above = self
            .stars
            .partition_point(|star| star.0.y < first.y as f32 - 2.0);
        for &(point, light) in self.stars[above..]
            .iter()
            .take_while(|star| star.0.y < end.y as f32 + 2.0)
        {
            for pixel in (0..9).map(|index| point.as_ivec2() + IVec2::new(index % 3, index / 3) - 1)
            {
                add(
                    pixel,
                    light * (-2.0 * (pixel.as_vec2() + 0.5).distance_squared(point)).exp() * 0.64,
                );
            }
        }

        let Some((((direction, light), lighting), middle)) = self
            .moon
            .and_then(|moon| Some((moon, projection.project(moon.0.0.as_dvec3())?)))
        else {
            return;
        };
        let reach = f64::from(MOON_RADIUS * self.aureole.max(1.0))
            * projection.focal
            * projection.ray(middle).length_squared()
            + 2.0;
        let (from, to) = (
            (middle - reach).as_ivec2().max(first),
            (middle + reach).as_ivec2().min(end - 1),
        );
        let right = direction.cross(Vec3::Z).normalize_or(Vec3::X);
        for pixel in (from.y..=to.y).flat_map(|y| (from.x..=to.x).map(move |x| IVec2::new(x, y))) {
            let aside = (projection.ray(pixel.as_dvec2() + 0.5).normalize().as_vec3() - direction)
                / MOON_RADIUS;
            let coverage = ((1.0 - aside.length()) * MOON_RADIUS * projection.focal as f32 + 0.5)
                .clamp(0.0, 1.0);
            if coverage < 1.0 && self.aureole > 1.0 {
                let glow = (1.0 - aside.length() / self.aureole).max(0.0);
                add(
                    pixel,
                    light
                        * Vec3::new(0.7, 0.85, 1.1)
                        * (0.09 * glow * glow / aside.length().max(1.0)),
                );
            }
            if coverage == 0.0 {
                continue;
            }
            let normal = aside - direction * (1.0 - aside.length_squared()).max(0.0).sqrt();
            let place = Vec2::new(aside.dot(right), aside.dot(right.cross(direction)))
                .clamp_length_max(2.0)
                * 0.2
                + 0.5;
            let seas =
                (f32::from(CLOUDS.at((place * 2_f32.powi(32)).as_uvec2())[2]) - 128.0) / DEVIATION;
            add(
                pixel,
                light
                    * (coverage
                        * (normal.dot(lighting) * 5.0 + 0.3).clamp(0.0, 1.0)
                        * (0.8 - 0.25 * seas.clamp(0.0, 1.0))),
            );
        }
    }
}
