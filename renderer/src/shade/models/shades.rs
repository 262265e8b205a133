//! How deep in the models' shadows a band's land lies, until its pixels are darkened.
//!
//! Shadows come from left to right, and what lies left of the next is laid at once, so that this stays in the first cache.

use std::ops::Range;

use glam::Vec3;

use super::blocks::List;
use crate::shade::{canvas::Canvas, tile::BAND};
use crate::simd::*;

/// A block has the even ones of so many columns, in two rows.
pub(super) const COLUMNS: usize = WIDE;
/// The upper row of each block in a column. The band's pairs of rows come first. A coarse shadow takes the other blocks,
/// which have every other row, but for a longer step in the middle that makes them end with the band.
pub(super) const TOPS: [u8; BLOCKS] = [0, 2, 4, 6, 8, 10, 12, 14, 0, 4, 9, 13];
pub(super) const PAIRS: usize = BAND / 2;
pub(super) const BLOCKS: usize = PAIRS + PAIRS / 2;

/// A column of blocks. Outside a band's open ones, all of it is 0.
#[derive(Clone, Default)]
pub(super) struct Column {
    /// As weights for [`Texels`].
    depths: List<BLOCKS>,
    /// A bit for each block that has any.
    used: u16,
}

#[derive(Default)]
pub(super) struct Shades {
    /// The first `length` are a ring.
    columns: Vec<Column>,
    length: usize,
    /// Those that are not laid yet.
    open: Range<usize>,
    /// What full shadow takes.
    darkening: Vec3,
}

impl Column {
    #[inline(always)]
    pub fn of(ring: &mut [Self], column: usize) -> &mut Self {
        &mut ring[column & (ring.len() - 1)]
    }

    /// For one of the vectors that a block fills. `depths` are from 0 to 1.
    #[inline(always)]
    pub fn deepen<S: Simd>(&mut self, block: usize, part: usize, depths: Floats<S>) {
        let (weights, vector) = (
            weight_of(depths).bitcast::<u32>(),
            block * (WIDE / S::LANES) + part,
        );
        self.depths
            .set(vector, weights.max(self.get(depths.simd, vector)).bitcast());
        self.used |= u16::from(depths.simd_gt(0.0).any_true()) << block;
    }

    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, block: usize) -> Words<S> {
        self.depths.get(simd, block).bitcast()
    }

    /// Moves the coarse shadows to the pairs of rows.
    #[inline(always)]
    fn refine<S: Simd>(&mut self, half: S) {
        let (simd, mut rows) = (half.wide(), [Words::splat(half, 0); PAIRS]);
        for (block, rows) in (PAIRS..).zip(rows.as_chunks_mut().0) {
            *rows = Vector::halves(half, self.get(simd, block));
            self.depths.0[block].fill(0.0);
        }
        self.used = 0;
        for pair in 0..PAIRS {
            // Each pair has one of the coarse rows, and one between that and the next toward the middle.
            let is_upper = pair < PAIRS / 2;
            let (own, next) = (rows[pair], rows[if is_upper { pair + 1 } else { pair - 1 }]);
            let between = mixed(own, next, if pair.div_ceil(2) == PAIRS / 4 { 3 } else { 2 });
            let depths = Words::join(if is_upper {
                [own, between]
            } else {
                [between, own]
            })
            .max(self.get(simd, pair));
            self.depths.set(pair, depths.bitcast());
            self.used |= u16::from(depths.simd_eq(0).not().any_true()) << pair;
        }
    }
}

/// The weights that lie one of so many `parts` toward others.
#[inline(always)]
fn mixed<S: Simd>(own: Words<S>, other: Words<S>, parts: u16) -> Words<S> {
    let (own, other) = (own.bitcast::<u16>(), other.bitcast::<u16>());
    (own + (other - own).scaled(Shorts::splat(own.simd, (1 << 15) / parts))).bitcast()
}

impl Shades {
    /// For a band whose shadows have at most so many columns of blocks.
    pub fn begin(&mut self, widest: usize, darkening: Vec3) {
        // With the one before them, which waits for their first, and the one after.
        (self.length, self.darkening) = ((widest + 3).next_power_of_two(), darkening);
        self.columns
            .resize(self.columns.len().max(self.length), Column::default());
        self.open = 0..0;
    }

    /// For the next shadow.
    pub fn open(&mut self, columns: Range<usize>) {
        self.open = columns.start.saturating_sub(1)..self.open.end.max(columns.end);
    }

    #[inline(always)]
    pub fn ring(&mut self) -> &mut [Column] {
        &mut self.columns[..self.length]
    }

    /// Darkens all that the `next` shadow, which starts in that column of blocks, cannot change.
    #[inline(never)]
    pub fn lay<S: Simd>(&mut self, half: S, next: Option<usize>, canvas: &mut Canvas) {
        outlined!(half, {
            let (simd, next, Range { start, end }) =
                (half.wide(), next.unwrap_or(usize::MAX), self.open.clone());
            let [red, green, blue] = (self.darkening * f32::from(i16::MAX)).as_uvec3().to_array();
            let darkening: [Shorts<S::Wide>; 2] = [
                Words::splat(simd, red | blue << 16).bitcast(),
                Words::splat(simd, green).bitcast(),
            ];
            let (following, is_last) = (lane_words(simd) + 1, (lane_words(simd) & 7).simd_eq(7));
            let (stride, pixels, ring) = (canvas.stride, &mut canvas.pixels[..], self.ring());
            for column in start..end.min(next) {
                let column = Column::of(ring, column);
                if column.used >> PAIRS != 0 {
                    column.refine(half);
                }
            }
            // A block's first column also shades the one before it.
            for column in start..end.min(next.saturating_sub(1)) {
                let places = [column, column + 1].map(|column| column & (ring.len() - 1));
                let [own, next] = ring.get_disjoint_mut(places).expect("the ring has several");
                for pair in set_bits((std::mem::take(&mut own.used) | next.used).into()) {
                    let (even, next) = (own.get(simd, pair % PAIRS), next.get(simd, pair % PAIRS));
                    own.depths.0[pair % PAIRS].fill(0.0);
                    let odd = mixed(
                        even,
                        is_last.select(next.permute(following), even.permute(following)),
                        2,
                    );
                    let pixels =
                        &mut pixels[2 * pair * stride + column * COLUMNS..][..stride + COLUMNS];
                    for (start, weight) in [0, stride].into_iter().zip(even.zip(odd)) {
                        let old = Words::load_slice(simd, &pixels[start..]);
                        let taken = [
                            (old & 0x00FF_00FF)
                                .bitcast::<u16>()
                                .scaled(darkening[0].scaled(weight.bitcast())),
                            ((old >> 8) & 0xFF)
                                .bitcast::<u16>()
                                .scaled(darkening[1].scaled(weight.bitcast())),
                        ];
                        let new =
                            old - (taken[0].bitcast::<u32>() | taken[1].bitcast::<u32>() << 8);
                        // Alpha keeps the depth, as under the shadows of billboards.
                        (new | ((weight << 1) & OPAQUE)).store_slice(&mut pixels[start..]);
                    }
                }
            }
        })
    }
}
