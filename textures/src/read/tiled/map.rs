//! What a Tiled map holds once it is read.

use std::path::PathBuf;

use super::{cells::Cells, grid::Grid, tileset::Set};

/// A Tiled map, in XML or JSON: its visible tile layers with groups flattened, and hit data from the
/// layers named `hit` or `collision` and from its tiles' collision shapes.
#[derive(Debug)]
pub struct TiledMap {
    pub(super) grid: Grid,
    pub(super) sets: Vec<Set>,
    pub(super) cells: Cells,
    /// The map first.
    pub(super) files: Vec<PathBuf>,
    pub(super) warnings: Vec<String>,
}
