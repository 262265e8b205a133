//! Maps drawn in Tiled.

mod cells;
mod data;
mod document;
mod element;
mod files;
mod grid;
mod hits;
#[cfg(feature = "tiled-json")]
mod json;
mod layers;
mod map;
mod paint;
mod recut;
mod shape;
mod tileset;
mod xml;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

pub(crate) use document::is_tiled;
pub use map::TiledMap;

use super::{Remarks, read_file};
use crate::error::refuse;
use crate::{Error, TileMap, Tileset};

impl TiledMap {
    /// Reads a map, and the tilesets and templates that it names. `notes` gets a line for each thing that is left out.
    pub fn open(path: impl AsRef<Path>, notes: &mut Vec<String>) -> Result<Self, Error> {
        let path = path.as_ref();
        read_file(path, |bytes| Self::decode(path, bytes, notes))
    }

    /// The files that a map is made of, as far as it can be read. A change to one of them may repair the map.
    pub fn files_of(path: &Path) -> Vec<PathBuf> {
        let mut files = files::Files::default();
        let _ = read_file(path, |bytes| {
            Self::parse(path, bytes, &mut Vec::new(), &mut files)
        });
        files.names
    }

    pub(crate) fn decode(
        path: &Path,
        bytes: &[u8],
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        Self::parse(path, bytes, notes, &mut files::Files::default())
    }

    fn parse(
        path: &Path,
        bytes: &[u8],
        notes: &mut Vec<String>,
        files: &mut files::Files,
    ) -> Result<Self, Error> {
        files.add(path);
        let (map, mut remarks) = (document::parse(bytes, "map")?, Remarks::default());
        let sets = tileset::read_all(&map, path, files, &mut remarks)?;
        let layers = layers::Layers::read(&map, path, files, &mut remarks)?;
        let grid = grid::Grid::read(&map, layers.bounds())?;
        let cells = cells::Cells::new(&layers, &grid, &sets, &mut remarks)?;
        if map.get("backgroundcolor").is_some() {
            remarks.warn("the map's background colour is left out".into());
        }
        if grid.name == "oblique" {
            remarks.warn("the map is oblique, and loses its skew".into());
        }
        if matches!(grid.orientation, grid::Orientation::Staggered { .. })
            && !layers.hit_objects.is_empty()
        {
            remarks.warn(format!(
                "the map is {}, so its rectangles block to within a cell",
                grid.name
            ));
        }
        if grid.origin != [0; 2] {
            let [column, row] = grid.origin;
            remarks.note(format!(
                "the map is infinite, and its first cell is Tiled's column {column}, row {row}"
            ));
        }
        notes.append(&mut remarks.notes);
        Ok(Self {
            grid,
            sets,
            cells,
            files: files.names.clone(),
            warnings: remarks.warnings,
        })
    }

    /// The layers and the hit data, cell for cell. Tiles are numbered through the map's tilesets in order.
    pub fn map(&self) -> &TileMap<'static> {
        &self.cells.map
    }

    /// Every file that the map is made of: itself, its tilesets, their pictures and its templates.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    /// Those notes of [`open`](Self::open) and [`draw`](Self::draw) that tell of a picture or hit data unlike Tiled's.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Reads the tilesets' pictures into one tileset for [`map`](Self::map). `notes` gets a line if their
    /// colours had to change, or if the map needs [`draw`](Self::draw) to look as it does in Tiled.
    pub fn tileset(&self, notes: &mut Vec<String>) -> Result<Tileset<'static>, Error> {
        notes.extend(self.misfits());
        paint::paint(self, &mut self.map().clone(), &[], notes)
    }

    /// The map and its tiles as Tiled draws them. Where the map is not orthogonal, or tiles have an offset
    /// or another size than its cells, it is cut again on a square grid, into new tiles.
    pub fn draw(
        &mut self,
        notes: &mut Vec<String>,
    ) -> Result<(TileMap<'static>, Tileset<'static>), Error> {
        let misfits = self.misfits();
        let recut = if misfits.is_empty() {
            None
        } else {
            self.recut()
        };
        let warnings = match &recut {
            None => misfits,
            Some(_) if self.grid.is_orthogonal() => {
                notes.push("tiles with an offset or another size than the cells were cut again on the map's grid".into());
                Vec::new()
            }
            Some((map, _)) => vec![format!(
                "the map is {}, so its picture and hit data were cut again on a square grid of {}x{} cells",
                self.grid.name, map.width, map.height
            )],
        };
        self.warn(warnings, notes);
        let (mut map, overlaps) = recut.unwrap_or_else(|| (self.map().clone(), Vec::new()));
        let tileset = paint::paint(self, &mut map, &overlaps, notes)?;
        Ok((map, tileset))
    }

    /// The map for tiles that come from elsewhere, so that their numbers have to hold.
    pub(crate) fn bare_map(&mut self, notes: &mut Vec<String>) -> Result<TileMap<'static>, Error> {
        if self.cells.is_renumbered {
            refuse!(
                "a map holds {} tiles, and this one uses later ones; write .rs or .h with the map's own tilesets",
                crate::Cell::MAX_TILES
            );
        }
        self.warn(self.misfits(), notes);
        Ok(self.map().clone())
    }

    fn warn(&mut self, warnings: Vec<String>, notes: &mut Vec<String>) {
        notes.extend_from_slice(&warnings);
        self.warnings.extend(warnings);
    }

    /// What is lost if each tile is shown in one square cell.
    fn misfits(&self) -> Vec<String> {
        let mut lines = BTreeSet::new();
        if !self.grid.is_orthogonal() {
            lines.insert(format!(
                "the map is {}, but its cells are shown on a square grid",
                self.grid.name
            ));
        }
        let cells: HashSet<_> = self
            .map()
            .cells
            .chunk_by(PartialEq::eq)
            .map(|run| run[0])
            .collect();
        let [width, height] = self.grid.cell;
        for piece in cells.into_iter().filter_map(|cell| self.piece(cell)) {
            let set = &self.sets[self.cells.tiles[piece.tile.tile().unwrap_or(0)].0];
            if set.offset != [0; 2] {
                lines.insert(format!("the tileset {} loses its offset", set.title));
            }
            if piece.tile.flips()[2] && width != height {
                lines.insert(format!(
                    "the tileset {} loses its rotations, since the cells are not square",
                    set.title
                ));
            } else if piece.size != self.grid.cell {
                lines.insert(format!("the tileset {} has tiles of another size, which get one cell of {width}x{height} each", set.title));
            }
        }
        lines.into_iter().collect()
    }
}
