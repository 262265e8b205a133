//! Colours in 16 bits a channel, sixteen channels to an instruction.

use super::*;

/// The fixed-point value of a channel of 255.
pub(crate) const FULL_CHANNEL: f32 = (255 << FRACTION_BITS) as f32;

/// Four channels for each lane, in 64ths of a byte's step: bytes 0 and 2, then bytes 1 and 3.
#[derive(Clone, Copy)]
pub(crate) struct Texels<S: Simd>(pub [Shorts<S>; 2]);

/// A fraction from 0 to 1 as a weight for [`Texels`].
#[inline(always)]
pub(crate) fn weight_of<S: Simd>(fraction: Floats<S>) -> Shorts<S> {
    (fraction * f32::from(i16::MAX)).to_int().low_half_twice()
}

impl<S: Simd> Texels<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self([Shorts::splat(simd, 0); 2])
    }

    #[inline(always)]
    pub fn from_pixels(pixels: Words<S>) -> Self {
        const CHANNELS: u32 = 0x00FF_00FF << FRACTION_BITS;
        Self([
            ((pixels << FRACTION_BITS) & CHANNELS).bitcast(),
            ((pixels >> (8 - FRACTION_BITS)) & CHANNELS).bitcast(),
        ])
    }

    /// From red, green and blue between 0 and twice [`FULL_CHANNEL`], with an alpha of 0.
    #[inline(always)]
    pub fn from_rgb([red, green, blue]: Triple<S>) -> Self {
        Self([
            (red.to_int() | (blue.to_int() << 16)).bitcast(),
            green.to_int().bitcast(),
        ])
    }

    /// `rounding` is from 0 to 63, and 32 rounds to the nearest.
    #[inline(always)]
    pub fn to_pixels(self, rounding: impl Operand<S, u16> + Copy) -> Words<S> {
        (self.0[0] + rounding).pack_channels(self.0[1] + rounding)
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1]])
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self([self.0[0] - other.0[0], self.0[1] - other.0[1]])
    }

    #[inline(always)]
    pub fn times(self, weight: Shorts<S>) -> Self {
        Self([self.0[0].scaled(weight), self.0[1].scaled(weight)])
    }

    #[inline(always)]
    pub fn mix(self, other: Self, weight: Shorts<S>) -> Self {
        self.plus(other.minus(self).times(weight))
    }

    /// A channel from 0 to [`FULL_CHANNEL`].
    #[inline(always)]
    pub fn fixed(self, channel: usize) -> Floats<S> {
        let words: Words<S> = self.0[channel % 2].bitcast();
        to_float(if channel < 2 {
            words & 0xFFFF
        } else {
            words >> 16
        })
    }

    /// A channel from 0 to 1.
    #[inline(always)]
    pub fn channel(self, channel: usize) -> Floats<S> {
        self.fixed(channel) * (1.0 / FULL_CHANNEL)
    }
}
