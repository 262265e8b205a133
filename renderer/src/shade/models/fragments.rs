//! The blocks that show one mesh, and what shading works out for them.

use std::ops::Range;

use super::blocks::{BATCH, List, load_block, store_block};
use super::raster::{PAIRS_AT_ONCE, TRIANGLE};
use crate::shade::{canvas::Canvas, tile::BAND, tile::dither};
use crate::simd::*;

/// All planes of a block, and how many of those a column of a band has.
pub(super) type Planes = [List<1>; 4];
pub(super) const STRIDE: usize = BAND / 2 + PAIRS_AT_ONCE - 1;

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
