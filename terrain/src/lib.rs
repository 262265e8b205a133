//! Heightmaps: generate, filter, import, export and query.
//!
//! | feature | gives |
//! |---|---|
//! | none | [`diamond_square`] and [`smooth`], which need no allocator and no floats |
//! | `in-memory` | heightmaps, generators and queries, on threads |
//! | `std`, the default | also files: PNG, GIF, JPEG, BMP, TIFF, `.hgt`, `.asc` and RAW, with their coordinate systems |
//! | `archives` | also `.gz` and `.zip` |
//! | `grids` | also `.bil` and `.flt`, `.xyz`, DTED and `.vrt` |
//! | `exr`, `webp`, `zstd`, `lerc` | also that format, or that compression in a TIFF |
//! | `all-formats` | all of these |
//! | `proptest` | also the `testing` module |

#![cfg_attr(not(feature = "in-memory"), no_std)]
#![warn(missing_debug_implementations)]

mod diamond_square;
mod grid;
mod smooth;

#[cfg(feature = "std")]
mod crs;
#[cfg(feature = "std")]
mod export;
#[cfg(feature = "in-memory")]
mod generate;
#[cfg(feature = "std")]
mod georeference;
#[cfg(feature = "in-memory")]
mod heightmap;
#[cfg(feature = "std")]
mod import;
#[cfg(feature = "in-memory")]
pub mod noise;
#[cfg(feature = "in-memory")]
mod parallel;
#[cfg(feature = "in-memory")]
mod planet;
#[cfg(feature = "in-memory")]
mod query;
#[cfg(feature = "in-memory")]
pub mod source;
#[cfg(feature = "proptest")]
pub mod testing;
#[cfg(feature = "in-memory")]
mod tint;

pub use diamond_square::diamond_square;
pub use grid::{Edges, MAX_CELLS, MAX_SIDE, Sample};
pub use smooth::smooth;

#[cfg(feature = "in-memory")]
pub use {
    generate::{Algorithm, Generator, alpine},
    glam,
    heightmap::{Edit, Heightmap, SizeError, check_size},
    query::Hit,
    tint::hypsometric_tint,
};

#[cfg(feature = "std")]
pub use {georeference::Georeference, import::*};
