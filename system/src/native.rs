//! The standard library's own.

use std::io;

pub use std::env::var;
pub use std::fs::{DirEntry, File, canonicalize, metadata, read_dir};
pub use std::thread::sleep;
pub use std::time::Instant;

/// Starts a thread that nothing will wait for.
pub fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new().spawn(work).map(drop)
}

/// Does the work. In a web page it gives `None` if the work needed an answer that has not come yet.
pub fn without_waiting<T>(work: impl FnOnce() -> T) -> Option<T> {
    Some(work())
}
