//! A batch of triangles, ready to be filled.

use super::blocks::{List, Triples};
use crate::simd::{WIDE, set_bits};

/// So many packets take each step together.
pub(super) const BATCH: usize = 16;
pub(super) const TRIANGLES: usize = BATCH * WIDE;

/// In pixels: how far edges are moved out.
pub(super) const SLIVER: f32 = 1.0 / 256.0;
/// A shadow map's keys are lowered by so many times their change from texel to texel, which counts up to a limit.
pub(super) const SLOPE_BIAS: [f32; 2] = [1.5, 5.0];

/// A triangle's class tells its box's blocks across, and down, as far as so many.
pub(super) const CLASSES: [usize; 2] = [3, 5];
pub(super) const LAST_CLASS: usize = CLASSES[0] * CLASSES[1] - 1;

/// With the spare one, the numbers of one triangle do not share the cache's sets.
pub(super) const VECTORS: usize = BATCH + 1;

/// A number for each triangle.
type ByTriangle = List<VECTORS>;

/// A bit for each triangle.
#[derive(Clone, Copy, Default)]
pub(super) struct Bits([u64; TRIANGLES / 64]);

impl Bits {
    /// Those of a vector, from its `first` triangle on.
    #[inline(always)]
    pub fn add(&mut self, first: usize, bits: u32) {
        self.0[first / 64] |= u64::from(bits) << (first % 64);
    }

    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        for (number, word) in self.0.into_iter().enumerate() {
            for bit in set_bits(word) {
                visit(64 * number + bit);
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Setups {
    /// The three edges, the key, and how far that is within a limit: each with the factors of the columns and rows from the
    /// box's corner, and a constant.
    pub planes: [Triples<VECTORS>; 5],
    /// That corner's column and row.
    pub corners: [ByTriangle; 2],
    pub greatest_keys: ByTriangle,
    /// Words: the triangle's number, the target's first block in its box, how many more that has across and down, and its class.
    pub numbers: ByTriangle,
    pub firsts: ByTriangle,
    pub sizes: ByTriangle,
    pub classes: ByTriangle,
    /// A bit for each triangle that may cover a pixel.
    pub shown: Bits,
    /// The columns of blocks and the target's pairs of rows that the mesh's boxes have reached so far: the first, and the
    /// one after the last.
    pub touched: [[usize; 2]; 2],
}

impl Setups {
    pub fn touch(&mut self, axis: usize, [first, end]: [usize; 2]) {
        let range = &mut self.touched[axis];
        *range = [range[0].min(first), range[1].max(end)];
    }
}
