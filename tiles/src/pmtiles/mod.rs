//! PMTiles 3: one file, with a tree of directories that leads to the tiles.

mod directory;
mod header;
mod hilbert;

use std::collections::VecDeque;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use directory::Entry;
use flate2::read::GzDecoder;
use header::{Compression, Header, Span};
use skyridge_system::File;

use crate::error::Result;
use crate::metadata::Metadata;
use crate::source::{MAX_BYTES, Pyramid, Source, read_bounded, too_large};
use crate::tile::Tile;
use crate::zoom::Survey;

const MAX_LEAF_DEPTH: usize = 3;
/// 16 MB of leaf directories.
const KEPT_ENTRIES: usize = 1 << 19;
const KEPT_LEAVES: usize = 64;
const DAMAGED: &str = "has a damaged directory";

struct Archive {
    file: Mutex<File>,
    header: Header,
    root: Vec<Entry>,
    /// The last used first, each with the entry that leads to it.
    leaves: Mutex<VecDeque<(Entry, Vec<Entry>)>>,
}

/// A pass through every directory.
struct Walk {
    survey: Survey,
    next_id: u64,
    /// In bytes of directory. A small file must not be able to unpack into hours of work.
    budget: u64,
}

impl Walk {
    fn spend(&mut self, bytes: u64) -> Result<()> {
        let left = self.budget.checked_sub(bytes);
        self.budget = left.ok_or("is damaged: its directories are far larger than the file")?;
        Ok(())
    }
}

pub fn open(path: &Path) -> Result<Pyramid> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    let mut start = Vec::new();
    (&mut file)
        .take(header::LENGTH as u64)
        .read_to_end(&mut start)?;
    let header = Header::parse(&start, length)?;
    let mut archive = Archive {
        file: file.into(),
        header,
        root: vec![],
        leaves: Mutex::default(),
    };
    archive.root = archive.directory(archive.header.root)?.0;
    let metadata = archive
        .metadata()
        .map_err(|cause| format!("has damaged metadata: {cause}"))?;

    let budget = length.saturating_mul(16).saturating_add(16 << 20);
    let mut walk = Walk {
        survey: Survey::default(),
        next_id: 0,
        budget,
    };
    archive.walk(&archive.root, 0, &mut walk)?;
    let zooms = walk.survey.zooms();
    Ok(Pyramid {
        source: Box::new(archive),
        format: "PMTiles",
        zooms,
        metadata,
    })
}

impl Archive {
    fn read(&self, span: Span, compression: Compression) -> io::Result<Vec<u8>> {
        if span.length > MAX_BYTES {
            return Err(too_large());
        }
        let mut bytes = vec![0; span.length as usize];
        {
            let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
            file.seek(SeekFrom::Start(span.offset))?;
            file.read_exact(&mut bytes)?;
        }
        match compression {
            Compression::None => Ok(bytes),
            Compression::Gzip => read_bounded(GzDecoder::new(&bytes[..])),
        }
    }

    fn metadata(&self) -> Result<Metadata> {
        let mut metadata = Metadata::default();
        let span = self.header.metadata;
        if span.length > 0 {
            metadata.add_json(&self.read(span, self.header.internal_compression)?)?;
        }
        Ok(metadata)
    }

    /// The entries, and how many bytes were read and unpacked for them.
    fn directory(&self, span: Span) -> Result<(Vec<Entry>, u64)> {
        let bytes = self.read(span, self.header.internal_compression);
        let bytes = bytes.map_err(|cause| format!("{DAMAGED}: {cause}"))?;
        Ok((
            directory::parse(&bytes).ok_or(DAMAGED)?,
            span.length + bytes.len() as u64,
        ))
    }

    fn leaf(&self, entry: Entry) -> Result<(Vec<Entry>, u64)> {
        self.directory(
            self.header
                .leaves
                .part(entry.offset, entry.length)
                .ok_or(DAMAGED)?,
        )
    }

    fn walk(&self, entries: &[Entry], depth: usize, walk: &mut Walk) -> Result<()> {
        for &entry in entries {
            // `get` must reach every tile that is counted, so a leaf stays between its neighbours.
            // That also refuses a leaf that is reached twice.
            if entry.id < walk.next_id {
                return Err(DAMAGED.into());
            }
            walk.next_id = entry.id + entry.run_length;
            if entry.run_length > 0 {
                for (corner, side) in hilbert::squares(entry.id..walk.next_id) {
                    walk.spend(4)?;
                    walk.survey.add(corner, side);
                }
                continue;
            }
            let (leaf, bytes) = self.leaf(entry)?;
            if leaf.is_empty() || depth == MAX_LEAF_DEPTH {
                return Err(DAMAGED.into());
            }
            walk.spend(bytes)?;
            self.walk(&leaf, depth + 1, walk)?;
        }
        Ok(())
    }

    fn find_in_leaf(&self, leaf: Entry, id: u64) -> Result<Option<Entry>> {
        let mut kept = self.leaves.lock().unwrap_or_else(PoisonError::into_inner);
        let place = kept.iter().position(|(known, _)| *known == leaf);
        let entries = match place.and_then(|place| kept.remove(place)) {
            Some((_, entries)) => entries,
            None => self.leaf(leaf)?.0,
        };
        let found = directory::find(&entries, id);
        kept.truncate(KEPT_LEAVES - 1);
        let mut total = entries.len();
        kept.retain(|(_, older)| {
            total += older.len();
            total <= KEPT_ENTRIES
        });
        kept.push_front((leaf, entries));
        Ok(found)
    }
}

impl Source for Archive {
    fn get(&self, tile: Tile) -> Result<Option<Vec<u8>>> {
        let id = hilbert::id(tile);
        let mut found = directory::find(&self.root, id);
        for _ in 0..=MAX_LEAF_DEPTH {
            let Some(entry) = found else { return Ok(None) };
            if entry.run_length > 0 {
                let span = self
                    .header
                    .tiles
                    .part(entry.offset, entry.length)
                    .ok_or(DAMAGED)?;
                let bytes = self.read(span, self.header.tile_compression);
                return Ok(Some(
                    bytes.map_err(|cause| format!("{tile} cannot be read: {cause}"))?,
                ));
            }
            found = self.find_in_leaf(entry, id)?;
        }
        Err(DAMAGED.into())
    }
}
