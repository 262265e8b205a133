//! Filtered lookups for a tile: bilinear within a level of detail, and blended between levels.

use glam::{DMat2, DVec2, Mat2, Vec2};
use skyridge_terrain::Edges;

use super::tile::{Block, Footprints, VECTORS};
use crate::scene::noise::DEVIATION;
use crate::scene::texels::TexelMap;
use crate::scene::tiling::Tiling;
use crate::simd::*;
use crate::view::View;

/// Four channels for eight pixels, in 256ths of a byte's step: bytes 0 and 2, then bytes 1 and 3.
#[derive(Clone, Copy)]
pub(crate) struct Texels<S: Simd>(pub [Shorts<S>; 2]);

impl<S: Simd> Texels<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self([Shorts::splat(simd, 0); 2])
    }

    #[inline(always)]
    pub fn from_pixels(pixels: Words<S>) -> Self {
        let halves: Shorts<S> = pixels.bitcast();
        Self([halves.shift_left_8(), halves & 0xFF00])
    }

    #[inline(always)]
    pub fn to_pixels(self) -> Words<S> {
        (self.0[0].saturating_add(128).shift_right_8() | (self.0[1].saturating_add(128) & 0xFF00))
            .bitcast()
    }

    /// Adds other texels, each pair of channels with its weights.
    #[inline(always)]
    pub fn add(&mut self, other: Self, weights: [Shorts<S>; 2]) {
        self.0 = [
            self.0[0].saturating_add(other.0[0].mul_high(weights[0])),
            self.0[1].saturating_add(other.0[1].mul_high(weights[1])),
        ];
    }

    /// Adds the four texels around each lane's place.
    #[inline(always)]
    pub fn add_filtered(
        &mut self,
        lookup: &mut QuadGather<1>,
        place: TexelPosition<S>,
        weight: Shorts<S>,
    ) {
        lookup.set(0, place.index);
        self.add_corners(
            lookup.corners(weight.simd, 0),
            [place.across, place.down],
            weight,
        );
    }

    #[inline(always)]
    fn add_corners(
        &mut self,
        [a, b, c, d]: [Words<S>; 4],
        [across, down]: [Shorts<S>; 2],
        weight: Shorts<S>,
    ) {
        let lower = weight.mul_high(down);
        let (upper_right, lower_right) =
            ((weight - lower).mul_high(across), lower.mul_high(across));
        self.add(Self::from_pixels(a), [weight - lower - upper_right; 2]);
        self.add(Self::from_pixels(b), [upper_right; 2]);
        self.add(Self::from_pixels(c), [lower - lower_right; 2]);
        self.add(Self::from_pixels(d), [lower_right; 2]);
    }

    #[inline(always)]
    fn raw(self, channel: usize) -> Floats<S> {
        let words: Words<S> = self.0[channel % 2].bitcast();
        to_float(if channel < 2 {
            words & 0xFFFF
        } else {
            words >> 16
        })
    }

    /// A channel from 0 to 1.
    #[inline(always)]
    pub fn channel(self, channel: usize) -> Floats<S> {
        self.raw(channel) * (1.0 / (255.0 * 256.0))
    }

    /// A channel of noise, in standard deviations.
    #[inline(always)]
    pub fn noise(self, channel: usize) -> Floats<S> {
        self.raw(channel)
            .mul_add(1.0 / (256.0 * DEVIATION), -128.0 / DEVIATION)
    }
}

/// A fraction from 0 to 1 as a weight.
#[inline(always)]
pub(crate) fn weight_of<S: Simd>(fraction: Floats<S>) -> Shorts<S> {
    (fraction * 65535.0).to_int().low_half_twice()
}

/// A texel, and how far each lane lies toward the next one to the right and below.
pub(crate) struct TexelPosition<S: Simd> {
    index: Words<S>,
    across: Shorts<S>,
    down: Shorts<S>,
}

impl<S: Simd> TexelPosition<S> {
    /// From a column and a row that are not negative, and are whole at a texel's centre.
    #[inline(always)]
    pub fn new(column: Floats<S>, row: Floats<S>, stride: usize) -> Self {
        let (column, row): (Words<S>, Words<S>) =
            ((column * 32768.0).to_int(), (row * 32768.0).to_int());
        Self {
            index: (row >> 15) * stride as u32 + (column >> 15),
            across: (column << 1).low_half_twice(),
            down: (row << 1).low_half_twice(),
        }
    }
}

/// Something that can be looked up by two offsets from the eye.
pub(crate) trait Source {
    /// Turns a footprint's logarithm into a level.
    fn level_bias(&self) -> f32;
    /// The last level is one texel.
    fn level_count(&self) -> usize;
    /// A level's texels, its stride, and what finds places in it.
    fn level(&self, level: usize) -> (&[u32], usize, impl LevelMapping);
}

pub(crate) trait LevelMapping {
    fn place<S: Simd>(&self, a: Floats<S>, b: Floats<S>) -> TexelPosition<S>;
}

