//! The files that a model names. It may name only those in its own folder, or below that.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skyridge_system as system;

use crate::error::{quoted, refuse};
use crate::read::{decode_art, read_file};
use crate::{Error, Picture};

/// Of all of a model's pictures together.
const MOST_PIXELS: u64 = 1 << 27;

pub(super) struct Folder<'a> {
    /// A model in memory has none.
    path: Option<&'a Path>,
    pictures: HashMap<PathBuf, Arc<Picture>>,
    pixels: u64,
}

impl<'a> Folder<'a> {
    pub fn of(model: Option<&'a Path>) -> Self {
        Self {
            path: model.and_then(Path::parent),
            pictures: HashMap::new(),
            pixels: 0,
        }
    }

    /// The file of a name, which need not be there. Names may be written as on Windows.
    pub fn find(&self, name: &str) -> Result<PathBuf, Error> {
        let outside = || {
            Error::new(format_args!(
                "it names {}, which is outside its folder; put that file beside the model, and name it so",
                quoted(name)
            ))
        };
        let Some(folder) = self.path else {
            refuse!(
                "it names the file {}, and a model in memory has no folder; save it as one .glb file",
                quoted(name)
            );
        };
        if name
            .split_once(':')
            .is_some_and(|(scheme, _)| scheme.len() > 1)
        {
            refuse!(
                "it names the address {}, and a model may name only files in its own folder",
                quoted(name)
            );
        } else if name.contains(':') || name.starts_with(['/', '\\']) {
            return Err(outside());
        }
        let (mut path, mut depth) = (folder.to_owned(), 0_usize);
        for step in name
            .split(['/', '\\'])
            .filter(|step| !["", "."].contains(step))
        {
            if step == ".." {
                depth = depth.checked_sub(1).ok_or_else(outside)?;
                path.pop();
            } else {
                (path, depth) = (in_any_case(&path, step), depth + 1);
            }
        }
        // A link may lead out too.
        match (
            system::canonicalize(&path),
            system::canonicalize(Path::new(".").join(folder)),
        ) {
            (Ok(real), Ok(folder)) if !real.starts_with(&folder) => Err(outside()),
            (Ok(real), _) if !system::is_file(&real) => {
                refuse!("it names {}, which is not a file", quoted(name))
            }
            _ => Ok(path),
        }
    }

    pub fn picture(&mut self, path: &Path) -> Result<Arc<Picture>, Error> {
        if !self.pictures.contains_key(path) {
            let picture = read_file(path, |bytes| self.decode(bytes))
                .map_err(|error| Error::new(format_args!("its texture {error}")))?;
            self.pictures.insert(path.into(), picture);
        }
        Ok(self.pictures[path].clone())
    }

    pub fn decode(&mut self, bytes: &[u8]) -> Result<Arc<Picture>, Error> {
        let picture = decode_art(bytes)?;
        self.pixels += u64::from(picture.width() * picture.height());
        if self.pixels > MOST_PIXELS {
            refuse!(
                "the model's textures have more pixels than eight of 4,096 a side; scale them down"
            );
        }
        Ok(picture.into())
    }
}

fn in_any_case(folder: &Path, name: &str) -> PathBuf {
    let exact = folder.join(name);
    if system::exists(&exact) {
        return exact;
    }
    let names = system::read_dir(Path::new(".").join(folder))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name());
    names
        .filter(|other| other.eq_ignore_ascii_case(name))
        .min()
        .map_or(exact, |name| folder.join(name))
}
