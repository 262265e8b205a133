//! Tile maps, seen through a scrolling window.

use skyridge_textures::{Cell, TileMap, Tileset};

use super::geometry::divide;
use super::{Canvas, Point, Rect, Target};

/// A tileset with its palette in a screen's pixel format. Make it once, not for every frame.
#[derive(Clone, Debug)]
pub struct TileArt<'a, P> {
    tileset: &'a Tileset<'a>,
    colors: [P; 256],
    masked: [bool; 256],
}

impl<'a, P: Copy> TileArt<'a, P> {
    /// `pixel` gives the screen's pixel for each palette index and its colour.
    pub fn new(tileset: &'a Tileset<'a>, pixel: impl Fn(u8, [u8; 3]) -> P) -> Self {
        Self {
            tileset,
            colors: core::array::from_fn(|index| {
                pixel(index as u8, tileset.palette().rgb(index as u8))
            }),
            masked: core::array::from_fn(|index| tileset.is_masked(index as u8)),
        }
    }
}

/// A view onto a map that wraps in both directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TileWindow {
    /// Where the window is on the canvas.
    pub area: Rect,
    /// The pixel of the map that shows in the window's top-left corner.
    pub scroll: Point,
}

impl TileWindow {
    /// A window at `area`, with the map's pixel `scroll` in its top-left corner.
    #[inline]
    pub const fn new(area: Rect, scroll: Point) -> Self {
        Self { area, scroll }
    }

    /// The column and row that show at a point of the canvas; none outside the window.
    pub fn cell_at(&self, map: &TileMap, tileset: &Tileset, point: Point) -> Option<(u32, u32)> {
        let cell = || self.locate(map, tileset, point).0;
        self.area
            .contains(point)
            .then(cell)
            .map(|cell| (cell.x as u32, cell.y as u32))
    }

    /// Whether any cell that shows within a rectangle of the canvas blocks.
    pub fn blocks(&self, map: &TileMap, tileset: &Tileset, area: Rect) -> bool {
        let mut blocks = false;
        self.for_each_cell(map, tileset, area, |column, row, _| {
            blocks |= map.blocks(column, row)
        });
        blocks
    }

    /// Whether any pixel of a column is in the window. One that is not can be rewritten unseen.
    pub fn shows_column(&self, map: &TileMap, tileset: &Tileset, column: u32) -> bool {
        let mut shows = false;
        let top_line = Rect::new(self.area.left, self.area.top, self.area.width(), 1);
        self.for_each_cell(map, tileset, top_line, |other, _, _| {
            shows |= other == column
        });
        shows
    }

    /// Whether any pixel of a row is in the window. One that is not can be rewritten unseen.
    pub fn shows_row(&self, map: &TileMap, tileset: &Tileset, row: u32) -> bool {
        let mut shows = false;
        let left_line = Rect::new(self.area.left, self.area.top, 1, self.area.height());
        self.for_each_cell(map, tileset, left_line, |_, other, _| shows |= other == row);
        shows
    }

    /// The cell under a point, and the point's place within that cell.
    fn locate(&self, map: &TileMap, tileset: &Tileset, point: Point) -> (Point, Point) {
        let axis = |into_window: i32, scroll: i32, tile: u32, cells: u32| {
            let scroll = divide(scroll, (tile * cells) as i32).1;
            let (cell, within) = divide(scroll.saturating_add(into_window), tile as i32);
            (divide(cell, cells as i32).1, within)
        };
        let x = axis(
            point.x.saturating_sub(self.area.left),
            self.scroll.x,
            tileset.tile_width(),
            map.width(),
        );
        let y = axis(
            point.y.saturating_sub(self.area.top),
            self.scroll.y,
            tileset.tile_height(),
            map.height(),
        );
        (Point::new(x.0, y.0), Point::new(x.1, y.1))
    }

