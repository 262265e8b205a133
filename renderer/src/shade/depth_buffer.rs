//! The march's result: each pixel's inverse depth (see [`Projection`]).

use super::tile::{Rays, TILE_HEIGHT, TILE_WIDTH};
use crate::camera::Projection;
use crate::simd::*;

/// Values beyond both ends, so that a vector load may start just outside a row.
const SLACK: usize = 6 * LANES;

#[derive(Default)]
pub(crate) struct DepthBuffer {
    values: Vec<f32>,
    width: usize,
    height: usize,
}

impl DepthBuffer {
    pub fn for_writing(&mut self, projection: &Projection) -> &mut [[u8; 4]] {
        (self.width, self.height) = (projection.width, projection.height);
        let count = projection.width * projection.height;
        self.values.resize(count + 2 * SLACK, 0.0);
        self.values[SLACK + count..].fill(0.0);
        bytemuck::cast_slice_mut(&mut self.values[SLACK..][..count])
    }

    pub fn at(&self, column: usize, row: usize) -> f32 {
        self.values[SLACK + row * self.width + column]
    }

    /// Eight values from a column on. Rows are held inside the picture; columns run on into the next row.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, column: isize, row: isize) -> Floats<S> {
        let start = (SLACK + row.clamp(0, self.height as isize - 1) as usize * self.width)
            .wrapping_add_signed(column);
        Floats::load_array(
            simd,
            *self.values[start..]
                .first_chunk()
                .expect("the slack holds a vector"),
        )
    }

    /// The even and the odd ones of sixteen values from a column on.
    #[inline(always)]
    pub fn unzipped<S: Simd>(&self, simd: S, column: isize, row: usize) -> [Floats<S>; 2] {
        let start = (SLACK + row * self.width).wrapping_add_signed(column);
        unzipped(simd, &self.values[start..start + 2 * LANES])
    }

    /// The values in and around a tile of checkerboard squares, to be read without further checks.
    #[inline(always)]
    pub fn around(
        &self,
        (left, top): (usize, usize),
    ) -> [&[f32; 2 * TILE_WIDTH + 4]; TILE_HEIGHT + 2] {
        let mut rows = [&[0.0; 2 * TILE_WIDTH + 4]; TILE_HEIGHT + 2];
        for (offset, values) in rows.iter_mut().enumerate() {
            let start =
                SLACK + (top + offset).saturating_sub(1).min(self.height - 1) * self.width + left
                    - 1;
            // A walk along several rows at once is more than processors foresee.
            prefetch(self.values.as_ptr(), start + 4 * TILE_WIDTH);
            prefetch(self.values.as_ptr(), start + 5 * TILE_WIDTH);
            *values = self.values[start..]
                .first_chunk()
                .expect("the slack holds a tile's row");
        }
        rows
    }

    #[inline(always)]
    pub fn write_depth<S: Simd>(
        &self,
        simd: S,
        projection: &Projection,
        first_row: usize,
        depth: &mut [f32],
    ) {
        let rays = Rays::new(simd, projection, 1.0);
        for (row, depth) in (first_row..).zip(depth.chunks_mut(self.width)) {
            for (column, depth) in (0..).step_by(LANES).zip(depth.chunks_mut(LANES)) {
                let distances = length(rays.at(column, row))
                    / self.load(simd, column as isize, row as isize).abs();
                store_some(distances.to_array(), depth);
            }
        }
    }
}

#[inline(always)]
pub(super) fn unzipped<S: Simd>(simd: S, values: &[f32]) -> [Floats<S>; 2] {
    let [first, second] = *values
        .as_chunks()
        .0
        .first_chunk()
        .expect("there are sixteen");
    Floats::load_array(simd, first).unzip(Floats::load_array(simd, second))
}
