//! Palettes, textures, sprites, fonts, tiles and maps: decode and bake.
//!
//! The types need neither `std` nor an allocator. Their `const` constructors borrow their data, so a
//! `static` stays in ROM. With `std` they can own it too, and are decoded from artists' files.
//!
//! Items that are hidden from these pages serve Skyridge's other crates, and may change in any release.

#![cfg_attr(not(feature = "std"), no_std)]
#![warn(missing_debug_implementations)]

mod data;
mod font;
mod palette;
mod sprite;
mod texture;
mod tile_map;
mod tileset;

#[cfg(feature = "std")]
pub mod bake;
#[cfg(feature = "std")]
mod error;
#[cfg(feature = "std")]
mod map_file;
#[cfg(feature = "std")]
mod picture;
#[cfg(feature = "std")]
mod read;

pub use font::Font;
pub use palette::{Palette, bgr555, rgb565, rgb565_swapped};
pub use sprite::Sprite;
pub use texture::{MipLevel, Texture};
pub use tile_map::{Cell, TileMap};
pub use tileset::Tileset;

#[cfg(feature = "std")]
pub use {
    error::Error,
    picture::{Picture, Pixels},
    read::{TiledMap, read_bytes},
};
