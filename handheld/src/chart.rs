//! The overhead map.

use skyridge_renderer::reduced::{Plane, SIDE};

/// A window on the overhead map, which wraps. Its bytes index its palette.
#[derive(Clone, Copy)]
pub struct Chart<'a> {
    pub(crate) plane: &'a Plane,
    /// The device's pixel for each byte.
    pub palette: &'a [u16; 256],
    /// The cell at the window's top left. Its column is even, so that DMA can move two at a time.
    pub(crate) corner: [u8; 2],
}

impl<'a> Chart<'a> {
    /// The first `width` cells of one of the window's rows, before and after the map's edge.
    ///
    /// # Panics
    /// If the window is wider than the map.
    pub fn row(&self, row: usize, width: usize) -> [&'a [u8]; 2] {
        let [left, top] = self.corner.map(usize::from);
        let (west, east) = self.plane[(top + row) % SIDE * SIDE..][..SIDE].split_at(left);
        let first = east.len().min(width);
        [&east[..first], &west[..width - first]]
    }

    /// The colour at a column and a row of the window.
    pub fn pixel(&self, column: usize, row: usize) -> u16 {
        let [left, top] = self.corner.map(usize::from);
        let cell = (top + row) % SIDE * SIDE + (left + column) % SIDE;
        self.palette[usize::from(self.plane[cell])]
    }
}
