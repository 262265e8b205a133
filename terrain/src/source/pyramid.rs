//! Web Mercator tiles at several zooms.

use std::f64::consts::{PI, TAU};
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{DVec2, I64Vec2, UVec2};

use super::blend::{self, Layers};
use super::raster::{self, Block, Raster};
use super::texel::{Texel, premultiplied};
use super::{Area, Cache, ColorSource, Coverage, HeightSource, Planet, SourceError};
use crate::import::part;
use crate::planet::longitude_near;
use crate::{Cause, Encoding, Georeference, crs::Crs, georeference::north_up};

/// The finest zoom that a server is asked for: for heights, as the Terrain Tiles have it, and for pictures.
const SERVERS_FINEST: [u8; 2] = [15, 18];
/// No planet's land lies outside this, in metres.
const PLAUSIBLE: RangeInclusive<f32> = -12_000.0..=22_000.0;

/// The tiles that exist at one zoom.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TileRange {
    /// At 0, one tile covers the world.
    pub zoom: u8,
    /// From the west.
    pub columns: RangeInclusive<u32>,
    /// From the north.
    pub rows: RangeInclusive<u32>,
    /// How many of them there are.
    pub count: u64,
    /// The column and row of one of them.
    pub example: [u32; 2],
}

impl TileRange {
    /// A range with these fields.
    pub fn new(
        zoom: u8,
        [columns, rows]: [RangeInclusive<u32>; 2],
        count: u64,
        example: [u32; 2],
    ) -> Self {
        Self {
            zoom,
            columns,
            rows,
            count,
            example,
        }
    }

    fn corners(&self) -> [I64Vec2; 2] {
        [
            [self.columns.start(), self.rows.start()],
            [self.columns.end(), self.rows.end()],
        ]
        .map(|tile| tile.map(|&index| index.into()).into())
    }
}

/// Where the pictures of a pyramid's tiles come from: PNG, WebP or JPEG files.
pub trait TileStore: Send + Sync {
    /// For messages.
    fn name(&self) -> &str;
    /// What exists, coarsest first; empty for a server, which cannot be listed.
    fn ranges(&self) -> Vec<TileRange>;
    /// A tile's file, if there is one. Rows count from the north.
    fn tile(&self, zoom: u8, column: u32, row: u32) -> Result<Option<Vec<u8>>, SourceError>;
    /// Hears of a tile that could not be decoded, so as not to keep it.
    fn reject(&self, _zoom: u8, _column: u32, _row: u32) {}
}

/// From a tile's pixels to its heights or colours.
type Decoder<T> = Box<dyn Fn(&[[u8; 4]]) -> Arc<[T]> + Send + Sync>;

struct Tiles<T> {
    store: Box<dyn TileStore>,
    ranges: Vec<TileRange>,
    finest: u8,
    /// Of a tile, in pixels.
    side: usize,
    decode: Decoder<T>,
    cache: Cache<(u8, I64Vec2), Block<T>>,
}

/// A tile's pixels and their side.
type Pixels = (Vec<[u8; 4]>, usize);

fn read_tile(
    store: &dyn TileStore,
    zoom: u8,
    [column, row]: [u32; 2],
) -> Result<Option<Pixels>, SourceError> {
    let Some(bytes) = store.tile(zoom, column, row)? else {
        return Ok(None);
    };
    let tile = part::decode_tile(&bytes).map_err(|cause| {
        store.reject(zoom, column, row);
        SourceError::new(format_args!(
            "{}: tile {zoom}/{column}/{row}: {cause}",
            store.name()
        ))
    });
    tile.map(Some)
}

/// From 0 to 1 across the world, from its north-western corner.
fn mercator(latitude: f64, longitude: f64) -> DVec2 {
    DVec2::new(
        longitude / 360.0 + 0.5,
        0.5 - latitude.to_radians().tan().asinh() / TAU,
    )
}

/// Some tile, from which to learn what they are like. A server's is one that lies `near` a latitude and longitude.
fn example(store: &dyn TileStore, near: (f64, f64), finest: u8) -> Result<Pixels, SourceError> {
    let listed = store
        .ranges()
        .pop()
        .map(|range| (range.zoom, range.example));
    let share =
        mercator(near.0, longitude_near(near.1, 0.0)).clamp(DVec2::ZERO, DVec2::splat(1.0 - 1e-9));
    // First those that a view needs anyway.
    let zooms = (0..=10)
        .rev()
        .chain(11..=finest)
        .filter(|_| listed.is_none());
    for (zoom, tile) in listed
        .into_iter()
        .chain(zooms.map(|zoom| (zoom, (share * f64::from(1 << zoom)).as_uvec2().into())))
    {
        if let Some(tile) = read_tile(store, zoom, tile)? {
            return Ok(tile);
        }
    }
    let (name, (latitude, longitude)) = (store.name(), near);
    Err(SourceError::new(format_args!(
        "{name}: there is no tile at any zoom for latitude {latitude:.3}, longitude {longitude:.3}; check the address and the place"
    )))
}

