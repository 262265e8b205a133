//! Models are drawn in blocks of four pixels by two rows, each of which fills a level's own vector.

use std::ops::Range;

use crate::shade::tile::BAND;
use crate::simd::*;

/// A block's columns.
pub(super) const ACROSS: usize = LANES / 2;
/// A batch is full with so many blocks. A `u64` has a bit for each.
pub(super) const BATCH: usize = 56;

/// A number for each of its pixels.
pub(super) type Block = [f32; LANES];

/// Evaluates an expression with a level's sixteen lanes if one register holds them, and else with its eight.
macro_rules! widest {
    ($half:expr, $simd:ident => $body:expr) => {
        if <S::Wide as Simd>::IS_AVX512 {
            let $simd = $half.wide();
            $body
        } else {
            let $simd = $half;
            $body
        }
    };
}
pub(super) use widest;

/// The columns of blocks that hold some columns of pixels.
pub(super) fn blocks_across([first, end]: [usize; 2]) -> Range<usize> {
    first / ACROSS..end.div_ceil(ACROSS)
}

/// The vectors of a row that hold some columns of pixels.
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

/// The columns and the rows of a vector's pixels, if they lie in two rows.
#[inline(always)]
pub(super) fn pixels_of<S: Simd>(simd: S) -> [Floats<S>; 2] {
    let (lanes, across) = (lane_words(simd), S::LANES as u32 / 2);
    [
        to_float(lanes & (across - 1)),
        to_float(lanes >> across.ilog2()),
    ]
}

/// At least so many blocks with several planes. New ones are 0.
pub(super) fn blocks_in<const PLANES: usize>(
    words: &mut AlignedWords,
    count: usize,
) -> &mut [[Block; PLANES]] {
    words.resize(words.len().max(count * PLANES * LANES));
    let numbers: &mut [f32] = bytemuck::must_cast_slice_mut(words);
    numbers.as_chunks_mut().0.as_chunks_mut().0
}

/// The block that starts a picture with rows of `stride`.
#[inline(always)]
pub(super) fn load_block<S: Simd, T: bytemuck::Pod>(
    half: S,
    picture: &[T],
    stride: usize,
) -> Vector<S, T> {
    let picture = &picture[..stride + ACROSS];
    let rows = [
        picture[..ACROSS].as_chunks::<ACROSS>().0[0],
        picture[stride..].as_chunks().0[0],
    ];
    Vector::load_slice(half, rows.as_flattened())
}

#[inline(always)]
pub(super) fn store_block<S: Simd, T: bytemuck::Pod>(
    block: Vector<S, T>,
    picture: &mut [T],
    stride: usize,
) {
    let (lanes, picture) = (block.to_array(), &mut picture[..stride + ACROSS]);
    picture[..ACROSS].copy_from_slice(&lanes[..ACROSS]);
    picture[stride..].copy_from_slice(&lanes[ACROSS..]);
}

/// Room for so many vectors of sixteen lanes, or twice as many of eight.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct List<const VECTORS: usize = { BATCH / 2 }>(pub [[f32; WIDE]; VECTORS]);

impl<const VECTORS: usize> Default for List<VECTORS> {
    fn default() -> Self {
        Self([[0.0; _]; _])
    }
}

impl<const VECTORS: usize> List<VECTORS> {
    /// Counted over all vectors.
    #[inline(always)]
    pub fn lane(&self, number: usize) -> f32 {
        self.0.as_flattened()[number]
    }

    pub fn lane_mut(&mut self, number: usize) -> &mut f32 {
        &mut self.0.as_flattened_mut()[number]
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, vector: usize) -> Floats<S> {
        let vectors: &[S::Array] = bytemuck::must_cast_slice(&self.0);
        Floats::load_slice(
            simd,
            bytemuck::must_cast_slice(std::slice::from_ref(&vectors[vector])),
        )
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, vector: usize, values: Floats<S>) {
        let vectors: &mut [S::Array] = bytemuck::must_cast_slice_mut(&mut self.0);
        values.store_slice(bytemuck::must_cast_slice_mut(std::slice::from_mut(
            &mut vectors[vector],
        )));
    }
}

/// Three lists, for the parts of a [`Triple`].
#[derive(Default)]
pub(super) struct Triples<const VECTORS: usize = { BATCH / 2 }>(pub [List<VECTORS>; 3]);

impl<const VECTORS: usize> Triples<VECTORS> {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, vector: usize) -> Triple<S> {
        each!(part => self.0[part].get(simd, vector))
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, vector: usize, parts: Triple<S>) {
        let _ = each!(part => self.0[part].set(vector, parts[part]));
    }
}
