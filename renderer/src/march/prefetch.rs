//! Fetches a bundle's pixels into the cache while its lines are marched.
//!
//! The sweep writes far faster than memory answers, and the march leaves memory idle for long. Rows are
//! prefetched one by one, all through the march: more at once, or the open sky too, hold up its own reads.

use super::fan::{BUNDLE_WIDTH, Bundle, Fan};
use crate::simd::{PIXELS_PER_CACHE_LINE, SharedPixels, prefetch_l2};

type Pixel = [u8; 4];

/// The rows of a bundle that have not been prefetched yet.
#[derive(Default)]
pub(super) struct RowPrefetcher {
    /// Of the next row's first pixel.
    address: usize,
    bytes_per_row: isize,
    rows: usize,
}

impl RowPrefetcher {
    /// `land_rows` is a guess at how many rows the sweep will write.
    pub fn new(canvas: &SharedPixels, fan: &Fan, bundle: &Bundle, land_rows: usize) -> Self {
        // The sweep of any other bundle is slow enough to hide the wait itself.
        if !bundle.is_rectangle() {
            return Self::default();
        }
        Self {
            address: canvas.address_of(bundle.rows[0].first_pixel),
            bytes_per_row: fan.row_step * size_of::<Pixel>() as isize,
            rows: land_rows,
        }
    }

    #[inline(always)]
    pub fn prefetch_row(&mut self) {
        if self.rows > 0 {
            let row = std::ptr::without_provenance::<Pixel>(self.address);
            // The bundle before has fetched the cache line that the two share.
            for line in 1..=BUNDLE_WIDTH / PIXELS_PER_CACHE_LINE {
                prefetch_l2(row, line * PIXELS_PER_CACHE_LINE - 1);
            }
            self.address = self.address.wrapping_add_signed(self.bytes_per_row);
            self.rows -= 1;
        }
    }
}
