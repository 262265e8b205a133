//! Palettes, textures, sprites, fonts, tiles, maps and models: decode and bake.
//!
//! The types need neither `std` nor an allocator. Their `const` constructors borrow their data, so a
//! `static` stays in ROM. With the feature `in-memory` they can own it too. With `std`, the default,
//! they are also decoded from artists' files. Models need `in-memory`, and their files `models`.

#![cfg_attr(not(feature = "in-memory"), no_std)]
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
#[cfg(feature = "in-memory")]
mod error;
#[cfg(feature = "in-memory")]
mod map_file;
#[cfg(feature = "in-memory")]
mod model;
#[cfg(feature = "in-memory")]
mod picture;
#[cfg(feature = "std")]
mod read;
#[cfg(feature = "in-memory")]
mod sheet;

pub use font::Font;
pub use palette::{Palette, bgr555, parse_hex_color, rgb565, rgb565_swapped};
pub use sprite::Sprite;
pub use texture::{MipLevel, Texture};
pub use tile_map::{Cell, TileMap};
pub use tileset::Tileset;

#[cfg(feature = "std")]
pub use read::{TiledMap, read_bytes};
#[cfg(feature = "in-memory")]
pub use {
    error::{Cause, Error},
    model::{Animation, Mesh, MeshTexture, Model, Part, Wrap},
    picture::{Picture, Pixels},
};
