//! The shapes of the clouds as one eye sees them, in a table by bearing and by distance.
//!
//! They are heaps on a level base, above the eye. A ray that meets the base at one distance is, further on, higher
//! above it by the same ratio. Distances grow by a fixed ratio too, so all rays of a bearing share their samples.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, Vec2};
use rayon::prelude::*;

use super::tile::*;
use crate::air::THIN_AIR_DIP;
use crate::clipmap::Sector;
use crate::planar::{Footprints, PlanarMapping, PlanarPoints};
use crate::profile::Stage;
use crate::scene::noise::{CLOUDS, cloud_threshold};
use crate::scene::tiling::repeat_transform;
use crate::simd::{self, *};
use crate::view::View;
use crate::workers::in_parallel;

// Lengths count in heights of the base above the eye.

/// After how far the heaps repeat, the wisps on them, and the fringes of those.
const REPEAT: f32 = 12.0;
const WISPS_REPEAT: f32 = 3.7;
const FRINGE_REPEAT: f32 = 1.9;
/// Bends the layer down to the horizon, as the earth's curve would. It ends at one over this.
pub(super) const CURVE: f32 = 0.03;
const NEAREST: f32 = 0.04;
/// The natural logarithm of the ratio from one distance to the next, and how many a ray takes to leave the highest heap.
pub(super) const STEP: f32 = 0.021;
const SLICES: usize = 22;
/// The highest heap, above the base.
pub(super) const HIGHEST: f32 = 0.6;
/// A heap grows with the density by so much at its edge; and further in by the second, from the third.
const GROWTH: [f32; 3] = [0.36, 0.19, 0.11];
/// Pixels from one bearing to the next.
const PIXELS_PER_BEARING: f64 = 4.5;
/// Enough for all distances.
const MOST_VECTORS: usize = 23;

/// The noise as it lies on the layer.
#[derive(Clone, Copy)]
pub(super) struct Layer {
    heaps: PlanarMapping<'static>,
    wisps: PlanarMapping<'static>,
    pub fringes: PlanarMapping<'static>,
    /// The eye's place under the heaps, and under the others.
    pub origins: [DVec2; 2],
    /// Of the base above the eye, in world units.
    pub height: f32,
    /// The density, in deviations, at which cloud begins.
    threshold: f32,
}

impl Layer {
    fn new(view: &View) -> Self {
        let ground = &view.scene.ground;
        let (rise, extent) = (ground.height_scale(), ground.extent());
        // The layer is a backdrop, which repeats with the map and sinks a little as the eye climbs.
        let size = (extent.min_element() as f32).min(ground.distance_scale());
        let climbed = ((view.eye.z as f32 - ground.initial_range.0) / rise).clamp(0.0, 4.0);
        let eye = |speed: DVec2| view.eye.truncate() + speed * f64::from(size) * view.time;
        Self {
            heaps: PlanarMapping::new(&CLOUDS, repeat_transform(extent, size, DVec2::X)),
            wisps: PlanarMapping::new(
                &CLOUDS,
                repeat_transform(extent, size * WISPS_REPEAT / REPEAT, DVec2::new(0.83, 0.55)),
            ),
            fringes: PlanarMapping::new(
                &CLOUDS,
                repeat_transform(
                    extent,
                    size * FRINGE_REPEAT / REPEAT,
                    DVec2::new(0.45, 0.89),
                ),
            ),
            origins: [DVec2::new(-0.0008, 0.0003), DVec2::new(-0.001, 0.0002)].map(eye),
            height: size / REPEAT / (1.0 + 0.05 * climbed),
            // High over a planet there are none left above the eye.
            threshold: cloud_threshold(view.scene.clouds())
                + 8.0 * (view.dip() / THIN_AIR_DIP - 0.6).max(0.0),
        }
    }
}

#[derive(Default)]
pub(super) struct CloudTable {
    /// `None` if no cloud can be seen.
    pub layer: Option<Layer>,
    /// A row for each bearing. A texel has the opacity, the share of light, and the height as a share of [`HIGHEST`].
    pub texels: Vec<u32>,
    pub stride: usize,
    /// The first distance, in steps from the farthest, so below 0.
    pub first_step: f32,
    /// A unit direction, the row that looks that way, and the radians from one row to the next.
    pub ahead: Vec2,
    pub middle_row: f32,
    pub spacing: f32,
}

