//! The billboards near enough to be considered: placed, scattered and planted.

use glam::{DVec2, I64Vec2, Vec3};
use skyridge_terrain::Edges;

use super::culler::{Culler, JOBS};
use super::screen::{Candidate, Kind};
use crate::scene::sprites::{Plants, ScatterGrid};
use crate::surface::Planting;

/// A wrapping map's billboards are repeated this many maps from the eye, at most.
const MOST_REPEATS: f64 = 3.0;
/// Plants fade out between so many of their heights from the eye, which is never inside one.
const CLEARING: [f32; 2] = [1.9, 1.5];
/// How far beside the picture one may stand, in its heights, and still cast a shadow in it.
const SHADOW_REACH: f32 = 2.0;

impl Culler<'_> {
    pub fn find_plants(&mut self, plants: &Plants, planting: &Planting) {
        let (view, arts) = (self.view, &self.view.scene.sprites.art);
        let color = view
            .scene
            .materials()
            .map_or(Vec3::ONE, |materials| materials.color(plants.color));
        for square in planting.in_sight().skip(self.job).step_by(JOBS) {
            let corner = (square.corner.extend(0.0) - view.eye).as_vec3();
            let (middle, radius) = (corner + square.bounds.0, square.bounds.1);
            if square.plants.is_empty()
                || !self
                    .screen
                    .may_see(self.lowered(middle), radius + SHADOW_REACH * plants.height)
            {
                continue;
            }
            let least_range = (middle.length() - radius) / planting.longest_range;
            for plant in square
                .plants
                .iter()
                .take_while(|plant| plant.range > least_range)
            {
                let (offset, bits) = (corner + plant.foot, (plant.variation * 4096.0) as usize);
                let distance = offset.length();
                let opacity = (4.0 - 4.0 * distance / (plant.range * planting.longest_range))
                    .min((distance / plants.height - CLEARING[1]) / (CLEARING[0] - CLEARING[1]))
                    .min(1.0);
                if opacity > 0.0 {
                    let sprite = plants.sprites[bits / 2 % plants.sprites.len()];
                    let tint = color / arts[sprite.0 as usize].color.max(Vec3::ONE);
                    let variety =
                        Vec3::new(0.88, 0.9, 0.92) + Vec3::new(0.42, 0.32, 0.16) * plant.variation;
                    self.consider(Candidate {
                        sprite,
                        offset,
                        height: plant.height,
                        seconds: view.time,
                        opacity,
                        tint: tint.midpoint(Vec3::splat(tint.y)) * variety,
                        kind: Kind::Plant(plant.sunlit),
                        is_flipped: bits % 2 == 1,
                        casts_shadow: !plant.is_in_thicket,
                    });
                }
            }
        }
    }

    /// This job's cells of a grid that may show within a range of the eye, counted on across a seam.
    fn cells_within(
        &self,
        range: f64,
        overhang: f64,
        cell_size: DVec2,
        count: I64Vec2,
    ) -> impl Iterator<Item = I64Vec2> + use<> {
        let (ground, eye) = (&self.view.scene.ground, self.view.eye.truncate());
        let wraps = ground.map.edges() == Edges::Wrap;
        let around = DVec2::splat(range.min(self.view.far))
            .min(ground.extent() * if wraps { MOST_REPEATS } else { f64::INFINITY });
        // What lies within the range is no deeper than that, so it is inside the box round this pyramid.
        let (projection, margin) = (&self.view.projection, overhang);
        let reach =
            |axis: glam::DVec3, side: f64| axis.truncate().abs() * (side + 1.0) / projection.focal;
        let (ahead, aside) = (
            projection.forward.truncate(),
            reach(projection.right, projection.reach().x)
                + reach(projection.down, projection.reach().y),
        );
        let from = ((ahead - aside).min(DVec2::ZERO) * range - margin).max(-around);
        let to = ((ahead + aside).max(DVec2::ZERO) * range + margin).min(around);
        let [mut first, mut last] =
            [from, to].map(|offset| ((eye + offset) / cell_size).floor().as_i64vec2());
        if !wraps {
            (first, last) = (first.max(I64Vec2::ZERO), last.min(count - 1));
        }
        (first.y.saturating_add(self.job as i64)..=last.y)
            .step_by(JOBS)
            .flat_map(move |row| (first.x..=last.x).map(move |column| I64Vec2::new(column, row)))
    }

    pub fn find_placed(&mut self) {
        let (view, map) = (self.view, self.view.scene.heightmap());
        let extent = view.scene.ground.extent();
        for billboard in view
            .scene
            .sprites
            .placed
            .iter()
            .skip(self.job)
            .step_by(JOBS)
        {
            let (mut foot, height) = (
                billboard.position.as_dvec3() + billboard.circled(view.time).extend(0.0),
                billboard.height,
            );
            if !(foot.is_finite() && height.is_finite() && height > 0.0) {
                continue;
            }
            if let Some(access) = view.access {
                foot = access.local(foot.truncate()).extend(foot.z);
                let range = (f64::from(height) * view.projection.focal * 2.0).min(view.far);
                if foot.truncate().distance(view.eye.truncate()) > range {
                    continue;
                }
            }
            if billboard.on_ground {
                let lowest = if view.access.is_some() {
                    0.0
                } else {
                    *map.altitude_range().start()
                };
                foot.z += f64::from(view.ground_at(foot.truncate()).unwrap_or(lowest));
            }
            let mut consider = |shift: DVec2| {
                let offset = (foot + shift.extend(0.0) - view.eye).as_vec3();
                let seconds = view.time - billboard.start_time;
                self.consider(Candidate {
                    sprite: billboard.sprite,
                    offset,
                    height,
                    seconds,
                    opacity: 1.0,
                    tint: Vec3::ONE,
                    is_flipped: false,
                    casts_shadow: true,
                    kind: if billboard.on_ground {
                        Kind::Standing
                    } else {
                        Kind::Flying
                    },
                });
            };
            if map.edges() == Edges::Clip {
                consider(DVec2::ZERO);
                continue;
            }
            let range =
                DVec2::splat((f64::from(height) * view.projection.focal * 2.0).min(view.far))
                    .min(extent * MOST_REPEATS);
            let apart = view.eye.truncate() - foot.truncate();
            let first = ((apart - range) / extent).ceil().as_i64vec2();
            let last = ((apart + range) / extent).floor().as_i64vec2();
            for row in first.y..=last.y {
                (first.x..=last.x)
                    .for_each(|column| consider(I64Vec2::new(column, row).as_dvec2() * extent));
            }
        }
    }

    pub fn find_scattered(&mut self, grid: &ScatterGrid) {
        let (view, count) = (self.view, grid.grid.size.as_i64vec2());
        let Some(art) = view.scene.sprites.art.get(grid.sprite.0 as usize) else {
            return;
        };
        let extent = view.scene.ground.extent();
        let overhang = grid.tallest * art.aspect.max(SHADOW_REACH);
        let bucket_size = extent / count.as_dvec2();
        for cell in self.cells_within(
            f64::from(grid.longest_range * self.screen.focal),
            overhang.into(),
            bucket_size,
            count,
        ) {
            let inside = I64Vec2::new(
                grid.grid.column(cell.x) as i64,
                grid.grid.row(cell.y) as i64,
            );
            let bucket = &grid.buckets[(inside.y * count.x + inside.x) as usize];
            if bucket.instances.is_empty() {
                continue;
            }
            let middle = ((cell.as_dvec2() + 0.5) * bucket_size)
                .extend(f64::from(bucket.lowest + bucket.highest) / 2.0)
                - view.eye;
            let radius = bucket_size
                .as_vec2()
                .extend(bucket.highest - bucket.lowest)
                .length()
                / 2.0
                + overhang;
            if !self.screen.may_see(self.lowered(middle.as_vec3()), radius) {
                continue;
            }
            let least_range = (middle.length() as f32 - radius) / self.screen.focal;
            let shift =
                (((cell - inside).as_dvec2() * bucket_size).extend(0.0) - view.eye).as_vec3();
            for instance in grid.instances[bucket.instances.clone()]
                .iter()
                .take_while(|instance| instance.range > least_range)
            {
                let offset = instance.foot + shift;
                let opacity =
                    (4.0 - 4.0 * offset.length() / (instance.range * self.screen.focal)).min(1.0);
                if opacity > 0.0 {
                    let seconds = view.time + f64::from(instance.variation) * 97.0;
                    let tint = Vec3::splat(0.82 + 0.3 * instance.variation);
                    self.consider(Candidate {
                        sprite: grid.sprite,
                        offset,
                        height: instance.height,
                        seconds,
                        opacity,
                        tint,
                        kind: Kind::Scattered,
                        is_flipped: false,
                        casts_shadow: true,
                    });
                }
            }
        }
    }
}