impl<T: Texel> Tiles<T> {
    fn new(
        store: Box<dyn TileStore>,
        side: usize,
        finest: u8,
        memory: u64,
        decode: Decoder<T>,
    ) -> Self {
        let ranges = store.ranges();
        let finest = ranges.last().map_or(finest, |range| range.zoom).min(30);
        Self {
            store,
            ranges,
            finest,
            side,
            decode,
            cache: Cache::new(memory),
        }
    }

    fn pixel_size(&self, latitude: f64) -> f64 {
        TAU * Planet::EARTH.radius * latitude.clamp(-85.0, 85.0).to_radians().cos()
            / (self.side << self.finest) as f64
    }

    fn load(&self, zoom: u8, tile: I64Vec2) -> Result<Block<T>, SourceError> {
        // The first listed zoom from this one on.
        let range = self.ranges.iter().find(|range| range.zoom >= zoom);
        if let Some(range) = range {
            let [first, last] = range.corners().map(|corner| corner >> (range.zoom - zoom));
            if tile.clamp(first, last) != tile {
                return Ok(None);
            } else if range.zoom > zoom {
                return self.halved((self.finest - zoom).into(), tile);
            }
        }
        let Some((pixels, side)) = read_tile(&*self.store, zoom, tile.as_uvec2().into())? else {
            return Ok(None);
        };
        if side != self.side {
            let (name, usual) = (self.store.name(), self.side);
            return Err(SourceError::new(format_args!(
                "{name}: tile {zoom}/{}/{} is {side} pixels wide, and others are {usual}",
                tile.x, tile.y
            )));
        }
        Ok(Some((self.decode)(&pixels)))
    }

    /// The zooms that may show in an area, from the one that suits it.
    fn layers(&self, area: &Area) -> Zooms<'_, T> {
        let pixel_size = self.pixel_size(area.reference().0);
        Zooms {
            tiles: self,
            pixel_size,
            first: raster::level_for(area, pixel_size).min(self.finest.into()),
        }
    }
}

impl<T: Texel> Raster<T> for Tiles<T> {
    fn block_side(&self) -> usize {
        self.side
    }

    fn pixel_at(&self, area: &Area, cell: DVec2) -> Option<DVec2> {
        let (latitude, longitude) = area.lat_lon(cell)?;
        Some(mercator(latitude.clamp(-89.9, 89.9), longitude) * (self.side << self.finest) as f64)
    }

    fn block(&self, level: u32, place: I64Vec2) -> Result<Block<T>, SourceError> {
        let zoom = self.finest - level as u8;
        if !(0..1 << zoom).contains(&place.y) {
            return Ok(None);
        }
        let tile = place.with_x(place.x.rem_euclid(1 << zoom));
        self.cache.get_or_make((zoom, tile), || {
            let block = self.load(zoom, tile)?;
            let bytes = block.as_deref().map_or(0, size_of_val);
            Ok((block, bytes as u64))
        })
    }
}

struct Zooms<'a, T> {
    tiles: &'a Tiles<T>,
    /// Of the finest zoom.
    pixel_size: f64,
    first: u32,
}

impl<T: Texel> Layers<T> for Zooms<'_, T> {
    fn cell_size(&self, layer: usize) -> Option<f64> {
        let (level, coarsest) = (
            self.first + layer as u32,
            self.tiles.ranges.first().map_or(0, |range| range.zoom),
        );
        (layer == 0 || level + u32::from(coarsest) <= self.tiles.finest.into())
            .then(|| self.pixel_size * f64::from(1 << level))
    }

    fn resample(&self, layer: usize, area: &Area) -> Result<Option<Vec<T>>, SourceError> {
        raster::resample(self.tiles, self.first + layer as u32, area)
    }
}

/// Heights that are packed into the colours of tiles. Where a tile is missing, a coarser zoom stands in.
pub struct Pyramid {
    tiles: Tiles<f32>,
    encoding: Encoding,
}

