//! Telling whether two names lead to one file.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use super::sink::unbuffered_stdout;

/// The same for every spelling of a path, and for every link to its file.
#[derive(PartialEq, Eq, Hash)]
pub enum Identity {
    /// The device and the inode.
    Inode(u64, u64),
    /// For a file that is not there yet, or has no inode to go by.
    Path(PathBuf),
}

impl Identity {
    pub fn of(path: &Path) -> Self {
        Self::by_inode(fs::metadata(path).ok()).unwrap_or_else(|| Self::Path(resolved(path)))
    }

    /// The shell may have sent it to a file.
    pub fn of_stdout() -> Self {
        let file = unbuffered_stdout().and_then(|stdout| stdout.metadata());
        Self::by_inode(file.ok()).unwrap_or(Self::Path("-".into()))
    }

    fn by_inode(file: Option<Metadata>) -> Option<Self> {
        let (device, inode) = inode(&file?)?;
        Some(Self::Inode(device, inode))
    }
}

#[cfg(unix)]
fn inode(file: &Metadata) -> Option<(u64, u64)> {
    use std::os::unix::fs::{FileTypeExt, MetadataExt};
    // Standard output may share a terminal or /dev/null with anything.
    (!file.file_type().is_char_device()).then(|| (file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> Option<(u64, u64)> {
    None
}

/// Where a path leads, through any links, even if no file is there yet.
pub fn resolved(path: &Path) -> PathBuf {
    /// As in Linux. It ends a circle of links.
    const MOST_LINKS: usize = 40;
    path.canonicalize().unwrap_or_else(|_| {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let Ok(target) = fs::read_link(&path) else {
                break;
            };
            path = folder_of(&path).join(target);
        }
        match (folder_of(&path).canonicalize(), path.file_name()) {
            (Ok(folder), Some(name)) => folder.join(name),
            _ => path,
        }
    })
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}
