//! Heightmaps: generate, filter, import, export and query.
//!
//! Without the `std` feature there remain [`diamond_square`] and [`smooth`], which need no
//! allocator and no floats. The `proptest` feature adds the `testing` module.
//!
//! Items that are hidden from these pages serve Skyridge's other crates, and may change in any release.

#![cfg_attr(not(feature = "std"), no_std)]
#![warn(missing_debug_implementations)]

mod diamond_square;
mod grid;
mod smooth;

#[cfg(feature = "std")]
mod export;
#[cfg(feature = "std")]
mod generate;
#[cfg(feature = "std")]
mod georeference;
#[cfg(feature = "std")]
mod heightmap;
#[cfg(feature = "std")]
mod import;
#[cfg(feature = "std")]
mod parallel;
#[cfg(feature = "std")]
mod query;
#[cfg(feature = "proptest")]
pub mod testing;

pub use diamond_square::diamond_square;
pub use grid::{Edges, MAX_CELLS, MAX_SIDE, Sample};
pub use smooth::smooth;

#[cfg(feature = "std")]
pub use {
    generate::{Algorithm, Generator, alpine},
    georeference::Georeference,
    glam,
    heightmap::{Edit, Heightmap, SizeError},
    import::{Encoding, Import, ImportError, ImportOptions, Reading, Voids, import},
    query::Hit,
};

#[cfg(feature = "std")]
#[doc(hidden)]
pub use {heightmap::check_size, import::ColorTiff};
