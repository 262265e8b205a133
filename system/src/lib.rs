//! The files, clock and threads of Skyridge's crates.
//!
//! Where there is an operating system, these are the standard library's own. On
//! `wasm32-unknown-unknown` the standard library has none, and a program gives them with `set_host`.

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod hosted;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use hosted::*;

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
mod native;
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub use native::*;

use std::path::Path;

/// Whether there is a file or a folder of this name.
pub fn exists(path: impl AsRef<Path>) -> bool {
    metadata(path).is_ok()
}

/// Whether this is a folder, or a link to one.
pub fn is_dir(path: impl AsRef<Path>) -> bool {
    metadata(path).is_ok_and(|found| found.is_dir())
}

/// Whether this is a plain file, or a link to one.
pub fn is_file(path: impl AsRef<Path>) -> bool {
    metadata(path).is_ok_and(|found| found.is_file())
}
