//! Reading a world's or a landscape's file.

use std::{io::Read, path::Path};

use skyridge_system::File;

use super::check::Mistake;
use crate::{Cause, Error};

const LARGEST_FILE: u64 = 8 << 20;

/// `unreadable` is the cause if it cannot be opened.
pub fn read<T>(
    path: &Path,
    unreadable: Option<Cause>,
    parse: impl FnOnce(&[u8]) -> Result<T, Mistake>,
) -> Result<T, Error> {
    let fault = |line, cause, kind| Error::WorldFile {
        path: path.to_owned(),
        line,
        cause,
        kind,
    };
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .map_err(|error| fault(None, format!("{error}; check the path"), unreadable))?;
    if bytes.len() as u64 > LARGEST_FILE {
        let limit = format!("{} MB, the limit for a world file", LARGEST_FILE >> 20);
        return Err(fault(None, format!("it is over {limit}"), None));
    }
    parse(&bytes).map_err(|(line, message)| fault(Some(line), message, None))
}
