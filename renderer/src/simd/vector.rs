//! The vector types, and their arithmetic.

use std::marker::PhantomData;
use std::ops::*;

use super::{LANES, Simd, WIDE};

/// Lanes of `T`.
#[derive(Clone, Copy)]
pub(crate) struct Vector<S: Simd, T> {
    pub(super) raw: S::Raw,
    pub simd: S,
    lane: PhantomData<T>,
}

pub(crate) type Floats<S> = Vector<S, f32>;
pub(crate) type Words<S> = Vector<S, u32>;
/// Two to a lane.
pub(crate) type Shorts<S> = Vector<S, u16>;
pub(crate) type Mask<S> = Vector<S, bool>;

macro_rules! vector {
    ($simd:expr, $raw:expr) => {
        Vector {
            raw: $raw,
            simd: $simd,
            lane: PhantomData,
        }
    };
}

/// A vector, or one value for all of its lanes.
pub(crate) trait Operand<S: Simd, T>: Sized {
    fn raw(self, simd: S) -> S::Raw;

    #[inline(always)]
    fn vector(self, simd: S) -> Vector<S, T> {
        vector!(simd, self.raw(simd))
    }
}

impl<S: Simd, T> Operand<S, T> for Vector<S, T> {
    #[inline(always)]
    fn raw(self, _: S) -> S::Raw {
        self.raw
    }
}

macro_rules! splats {
    ($($lane:ty: $value:ident => $word:expr;)*) => {
        $(impl<S: Simd> Operand<S, $lane> for $lane {
            #[inline(always)]
            fn raw(self, simd: S) -> S::Raw {
                let $value = self;
                simd.splat($word)
            }
        })*
    };
}

splats! {
    f32: value => value.to_bits();
    u32: value => value;
    u16: value => value as u32 | (value as u32) << 16;
}

macro_rules! operators {
    ($lane:ty: $($operator:ident $method:ident $operation:ident),*) => {
        $(impl<S: Simd, O: Operand<S, $lane>> $operator<O> for Vector<S, $lane> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: O) -> Self {
                vector!(self.simd, self.simd.$operation(self.raw, other.raw(self.simd)))
            }
        })*
    };
}

operators!(f32: Add add add_f32, Sub sub sub_f32, Mul mul mul_f32, Div div div_f32);
operators!(u32: Add add add_u32, Sub sub sub_u32, Mul mul mul_u32, BitAnd bitand and, BitOr bitor or, BitXor bitxor xor);
operators!(u32: Shl shl shift_left_u32, Shr shr shift_right_u32);
operators!(u16: Add add add_u16, Sub sub sub_u16);
operators!(bool: BitAnd bitand and, BitOr bitor or);

/// Methods of one or two operands, which may be given to the operation the other way round.
macro_rules! methods {
    ($lane:ty: $($method:ident($this:ident $(, $other:ident)*) -> $out:ty = $operation:ident($($argument:ident),*);)*) => {
        impl<S: Simd> Vector<S, $lane> {
            $(#[inline(always)]
            pub fn $method(self, $($other: impl Operand<S, $lane>),*) -> Vector<S, $out> {
                let $this = self.raw;
                $(let $other = $other.raw(self.simd);)*
                vector!(self.simd, self.simd.$operation($($argument),*))
            })*
        }
    };
}

methods! { f32:
    min(a, b) -> f32 = min_f32(a, b);
    max(a, b) -> f32 = max_f32(a, b);
    mul_add(a, b, c) -> f32 = mul_add_f32(a, b, c);
    sqrt(a) -> f32 = sqrt_f32(a);
    floor(a) -> f32 = floor_f32(a);
    to_int(a) -> u32 = f32_to_i32(a);
    simd_lt(a, b) -> bool = less_f32(a, b);
    simd_gt(a, b) -> bool = less_f32(b, a);
    simd_le(a, b) -> bool = less_or_equal_f32(a, b);
    simd_ge(a, b) -> bool = less_or_equal_f32(b, a);
}

methods! { u32:
    min(a, b) -> u32 = min_u32(a, b);
    max(a, b) -> u32 = max_u32(a, b);
    simd_eq(a, b) -> bool = equal_u32(a, b);
    average_bytes(a, b) -> u32 = average_u8(a, b);
    low_half_twice(a) -> u16 = low_u16_twice(a);
}

methods! { u16:
    scaled(a, b) -> u16 = mul_round_i16(a, b);
    pack_channels(a, b) -> u32 = pack_channels(a, b);
}

impl<S: Simd, T> Vector<S, T> {
    /// Lane `index % 8` for each index.
    #[inline(always)]
    pub fn permute(self, indices: Words<S>) -> Self {
        vector!(self.simd, self.simd.permute(self.raw, indices.raw))
    }

    /// For each index, that one of its lanes and the next vector's.
    #[inline(always)]
    pub fn pick(self, next: Self, indices: Words<S>) -> Self {
        vector!(self.simd, self.simd.pick([self.raw, next.raw], indices.raw))
    }

    /// Lanes from each in turn.
    #[inline(always)]
    pub fn zip(self, other: Self) -> [Self; 2] {
        let [first, second] = self.simd.zip(self.raw, other.raw);
        [vector!(self.simd, first), vector!(self.simd, second)]
    }

