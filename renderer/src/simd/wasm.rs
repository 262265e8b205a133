//! WebAssembly's `simd128`: eight lanes in two registers.
//!
//! Where `relaxed-simd` is on, a browser may use the processor's own instructions, whose results differ in corners that
//! no kernel needs. Shuffles are of the kinds that processors have: a browser builds any other's table anew each time.

#![allow(unsafe_code)]

use std::arch::wasm32::*;
use std::mem::transmute;

use chosen::*;

use super::{LANES, Simd, WINDOW, memory::addresses};

#[derive(Clone, Copy)]
pub(super) struct Simd128;

type Raw = [v128; 2];

#[cfg(target_feature = "relaxed-simd")]
mod chosen {
    pub use std::arch::wasm32::{
        f32x4_relaxed_madd as mul_add, i8x16_relaxed_swizzle as swizzle,
        i16x8_relaxed_q15mulr as mul_round, i32x4_relaxed_laneselect as select,
        i32x4_relaxed_trunc_f32x4 as truncate,
    };
    // The compiler would turn `pmin` and `pmax` into relaxed ones, which treat NaN otherwise. These two selects serve
    // nothing else, so `xtask/src/web/relaxed.rs` can turn them into `pmin` and `pmax` after it.
    pub use std::arch::wasm32::{
        i8x16_relaxed_laneselect as select_least, i16x8_relaxed_laneselect as select_greatest,
    };
}

#[cfg(not(target_feature = "relaxed-simd"))]
mod chosen {
    use std::arch::wasm32::{f32x4_add, f32x4_mul, v128};
    pub use std::arch::wasm32::{
        i8x16_swizzle as swizzle, i16x8_q15mulr_sat as mul_round,
        i32x4_trunc_sat_f32x4 as truncate, v128_bitselect as select,
        v128_bitselect as select_least, v128_bitselect as select_greatest,
    };

    #[inline(always)]
    pub fn mul_add(a: v128, b: v128, c: v128) -> v128 {
        f32x4_add(f32x4_mul(a, b), c)
    }
}

macro_rules! by_halves {
    ($($name:ident($($argument:ident),*) = $value:expr;)*) => {
        $(#[inline(always)]
        fn $name(self, $($argument: Raw),*) -> Raw {
            [{ $(let $argument = $argument[0];)* $value }, { $(let $argument = $argument[1];)* $value }]
        })*
    };
}

/// There is one count for all lanes. Where the compiler knows that they agree, only that case is left.
macro_rules! shift {
    ($name:ident, $vector:ident, $scalar:ident) => {
        #[inline(always)]
        fn $name(self, a: Raw, bits: Raw) -> Raw {
            let count = u32x4_extract_lane::<0>(bits[0]);
            let [low, high] = self.xor(bits, self.splat(count));
            if v128_any_true(v128_or(low, high)) {
                let (a, bits) = (self.store(a), self.store(bits));
                return self.load(std::array::from_fn(|lane| a[lane].$scalar(bits[lane])));
            }
            [$vector(a[0], count), $vector(a[1], count)]
        }
    };
}

/// Two pairs of words, each from an address of its own.
///
/// # Safety
/// They can be read.
#[inline(always)]
unsafe fn two_pairs(first: *const u32, second: *const u32) -> v128 {
    // SAFETY: the caller's promise. These loads need no alignment.
    unsafe { v128_load64_lane::<1>(v128_load64_zero(first.cast()), second.cast()) }
}

impl Simd for Simd128 {
    type Raw = Raw;
    type Array = [u32; LANES];

    super::twice::as_wide!();

    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    #[inline(always)]
    fn load(self, words: [u32; LANES]) -> Raw {
        // SAFETY: any 256 bits are two vectors.
        unsafe { transmute(words) }
    }

    #[inline(always)]
    fn store(self, a: Raw) -> [u32; LANES] {
        // SAFETY: any 256 bits are eight words.
        unsafe { transmute(a) }
    }

    #[inline(always)]
    fn splat(self, word: u32) -> Raw {
        [u32x4_splat(word); 2]
    }

