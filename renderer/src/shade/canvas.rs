//! A band's pixels while they are drawn. They stay in the processor's cache, and rows have room to
//! spare, so no stage has to mind the picture's edge. Alpha is 0, but under the shadows of billboards and models.

use super::tile::{BAND, TILE_WIDTH};
use crate::simd::*;

#[derive(Default)]
pub(super) struct Canvas {
    pub first_row: usize,
    pub stride: usize,
    pub pixels: AlignedWords,
}

impl Canvas {
    pub fn begin(&mut self, first_row: usize, width: usize) {
        (self.first_row, self.stride) =
            (first_row, width.next_multiple_of(TILE_WIDTH) + TILE_WIDTH);
        // The sky needs the row under the band too.
        self.pixels.resize(self.stride * (BAND + 1));
    }

    #[inline(always)]
    pub fn copy_to<S: Simd>(&self, simd: S, pixels: &mut [[u8; 4]], width: usize) {
        for (row, drawn) in pixels
            .chunks_mut(width)
            .zip(self.pixels.chunks(self.stride))
        {
            let ((whole, rest), drawn) = (row.as_chunks_mut::<WIDE>(), drawn.as_chunks::<WIDE>().0);
            for (room, &drawn) in whole.iter_mut().zip(drawn) {
                (Words::load_array(simd, drawn) | OPAQUE)
                    .bitcast()
                    .store_slice(room);
            }
            for (pixel, drawn) in rest.iter_mut().zip(drawn[whole.len()]) {
                *pixel = (drawn | OPAQUE).to_le_bytes();
            }
        }
    }
}

/// The block of eight pixels by two rows that starts a picture with rows of `stride`.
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
