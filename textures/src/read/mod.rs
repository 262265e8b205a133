//! Artists' files in.

mod animation;
mod apng;
mod binary_palette;
mod file;
mod font;
mod gaps;
mod gif;
mod limits;
#[cfg(feature = "models")]
mod model;
mod palette;
mod picture;
mod quantize;
mod remarks;
mod samples;
mod texture;
mod tiled;
mod tileset;
#[cfg(feature = "webp")]
mod webp;

pub use file::read_bytes;
pub(crate) use file::read_file;
pub(crate) use font::{FontSheet, Layout, decode_font_sheet};
pub(crate) use gaps::Gaps;
pub(crate) use gif::lacks_trailer;
pub(crate) use limits::check_memory;
pub(crate) use palette::decode_palette;
pub(crate) use picture::{decode_art, is_animation};
pub(crate) use quantize::nearest_indices;
pub(crate) use remarks::Remarks;
pub use tiled::TiledMap;
pub(crate) use tiled::is_tiled;
pub(crate) use tileset::to_indices;
