//! Ribs and gullies below the data's cell size. They turn the normals and change the exposure, and leave the heights.
//!
//! Each octave is stripes that run down the slope, with a phase of their own round each point of a lattice. Finer
//! octaves run down the slopes that the coarser have made, so the gullies branch.

use glam::{DVec2, UVec2, Vec2};
use skyridge_terrain::Edges;

use super::{grid::BATCH, ground};
use crate::scene::ground::Ground;
use crate::simd::*;

const OCTAVES: usize = 5;
/// The widest lattice, in cells, and how many times as fine and how strong each next one is.
const WIDEST: f64 = 5.5;
const LACUNARITY: f64 = 2.4;
const GAIN: f32 = 0.9;
/// Stripes in a step of the lattice.
const STRIPES: f32 = 1.1;
/// An octave fades in as its lattice grows between so many texels.
const FADE: [f32; 2] = [2.5, 5.0];
/// It acts in full between these slopes.
const SLOPES: [f32; 2] = [0.12, 0.75];
/// How far it turns the fall line, as a sine; how much steeper its ribs are; and how much more exposed
/// those of the first are.
const TURN: f32 = 0.37;
const STEEPENING: f32 = 0.09;
const EXPOSURE: f32 = 0.05;

#[derive(Clone, Copy, Default)]
struct Octave {
    /// The lattice's point before the page's origin, and the place of that origin from it.
    first: UVec2,
    within: Vec2,
    per_unit: Vec2,
    /// After so many points it repeats; 0 for never.
    period: UVec2,
    strength: f32,
}

/// The octaves that show on one page.
pub(super) struct Erosion {
    octaves: [Octave; OCTAVES],
    count: usize,
}

impl Erosion {
    pub fn new(ground: &Ground, amount: f32, origin: DVec2, texel: f32) -> Self {
        let mut erosion = Self {
            octaves: [Octave::default(); _],
            count: 0,
        };
        let (mut width, mut strength) = (
            WIDEST * f64::from(ground.map.cell_size().max_element()),
            amount,
        );
        if ground.is_stand_in {
            width *= 1.6;
        }
        for octave in &mut erosion.octaves {
            let shown = ((width as f32 / texel - FADE[0]) / (FADE[1] - FADE[0])).min(1.0);
            if shown * strength <= 0.0 {
                break;
            }
            let points = (ground.extent() / width).round().max(DVec2::ONE);
            let (per_unit, wraps) = (
                points / ground.extent(),
                ground.map.edges() == Edges::Wrap && !ground.is_stand_in,
            );
            let place = if wraps {
                (origin * per_unit).rem_euclid(points)
            } else {
                origin * per_unit
            };
            *octave = Octave {
                first: place.floor().as_i64vec2().as_uvec2(),
                within: (place - place.floor()).as_vec2(),
                per_unit: per_unit.as_vec2(),
                period: if wraps {
                    points.as_uvec2()
                } else {
                    UVec2::ZERO
                },
                strength: strength * shown,
            };
            (width, strength, erosion.count) =
                (width / LACUNARITY, strength * GAIN, erosion.count + 1);
        }
        erosion
    }

