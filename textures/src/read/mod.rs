//! Artists' files in.

mod font;
mod gif;
mod palette;
mod picture;
mod quantize;
mod sprite;
mod texture;
mod tiled;
mod tileset;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub(crate) use font::{FontSheet, Layout, decode_font_sheet};
pub(crate) use quantize::nearest_indices;
pub(crate) use sprite::DEFAULT_FRAME_MS;
pub use tiled::TiledMap;
pub(crate) use tileset::to_indices;

use crate::error::refuse;
use crate::{Error, Picture};

/// Decodes a texture or a sheet.
pub(crate) fn decode_art(bytes: &[u8]) -> Result<Picture, Error> {
    picture::decode(bytes, picture::Limit::Art)
}

/// Reads and decodes a file, which any error then names.
pub(crate) fn read_file<T>(
    path: &Path,
    decode: impl FnOnce(&[u8]) -> Result<T, Error>,
) -> Result<T, Error> {
    const MAX_BYTES: u64 = 256 << 20;
    let read = || {
        let file = File::open(path).map_err(Error::new)?;
        let mut bytes = Vec::new();
        if file.metadata().map_err(Error::new)?.len() >= MAX_BYTES
            || file
                .take(MAX_BYTES)
                .read_to_end(&mut bytes)
                .map_err(Error::new)? as u64
                == MAX_BYTES
        {
            refuse!("the file is past the limit for art, which is 256 MB and 4,096 pixels a side");
        }
        decode(&bytes)
    };
    read().map_err(|error| error.in_file(path))
}

/// A text file's lines that are not empty, each with its number.
fn numbered_lines(bytes: &[u8]) -> Vec<(usize, String)> {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
    (1..)
        .zip(text.split(['\n', '\r']).map(String::from))
        .filter(|(_, line)| !line.is_empty())
        .collect()
}