impl Pyramid {
    /// Reads one tile, for its size and, without an `encoding`, for the one that gives plausible heights. A
    /// server's is one `near` this latitude and longitude. At most `memory` bytes of tiles are kept.
    pub fn new(
        store: Box<dyn TileStore>,
        encoding: Option<Encoding>,
        near: (f64, f64),
        memory: u64,
    ) -> Result<Self, SourceError> {
        let (pixels, side) = example(&*store, near, SERVERS_FINEST[0])?;
        let is_plausible = |encoding: &Encoding| {
            let heights = pixels.iter().map(|&pixel| encoding.decode(pixel));
            heights
                .filter(|height| !height.is_nan() && !PLAUSIBLE.contains(height))
                .count()
                <= pixels.len() / 100
        };
        let fitting: Vec<_> = [Encoding::Terrarium, Encoding::TerrainRgb]
            .into_iter()
            .filter(is_plausible)
            .collect();
        let encoding = match (encoding, &fitting[..]) {
            (Some(given), fitting) if fitting.contains(&given) || fitting.is_empty() => given,
            (None, &[only]) => only,
            (given, _) => {
                let (problem, cause) = match given {
                    Some(_) => (
                        "the encoding gives heights that no planet has",
                        Cause::EncodingWrong,
                    ),
                    None => (
                        "neither its metadata nor its colours tell how heights are packed into them",
                        Cause::EncodingMissing,
                    ),
                };
                return Err(SourceError {
                    message: format!("{}: {problem}", store.name()),
                    cause: Some(cause),
                });
            }
        };
        let decode = Box::new(move |pixels: &[[u8; 4]]| {
            pixels.iter().map(|&pixel| encoding.decode(pixel)).collect()
        });
        Ok(Self {
            tiles: Tiles::new(store, side, SERVERS_FINEST[0], memory, decode),
            encoding,
        })
    }

    /// How its heights are packed.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// Where it has tiles. Coarse ones are often mostly empty, so this is for the finest zoom that has most tiles.
    pub fn coverage(&self) -> Coverage {
        let Tiles {
            ranges,
            finest,
            side,
            ..
        } = &self.tiles;
        let world = TileRange::new(0, [0..=0, 0..=0], 1, [0, 0]);
        let range = ranges
            .iter()
            .max_by_key(|range| range.count)
            .unwrap_or(&world);
        let ([first, last], half) = (range.corners(), PI * Planet::EARTH.radius);
        let (tiles, tile_size) = (
            (last - first + 1).as_dvec2(),
            2.0 * half / f64::from(1 << range.zoom.min(*finest)),
        );
        let north_west = (first.as_dvec2() * tile_size - half) * DVec2::new(1.0, -1.0);
        let pixels = (side << (finest - range.zoom.min(*finest))) as f64;
        let grid = Georeference::new(
            Crs::web_mercator(),
            north_up(north_west, DVec2::splat(tile_size / pixels)),
            tiles * pixels,
        );
        let parts = ranges.iter().map(|range| {
            let [first, last] = range.corners();
            let (size, zoom) = ((last - first + 1).as_uvec2(), range.zoom);
            let missing = size
                .as_u64vec2()
                .element_product()
                .saturating_sub(range.count);
            let UVec2 { x, y } = size;
            format!(
                "zoom {zoom}: {} tiles in {x} x {y}, {missing} missing",
                range.count
            )
        });
        Coverage {
            bounds: grid.bounds(),
            parts: parts.collect(),
            gaps: Vec::new(),
            grid,
        }
    }
}

impl HeightSource for Pyramid {
    fn cell_size(&self, latitude: f64) -> f64 {
        self.tiles.pixel_size(latitude)
    }

    fn planet(&self) -> Option<Planet> {
        Some(Planet::EARTH)
    }

    /// Not where coarse zooms have to be made from many fine tiles.
    fn has_overviews(&self) -> bool {
        self.tiles
            .ranges
            .first()
            .is_none_or(|range| range.count <= 64)
    }

    fn heights(&self, area: &Area, heights: &mut [f32]) -> Result<(), SourceError> {
        blend::heights(&self.tiles.layers(area), area, heights)
    }
}

/// Tiles of colours, such as satellite pictures.
pub struct ColorPyramid(Tiles<[u8; 4]>);

impl ColorPyramid {
    /// As [`Pyramid::new`].
    pub fn new(
        store: Box<dyn TileStore>,
        near: (f64, f64),
        memory: u64,
    ) -> Result<Self, SourceError> {
        let (_, side) = example(&*store, near, SERVERS_FINEST[1])?;
        Ok(Self(Tiles::new(
            store,
            side,
            SERVERS_FINEST[1],
            memory,
            Box::new(|pixels| pixels.iter().copied().map(premultiplied).collect()),
        )))
    }
}

impl ColorSource for ColorPyramid {
    fn cell_size(&self, latitude: f64) -> f64 {
        self.0.pixel_size(latitude)
    }

    fn colors(&self, area: &Area, colors: &mut [[u8; 4]]) -> Result<(), SourceError> {
        blend::colors(&self.0.layers(area), area, colors)
    }
}

impl fmt::Debug for Pyramid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Pyramid")
            .field(&self.tiles.store.name())
            .finish()
    }
}

impl fmt::Debug for ColorPyramid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("ColorPyramid")
            .field(&self.0.store.name())
            .finish()
    }
}
