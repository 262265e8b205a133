//! What the kinds of pyramid have in common.

use std::fmt;
use std::io::{self, Read};

use crate::Zoom;
use crate::error::Result;
use crate::metadata::Metadata;
use crate::tile::Tile;

/// The most bytes in a tile or in metadata. A raw RGBA tile of 2048 pixels takes half of it.
pub const MAX_BYTES: u64 = 32 << 20;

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

#[cfg(any(
    feature = "network",
    all(target_family = "wasm", target_os = "unknown")
))]
impl Pyramid {
    pub fn on_server(server: impl Source + 'static) -> Self {
        Self {
            source: Box::new(server),
            format: "tile server",
            zooms: vec![],
            metadata: Metadata::default(),
        }
    }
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
