//! The heights, and the measures of the land that follow from them.

use glam::DVec2;
use skyridge_terrain::{Edges, Heightmap};

use super::heights::Heights;
use super::lakes::Lakes;
use super::paint::Paint;
use super::region::{Grid, Patch};
use super::relief::{Relief, ReliefFilter};

/// For land from a source, in metres: what stands for its range of altitudes, for its width, and for the
/// distance at which haze half hides it.
pub(super) const STREAMED_RISE: f32 = 3000.0;
const STREAMED_EXTENT: f64 = 1e8;
const STREAMED_DISTANCE: f32 = 120_000.0;

/// The heights, and what colours and light are worked out from.
pub(crate) struct Ground {
    pub map: Heightmap,
    pub heights: Heights,
    pub water: Option<f32>,
    /// Those of a whole map, if they are wanted and there are any.
    pub lakes: Option<Lakes>,
    /// The lowest and highest altitude before any edit, so that a crater changes nothing far away.
    pub initial_range: (f32, f32),
    pub relief_filter: ReliefFilter,
    pub paint: Paint,
    /// The land comes from a source, and the map only stands in for it.
    pub is_stand_in: bool,
}

impl Ground {
    pub fn extent(&self) -> DVec2 {
        if self.is_stand_in {
            return DVec2::splat(STREAMED_EXTENT);
        }
        self.heights.rows(0).grid.size.as_dvec2() * self.map.cell_size().as_dvec2()
    }

    /// The land's range of altitudes, or more if it is flat. Air, clouds and water scale with it.
    pub fn height_scale(&self) -> f32 {
        (self.initial_range.1 - self.initial_range.0).max(self.map.extent().max_element() / 64.0)
    }

    /// The map's longer side, or more if it is very steep.
    pub fn distance_scale(&self) -> f32 {
        if self.is_stand_in {
            return STREAMED_DISTANCE;
        }
        self.map
            .extent()
            .max_element()
            .max(self.height_scale() * 6.0)
    }

    /// From one position to another, or on a wrapping map to its nearest repeat.
    pub fn way(&self, from: DVec2, to: DVec2) -> DVec2 {
        match self.map.edges() {
            Edges::Wrap => to - from - ((to - from) / self.extent()).round() * self.extent(),
            Edges::Clip => to - from,
        }
    }

    /// The grid of the light map, and of the colours by height.
    pub fn light_grid(&self) -> Grid {
        self.relief_filter.grid(&self.heights)
    }

    pub fn relief(&self, patch: &Patch, margin: usize) -> Relief {
        self.relief_filter
            .relief(&self.map, &self.heights, patch, margin)
    }
}
