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
    in_cell(within, fade(within), |step| gradient(corner + step))
}

/// The same `within` one cell of the lattice, whose corners are (0, 0) to (1, 1).
#[inline(always)]
fn in_cell(within: DVec2, weights: DVec2, gradient: impl Fn(I64Vec2) -> DVec2) -> f64 {
    let plane = |step: I64Vec2| gradient(step).dot(within - step.as_dvec2());
    let mix = |first: f64, second: f64, weight: f64| first * (1.0 - weight) + second * weight;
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
        let value = |octave: Octave| {
            let point = octave
                .point(place)
                .max(DVec2::splat(-1e15))
                .min(DVec2::splat(1e15));
            perlin(point, hermite, |corner| octave.gradient(corner)) as f32 * octave.strength
        };
        self.octaves().map(value).sum()
    }

    /// The noise at the centres of `side` by `side` texels, in rows, several times as quickly as from
    /// [`Self::at`]. Each octave is passed through `shape`: `f32::abs` gives billows, for one.
    pub fn texture(&self, side: u16, shape: impl Fn(f32) -> f32) -> Vec<f32> {
        let mut sums = vec![0.0; usize::from(side).pow(2)];
        let mut values = vec![0.0; side.into()];
        for octave in self.octaves() {
            // Texel (n, n) lies in the lattice as column n and row n do.
            let centre = |texel: u16| Vec2::splat((f32::from(texel) + 0.5) / f32::from(side));
            let points = (0..side).map(|texel| octave.point(centre(texel)));
            let diagonal: Vec<_> = points.map(|at| (at.as_i64vec2(), at.fract())).collect();
            let mut gradients = vec![(I64Vec2::MIN, [DVec2::ZERO; 4]); side.into()];
            for (sums, row) in sums.chunks_mut(side.max(1).into()).zip(&diagonal) {
                octave.row(row, &diagonal, &mut gradients, &mut values);
                add_shaped(sums, &values, &shape, octave.strength);
            }
        }
        sums
    }

    fn octaves(&self) -> impl Iterator<Item = Octave> {
        (0..self.octaves).scan(1.0, |next, octave| {
            let (cells, strength) = (self.cells << octave, *next);
            let salt = hash(self.seed.wrapping_mul(16) + cells.y.ilog2() % 16);
            *next *= self.gain;
            Some(Octave {
                cells,
                salt,
                strength,
            })
        })
    }
}

#[inline(never)]
fn add_shaped(sums: &mut [f32], values: &[f32], shape: impl Fn(f32) -> f32, strength: f32) {
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum += shape(value) * strength;
    }
}

struct Octave {
    cells: UVec2,
    salt: u32,
    strength: f32,
}

impl Octave {
    /// Octaves are shifted apart, so that their lattices do not line up.
    fn point(&self, place: Vec2) -> DVec2 {
        let shift = UVec2::new(self.salt & 255, self.salt >> 8 & 255).as_dvec2() / 256.0;
        (place.as_dvec2() + shift) * self.cells.as_dvec2()
    }

    /// A texture's row. Rows and columns are a lattice's cell and a place within it; each column keeps its last cell's gradients.
    ///
    /// A browser optimises a function only for its later calls, so each row is one.
    #[inline(never)]
    fn row(
        &self,
        row: &(I64Vec2, DVec2),
        columns: &[(I64Vec2, DVec2)],
        gradients: &mut [(I64Vec2, [DVec2; 4])],
        values: &mut [f32],
    ) {
        for ((value, column), known) in values.iter_mut().zip(columns).zip(gradients) {
            let corner = column.0.with_y(row.0.y);
            if known.0 != corner {
                let steps = [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE];
                *known = (corner, steps.map(|step| self.gradient(corner + step)));
            }
            let within = column.1.with_y(row.1.y);
            let gradient = |step: I64Vec2| known.1[(step.x + 2 * step.y) as usize];
            *value = in_cell(within, hermite(within), gradient) as f32;
        }
    }

    #[inline]
    fn gradient(&self, corner: I64Vec2) -> DVec2 {
        let wrap = |index: i64, count: u32| match count.is_power_of_two() {
            true => index as u32 & (count - 1),
            false => index.rem_euclid(count.into()) as u32,
        };
        let row = wrap(corner.y, self.cells.y).wrapping_mul(self.cells.x);
        let bits = hash(row.wrapping_add(wrap(corner.x, self.cells.x)) ^ self.salt);
        let direction = Vec2::new((bits as i16).into(), ((bits >> 16) as i16).into());
        (direction / direction.length().max(1.0)).as_dvec2()
    }
}

#[inline]
fn hermite(t: DVec2) -> DVec2 {
    t * t * (3.0 - 2.0 * t)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_texture_holds_the_noise_at_its_texels() {
        let noise = Noise::new(7, UVec2::new(3, 4), 5, 0.6);
        for side in [0, 1, 37] {
            let texture = noise.texture(side, |octave| octave);
            assert_eq!(texture.len(), usize::from(side * side));
            for (texel, value) in (0..).zip(texture) {
                let place = Vec2::new((texel % side).into(), (texel / side).into()) + 0.5;
                assert_eq!(value, noise.at(place / f32::from(side)));
            }
        }
    }
}
