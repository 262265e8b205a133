//! Fetched tiles on disk, in `tiles-v1/<hash of the address>/`:
//!
//! - `<z>-<x>-<y>.tile` is a tile and then its CRC-32. Its modification time is its last use.
//! - `<z>-<x>-<y>.missing` is empty. Its modification time is when the server said so.
//! - `draft-<random>.tmp` is renamed to one of those when it is whole.
//!
//! So processes need no lock, and the worst that a race can do is have a tile fetched again.

use std::fs::{self, DirEntry, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use crate::tile::Tile;

const LAYOUT: &str = "tiles-v1";
const MISSING_LIFE: Duration = Duration::from_hours(7 * 24);
/// A younger draft may be another process's work in hand.
const DRAFT_LIFE: Duration = Duration::from_hours(1);
/// Files count in whole blocks, so that countless empty ones cannot fill the disk.
const BLOCK: u64 = 4096;

pub struct Cache {
    layout: PathBuf,
    folder: PathBuf,
    limit: u64,
    /// How much more may be written before the next sweep.
    allowance: Mutex<u64>,
}

#[derive(PartialEq)]
enum Kind {
    Answer,
    Draft,
}

impl Cache {
    pub fn new(root: &Path, hash: &str, limit: u64) -> Self {
        let layout = root.join(LAYOUT);
        Self {
            folder: layout.join(hash),
            layout,
            limit,
            allowance: Mutex::new(0),
        }
    }

    pub fn is_empty(&self) -> bool {
        !own_files(&self.folder).any(|(kind, _)| kind == Kind::Answer)
    }

    /// The tile, if it is here and sound.
    pub fn get(&self, tile: Tile) -> Option<Vec<u8>> {
        let path = self.path(tile, "tile");
        let mut bytes = File::open(&path)
            .and_then(crate::source::read_bounded)
            .ok()?;
        let (body, checksum) = bytes.split_last_chunk()?;
        if body.is_empty() || crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
            return None;
        }
        bytes.truncate(body.len());
        // A cache that is read-only is still of use.
        let file = File::options().write(true).open(path);
        let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        Some(bytes)
    }

    pub fn is_missing(&self, tile: Tile) -> bool {
        let time = self
            .path(tile, "missing")
            .metadata()
            .and_then(|found| found.modified());
        time.is_ok_and(|time| age(time) < MISSING_LIFE)
    }

    /// Keeps a tile, or the fact that there is none.
    pub fn put(&self, tile: Tile, bytes: Option<&[u8]>) -> io::Result<()> {
        let (extension, contents) = match bytes {
            Some(bytes) => (
                "tile",
                [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat(),
            ),
            None => ("missing", Vec::new()),
        };
        fs::create_dir_all(&self.folder)?;
        let mut draft = tempfile::Builder::new()
            .prefix("draft-")
            .suffix(".tmp")
            .tempfile_in(&self.folder)?;
        // No fsync: after a power cut, the checksum tells.
        draft.write_all(&contents)?;
        draft.as_file().set_modified(SystemTime::now()).ok();
        draft.persist(self.path(tile, extension))?;

        let mut allowance = self
            .allowance
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *allowance = allowance
            .checked_sub(size_on_disk(contents.len() as u64))
            .unwrap_or_else(|| {
                // Other processes write too, so the whole of the free room is not ours.
                self.limit.saturating_sub(self.sweep()).min(self.limit / 16)
            });
        Ok(())
    }

    pub fn remove(&self, tile: Tile) {
        let _ = fs::remove_file(self.path(tile, "tile"));
    }

    fn path(&self, Tile { zoom, x, y }: Tile, extension: &str) -> PathBuf {
        self.folder.join(format!("{zoom}-{x}-{y}.{extension}"))
    }

    /// Removes stale drafts, and the least recently used if over the limit. Gives the size left.
    fn sweep(&self) -> u64 {
        let mut answers = Vec::new();
        for folder in list(&self.layout).filter(is_own_folder) {
            for (kind, entry) in own_files(&folder.path()) {
                let Ok(found) = entry.metadata() else {
                    continue;
                };
                let used = found.modified().unwrap_or(SystemTime::UNIX_EPOCH);
                if kind == Kind::Answer {
                    answers.push((used, size_on_disk(found.len()), entry.path()));
                } else if age(used) > DRAFT_LIFE {
                    let _ = fs::remove_file(entry.path());
                }
            }
        }
        let mut total = answers.iter().map(|(_, size, _)| size).sum();
        if total > self.limit {
            answers.sort();
            for (_, size, path) in answers {
                // Some room is made, so that the next tile does not need a sweep too.
                if total <= self.limit - self.limit / 10 {
                    break;
                }
                if fs::remove_file(&path).is_ok() || !path.exists() {
                    total -= size;
                }
            }
        }
        total
    }
}

fn size_on_disk(length: u64) -> u64 {
    length.max(1).next_multiple_of(BLOCK)
}

/// A time far in the future is from a wrong clock, and counts as old too.
fn age(time: SystemTime) -> Duration {
    time.elapsed().unwrap_or_else(|ahead| ahead.duration())
}

fn list(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Links are not followed, here or in `own_files`.
fn is_own_folder(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    let is_hash = name.len() == 32 && name.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit);
    is_hash && entry.file_type().is_ok_and(|kind| kind.is_dir())
}

fn own_files(folder: &Path) -> impl Iterator<Item = (Kind, DirEntry)> + use<> {
    let files = list(folder).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    files.filter_map(|entry| Some((kind(entry.file_name().to_str()?)?, entry)))
}

fn kind(name: &str) -> Option<Kind> {
    let (stem, extension) = name.split_once('.')?;
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    match (&stem.split('-').collect::<Vec<_>>()[..], extension) {
        (&[z, x, y], "tile" | "missing") => {
            [z, x, y].into_iter().all(is_number).then_some(Kind::Answer)
        }
        (["draft", _], "tmp") => Some(Kind::Draft),
        _ => None,
    }
}
