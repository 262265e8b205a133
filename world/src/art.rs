//! Where a texture, a sprite or a map comes from.

use std::collections::{HashMap, hash_map::Entry};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skyridge_system as system;
use skyridge_textures::read_bytes;

use crate::Error;

/// A picture, in any format that `skyridge-textures` reads.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Art {
    /// One of [`BUILT_IN_FILES`](crate::BUILT_IN_FILES) or of a built-in landscape's, such as `rock.gif` or `spruce.bmp`.
    BuiltIn(String),
    /// A file.
    File(PathBuf),
    /// A file in memory: a name for messages, and the content.
    Bytes(PathBuf, Arc<[u8]>),
}

impl Art {
    pub(crate) fn file(&self) -> Option<&PathBuf> {
        match self {
            Self::File(path) => Some(path),
            _ => None,
        }
    }

    pub(crate) fn name(&self) -> &Path {
        match self {
            Self::BuiltIn(name) => Path::new(name),
            Self::File(name) | Self::Bytes(name, _) => name,
        }
    }

    pub(crate) fn fault(&self, cause: impl ToString) -> Error {
        let (path, cause) = (self.name().to_owned(), cause.to_string());
        Error::Art { path, cause }
    }

    pub(crate) fn decode<T>(
        &self,
        decode: impl FnOnce(&[u8]) -> Result<T, skyridge_textures::Error>,
    ) -> Result<T, Error> {
        let decoded = match self {
            Self::BuiltIn(name) => {
                let file = skyridge_assets::WORLD.iter().find(|file| file.0 == name);
                let file = file.or_else(|| in_landscapes(name));
                decode(file.ok_or_else(|| self.fault("it is not built in"))?.1)
            }
            Self::File(path) => read_bytes(path).and_then(|bytes| decode(&bytes)),
            Self::Bytes(_, bytes) => decode(bytes),
        };
        decoded.map_err(|error| self.fault(error))
    }
}

/// A function of its own, so that the web page's small module can leave it out, and this art with it.
#[inline(never)]
fn in_landscapes(name: &str) -> Option<&'static skyridge_assets::File> {
    skyridge_assets::LANDSCAPES
        .iter()
        .find(|file| file.0 == name)
}

/// Art that is read once for each file, and decoded once for each content, however often and by whatever path it is named.
pub(crate) struct ArtCache<T> {
    decode: fn(&[u8]) -> Result<T, skyridge_textures::Error>,
    by_source: HashMap<Source, usize>,
    by_content: HashMap<Vec<u8>, usize>,
    decoded: Vec<Arc<T>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Source {
    BuiltIn(String),
    File(PathBuf),
    Bytes(Arc<[u8]>),
}

impl<T> ArtCache<T> {
    pub fn new(decode: fn(&[u8]) -> Result<T, skyridge_textures::Error>) -> Self {
        Self {
            decode,
            by_source: HashMap::new(),
            by_content: HashMap::new(),
            decoded: Vec::new(),
        }
    }

    /// The art, with a number that only the same content has.
    pub fn load(&mut self, art: &Art) -> Result<(usize, Arc<T>), Error> {
        let source = match art {
            Art::BuiltIn(name) => Source::BuiltIn(name.clone()),
            Art::File(path) => {
                Source::File(system::canonicalize(path).unwrap_or_else(|_| path.clone()))
            }
            Art::Bytes(_, bytes) => Source::Bytes(bytes.clone()),
        };
        let number = match self.by_source.entry(source) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => *new.insert(art.decode(|bytes| {
                if !self.by_content.contains_key(bytes) {
                    let decoded = (self.decode)(bytes)?;
                    self.by_content.insert(bytes.into(), self.decoded.len());
                    self.decoded.push(Arc::new(decoded));
                }
                Ok(self.by_content[bytes])
            })?),
        };
        Ok((number, self.decoded[number].clone()))
    }
}
