//! Between a pack's levels of height, cells and the world's own units.

use skyridge_renderer::reduced::{Fixed, Land};

/// How levels relate to cells, and to the units on the altimeter.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub levels_per_cell: Fixed,
    cells_per_level: Fixed,
    base_altitude: i32,
    units_per_level: Fixed,
}

impl Scale {
    pub fn new(levels_per_cell: Fixed, base_altitude: i32, units_per_level: Fixed) -> Self {
        let levels_per_cell =
            levels_per_cell.clamp(Land::MIN_LEVELS_PER_CELL, Land::MAX_LEVELS_PER_CELL);
        Self {
            levels_per_cell,
            cells_per_level: Fixed::from_bits((u32::MAX / levels_per_cell.to_bits() as u32) as i32),
            base_altitude,
            units_per_level,
        }
    }

    pub fn cells(&self, level: u8) -> Fixed {
        self.cells_per_level * i32::from(level)
    }

    /// What the altimeter reads at an altitude in cells.
    pub fn units(&self, altitude: Fixed) -> i32 {
        let levels = i64::from((altitude * self.levels_per_cell).to_bits());
        let above = (levels * i64::from(self.units_per_level.to_bits())) >> 32;
        self.base_altitude.saturating_add(above as i32)
    }
}
