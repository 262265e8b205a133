//! Heightmaps: generate, filter, import, export and query.

#![cfg_attr(not(feature = "std"), no_std)]

#[cfg(feature = "std")]
mod heightmap;

#[cfg(feature = "std")]
pub use heightmap::{Edges, Heightmap, SizeError};
