//! Table lookups for each lane.
//!
//! Indices are limited to their table here, so that no rounding in a kernel can reach other memory.

#![allow(unsafe_code)]

use super::*;

/// The largest index from which `reach` entries can be read.
#[inline]
fn last_index<T>(table: &[T], reach: usize) -> u32 {
    assert!(table.len() >= reach);
    (table.len() - reach).min(i32::MAX as usize) as u32
}

/// Makes a lane come from memory, which is cheaper than taking it out of its register.
#[inline(always)]
pub(super) fn load_lane(lane: &u32) -> u32 {
    // SAFETY: it reads through a reference.
    unsafe { std::ptr::read_volatile(lane) }
}

/// `table[index]` for each lane.
#[inline(always)]
pub(crate) fn gather<S: Simd>(table: &[u32], indices: Words<S>) -> Words<S> {
    let indices = indices.min(last_index(table, 1));
    // SAFETY: every index lies in the table.
    Words::from_raw(indices.simd, unsafe {
        indices.simd.gather::<4>(table.as_ptr().cast(), indices.raw)
    })
}

/// `table[index]` and `table[index + 1]` for each lane.
#[inline(always)]
pub(crate) fn gather_short_pairs<S: Simd>(table: &[u16], indices: Words<S>) -> [Floats<S>; 2] {
    let indices = indices.min(last_index(table, 2));
    // SAFETY: two entries from every index lie in the table.
    split(Words::from_raw(indices.simd, unsafe {
        indices.simd.gather::<2>(table.as_ptr().cast(), indices.raw)
    }))
}

/// The window that starts at an index. Safe slicing costs one more addition, which slows the march.
#[inline(always)]
pub(crate) fn window_at<T>(table: &[T], index: usize) -> &[T; WINDOW] {
    assert!(index < table.len().saturating_sub(WINDOW - 1));
    // SAFETY: the assertion leaves room for eight.
    unsafe { &*table.as_ptr().add(index).cast() }
}

/// `window[index]` and `window[index + 1]` for each lane. Entries outside the window are arbitrary.
#[inline(always)]
pub(crate) fn window_pairs<S: Simd>(window: &[u16; WINDOW], indices: Words<S>) -> [Floats<S>; 2] {
    split(Words::from_raw(
        indices.simd,
        indices.simd.window_pairs(window, indices.raw),
    ))
}

/// `window[index % 8]` for each lane.
#[inline(always)]
pub(crate) fn window_words<S: Simd>(window: &[u32; WINDOW], indices: Words<S>) -> Words<S> {
    Words::load_array(indices.simd, *window).permute(indices)
}

#[inline(always)]
pub(crate) fn load_shorts<S: Simd>(simd: S, shorts: &[u16; LANES]) -> Floats<S> {
    to_float(Words::from_raw(simd, simd.widen(shorts)))
}

#[inline(always)]
fn split<S: Simd>(pairs: Words<S>) -> [Floats<S>; 2] {
    [to_float(pairs & 0xFFFF), to_float(pairs >> 16)]
}

/// Up to `N` vectors of indices into a table in rows, each for an entry and the three after and below it.
pub(crate) struct QuadGather<'a, const N: usize> {
    entries: &'a [u32],
    below: *const u32,
    last: u32,
    indices: [[u32; LANES]; N],
}

impl<'a, const N: usize> QuadGather<'a, N> {
    #[inline]
    pub fn new(entries: &'a [u32], stride: usize) -> Self {
        // Opaque, or the compiler adds the stride to every address instead of once.
        let below = std::hint::black_box(entries.as_ptr().wrapping_add(stride));
        Self {
            entries,
            below,
            last: last_index(entries, stride + 2),
            indices: [[0; LANES]; N],
        }
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, number: usize, indices: Words<S>) {
        self.indices[number] = indices.min(self.last).to_array();
    }

