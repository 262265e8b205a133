//! Heightmaps: generate, filter, import, export and query.
//!
//! Without the `std` feature there remain [`diamond_square`] and [`smooth`], which need no
//! allocator and no floats.

#![cfg_attr(not(feature = "std"), no_std)]

mod diamond_square;
mod grid;
#[cfg(feature = "std")]
mod heightmap;
#[cfg(feature = "std")]
mod query;
mod smooth;

pub use diamond_square::diamond_square;
pub use grid::{Edges, MAX_CELLS, MAX_SIDE, Sample};
#[cfg(feature = "std")]
pub use heightmap::{Edit, Heightmap, SizeError, check_size};
#[cfg(feature = "std")]
pub use query::Hit;
pub use smooth::smooth;
#[cfg(feature = "std")]
mod generate;
#[cfg(feature = "std")]
pub use generate::{Algorithm, Generator, alpine};
