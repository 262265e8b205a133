//! What the kinds of pyramid have in common.

use std::fmt;
use std::io::{self, Read};

use crate::Zoom;
use crate::error::Result;
use crate::metadata::Metadata;

/// The last zoom whose number of columns fits in a `u32`.
pub const MAX_ZOOM: u8 = 31;
/// The most bytes in a tile or in metadata. A raw RGBA tile of 2048 pixels takes half of it.
pub const MAX_BYTES: u64 = 32 << 20;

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

pub trait Source: Send + Sync {
    fn get(&self, tile: Tile) -> Result<Option<Vec<u8>>>;

    /// Only a source with a cache has anything to forget.
    fn forget(&self, _: Tile) {}
}

pub struct Pyramid {
    pub source: Box<dyn Source>,
    pub format: &'static str,
    pub zooms: Vec<Zoom>,
    pub metadata: Metadata,
}

impl fmt::Debug for Pyramid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The source is left out, since it may hold a key.
        f.debug_struct(self.format)
            .field("zooms", &self.zooms)
            .finish_non_exhaustive()
    }
}

/// Reads to the end, unless that is beyond [`MAX_BYTES`].
pub fn read_bounded(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}

pub fn too_large() -> io::Error {
    io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("larger than {} MB", MAX_BYTES >> 20),
    )
}
