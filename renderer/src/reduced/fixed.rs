//! Numbers and angles without floats.

use core::ops::{Add, AddAssign, Div, Mul, Neg, Shr, Sub, SubAssign};

/// A number with 16 bits on each side of the point. Sums wrap, as the land does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fixed(i32);

impl Fixed {
    /// Nothing.
    pub const ZERO: Self = Self(0);

    /// A whole number, which wraps outside -32,768 to 32,767.
    pub const fn from_int(whole: i32) -> Self {
        Self(whole << 16)
    }

    /// A fraction, rounded toward zero.
    ///
    /// # Panics
    /// If the denominator is 0.
    pub const fn ratio(numerator: i16, denominator: i32) -> Self {
        Self(((numerator as i32) << 16) / denominator)
    }

    /// So many 65,536ths.
    pub const fn from_bits(bits: i32) -> Self {
        Self(bits)
    }

    /// The number in 65,536ths.
    pub const fn to_bits(self) -> i32 {
        self.0
    }

    /// The whole number at or below.
    pub const fn floor(self) -> i32 {
        self.0 >> 16
    }
}

impl Add for Fixed {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl AddAssign for Fixed {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Fixed {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl SubAssign for Fixed {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Neg for Fixed {
    type Output = Self;
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Mul for Fixed {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self(((i64::from(self.0) * i64::from(other.0)) >> 16) as i32)
    }
}

impl Mul<i32> for Fixed {
    type Output = Self;
    fn mul(self, whole: i32) -> Self {
        Self(self.0.wrapping_mul(whole))
    }
}

impl Div<i32> for Fixed {
    type Output = Self;
    fn div(self, whole: i32) -> Self {
        Self(self.0 / whole)
    }
}

impl Shr<u32> for Fixed {
    type Output = Self;
    fn shr(self, bits: u32) -> Self {
        Self(self.0 >> bits)
    }
}

/// A direction, in 65,536ths of a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Angle(pub u16);

impl Angle {
    /// This angle, turned clockwise by so many 65,536ths.
    #[must_use]
    pub const fn turned(self, by: i32) -> Self {
        Self(self.0.wrapping_add(by as u16))
    }

    /// The nearest whole degree, from 0 to 359.
    pub const fn degrees(self) -> u32 {
        (self.turned(65_536 / 720).0 as u32 * 360) >> 16
    }

    /// The sine, within 1/4,000.
    pub const fn sin(self) -> Fixed {
        // Folded into a quarter turn, which is 1 << 15, for an odd polynomial of degree five.
        let half_turn = (self.0 & 0x7fff) as u32;
        let x = 2 * if half_turn > 0x4000 {
            0x8000 - half_turn
        } else {
            half_turn
        };
        let square = (x * x) >> 15;
        let inner = 42_081 - ((4_706 * square) >> 15);
        let size = (((102_911 - ((inner * square) >> 15)) * x) >> 15) as i32;
        Fixed(if self.0 < 0x8000 { size } else { -size })
    }

    /// One cell in this direction, east and south.
    pub const fn forward(self) -> [Fixed; 2] {
        [self.sin(), self.turned(-0x4000).sin()]
    }
}