    /// Goes through the batch for each octave, since the work on one vector is a single long chain.
    #[inline(never)]
    pub fn carve<S: Simd>(&self, batch: &mut ground::Ground<S>) {
        let zero = splat(batch.exposure[0].simd, 0.0);
        outlined!(zero.simd, {
            let (mut falls, mut slopes, mut shares) =
                ([[zero; 2]; BATCH], [zero; BATCH], [zero; BATCH]);
            let mut steep = 0_u32;
            for (vector, &[east, south, up]) in batch.normals.iter().enumerate() {
                let level = east.mul_add(east, south.mul_add(south, 1e-8)).sqrt();
                let per_level = 1.0 / level;
                (falls[vector], slopes[vector]) =
                    ([east * per_level, south * per_level], level / up);
                shares[vector] = slopes[vector].linear_step(SLOPES[0], SLOPES[1]);
                steep |= u32::from(shares[vector].simd_gt(0.0).any_true()) << vector;
            }
            let steep = || (0..BATCH).filter(move |vector| steep >> vector & 1 == 1);
            for (seed, octave) in (1_u32..).zip(&self.octaves[..self.count]) {
                let exposure = EXPOSURE / seed as f32;
                for vector in steep() {
                    let (offsets, fall) = (
                        [batch.offsets[0][vector], batch.offsets[1][vector]],
                        falls[vector],
                    );
                    let [rib, flank] = octave.stripes(seed, offsets, fall);
                    let strength = shares[vector] * octave.strength;
                    let (sine, height) = (flank * strength * TURN, rib * strength);
                    let cosine = (sine * sine).mul_add(-0.52, 1.0);
                    falls[vector] = [
                        fall[0] * cosine - fall[1] * sine,
                        fall[0].mul_add(sine, fall[1] * cosine),
                    ];
                    slopes[vector] = slopes[vector] * height.mul_add(STEEPENING, 1.0);
                    batch.exposure[vector] = height.mul_add(exposure, batch.exposure[vector]);
                    // Ribs are craggy, and scree smooths the gullies between them.
                    shares[vector] = (shares[vector] * rib.mul_add(0.5, 0.95)).min(1.25);
                }
            }
            for vector in steep() {
                let [east, south] = [
                    falls[vector][0] * slopes[vector],
                    falls[vector][1] * slopes[vector],
                ];
                let up = 1.0 / east.mul_add(east, south.mul_add(south, 1.0)).sqrt();
                batch.normals[vector] = [east * up, south * up, up];
            }
        })
    }

    pub fn shows(&self) -> bool {
        self.count > 0
    }
}

impl Octave {
    /// From -1 to 1: the height across the stripes, and the way that their flanks face.
    #[inline(always)]
    fn stripes<S: Simd>(
        &self,
        seed: u32,
        offsets: [Floats<S>; 2],
        fall: [Floats<S>; 2],
    ) -> [Floats<S>; 2] {
        const PRIMES: [u32; 2] = [0x9E37_79B1, 0x85EB_CA77];
        let (across, zero) = (
            [fall[1] * -STRIPES, fall[0] * STRIPES],
            splat(fall[0].simd, 0.0),
        );
        let (mut keys, mut weights, mut phases) = (
            [[zero.bitcast::<u32>(); 2]; 2],
            [[zero; 2]; 2],
            [[zero; 2]; 2],
        );
        for axis in 0..2 {
            let place = offsets[axis].mul_add(self.per_unit[axis], self.within[axis]);
            let (whole, within) = (
                place.floor().to_int() + self.first[axis],
                place - place.floor(),
            );
            for (side, key) in (0..).zip(&mut keys[axis]) {
                *key = (whole + side).min(whole + side - self.period[axis]) * PRIMES[axis]
                    + seed.wrapping_mul(PRIMES[1 - axis]);
            }
            weights[axis] = [1.0 - within.smoothstep(), within.smoothstep()];
            phases[axis] = [within * across[axis], (within - 1.0) * across[axis]];
        }
        let (mut distance, mut sine) = (zero, zero);
        for [column, row] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
            let key = keys[0][column] ^ keys[1][row];
            let random = to_float((key * (key >> 13)) >> 16);
            let (phase, weight) = (
                random.mul_add(1.0 / 65_536.0, phases[0][column] + phases[1][row]),
                weights[0][column] * weights[1][row],
            );
            let from_rib = phase - phase.floor() - 0.5;
            distance = from_rib.abs().mul_add(weight, distance);
            sine = (from_rib * (0.5 - from_rib.abs())).mul_add(weight, sine);
        }
        // Flanks are nearly straight, so that ribs and gullies are sharp.
        [
            distance.mul_add(-6.4, 1.6),
            (sine * 48.0).max(-1.0).min(1.0),
        ]
    }
}
