//! Random numbers and Perlin noise that are the same on every machine.

use glam::{DVec2, I64Vec2, UVec2, Vec2};

/// Mixes a number's bits, so that neighbouring numbers give unrelated results.
#[inline]
pub fn hash(mut bits: u32) -> u32 {
    bits = (bits ^ (bits >> 16)).wrapping_mul(0x7FEB_352D);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x846C_A68B);
    bits ^ (bits >> 16)
}

/// A seeded linear congruential generator.
#[derive(Clone, Debug)]
pub struct Rng(u64);

impl Rng {
    /// The sequence that a seed names.
    pub fn new(seed: u32) -> Self {
        Self(u64::from(seed).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }

    /// The next number, from `low` up to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005);
        self.0 = self.0.wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 40) as f32 / (1 << 24) as f32 * (high - low) + low
    }
}

/// Perlin noise: the planes with each lattice corner's `gradient`, blended along the `fade` curve.
///
/// Generated maps depend on the order of this arithmetic.
#[inline(always)]
pub(crate) fn perlin(
    point: DVec2,
    fade: impl Fn(DVec2) -> DVec2,
    gradient: impl Fn(I64Vec2) -> DVec2,
) -> f64 {
    let truncated = point.as_i64vec2();
    let corner = truncated - I64Vec2::from(point.cmplt(truncated.as_dvec2()));
    let within = point - corner.as_dvec2();
    let plane = |step: I64Vec2| gradient(corner + step).dot(within - step.as_dvec2());
    let mix = |first: f64, second: f64, weight: f64| first * (1.0 - weight) + second * weight;
    let weights = fade(within);
    let west = mix(plane(I64Vec2::ZERO), plane(I64Vec2::Y), weights.y);
    let east = mix(plane(I64Vec2::X), plane(I64Vec2::ONE), weights.y);
    mix(west, east, weights.x)
}

/// Octaves of Perlin noise that repeat over the unit square.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    seed: u32,
    cells: UVec2,
    octaves: u32,
    gain: f32,
}

impl Noise {
    /// The first octave has so many `cells` each way, up to 4,096. Each of the others, up to 16 in all, has
    /// twice as many as the one before, and is `gain` times as strong.
    pub fn new(seed: u32, cells: UVec2, octaves: u32, gain: f32) -> Self {
        let (cells, octaves) = (cells.clamp(UVec2::ONE, UVec2::splat(4096)), octaves.min(16));
        Self {
            seed,
            cells,
            octaves,
            gain,
        }
    }

    /// The sum of the octaves, of which the first lies within -0.7 to 0.7.
    pub fn at(&self, place: Vec2) -> f32 {
        self.shaped_at(place, |octave| octave)
    }

    /// The same, with each octave passed through `shape`: `f32::abs` gives billows, for one.
    #[inline]
    pub fn shaped_at(&self, place: Vec2, shape: impl Fn(f32) -> f32) -> f32 {
        let (mut sum, mut strength) = (0.0, 1.0);
        for cells in (0..self.octaves).map(|octave| self.cells << octave) {
            let salt = hash(self.seed.wrapping_mul(16) + cells.y.ilog2() % 16);
            // Octaves are shifted apart, so that their lattices do not line up.
            let shift = UVec2::new(salt & 255, salt >> 8 & 255).as_dvec2() / 256.0;
            let gradient = |corner: I64Vec2| {
                let wrap = |index: i64, count: u32| match count.is_power_of_two() {
                    true => index as u32 & (count - 1),
                    false => index.rem_euclid(count.into()) as u32,
                };
                let row = wrap(corner.y, cells.y).wrapping_mul(cells.x);
                let bits = hash(row.wrapping_add(wrap(corner.x, cells.x)) ^ salt);
                let direction = Vec2::new((bits as i16).into(), ((bits >> 16) as i16).into());
                (direction / direction.length().max(1.0)).as_dvec2()
            };
            let point = (place.as_dvec2() + shift) * cells.as_dvec2();
            let point = point.min(DVec2::splat(1e15)).max(DVec2::splat(-1e15));
            sum += shape(perlin(point, |t| t * t * (3.0 - 2.0 * t), gradient) as f32) * strength;
            strength *= self.gain;
        }
        sum
    }
}
