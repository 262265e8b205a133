//! The shaded land, kept as the two colours of a checkerboard.
//!
//! Textures are filtered to about a texel per pixel or less, so a large frame holds little that its
//! black squares miss. There only they are shaded, and each white one takes the median of those of
//! its four neighbours that lie on its surface. Outlines stay exact, since every pixel has its own
//! inverse depth. Small frames and supersampled ones shade both colours.

use super::DepthBuffer;
use super::tile::{Band, TILE_HEIGHT, TILE_WIDTH};
use crate::camera::Projection;
use crate::simd::*;

/// Neighbours whose inverse depth differs by more than this fraction show different surfaces.
const SAME_SURFACE: f32 = 0.04;

/// Rows of every other pixel. Colours are encoded, and alpha is how much of a pixel is land.
#[derive(Default)]
pub(crate) struct Checkerboard {
    /// Black squares are those whose column and row add up to an even number.
    squares: [Vec<u32>; 2],
    stride: usize,
    both: bool,
}

/// Squares before the first of a row.
pub(super) const MARGIN: usize = LANES;

impl Checkerboard {
    /// The rows of each colour that is to be shaded, and their stride.
    pub fn for_writing(
        &mut self,
        projection: &Projection,
        both: bool,
    ) -> (impl Iterator<Item = &mut [u32]>, usize) {
        (self.stride, self.both) = (
            projection.width.div_ceil(2).next_multiple_of(TILE_WIDTH) + 2 * MARGIN,
            both,
        );
        let length = self.stride * projection.height.next_multiple_of(TILE_HEIGHT);
        let colors = self
            .squares
            .iter_mut()
            .take(1 + usize::from(both))
            .map(move |squares| {
                squares.resize(length, 0);
                &mut squares[..]
            });
        (colors, self.stride)
    }

    /// Puts the squares together into a band's pixels.
    #[inline(always)]
    pub fn assemble<S: Simd>(
        &self,
        simd: S,
        projection: &Projection,
        inverse_depth: &DepthBuffer,
        band: &mut Band,
    ) {
        for (row, pixels) in (band.first_row..).zip(band.pixels.chunks_mut(projection.width)) {
            // Beyond the picture, the row on the other side stands in.
            let above = if row == 0 { 1 } else { row - 1 };
            let below = if row + 1 == projection.height {
                row.saturating_sub(1)
            } else {
                row + 1
            };
            let squares =
                |color: usize, row: usize| &self.squares[color][row * self.stride..][..self.stride];
            let (black, shift) = (squares(0, row), row % 2);
            let [upper, lower] = if self.both {
                [squares(1, row); 2]
            } else {
                [squares(0, above), squares(0, below)]
            };
            for (first, pixels) in (MARGIN..).step_by(LANES).zip(pixels.chunks_mut(2 * LANES)) {
                let shaded = load(simd, black, first);
                let mut between = load(simd, upper, first);
                if !self.both {
                    let neighbours = [
                        load(simd, black, first - shift),
                        load(simd, black, first + 1 - shift),
                        between,
                        load(simd, lower, first),
                    ];
                    let column = ((first - MARGIN) * 2 + 1 - shift) as isize;
                    between = fill_in(simd, inverse_depth, neighbours, column, [above, row, below]);
                }
                let [left, right] = if shift == 0 {
                    shaded.zip(between)
                } else {
                    between.zip(shaded)
                };
                if let Some(room) = pixels.first_chunk_mut::<{ 2 * LANES }>() {
                    *room = bytemuck::must_cast([left.to_array(), right.to_array()]);
                } else {
                    for (room, part) in pixels.chunks_mut(LANES).zip([left, right]) {
                        store_pixels(part, room);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, squares: &[u32], first: usize) -> Words<S> {
    Words::load_array(
        simd,
        *squares[first..first + LANES]
            .first_chunk()
            .expect("the slice is that long"),
    )
}

/// Every other pixel from a column on, from its neighbours to the left, to the right, above and below.
#[inline(always)]
fn fill_in<S: Simd>(
    simd: S,
    inverse_depth: &DepthBuffer,
    mut colors: [Words<S>; 4],
    column: isize,
    [above, row, below]: [usize; 3],
) -> Words<S> {
    let clear = Words::splat(simd, 0);
    if (colors[0] | colors[1] | colors[2] | colors[3])
        .simd_eq(0)
        .bits()
        == 0xFF
    {
        return clear;
    }
    let [left, here] = inverse_depth.unzipped(simd, column - 1, row);
    let mut gaps = [
        left,
        inverse_depth.unzipped(simd, column + 1, row)[0],
        inverse_depth.unzipped(simd, column, above)[0],
        inverse_depth.unzipped(simd, column, below)[0],
    ];
    for gap in &mut gaps {
        *gap = (*gap - here).abs();
    }
    let limit = here * SAME_SURFACE;
    if gaps[0]
        .max(gaps[1])
        .max(gaps[2].max(gaps[3]))
        .simd_ge(limit)
        .any_true()
    {
        let (mut best, mut least) = (colors[0], gaps[0]);
        for side in 1..4 {
            (best, least) = (
                gaps[side].simd_lt(least).select(colors[side], best),
                least.min(gaps[side]),
            );
        }
        best = here.simd_gt(0.0).select(best, clear);
        for side in 0..4 {
            colors[side] = gaps[side].simd_lt(limit).select(colors[side], best);
        }
    }
    let [a, b, c, d]: [Bytes<S>; 4] = [
        colors[0].bitcast(),
        colors[1].bitcast(),
        colors[2].bitcast(),
        colors[3].bitcast(),
    ];
    a.min(b)
        .max(c.min(d))
        .average(a.max(b).min(c.max(d)))
        .bitcast()
}
