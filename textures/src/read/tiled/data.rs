//! A tile layer's cells, from each of Tiled's encodings.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flate2::read::{GzDecoder, ZlibDecoder};

use super::element::{Element, damaged};
use crate::Error;
use crate::error::{quoted, refuse};

/// A cell as Tiled stores it: a global tile id under four bits of flips.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Gid(u32);

impl Gid {
    /// 0 for an empty cell.
    pub fn id(self) -> u32 {
        self.0 & 0x0FFF_FFFF
    }

    /// Horizontal, vertical and diagonal.
    pub fn flips(self) -> [bool; 3] {
        [31, 30, 29].map(|bit| self.0 >> bit & 1 == 1)
    }

    /// On a hexagonal map, the last two bits turn the tile by 60 and 120 degrees.
    pub fn unturned(self) -> Self {
        Self(self.0 & !(3 << 28))
    }
}

pub(super) fn base64(text: &str) -> Result<Vec<u8>, Error> {
    let text: String = text.split_ascii_whitespace().collect();
    let bytes = STANDARD_NO_PAD.decode(text.trim_end_matches('='));
    bytes.map_err(|_| damaged("its base64 is not valid"))
}

/// Exactly `count` cells from the text of a layer's `data`, or of one of its chunks.
pub(super) fn decode(
    data: &Element,
    text: &str,
    count: usize,
    layer: &str,
) -> Result<Vec<Gid>, Error> {
    let cells: Vec<Gid> = match data.get("encoding") {
        None | Some("csv") => {
            let fields = text.split(|mark: char| mark == ',' || mark.is_whitespace());
            let cell = |field: &str| {
                let wrong = |_| {
                    damaged(format_args!(
                        "the layer {layer} has {} for a cell",
                        quoted(field)
                    ))
                };
                field.parse().map(Gid).map_err(wrong)
            };
            fields
                .filter(|field| !field.is_empty())
                .take(count + 1)
                .map(cell)
                .collect::<Result<_, _>>()?
        }
        Some("base64") => {
            let bytes = unpack(base64(text)?, data.get("compression"), 4 * (count + 1))?;
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|&cell| Gid(u32::from_le_bytes(cell)))
                .collect()
        }
        Some(_) => return Err(data.wrong("encoding")),
    };
    if cells.len() != count {
        let amount = if cells.len() < count { "few" } else { "many" };
        return Err(damaged(format_args!(
            "the layer {layer} has too {amount} cells for its size of {count}"
        )));
    }
    Ok(cells)
}

/// Stops near `limit` bytes, however many are packed.
fn unpack(packed: Vec<u8>, compression: Option<&str>, limit: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let mut inflate = |reader: &mut dyn Read| reader.take(limit as u64).read_to_end(&mut bytes);
    match compression {
        None => return Ok(packed),
        // Tiled takes either stream under either name.
        Some("zlib" | "gzip") if packed.starts_with(&[0x1F, 0x8B]) => inflate(&mut GzDecoder::new(&packed[..])),
        Some("zlib" | "gzip") => inflate(&mut ZlibDecoder::new(&packed[..])),
        Some("zstd") => return unpack_zstd(&packed, limit),
        Some(other) => refuse!(
            "its layers are compressed with {}, which is not supported; in Tiled's map properties choose CSV",
            quoted(other)
        ),
    }
    .map_err(damaged)?;
    Ok(bytes)
}

#[cfg(feature = "zstd")]
fn unpack_zstd(mut packed: &[u8], limit: usize) -> Result<Vec<u8>, Error> {
    use ruzstd::decoding::{BlockDecodingStrategy::UptoBytes, FrameDecoder};
    // The streaming decoder would first fill a window whose size the file chooses.
    let mut decoder = FrameDecoder::new();
    let invalid = |_| damaged("its Zstandard data is not valid");
    decoder.reset(&mut packed).map_err(invalid)?;
    if !decoder
        .decode_blocks(&mut packed, UptoBytes(limit))
        .map_err(invalid)?
    {
        return Err(damaged("a layer has too many cells for its size"));
    }
    Ok(decoder.collect().unwrap_or_default())
}

#[cfg(not(feature = "zstd"))]
fn unpack_zstd(_: &[u8], _: usize) -> Result<Vec<u8>, Error> {
    refuse!(
        "Zstandard layers need the feature `zstd` of skyridge-textures; or in Tiled's map properties choose CSV"
    )
}
