//! The bytes of map tiles, from folders, PMTiles, MBTiles and tile servers.
//!
//! Tiles are numbered as on web maps: `x` from the west, `y` from the north, and 2<sup>zoom</sup>
//! of each. Decoding them is left to the caller.
//!
//! ```no_run
//! let tiles = skyridge_tiles::Tiles::open("alps.pmtiles".as_ref())?;
//! for level in tiles.zooms() {
//!     let [x, y] = level.example;
//!     let bytes = tiles.get(level.zoom, x, y)?.unwrap_or_default();
//!     println!("zoom {}: {} tiles, one of {} bytes", level.zoom, level.count, bytes.len());
//! }
//! # Ok::<(), skyridge_tiles::Error>(())
//! ```

#![warn(missing_debug_implementations)]

#[cfg(any(
    feature = "network",
    all(target_family = "wasm", target_os = "unknown")
))]
mod address;
#[cfg(all(
    not(feature = "network"),
    target_family = "wasm",
    target_os = "unknown"
))]
mod browser;
mod error;
mod folder;
#[cfg(feature = "mbtiles")]
mod mbtiles;
mod metadata;
#[cfg(feature = "network")]
mod network;
mod options;
#[cfg(any(
    feature = "network",
    all(target_family = "wasm", target_os = "unknown")
))]
mod outcome;
#[cfg(any(
    feature = "network",
    all(target_family = "wasm", target_os = "unknown")
))]
mod picture;
mod pmtiles;
mod scheme;
mod source;
mod tile;
mod zoom;

use std::path::Path;

pub use error::Error;
pub use options::NetworkOptions;
use source::Pyramid;
use tile::Tile;
pub use zoom::Zoom;

/// The public Terrain Tiles on AWS: Terrarium, zooms 0 to 15, with sea beds.
pub const EARTH_ADDRESS: &str =
    "https://s3.amazonaws.com/elevation-tiles-prod/terrarium/{z}/{x}/{y}.png";

/// The credit to show with the tiles at [`EARTH_ADDRESS`].
pub const EARTH_ATTRIBUTION: &str = "Terrain Tiles: Mapzen, USGS, NOAA, Copernicus EU-DEM and \
    others (github.com/tilezen/joerd/blob/master/docs/attribution.md)";

/// A tile pyramid, on disk or on a server. Many threads can read it at once.
#[derive(Debug)]
pub struct Tiles {
    name: String,
    pyramid: Pyramid,
}

impl Tiles {
    /// Whether this is a `.pmtiles` or `.mbtiles` name, or a folder that has
    /// `{z}/{x}/{y}.png`, `.webp`, `.jpg` or `.jpeg`. It stops at the first tile.
    pub fn is_pyramid(path: &Path) -> bool {
        has_extension(path, "pmtiles") || has_extension(path, "mbtiles") || folder::has_tiles(path)
    }

    /// Whether the text starts with `http://` or `https://`, in any letter case.
    pub fn is_address(text: &str) -> bool {
        scheme::is_http(text)
    }

    /// Opens a tile folder, PMTiles or MBTiles, and lists its tiles. It never uses the network.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        if Self::is_address(&name) {
            // Not named, since it may have a key.
            return Err(Error::new("the tile address", "is not a file or a folder"));
        }
        let pyramid = open_pyramid(path).map_err(|cause| Error::new(&name, cause))?;
        if pyramid.zooms.is_empty() {
            return Err(Error::new(&name, "has no tiles"));
        }
        Ok(Self { name, pyramid })
    }

    /// A tile server, by an address with `{z}`, `{x}`, and `{y}` or `{-y}`. It makes no request.
    ///
    /// Offline, it fails if the cache has nothing from this address.
    pub fn at_address(template: &str, options: &NetworkOptions) -> Result<Self, Error> {
        #[cfg(feature = "network")]
        return network::open(template, options, Default::default())
            .map(|(name, pyramid)| Self { name, pyramid });
        #[cfg(all(
            not(feature = "network"),
            target_family = "wasm",
            target_os = "unknown"
        ))]
        {
            let _ = options;
            browser::open(template).map(|(name, pyramid)| Self { name, pyramid })
        }
        #[cfg(not(any(
            feature = "network",
            all(target_family = "wasm", target_os = "unknown")
        )))]
        {
            let _ = (template, options);
            Err(Error::new(
                "the tile address",
                "needs a build with the `network` feature",
            ))
        }
    }

    /// A tile's bytes, with `y` counted from the north. `None` is a tile that does not exist or,
    /// offline, one that is not in the cache.
    pub fn get(&self, zoom: u8, x: u32, y: u32) -> Result<Option<Vec<u8>>, Error> {
        let Some(tile) = Tile::new(zoom, x, y) else {
            return Ok(None);
        };
        self.pyramid
            .source
            .get(tile)
            .map_err(|cause| Error::new(&self.name, cause))
    }

    /// Drops from the cache a tile that would not decode. A pyramid on disk is never changed.
    pub fn forget(&self, zoom: u8, x: u32, y: u32) {
        if let Some(tile) = Tile::new(zoom, x, y) {
            self.pyramid.source.forget(tile);
        }
    }

    /// The zooms that have tiles, coarsest first, whatever the metadata claims. Empty for a server.
    pub fn zooms(&self) -> &[Zoom] {
        &self.pyramid.zooms
    }

    /// The path, or the address without its keys.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `tile folder`, `PMTiles`, `MBTiles` or `tile server`.
    pub fn format(&self) -> &'static str {
        self.pyramid.format
    }

    /// The metadata's `encoding` in lower case, such as `terrarium` or `mapbox`.
    pub fn encoding(&self) -> Option<&str> {
        self.pyramid.metadata.encoding.as_deref()
    }

    /// The metadata's `attribution`, as plain text on one line.
    pub fn attribution(&self) -> Option<&str> {
        self.pyramid.metadata.attribution.as_deref()
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

fn open_pyramid(path: &Path) -> error::Result<Pyramid> {
    let found = skyridge_system::metadata(path)?;
    if found.is_dir() {
        folder::open(path)
    } else if found.is_file() && has_extension(path, "pmtiles") {
        pmtiles::open(path)
    } else if found.is_file() && has_extension(path, "mbtiles") {
        #[cfg(feature = "mbtiles")]
        return mbtiles::open(path);
        #[cfg(not(feature = "mbtiles"))]
        Err("needs a build with the `mbtiles` feature".into())
    } else {
        Err("is not a tile folder, a .pmtiles file or an .mbtiles file".into())
    }
}
