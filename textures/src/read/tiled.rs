//! Maps drawn in Tiled.

use std::io::Cursor;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use tiled::{LayerType, ObjectShape};

use super::{decode_art, read_file};
use crate::error::refuse;
use crate::{Cell, Error, Picture, Pixels, TileMap, Tileset};

/// Of all layers together.
const MAX_CELLS: u64 = 1 << 26;

/// A Tiled `.tmx` map: its visible tile layers with groups flattened, and hit data from the layers
/// named `hit` or `collision`.
#[derive(Debug)]
pub struct TiledMap {
    map: TileMap<'static>,
    document: tiled::Map,
    /// The map and its external tilesets.
    files: Vec<PathBuf>,
    /// Tilesets that were not found. Each stands in as its picture, cut on the map's grid.
    missing: Vec<PathBuf>,
}

impl TiledMap {
    /// Reads a map and the `.tsx` files that it names. `notes` gets a line for each thing that is left out.
    pub fn open(path: impl AsRef<Path>, notes: &mut Vec<String>) -> Result<Self, Error> {
        let path = path.as_ref();
        read_file(path, |bytes| Self::decode(path, bytes, notes))
    }

    /// The files that a map is made of, as far as it can be read. A change to one of them may repair the map.
    pub fn files_of(path: &Path) -> Vec<PathBuf> {
        let mut read = Vec::new();
        let decode = |bytes: &[u8]| Self::guarded(path, bytes, &mut Vec::new(), &mut read);
        match read_file(path, decode) {
            Ok(map) => map.files().map(Path::to_owned).collect(),
            Err(_) => read,
        }
    }

    pub(crate) fn decode(
        path: &Path,
        bytes: &[u8],
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        Self::guarded(path, bytes, notes, &mut Vec::new())
    }

    fn guarded(
        path: &Path,
        bytes: &[u8],
        notes: &mut Vec<String>,
        read: &mut Vec<PathBuf>,
    ) -> Result<Self, Error> {
        // `tiled` indexes a layer's data, and divides by a tileset's sizes, without checking them.
        panic::catch_unwind(AssertUnwindSafe(|| Self::parse(path, bytes, notes, read)))
            .unwrap_or_else(|_| {
                Err(Error::damaged(
                    "Tiled map",
                    "a layer has too few cells, or a tileset an impossible size",
                ))
            })
    }

    fn parse(
        path: &Path,
        bytes: &[u8],
        notes: &mut Vec<String>,
        read: &mut Vec<PathBuf>,
    ) -> Result<Self, Error> {
        read.push(path.into());
        let mut loader = tiled::Loader::with_reader(Files {
            map: Some(bytes),
            read,
            missing: Vec::new(),
        });
        let document = loader.load_tmx_map(path).map_err(|cause| match cause {
            tiled::Error::ResourceLoadingError { err, .. } => Error::new(format!("its tileset {err}")),
            tiled::Error::InvalidEncodingFormat { .. } => {
                Error::new("its tile layer format is not supported; in Tiled's map properties choose CSV, or Base64 with zlib")
            }
            cause => Error::damaged("Tiled map", cause),
        })?;
        if document.orientation != tiled::Orientation::Orthogonal {
            refuse!(
                "the map is {}, and only orthogonal maps are supported",
                document.orientation
            );
        }
        if document.infinite() {
            refuse!("the map is infinite; untick Infinite in Tiled's map properties");
        }
        let (width, height) = (document.width, document.height);
        if ![width, height, document.tile_width, document.tile_height]
            .iter()
            .all(|side| (1..=4096).contains(side))
        {
            refuse!(
                "the map is {width}x{height} cells of {}x{}, and the limits for both are 1 to 4,096 a side",
                document.tile_width,
                document.tile_height
            );
        }
        let Files {
            read: files,
            missing,
            ..
        } = loader.into_inner().1;
        for file in &missing {
            notes.push(format!(
                "{} is missing, so its tiles are cut from {}",
                file.display(),
                file.with_extension("png").display()
            ));
        }
        let hits = vec![false; (width * height) as usize];
        let map = TileMap {
            width,
            height,
            cells: Vec::new().into(),
            hits: hits.into(),
        };
        let mut flattener = Flattener {
            map,
            first_tiles: vec![0],
            notes,
        };
        for tileset in document.tilesets() {
            let mut count = tileset.tilecount;
            if missing.contains(&tileset.source) {
                let sheet = read_file(&tileset.source.with_extension("png"), decode_art)?;
                count =
                    (sheet.width() / document.tile_width) * (sheet.height() / document.tile_height);
            }
            flattener
                .first_tiles
                .push(flattener.first_tiles.last().unwrap_or(&0) + u64::from(count));
        }
        document
            .layers()
            .try_for_each(|layer| flattener.add(layer, true, false))?;
        Ok(Self {
            map: flattener.map,
            document,
            files: files.clone(),
            missing,
        })
    }

