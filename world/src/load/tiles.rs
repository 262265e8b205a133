//! Tile folders, archives and servers, as a pyramid's store.

use std::path::Path;

use skyridge_terrain::source::{SourceError, TileRange, TileStore};
use skyridge_tiles::{NetworkOptions, Tiles};

use crate::description::{Description, address_in};

pub(super) struct Store(pub Tiles);

impl Store {
    pub fn open(path: &Path, description: &Description) -> Result<Self, SourceError> {
        let mut options = NetworkOptions::default();
        (options.cache, options.offline) = (description.cache.clone(), description.offline);
        let tiles = address_in(path).map_or_else(
            || Tiles::open(path),
            |address| Tiles::at_address(address, &options),
        );
        tiles.map(Self).map_err(SourceError::new)
    }
}

impl TileStore for Store {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn ranges(&self) -> Vec<TileRange> {
        let zooms = self.0.zooms().iter().cloned();
        zooms
            .map(|zoom| {
                TileRange::new(
                    zoom.zoom,
                    [zoom.columns, zoom.rows],
                    zoom.count,
                    zoom.example,
                )
            })
            .collect()
    }

    fn tile(&self, zoom: u8, column: u32, row: u32) -> Result<Option<Vec<u8>>, SourceError> {
        self.0.get(zoom, column, row).map_err(SourceError::new)
    }

    fn reject(&self, zoom: u8, column: u32, row: u32) {
        self.0.forget(zoom, column, row);
    }
}
