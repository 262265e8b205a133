//! Land of any extent, which is asked for one rectangle at a time.
//!
//! A [`HeightSource`] gives a scene its heights, and a [`ColorSource`] its colours.
//!
//! ```
//! use skyridge_terrain::source::{Area, HeightSource, MapPlane, SourceError};
//!
//! struct Ramp;
//!
//! impl HeightSource for Ramp {
//!     fn cell_size(&self, _latitude: f64) -> f64 {
//!         10.0
//!     }
//!
//!     fn heights(&self, area: &Area, heights: &mut [f32]) -> Result<(), SourceError> {
//!         for (height, cell) in heights.iter_mut().zip(area.centres()) {
//!             *height = area.position(cell).x as f32 / 10.0;
//!         }
//!         Ok(())
//!     }
//! }
//!
//! let area = Area::new(MapPlane::FLAT, 10.0, glam::i64vec2(3, 0), glam::uvec2(2, 1));
//! assert_eq!(area.read(&Ramp)?, [3.5, 4.5]);
//! # Ok::<(), SourceError>(())
//! ```

mod area;
#[cfg(feature = "std")]
mod blend;
mod cache;
mod endless;
#[cfg(feature = "std")]
mod files;
#[cfg(feature = "std")]
mod mosaic;
mod plane;
#[cfg(feature = "std")]
mod plane_grid;
#[cfg(feature = "std")]
mod pyramid;
#[cfg(feature = "std")]
mod raster;
#[cfg(feature = "std")]
mod texel;

use std::{fmt, ops::RangeInclusive};

pub use crate::planet::Planet;
pub use area::Area;
pub use cache::Cache;
pub use endless::Endless;
pub use plane::MapPlane;
#[cfg(feature = "std")]
pub use {
    mosaic::{ColorMosaic, Coverage, Mosaic},
    pyramid::{ColorPyramid, Pyramid, TileRange, TileStore},
};

/// Heights, for any rectangle at any level of detail.
///
/// A cell must get the same height in whichever rectangle it is asked for. Many threads ask at once and
/// wait for each other's answers, so a source must not use `rayon`.
pub trait HeightSource: Send + Sync {
    /// The width of the finest cells that are worth asking for, in metres.
    fn cell_size(&self, latitude: f64) -> f64;

    /// What it lies on. Without a planet it is flat, and has no latitudes.
    fn planet(&self) -> Option<Planet> {
        None
    }

    /// No altitude lies outside this, in metres.
    fn altitude_range(&self) -> RangeInclusive<f32> {
        -11_000.0..=22_000.0
    }

    /// Whether coarse cells come as cheaply as fine ones, so that land far round the eye may be asked for.
    fn has_overviews(&self) -> bool {
        true
    }

    /// Writes the mean altitude of each of an area's cells, in metres and in rows from the north. NaN is open sea.
    fn heights(&self, area: &Area, heights: &mut [f32]) -> Result<(), SourceError>;
}

/// Colours to drape over the land, under the same rules as a [`HeightSource`].
pub trait ColorSource: Send + Sync {
    /// The width of the finest pixels that are worth asking for, in metres.
    fn cell_size(&self, latitude: f64) -> f64;

    /// Writes R, G, B and A for each of an area's cells. Where it is transparent, the materials show.
    fn colors(&self, area: &Area, colors: &mut [[u8; 4]]) -> Result<(), SourceError>;
}

impl Area {
    /// Asks a source for the heights.
    pub fn read(&self, source: &dyn HeightSource) -> Result<Vec<f32>, SourceError> {
        let mut heights = vec![f32::NAN; self.cells()];
        source.heights(self, &mut heights).map(|()| heights)
    }

    /// Asks a source for the colours.
    pub fn read_colors(&self, source: &dyn ColorSource) -> Result<Vec<[u8; 4]>, SourceError> {
        let mut colors = vec![[0; 4]; self.cells()];
        source.colors(self, &mut colors).map(|()| colors)
    }
}

/// A source cannot give what was asked for. The message names the file or the server, and the cause.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceError {
    message: String,
    #[cfg(feature = "std")]
    cause: Option<crate::Cause>,
}

impl SourceError {
    /// An error with this message.
    pub fn new(message: impl fmt::Display) -> Self {
        Self {
            message: message.to_string(),
            #[cfg(feature = "std")]
            cause: None,
        }
    }

    /// The cause, where a setting can help.
    #[cfg(feature = "std")]
    pub fn kind(&self) -> Option<crate::Cause> {
        self.cause
    }
}

#[cfg(feature = "std")]
impl From<crate::ImportError> for SourceError {
    fn from(error: crate::ImportError) -> Self {
        Self {
            cause: error.kind(),
            ..Self::new(&error)
        }
    }
}

impl fmt::Display for SourceError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for SourceError {}
