//! A tile's zoom, column and row.

use std::fmt;

/// The last zoom whose number of columns fits in a `u32`.
pub const MAX_ZOOM: u8 = 31;

/// A place in the pyramid, with `y` from the north.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    pub zoom: u8,
    pub x: u32,
    pub y: u32,
}

impl Tile {
    pub fn new(zoom: u8, x: u32, y: u32) -> Option<Self> {
        (zoom <= MAX_ZOOM && x.max(y) >> zoom == 0).then_some(Self { zoom, x, y })
    }

    /// To or from TMS numbering, whose rows count from the south.
    pub fn flipped(self) -> Self {
        Self {
            y: (1 << self.zoom) - 1 - self.y,
            ..self
        }
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tile {}/{}/{}", self.zoom, self.x, self.y)
    }
}
