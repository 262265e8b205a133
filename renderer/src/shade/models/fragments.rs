//! The blocks of eight pixels by two rows that show one mesh, and what shading works out for them.

use std::ops::Range;

use super::raster::{PAIRS_AT_ONCE, TRIANGLE};
use crate::shade::{canvas::Canvas, tile::BAND, tile::dither};
use crate::simd::*;

/// A batch is full with so many blocks.
pub(super) const BATCH: usize = 24;

/// All planes of a block, and how many of those a column of a band has.
pub(super) type Planes = [List<1>; 4];
pub(super) const STRIDE: usize = BAND / 2 + PAIRS_AT_ONCE - 1;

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
    let lanes = lane_numbers(simd).to_int();
    [
        to_float((lanes & (LANES as u32 - 1)) + column as u32),
        to_float((lanes >> LANES.ilog2()) + row as u32),
    ]
}

/// The block that starts a picture with rows of `stride`.
#[inline(always)]
pub(super) fn load_block<S: Simd, T: bytemuck::Pod>(
    simd: S,
    picture: &[T],
    stride: usize,
) -> Vector<S::Wide, T> {
    let picture = &picture[..stride + LANES];
    Vector::join([
        Vector::load_slice(simd, picture),
        Vector::load_slice(simd, &picture[stride..]),
    ])
}

#[inline(always)]
pub(super) fn store_block<S: Simd, T: bytemuck::Pod>(
    simd: S,
    block: Vector<S::Wide, T>,
    picture: &mut [T],
    stride: usize,
) {
    let ([upper, lower], picture) = (Vector::halves(simd, block), &mut picture[..stride + LANES]);
    upper.store_slice(picture);
    lower.store_slice(&mut picture[stride..]);
}

/// One number for each pixel of some blocks.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct List<const BLOCKS: usize = BATCH>(pub [[f32; WIDE]; BLOCKS]);

impl<const BLOCKS: usize> Default for List<BLOCKS> {
    fn default() -> Self {
        Self([[0.0; _]; _])
    }
}

impl<const BLOCKS: usize> List<BLOCKS> {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, block: usize) -> Floats<S> {
        Floats::load_array(simd, self.0[block])
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, block: usize, values: Floats<S>) {
        values.store_slice(&mut self.0[block]);
    }
}

#[derive(Default)]
pub(super) struct Fragments {
    count: usize,
    /// Each block's first column and its first row in the band, and where its planes are.
    pub sources: [([u16; 2], u32); BATCH],
    /// As in the planes.
    pub numbers: List,
    pub weights: [List; 2],
    /// What shading works out: right, down and ahead; the unit normal; the linear colour; the light; and the share of the sun.
    pub places: [List; 3],
    pub normals: [List; 3],
    pub albedo: [List; 3],
    pub light: [List; 3],
    pub sun: List,
}

impl Fragments {
    pub fn vectors(&self) -> Range<usize> {
        0..self.count.min(BATCH)
    }

    pub fn is_full(&self) -> bool {
        self.count >= BATCH
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Takes in a block if it shows a triangle, and tells where it does.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        planes: &Planes,
        index: usize,
        corner: [usize; 2],
    ) -> Mask<S> {
        let (numbers, next) = (planes[TRIANGLE].get(simd, 0), self.count.min(BATCH - 1));
        self.numbers.set(next, numbers);
        self.sources[next] = (corner.map(|place| place as u16), index as u32);
        let shows = self.shows(simd, next);
        self.count += usize::from(shows.any_true());
        shows
    }

    #[inline(always)]
    pub fn shows<S: Simd>(&self, simd: S, block: usize) -> Mask<S> {
        self.numbers
            .get(simd, block)
            .bitcast::<u32>()
            .simd_eq(0)
            .not()
    }

    /// Puts a block's colours in their place. Without a `cover` they hide all that is there.
    #[inline(always)]
    pub fn write<S: Simd>(
        &self,
        simd: S,
        block: usize,
        (mut drawn, cover): (Texels<S::Wide>, Option<Floats<S::Wide>>),
        canvas: &mut Canvas,
    ) {
        let [column, row] = self.sources[block].0.map(usize::from);
        let pixels = &mut canvas.pixels[row * canvas.stride + column..];
        let behind = load_block(simd, pixels, canvas.stride);
        if let Some(cover) = cover {
            drawn = Texels::from_pixels(behind).mix(drawn, weight_of(cover));
        }
        let drawn = drawn.to_pixels(Shorts::join([dither(simd, row), dither(simd, row + 1)]));
        let shown = self
            .shows(simd.wide(), block)
            .select(drawn & !OPAQUE, behind);
        store_block(simd, shown, pixels, canvas.stride);
    }
}
