//! Colours and materials that a program has painted on land without a colour map.

use glam::DVec2;

use super::region::Grid;
use super::texels::{TexelLevel, TexelMap};

/// Paint is up to so many times as fine as the cells, while that gives it no longer a side than this.
const MOST_HALVINGS: u32 = 3;
const LONGEST_SIDE: u32 = 4096;

/// The colours' map, and the first of the materials'.
pub(crate) const COLORS: usize = 0;
pub(crate) const MATERIALS: usize = 1;

/// Maps that are made when they are first painted, and are 0 where they have not been: colours times their alpha; the
/// weights of the first four materials; and that of the fifth.
#[derive(Default)]
pub(crate) struct Paint(pub [Option<TexelMap>; 3]);

impl Paint {
    pub fn grid(light_grid: Grid) -> Grid {
        let halvings = (LONGEST_SIDE / light_grid.size.max_element())
            .max(1)
            .ilog2()
            .min(MOST_HALVINGS);
        Grid {
            size: light_grid.size << halvings,
            ..light_grid
        }
    }

    /// A map's level on the light's grid.
    pub fn on(&self, map: usize, light_grid: Grid) -> Option<&TexelLevel> {
        self.0[map]
            .as_ref()?
            .levels
            .iter()
            .find(|level| level.grid.size == light_grid.size)
    }

    /// At fractions of the map's width and height.
    pub fn color_at(&self, place: DVec2) -> Option<[u8; 3]> {
        let [color @ .., alpha] = self.0[COLORS].as_ref()?.nearest(place).to_le_bytes();
        (alpha > 0).then_some(color)
    }

    /// The number of the material there.
    pub fn material_at(&self, place: DVec2) -> Option<usize> {
        let [first, fifth] = [MATERIALS, MATERIALS + 1]
            .map(|map| self.0[map].as_ref().map_or(0, |map| map.nearest(place)));
        first
            .to_le_bytes()
            .into_iter()
            .chain([fifth as u8])
            .position(|weight| weight > 0)
    }
}

/// A colour under a texel of the colours' map.
#[inline]
pub(crate) fn covered(color: u32, paint: u32) -> u32 {
    let (color, paint) = (
        color.to_le_bytes().map(u32::from),
        paint.to_le_bytes().map(u32::from),
    );
    u32::from_le_bytes(std::array::from_fn(|byte| {
        (paint[byte] + color[byte] * (255 - paint[3]) / 255).min(255) as u8
    }))
}
