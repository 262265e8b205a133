//! The readers and writers, against known values, real files and properties.

#![cfg(feature = "std")]

mod animations;
mod claims;
mod fonts;
mod maps;
#[cfg(feature = "models")]
mod models;
mod palettes;
mod pictures;
mod properties;
mod real_files;
mod sheets;
mod support;
mod tiled_drawing;
mod tiled_formats;
