//! Plain Rust, one lane after another, for any processor.

#![allow(unsafe_code)]

use std::array::from_fn;

use super::{LANES, Simd, WINDOW, memory::addresses};

#[derive(Clone, Copy)]
pub(super) struct Scalar;

type Raw = [u32; LANES];

/// Operations on lanes of one type. They are not inlined: that would make the build several times as long.
macro_rules! lanewise {
    ($lane:ty: $($name:ident($($argument:ident),*) = $value:expr;)*) => {
        $(#[inline(never)]
        fn $name(self, $($argument: Raw),*) -> Raw {
            const COUNT: usize = size_of::<Raw>() / size_of::<$lane>();
            $(let $argument: [$lane; COUNT] = bytemuck::cast($argument);)*
            bytemuck::cast::<[_; COUNT], Raw>(from_fn(|lane| {
                $(let $argument = $argument[lane];)*
                $value
            }))
        })*
    };
}

impl Simd for Scalar {
    type Raw = Raw;
    type Array = [u32; LANES];

    super::twice::as_wide!();

    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    #[inline(always)]
    fn load(self, words: Raw) -> Raw {
        words
    }

    #[inline(always)]
    fn store(self, a: Raw) -> Raw {
        a
    }

    #[inline(never)]
    fn splat(self, word: u32) -> Raw {
        [word; LANES]
    }

    lanewise! { f32:
        add_f32(a, b) = a + b;
        sub_f32(a, b) = a - b;
        mul_f32(a, b) = a * b;
        div_f32(a, b) = a / b;
        min_f32(a, b) = if a < b { a } else { b };
        max_f32(a, b) = if a > b { a } else { b };
        mul_add_f32(a, b, c) = a * b + c;
        sqrt_f32(a) = a.sqrt();
        floor_f32(a) = a.floor();
        less_f32(a, b) = -i32::from(a < b);
        less_or_equal_f32(a, b) = -i32::from(a <= b);
        f32_to_i32(a) = if a.abs() < -(i32::MIN as f32) { a as i32 } else { i32::MIN };
    }

    lanewise! { u32:
        i32_to_f32(a) = a as i32 as f32;
        add_u32(a, b) = a.wrapping_add(b);
        sub_u32(a, b) = a.wrapping_sub(b);
        mul_u32(a, b) = a.wrapping_mul(b);
        min_u32(a, b) = a.min(b);
        max_u32(a, b) = a.max(b);
        equal_u32(a, b) = -i32::from(a == b);
        low_u16_twice(a) = (a & 0xFFFF) | a << 16;
        and(a, b) = a & b;
        or(a, b) = a | b;
        xor(a, b) = a ^ b;
        select(mask, a, b) = (mask & a) | (!mask & b);
        shift_left_u32(a, bits) = a.wrapping_shl(bits);
        shift_right_u32(a, bits) = a.wrapping_shr(bits);
    }

    lanewise! { i16:
        add_u16(a, b) = a.wrapping_add(b);
        sub_u16(a, b) = a.wrapping_sub(b);
        mul_round_i16(a, b) = ((i32::from(a) * i32::from(b) + 0x4000) >> 15) as i16;
        pack_channels(a, b) = (a >> 6).clamp(0, 255) as u16 | ((b >> 6).clamp(0, 255) as u16) << 8;
    }

    lanewise! { u8:
        average_u8(a, b) = (a | b) - ((a ^ b) >> 1);
    }

    #[inline(never)]
    fn even_lanes(self, a: Raw, b: Raw) -> Raw {
        from_fn(|lane| [a, b].as_flattened()[lane * 2])
    }

    #[inline(never)]
    fn zip(self, a: Raw, b: Raw) -> [Raw; 2] {
        [0, LANES].map(|first| from_fn(|lane| [a, b][lane % 2][(first + lane) / 2]))
    }

    #[inline(never)]
    fn least_f32(self, a: Raw) -> f32 {
        a.map(f32::from_bits)
            .into_iter()
            .fold(f32::INFINITY, f32::min)
    }

    #[inline(never)]
    fn bits(self, mask: Raw) -> u32 {
        (0..LANES).map(|lane| mask[lane] & 1 << lane).sum()
    }

    #[inline(never)]
    fn window_pairs(self, window: &[u16; WINDOW], indices: Raw) -> Raw {
        indices
            .map(|index| index as usize % WINDOW)
            .map(|index| u32::from(window[index]) | u32::from(window[(index + 1) % WINDOW]) << 16)
    }

    #[inline(never)]
    fn permute(self, a: Raw, indices: Raw) -> Raw {
        indices.map(|index| a[index as usize % LANES])
    }

    #[inline(never)]
    fn widen(self, shorts: &[u16; LANES]) -> Raw {
        shorts.map(u32::from)
    }

    #[inline(never)]
    unsafe fn load_pairs(self, first: *const u32, indices: &[u32; LANES]) -> [Raw; 2] {
        let [starts] = addresses([first], indices);
        // SAFETY: the caller's promise.
        [0, 1].map(|word| starts.map(|start| unsafe { start.add(word).read() }))
    }

    #[inline(never)]
    unsafe fn bilinear(
        self,
        rows: [*const u32; 2],
        indices: &[u32; LANES],
        across: Raw,
        down: Raw,
    ) -> [Raw; 2] {
        // SAFETY: the caller's promise.
        let rows = rows.map(|row| unsafe { self.load_pairs(row, indices) });
        let down = down.map(|down| down % 64 * 0x0200_0200);
        [0, 8].map(|shift| {
            let [upper, lower] = rows.map(|pairs| {
                from_fn(|lane| {
                    let [left, right] = pairs.map(|words| (words[lane] >> shift) & 0x00FF_00FF);
                    left * (64 - across[lane] % 64) + right * (across[lane] % 64)
                })
            });
            self.add_u16(upper, self.mul_round_i16(self.sub_u16(lower, upper), down))
        })
    }
}
