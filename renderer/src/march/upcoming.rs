//! Fetches a bundle's pixels into the cache while its lines are marched.
//!
//! The sweep writes far faster than memory answers, and the march leaves memory idle for long. Rows are
//! asked for one by one, all through the march: more at once, or the open sky too, hold up its own reads.

use super::fan::{BUNDLE_WIDTH, Bundle, Fan};
use crate::simd::{Canvas, PIXELS_A_CACHE_LINE, prefetch_for_later};

const FRACTION_BITS: u32 = 16;

/// The rows of a bundle that have not been asked for yet.
#[derive(Default)]
pub(super) struct Upcoming {
    /// Of the canvas.
    address: usize,
    /// The next row's first pixel, and the step to the one after, in fixed point.
    start: i64,
    step: i64,
    rows: usize,
}

impl Upcoming {
    /// `land_rows` is a guess at how many rows the sweep will write if the bundle is a rectangle.
    pub fn new(canvas: &Canvas, fan: &Fan, bundle: &Bundle, land_rows: usize) -> Self {
        let last = bundle.rows.len() - 1;
        let [start, end] =
            [0, last].map(|row| (bundle.rows[row].first_pixel as i64) << FRACTION_BITS);
        let (step, rows) = if bundle.is_rectangle() {
            ((fan.row_step as i64) << FRACTION_BITS, land_rows)
        } else {
            ((end - start) / last.max(1) as i64, bundle.row_count)
        };
        Self {
            address: canvas.address(),
            start,
            step,
            // Rows that run down the picture share their memory with the next ones.
            rows: if fan.column_step == 1 { rows } else { 0 },
        }
    }

    #[inline(always)]
    pub fn ask_for_a_row(&mut self) {
        if self.rows > 0 {
            let row = std::ptr::without_provenance::<[u8; 4]>(self.address)
                .wrapping_offset((self.start >> FRACTION_BITS) as isize);
            // The bundle before has fetched the cache line that the two share.
            for line in 1..=BUNDLE_WIDTH / PIXELS_A_CACHE_LINE {
                prefetch_for_later(row, line * PIXELS_A_CACHE_LINE - 1);
            }
            (self.start, self.rows) = (self.start + self.step, self.rows - 1);
        }
    }
}
