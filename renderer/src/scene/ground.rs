//! The heights, and the measures of the land that follow from them.

use glam::DVec2;
use skyridge_terrain::Heightmap;

use super::heights::Heights;
use super::region::{Grid, Patch};
use super::relief::{Relief, ReliefFilter};

/// The heights, and what colours and light are worked out from.
pub(crate) struct Ground {
    pub map: Heightmap,
    pub heights: Heights,
    pub water: Option<f32>,
    /// The lowest and highest altitude before any edit, so that a crater changes nothing far away.
    pub initial_range: (f32, f32),
    pub relief_filter: ReliefFilter,
}

impl Ground {
    pub fn extent(&self) -> DVec2 {
        self.heights.rows(0).grid.size.as_dvec2() * self.map.cell_size().as_dvec2()
    }

    /// The land's range of altitudes, or more if it is flat. Air, clouds and water scale with it.
    pub fn height_scale(&self) -> f32 {
        (self.initial_range.1 - self.initial_range.0).max(self.map.extent().max_element() / 64.0)
    }

    /// The map's longer side, or more if it is very steep.
    pub fn distance_scale(&self) -> f32 {
        self.map
            .extent()
            .max_element()
            .max(self.height_scale() * 6.0)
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
