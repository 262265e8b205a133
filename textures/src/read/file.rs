//! Reading a file of art, within a limit on its size.

use std::{
    io::{self, Read},
    path::Path,
};

use skyridge_system::{self as system, File};

use crate::Error;
use crate::error::refuse;

/// Reads and decodes a file, which any error then names.
pub(crate) fn read_file<T>(
    path: &Path,
    decode: impl FnOnce(&[u8]) -> Result<T, Error>,
) -> Result<T, Error> {
    read_bytes(path)
        .and_then(|bytes| decode(&bytes))
        .map_err(|error| error.in_file(path))
}

/// The content of a file of art, which is not empty and has under 256 MB. An error leaves it to the caller to name the file.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    const MAX_BYTES: u64 = 256 << 20;
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => Error::new("there is no such file; check its name"),
        _ if system::is_dir(path) => Error::new("this is a folder; name a file in it"),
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

/// A text file's lines, each with its number.
pub(super) fn numbered_lines(bytes: &[u8]) -> Vec<(usize, String)> {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
    (1..)
        .zip(text.split_terminator(['\n', '\r']).map(String::from))
        .collect()
}
