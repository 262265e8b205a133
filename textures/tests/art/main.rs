//! The readers and writers, against known values, real files and properties.

#![cfg(feature = "std")]

mod fonts;
mod maps;
mod palettes;
mod pictures;
mod properties;
mod real_files;
mod support;