    by_halves! {
        add_f32(a, b) = f32x4_add(a, b);
        sub_f32(a, b) = f32x4_sub(a, b);
        mul_f32(a, b) = f32x4_mul(a, b);
        div_f32(a, b) = f32x4_div(a, b);
        min_f32(a, b) = select_least(a, b, f32x4_lt(a, b));
        max_f32(a, b) = select_greatest(a, b, f32x4_lt(b, a));
        mul_add_f32(a, b, c) = mul_add(a, b, c);
        sqrt_f32(a) = f32x4_sqrt(a);
        floor_f32(a) = f32x4_floor(a);
        less_f32(a, b) = f32x4_lt(a, b);
        less_or_equal_f32(a, b) = f32x4_le(a, b);
        f32_to_i32(a) = truncate(a);
        i32_to_f32(a) = f32x4_convert_i32x4(a);
        add_u32(a, b) = u32x4_add(a, b);
        sub_u32(a, b) = u32x4_sub(a, b);
        mul_u32(a, b) = u32x4_mul(a, b);
        min_u32(a, b) = u32x4_min(a, b);
        max_u32(a, b) = u32x4_max(a, b);
        equal_u32(a, b) = u32x4_eq(a, b);
        and(a, b) = v128_and(a, b);
        or(a, b) = v128_or(a, b);
        xor(a, b) = v128_xor(a, b);
        select(mask, a, b) = select(a, b, mask);
        add_u16(a, b) = u16x8_add(a, b);
        sub_u16(a, b) = u16x8_sub(a, b);
        mul_round_i16(a, b) = mul_round(a, b);
        low_u16_twice(a) = low_u16_twice(a);
        average_u8(a, b) = u8x16_avgr(a, b);
        pack_channels(a, b) = {
            let (a, b) = (i16x8_shr(a, 6), i16x8_shr(b, 6));
            let (a, b) = (u8x16_narrow_i16x8(a, a), u8x16_narrow_i16x8(b, b));
            u8x16_shuffle::<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>(a, b)
        };
    }

    shift!(shift_left_u32, u32x4_shl, wrapping_shl);
    shift!(shift_right_u32, u32x4_shr, wrapping_shr);

    #[inline(always)]
    fn even_lanes(self, a: Raw, b: Raw) -> Raw {
        [evens(a[0], a[1]), evens(b[0], b[1])]
    }

    #[inline(always)]
    fn zip(self, a: Raw, b: Raw) -> [Raw; 2] {
        [zip(a[0], b[0]), zip(a[1], b[1])]
    }

    #[inline(always)]
    fn least_f32(self, [low, high]: Raw) -> f32 {
        let four = f32x4_pmin(low, high);
        let two = f32x4_pmin(four, u32x4_shuffle::<2, 3, 0, 1>(four, four));
        f32x4_extract_lane::<0>(f32x4_pmin(two, u32x4_shuffle::<1, 0, 3, 2>(two, two)))
    }

    #[inline(always)]
    fn bits(self, [low, high]: Raw) -> u32 {
        u32::from(u32x4_bitmask(low)) | u32::from(u32x4_bitmask(high)) << 4
    }

    #[inline(always)]
    fn any(self, [low, high]: Raw) -> bool {
        u32x4_bitmask(v128_or(low, high)) != 0
    }

    #[inline(always)]
    fn window_pairs(self, window: &[u16; WINDOW], indices: Raw) -> Raw {
        // SAFETY: the load covers exactly the window.
        let window = unsafe { v128_load(window.as_ptr().cast()) };
        let bytes = self.mul_u32(indices, self.splat(0x0202_0202));
        let [low, high] = self.add_u32(bytes, self.splat(0x0302_0100));
        [swizzle(window, low), swizzle(window, high)]
    }

    #[inline(always)]
    fn window_shorts(self, window: &[u16; WINDOW], [low, high]: Raw) -> Raw {
        // SAFETY: the load covers exactly the window.
        let window = unsafe { v128_load(window.as_ptr().cast()) };
        let bytes = u16x8_mul(i16x8_narrow_i32x4(low, high), u16x8_splat(0x0202));
        let shorts = swizzle(window, u16x8_add(bytes, u16x8_splat(0x0100)));
        [
            u32x4_extend_low_u16x8(shorts),
            u32x4_extend_high_u16x8(shorts),
        ]
    }

    #[inline(always)]
    fn widen(self, shorts: &[u16; LANES]) -> Raw {
        let first = shorts.as_ptr();
        // SAFETY: each load covers half of the shorts.
        unsafe {
            [
                u32x4_load_extend_u16x4(first),
                u32x4_load_extend_u16x4(first.add(4)),
            ]
        }
    }

