//! The colour of the haze and the length of the rays. They change so slowly across the picture that
//! they are worked out at the corners of tiles only.

use glam::DVec2;

use super::Shading;
use super::tile::*;
use crate::simd::*;

/// The quantity after red, green and blue.
pub(super) const RAY_LENGTH: usize = 3;

#[derive(Default)]
pub(super) struct Corners {
    pub first_row: usize,
    /// For each row of corners in a band, each quantity.
    rows: [[Vec<f32>; 4]; BAND / TILE_HEIGHT + 1],
}

impl Corners {
    #[inline(always)]
    pub fn set_up<S: Simd>(&mut self, simd: S, shading: &Shading, first_row: usize) {
        let projection = &shading.view.projection;
        let spacing = DVec2::new(TILE_WIDTH as f64, TILE_HEIGHT as f64);
        let rays = Rays::with_spacing(simd, projection, DVec2::splat(0.5), spacing);
        let count = (projection.width.div_ceil(TILE_WIDTH) + 1).next_multiple_of(LANES);
        self.first_row = first_row;
        for (row, quantities) in (first_row / TILE_HEIGHT..).zip(&mut self.rows) {
            quantities
                .iter_mut()
                .for_each(|values| values.resize(count, 0.0));
            for column in (0..count).step_by(LANES) {
                let ray = rays.at(column, row);
                let length = length(ray);
                let sky = shading.air.sky(each!(c => ray[c] * (1.0 / length)));
                for (values, value) in quantities.iter_mut().zip([
                    sky[0] * WHITE,
                    sky[1] * WHITE,
                    sky[2] * WHITE,
                    length,
                ]) {
                    value.store_slice(&mut values[column..]);
                }
            }
        }
    }

    /// A quantity at the upper left, upper right, lower left and lower right corner of so many tiles side by side.
    #[inline(always)]
    pub fn of_tiles(&self, quantity: usize, left: usize, top: usize, count: usize) -> [f32; 4] {
        let (column, row) = (left / TILE_WIDTH, (top - self.first_row) / TILE_HEIGHT);
        let [upper, lower] = [&self.rows[row][quantity], &self.rows[row + 1][quantity]];
        [
            upper[column],
            upper[column + count],
            lower[column],
            lower[column + count],
        ]
    }

    /// A quantity in a tile's top row, and its change per row.
    #[inline(always)]
    pub fn down_tile<S: Simd>(&self, quantity: usize, tile: &Tile<S>) -> [Floats<S>; 2] {
        let (simd, [a, b, c, d]) = (
            tile.ahead[0].simd,
            self.of_tiles(quantity, tile.left, tile.top, tile.column_step),
        );
        let across = lane_numbers(simd) * (1.0 / TILE_WIDTH as f32);
        let (upper, lower) = (splat(simd, a).mix(b, across), splat(simd, c).mix(d, across));
        [upper, (lower - upper) * (1.0 / TILE_HEIGHT as f32)]
    }
}
