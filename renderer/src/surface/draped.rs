//! Resamples the maps that are stretched over the land onto a page.
//!
//! A page's texels lie on a grid like the map's, so the filter separates: each row of the map is
//! interpolated across once, and a texel is then one blend of two such rows.

use glam::DVec2;
use skyridge_terrain::Edges;

use super::grid::{PAGE_STRIDE, PAGE_TEXELS};
use crate::scene::heights::Plane;
use crate::scene::region::Grid;
use crate::scene::texels::TexelLevel;
use crate::simd::*;

const ROW_VECTORS: usize = PAGE_STRIDE.div_ceil(LANES);

/// One number for each texel of a page.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Channel(pub [f32; PAGE_TEXELS]);

impl Channel {
    #[inline(always)]
    pub fn highest<S: Simd>(&self, simd: S) -> f32 {
        let mut highest = splat(simd, self.0[PAGE_STRIDE.pow(2) - 1]);
        for &values in self.0[..PAGE_STRIDE.pow(2)].as_chunks::<LANES>().0 {
            highest = highest.max(Floats::load_array(simd, values));
        }
        highest.reduce_max()
    }
}

/// A level of a map with `C` channels.
pub(super) trait Map<const C: usize> {
    fn grid(&self) -> Grid;
    /// For each lane, a cell of a row and the next one. Columns are from -1 to the last.
    fn pairs<S: Simd>(&self, row: usize, columns: Words<S>) -> [[Floats<S>; 2]; C];
}

/// Bytes, from 0 to 255.
impl<const C: usize> Map<C> for TexelLevel {
    fn grid(&self) -> Grid {
        self.grid
    }

    #[inline(always)]
    fn pairs<S: Simd>(&self, row: usize, columns: Words<S>) -> [[Floats<S>; 2]; C] {
        let [left, right] = gather_pairs(
            &self.texels,
            columns + (self.first() + row * self.stride) as u32,
        );
        let mut channels = [[splat(columns.simd, 0.0); 2]; C];
        for (byte, channel) in (0_u32..).zip(&mut channels) {
            *channel = [
                to_float((left >> (8 * byte)) & 255),
                to_float((right >> (8 * byte)) & 255),
            ];
        }
        channels
    }
}

/// Words that are the bits of altitudes.
pub(super) struct Altitudes<'a>(pub &'a TexelLevel);

impl Map<1> for Altitudes<'_> {
    fn grid(&self) -> Grid {
        self.0.grid
    }

    #[inline(always)]
    fn pairs<S: Simd>(&self, row: usize, columns: Words<S>) -> [[Floats<S>; 2]; 1] {
        let [left, right] = gather_pairs(
            &self.0.texels,
            columns + (self.0.first() + row * self.0.stride) as u32,
        );
        [[left.bitcast(), right.bitcast()]]
    }
}

/// Samples of height.
impl Map<1> for Plane {
    fn grid(&self) -> Grid {
        self.grid
    }

    #[inline(always)]
    fn pairs<S: Simd>(&self, row: usize, columns: Words<S>) -> [[Floats<S>; 2]; 1] {
        [self
            .samples
            .pairs(Words::splat(columns.simd, row as u32), columns)]
    }
}

/// `origin` is the centre of the page's first texel and `step` the way to the next, as fractions of the map.
#[inline(never)]
pub(super) fn resample<S: Simd, const C: usize>(
    simd: S,
    map: &impl Map<C>,
    [origin, step]: [DVec2; 2],
    page: &mut [Channel; C],
) {
    outlined!(simd, {
        let grid = map.grid();
        let size = grid.size.as_dvec2();
        let (first, step) = (origin * size - 0.5, step * size);
        let (width, start) = (size.x as f32, first.x.floor());
        let mut columns = [(Words::splat(simd, 0), splat(simd, 0.0)); ROW_VECTORS];
        for (vector, columns) in columns.iter_mut().enumerate() {
            let texels = lane_numbers(simd) + (vector * LANES) as f32;
            let places = texels.mul_add(step.x as f32, (first.x - start) as f32);
            let mut whole = places.floor() + start as f32;
            if grid.edges == Edges::Wrap {
                whole = ((whole + 0.5) / width).floor().mul_add(-width, whole);
            }
            // Beyond a clipped map, both cells of a pair are its edge.
            *columns = (
                whole.max(-1.0).min(width - 1.0).to_int(),
                places - places.floor(),
            );
        }

        let mut rows = [[[splat(simd, 0.0); C]; ROW_VECTORS]; 2];
        // Each of the two holds the last even or odd row that was needed.
        let mut held = [None; 2];
        for texel_row in 0..PAGE_STRIDE {
            let place = first.y + step.y * texel_row as f64;
            let (upper, down) = (place.floor() as i64, (place - place.floor()) as f32);
            for row in (upper..).take(1 + usize::from(down > 0.0)) {
                let parity = (row & 1) as usize;
                if held[parity].replace(row) != Some(row) {
                    for (values, &(columns, across)) in rows[parity].iter_mut().zip(&columns) {
                        for (value, [left, right]) in
                            values.iter_mut().zip(map.pairs(grid.row(row), columns))
                        {
                            *value = left.mix(right, across);
                        }
                    }
                }
            }
            let (upper, lower) = (&rows[(upper & 1) as usize], &rows[(!upper & 1) as usize]);
            for (number, channel) in page.iter_mut().enumerate() {
                // The next row overwrites what runs over.
                let room = &mut channel.0[texel_row * PAGE_STRIDE..][..ROW_VECTORS * LANES];
                for vector in 0..ROW_VECTORS {
                    let value = upper[vector][number].mix(lower[vector][number], splat(simd, down));
                    value.store_slice(&mut room[vector * LANES..]);
                }
            }
        }
    })
}