    /// Upper left, upper right, lower left, lower right.
    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S, number: usize) -> [Words<S>; 4] {
        let (mut upper, mut lower) = ([self.entries.as_ptr(); LANES], [self.below; LANES]);
        for lane in 0..LANES {
            let index = load_lane(&self.indices[number][lane]) as usize;
            (upper[lane], lower[lane]) = (
                upper[lane].wrapping_add(index),
                lower[lane].wrapping_add(index),
            );
        }
        // SAFETY: no index is past the last from which both pairs lie in the table.
        let ([a, b], [c, d]) = unsafe { (simd.load_pairs(upper), simd.load_pairs(lower)) };
        [
            Words::from_raw(simd, a),
            Words::from_raw(simd, b),
            Words::from_raw(simd, c),
            Words::from_raw(simd, d),
        ]
    }
}

/// Rows of a table for records to be scattered to, one for each lane.
pub(crate) struct ScatterStore<'a, const N: usize, const COUNT: usize> {
    planes: &'a mut [[[u32; LANES]; N]],
    last: u32,
    /// Borrowed, so that the other fields can stay in registers.
    starts: &'a mut [[u32; LANES]; COUNT],
    count: usize,
}

impl<'a, const N: usize, const COUNT: usize> ScatterStore<'a, N, COUNT> {
    #[inline(always)]
    pub fn new(planes: &'a mut [[[u32; LANES]; N]], room: &'a mut [[u32; LANES]; COUNT]) -> Self {
        Self {
            last: last_index(planes, 1),
            planes,
            starts: room,
            count: 0,
        }
    }

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, rows: Words<S>) {
        self.starts[self.count] = (rows.min(self.last) * (N * LANES) as u32).to_array();
        self.count += 1;
    }

    /// For each record in turn, `planes[row][plane][lane] = record[plane][lane]`.
    ///
    /// `prefetch` is called before every fourth.
    #[inline(always)]
    pub fn store(&mut self, records: &[[[u32; LANES]; N]], mut prefetch: impl FnMut()) {
        let entries = self.planes.as_flattened_mut().as_flattened_mut();
        for (number, (starts, record)) in self.starts[..self.count].iter().zip(records).enumerate()
        {
            if number % 4 == 3 {
                prefetch();
            }
            for (lane, start) in starts.iter().enumerate() {
                let start = load_lane(start) as usize + lane;
                for (plane, values) in record.iter().enumerate() {
                    // SAFETY: `push` wrote the first `count` starts, each that of a row in the table.
                    unsafe {
                        *entries.get_unchecked_mut(start + plane * LANES) = load_lane(&values[lane])
                    };
                }
            }
        }
    }
}

pub(crate) const PIXELS_PER_CACHE_LINE: usize = 16;

/// Prefetches a run of pixels. It may reach outside the picture.
#[inline(always)]
pub(crate) fn prefetch_pixels(pixels: *const [u8; 4], start: usize, count: usize) {
    for line in 0..count / PIXELS_PER_CACHE_LINE + 1 {
        prefetch(pixels, start.wrapping_add(line * PIXELS_PER_CACHE_LINE));
    }
}

/// Prefetches an entry into the L1 cache. The index may be outside the table.
#[inline(always)]
pub(crate) fn prefetch<T>(table: *const T, index: usize) {
    prefetch_into::<T, true>(table.wrapping_add(index));
}

/// Prefetches an entry into the L2 cache.
#[inline(always)]
pub(crate) fn prefetch_l2<T>(table: *const T, index: usize) {
    prefetch_into::<T, false>(table.wrapping_add(index));
}

#[inline(always)]
fn prefetch_into<T, const FIRST_CACHE: bool>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch takes any address, and every x86-64 has SSE.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        if FIRST_CACHE {
            _mm_prefetch::<_MM_HINT_T0>(address.cast());
        } else {
            _mm_prefetch::<_MM_HINT_T1>(address.cast());
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
