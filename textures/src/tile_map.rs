//! Layered tile maps.

use crate::data::{Data, borrowed};

/// What a map has at one place of one layer: nothing, or a tile that may be flipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cell(u16);

impl Cell {
    /// No tile.
    pub const EMPTY: Self = Self(0);
    /// How many tiles a cell can tell apart.
    pub const MAX_TILES: u16 = (1 << 13) - 1;

    /// A tile as it was drawn.
    ///
    /// # Panics
    /// From [`Cell::MAX_TILES`] on.
    pub const fn new(tile: u16) -> Self {
        assert!(tile < Self::MAX_TILES, "a cell cannot name this tile");
        Self(tile + 1)
    }

    /// The same tile with these flips. As in Tiled, the diagonal one exchanges x and y and comes first.
    #[must_use]
    pub const fn flipped(self, horizontally: bool, vertically: bool, diagonally: bool) -> Self {
        let flips =
            (horizontally as u16) << 15 | (vertically as u16) << 14 | (diagonally as u16) << 13;
        Self(self.0 & Self::MAX_TILES | flips)
    }

    /// A cell from its stored form: 0 for empty or n for tile n-1, plus bit 15, 14 and 13 for the
    /// horizontal, vertical and diagonal flip.
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// The form that [`Cell::from_bits`] takes.
    pub const fn to_bits(self) -> u16 {
        self.0
    }

    /// The tile's place in its tileset.
    #[inline]
    pub fn tile(self) -> Option<usize> {
        usize::from(self.0 & Self::MAX_TILES).checked_sub(1)
    }

    /// Whether the tile is flipped horizontally, vertically and diagonally.
    #[inline]
    pub fn flips(self) -> [bool; 3] {
        [
            self.0 >> 15 != 0,
            self.0 >> 14 & 1 != 0,
            self.0 >> 13 & 1 != 0,
        ]
    }

    /// The pixel of a `width` by `height` tile that shows at `x`, `y`, as an offset into the tile.
    /// Only a square tile is flipped diagonally.
    #[inline]
    pub fn pixel_offset(self, x: u32, y: u32, width: u32, height: u32) -> usize {
        let [horizontally, vertically, diagonally] = self.flips();
        let x = if horizontally { width - 1 - x } else { x };
        let y = if vertically { height - 1 - y } else { y };
        let (x, y) = if diagonally && width == height {
            (y, x)
        } else {
            (x, y)
        };
        (y * width + x) as usize
    }
}

/// Layers of cells, the base first, and a hit layer that says which cells block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TileMap<'a> {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) cells: Data<'a, Cell>,
    pub(crate) hits: Data<'a, bool>,
}

impl<'a> TileMap<'a> {
    /// A map over borrowed cells, layer after layer in rows from the top. `hits` is one more layer, or
    /// empty where nothing blocks.
    ///
    /// # Panics
    /// If the cells are not a whole number of layers, or the hits are neither none nor one layer.
    pub const fn new(width: u32, height: u32, cells: &'a [Cell], hits: &'a [bool]) -> Self {
        let size = width as usize * height as usize;
        assert!(
            size > 0 && cells.len().is_multiple_of(size),
            "a map's cells are a whole number of layers"
        );
        assert!(
            hits.is_empty() || hits.len() == size,
            "a map's hits are one layer"
        );
        Self {
            width,
            height,
            cells: borrowed(cells),
            hits: borrowed(hits),
        }
    }

    /// Cells across.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Cells down.
    #[inline]
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Each layer's cells in rows from the top, the base first.
    #[inline]
    pub fn layers(&self) -> impl ExactSizeIterator<Item = &[Cell]> + DoubleEndedIterator + Clone {
        self.cells
            .chunks(self.width as usize * self.height as usize)
    }

    /// A layer's cell; empty outside the map.
    pub fn cell(&self, layer: usize, column: u32, row: u32) -> Cell {
        let found = self.layers().nth(layer).zip(self.offset(column, row));
        found.map_or(Cell::EMPTY, |(cells, offset)| cells[offset])
    }

    /// Whether a cell blocks. Nothing does outside the map.
    pub fn blocks(&self, column: u32, row: u32) -> bool {
        self.offset(column, row)
            .is_some_and(|offset| self.hits.get(offset) == Some(&true))
    }

    fn offset(&self, column: u32, row: u32) -> Option<usize> {
        (column < self.width && row < self.height).then(|| (row * self.width + column) as usize)
    }
}
