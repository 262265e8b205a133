//! The vocabulary of shading, and pixels in and out of vectors.

use std::ops::{Add, Mul, Neg};

use super::*;

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

/// 0, 1, 2 and so on.
#[inline(always)]
pub(crate) fn lane_numbers<S: Simd>(simd: S) -> Floats<S> {
    const NUMBERS: [f32; WIDE] = [
        0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0,
    ];
    Floats::load_slice(simd, &NUMBERS)
}

/// The same as whole numbers.
#[inline(always)]
pub(crate) fn lane_words<S: Simd>(simd: S) -> Words<S> {
    const NUMBERS: [u32; WIDE] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    Words::load_slice(simd, &NUMBERS)
}

impl<S: Simd> Floats<S> {
    /// Limited to 0..=1.
    #[inline(always)]
    pub fn saturate(self) -> Self {
        self.max(0.0).min(1.0)
    }

    /// Linear interpolation toward another value.
    #[inline(always)]
    pub fn mix(self, other: impl Operand<S, f32>, fraction: Self) -> Self {
        (other.vector(self.simd) - self).mul_add(fraction, self)
    }

    /// 0 at `from`, 1 at `to`, and level beyond them.
    #[inline(always)]
    pub fn linear_step(self, from: f32, to: f32) -> Self {
        let gain = 1.0 / (to - from);
        self.mul_add(gain, -from * gain).saturate()
    }

    /// The Hermite curve from 0 to 1.
    #[inline(always)]
    pub fn smoothstep(self) -> Self {
        self * self * self.mul_add(-2.0, 3.0)
    }

    /// Within 0.09 of the base-2 logarithm, and continuous.
    #[inline(always)]
    pub fn rough_log2(self) -> Self {
        to_float(self.bitcast()).mul_add(1.0 / (1 << 23) as f32, -127.0)
    }
}

/// Red, green and blue, from 0 to 255, of packed pixels.
#[inline(always)]
pub(crate) fn unpack_rgb<S: Simd>(pixels: Words<S>) -> [Floats<S>; 3] {
    [
        to_float(pixels & 255),
        to_float((pixels >> 8) & 255),
        to_float((pixels >> 16) & 255),
    ]
}

/// Packs channels that lie in 0..256, cutting their fractions. Alpha is 0.
#[inline(always)]
pub(crate) fn pack_rgb<S: Simd>([red, green, blue]: [Floats<S>; 3]) -> Words<S> {
    red.to_int() | (green.to_int() << 8) | (blue.to_int() << 16)
}

/// The places of the bits that are set, from the lowest.
#[inline]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(place as usize)
    })
}

/// The alpha of a packed pixel that hides what is behind it.
pub(crate) const OPAQUE: u32 = 0xFF00_0000;

/// Stores as many lanes as there is room for: all eight, except at the end of a row.
#[inline(always)]
pub(crate) fn store_some<T: Copy>(lanes: [T; LANES], room: &mut [T]) {
    match room.first_chunk_mut() {
        Some(all) => *all = lanes,
        None => room.copy_from_slice(&lanes[..room.len()]),
    }
}

/// East, south and up; or red, green and blue.
pub(crate) type Triple<S> = [Floats<S>; 3];

/// Evaluates an expression for each of three parts. Unlike a closure, it is always inlined.
macro_rules! each {
    ($part:ident => $value:expr) => {
        [
            {
                let $part = 0;
                $value
            },
            {
                let $part = 1;
                $value
            },
            {
                let $part = 2;
                $value
            },
        ]
    };
}

pub(crate) use each;

#[inline(always)]
pub(crate) fn dot<S: Simd>(a: Triple<S>, b: glam::Vec3) -> Floats<S> {
    a[0].mul_add(b.x, a[1].mul_add(b.y, a[2] * b.z))
}

#[inline(always)]
pub(crate) fn length<S: Simd>(a: Triple<S>) -> Floats<S> {
    a[0].mul_add(a[0], a[1].mul_add(a[1], a[2] * a[2])).sqrt()
}

/// One number, or one for each lane, so that a rule is written once for both.
pub(crate) trait Real:
    Copy + Neg<Output = Self> + Add<Output = Self> + Add<f32, Output = Self> + Mul<f32, Output = Self>
{
    fn at_most(self, limit: f32) -> Self;
}

impl Real for f32 {
    #[inline(always)]
    fn at_most(self, limit: f32) -> Self {
        self.min(limit)
    }
}

impl<S: Simd> Real for Floats<S> {
    #[inline(always)]
    fn at_most(self, limit: f32) -> Self {
        self.min(limit)
    }
}
