//! World files: one TOML file that describes a world.

mod check;
mod describe;
mod schema;

use std::{fs::File, io::Read, path::Path};

use crate::{Cause, Description, Error, TerrainSource};

const LARGEST_FILE: u64 = 8 << 20;

fn parse(bytes: &[u8], folder: Option<&Path>) -> Result<Description, check::Mistake> {
    let text = str::from_utf8(bytes).map_err(|error| {
        let lines = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n');
        let message = "this is not UTF-8 text; save the file as UTF-8";
        (lines.count(), message.into())
    })?;
    describe::describe(check::parse(text)?, folder)
}

impl Default for Description {
    fn default() -> Self {
        parse(skyridge_assets::WORLD[0].1, None).expect("the built-in world is valid")
    }
}

impl Description {
    /// Reads a `.toml` world file. Any other file is taken for the terrain of a world.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if !(path.extension().unwrap_or_default()).eq_ignore_ascii_case("toml")
            || crate::description::address_in(path).is_some()
        {
            return Ok(Self::new(TerrainSource::File(path.to_owned())));
        }
        let fault = |line, cause, kind| Error::WorldFile {
            path: path.to_owned(),
            line,
            cause,
            kind,
        };
        let (mut bytes, unreadable) = (Vec::new(), Some(Cause::WorldFileUnreadable));
        File::open(path)
            .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
            .map_err(|error| fault(None, format!("{error}; check the path"), unreadable))?;
        if bytes.len() as u64 > LARGEST_FILE {
            let limit = format!("{} MB, the limit for a world file", LARGEST_FILE >> 20);
            return Err(fault(None, format!("it is over {limit}"), None));
        }
        let mut description = parse(&bytes, path.parent())
            .map_err(|(line, message)| fault(Some(line), message, None))?;
        description.file = Some(path.to_owned());
        Ok(description)
    }
}
