//! The billboards that one frame shows, from the farthest to the nearest.

use glam::{DVec2, I64Vec2, Mat3, Vec2, Vec3};
use skyridge_terrain::Edges;

use rayon::prelude::*;

use super::Shading;
use super::canvas::Canvas;
use super::march_buffer::Marched;
use super::sprite_painter::Painter;
use super::sprites::{self, Layout, ProjectedSprite};
use super::tile::BAND;
use crate::profile::Stage;
use crate::scene::light;
use crate::scene::sprites::{ScatterGrid, SpriteId};
use crate::simd::*;
use crate::view::View;
use crate::workers::in_parallel;

/// A wrapping map's billboards are repeated this many maps from the eye, at most.
const MOST_REPEATS: f64 = 3.0;
/// Seen from above, a billboard leans back so as to keep this fraction of its height.
const LEAST_HEIGHT: f32 = 0.6;

/// Billboards are dealt out to this many jobs, whatever the threads, so that their order is always the same.
const JOBS: usize = 16;

#[derive(Default)]
pub(super) struct SpriteList {
    visible: [Vec<ProjectedSprite>; JOBS],
    /// For each band, those that touch it: the inverse depth, and below it the index times [`JOBS`] plus the job.
    bands: Vec<Vec<u64>>,
}

/// What is known of a billboard before it is projected.
struct Candidate {
    sprite: SpriteId,
    /// From the eye to its foot.
    offset: Vec3,
    height: f32,
    seconds: f64,
    opacity: f32,
    brightness: f32,
    on_ground: bool,
}

struct Culler<'a> {
    shading: &'a Shading<'a>,
    view: &'a View<'a>,
    inverse_depth: Marched<'a>,
    job: usize,
    /// From the world to right, down and ahead.
    to_camera: Mat3,
    focal: f32,
    centre: Vec2,
    size: Vec2,
    visible: &'a mut Vec<ProjectedSprite>,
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
    pub fn collect(&mut self, shading: &Shading, inverse_depth: Option<Marched>) {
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
                Culler::find(shading, inverse_depth, job, visible);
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
        sprites::light(shading, visible);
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
                    brightness: 1.0,
                    on_ground: billboard.on_ground,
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
                    let brightness = 0.82 + 0.3 * instance.variation;
                    self.consider(Candidate {
                        sprite: grid.sprite,
                        offset,
                        height: instance.height,
                        seconds,
                        opacity,
                        brightness,
                        on_ground: true,
                    });
                }
            }
        }
    }

    /// Whether a sphere reaches into the picture.
    fn may_see(&self, offset: Vec3, radius: f32) -> bool {
        let place = self.to_camera * offset;
        let spread = (self.size / 2.0 + 1.0) / self.focal;
        let outside = place.truncate().abs() - spread * place.z;
        (outside * outside.abs())
            .cmple((spread * spread + 1.0) * radius * radius)
            .all()
    }

    /// By the planet's curve.
    #[inline]
    fn lowered(&self, offset: Vec3) -> Vec3 {
        offset.with_z(offset.z - self.view.curvature * offset.truncate().length_squared())
    }

    #[inline]
    fn consider(&mut self, mut candidate: Candidate) {
        if self.view.curvature > 0.0 {
            candidate.offset = self.lowered(candidate.offset);
        }
        let Some(art) = self.view.scene.sprites.art.get(candidate.sprite.0 as usize) else {
            return;
        };
        let place = self.to_camera * candidate.offset;
        // One that the eye is about to pass through fades away.
        let passing = (place.z / candidate.height * 4.0 - 1.0).min(1.0);
        if passing <= 0.0 {
            return;
        }
        let (inverse_depth, up) = (1.0 / place.z, self.to_camera.z_axis);
        let aside = place.truncate() * inverse_depth;
        let scale = candidate.height * self.focal * inverse_depth;
        let foot = self.centre + aside * self.focal;
        let rising = up.truncate() - aside * up.z;
        let length = rising.length();
        let upward = if length > 1e-6 {
            rising / length
        } else {
            Vec2::NEG_Y
        };
        let size = Vec2::new(art.aspect, length.clamp(LEAST_HEIGHT, 1.5)) * scale;

        let (top, half_width) = (foot + upward * size.y, upward.perp() * (size.x / 2.0));
        let first = foot.min(top) - half_width.abs() - 0.5;
        let end = foot.max(top) + half_width.abs() + 1.5;
        let [first, end] =
            [first, end].map(|corner| corner.max(Vec2::ZERO).min(self.size).as_u16vec2());
        if first.x >= end.x || first.y >= end.y || size.max_element() < 0.5 {
            return;
        }
        let lead = if candidate.on_ground {
            candidate.height * art.aspect.min(1.0) * 0.5
        } else {
            0.0
        };
        let occluding_inverse_depth = 1.0 / (place.z - lead).max(place.z / 2.0);
        // Land has no holes, so what it hides of a billboard's top edge, it hides below that too.
        let hidden = |point: Vec2| {
            let inside = point.cmpge(Vec2::ZERO).all() && point.cmplt(self.size).all();
            inside
                && self.inverse_depth.row(point.y as usize)[point.x as usize]
                    > occluding_inverse_depth
        };
        if size.x < 16.0
            && [top, top - half_width, top + half_width]
                .into_iter()
                .all(|point| hidden(point + upward * 1.5))
        {
            return;
        }
        self.visible.push(ProjectedSprite {
            sprite: candidate.sprite,
            frame: art.frame_at(candidate.seconds) as u32,
            layout: Layout::new(art, foot, upward, size, self.view.detail_bias < 0.0),
            columns: [first.x, end.x],
            rows: [first.y, end.y],
            inverse_depth,
            occluding_inverse_depth,
            offset: candidate.offset + Vec3::Z * (candidate.height / 2.0),
            opacity: candidate.opacity * passing * (size.max_element() * 2.0 - 1.0).min(1.0),
            brightness: candidate.brightness,
            sunlit: if candidate.on_ground {
                self.sun_at(candidate.offset)
            } else {
                1.0
            },
            gain: [0; 3],
            lift: [0; 3],
        });
    }

    fn sun_at(&self, offset: Vec3) -> f32 {
        let Some(map) = self.shading.light else {
            return 1.0;
        };
        let place = (self.view.eye.truncate() + offset.truncate().as_dvec2())
            / self.view.scene.ground.extent();
        light::sunlight(map.nearest(place))
    }
}