    /// The layers and the hit data. Tiles are numbered through the map's tilesets in order.
    pub fn map(&self) -> &TileMap<'static> {
        &self.map
    }

    /// Every file that the map is made of: itself, its tilesets and their pictures.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let pictures = self
            .document
            .tilesets()
            .iter()
            .filter_map(|tileset| Some(&tileset.image.as_ref()?.source));
        self.files.iter().chain(pictures).map(PathBuf::as_path)
    }

    /// Reads the tilesets' pictures into one tileset. `notes` gets a line if their colours had to change.
    pub fn tileset(&self, notes: &mut Vec<String>) -> Result<Tileset<'static>, Error> {
        let strips = self
            .document
            .tilesets()
            .iter()
            .map(|tileset| self.strip(tileset));
        let mut strips = strips.collect::<Result<Vec<_>, _>>()?;
        let tile = [self.document.tile_width, self.document.tile_height];
        let strip = match strips.len() {
            0 => return Err(Error::new("the map has no tileset").in_file(&self.document.source)),
            1 => strips.remove(0),
            _ => Picture::from_rgba(
                tile[0],
                strips.iter().map(Picture::height).sum(),
                strips.iter().flat_map(Picture::to_rgba).collect(),
            )?,
        };
        Tileset::from_sheet(&strip, tile, notes)
    }

    /// A tileset's tiles, one below the other.
    fn strip(&self, tileset: &tiled::Tileset) -> Result<Picture, Error> {
        let (width, height) = (self.document.tile_width, self.document.tile_height);
        let is_missing = self.missing.contains(&tileset.source);
        let fits = is_missing || (tileset.tile_width, tileset.tile_height) == (width, height);
        let Some(image) = tileset.image.as_ref().filter(|_| fits) else {
            let problem = format!(
                "the tileset {:?} is not one picture of {width}x{height} tiles, the size of the map's cells",
                tileset.name
            );
            return Err(Error::new(problem).in_file(&tileset.source));
        };
        read_file(&image.source, |bytes| {
            let mut sheet = decode_art(bytes)?;
            if let Some(key) = image.transparent_colour {
                sheet = sheet.with_color_key([key.red, key.green, key.blue]);
            }
            let (mut columns, mut count) = (tileset.columns, tileset.tilecount);
            if is_missing {
                columns = sheet.width() / width;
                count = columns * (sheet.height() / height);
            }
            let mut offsets = Vec::new();
            for tile in 0..count {
                let edge = |cell: u32, side: u32| {
                    u64::from(tileset.margin)
                        + u64::from(cell) * (u64::from(side) + u64::from(tileset.spacing))
                };
                let left = edge(tile % columns.max(1), width);
                let top = edge(tile / columns.max(1), height);
                if left + u64::from(width) > sheet.width().into()
                    || top + u64::from(height) > sheet.height().into()
                {
                    refuse!(
                        "the picture is {}x{}, too small for tile {tile} of the tileset {:?}",
                        sheet.width(),
                        sheet.height(),
                        tileset.name
                    );
                }
                offsets.extend(
                    (top..top + u64::from(height))
                        .map(|y| (y * u64::from(sheet.width()) + left) as usize),
                );
            }
            fn gather<T: Copy>(pixels: &[T], offsets: &[usize], width: u32) -> Vec<T> {
                offsets
                    .iter()
                    .flat_map(|&offset| &pixels[offset..][..width as usize])
                    .copied()
                    .collect()
            }
            match sheet.pixels() {
                Pixels::Indexed(indices, palette) => Picture::from_indices(
                    width,
                    count * height,
                    gather(indices, &offsets, width),
                    palette.clone(),
                ),
                Pixels::Rgba(pixels) => {
                    Picture::from_rgba(width, count * height, gather(pixels, &offsets, width))
                }
            }
        })
    }
}

/// Gives `tiled` its files, and keeps their names.
struct Files<'a> {
    map: Option<&'a [u8]>,
    read: &'a mut Vec<PathBuf>,
    missing: Vec<PathBuf>,
}

impl tiled::ResourceReader for Files<'_> {
    type Resource = Cursor<String>;
    type Error = Error;

    fn read_from(&mut self, path: &Path) -> Result<Cursor<String>, Error> {
        let text = |bytes: &[u8]| Ok(Cursor::new(encoding_rs::UTF_8.decode(bytes).0.into_owned()));
        if let Some(bytes) = self.map.take() {
            return text(bytes);
        }
        self.read.push(path.into());
        let picture = path.with_extension("png");
        if path.exists() || !picture.exists() {
            return read_file(path, |bytes| check_tileset(path, bytes).and(text(bytes)));
        }
        self.missing.push(path.into());
        let name = picture.file_name().unwrap_or_default().to_string_lossy();
        Ok(Cursor::new(format!(
            r#"<tileset name="" tilewidth="1" tileheight="1" tilecount="1" columns="1"><image source="{name}" width="1" height="1"/></tileset>"#
        )))
    }
}

