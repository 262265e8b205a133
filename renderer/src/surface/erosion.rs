//! Ribs and gullies below the data's cell size. They turn the normals and change the exposure, and leave the heights.
//!
//! Each octave is stripes that run down the slope, with a phase of their own round each point of a lattice. Finer
//! octaves run down the slopes that the coarser have made, so the gullies branch.

use glam::{DVec2, UVec2, Vec2};
use skyridge_terrain::Edges;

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
/// How far it turns the fall line, as a tangent; how much steeper its ribs are; and how much more exposed
/// those of the first are.
const TURN: f32 = 0.4;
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

/// The sine of so many turns, as two parabolas.
#[inline(always)]
pub(super) fn wave<S: Simd>(turns: Floats<S>) -> Floats<S> {
    let within = turns - (turns + 0.5).floor();
    within * within.abs().mul_add(-16.0, 8.0)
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

    /// For texels so far east and south of the page's origin.
    #[inline(always)]
    pub fn carve<S: Simd>(
        &self,
        offsets: [Floats<S>; 2],
        normal: &mut Triple<S>,
        exposure: &mut Floats<S>,
    ) {
        let level = normal[0]
            .mul_add(normal[0], normal[1].mul_add(normal[1], 1e-8))
            .sqrt();
        let mut slope = level / normal[2];
        let mut share = slope.linear_step(SLOPES[0], SLOPES[1]);
        if self.count == 0 || !share.simd_gt(0.0).any_true() {
            return;
        }
        let mut fall = [normal[0] / level, normal[1] / level];
        for (seed, octave) in (1_u32..).zip(&self.octaves[..self.count]) {
            let [rib, flank] = octave.stripes(seed, offsets, fall);
            let strength = share * octave.strength;
            let turn = flank * strength * TURN;
            let scale = 1.0 / turn.mul_add(turn, 1.0).sqrt();
            fall = [
                (fall[0] - fall[1] * turn) * scale,
                fall[0].mul_add(turn, fall[1]) * scale,
            ];
            slope = slope * (rib * strength).mul_add(STEEPENING, 1.0);
            *exposure = (rib * strength).mul_add(EXPOSURE / seed as f32, *exposure);
            // Ribs are craggy, and scree smooths the gullies between them.
            share = (share * rib.mul_add(0.5, 0.95)).min(1.25);
        }
        let up = 1.0 / slope.mul_add(slope, 1.0).sqrt();
        *normal = [fall[0] * slope * up, fall[1] * slope * up, up];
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
                *key = (whole + side).min(whole + side - self.period[axis]) * PRIMES[axis];
            }
            weights[axis] = [1.0 - within.smoothstep(), within.smoothstep()];
            phases[axis] = [within * across[axis], (within - 1.0) * across[axis]];
        }
        let (mut cosine, mut sine) = (zero, zero);
        for [column, row] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
            let key = keys[0][column] + keys[1][row] + seed.wrapping_mul(0x68E3_1DA4);
            let random = to_float(((key ^ (key >> 15)) * 0x2C1B_3C6D) >> 16);
            let (phase, weight) = (
                random.mul_add(1.0 / 65_536.0, phases[0][column] + phases[1][row]),
                weights[0][column] * weights[1][row],
            );
            (cosine, sine) = (
                wave(phase + 0.25).mul_add(weight, cosine),
                wave(phase).mul_add(weight, sine),
            );
        }
        // Flanks are nearly straight, so that ribs and gullies are sharp.
        [cosine * 1.3, (sine * 3.0).max(-1.0).min(1.0)]
    }
}
