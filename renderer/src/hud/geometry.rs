//! Points and rectangles in whole pixels. Sums saturate, so that no position is too far off to draw at.

/// A pixel's place: x runs right and y down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    /// From the left.
    pub x: i32,
    /// From the top.
    pub y: i32,
}

impl Point {
    /// The top-left corner.
    pub const ZERO: Self = Self::new(0, 0);

    /// A point.
    #[inline]
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The point this far to the right and down.
    #[inline]
    #[must_use]
    pub const fn offset(self, x: i32, y: i32) -> Self {
        Self::new(self.x.saturating_add(x), self.y.saturating_add(y))
    }
}

/// The pixels from `left`, `top` up to but not including `right`, `bottom`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// The first column.
    pub left: i32,
    /// The first row.
    pub top: i32,
    /// The column after the last.
    pub right: i32,
    /// The row after the last.
    pub bottom: i32,
}

impl Rect {
    /// A rectangle from its top-left corner and its size.
    #[inline]
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self {
            left: x,
            top: y,
            right: x.saturating_add(width),
            bottom: y.saturating_add(height),
        }
    }

    /// The top-left corner.
    #[inline]
    pub const fn corner(self) -> Point {
        Point::new(self.left, self.top)
    }

    /// Pixels across.
    #[inline]
    pub const fn width(self) -> i32 {
        self.right.saturating_sub(self.left)
    }

    /// Pixels down.
    #[inline]
    pub const fn height(self) -> i32 {
        self.bottom.saturating_sub(self.top)
    }

    /// Whether it holds no pixel.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.left >= self.right || self.top >= self.bottom
    }

    /// Whether it holds a pixel.
    #[inline]
    pub const fn contains(self, point: Point) -> bool {
        self.left <= point.x && point.x < self.right && self.top <= point.y && point.y < self.bottom
    }

    /// The pixels that are in both.
    #[inline]
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }
}

/// The floor of a quotient and its remainder. The Game Boy Advance cannot divide, so the usual cases do not.
#[inline]
pub(super) fn divide(value: i32, divisor: i32) -> (i32, i32) {
    match divisor {
        _ if (0..divisor).contains(&value) => (0, value),
        1 => (value, 0),
        8 => (value >> 3, value & 7),
        16 => (value >> 4, value & 15),
        _ => (value.div_euclid(divisor), value.rem_euclid(divisor)),
    }
}
