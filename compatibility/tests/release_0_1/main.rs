//! Release 0.1.0, commit 5bb0fab. The tests of its command are in the top crate's `tests/cli/release_0_1.rs`.

#![allow(deprecated)]

mod files;
mod hud;
mod reduced;
mod renderer;
mod stage;
mod terrain;
mod textures;
mod traits;

use std::path::{Path, PathBuf};

/// A file that the release wrote, or read.
fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/release_0_1/files")
        .join(name)
}

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(file(name)).unwrap()
}