    #[inline(always)]
    fn permute(self, a: Raw, [low, high]: Raw) -> Raw {
        [permute(a, low), permute(a, high)]
    }

    #[inline(always)]
    unsafe fn load_pairs(self, first: *const u32, indices: &[u32; LANES]) -> [Raw; 2] {
        let [starts] = addresses([first], indices);
        // SAFETY: the caller's promise.
        let (low, high) = unsafe { (four_pairs(&starts, 0), four_pairs(&starts, 4)) };
        [[low[0], high[0]], [low[1], high[1]]]
    }

    #[inline(always)]
    unsafe fn bilinear(
        self,
        rows: [*const u32; 2],
        indices: &[u32; LANES],
        across: Raw,
        down: Raw,
    ) -> [Raw; 2] {
        let rows = addresses(rows, indices);
        // SAFETY: the caller's promise.
        let low = unsafe { four_filtered(&rows, 0, across[0], down[0]) };
        // SAFETY: the same.
        let high = unsafe { four_filtered(&rows, 4, across[1], down[1]) };
        [[low[0], high[0]], [low[1], high[1]]]
    }
}

#[inline(always)]
fn evens(a: v128, b: v128) -> v128 {
    u32x4_shuffle::<0, 2, 4, 6>(a, b)
}

#[inline(always)]
fn zip(a: v128, b: v128) -> Raw {
    [
        u32x4_shuffle::<0, 4, 1, 5>(a, b),
        u32x4_shuffle::<2, 6, 3, 7>(a, b),
    ]
}

#[inline(always)]
fn low_u16_twice(a: v128) -> v128 {
    u16x8_shuffle::<0, 0, 2, 2, 4, 4, 6, 6>(a, a)
}

#[inline(always)]
fn permute([low, high]: Raw, indices: v128) -> v128 {
    let firsts = u32x4_mul(v128_and(indices, u32x4_splat(3)), u32x4_splat(0x0404_0404));
    let bytes = v128_or(firsts, u32x4_splat(0x0302_0100));
    let is_high = i32x4_shr(i32x4_shl(indices, 29), 31);
    select(swizzle(high, bytes), swizzle(low, bytes), is_high)
}

/// The first words at four addresses, and the second ones.
///
/// # Safety
/// They can be read.
#[inline(always)]
unsafe fn four_pairs(starts: &[*const u32; LANES], lane: usize) -> Raw {
    // SAFETY: the caller's promise.
    let (a, b) = unsafe {
        (
            two_pairs(starts[lane], starts[lane + 1]),
            two_pairs(starts[lane + 2], starts[lane + 3]),
        )
    };
    [evens(a, b), u32x4_shuffle::<1, 3, 5, 7>(a, b)]
}

/// Bytes 0 and 2, and bytes 1 and 3, each blended between a pair by weights in 64ths.
#[inline(always)]
fn blend([a, b]: Raw, left: v128, right: v128) -> Raw {
    let low = u16x8_splat(0xFF);
    [
        u16x8_add(
            u16x8_mul(v128_and(a, low), left),
            u16x8_mul(v128_and(b, low), right),
        ),
        u16x8_add(
            u16x8_mul(u16x8_shr(a, 8), left),
            u16x8_mul(u16x8_shr(b, 8), right),
        ),
    ]
}

/// # Safety
/// Two words at each address can be read.
#[inline(always)]
unsafe fn four_filtered(
    rows: &[[*const u32; LANES]; 2],
    lane: usize,
    across: v128,
    down: v128,
) -> Raw {
    let right = low_u16_twice(v128_and(across, u32x4_splat(63)));
    let left = u16x8_sub(u16x8_splat(64), right);
    let down = u16x8_shl(low_u16_twice(v128_and(down, u32x4_splat(63))), 9);
    // SAFETY: the caller's promise.
    let upper = blend(unsafe { four_pairs(&rows[0], lane) }, left, right);
    // SAFETY: the same.
    let lower = blend(unsafe { four_pairs(&rows[1], lane) }, left, right);
    [
        u16x8_add(upper[0], mul_round(u16x8_sub(lower[0], upper[0]), down)),
        u16x8_add(upper[1], mul_round(u16x8_sub(lower[1], upper[1]), down)),
    ]
}
