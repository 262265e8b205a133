//! The host's files, read as those of `std::fs` are.

use std::ffi::OsString;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};

use super::host::host;

/// Whether a name is a file's or a folder's, and how long the file is.
#[derive(Clone, Copy, Debug)]
pub struct Metadata(Option<u64>);

#[allow(missing_docs, reason = "they are those of `std::fs::Metadata`")]
impl Metadata {
    pub fn is_dir(&self) -> bool {
        self.0.is_none()
    }

    pub fn is_file(&self) -> bool {
        self.0.is_some()
    }

    #[allow(clippy::len_without_is_empty, reason = "as in the standard library")]
    pub fn len(&self) -> u64 {
        self.0.unwrap_or(0)
    }
}

/// Without `.` and `..`. The host has no links, and nothing above its top folder.
fn resolved(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for step in path.components() {
        match step {
            Component::Normal(name) => resolved.push(name),
            Component::ParentDir if resolved.pop() => {}
            Component::CurDir => {}
            _ => return Err(io::ErrorKind::NotFound.into()),
        }
    }
    Ok(resolved)
}

/// What is at a path.
pub fn metadata(path: impl AsRef<Path>) -> io::Result<Metadata> {
    host()?.length(&resolved(path.as_ref())?).map(Metadata)
}

/// The one spelling of a path that exists.
pub fn canonicalize(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    metadata(&path)?;
    resolved(path.as_ref())
}

/// A name in a folder.
#[derive(Debug)]
pub struct DirEntry(PathBuf);

#[allow(missing_docs, reason = "they are those of `std::fs::DirEntry`")]
impl DirEntry {
    pub fn path(&self) -> PathBuf {
        self.0.clone()
    }

    pub fn file_name(&self) -> OsString {
        self.0.file_name().unwrap_or_default().into()
    }

    pub fn file_type(&self) -> io::Result<Metadata> {
        metadata(&self.0)
    }
}

/// The names in a folder.
pub fn read_dir(folder: impl AsRef<Path>) -> io::Result<std::vec::IntoIter<io::Result<DirEntry>>> {
    let folder = folder.as_ref();
    let names = host()?.list(&resolved(folder)?)?.into_iter();
    Ok(Vec::from_iter(names.map(|name| Ok(DirEntry(folder.join(name))))).into_iter())
}

/// A file that is open for reading.
#[derive(Debug)]
pub struct File {
    path: PathBuf,
    length: u64,
    offset: u64,
}

#[allow(missing_docs, reason = "they are those of `std::fs::File`")]
impl File {
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = resolved(path.as_ref())?;
        let length = host()?.length(&path)?.ok_or(io::ErrorKind::IsADirectory)?;
        Ok(Self {
            path,
            length,
            offset: 0,
        })
    }

    pub fn metadata(&self) -> io::Result<Metadata> {
        Ok(Metadata(Some(self.length)))
    }
}

impl Read for File {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let left = self.length.saturating_sub(self.offset);
        let count = left.min(bytes.len() as u64) as usize;
        if count > 0 {
            host()?.read(&self.path, self.offset, &mut bytes[..count])?;
        }
        self.offset += count as u64;
        Ok(count)
    }
}

impl Seek for File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(step) => self.length.checked_add_signed(step),
            SeekFrom::Current(step) => self.offset.checked_add_signed(step),
        };
        self.offset = offset.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}
