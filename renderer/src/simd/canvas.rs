//! A picture that several threads write at once.
//!
//! Strips of columns, and slanted ones above all, cannot be cut out of a picture as slices.

#![allow(unsafe_code)]

use std::marker::PhantomData;

/// Four-byte pixels in one flat run.
pub(crate) struct Canvas<'a> {
    pixels: *mut [u8; 4],
    len: usize,
    borrow: PhantomData<&'a mut [[u8; 4]]>,
}

// SAFETY: it only writes, through `write`, whose callers keep threads on separate pixels.
unsafe impl Sync for Canvas<'_> {}

impl<'a> Canvas<'a> {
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
        assert!(start + values.len().saturating_sub(1) * step < self.len);
        // SAFETY: the assertion keeps the pixels inside, and the caller keeps other threads off them.
        unsafe {
            let first = self.pixels.add(start);
            if step == 1 {
                first.copy_from_nonoverlapping(values.as_ptr().cast(), values.len());
            } else {
                for (index, value) in values.iter().enumerate() {
                    first.add(index * step).write(value.to_le_bytes());
                }
            }
        }
    }

    /// Says that pixels will soon be written. Processors do not foresee a walk up a strip.
    #[inline(always)]
    pub fn expect(&self, start: usize, count: usize) {
        #[cfg(target_arch = "x86_64")]
        for offset in (0..=count).step_by(16) {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: a prefetch takes any address, and every x86-64 has SSE.
            unsafe {
                _mm_prefetch::<_MM_HINT_T0>(
                    self.pixels.wrapping_add(start.wrapping_add(offset)).cast(),
                )
            };
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = (start, count);
    }
}
