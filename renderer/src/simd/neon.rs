//! NEON, which every 64-bit Arm processor has: eight lanes in two registers.

#![allow(unsafe_code)]

use std::arch::aarch64::*;
use std::mem::transmute;

use super::{LANES, Simd, WINDOW, memory::addresses};

#[derive(Clone, Copy)]
pub(super) struct Neon;

type Raw = [uint32x4_t; 2];

macro_rules! by_halves {
    ($half:ty: $($name:ident($($argument:ident),*) = $value:expr;)*) => {
        $(#[inline]
        #[allow(clippy::missing_transmute_annotations, clippy::useless_transmute)]
        fn $name(self, $($argument: Raw),*) -> Raw {
            // SAFETY: the target has NEON, and any 128 bits are a vector of any kind.
            let half = |half: usize| unsafe {
                $(let $argument: $half = transmute($argument[half]);)*
                transmute($value)
            };
            [half(0), half(1)]
        })*
    };
}

impl Simd for Neon {
    type Raw = Raw;
    type Array = [u32; LANES];

    super::twice::as_wide!();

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
        // SAFETY: the target has NEON.
        [unsafe { vdupq_n_u32(word) }; 2]
    }

    by_halves! { float32x4_t:
        add_f32(a, b) = vaddq_f32(a, b);
        sub_f32(a, b) = vsubq_f32(a, b);
        mul_f32(a, b) = vmulq_f32(a, b);
        div_f32(a, b) = vdivq_f32(a, b);
        min_f32(a, b) = vbslq_f32(vcltq_f32(a, b), a, b);
        max_f32(a, b) = vbslq_f32(vcgtq_f32(a, b), a, b);
        mul_add_f32(a, b, c) = vfmaq_f32(c, a, b);
        sqrt_f32(a) = vsqrtq_f32(a);
        floor_f32(a) = vrndmq_f32(a);
        less_f32(a, b) = vcltq_f32(a, b);
        less_or_equal_f32(a, b) = vcleq_f32(a, b);
        f32_to_i32(a) = vbslq_s32(vcaltq_f32(a, vdupq_n_f32(i32::MIN as f32)), vcvtq_s32_f32(a), vdupq_n_s32(i32::MIN));
    }

    by_halves! { uint32x4_t:
        i32_to_f32(a) = vcvtq_f32_s32(vreinterpretq_s32_u32(a));
        add_u32(a, b) = vaddq_u32(a, b);
        sub_u32(a, b) = vsubq_u32(a, b);
        mul_u32(a, b) = vmulq_u32(a, b);
        min_u32(a, b) = vminq_u32(a, b);
        max_u32(a, b) = vmaxq_u32(a, b);
        equal_u32(a, b) = vceqq_u32(a, b);
        and(a, b) = vandq_u32(a, b);
        or(a, b) = vorrq_u32(a, b);
        xor(a, b) = veorq_u32(a, b);
        select(mask, a, b) = vbslq_u32(mask, a, b);
        shift_left_u32(a, bits) = vshlq_u32(a, vreinterpretq_s32_u32(bits));
        shift_right_u32(a, bits) = vshlq_u32(a, vnegq_s32(vreinterpretq_s32_u32(bits)));
    }

    by_halves! { int16x8_t:
        add_u16(a, b) = vaddq_s16(a, b);
        sub_u16(a, b) = vsubq_s16(a, b);
        mul_round_i16(a, b) = vqrdmulhq_s16(a, b);
        low_u16_twice(a) = vtrn1q_s16(a, a);
        pack_channels(a, b) = vsriq_n_u16::<8>(vqshluq_n_s16::<2>(b), vqshluq_n_s16::<2>(a));
    }

    by_halves! { uint8x16_t:
        average_u8(a, b) = vrhaddq_u8(a, b);
    }

    #[inline]
    fn even_lanes(self, a: Raw, b: Raw) -> Raw {
        // SAFETY: the target has NEON.
        unsafe { [vuzp1q_u32(a[0], a[1]), vuzp1q_u32(b[0], b[1])] }
    }

    #[inline]
    fn zip(self, a: Raw, b: Raw) -> [Raw; 2] {
        // SAFETY: the target has NEON.
        [0, 1].map(|half| unsafe { [vzip1q_u32(a[half], b[half]), vzip2q_u32(a[half], b[half])] })
    }

    #[inline]
    fn least_f32(self, [low, high]: Raw) -> f32 {
        // SAFETY: the target has NEON.
        unsafe {
            vminvq_f32(vminq_f32(
                vreinterpretq_f32_u32(low),
                vreinterpretq_f32_u32(high),
            ))
        }
    }

    #[inline]
    fn bits(self, mask: Raw) -> u32 {
        let [low, high] = self.and(mask, self.load([1, 2, 4, 8, 16, 32, 64, 128]));
        // SAFETY: the target has NEON.
        unsafe { vaddvq_u32(vorrq_u32(low, high)) }
    }

    #[inline]
    fn window_pairs(self, window: &[u16; WINDOW], indices: Raw) -> Raw {
        // SAFETY: the target has NEON, and the load covers exactly the window.
        indices.map(|indices| unsafe {
            let bytes = vmlaq_n_u32(vdupq_n_u32(0x0302_0100), indices, 0x0202_0202);
            vreinterpretq_u32_u8(vqtbl1q_u8(
                vld1q_u8(window.as_ptr().cast()),
                vreinterpretq_u8_u32(bytes),
            ))
        })
    }

    #[inline]
    fn widen(self, shorts: &[u16; LANES]) -> Raw {
        // SAFETY: the target has NEON, and the load covers exactly the shorts.
        unsafe {
            let shorts = vld1q_u16(shorts.as_ptr());
            [vmovl_u16(vget_low_u16(shorts)), vmovl_high_u16(shorts)]
        }
    }

    #[inline]
    fn permute(self, [low, high]: Raw, indices: Raw) -> Raw {
        // SAFETY: the target has NEON.
        indices.map(|indices| unsafe {
            let bytes = vmlaq_n_u32(
                vdupq_n_u32(0x0302_0100),
                vandq_u32(indices, vdupq_n_u32(7)),
                0x0404_0404,
            );
            vreinterpretq_u32_u8(vqtbl2q_u8(
                uint8x16x2_t(vreinterpretq_u8_u32(low), vreinterpretq_u8_u32(high)),
                vreinterpretq_u8_u32(bytes),
            ))
        })
    }

    #[inline]
    unsafe fn load_pairs(self, first: *const u32, indices: &[u32; LANES]) -> [Raw; 2] {
        let [starts] = addresses([first], indices);
        // SAFETY: the target has NEON, and the caller's promise.
        unsafe {
            let [a, b, c, d] = [0, 2, 4, 6]
                .map(|lane| vcombine_u32(vld1_u32(starts[lane]), vld1_u32(starts[lane + 1])));
            [
                [vuzp1q_u32(a, b), vuzp1q_u32(c, d)],
                [vuzp2q_u32(a, b), vuzp2q_u32(c, d)],
            ]
        }
    }

    #[inline]
    unsafe fn bilinear(
        self,
        rows: [*const u32; 2],
        indices: &[u32; LANES],
        across: Raw,
        down: Raw,
    ) -> [Raw; 2] {
        // SAFETY: the target has NEON, and the caller's promise.
        unsafe {
            let (upper, lower) = (
                self.load_pairs(rows[0], indices),
                self.load_pairs(rows[1], indices),
            );
            let [first, second] = [0, 1].map(|half| {
                let fraction = |place: Raw| vandq_u32(place[half], vdupq_n_u32(63));
                let right = vreinterpretq_u8_u32(vmulq_n_u32(fraction(across), 0x0101_0101));
                let left = vsubq_u8(vdupq_n_u8(64), right);
                let down = vreinterpretq_s16_u32(vmulq_n_u32(fraction(down), 0x0200_0200));
                let [upper, lower] = [upper, lower].map(|pairs| {
                    let [a, b] = pairs.map(|words| vreinterpretq_u8_u32(words[half]));
                    let low = vmull_u8(vget_low_u8(a), vget_low_u8(left));
                    let low = vmlal_u8(low, vget_low_u8(b), vget_low_u8(right));
                    let high = vmlal_high_u8(vmull_high_u8(a, left), b, right);
                    [vuzp1q_u16(low, high), vuzp2q_u16(low, high)]
                        .map(|channels| vreinterpretq_s16_u16(channels))
                });
                [0, 1].map(|part| {
                    let change = vqrdmulhq_s16(vsubq_s16(lower[part], upper[part]), down);
                    vreinterpretq_u32_s16(vaddq_s16(upper[part], change))
                })
            });
            [[first[0], second[0]], [first[1], second[1]]]
        }
    }
}
