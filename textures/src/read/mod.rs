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
use std::io::{self, Read};
use std::path::Path;

pub(crate) use font::{FontSheet, Layout, decode_font_sheet};
pub(crate) use picture::check_memory;
pub(crate) use quantize::nearest_indices;
pub(crate) use sprite::DEFAULT_FRAME_MS;
pub use tiled::TiledMap;
pub(crate) use tileset::to_indices;

use crate::error::refuse;
use crate::{Error, Picture};

/// Decodes a texture, a sprite or a sheet.
pub(crate) fn decode_art(bytes: &[u8]) -> Result<Picture, Error> {
    /// For the copies that keying, cutting, resampling and quantising make.
    const WORKING_BYTES_PER_PIXEL: usize = 16;
    let art = picture::decode(bytes, picture::Limit::Art)?;
    check_memory(art.width() as usize * art.height() as usize * WORKING_BYTES_PER_PIXEL)?;
    Ok(art)
}

/// Reads and decodes a file, which any error then names.
pub(crate) fn read_file<T>(
    path: &Path,
    decode: impl FnOnce(&[u8]) -> Result<T, Error>,
) -> Result<T, Error> {
    read_bytes(path)
        .and_then(|bytes| decode(&bytes))
        .map_err(|error| error.in_file(path))
}

/// The content of a file of art. An error leaves it to the caller to name the file.
#[doc(hidden)]
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    const MAX_BYTES: u64 = 256 << 20;
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => Error::new("there is no such file; check its name"),
        _ if path.is_dir() => Error::new("this is a folder; name a file in it"),
        _ => Error::new(format_args!("cannot read the file: {error}")),
    };
    let (file, mut bytes) = (File::open(path).map_err(unreadable)?, Vec::new());
    let mut length = file.metadata().map_err(unreadable)?.len();
    if length < MAX_BYTES {
        // A pipe or a device has no length until it is read.
        let read = file.take(MAX_BYTES).read_to_end(&mut bytes);
        length = read.map_err(unreadable)? as u64;
    }
    match length {
        0 => refuse!("the file is empty; save or download it again"),
        MAX_BYTES.. => {
            refuse!("the file is past the limit for art, which is 256 MB and 4,096 pixels a side")
        }
        _ => Ok(bytes),
    }
}

/// A text file's lines that are not empty, each with its number.
fn numbered_lines(bytes: &[u8]) -> Vec<(usize, String)> {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
    (1..)
        .zip(text.split(['\n', '\r']).map(String::from))
        .filter(|(_, line)| !line.is_empty())
        .collect()
}
