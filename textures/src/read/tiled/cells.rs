//! Layers to a `TileMap`, with tiles numbered through the tilesets in order.

use std::collections::BTreeMap;

use super::Remarks;
use super::grid::Grid;
use super::hits::Hits;
use super::layers::{Layers, check_cell_count};
use super::tileset::{self, Set, TileId};
use crate::error::refuse;
use crate::{Cell, Error, TileMap};

#[derive(Debug)]
pub(super) struct Cells {
    pub map: TileMap<'static>,
    /// The tile that each number stands for.
    pub tiles: Vec<TileId>,
    /// Whether each tileset is in a visible layer.
    pub is_used: Vec<bool>,
    /// Whether only the tiles in use were numbered, for want of numbers.
    pub is_renumbered: bool,
}

impl Cells {
    pub fn new(
        layers: &Layers,
        grid: &Grid,
        sets: &[Set],
        remarks: &mut Remarks,
    ) -> Result<Self, Error> {
        let size = grid.cell_count();
        check_cell_count(size.saturating_mul(layers.shown.len()))?;
        let used = tiles_in_use(layers, sets)?;
        let mut is_used = vec![false; sets.len()];
        used.values().for_each(|&(set, _)| is_used[set] = true);
        warn_of_animations(&used, sets, remarks);

        let every_tile = sets
            .iter()
            .enumerate()
            .flat_map(|(index, set)| (0..set.count).map(move |id| (index, id)));
        let mut tiles: Vec<TileId> = every_tile.take(Cell::MAX_TILES.into()).collect();
        let is_renumbered = used.values().any(|tile| tiles.binary_search(tile).is_err());
        if is_renumbered {
            tiles = used.values().copied().collect();
            if tiles.len() > Cell::MAX_TILES.into() {
                refuse!(
                    "the map uses {} different tiles, and a map holds {} tiles",
                    tiles.len(),
                    Cell::MAX_TILES
                );
            }
            remarks.warn(format!(
                "a map holds {} tiles, so only those in use were kept, with new numbers",
                Cell::MAX_TILES
            ));
        }

        let mut hits = Hits {
            grid,
            cells: vec![false; size],
        };
        layers
            .hit_tiles
            .iter()
            .for_each(|(chunks, offset)| hits.add_tiles(chunks, *offset));
        layers
            .hit_objects
            .iter()
            .for_each(|&(area, offset)| hits.add_object(area, offset));
        let mut cells = vec![Cell::EMPTY; size * layers.shown.len()];
        for (cells, (title, chunks)) in cells.chunks_mut(size).zip(&layers.shown) {
            let (mut has_strays, mut has_turns) = (false, false);
            for (place, mut gid) in chunks.iter().flat_map(|chunk| chunk.tiles()) {
                let place = [0, 1].map(|axis| place[axis] - grid.origin[axis]);
                if (0..2).any(|axis| !(0..grid.size[axis]).contains(&place[axis])) {
                    has_strays = true;
                    continue;
                }
                if grid.name == "hexagonal" && gid != gid.unturned() {
                    (has_turns, gid) = (true, gid.unturned());
                }
                let (tile, flips) = (used[&gid.id()], gid.flips());
                let number = tiles.partition_point(|&other| other < tile) as u16;
                cells[(place[1] * grid.size[0] + place[0]) as usize] =
                    Cell::new(number).flipped(flips[0], flips[1], flips[2]);
                hits.add_shapes(&sets[tile.0], tile.1, flips, place);
            }
            if has_strays {
                remarks.warn(format!(
                    "the layer {title} has tiles outside the map, which were left out"
                ));
            }
            if has_turns {
                remarks.warn(format!(
                    "the layer {title} loses its tiles' rotations by 60 and 120 degrees"
                ));
            }
        }
        let map = TileMap {
            width: grid.size[0] as u32,
            height: grid.size[1] as u32,
            cells: cells.into(),
            hits: hits.cells.into(),
        };
        Ok(Self {
            map,
            tiles,
            is_used,
            is_renumbered,
        })
    }
}

/// The visible layers' tiles, by their global ids.
fn tiles_in_use(layers: &Layers, sets: &[Set]) -> Result<BTreeMap<u32, TileId>, Error> {
    let mut used = BTreeMap::new();
    for (title, chunks) in &layers.shown {
        for ([column, row], gid) in chunks.iter().flat_map(|chunk| chunk.tiles()) {
            if let std::collections::btree_map::Entry::Vacant(entry) = used.entry(gid.id()) {
                let placed = |cause| {
                    Error::new(format!(
                        "layer {title}, column {column}, row {row}: {cause}"
                    ))
                };
                entry.insert(tileset::find(sets, gid.id()).map_err(placed)?);
            }
        }
    }
    Ok(used)
}

fn warn_of_animations(used: &BTreeMap<u32, TileId>, sets: &[Set], remarks: &mut Remarks) {
    let is_animated = |&(set, id): &TileId| sets[set].animated.contains(&id);
    let animated: Vec<TileId> = used.values().copied().filter(is_animated).collect();
    for tiles in animated.chunk_by(|one, other| one.0 == other.0) {
        let (set, id) = tiles[0];
        let others = match tiles.len() - 1 {
            0 => String::new(),
            count => format!(", as are those of {count} more"),
        };
        remarks.warn(format!(
            "the animation of tile {id} in the tileset {} is left out{others}",
            sets[set].title
        ));
    }
}