/// Levels blend only over this fraction of the way from one to the next, so that most tiles need one.
const BLEND: f32 = 0.35;

/// Adds weighted samples to `sums`. A pixel's weights may come to 1 at most.
#[inline(never)]
pub(crate) fn add_samples<S: Simd>(
    source: &impl Source,
    offsets: [&Block<S>; 2],
    footprints: &Footprints<S>,
    weights: &Block<S>,
    sums: &mut [Texels<S>; VECTORS],
) {
    outlined!(weights[0].simd, {
        let simd = weights[0].simd;
        let (bias, last) = (source.level_bias(), (source.level_count() - 1) as f32);
        let first_level = (footprints.range.0 + bias + (0.5 - BLEND / 2.0))
            .max(0.0)
            .min(last) as usize;
        let last_level = (footprints.range.1 + bias + (0.5 + BLEND / 2.0))
            .max(0.0)
            .min(last) as usize;
        let mut level_weights = [Shorts::splat(simd, 1); VECTORS];
        let mut fractions = [[Shorts::splat(simd, 1); 2]; VECTORS];
        for level in first_level..last_level + 1 {
            // A pixel's fraction of this level rises, and then falls, with its footprint. The first and last hold on beyond.
            let rising = if level == first_level {
                1e9
            } else {
                (bias - level as f32 + 0.5) / BLEND + 0.5
            };
            let falling = if level == last_level {
                1e9
            } else {
                (level as f32 + 0.5 - bias) / BLEND + 0.5
            };
            let (texels, stride, locate) = source.level(level);
            let mut lookups = QuadGather::<VECTORS>::new(texels, stride);
            let mut active = 0_u32;
            for (vector, level_weight) in level_weights.iter_mut().enumerate() {
                let mut weight = weights[vector];
                if first_level != last_level {
                    let log2 = footprints.log2[vector];
                    weight = weight
                        * log2
                            .mul_add(1.0 / BLEND, rising)
                            .min(log2.mul_add(-1.0 / BLEND, falling))
                            .saturate();
                }
                *level_weight = weight_of(weight);
                active |= u32::from(weight.simd_gt(0.0).any_true()) << vector;
            }
            if level + 1 == source.level_count() {
                let mean = Texels::from_pixels(Words::splat(simd, texels[0]));
                for (sum, weight) in sums.iter_mut().zip(level_weights) {
                    sum.add(mean, [weight; 2]);
                }
                continue;
            }
            // Short loops overlap their steps far better than one long one.
            for vector in set_bits(active.into()).map(|vector| vector % VECTORS) {
                let place = locate.place(offsets[0][vector], offsets[1][vector]);
                lookups.set(vector, place.index);
                fractions[vector] = [place.across, place.down];
            }
            for vector in set_bits(active.into()).map(|vector| vector % VECTORS) {
                sums[vector].add_corners(
                    lookups.corners(simd, vector),
                    fractions[vector],
                    level_weights[vector],
                );
            }
        }
    })
}

/// Replaces `samples` with weighted ones.
#[inline(always)]
pub(crate) fn sample<S: Simd>(
    source: &impl Source,
    offsets: [&Block<S>; 2],
    footprints: &Footprints<S>,
    weights: &Block<S>,
    samples: &mut [Texels<S>; VECTORS],
) {
    samples.fill(Texels::zero(weights[0].simd));
    add_samples(source, offsets, footprints, weights, samples);
}

/// A map that is stretched over the land.
pub(crate) struct Draped<'a> {
    map: &'a TexelMap,
    map_uv: MapUv,
    level_bias: f32,
}

/// Turns offsets from the eye into fractions of the map's width and height.
#[derive(Clone, Copy)]
pub(crate) struct MapUv {
    scale: Vec2,
    eye: Vec2,
    /// 1 where the map repeats, else 0.
    wraps: f32,
}

impl MapUv {
    pub fn new(view: &View) -> Self {
        let extent = view.scene.ground.extent();
        let wraps = f32::from(view.scene.heightmap().edges() == Edges::Wrap);
        Self {
            scale: extent.recip().as_vec2(),
            eye: (view.eye.truncate() / extent).as_vec2(),
            wraps,
        }
    }

    /// Outside a clipped map, this is outside 0..=1.
    #[inline(always)]
    pub fn uv<S: Simd>(&self, axis: usize, offset: Floats<S>) -> Floats<S> {
        let fraction = offset.mul_add(self.scale[axis], self.eye[axis]);
        fraction.floor().mul_add(-self.wraps, fraction)
    }
}

impl<'a> Draped<'a> {
    pub fn new(view: &View, map: &'a TexelMap) -> Self {
        let texel_size = view.scene.ground.extent() / map.grid().size.as_dvec2();
        Self {
            map,
            map_uv: MapUv::new(view),
            level_bias: -(texel_size.element_product().log2() / 2.0) as f32,
        }
    }
}

