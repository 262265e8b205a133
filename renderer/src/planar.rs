//! Tilings that are laid on a plane of the world, and filtered lookups in them.

use glam::{DMat2, DVec2, Mat2, UVec2, Vec2};

use crate::scene::noise::DEVIATION;
use crate::scene::tiling::Tiling;
use crate::simd::*;

/// Levels blend only over this fraction of the way from one to the next, so that most pixels need one.
pub(crate) const LEVEL_BLEND: f32 = 0.25;

#[derive(Clone, Copy)]
pub(crate) struct PlanarMapping<'a> {
    pub tiling: &'a Tiling,
    /// From world units to repeats.
    repeats: DMat2,
    /// Turns the base-2 logarithm of a footprint into a level.
    level_bias: f32,
    /// The world's east and south for a step right and down in the tiling, as unit vectors.
    pub rotation: Mat2,
}

/// `N` vectors of places on a plane, as two offsets from an origin.
#[derive(Clone, Copy)]
pub(crate) struct PlanarPoints<'a, S: Simd, const N: usize> {
    pub origin: DVec2,
    pub offsets: [&'a [Floats<S>; N]; 2],
}

impl<'a> PlanarMapping<'a> {
    pub fn new(tiling: &'a Tiling, repeats: DMat2) -> Self {
        let (axes, texels) = (repeats.transpose(), tiling.levels[0].shifts.element_sum());
        let [right, down] =
            [axes.x_axis, axes.y_axis].map(|axis| axis.normalize_or_zero().as_vec2());
        Self {
            tiling,
            repeats,
            level_bias: (repeats.determinant().abs().log2() as f32 + texels as f32) / 2.0,
            rotation: Mat2::from_cols(right, down),
        }
    }

    /// The footprint's logarithm at which a level is used.
    pub fn footprint_of(&self, level: f32) -> f32 {
        level - self.level_bias
    }

    /// The level nearest to a footprint's logarithm.
    #[inline]
    pub fn level_at(&self, footprint: f32) -> usize {
        ((footprint + self.level_bias + 0.5) as usize).min(self.tiling.levels.len() - 1)
    }

    /// A level, for offsets from an origin.
    #[inline(always)]
    pub fn level(&self, level: usize, origin: DVec2) -> PlanarLevel {
        let (level, steps) = (self.tiling.levels[level], f64::from(1 << FRACTION_BITS));
        let (place, scale) = (self.repeats * origin, level.size().as_dvec2() * steps);
        PlanarLevel {
            origin: ((place - place.floor()) * scale - steps / 2.0).as_vec2(),
            steps: [self.repeats.x_axis, self.repeats.y_axis].map(|axis| (axis * scale).as_vec2()),
            mask: level.size() - 1,
            first: level.first as u32,
        }
    }

    /// Adds weighted bilinear samples of one level to `sums`. A lane's weights may come to 1 at most.
    #[inline(never)]
    fn add_samples<S: Simd, const N: usize>(
        &self,
        level: usize,
        points: PlanarPoints<S, N>,
        weights: &[Floats<S>; N],
        sums: &mut [Texels<S>; N],
        places: &mut Places<S, N>,
    ) {
        let simd = weights[0].simd;
        outlined!(simd, {
            let (level, tiling) = (self.level(level, points.origin), self.tiling);
            if level.mask == UVec2::ZERO {
                let mean =
                    Texels::from_pixels(Words::splat(simd, tiling.texels[level.first as usize]));
                for (sum, &weight) in sums.iter_mut().zip(weights) {
                    *sum = sum.plus(mean.times(weight_of(weight)));
                }
                return;
            }
            let mut lookups = Lookups::new(&tiling.texels, tiling.stride, places);
            let (mut active, mut count) = ([0; N], 0);
            for (vector, weight) in weights.iter().enumerate() {
                level.set(
                    &mut lookups,
                    vector,
                    [points.offsets[0][vector], points.offsets[1][vector]],
                    tiling.stride,
                );
                active[count % N] = vector;
                count += usize::from(weight.simd_gt(0.0).any_true());
            }
            for &vector in &active[..count] {
                sums[vector] =
                    sums[vector].plus(lookups.filtered(vector).times(weight_of(weights[vector])));
            }
        })
    }

    /// Replaces `samples` with weighted ones, blended between the levels that each lane's footprint asks for.
    #[inline(always)]
    pub fn sample<S: Simd, const N: usize>(
        &self,
        points: PlanarPoints<S, N>,
        footprints: &Footprints<S, N>,
        weights: &[Floats<S>; N],
        samples: &mut [Texels<S>; N],
        places: &mut Places<S, N>,
    ) {
        samples.fill(Texels::zero(weights[0].simd));
        let first = self.level_at(footprints.range.0 - LEVEL_BLEND / 2.0);
        let last = self.level_at(footprints.range.1 + LEVEL_BLEND / 2.0);
        if first == last {
            return self.add_samples(first, points, weights, samples, places);
        }
        let mut level_weights = *weights;
        for level in first..last + 1 {
            // A lane's part of this level rises, and then falls, with its footprint. The first and last hold on beyond.
            let middle = self.footprint_of(level as f32);
            let rising = if level == first {
                1e9
            } else {
                (0.5 - middle) / LEVEL_BLEND + 0.5
            };
            let falling = if level == last {
                1e9
            } else {
                (0.5 + middle) / LEVEL_BLEND + 0.5
            };
            for (vector, log2) in footprints.log2.iter().enumerate() {
                let part = log2
                    .mul_add(1.0 / LEVEL_BLEND, rising)
                    .min(log2.mul_add(-1.0 / LEVEL_BLEND, falling));
                level_weights[vector] = weights[vector] * part.saturate();
            }
            self.add_samples(level, points, &level_weights, samples, places);
        }
    }
}