    /// The even ones of its lanes and the next vector's.
    #[inline(always)]
    pub fn even_lanes(self, next: Self) -> Self {
        vector!(self.simd, self.simd.even_lanes(self.raw, next.raw))
    }

    #[inline(always)]
    pub(super) fn from_raw(simd: S, raw: S::Raw) -> Self {
        vector!(simd, raw)
    }

    #[inline(always)]
    pub fn splat(simd: S, value: T) -> Self
    where
        T: Operand<S, T>,
    {
        vector!(simd, value.raw(simd))
    }

    #[inline(always)]
    pub fn bitcast<U>(self) -> Vector<S, U> {
        vector!(self.simd, self.raw)
    }
}

/// For lanes of 32 bits.
impl<S: Simd, T: bytemuck::Pod> Vector<S, T> {
    #[inline(always)]
    pub fn load_array<const N: usize>(simd: S, lanes: [T; N]) -> Self
    where
        [T; N]: bytemuck::Pod,
    {
        vector!(simd, simd.load(bytemuck::must_cast(lanes)))
    }

    #[inline(always)]
    pub fn to_array(self) -> [T; LANES] {
        bytemuck::must_cast(self.simd.store(self.raw))
    }

    #[inline(always)]
    pub fn load_slice(simd: S, lanes: &[T]) -> Self {
        vector!(
            simd,
            simd.load(bytemuck::pod_read_unaligned(bytemuck::must_cast_slice(
                &lanes[..S::LANES]
            )))
        )
    }

    #[inline(always)]
    pub fn store_slice(self, room: &mut [T]) {
        room[..S::LANES].copy_from_slice(bytemuck::must_cast_slice(&[self.simd.store(self.raw)]));
    }
}

impl<S: Simd, T> Vector<S, T> {
    #[inline(always)]
    pub fn join([low, high]: [Self; 2]) -> Vector<S::Wide, T> {
        vector!(low.simd.wide(), low.simd.join([low.raw, high.raw]))
    }

    #[inline(always)]
    pub fn halves(simd: S, whole: Vector<S::Wide, T>) -> [Self; 2] {
        let [low, high] = simd.split(whole.raw);
        [vector!(simd, low), vector!(simd, high)]
    }
}

impl<S: Simd> Floats<S> {
    const SIGN: u32 = 1 << 31;

    #[inline(always)]
    pub fn mul_sub(self, factor: Self, subtrahend: Self) -> Self {
        self.mul_add(factor, -subtrahend)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        (self.bitcast::<u32>() & !Self::SIGN).bitcast()
    }

    /// A positive value with another's sign.
    #[inline(always)]
    pub fn with_sign_of(self, other: Self) -> Self {
        ((other.bitcast::<u32>() & Self::SIGN) | self.bitcast::<u32>()).bitcast()
    }

    #[inline(always)]
    pub fn reduce_min(self) -> f32 {
        self.simd.least_f32(self.raw)
    }

    #[inline(always)]
    pub fn reduce_max(self) -> f32 {
        -(-self).reduce_min()
    }
}

impl<S: Simd> Neg for Floats<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        (self.bitcast::<u32>() ^ Self::SIGN).bitcast()
    }
}

impl<S: Simd> Sub<Floats<S>> for f32 {
    type Output = Floats<S>;

    #[inline(always)]
    fn sub(self, other: Floats<S>) -> Floats<S> {
        Floats::splat(other.simd, self) - other
    }
}

impl<S: Simd> Div<Floats<S>> for f32 {
    type Output = Floats<S>;

    #[inline(always)]
    fn div(self, other: Floats<S>) -> Floats<S> {
        Floats::splat(other.simd, self) / other
    }
}

impl<S: Simd> Mask<S> {
    #[inline(always)]
    pub fn select<T>(self, yes: Vector<S, T>, no: Vector<S, T>) -> Vector<S, T> {
        vector!(self.simd, self.simd.select(self.raw, yes.raw, no.raw))
    }

    #[inline(always)]
    pub fn not(self) -> Self {
        (self.bitcast::<u32>() ^ u32::MAX).bitcast()
    }

    /// Zero in the lanes that are false.
    #[inline(always)]
    pub fn keep<T>(self, value: Vector<S, T>) -> Vector<S, T> {
        vector!(self.simd, self.simd.and(self.raw, value.raw))
    }

    #[inline(always)]
    pub fn any_true(self) -> bool {
        self.simd.any(self.raw)
    }

    /// A bit for each lane.
    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.simd.bits(self.raw)
    }

    #[inline(always)]
    pub fn from_bitmask(simd: S, bits: u32) -> Self {
        const BITS: [u32; WIDE] = [
            1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768,
        ];
        let lanes = Words::load_slice(simd, &BITS);
        (lanes & bits).simd_eq(lanes)
    }
}

/// Words, taken as signed, as numbers.
#[inline(always)]
pub(crate) fn to_float<S: Simd>(words: Words<S>) -> Floats<S> {
    vector!(words.simd, words.simd.i32_to_f32(words.raw))
}
