//! Tiles that do not fill exactly one square cell are laid out as Tiled draws them, and cut again on a
//! square grid. Each different overlap becomes a new tile, after the tilesets' own.

use std::collections::{BTreeMap, HashMap};

use super::grid::MAX_SIDE;
use super::hits::Hits;
use super::layers::check_cell_count;
use super::map::TiledMap;
use crate::{Cell, TileMap};

/// Of all layers together, which bounds the time and the memory.
const MAX_PIECES: usize = 1 << 22;

/// A tile as it lies over one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Piece {
    pub tile: Cell,
    /// From the cell's top left.
    pub corner: [i64; 2],
    pub size: [i64; 2],
}

/// A new tile.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Overlap {
    /// The lowest first.
    pub pieces: Vec<Piece>,
    pub is_base: bool,
}

impl TiledMap {
    /// A cell's tile, as it lies over that cell.
    pub(super) fn piece(&self, tile: Cell) -> Option<Piece> {
        let (set, id) = self.cells.tiles[tile.tile()?];
        let [corner, size] = self.sets[set].placement(id, tile.flips()[2], self.grid.cell_box());
        Some(Piece { tile, corner, size })
    }

    pub(super) fn fills_its_cell(&self, piece: &Piece) -> bool {
        let is_square = piece.size[0] == piece.size[1];
        piece.corner == [0; 2]
            && piece.size == self.grid.cell
            && (is_square || !piece.tile.flips()[2])
    }

    /// The map on a square grid and its new tiles, unless it needs too many.
    pub(super) fn recut(&self) -> Option<(TileMap<'static>, Vec<Overlap>)> {
        let size = self.grid.covering_size();
        if size[0].max(size[1]) > MAX_SIDE {
            return None;
        }
        let (count, layers) = ((size[0] * size[1]) as usize, self.cells.map.layers());
        check_cell_count(count * layers.len()).ok()?;
        let mut cells = vec![Cell::EMPTY; count * layers.len()];
        let (mut overlaps, mut numbers, mut budget) = (Vec::new(), HashMap::new(), MAX_PIECES);
        for (index, (layer, cells)) in layers.zip(cells.chunks_mut(count)).enumerate() {
            for (offset, pieces) in self.scatter(layer, size, &mut budget)? {
                if let [piece] = pieces[..]
                    && self.fills_its_cell(&piece)
                {
                    cells[offset] = piece.tile;
                    continue;
                }
                let overlap = Overlap {
                    pieces,
                    is_base: index == 0,
                };
                let number = *numbers.entry(overlap).or_insert_with_key(|overlap| {
                    overlaps.push(overlap.clone());
                    self.cells.tiles.len() + overlaps.len() - 1
                });
                if number >= Cell::MAX_TILES.into() {
                    return None;
                }
                cells[offset] = Cell::new(number as u16);
            }
        }
        let map = TileMap {
            width: size[0] as u32,
            height: size[1] as u32,
            cells: cells.into(),
            hits: self.square_hits(size).into(),
        };
        Some((map, overlaps))
    }

    /// The pieces of a layer over each square cell, by the cell's offset.
    fn scatter(
        &self,
        layer: &[Cell],
        size: [i64; 2],
        budget: &mut usize,
    ) -> Option<BTreeMap<usize, Vec<Piece>>> {
        let grid = &self.grid;
        let mut order: Vec<usize> = (0..layer.len())
            .filter(|&offset| layer[offset] != Cell::EMPTY)
            .collect();
        *budget = budget.checked_sub(order.len())?;
        order.sort_by_key(|&offset| {
            let corner = grid.corner(grid.place(offset));
            [1, 0].map(|axis| {
                if grid.is_orthogonal() && grid.is_reversed[axis] {
                    -corner[axis]
                } else {
                    corner[axis]
                }
            })
        });
        let mut covered = BTreeMap::<_, Vec<_>>::new();
        for offset in order {
            let (piece, origin) = (self.piece(layer[offset])?, grid.corner(grid.place(offset)));
            let start = [0, 1].map(|axis| origin[axis] + piece.corner[axis]);
            let [columns, rows] = [0, 1].map(|axis| {
                let last = (start[axis] + piece.size[axis] - 1).div_euclid(grid.cell[axis]);
                (start[axis] / grid.cell[axis]).max(0)..=last.min(size[axis] - 1)
            });
            for (column, row) in
                rows.flat_map(|row| columns.clone().map(move |column| (column, row)))
            {
                *budget = budget.checked_sub(1)?;
                let corner = [
                    start[0] - column * grid.cell[0],
                    start[1] - row * grid.cell[1],
                ];
                covered
                    .entry((row * size[0] + column) as usize)
                    .or_default()
                    .push(Piece { corner, ..piece });
            }
        }
        Some(covered)
    }

    /// A square cell blocks if the box around a blocking cell touches it.
    fn square_hits(&self, size: [i64; 2]) -> Vec<bool> {
        let (grid, own) = (&self.grid, &self.cells.map.hits);
        let square = super::grid::Grid {
            size,
            ..grid.clone()
        };
        let mut hits = Hits {
            grid: &square,
            cells: vec![false; square.cell_count()],
        };
        for offset in (0..own.len()).filter(|&offset| own[offset]) {
            let corner = grid.corner(grid.place(offset));
            let in_cells = |reach: [i64; 2]| {
                [0, 1].map(|axis| (corner[axis] + reach[axis]) as f64 / grid.cell[axis] as f64)
            };
            hits.block([[0; 2], grid.cell_box()].map(in_cells));
        }
        hits.cells
    }
}