/// A level of a tiling as it lies on a plane. Places are in 64ths of a texel.
#[derive(Clone, Copy)]
pub(crate) struct PlanarLevel {
    origin: Vec2,
    /// For a unit of each of the two offsets.
    steps: [Vec2; 2],
    mask: UVec2,
    first: u32,
}

impl PlanarLevel {
    #[inline(always)]
    pub fn set<S: Simd, const N: usize>(
        &self,
        lookups: &mut Lookups<S, N>,
        number: usize,
        [a, b]: [Floats<S>; 2],
        stride: usize,
    ) {
        let u = a
            .mul_add(self.steps[0].x, b.mul_add(self.steps[1].x, self.origin.x))
            .to_int();
        let v = a
            .mul_add(self.steps[0].y, b.mul_add(self.steps[1].y, self.origin.y))
            .to_int();
        let (column, row) = (
            (u >> FRACTION_BITS) & self.mask.x,
            (v >> FRACTION_BITS) & self.mask.y,
        );
        lookups.set(number, row * stride as u32 + (column + self.first), u, v);
    }
}

/// Up to eight levels in one atlas, of which each lane takes one.
pub(crate) struct PlanarChoice<S: Simd> {
    /// The fields of [`PlanarLevel`], with a lane for each level. Those of `words` are the two masks, and `first`.
    floats: [Floats<S>; 6],
    words: [Words<S>; 3],
}

impl<S: Simd> PlanarChoice<S> {
    #[inline(always)]
    pub fn new(simd: S, levels: &[PlanarLevel]) -> Self {
        let (mut floats, mut words) = ([[0.0; WIDE]; 6], [[0; WIDE]; 3]);
        for (number, level) in levels.iter().enumerate() {
            let PlanarLevel {
                origin,
                steps: [a, b],
                mask,
                first,
            } = *level;
            for lane in [number, number + LANES] {
                for (lanes, value) in floats
                    .iter_mut()
                    .zip([a.x, b.x, origin.x, a.y, b.y, origin.y])
                {
                    lanes[lane] = value;
                }
                for (lanes, value) in words.iter_mut().zip([mask.x, mask.y, first]) {
                    lanes[lane] = value;
                }
            }
        }
        let mut choice = Self {
            floats: [splat(simd, 0.0); _],
            words: each!(field => Words::load_slice(simd, &words[field])),
        };
        for (vector, lanes) in choice.floats.iter_mut().zip(&floats) {
            *vector = Floats::load_slice(simd, lanes);
        }
        choice
    }

    /// As [`PlanarLevel::set`], in the levels with these numbers.
    #[inline(always)]
    pub fn set<const N: usize>(
        &self,
        lookups: &mut Lookups<S, N>,
        number: usize,
        levels: Words<S>,
        [a, b]: [Floats<S>; 2],
        stride: usize,
    ) {
        let (along_u, along_v) = (
            each!(field => self.floats[field].permute(levels)),
            each!(field => self.floats[3 + field].permute(levels)),
        );
        let [columns, rows, first] = each!(field => self.words[field].permute(levels));
        let u = a
            .mul_add(along_u[0], b.mul_add(along_u[1], along_u[2]))
            .to_int();
        let v = a
            .mul_add(along_v[0], b.mul_add(along_v[1], along_v[2]))
            .to_int();
        let (column, row) = ((u >> FRACTION_BITS) & columns, (v >> FRACTION_BITS) & rows);
        lookups.set(number, row * stride as u32 + (column + first), u, v);
    }
}

/// How much of a plane each lane covers.
pub(crate) struct Footprints<S: Simd, const N: usize> {
    /// The base-2 logarithm of its width in world units.
    pub log2: [Floats<S>; N],
    /// The least and the most of those that count.
    range: (f32, f32),
}

impl<S: Simd, const N: usize> Footprints<S, N> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            log2: [splat(simd, 0.0); N],
            range: (0.0, 0.0),
        }
    }

    /// Finds the range over the lanes that have any weight, and tells whether there are some.
    #[inline(always)]
    pub fn measure(&mut self, weights: &[Floats<S>; N]) -> bool {
        let simd = weights[0].simd;
        let (highest, lowest) = (splat(simd, f32::MAX), splat(simd, f32::MIN));
        let (mut least, mut most) = (highest, lowest);
        for (&log2, weight) in self.log2.iter().zip(weights) {
            let counts = weight.simd_gt(0.0);
            least = counts.select(log2, highest).min(least);
            most = counts.select(log2, lowest).max(most);
        }
        self.range = (least.reduce_min(), most.reduce_max());
        self.range.0 <= self.range.1
    }
}

impl<S: Simd> Texels<S> {
    /// A channel of noise, in standard deviations.
    #[inline(always)]
    pub fn noise(self, channel: usize) -> Floats<S> {
        (self.fixed(channel)).mul_add(255.0 / FULL_CHANNEL / DEVIATION, -128.0 / DEVIATION)
    }

    /// The slope in a tiling of noise, as one to the east and to the south.
    #[inline(always)]
    pub fn slope(self, rotation: Mat2) -> [Floats<S>; 2] {
        let steps = rotation * (255.0 / FULL_CHANNEL / DEVIATION);
        let level = (rotation.x_axis + rotation.y_axis) * (-128.0 / DEVIATION);
        let (right, down) = (self.fixed(0), self.fixed(1));
        [
            right.mul_add(steps.x_axis.x, down.mul_add(steps.y_axis.x, level.x)),
            right.mul_add(steps.x_axis.y, down.mul_add(steps.y_axis.y, level.y)),
        ]
    }
}
