//! Vector levels, and the eight-lane types that every kernel is written in.
//!
//! A kernel is generic over [`Simd`] and `#[inline(always)]` all the way down, so that it compiles
//! with the instructions of the level that [`run`] enters it with. Closures break that chain, so
//! kernels use none around vector operations. They also avoid the approximate reciprocals, whose
//! results differ between processor makers.

mod canvas;
mod memory;

use std::{fmt, str::FromStr};

pub(crate) use canvas::Canvas;
pub(crate) use fearless_simd::prelude::*;
use fearless_simd::{Fallback, Level};
pub(crate) use memory::{
    gather, gather_pairs, gather_short_pairs, high_product, scatter, window_pairs,
};

pub(crate) const LANES: usize = 8;

pub(crate) type Floats<S> = fearless_simd::f32x8<S>;
pub(crate) type Ints<S> = fearless_simd::i32x8<S>;
pub(crate) type Words<S> = fearless_simd::u32x8<S>;
pub(crate) type Halves<S> = fearless_simd::u16x16<S>;
pub(crate) type Mask<S> = fearless_simd::mask32x8<S>;

/// A set of vector instructions that this processor has.
///
/// All levels draw the same picture to within rounding.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel {
    name: &'static str,
    level: Level,
}

impl SimdLevel {
    /// The levels of this processor, from `scalar` to the best.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            ("scalar", Some(Level::fallback())),
            #[cfg(target_arch = "x86_64")]
            ("avx2", Level::new().as_avx2().map(Level::Avx2)),
            #[cfg(target_arch = "x86_64")]
            ("avx512", Level::new().as_avx512().map(Level::Avx512)),
            #[cfg(target_arch = "aarch64")]
            ("neon", Level::new().as_neon().map(Level::Neon)),
        ]
        .into_iter()
        .filter_map(|(name, level)| {
            Some(Self {
                name,
                level: level?,
            })
        })
    }
}

impl Default for SimdLevel {
    /// The best level of this processor.
    fn default() -> Self {
        Self::available().last().expect("scalar is always a level")
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}

impl FromStr for SimdLevel {
    type Err = crate::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::available()
            .find(|level| level.name.eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                let names: Vec<_> = Self::available().map(|level| level.name).collect();
                crate::Error(format!(
                    "this processor has no level {name:?}; use one of {}",
                    names.join(", ")
                ))
            })
    }
}

/// Work that can be compiled for each level.
pub(crate) trait Kernel {
    fn run<S: Simd>(self, simd: S);
}

pub(crate) fn run(level: SimdLevel, kernel: impl Kernel) {
    match level.level {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(simd) => enter(simd, kernel),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(simd) => enter(simd, kernel),
        #[cfg(target_arch = "aarch64")]
        Level::Neon(simd) => enter(simd, kernel),
        _ => enter(Fallback::new(), kernel),
    }
}

fn enter<S: Simd>(simd: S, kernel: impl Kernel) {
    outlined!(simd, kernel.run(simd));
}

/// Compiles a body with the level's instructions, inside a function that is not inlined.
macro_rules! outlined {
    ($simd:expr, $body:expr) => {
        $simd.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use outlined;

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

/// 0, 1, 2 and so on.
#[inline(always)]
pub(crate) fn lane_numbers<S: Simd>(simd: S) -> Floats<S> {
    Floats::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])
}

/// The shading vocabulary.
pub(crate) trait FloatsExt<S: Simd>: Sized {
    /// Limited to 0..=1.
    fn unit(self) -> Self;
    fn mix(self, other: impl SimdInto<Self, S>, share: Self) -> Self;
    /// 0 at `from`, 1 at `to`, and level beyond them.
    fn ramp(self, from: f32, to: f32) -> Self;
    /// Rounds the corners of a ramp.
    fn eased(self) -> Self;
    /// Within 0.09 of the base-2 logarithm, and continuous.
    fn rough_log2(self) -> Self;
    /// Truncated toward zero.
    fn whole(self) -> Ints<S>;
}

impl<S: Simd> FloatsExt<S> for Floats<S> {
    #[inline(always)]
    fn unit(self) -> Self {
        self.max(0.0).min(1.0)
    }

    #[inline(always)]
    fn mix(self, other: impl SimdInto<Self, S>, share: Self) -> Self {
        (other.simd_into(self.simd) - self).mul_add(share, self)
    }

    #[inline(always)]
    fn ramp(self, from: f32, to: f32) -> Self {
        let gain = 1.0 / (to - from);
        self.mul_add(gain, -from * gain).unit()
    }

    #[inline(always)]
    fn eased(self) -> Self {
        self * self * self.mul_add(-2.0, 3.0)
    }

    #[inline(always)]
    fn rough_log2(self) -> Self {
        floats(self.bitcast()).mul_add(1.0 / (1 << 23) as f32, -127.0)
    }

    #[inline(always)]
    fn whole(self) -> Ints<S> {
        self.to_int()
    }
}

/// Words below 2^31 as numbers.
#[inline(always)]
pub(crate) fn floats<S: Simd>(words: Words<S>) -> Floats<S> {
    words.bitcast::<Ints<S>>().to_float()
}

/// Red, green and blue, from 0 to 255, of packed pixels.
#[inline(always)]
pub(crate) fn unpack_rgb<S: Simd>(pixels: Words<S>) -> [Floats<S>; 3] {
    [
        floats(pixels & 255),
        floats((pixels >> 8) & 255),
        floats((pixels >> 16) & 255),
    ]
}

/// Packs channels that lie in 0..256, cutting their fractions. Alpha is 0.
#[inline(always)]
pub(crate) fn pack_rgb<S: Simd>([red, green, blue]: [Floats<S>; 3]) -> Words<S> {
    (red.whole() | (green.whole() << 8) | (blue.whole() << 16)).bitcast()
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

#[inline(always)]
pub(crate) fn store_pixels<S: Simd>(pixels: Words<S>, room: &mut [[u8; 4]]) {
    store_some(bytemuck::cast(pixels.to_array()), room);
}

/// Loads up to eight pixels.
#[inline(always)]
pub(crate) fn load_pixels<S: Simd>(simd: S, pixels: &[[u8; 4]]) -> Words<S> {
    let mut lanes = [[0; 4]; LANES];
    match pixels.first_chunk() {
        Some(all) => lanes = *all,
        None => lanes[..pixels.len()].copy_from_slice(pixels),
    }
    Words::load_array(simd, bytemuck::cast(lanes))
}
