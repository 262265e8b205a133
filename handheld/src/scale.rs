//! Between a pack's levels of height, the cells of its wrapping land, and the world's own units.

use skyridge_renderer::reduced::{Fixed, Land, Plane, SIDE};

use crate::pack::word;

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

    pub fn from_header(header: &[u32]) -> Self {
        let fixed = |word: usize| Fixed::from_bits(header[word] as i32);
        Self::new(
            fixed(word::LEVELS_PER_CELL),
            header[word::BASE_ALTITUDE] as i32,
            fixed(word::UNITS_PER_LEVEL),
        )
    }

    /// The ground's altitude in cells.
    #[inline(always)]
    pub fn ground(&self, heights: &Plane, [x, y]: [Fixed; 2]) -> Fixed {
        self.cells(heights[usize::from(y.floor() as u8) * SIDE + usize::from(x.floor() as u8)])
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

/// The shortest of the offsets that come to the same on wrapping land.
pub(crate) fn nearest(offset: Fixed) -> Fixed {
    Fixed::from_bits(offset.to_bits() << 8 >> 8)
}
