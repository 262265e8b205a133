//! World files: one TOML file that describes a world.

mod check;
mod describe;
mod landscape;
mod schema;
mod toml_file;

use std::path::Path;

use crate::{Cause, Description, Error, TerrainSource};

fn parse(bytes: &[u8], folder: Option<&Path>) -> Result<Description, check::Mistake> {
    describe::describe(check::parse(bytes, schema::Top::KEYS)?, folder)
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
        let mut description = toml_file::read(path, Some(Cause::WorldFileUnreadable), |bytes| {
            parse(bytes, path.parent())
        })?;
        description.file = Some(path.to_owned());
        Ok(description)
    }
}
