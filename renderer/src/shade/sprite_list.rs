//! The billboards that one frame shows, from the farthest to the nearest.

use glam::{DVec2, I64Vec2, Mat3, Vec2, Vec3};
use rayon::prelude::*;
use skyridge_terrain::Edges;

use super::Shading;
use super::canvas::Canvas;
use super::culler::{Candidate, Culler, Kind};
use super::march_buffer::Marched;
use super::sprite_painter::Painter;
use super::sprites::{self, ProjectedSprite};
use super::tile::BAND;
use crate::profile::Stage;
use crate::scene::sprites::{ScatterGrid, Trees};
use crate::simd::*;
use crate::surface::Woods;
use crate::view::View;
use crate::workers::in_parallel;

/// A wrapping map's billboards are repeated this many maps from the eye, at most.
const MOST_REPEATS: f64 = 3.0;

/// Trees fade out between so many of their heights from the eye, which is never inside one.
const CLEARING: [f32; 2] = [1.9, 1.5];

/// Billboards are dealt out to this many jobs, whatever the threads, so that their order is always the same.
const JOBS: usize = 16;

#[derive(Default)]
pub(super) struct SpriteList {
    visible: [Vec<ProjectedSprite>; JOBS],
    /// For each band, those that touch it: the inverse depth, and below it the index times [`JOBS`] plus the job.
    bands: Vec<Vec<u64>>,
}

impl SpriteList {
    /// Puts a band's billboards in order, and tells whether it has any.
    pub fn in_band(&self, first_row: usize, order: &mut Vec<u64>) -> bool {
        order.clone_from(&self.bands[first_row / BAND]);
        order.sort_unstable();
        !order.is_empty()
    }

    #[inline(never)]
    pub fn draw<S: Simd>(
        &self,
        simd: S,
        view: &View,
        inverse_depth: Marched,
        order: &[u64],
        canvas: &mut Canvas,
        depth: Option<&mut [f32]>,
    ) {
        let sprite = |key: u64| &self.visible[key as usize % JOBS][key as u32 as usize / JOBS];
        outlined!(simd, {
            let mut painter = Painter::new(simd, view, inverse_depth, canvas, depth);
            for (number, &key) in order.iter().enumerate() {
                // They are in order of depth, which is no order of memory.
                let coming = sprite(*order.get(number + 4).unwrap_or(&key));
                prefetch_pixels(
                    std::ptr::from_ref(coming).cast(),
                    0,
                    size_of::<ProjectedSprite>() / 4,
                );
                painter.draw(sprite(key));
            }
        })
    }

    /// Without an inverse depth to test them against, there are none.
    pub fn collect(&mut self, shading: &Shading, woods: &Woods, inverse_depth: Option<Marched>) {
        let view = shading.view;
        self.bands
            .resize_with(view.projection.height.div_ceil(BAND), Vec::new);
        self.bands.iter_mut().for_each(Vec::clear);
        let Some(inverse_depth) = inverse_depth else {
            return;
        };
        in_parallel(
            view,
            Stage::SpriteList,
            self.visible.par_iter_mut().enumerate(),
            |(job, visible)| {
                Culler::find(shading, woods, inverse_depth, job, visible);
            },
        );
        for (job, visible) in self.visible.iter().enumerate() {
            for (index, sprite) in visible.iter().enumerate() {
                let key =
                    u64::from(sprite.inverse_depth.to_bits()) << 32 | (index * JOBS + job) as u64;
                let [top, bottom] = sprite.rows.map(usize::from);
                self.bands[top / BAND..bottom.div_ceil(BAND)]
                    .iter_mut()
                    .for_each(|band| band.push(key));
            }
        }
    }
}

