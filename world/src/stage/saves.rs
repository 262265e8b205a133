//! A scene's saves, as files.

use std::{fs, io::Write, path::Path};

use super::Stage;
use crate::{Art, Error};

impl Stage {
    /// Writes what [`Scene::save`](skyridge_renderer::Scene::save) gives to a file. An older one stays until the new one is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let write = || {
            // Made with `File::create_new`, so that it gets the permissions of any new file.
            let mut file = tempfile::Builder::new().make_in(
                Path::new(".").join(path).parent().unwrap_or(path),
                |draft| fs::File::create_new(draft),
            )?;
            file.write_all(&self.scene.save())?;
            file.as_file().sync_all()?;
            file.persist(path).map_err(|error| error.error)
        };
        write().map(drop).map_err(|error| {
            Art::File(path.into()).fault(format_args!("cannot write the file: {error}"))
        })
    }

    /// Brings that back, as [`Scene::load`](skyridge_renderer::Scene::load) does.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let file = Art::File(path.as_ref().into());
        let save = fs::read(path)
            .map_err(|error| file.fault(format_args!("cannot read the file: {error}")))?;
        self.scene.load(&save).map_err(|error| file.fault(error))
    }
}
