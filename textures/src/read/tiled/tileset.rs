//! Tiled's tilesets: where each tile's pixels are, and what else a tile carries.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skyridge_system as system;

use super::element::Element;
use super::{Remarks, data, files::Files, shape};
use crate::error::{quoted, refuse};
use crate::read::{decode_art, read_file};
use crate::{Error, Picture};

const MAX_TILESETS: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    File(PathBuf),
    Embedded(Arc<[u8]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Image {
    pub source: Source,
    key: Option<[u8; 3]>,
    /// The picture's own, or where that cannot be read, what the tileset says.
    size: [u32; 2],
}

/// A tile's rectangle in its picture.
#[derive(Clone, Copy, Debug)]
pub(super) struct Region<'a> {
    pub image: &'a Image,
    pub corner: [u32; 2],
    pub size: [u32; 2],
}

#[derive(Debug, Default)]
enum Tiles {
    Sheet {
        image: Image,
        size: [u32; 2],
        margin: u32,
        spacing: u32,
        columns: u32,
    },
    /// Each tile's picture, and its corner and size there.
    Collection(BTreeMap<u32, (Image, [[u32; 2]; 2])>),
    Missing(Error),
    #[default]
    None,
}

#[derive(Debug, Default)]
pub(super) struct Set {
    pub title: String,
    pub first_gid: u32,
    /// One more than the highest id.
    pub count: u32,
    tiles: Tiles,
    pub offset: [i32; 2],
    /// Whether tiles are scaled to the map's cells, and if so whether they keep their proportions.
    scaling: Option<bool>,
    pub animated: BTreeSet<u32>,
    /// The boxes around each tile's collision shapes.
    pub shapes: BTreeMap<u32, Vec<shape::Area>>,
}

/// A tileset's place in the map's list, and a tile's id in it.
pub(super) type TileId = (usize, u32);

impl Image {
    fn read(image: &Element, holder: &Path, files: &mut Files) -> Result<Self, Error> {
        let (source, size) = match (image.path("source", holder)?, image.child("data")) {
            (Some(path), _) => {
                files.add(&path);
                let size = files.picture_size(&path);
                (Source::File(path), size)
            }
            (None, Some(embedded)) => {
                let bytes = data::base64(&embedded.text)?;
                let picture = decode_art(&bytes)?;
                (
                    Source::Embedded(bytes.into()),
                    Some([picture.width(), picture.height()]),
                )
            }
            (None, None) => return Err(image.wrong("source")),
        };
        let declared = || {
            image
                .pair(["width", "height"], 0_u16)
                .unwrap_or_default()
                .map(u32::from)
        };
        Ok(Self {
            source,
            key: image.get("trans").and_then(crate::parse_hex_color),
            size: size.unwrap_or_else(declared),
        })
    }

    pub fn load(&self) -> Result<Picture, Error> {
        let picture = match &self.source {
            Source::File(path) => read_file(path, decode_art)?,
            Source::Embedded(bytes) => decode_art(bytes)?,
        };
        if [picture.width(), picture.height()] != self.size {
            refuse!("a tileset's picture changed while the map was read; try again");
        }
        Ok(match self.key {
            Some(key) => picture.with_color_key(key),
            None => picture,
        })
    }
}

