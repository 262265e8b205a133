//! Paletted tiles of one size.

use crate::Palette;
use crate::data::{Data, borrowed};

/// Tiles of one palette index per pixel, top row first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tileset<'a> {
    pub(crate) tile_width: u32,
    pub(crate) tile_height: u32,
    pub(crate) indices: Data<'a, u8>,
    pub(crate) palette: Palette<'a>,
}

impl<'a> Tileset<'a> {
    /// A tileset over borrowed indices, tile after tile.
    ///
    /// # Panics
    /// If the indices are not a whole number of tiles.
    pub const fn new(
        tile_width: u32,
        tile_height: u32,
        indices: &'a [u8],
        palette: Palette<'a>,
    ) -> Self {
        let size = tile_width as usize * tile_height as usize;
        assert!(
            size > 0 && indices.len().is_multiple_of(size),
            "a tileset's indices are a whole number of tiles"
        );
        Self {
            tile_width,
            tile_height,
            indices: borrowed(indices),
            palette,
        }
    }

    /// Pixels across a tile.
    #[inline]
    pub fn tile_width(&self) -> u32 {
        self.tile_width
    }

    /// Pixels down a tile.
    #[inline]
    pub fn tile_height(&self) -> u32 {
        self.tile_height
    }

    /// How many tiles there are.
    pub fn tile_count(&self) -> usize {
        self.indices.len() / (self.tile_width * self.tile_height) as usize
    }

    /// The colours that the indices stand for.
    #[inline]
    pub fn palette(&self) -> &Palette<'a> {
        &self.palette
    }

    /// A tile's palette indices, in rows from the top.
    #[inline]
    pub fn tile(&self, tile: usize) -> Option<&[u8]> {
        let size = (self.tile_width * self.tile_height) as usize;
        self.indices.get(tile.checked_mul(size)?..)?.get(..size)
    }

    /// Whether a palette index is left out in the layers above the base: the transparent one if the
    /// tiles have alpha, and otherwise pure black.
    #[inline]
    pub fn is_masked(&self, index: u8) -> bool {
        match self.palette.transparent() {
            Some(transparent) => index == transparent,
            None => self.palette.rgb(index) == [0; 3],
        }
    }
}
