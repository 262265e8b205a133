//! Models are drawn in blocks of eight pixels by two rows, each of which fills a vector.

use std::ops::Range;

use crate::shade::tile::BAND;
use crate::simd::*;

/// A batch is full with so many blocks.
pub(super) const BATCH: usize = 28;

/// The columns of blocks that hold some columns of pixels.
pub(super) fn vectors_of([first, end]: [u16; 2]) -> Range<usize> {
    usize::from(first) / LANES..usize::from(end).div_ceil(LANES)
}

/// Those of some rows that lie in a band, from its first.
pub(super) fn rows_in_band(rows: [u16; 2], first_row: usize) -> [usize; 2] {
    rows.map(|row| usize::from(row).saturating_sub(first_row).min(BAND))
}

/// The pairs of rows that hold some rows.
pub(super) fn pairs_of([top, bottom]: [usize; 2]) -> Range<usize> {
    top / 2..bottom.div_ceil(2)
}

/// The columns and the rows of a block's pixels.
#[inline(always)]
pub(super) fn pixels_of<S: Simd>(simd: S, [column, row]: [usize; 2]) -> [Floats<S>; 2] {
    let lanes = lane_words(simd);
    [
        to_float((lanes & (LANES as u32 - 1)) + column as u32),
        to_float((lanes >> LANES.ilog2()) + row as u32),
    ]
}

/// One number for each pixel of some blocks.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct List<const BLOCKS: usize = BATCH>(pub [[f32; WIDE]; BLOCKS]);

impl List<1> {
    /// Its two rows.
    #[inline(always)]
    pub fn rows_mut(&mut self) -> &mut [[f32; LANES]] {
        self.0[0].as_chunks_mut().0
    }
}

impl<const BLOCKS: usize> Default for List<BLOCKS> {
    fn default() -> Self {
        Self([[0.0; _]; _])
    }
}

impl<const BLOCKS: usize> List<BLOCKS> {
    /// Counted over all vectors.
    #[inline(always)]
    pub fn lane(&self, number: usize) -> f32 {
        self.0.as_flattened()[number]
    }

    pub fn lane_mut(&mut self, number: usize) -> &mut f32 {
        &mut self.0.as_flattened_mut()[number]
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, block: usize) -> Floats<S> {
        Floats::load_array(simd, self.0[block])
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, block: usize, values: Floats<S>) {
        values.store_slice(&mut self.0[block]);
    }
}