/// Reads a tileset by itself, since within a map `tiled` does not say which file is at fault.
fn check_tileset(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    // Object templates, which come the same way, may name tilesets and be named by them.
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if text.contains("<template") || text.contains("template=") {
        return Ok(());
    }
    let read = &mut Vec::new();
    let mut loader = tiled::Loader::with_reader(Files {
        map: Some(bytes),
        read,
        missing: Vec::new(),
    });
    let tileset = loader.load_tsx_tileset(path);
    tileset
        .map(drop)
        .map_err(|cause| Error::damaged("file", cause))
}

struct Flattener<'a> {
    map: TileMap<'static>,
    /// The number of each tileset's first tile, and last the number of tiles.
    first_tiles: Vec<u64>,
    notes: &'a mut Vec<String>,
}

impl Flattener<'_> {
    fn add(&mut self, layer: tiled::Layer, is_visible: bool, is_hit: bool) -> Result<(), Error> {
        let name = &layer.name;
        let is_visible = is_visible && layer.visible;
        let is_hit = is_hit || matches!(name.trim().to_lowercase().as_str(), "hit" | "collision");
        let is_plain = (
            layer.offset_x,
            layer.offset_y,
            layer.parallax_x,
            layer.parallax_y,
        ) == (0.0, 0.0, 1.0, 1.0)
            && (is_hit || layer.opacity == 1.0 && layer.tint_color.is_none());
        if is_visible && !is_plain {
            self.notes.push(format!(
                "the layer {name:?} loses its offset, parallax, opacity and tint"
            ));
        }
        let (width, height) = (self.map.width as i32, self.map.height as i32);
        let places = (0..height).flat_map(|row| (0..width).map(move |column| (column, row)));
        match layer.layer_type() {
            LayerType::Group(group) => group
                .layers()
                .try_for_each(|layer| self.add(layer, is_visible, is_hit))?,
            LayerType::Tiles(tiles) if is_hit => {
                for (hit, (column, row)) in self.map.hits.to_mut().iter_mut().zip(places) {
                    *hit |= tiles.get_tile(column, row).is_some();
                }
            }
            LayerType::Objects(objects) if is_hit => {
                objects.objects().for_each(|object| self.block(&object))
            }
            LayerType::Tiles(tiles) if is_visible => {
                if (self.map.cells.len() + self.map.hits.len()) as u64 > MAX_CELLS {
                    refuse!("the map is too large: its layers may have 2^26 cells together");
                }
                for (column, row) in places {
                    let cell = tiles
                        .get_tile(column, row)
                        .map_or(Ok(Cell::EMPTY), |tile| self.cell(&tile));
                    let cell = cell.map_err(|cause| {
                        Error::new(format!(
                            "layer {name:?}, column {column}, row {row}: {cause}"
                        ))
                    })?;
                    self.map.cells.to_mut().push(cell);
                }
            }
            LayerType::Tiles(_) => self
                .notes
                .push(format!("the layer {name:?} is hidden, so it was left out")),
            _ => self.notes.push(format!(
                "the layer {name:?} is not a tile layer, so it was left out"
            )),
        }
        Ok(())
    }

    fn cell(&self, tile: &tiled::LayerTile) -> Result<Cell, Error> {
        let number = self.first_tiles[tile.tileset_index()] + u64::from(tile.id());
        if number >= self.first_tiles[tile.tileset_index() + 1] {
            refuse!("its tileset has no tile {}", tile.id());
        }
        if number >= Cell::MAX_TILES.into() {
            refuse!(
                "this is tile {number}, and a map holds {} tiles",
                Cell::MAX_TILES
            );
        }
        if tile.flip_d && tile.map().tile_width != tile.map().tile_height {
            refuse!("the tile is rotated, and only square tiles can be");
        }
        Ok(Cell::new(number as u16).flipped(tile.flip_h, tile.flip_v, tile.flip_d))
    }

    /// Every cell that a rectangle touches blocks.
    fn block(&mut self, object: &tiled::Object) {
        let (ObjectShape::Rect { width, height }, 0.0, None) =
            (&object.shape, object.rotation, object.tile_data())
        else {
            self.notes.push(format!(
                "object {} is not an upright rectangle, so it does not block",
                object.id()
            ));
            return;
        };
        let span = |start: f32, length: f32, tile: u32, cells: u32| {
            (start / tile as f32) as u32
                ..(((start + length) / tile as f32).ceil() as u32).min(cells)
        };
        for row in span(object.y, *height, object.map().tile_height, self.map.height) {
            for column in span(object.x, *width, object.map().tile_width, self.map.width) {
                self.map.hits.to_mut()[(row * self.map.width + column) as usize] = true;
            }
        }
    }
}