/// A map's tilesets, in the order of their ids.
pub(super) fn read_all(
    map: &Element,
    path: &Path,
    files: &mut Files,
    remarks: &mut Remarks,
) -> Result<Vec<Set>, Error> {
    let mut entries = Vec::new();
    for entry in map.all("tileset") {
        entries.push((entry.number::<u32>("firstgid")?.unwrap_or(1), entry));
    }
    if entries.len() > MAX_TILESETS {
        refuse!(
            "the map has {} tilesets, and the limit is 1,024",
            entries.len()
        );
    }
    entries.sort_by_key(|&(first_gid, _)| first_gid);
    let mut sets = Vec::new();
    for (index, &(first_gid, entry)) in entries.iter().enumerate() {
        let room = entries.get(index + 1).map(|(next, _)| next - first_gid);
        let set = match entry.path("source", path)? {
            None => Set::read(entry, path, room, files)?,
            Some(file) if !system::exists(&file) && system::exists(file.with_extension("png")) => {
                files.add(&file);
                Set::stand_in(&file, map, files, remarks)?
            }
            Some(file) => match files.document(&file, "tileset") {
                Ok(tileset) => Set::read(&tileset, &file, room, files).map_err(|error| {
                    Error::new(format_args!("its tileset {}", error.in_file(&file)))
                })?,
                Err(error) if system::exists(&file) => return Err(error),
                Err(error) => {
                    remarks.note(format!(
                        "{} is missing, but no visible cell uses it",
                        file.display()
                    ));
                    Set {
                        tiles: Tiles::Missing(error),
                        count: room.unwrap_or(0),
                        ..Set::default()
                    }
                }
            },
        };
        sets.push(Set { first_gid, ..set });
    }
    Ok(sets)
}

/// The tile that a global id stands for.
pub(super) fn find(sets: &[Set], gid: u32) -> Result<TileId, Error> {
    let Some(index) = sets
        .partition_point(|set| set.first_gid <= gid)
        .checked_sub(1)
    else {
        refuse!("no tileset has the tile with the global id {gid}");
    };
    let (set, id) = (&sets[index], gid - sets[index].first_gid);
    match &set.tiles {
        Tiles::Missing(error) => Err(error.clone()),
        _ if set.region(id).is_none() => refuse!("its tileset has no tile {id}"),
        _ => Ok((index, id)),
    }
}

impl Set {
    /// `room` is how many ids there are before the next tileset's.
    fn read(
        tileset: &Element,
        holder: &Path,
        room: Option<u32>,
        files: &mut Files,
    ) -> Result<Self, Error> {
        let mut set = Self {
            title: tileset.title(),
            scaling: (tileset.get("tilerendersize") == Some("grid"))
                .then(|| tileset.get("fillmode") == Some("preserve-aspect-fit")),
            ..Self::default()
        };
        if let Some(offset) = tileset.child("tileoffset") {
            set.offset = offset.pair(["x", "y"], 0)?;
        }
        let has_picture =
            |image: &&Element| image.get("source").is_some() || !image.children.is_empty();
        let mut collection = BTreeMap::new();
        for tile in tileset.all("tile") {
            let id: u32 = tile.required("id")?;
            if tile
                .child("animation")
                .is_some_and(|frames| !frames.children.is_empty())
            {
                set.animated.insert(id);
            }
            for object in tile
                .all("objectgroup")
                .flat_map(|group| group.all("object"))
            {
                if let Some(object) = files.object(object, holder)? {
                    set.shapes
                        .entry(id)
                        .or_default()
                        .push(shape::bounds(&object)?);
                }
            }
            if let Some(image) = tile.child("image").filter(has_picture) {
                let image = Image::read(image, holder, files)?;
                let size = match tile.pair(["width", "height"], 0_u16)? {
                    [0, _] | [_, 0] => image.size,
                    size => size.map(u32::from),
                };
                collection.insert(
                    id,
                    (image, [tile.pair(["x", "y"], 0_u16)?.map(u32::from), size]),
                );
            }
        }
        if let Some(image) = tileset.child("image").filter(has_picture) {
            let size = tileset
                .pair(["tilewidth", "tileheight"], 0_u16)?
                .map(u32::from);
            let gaps = tileset.pair(["margin", "spacing"], 0_u16)?.map(u32::from);
            if size.contains(&0) {
                return Err(tileset.wrong(if size[0] == 0 {
                    "tilewidth"
                } else {
                    "tileheight"
                }));
            }
            let image = Image::read(image, holder, files)?;
            let is_unread =
                matches!(&image.source, Source::File(path) if files.picture_size(path).is_none());
            set.cut(image, size, gaps);
            let declared = tileset.number("tilecount")?.filter(|&count| count > 0);
            if is_unread {
                let unknown = room.unwrap_or(crate::Cell::MAX_TILES.into());
                set.count = declared.unwrap_or(if set.count > 0 { set.count } else { unknown });
            } else if let Some((declared, room)) = declared.zip(room) {
                // A sheet that has grown does not renumber the tilesets after it.
                set.count = set.count.min(room.max(declared));
            }
        } else if let Some((last, _)) = collection.last_key_value() {
            set.count = last.saturating_add(1);
            set.tiles = Tiles::Collection(collection);
        }
        Ok(set)
    }