impl CloudTable {
    /// With `has_mirror`, it also holds what water shows.
    pub fn update(&mut self, view: &View, has_mirror: bool) {
        let sector = Sector::new(view, 24.0);
        let steepest = sector.top_slope.max(if has_mirror {
            -sector.bottom_slope
        } else {
            0.0
        }) as f32;
        self.layer = (steepest > 0.0 && view.scene.clouds() > 0.0).then(|| Layer::new(view));
        let Some(layer) = self.layer else { return };
        // Both kinds of step are fixed to the world, so that turning moves no sample.
        let bearings =
            TAU * view.projection.focal.clamp(
                800.0,
                if view.detail_bias < 0.0 {
                    4000.0
                } else {
                    800.0
                },
            ) / PIXELS_PER_BEARING
                / f64::from(view.detail_bias.exp2());
        let (spacing, heading) = (TAU / bearings.round(), sector.ahead.to_angle());
        let spread = (sector.spread + 0.02).min(PI);
        let first = ((heading - spread) / spacing).floor() - 1.0;
        let rows = ((2.0 * spread / spacing) as usize + 4).next_multiple_of(TILE_HEIGHT);
        let nearest = (1.0 / (steepest + CURVE)).max(NEAREST);
        self.stride = ((-(nearest * CURVE).ln() / STEP) as usize + 2).next_multiple_of(WIDE);
        (self.first_step, self.ahead) = (1.0 - self.stride as f32, sector.ahead.as_vec2());
        (self.middle_row, self.spacing) = ((heading / spacing - first) as f32, spacing as f32);
        self.texels.resize(self.stride * rows, 0);
        let (stride, first_step) = (self.stride, self.first_step);
        let jobs = self.texels.par_chunks_mut(stride * TILE_HEIGHT).enumerate();
        in_parallel(view, Stage::Sky, jobs, |(job, texels)| {
            let bearings = std::array::from_fn(|row| {
                DVec2::from_angle((first + (job * TILE_HEIGHT + row) as f64) * spacing).as_vec2()
            });
            simd::run(
                view.simd,
                Job {
                    view,
                    layer,
                    bearings,
                    first_step,
                    texels,
                },
            );
        });
    }
}

struct Job<'a> {
    view: &'a View<'a>,
    layer: Layer,
    bearings: [Vec2; TILE_HEIGHT],
    first_step: f32,
    texels: &'a mut [u32],
}

/// For each bearing and distance: how high the cloud reaches, and how high it lies in its own shade.
type Profiles = [[[f32; (MOST_VECTORS + 2) * WIDE]; 2]; TILE_HEIGHT];

