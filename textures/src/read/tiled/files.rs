//! The files that a map names: their list, its templates and the sizes of its pictures.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use skyridge_system as system;

use super::{document, element::Element};
use crate::Error;
use crate::error::refuse;
use crate::read::{decode_art, read_file};

const MAX_TEMPLATE_DEPTH: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Files {
    /// Each once, whether or not it could be read.
    pub names: Vec<PathBuf>,
    known: HashSet<PathBuf>,
    templates: HashMap<PathBuf, Option<Element>>,
    sizes: HashMap<PathBuf, Option<[u32; 2]>>,
}

impl Files {
    pub fn add(&mut self, path: &Path) {
        if self.known.insert(path.into()) {
            self.names.push(path.into());
        }
    }

    /// A `tileset` or a `template`.
    pub fn document(&mut self, path: &Path, root: &str) -> Result<Element, Error> {
        self.add(path);
        read_file(path, |bytes| document::parse(bytes, root))
            .map_err(|error| Error::new(format_args!("its {root} {error}")))
    }

    /// A picture that cannot be read is an error only once its pixels are needed.
    pub fn picture_size(&mut self, path: &Path) -> Option<[u32; 2]> {
        *self.sizes.entry(path.into()).or_insert_with(|| {
            let picture = read_file(path, decode_art).ok()?;
            Some([picture.width(), picture.height()])
        })
    }

    /// An object with what its template gives it, or nothing if the template is missing.
    pub fn object(&mut self, object: &Element, holder: &Path) -> Result<Option<Element>, Error> {
        self.inherit(object, holder, 0)
    }

    fn inherit(
        &mut self,
        object: &Element,
        holder: &Path,
        depth: usize,
    ) -> Result<Option<Element>, Error> {
        let mut object = object.clone();
        object.children.retain(|child| child.name != "properties");
        let Some(path) = object.path("template", holder)? else {
            return Ok(Some(object));
        };
        if depth == MAX_TEMPLATE_DEPTH {
            refuse!(
                "the template {} names itself or too many others: the limit is {MAX_TEMPLATE_DEPTH} templates in a chain",
                path.file_name().unwrap_or_default().display()
            );
        }
        if !self.templates.contains_key(&path) {
            self.add(&path);
            let mut base = None;
            if system::exists(&path)
                && let Some(inner) = self.document(&path, "template")?.child("object")
            {
                base = self.inherit(inner, &path, depth + 1)?;
            }
            self.templates.insert(path.clone(), base);
        }
        Ok(self.templates[&path].as_ref().map(|base| {
            // The first attribute of a name is the one that counts.
            object.attributes.extend_from_slice(&base.attributes);
            if object.children.is_empty() {
                object.children.clone_from(&base.children);
            }
            object
        }))
    }
}
