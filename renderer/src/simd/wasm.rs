//! WebAssembly's `simd128`: eight lanes in two registers.

#![allow(unsafe_code)]

use std::arch::wasm32::*;
use std::mem::transmute;

use super::{LANES, Simd, WINDOW, memory::addresses};

#[derive(Clone, Copy)]
pub(super) struct Simd128;

type Raw = [v128; 2];

macro_rules! by_halves {
    ($($name:ident($($argument:ident),*) = $value:expr;)*) => {
        $(#[inline]
        fn $name(self, $($argument: Raw),*) -> Raw {
            let half = |half: usize| {
                $(let $argument = $argument[half];)*
                $value
            };
            [half(0), half(1)]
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

    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    #[inline]
    fn load(self, words: [u32; LANES]) -> Raw {
        // SAFETY: any 256 bits are two vectors.
        unsafe { transmute(words) }
    }

    #[inline]
    fn store(self, a: Raw) -> [u32; LANES] {
        // SAFETY: any 256 bits are eight words.
        unsafe { transmute(a) }
    }

    #[inline]
    fn splat(self, word: u32) -> Raw {
        [u32x4_splat(word); 2]
    }

    by_halves! {
        add_f32(a, b) = f32x4_add(a, b);
        sub_f32(a, b) = f32x4_sub(a, b);
        mul_f32(a, b) = f32x4_mul(a, b);
        div_f32(a, b) = f32x4_div(a, b);
        min_f32(a, b) = f32x4_pmin(b, a);
        max_f32(a, b) = f32x4_pmax(b, a);
        mul_add_f32(a, b, c) = f32x4_add(f32x4_mul(a, b), c);
        sqrt_f32(a) = f32x4_sqrt(a);
        floor_f32(a) = f32x4_floor(a);
        less_f32(a, b) = f32x4_lt(a, b);
        less_or_equal_f32(a, b) = f32x4_le(a, b);
        f32_to_i32(a) = v128_bitselect(i32x4_trunc_sat_f32x4(a), i32x4_splat(i32::MIN), f32x4_lt(a, f32x4_splat(-(i32::MIN as f32))));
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
        select(mask, a, b) = v128_bitselect(a, b, mask);
        add_u16(a, b) = u16x8_add(a, b);
        sub_u16(a, b) = u16x8_sub(a, b);
        mul_round_i16(a, b) = i16x8_q15mulr_sat(a, b);
        low_u16_twice(a) = u16x8_shuffle::<0, 0, 2, 2, 4, 4, 6, 6>(a, a);
        average_u8(a, b) = u8x16_avgr(a, b);
        pack_channels(a, b) = {
            let bytes = u8x16_narrow_i16x8(i16x8_shr(a, 6), i16x8_shr(b, 6));
            u8x16_shuffle::<0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15>(bytes, bytes)
        };
    }

    shift!(shift_left_u32, u32x4_shl, wrapping_shl);
    shift!(shift_right_u32, u32x4_shr, wrapping_shr);

    #[inline]
    fn even_lanes(self, a: Raw, b: Raw) -> Raw {
        [a, b].map(|[low, high]| u32x4_shuffle::<0, 2, 4, 6>(low, high))
    }

    #[inline]
    fn zip(self, a: Raw, b: Raw) -> [Raw; 2] {
        [0, 1].map(|half| {
            [
                u32x4_shuffle::<0, 4, 1, 5>(a[half], b[half]),
                u32x4_shuffle::<2, 6, 3, 7>(a[half], b[half]),
            ]
        })
    }

    #[inline]
    fn least_f32(self, [low, high]: Raw) -> f32 {
        let four = f32x4_pmin(low, high);
        let two = f32x4_pmin(four, u32x4_shuffle::<2, 3, 0, 1>(four, four));
        f32x4_extract_lane::<0>(f32x4_pmin(two, u32x4_shuffle::<1, 0, 3, 2>(two, two)))
    }

    #[inline]
    fn bits(self, [low, high]: Raw) -> u32 {
        u32::from(u32x4_bitmask(low)) | u32::from(u32x4_bitmask(high)) << 4
    }

    #[inline]
    fn any(self, [low, high]: Raw) -> bool {
        u32x4_bitmask(v128_or(low, high)) != 0
    }

    #[inline]
    fn window_pairs(self, window: &[u16; WINDOW], indices: Raw) -> Raw {
        // SAFETY: the load covers exactly the window.
        let window = unsafe { v128_load(window.as_ptr().cast()) };
        indices.map(|indices| {
            let firsts = low_byte_four_times(u32x4_add(indices, indices));
            u8x16_swizzle(window, u8x16_add(firsts, u32x4_splat(0x0302_0100)))
        })
    }

    #[inline]
    fn widen(self, shorts: &[u16; LANES]) -> Raw {
        // SAFETY: each load covers half of the shorts.
        [0, 4].map(|first| unsafe { u32x4_load_extend_u16x4(shorts.as_ptr().add(first)) })
    }

    #[inline]
    fn permute(self, [low, high]: Raw, indices: Raw) -> Raw {
        indices.map(|indices| {
            let firsts = low_byte_four_times(u32x4_shl(v128_and(indices, u32x4_splat(7)), 2));
            let bytes = v128_or(firsts, u32x4_splat(0x0302_0100));
            // A byte beyond a register gives zero.
            let upper = u8x16_swizzle(high, v128_xor(bytes, u8x16_splat(16)));
            v128_or(u8x16_swizzle(low, bytes), upper)
        })
    }

    #[inline]
    unsafe fn load_pairs(self, first: *const u32, indices: &[u32; LANES]) -> [Raw; 2] {
        let [starts] = addresses([first], indices);
        // SAFETY: the caller's promise.
        let [a, b, c, d] =
            [0, 2, 4, 6].map(|lane| unsafe { two_pairs(starts[lane], starts[lane + 1]) });
        let seconds = u32x4_shuffle::<1, 3, 5, 7>;
        [
            self.even_lanes([a, b], [c, d]),
            [seconds(a, b), seconds(c, d)],
        ]
    }

    #[inline]
    unsafe fn bilinear(
        self,
        rows: [*const u32; 2],
        indices: &[u32; LANES],
        across: Raw,
        down: Raw,
    ) -> [Raw; 2] {
        // SAFETY: the caller's promise.
        let [upper, lower] = rows.map(|row| unsafe { self.load_pairs(row, indices) });
        let fraction = |place: Raw| self.low_u16_twice(self.and(place, self.splat(63)));
        let (across, down) = (fraction(across), fraction(down));
        let [first, second] = [0, 1].map(|half| {
            let (right, down) = (across[half], u16x8_shl(down[half], 9));
            let left = u16x8_sub(u16x8_splat(64), right);
            let [upper, lower] = [upper, lower].map(|[a, b]| {
                let (a, b, low) = (a[half], b[half], u16x8_splat(0xFF));
                [
                    [v128_and(a, low), v128_and(b, low)],
                    [u16x8_shr(a, 8), u16x8_shr(b, 8)],
                ]
                .map(|[a, b]| u16x8_add(u16x8_mul(a, left), u16x8_mul(b, right)))
            });
            [0, 1].map(|part| {
                let change = i16x8_q15mulr_sat(u16x8_sub(lower[part], upper[part]), down);
                u16x8_add(upper[part], change)
            })
        });
        [[first[0], second[0]], [first[1], second[1]]]
    }
}

#[inline(always)]
fn low_byte_four_times(a: v128) -> v128 {
    u8x16_shuffle::<0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12>(a, a)
}
