//! A source's heights as a stage draws them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use skyridge_terrain::source::{Area, HeightSource, Planet, SourceError};

pub(super) struct Adjusted {
    pub heights: Arc<dyn HeightSource>,
    pub exaggeration: f32,
    /// The altitude of what has no data, or NaN to leave that to the sea.
    pub floor: f32,
}

impl HeightSource for Adjusted {
    fn cell_size(&self, latitude: f64) -> f64 {
        self.heights.cell_size(latitude)
    }

    fn planet(&self) -> Option<Planet> {
        self.heights.planet()
    }

    fn altitude_range(&self) -> RangeInclusive<f32> {
        let (low, high) = self.heights.altitude_range().into_inner();
        low * self.exaggeration..=high * self.exaggeration
    }

    fn has_overviews(&self) -> bool {
        self.heights.has_overviews()
    }

    fn heights(&self, area: &Area, heights: &mut [f32]) -> Result<(), SourceError> {
        self.heights.heights(area, heights)?;
        for height in heights {
            *height = self.exaggeration * if height.is_nan() { self.floor } else { *height };
        }
        Ok(())
    }
}
