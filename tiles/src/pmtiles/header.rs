//! The header, which says where the sections lie and how they are compressed.

use crate::error::Result;

pub const LENGTH: usize = 127;

/// Bytes that lie within the file.
#[derive(Clone, Copy)]
pub struct Span {
    pub offset: u64,
    pub length: u64,
}

impl Span {
    pub fn part(self, offset: u64, length: u64) -> Option<Self> {
        (offset.checked_add(length)? <= self.length).then(|| Self {
            offset: self.offset + offset,
            length,
        })
    }
}

#[derive(Clone, Copy)]
pub enum Compression {
    None,
    Gzip,
}

impl Compression {
    fn new(code: u8) -> Result<Self> {
        let name = match code {
            // Writers of pictures often leave it at 0, "unknown".
            0 | 1 => return Ok(Self::None),
            2 => return Ok(Self::Gzip),
            3 => "Brotli",
            4 => "Zstandard",
            _ => "an unknown method",
        };
        Err(format!("is compressed with {name}; only gzip or no compression can be read").into())
    }
}

pub struct Header {
    pub root: Span,
    pub metadata: Span,
    pub leaves: Span,
    pub tiles: Span,
    pub internal_compression: Compression,
    pub tile_compression: Compression,
}

impl Header {
    pub fn parse(bytes: &[u8], file_length: u64) -> Result<Self> {
        const CUT_OFF: &str = "is cut off: it is shorter than its header says";
        match bytes.strip_prefix(b"PMTiles") {
            Some([3, ..]) if bytes.len() == LENGTH => {}
            Some([3, ..] | []) => return Err(CUT_OFF.into()),
            None if !matches!(bytes, [b'P', b'M', 1 | 2, 0, ..]) => {
                return Err("is not a PMTiles file".into());
            }
            _ => return Err("is another version of PMTiles; only version 3 can be read".into()),
        }
        if matches!(bytes[99], 1 | 6) {
            return Err("holds vector tiles, not pictures".into());
        }
        let word = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        let file = Span {
            offset: 0,
            length: file_length,
        };
        let section = |index| file.part(word(index), word(index + 1)).ok_or(CUT_OFF);
        Ok(Self {
            root: section(1)?,
            metadata: section(3)?,
            leaves: section(5)?,
            tiles: section(7)?,
            internal_compression: Compression::new(bytes[97])?,
            tile_compression: Compression::new(bytes[98])?,
        })
    }
}
