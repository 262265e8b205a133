//! Artists' files in.

mod file;
mod font;
mod gif;
mod limits;
mod palette;
mod picture;
mod quantize;
mod texture;
mod tiled;
mod tileset;

pub use file::read_bytes;
pub(crate) use file::read_file;
pub(crate) use font::{FontSheet, Layout, decode_font_sheet};
pub(crate) use limits::check_memory;
pub(crate) use picture::decode_art;
pub(crate) use quantize::nearest_indices;
pub use tiled::TiledMap;
pub(crate) use tileset::to_indices;