impl Culler<'_> {
    fn find(
        shading: &Shading,
        woods: &Woods,
        inverse_depth: Marched,
        job: usize,
        visible: &mut Vec<ProjectedSprite>,
    ) {
        let (view, projection) = (shading.view, &shading.view.projection);
        visible.clear();
        let mut culler = Culler {
            shading,
            view,
            inverse_depth,
            job,
            to_camera: Mat3::from_cols(
                projection.right.as_vec3(),
                projection.down.as_vec3(),
                projection.forward.as_vec3(),
            )
            .transpose(),
            focal: projection.focal as f32,
            centre: projection.centre.as_vec2(),
            size: Vec2::new(projection.width as f32, projection.height as f32),
            visible,
        };
        culler.find_placed();
        view.scene
            .sprites
            .scattered
            .iter()
            .for_each(|grid| culler.find_scattered(grid));
        if let Some(trees) = view.trees() {
            culler.find_trees(trees, woods);
        }
        sprites::light(shading, visible);
    }

    fn find_trees(&mut self, trees: &Trees, woods: &Woods) {
        let (view, arts) = (self.view, &self.view.scene.sprites.art);
        // They take the colour of the forest that they fade into.
        let forest = view
            .scene
            .materials()
            .map_or(Vec3::ONE, |materials| materials.forest_color());
        let tints: Vec<_> = trees
            .sprites
            .iter()
            .map(|sprite| forest / arts[sprite.0 as usize].color().max(Vec3::ONE))
            .map(|tint| tint.midpoint(Vec3::splat(tint.y)) * 1.1)
            .collect();
        for square in woods.in_sight().skip(self.job).step_by(JOBS) {
            let corner = (square.corner.extend(0.0) - view.eye).as_vec3();
            for tree in &square.trees {
                let (offset, kind) = (
                    corner + tree.foot,
                    (tree.variation * 64.0) as usize % tints.len(),
                );
                let distance = offset.length();
                let opacity = (4.0 - 4.0 * distance / (tree.range * woods.longest_range))
                    .min((distance / trees.height - CLEARING[1]) / (CLEARING[0] - CLEARING[1]))
                    .min(1.0);
                if opacity > 0.0 {
                    let tint = tints[kind]
                        * (Vec3::new(0.8, 0.82, 0.88)
                            + Vec3::new(0.42, 0.36, 0.2) * tree.variation);
                    self.consider(Candidate {
                        sprite: trees.sprites[kind],
                        offset,
                        height: tree.height,
                        seconds: view.time,
                        opacity,
                        tint,
                        kind: Kind::Tree(tree.sunlit),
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
        let reach = |axis: glam::DVec3, side: f32| {
            axis.truncate().abs() * (f64::from(side) / 2.0 + 1.0) / projection.focal
        };
        let (ahead, aside) = (
            projection.forward.truncate(),
            reach(projection.right, self.size.x) + reach(projection.down, self.size.y),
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

    fn find_placed(&mut self) {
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
            let (mut foot, height) = (billboard.position.as_dvec3(), billboard.height);
            if !(foot.is_finite() && height.is_finite() && height > 0.0) {
                continue;
            }
            if let Some(access) = view.access {
                foot = access.local(foot.truncate()).extend(foot.z);
                let range = (f64::from(height) * view.projection.focal * 2.0).min(view.far);
                if foot.truncate().distance(view.eye.truncate()) > range {
                    continue;
                } else if billboard.on_ground {
                    foot.z += f64::from(access.altitude(0, foot.truncate()).unwrap_or(0.0));
                }
            } else if billboard.on_ground {
                foot.z += f64::from(
                    map.altitude_at(billboard.position.truncate())
                        .unwrap_or(*map.altitude_range().start()),
                );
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

    fn find_scattered(&mut self, grid: &ScatterGrid) {
        let (view, count) = (self.view, grid.grid.size.as_i64vec2());
        let Some(art) = view.scene.sprites.art.get(grid.sprite.0 as usize) else {
            return;
        };
        let extent = view.scene.ground.extent();
        let overhang = grid.tallest * art.aspect.max(1.0);
        let bucket_size = extent / count.as_dvec2();
        for cell in self.cells_within(
            f64::from(grid.longest_range * self.focal),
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
            if !self.may_see(self.lowered(middle.as_vec3()), radius) {
                continue;
            }
            let least_range = (middle.length() as f32 - radius) / self.focal;
            let shift =
                (((cell - inside).as_dvec2() * bucket_size).extend(0.0) - view.eye).as_vec3();
            for instance in grid.instances[bucket.instances.clone()]
                .iter()
                .take_while(|instance| instance.range > least_range)
            {
                let offset = instance.foot + shift;
                let opacity =
                    (4.0 - 4.0 * offset.length() / (instance.range * self.focal)).min(1.0);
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
                    });
                }
            }
        }
    }
}
