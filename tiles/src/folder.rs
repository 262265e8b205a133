//! Folders of `{z}/{x}/{y}.png`.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use skyridge_system::{self as system, DirEntry, File};

use crate::error::Result;
use crate::metadata::Metadata;
use crate::source::{Pyramid, Source, read_bounded};
use crate::tile::{MAX_ZOOM, Tile};
use crate::zoom::Survey;

const EXTENSIONS: [&str; 4] = ["png", "webp", "jpg", "jpeg"];

struct Folder {
    path: PathBuf,
    /// As the files spell them, with the lossless kinds first.
    extensions: Vec<String>,
    is_tms: bool,
}

pub fn has_tiles(path: &Path) -> bool {
    let inside = |path: &Path, end| numbered_folders(path, end).unwrap_or_default();
    inside(path, u32::from(MAX_ZOOM) + 1)
        .iter()
        .any(|(zoom, level)| {
            inside(level, 1 << zoom).iter().any(|(_, column)| {
                let mut entries = system::read_dir(column).into_iter().flatten().flatten();
                entries.any(|entry| row_file(&entry, 1 << zoom).is_some())
            })
        })
}

pub fn open(path: &Path) -> Result<Pyramid> {
    let mut metadata = Metadata::default();
    for name in ["tiles.json", "metadata.json"] {
        if let Some(json) = read(path, name)? {
            metadata
                .add_json(&json)
                .map_err(|cause| format!("{name} is damaged: {cause}"))?;
        }
    }
    let resource = read(path, "tilemapresource.xml")?;
    let xml = String::from_utf8_lossy(resource.as_deref().unwrap_or_default());
    if ["geodetic\"", "profile=\"raster\""]
        .iter()
        .any(|profile| xml.contains(profile))
    {
        return Err("tilemapresource.xml says that the tiles are not in Web Mercator".into());
    }
    let is_tms = metadata
        .scheme
        .as_ref()
        .map_or(resource.is_some(), |scheme| scheme == "tms");

    let mut survey = Survey::default();
    let mut spellings = BTreeSet::new();
    for (zoom, level) in numbered_folders(path, u32::from(MAX_ZOOM) + 1)? {
        let unreadable = |cause| format!("zoom {zoom} cannot be listed: {cause}");
        for (x, column) in numbered_folders(&level, 1 << zoom).map_err(unreadable)? {
            let mut rows = BTreeSet::new();
            for entry in system::read_dir(column).map_err(unreadable)? {
                if let Some((y, extension)) = row_file(&entry.map_err(unreadable)?, 1 << zoom) {
                    rows.insert(y);
                    spellings.insert(extension);
                }
            }
            for y in rows {
                let tile = Tile {
                    zoom: zoom as u8,
                    x,
                    y,
                };
                survey.add(if is_tms { tile.flipped() } else { tile }, 1);
            }
        }
    }
    let mut extensions = Vec::from_iter(spellings);
    extensions.sort_by_key(|extension| rank(extension));
    let source = Box::new(Folder {
        path: path.into(),
        extensions,
        is_tms,
    });
    Ok(Pyramid {
        source,
        format: "tile folder",
        zooms: survey.zooms(),
        metadata,
    })
}

impl Source for Folder {
    fn get(&self, tile: Tile) -> Result<Option<Vec<u8>>> {
        let Tile { zoom, x, y } = if self.is_tms { tile.flipped() } else { tile };
        let names = self
            .extensions
            .iter()
            .map(|extension| format!("{zoom}/{x}/{y}.{extension}"));
        names
            .filter_map(|name| read(&self.path, &name).transpose())
            .next()
            .transpose()
    }
}

fn read(folder: &Path, name: &str) -> Result<Option<Vec<u8>>> {
    let path = folder.join(name);
    // Opening a pipe would wait for good.
    if !system::is_file(&path) {
        return Ok(None);
    }
    let bytes = File::open(path).and_then(read_bounded);
    Ok(Some(bytes.map_err(|cause| {
        format!("{name} cannot be read: {cause}")
    })?))
}

/// The folders whose names are numbers below `end`, in order.
fn numbered_folders(path: &Path, end: u32) -> io::Result<Vec<(u32, PathBuf)>> {
    let mut folders = Vec::new();
    for entry in system::read_dir(path)? {
        let entry = entry?;
        if let Some(number) = entry
            .file_name()
            .to_str()
            .and_then(|name| number(name, end))
            && system::is_dir(entry.path())
        {
            folders.push((number, entry.path()));
        }
    }
    folders.sort();
    Ok(folders)
}

/// The row and the extension, if this is a tile.
fn row_file(entry: &DirEntry, end: u32) -> Option<(u32, String)> {
    let name = entry.file_name();
    let (stem, extension) = name.to_str()?.split_once('.')?;
    let row = number(stem, end)?;
    rank(extension)?;
    // The listing tells of plain files for free; only links need another look.
    let is_file = entry.file_type().ok()?.is_file() || system::is_file(entry.path());
    is_file.then(|| (row, extension.into()))
}

fn rank(extension: &str) -> Option<usize> {
    EXTENSIONS
        .iter()
        .position(|known| known.eq_ignore_ascii_case(extension))
}

/// Only the spelling that `get` looks for counts: not `07` or `+7`.
fn number(name: &str, end: u32) -> Option<u32> {
    name.parse()
        .ok()
        .filter(|number: &u32| *number < end && number.to_string() == name)
}