impl Source for Draped<'_> {
    fn level_bias(&self) -> f32 {
        self.level_bias
    }

    fn level_count(&self) -> usize {
        self.map.levels.len()
    }

    #[inline(always)]
    fn level(&self, level: usize) -> (&[u32], usize, impl LevelMapping) {
        let level = &self.map.levels[level];
        (
            &level.texels[..],
            level.stride,
            DrapedLevel {
                map_uv: self.map_uv,
                size: level.grid.size.as_vec2(),
                stride: level.stride,
            },
        )
    }
}

struct DrapedLevel {
    map_uv: MapUv,
    size: Vec2,
    stride: usize,
}

impl LevelMapping for DrapedLevel {
    #[inline(always)]
    fn place<S: Simd>(&self, east: Floats<S>, south: Floats<S>) -> TexelPosition<S> {
        let east = self.map_uv.uv(0, east).saturate();
        let south = self.map_uv.uv(1, south).saturate();
        TexelPosition::new(
            east.mul_add(self.size.x, 0.5),
            south.mul_add(self.size.y, 0.5),
            self.stride,
        )
    }
}

/// A tiling that is laid on a plane of the world.
pub(crate) struct PlanarMapping<'a> {
    tiling: &'a Tiling,
    /// From offsets to repeats, in steps of `2^-PRECISION`.
    repeats: Mat2,
    /// Where the eye lies in a repeat, as fractions of 2^32.
    phase: [u32; 2],
    level_bias: f32,
}

/// Leaves room for 2,048 repeats from the eye, beyond which a tiling is its mean colour anyway.
const PRECISION: u32 = 20;

impl<'a> PlanarMapping<'a> {
    /// `eye` is the eye's place on the plane.
    pub fn new(tiling: &'a Tiling, repeats: DMat2, eye: DVec2) -> Self {
        let phase = (repeats * eye).rem_euclid(DVec2::ONE) * 2_f64.powi(32);
        Self {
            tiling,
            repeats: (repeats * f64::from(1 << PRECISION)).as_mat2(),
            phase: phase.as_uvec2().to_array(),
            level_bias: (repeats.determinant().abs().log2() as f32
                + tiling.levels[0].shifts.element_sum() as f32)
                / 2.0,
        }
    }

    /// The footprint's logarithm at which a level is used.
    pub fn footprint_of(&self, level: f32) -> f32 {
        level - self.level_bias
    }

    /// The world's east and south for a step right and down in the tiling, as unit vectors.
    pub fn rotation(&self) -> Mat2 {
        let axes = self.repeats.transpose();
        Mat2::from_cols(
            axes.x_axis.normalize_or_zero(),
            axes.y_axis.normalize_or_zero(),
        )
    }
}

impl Source for PlanarMapping<'_> {
    fn level_bias(&self) -> f32 {
        self.level_bias
    }

    fn level_count(&self) -> usize {
        self.tiling.levels.len()
    }

    #[inline(always)]
    fn level(&self, level: usize) -> (&[u32], usize, impl LevelMapping) {
        let level = &self.tiling.levels[level];
        let shifts = level.shifts.to_array();
        let phase = [0, 1].map(|axis| self.phase[axis].wrapping_sub(1 << (31 - shifts[axis])));
        (
            &level.texels[..],
            level.stride(),
            PlanarLevel {
                repeats: self.repeats,
                phase,
                shifts,
            },
        )
    }
}

struct PlanarLevel {
    repeats: Mat2,
    phase: [u32; 2],
    shifts: [u32; 2],
}

impl PlanarLevel {
    /// A coordinate in texels, with 16 bits of fraction. The word's overflow is the mask that wraps it.
    #[inline(always)]
    fn coordinate<S: Simd>(&self, axis: usize, a: Floats<S>, b: Floats<S>) -> Words<S> {
        let repeats: Words<S> = a
            .mul_add(self.repeats.x_axis[axis], b * self.repeats.y_axis[axis])
            .to_int();
        ((repeats << (32 - PRECISION)) + self.phase[axis])
            >> 16_u32.saturating_sub(self.shifts[axis])
    }
}

impl LevelMapping for PlanarLevel {
    #[inline(always)]
    fn place<S: Simd>(&self, a: Floats<S>, b: Floats<S>) -> TexelPosition<S> {
        let (u, v) = (self.coordinate(0, a, b), self.coordinate(1, a, b));
        let row = v >> 16;
        TexelPosition {
            index: (row << self.shifts[0]) + row + (u >> 16),
            across: u.low_half_twice(),
            down: v.low_half_twice(),
        }
    }
}

/// A slope in a tiling, as one to the east and to the south.
#[inline(always)]
pub(crate) fn slope_of<S: Simd>(texels: Texels<S>, rotation: Mat2) -> [Floats<S>; 2] {
    let (right, down) = (texels.noise(0), texels.noise(1));
    [
        right.mul_add(rotation.x_axis.x, down * rotation.y_axis.x),
        right.mul_add(rotation.x_axis.y, down * rotation.y_axis.y),
    ]
}
