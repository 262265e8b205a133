//! What the march leaves for each pixel: its inverse depth (see [`Pinhole`](crate::pinhole::Pinhole)), or its colour.

use super::tile::{BAND, TILE_HEIGHT, TILE_WIDTH};
use crate::simd::*;
use crate::view::View;

/// Values beyond both ends, so that a tile may reach out of a row.
const SLACK: usize = 3 * TILE_WIDTH;

#[derive(Default)]
pub(super) struct MarchBuffer {
    room: Vec<u32>,
    /// Of its first cache line.
    start: usize,
}

/// One sub-row of each row of pixels.
#[derive(Clone, Copy)]
pub(super) struct Marched<'a> {
    values: &'a [f32],
    stride: usize,
    first_row: usize,
    last_row: usize,
}

impl MarchBuffer {
    pub fn for_writing(&mut self, view: &View) -> &mut [[u8; 4]] {
        bytemuck::cast_slice_mut(
            self.of_length(view.projection.width * view.projection.height * view.sub_rows),
        )
    }

    pub fn of_length(&mut self, count: usize) -> &mut [u32] {
        if self.words().len() < count + 2 * SLACK {
            self.room = large_zeroed(count + 2 * SLACK + WIDE);
            self.start = self
                .room
                .as_ptr()
                .align_offset(WIDE * size_of::<u32>())
                .min(WIDE);
        }
        let values = &mut self.room[self.start + SLACK..];
        values[count..][..SLACK].fill(0);
        &mut values[..count]
    }

    #[inline]
    fn words(&self) -> &[u32] {
        &self.room[self.start..]
    }

    pub fn at(&self, index: usize) -> f32 {
        self.words()
            .get(SLACK + index)
            .map_or(0.0, |&bits| f32::from_bits(bits))
    }

    pub fn of_size(&self, width: usize, height: usize) -> Marched<'_> {
        Marched {
            values: bytemuck::cast_slice(self.words()),
            stride: width,
            first_row: 0,
            last_row: height - 1,
        }
    }

    /// For one that holds only a band.
    pub fn of_band(&self, stride: usize, first_row: usize) -> Marched<'_> {
        Marched {
            first_row,
            ..self.of_size(stride, first_row + BAND)
        }
    }

    #[inline]
    pub fn rows(&self, view: &View, sub_row: usize) -> Marched<'_> {
        Marched {
            values: bytemuck::cast_slice(&self.words()[sub_row * view.projection.width..]),
            stride: view.projection.width * view.sub_rows,
            first_row: 0,
            last_row: view.projection.height - 1,
        }
    }
}

impl<'a> Marched<'a> {
    /// The values from a row's first on. Columns run on into the next row, and the last row stands for those below.
    #[inline(always)]
    pub fn row(self, row: usize) -> &'a [f32] {
        &self.values[SLACK + (row.min(self.last_row) - self.first_row) * self.stride..]
    }

    #[inline(always)]
    pub fn load<S: Simd>(self, simd: S, column: usize, row: usize) -> Floats<S> {
        Floats::load_slice(simd, &self.row(row)[column..])
    }

    /// The values from the column before a tile on, in its rows and one beyond each end. Over and under
    /// the picture, it is mirrored.
    #[inline(always)]
    pub fn around(self, left: usize, top: usize) -> Around<'a> {
        let mut rows = [&[0.0; _]; _];
        for (offset, values) in rows.iter_mut().enumerate() {
            let row = (top + offset).abs_diff(1);
            let row = row.min((2 * self.last_row).saturating_sub(row));
            *values = (self.values[SLACK + row * self.stride + left - 1..].first_chunk())
                .expect("the slack holds a tile's row");
        }
        rows
    }
}

/// Enough for a tile that is shaded in every other column.
pub(super) type Around<'a> = [&'a [f32; 2 * TILE_WIDTH + 2]; TILE_HEIGHT + 2];