    /// Visits the column, the row and the top-left corner of each cell that shows within `area`.
    #[inline]
    fn for_each_cell(
        &self,
        map: &TileMap,
        tileset: &Tileset,
        area: Rect,
        mut visit: impl FnMut(u32, u32, Point),
    ) {
        let area = area.intersection(self.area);
        if area.is_empty() {
            return;
        }
        let (first, within) = self.locate(map, tileset, area.corner());
        let next = |cell: u32, count: u32| if cell + 1 == count { 0 } else { cell + 1 };
        let (mut row, mut y) = (first.y as u32, area.top.saturating_sub(within.y));
        while y < area.bottom {
            let (mut column, mut x) = (first.x as u32, area.left.saturating_sub(within.x));
            while x < area.right {
                visit(column, row, Point::new(x, y));
                (column, x) = (
                    next(column, map.width()),
                    x.saturating_add(tileset.tile_width() as i32),
                );
            }
            (row, y) = (
                next(row, map.height()),
                y.saturating_add(tileset.tile_height() as i32),
            );
        }
    }
}

/// A map that is rewritten as the program runs, in memory of a fixed size.
#[derive(Clone, Debug)]
pub struct TileBuffer<const COLUMNS: usize, const ROWS: usize, const LAYERS: usize> {
    /// By layer, row and column, the base layer first.
    pub cells: [[[Cell; COLUMNS]; ROWS]; LAYERS],
    /// Which cells block, by row and column.
    pub hits: [[bool; COLUMNS]; ROWS],
}

impl<const COLUMNS: usize, const ROWS: usize, const LAYERS: usize>
    TileBuffer<COLUMNS, ROWS, LAYERS>
{
    /// No tiles, and nothing that blocks.
    pub const EMPTY: Self = Self {
        cells: [[[Cell::EMPTY; COLUMNS]; ROWS]; LAYERS],
        hits: [[false; COLUMNS]; ROWS],
    };

    /// The buffer as it is now, to draw or to query.
    pub fn as_map(&self) -> TileMap<'_> {
        TileMap::new(
            COLUMNS as u32,
            ROWS as u32,
            self.cells.as_flattened().as_flattened(),
            self.hits.as_flattened(),
        )
    }
}

impl<T: Target> Canvas<'_, T> {
    /// Draws a map's layers through a window. The base is opaque, and black is left out of the layers
    /// above it; tiles that have alpha are masked by that instead. An empty cell draws nothing.
    pub fn tiles(&mut self, art: &TileArt<T::Pixel>, map: &TileMap, window: TileWindow) {
        let mut canvas = self.clipped(window.area);
        let mut is_masked = art.tileset.palette().transparent().is_some();
        for cells in map.layers() {
            window.for_each_cell(map, art.tileset, canvas.visible, |column, row, at| {
                let cell = cells[(row * map.width() + column) as usize];
                if cell != Cell::EMPTY {
                    canvas.cell(art, cell, at, is_masked.then_some(&art.masked));
                }
            });
            is_masked = true;
        }
    }

    /// Draws one tile at any pixel, masked as in an upper layer.
    pub fn tile(&mut self, art: &TileArt<T::Pixel>, cell: Cell, at: Point) {
        self.cell(art, cell, at, Some(&art.masked));
    }

    fn cell(
        &mut self,
        art: &TileArt<T::Pixel>,
        cell: Cell,
        at: Point,
        masked: Option<&[bool; 256]>,
    ) {
        let (width, height) = (art.tileset.tile_width(), art.tileset.tile_height());
        let area = self
            .visible
            .intersection(Rect::new(at.x, at.y, width as i32, height as i32));
        if area.is_empty() {
            return;
        }
        let Some(indices) = cell.tile().and_then(|tile| art.tileset.tile(tile)) else {
            return;
        };
        let offset =
            |x: i32, y: i32| cell.pixel_offset((x - at.x) as u32, (y - at.y) as u32, width, height);
        if self.scale == 1 && matches!(cell.flips(), [false, _, false]) {
            for y in area.top..area.bottom {
                let row = &indices[offset(area.left, y)..][..area.width() as usize];
                self.target.indexed_row(
                    self.screen_point(Point::new(area.left, y)),
                    row,
                    &art.colors,
                    masked,
                );
            }
            return;
        }
        for y in area.top..area.bottom {
            let mut left = area.left;
            while left < area.right {
                let index = indices[offset(left, y)];
                let run = (left..area.right)
                    .take_while(|&x| indices[offset(x, y)] == index)
                    .count() as i32;
                if !masked.is_some_and(|masked| masked[usize::from(index)]) {
                    self.fill(Rect::new(left, y, run, 1), art.colors[usize::from(index)]);
                }
                left += run;
            }
        }
    }
}