impl Job<'_> {
    /// The distances of a vector.
    #[inline(always)]
    fn distances<S: Simd>(&self, simd: S, vector: usize) -> Floats<S> {
        let (first, within) = (
            ((self.first_step + (vector * WIDE) as f32) * STEP).exp() / CURVE,
            lane_numbers(simd) * STEP,
        );
        within.mul_add(within.mul_add(within.mul_add(0.18, 0.5), 1.0), 1.0) * first
    }

    /// Tells the highest top of each vector.
    #[inline(always)]
    fn sample<S: Simd>(
        &self,
        simd: S,
        vectors: usize,
        profiles: &mut Profiles,
    ) -> [[f32; MOST_VECTORS + 2]; TILE_HEIGHT] {
        let (layer, mut highest) = (&self.layer, [[0.0; _]; _]);
        let sun = self.view.scene.key_light().bearing().as_vec2();
        let (mut footprints, mut places) = (Footprints::new(simd), Places::new(simd));
        let (mut offsets, mut heaps, mut wisps) = (
            [block(simd); 2],
            [Texels::zero(simd); _],
            [Texels::zero(simd); _],
        );
        for vector in 0..vectors {
            let (distances, mut weights) = (self.distances(simd, vector), [splat(simd, 1.0); _]);
            for (row, bearing) in self.bearings.iter().enumerate() {
                (offsets[0][row], offsets[1][row]) = (
                    distances * (bearing.x * layer.height),
                    distances * (bearing.y * layer.height),
                );
            }
            footprints.log2 = [(distances * (layer.height * STEP * 0.4)).rough_log2(); _];
            footprints.measure(&weights);
            let points = |origin: DVec2| PlanarPoints {
                origin,
                offsets: offsets.each_ref(),
            };
            (layer.heaps).sample(
                points(layer.origins[0]),
                &footprints,
                &weights,
                &mut heaps,
                &mut places,
            );
            let fraying = distances.linear_step(10.0, 4.0) * 0.24;
            for (weight, heaps) in weights.iter_mut().zip(&heaps) {
                *weight = (fraying.simd_gt(0.0)
                    & fraying
                        .mul_add(3.3, heaps.noise(2))
                        .simd_gt(layer.threshold))
                .keep(*weight);
            }
            if footprints.measure(&weights) {
                (layer.wisps).sample(
                    points(layer.origins[1]),
                    &footprints,
                    &weights,
                    &mut wisps,
                    &mut places,
                );
            }
            for (row, [tops, shades]) in profiles.iter_mut().enumerate() {
                let density = (fraying * weights[row])
                    .mul_add(wisps[row].noise(3), heaps[row].noise(2) - layer.threshold);
                let top = (density * GROWTH[0])
                    .min(density.mul_add(GROWTH[1], GROWTH[2]))
                    .min(HIGHEST);
                let [east, south] = heaps[row].slope(layer.heaps.rotation);
                top.store_slice(&mut tops[vector * WIDE..]);
                east.mul_add(0.1 * sun.x, south.mul_add(0.1 * sun.y, top - 0.18))
                    .store_slice(&mut shades[vector * WIDE..]);
                highest[row][vector] = top.reduce_max();
            }
        }
        highest
    }
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        /// A ray is half stopped, and half lit, within about one over these.
        const SHARPNESS: [f32; 2] = [7.0, 2.2];
        let (simd, stride, mut profiles) = (
            simd.wide(),
            self.texels.len() / TILE_HEIGHT,
            [[[0.0; _]; 2]; _],
        );
        let highest = self.sample(simd, stride / WIDE + 2, &mut profiles);
        let heights: [f32; SLICES] = std::array::from_fn(|slice| (slice as f32 * STEP).exp_m1());
        for vector in 0..stride / WIDE {
            // Steep rays cross little cloud from one slice to the next.
            let thickness = (self.distances(simd, vector) * (9.0 * STEP))
                .max(0.25)
                .min(1.0);
            for (row, [tops, shades]) in profiles.iter().enumerate() {
                let (tops, shades, highest) = (
                    &tops[vector * WIDE..][..3 * WIDE],
                    &shades[vector * WIDE..][..3 * WIDE],
                    &highest[row][vector..],
                );
                let top = highest[0].max(highest[1]).max(highest[2]);
                let (mut clear, mut light, mut height) =
                    (splat(simd, 1.0), splat(simd, 0.0), splat(simd, 0.0));
                // The height is where a ray first comes near cloud, which changes little across an outline.
                let (mut far, top) = (
                    clear,
                    if top > 0.0 {
                        top + 1.0 / SHARPNESS[0]
                    } else {
                        top
                    },
                );
                for (slice, &above) in heights
                    .iter()
                    .enumerate()
                    .take_while(|slice| *slice.1 < top)
                {
                    let inside = Floats::load_slice(simd, &tops[slice..])
                        .mul_add(SHARPNESS[0], -above * SHARPNESS[0]);
                    let stopped = inside.saturate() * thickness * clear;
                    let sunlit = Floats::load_slice(simd, &shades[slice..])
                        .mul_add(-SHARPNESS[1], above * SHARPNESS[1] + 0.25);
                    light =
                        (stopped * (0.45 + 7.0 * above).min(1.0)).mul_add(sunlit.saturate(), light);
                    let near = inside.mul_add(0.2, 0.2).saturate() * far;
                    (clear, far, height) =
                        (clear - stopped, far - near, near.mul_add(above, height));
                }
                let per_opacity = 1.0 / (1.01 - clear);
                let height = (height / (1.02 - far)).min(HIGHEST);
                // The sky lights the flanks, and comes through a thin base.
                let base = Floats::load_slice(simd, tops)
                    .linear_step(0.55, 0.0)
                    .mul_add(0.34, height * 0.3);
                let light = (light + 0.006).mul_add(per_opacity * 0.75, base);
                pack_rgb([
                    (1.0 - clear) * 255.0,
                    light.saturate() * 255.0,
                    height * (255.0 / HIGHEST),
                ])
                .store_slice(&mut self.texels[row * stride + vector * WIDE..]);
            }
        }
    }
}