    /// The PNG of a missing tileset's name, cut on the map's grid.
    fn stand_in(
        file: &Path,
        map: &Element,
        files: &mut Files,
        remarks: &mut Remarks,
    ) -> Result<Self, Error> {
        let picture = file.with_extension("png");
        files.add(&picture);
        remarks.note(format!(
            "{} is missing, so its tiles are cut from {}",
            file.display(),
            picture.display()
        ));
        let sheet = read_file(&picture, decode_art)?;
        let image = Image {
            source: Source::File(picture),
            key: None,
            size: [sheet.width(), sheet.height()],
        };
        let size = map
            .pair(["tilewidth", "tileheight"], 1_u16)?
            .map(|side| side.max(1).into());
        let title = quoted(&file.file_stem().unwrap_or_default().to_string_lossy());
        let mut set = Self {
            title,
            ..Self::default()
        };
        set.cut(image, size, [0, 0]);
        Ok(set)
    }

    /// As in Tiled, the picture says how many columns there are, whatever was saved.
    fn cut(&mut self, image: Image, size: [u32; 2], [margin, spacing]: [u32; 2]) {
        let [columns, rows] = [0, 1].map(|axis| {
            (image.size[axis] + spacing).saturating_sub(margin) / (size[axis] + spacing)
        });
        self.count = columns * rows;
        self.tiles = Tiles::Sheet {
            image,
            size,
            margin,
            spacing,
            columns: columns.max(1),
        };
    }

    pub fn region(&self, id: u32) -> Option<Region<'_>> {
        match &self.tiles {
            Tiles::Sheet {
                image,
                size,
                margin,
                spacing,
                columns,
            } if id < self.count => {
                let edge = |index: u32, side: u32| {
                    index.saturating_mul(side + spacing).saturating_add(*margin)
                };
                let corner = [edge(id % columns, size[0]), edge(id / columns, size[1])];
                Some(Region {
                    image,
                    corner,
                    size: *size,
                })
            }
            Tiles::Collection(tiles) => {
                let (image, [corner, size]) = tiles.get(&id)?;
                Some(Region {
                    image,
                    corner: *corner,
                    size: *size,
                })
            }
            _ => None,
        }
    }

    /// Where a tile is drawn from its cell's top left, and how large. It stands on the cell's bottom left.
    pub fn placement(&self, id: u32, is_diagonal: bool, cell: [i64; 2]) -> [[i64; 2]; 2] {
        let own = self
            .region(id)
            .map_or(cell, |region| region.size.map(|side| side.max(1).into()));
        let mut size = match self.scaling {
            None => own,
            Some(false) => cell,
            Some(true) if own[0] * cell[1] > own[1] * cell[0] => {
                [cell[0], (own[1] * cell[0] / own[0]).max(1)]
            }
            Some(true) => [(own[0] * cell[1] / own[1]).max(1), cell[1]],
        };
        if is_diagonal {
            size.reverse();
        }
        let corner = match self.scaling {
            Some(true) => [0, 1].map(|axis| (cell[axis] - size[axis]) / 2),
            _ => [0, cell[1] - size[1]],
        };
        [
            [0, 1].map(|axis| corner[axis] + i64::from(self.offset[axis])),
            size,
        ]
    }
}
