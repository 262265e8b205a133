//! The table lookups and the one multiplication that portable vectors lack.
//!
//! Indices are limited to their table here, so that no rounding in a kernel can reach other memory.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use super::*;

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn has_avx2<S: Simd>(simd: S) -> bool {
    simd.level().as_avx2().is_some()
}

/// The largest index from which `reach` entries can be read.
#[inline(always)]
fn last_index<T>(table: &[T], reach: usize) -> u32 {
    assert!(table.len() >= reach);
    (table.len() - reach).min(i32::MAX as usize) as u32
}

/// Makes the lanes come from memory, which is cheaper than taking each out of its register.
#[inline(always)]
fn lane(lanes: &[u32; LANES], index: usize) -> u32 {
    // SAFETY: it reads through a reference.
    unsafe { std::ptr::read_volatile(&lanes[index]) }
}

/// `table[index]` for each lane.
#[inline(always)]
pub(crate) fn gather<S: Simd>(table: &[u32], indices: Words<S>) -> Words<S> {
    let simd = indices.simd;
    let indices = indices.min(last_index(table, 1));
    #[cfg(target_arch = "x86_64")]
    if has_avx2(simd) {
        // SAFETY: the level has AVX2, and every index lies in the table.
        return unsafe { _mm256_i32gather_epi32::<4>(table.as_ptr().cast(), indices.into()) }
            .simd_into(simd);
    }
    let mut values = [0; LANES];
    for (value, index) in values.iter_mut().zip(indices.to_array()) {
        // SAFETY: every index lies in the table.
        *value = unsafe { *table.get_unchecked(index as usize) };
    }
    Words::load_array(simd, values)
}

/// `table[index]` in the low half and `table[index + 1]` in the high half, for each lane.
#[inline(always)]
pub(crate) fn gather_short_pairs<S: Simd>(table: &[u16], indices: Words<S>) -> Words<S> {
    let simd = indices.simd;
    let indices = indices.min(last_index(table, 2));
    #[cfg(target_arch = "x86_64")]
    if has_avx2(simd) {
        // SAFETY: the level has AVX2, and two entries from every index lie in the table.
        return unsafe { _mm256_i32gather_epi32::<2>(table.as_ptr().cast(), indices.into()) }
            .simd_into(simd);
    }
    let pair =
        |index: u32| u32::from(table[index as usize]) | u32::from(table[index as usize + 1]) << 16;
    Words::load_array(simd, indices.to_array().map(pair))
}

/// For each offset, `table[offset + index]` and `table[offset + index + 1]` for each lane.
#[inline(always)]
pub(crate) fn gather_pairs<S: Simd, const N: usize>(
    table: &[u32],
    indices: Words<S>,
    offsets: [usize; N],
) -> [[Words<S>; 2]; N] {
    let simd = indices.simd;
    let reach = offsets.into_iter().fold(0, usize::max) + 4;
    let indices = indices.min(last_index(table, reach)).to_array();
    let mut starts = [table.as_ptr(); LANES];
    for (index, start) in starts.iter_mut().enumerate() {
        *start = start.wrapping_add(lane(&indices, index) as usize);
    }
    let mut pairs = [[Words::splat(simd, 0); 2]; N];
    for (pair, offset) in pairs.iter_mut().zip(offsets) {
        #[cfg(target_arch = "x86_64")]
        if has_avx2(simd) {
            // Plain loads and a transpose take half the time of two gathers.
            // SAFETY: the level has AVX2, and four entries from each offset start lie in the table.
            unsafe {
                let mut quads = [_mm256_setzero_si256(); 4];
                for (index, quad) in quads.iter_mut().enumerate() {
                    *quad = _mm256_loadu2_m128i(
                        starts[index + 4].add(offset).cast(),
                        starts[index].add(offset).cast(),
                    );
                }
                let low = _mm256_unpacklo_epi32(quads[0], quads[1]);
                let high = _mm256_unpacklo_epi32(quads[2], quads[3]);
                *pair = [
                    _mm256_unpacklo_epi64(low, high).simd_into(simd),
                    _mm256_unpackhi_epi64(low, high).simd_into(simd),
                ];
            }
            continue;
        }
        let (mut first, mut second) = ([0; LANES], [0; LANES]);
        for index in 0..LANES {
            // SAFETY: two entries from each offset start lie in the table.
            [first[index], second[index]] =
                unsafe { starts[index].add(offset).cast::<[u32; 2]>().read() };
        }
        *pair = [
            Words::load_array(simd, first),
            Words::load_array(simd, second),
        ];
    }
    pairs
}

/// `window[index]` and `window[index + 1]` for each lane. Entries outside the window are arbitrary.
#[inline(always)]
pub(crate) fn window_pairs<S: Simd>(window: &[u16; LANES], indices: Ints<S>) -> [Floats<S>; 2] {
    let simd = indices.simd;
    #[cfg(target_arch = "x86_64")]
    if has_avx2(simd) {
        // SAFETY: the level has AVX2, and the load covers exactly the window.
        let pairs: Words<S> = unsafe {
            let window = _mm256_broadcastsi128_si256(_mm_loadu_si128(window.as_ptr().cast()));
            _mm256_shuffle_epi8(window, (indices * 0x0202_0202 + 0x0302_0100).into())
                .simd_into(simd)
        };
        return [floats(pairs & 0xFFFF), floats(pairs >> 16)];
    }
    let (mut first, mut second) = ([0; LANES], [0; LANES]);
    for (lane, index) in indices.to_array().into_iter().enumerate() {
        first[lane] = window[index as usize % LANES].into();
        second[lane] = window[(index as usize).wrapping_add(1) % LANES].into();
    }
    [
        floats(Words::load_array(simd, first)),
        floats(Words::load_array(simd, second)),
    ]
}

/// `planes[row][plane][lane] = values[plane][lane]`, with each lane's own row.
#[inline(always)]
pub(crate) fn scatter<S: Simd, const N: usize>(
    planes: &mut [[[u32; LANES]; N]],
    rows: Words<S>,
    values: [Words<S>; N],
) {
    let starts = (rows.min(last_index(planes, 1)) * (N * LANES) as u32).to_array();
    let mut lanes = [[0; LANES]; N];
    for plane in 0..N {
        lanes[plane] = values[plane].to_array();
    }
    let entries = planes.as_flattened_mut().as_flattened_mut();
    for index in 0..LANES {
        let start = lane(&starts, index) as usize + index;
        for (plane, values) in lanes.iter().enumerate() {
            // SAFETY: the start is a lane of a row in the table, and a row has N planes.
            unsafe { *entries.get_unchecked_mut(start + plane * LANES) = lane(values, index) };
        }
    }
}

/// `a * b >> 16` for each half word.
#[inline(always)]
pub(crate) fn high_product<S: Simd>(a: Halves<S>, b: Halves<S>) -> Halves<S> {
    #[cfg(target_arch = "x86_64")]
    if has_avx2(a.simd) {
        // SAFETY: the level has AVX2.
        return unsafe { _mm256_mulhi_epu16(a.into(), b.into()) }.simd_into(a.simd);
    }
    let mut products = a.to_array();
    for (product, b) in products.iter_mut().zip(b.to_array()) {
        *product = ((u32::from(*product) * u32::from(b)) >> 16) as u16;
    }
    Halves::load_array(a.simd, products)
}
