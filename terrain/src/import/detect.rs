//! What tells a file's format: its extension and its first bytes.

use std::io::BufRead;

use super::error::Fault;
use super::input::{Input, Location};

/// Of the formats that hold heights and nothing else.
pub(super) const ELEVATION_EXTENSIONS: [&str; 18] = [
    "tif", "tiff", "hgt", "asc", "bil", "bip", "bsq", "flt", "dem", "xyz", "dt0", "dt1", "dt2",
    "raw", "r16", "r32", "exr", "gz",
];

/// A file's first bytes. Bare samples can begin like anything, so their name counts for more than their content.
pub(super) fn signature<'b>(file: &'b mut Input, location: &Location) -> Result<&'b [u8], Fault> {
    Ok(match location.extension().as_str() {
        "hgt" | "raw" | "r16" | "r32" | "bil" | "bip" | "bsq" | "flt" => &[],
        _ => file.fill_buf()?,
    })
}
