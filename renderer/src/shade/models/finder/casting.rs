//! Where an instance's shadow falls, and how fine a map it needs.

use glam::{Affine3A, Vec2, Vec3, vec2};

use super::{Finder, Placed};
use crate::shade::models::{draw::Shadow, shadow_map::Caster, sunlight::Sunlight};
use crate::simd::set_bits;

/// In pixels: the least radius of a model that casts a shadow.
const LEAST_CASTER: f32 = 1.5;
/// A shadow map's texels for each pixel, and the fewest and most across a model.
const TEXELS_PER_PIXEL: f32 = 0.6;
const RESOLUTIONS: [f32; 2] = [16.0, 1024.0];
/// A texel that is so many pixels high on the land needs only every other row.
const COARSE_TEXEL: f32 = 1.2;
/// In radii of a model: how far its shadow reaches at most.
const LONGEST_SHADOW: f32 = 120.0;

impl Finder<'_> {
    /// That of a thing so high over the lowest land.
    pub(super) fn longest_shadow(&self, height: f32, radius: f32) -> f32 {
        (height / self.sun.toward.z.max(1e-3))
            .min(LONGEST_SHADOW * radius)
            .max(0.0)
    }

    pub(super) fn may_see_shadow(&mut self, placed: &Placed) -> bool {
        let (viewport, sun, &Placed { middle, radius, .. }) = (self.viewport, self.sun, placed);
        // A chain of spheres holds the shadow.
        let shows = |length: f32| {
            (0..4).any(|step| {
                viewport.may_see(
                    middle - sun.toward * (length * step as f32 / 3.0),
                    2.0 * radius + length / 4.0,
                )
            })
        };
        // Most are too far aside even for the lowest land, which spares looking at the land.
        let top = middle + sun.upward * radius;
        let height = (self.over_probe(placed, top).z - self.probe.range()[0]) as f32
            + radius
            + placed.relief.abs();
        shows(self.longest_shadow(height, radius)) && shows(self.landings(placed, [(top, 0.0)])[0])
    }

    /// How far each point's shadow goes before it is surely under the ground or the water, if it goes at least so far.
    ///
    /// They take their steps in turn, so that the processor overlaps their lookups.
    fn landings<const N: usize>(&mut self, placed: &Placed, points: [(Vec3, f32); N]) -> [f32; N] {
        let (sun, margin) = (self.sun.toward, placed.radius / 16.0 + placed.relief.abs());
        let level = self.probe.level_for(f64::from(placed.radius) / 4.0).0;
        let (starts, mut alongs) = (
            points.map(|point| self.over_probe(placed, point.0)),
            points.map(|point| point.1.max(0.0)),
        );
        let (longest, water) = (
            LONGEST_SHADOW * placed.radius,
            self.view.water.unwrap_or(f32::MIN),
        );
        let (mut going, per_clearance) = ((1 << N) - 1, (sun.z + 0.4).recip());
        while going != 0 {
            for number in set_bits(std::mem::take(&mut going)) {
                let along = alongs[number];
                let point = starts[number] - (sun * along).as_dvec3();
                let ground = self.probe.altitude(level, point.truncate());
                let ground = ground.unwrap_or_else(|| self.probe.range()[0] as f32);
                let clearance = point.z as f32 - ground.max(water) + margin;
                let step = (clearance * per_clearance)
                    .max(placed.radius / 3.0)
                    .max(along / 16.0);
                alongs[number] += step * f32::from(clearance > 0.0);
                going |= u64::from((clearance > 0.0) & (alongs[number] < longest)) << number;
            }
        }
        alongs.map(|along| along.min(longest))
    }

    pub(super) fn add_shadow(
        &mut self,
        placed: &Placed,
        caster: Caster,
        corners: [Vec3; 8],
        sunlight: Sunlight,
    ) {
        let (view, sun) = (self.view, self.sun);
        let [to_landing] = self.landings(placed, [(placed.middle, 0.0)]);
        let level_landing =
            |point: Vec3| to_landing + (point.z - placed.middle.z) / sun.toward.z.max(0.2);
        let farthest = level_landing(placed.middle + sun.upward * placed.radius);
        let nearest =
            placed.middle - sun.toward * placed.middle.dot(sun.toward).max(0.0).min(farthest);
        let pixels = placed.radius
            * self
                .viewport
                .scale(nearest.length().max(placed.radius / 2.0));
        if pixels <= LEAST_CASTER {
            return;
        }
        let finer = (-view.detail_bias).exp2();
        let wanted = (2.0 * pixels * TEXELS_PER_PIXEL * finer)
            .clamp(RESOLUTIONS[0], RESOLUTIONS[1] * finer.min(2.0));
        // In half octaves, so that a map lasts while the eye moves.
        let resolution = ((2.0 * wanted.log2()).ceil() / 2.0).exp2().round() as u32;
        let map = self.shadow_maps.get(
            Caster {
                pose: &self.buffer.pose,
                resolution,
                ..caster
            },
            &sun,
            &mut self.buffer.new_maps,
        );
        let unplacing = Affine3A::from_scale(Vec3::splat(
            placed.art.scale(placed.instance.height).recip(),
        )) * Affine3A::from_translation((-placed.transform.translation).into());

        // It ends where the rays through the corners of its shaded part do.
        let lookup = map.lookup * unplacing;
        let (from_middle, per_texel) = (
            map.shaded.middle - lookup.transform_point3(placed.middle).truncate(),
            lookup.matrix3.x_axis.length_recip(),
        );
        let starts = [Vec2::ONE, Vec2::NEG_ONE, vec2(1.0, -1.0), vec2(-1.0, 1.0)].map(|side| {
            let apart = (from_middle + side * map.shaded.half) * per_texel;
            placed.middle + sun.aside * apart.x + sun.upward * apart.y
        });
        let lengths = self.landings(placed, starts.map(|start| (start, level_landing(start))));
        let hull: [Vec3; 12] =
            std::array::from_fn(|point| match point.checked_sub(corners.len()) {
                Some(ray) => starts[ray] - sun.toward * lengths[ray],
                None => corners[point],
            });
        let (Some([columns, rows]), longest) = (
            self.viewport.bounds(&hull),
            lengths.into_iter().fold(0.0, f32::max),
        ) else {
            return;
        };

        // The slope where it lands tells how much light it takes.
        let landing = placed.middle - sun.toward * to_landing;
        let (place, step) = (
            self.over_probe(placed, landing).truncate(),
            f64::from(placed.radius).max(self.probe.level_for(0.0).1 / 2.0),
        );
        let level = self.probe.level_for(step).0;
        let slope = glam::DVec2::AXES.map(|axis| {
            self.probe
                .altitude(level, place + axis * step)
                .zip(self.probe.altitude(level, place - axis * step))
                .map_or(0.0, |(ahead, behind)| {
                    (ahead - behind) / (2.0 * step as f32)
                })
        });
        let normal = if view.scene.is_lit() {
            (-Vec2::from(slope)).extend(1.0).normalize()
        } else {
            Vec3::Z
        };
        let fading = ((pixels / LEAST_CASTER - 1.0)
            .min(4.0 - 4.0 * placed.middle.distance(landing) / (LONGEST_SHADOW * placed.radius)))
        .clamp(0.0, 1.0);
        let on_land = fading
            * (normal.dot(sun.toward) / sun.toward.z.max(0.02))
                .clamp(0.0, 1.0)
                .sqrt();
        // How the land there moves through the map from one row to the next.
        let [down, ahead] = [1, 2].map(|axis| self.viewport.to_camera.row(axis));
        let ray = self.viewport.parallel.map_or(landing, |_| ahead);
        let per_row = (down - ray * (normal.dot(down) / normal.dot(ray)))
            / self.viewport.scale(landing.length());
        let texels = lookup.transform_vector3(per_row).truncate().length();
        let is_coarse = texels * COARSE_TEXEL < 1.0;
        self.found.shadows.push(Shadow {
            lookup: lookup * Affine3A::from_mat3(self.viewport.to_camera.transpose()),
            shaded: map.shaded,
            map,
            columns,
            rows,
            sunlight,
            on_land,
            is_coarse,
            landing,
            strength: Default::default(),
            reach: placed.radius + to_landing.max(longest - to_landing),
        });
    }
}
