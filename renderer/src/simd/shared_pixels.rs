//! A picture that several threads write at once.
//!
//! Strips of columns, and slanted ones above all, cannot be cut out of a picture as slices.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::{Lookups, Places, Simd, Words};

/// Four-byte pixels in one flat run.
#[derive(Clone, Copy)]
pub(crate) struct SharedPixels<'a> {
    pixels: *mut [u8; 4],
    len: usize,
    borrow: PhantomData<&'a mut [[u8; 4]]>,
}

// SAFETY: the callers of its methods keep other threads off the pixels that one writes.
unsafe impl Sync for SharedPixels<'_> {}

impl<'a> SharedPixels<'a> {
    pub fn new(pixels: &'a mut [[u8; 4]]) -> Self {
        Self {
            pixels: pixels.as_mut_ptr(),
            len: pixels.len(),
            borrow: PhantomData,
        }
    }

    /// Writes `values` from pixel `start` on, `step` pixels apart.
    ///
    /// # Safety
    /// No other thread writes those pixels meanwhile.
    #[inline(always)]
    pub unsafe fn write(&self, start: usize, step: usize, values: &[u32]) {
        let reach = values.len().saturating_sub(1).saturating_mul(step);
        assert!(start.saturating_add(reach) < self.len);
        // SAFETY: the assertion keeps the pixels inside, and the caller keeps other threads off them.
        unsafe {
            let first = self.pixels.add(start);
            for (index, value) in values.iter().enumerate() {
                first.add(index * step).write(value.to_le_bytes());
            }
        }
    }

    /// Writes a vector from pixel `start` on.
    ///
    /// # Safety
    /// As for `write`.
    #[inline(always)]
    pub unsafe fn write_vector<S: Simd>(&self, start: usize, vector: Words<S>) {
        assert!(start < self.len.saturating_sub(S::LANES - 1));
        // SAFETY: as in `write`.
        unsafe {
            self.pixels
                .add(start)
                .cast::<S::Raw>()
                .write_unaligned(vector.raw)
        };
    }

    /// Lends a run of pixels to write.
    ///
    /// # Safety
    /// No other thread uses them meanwhile.
    pub unsafe fn with_run(&self, start: usize, count: usize, write: impl FnOnce(&mut [[u8; 4]])) {
        assert!(start.saturating_add(count) <= self.len);
        // SAFETY: as in `write`.
        write(unsafe { std::slice::from_raw_parts_mut(self.pixels.add(start), count) });
    }

    /// Lookups in rows that are `stride` pixels long.
    ///
    /// # Safety
    /// The buffer is aligned for words. No thread writes a pixel while it is looked up, or the first ones.
    #[inline(always)]
    pub unsafe fn lookups<'b, S: Simd, const N: usize>(
        &'b self,
        stride: usize,
        places: &'b mut Places<S, N>,
    ) -> Lookups<'b, S, N> {
        let words = std::ptr::slice_from_raw_parts(self.pixels.cast(), self.len);
        // SAFETY: the caller's promise.
        unsafe { Lookups::from_raw(words, stride, places) }
    }

    /// For prefetching.
    pub fn address_of(&self, pixel: usize) -> usize {
        self.pixels.wrapping_add(pixel).addr()
    }

    /// Prefetches pixels. The processor's own prefetcher does not follow a walk up a column.
    #[inline(always)]
    pub fn prefetch(&self, start: usize, count: usize) {
        super::prefetch_pixels(self.pixels, start, count);
    }
}
