//! One model for Tiled's documents: the elements of TMX, which its JSON forms are translated to.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::Error;
use crate::error::quoted;

/// With what a layer holds, this is as deep as `serde_json` reads.
pub(super) const MAX_GROUP_DEPTH: usize = 60;

#[derive(Clone, Debug, Default)]
pub(super) struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub text: String,
}

pub(super) fn too_deep() -> Error {
    Error::new(format_args!(
        "it is nested too deeply: the limit is {MAX_GROUP_DEPTH} groups, one inside the other"
    ))
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::damaged("Tiled map", cause)
}

impl Element {
    /// An attribute that is not empty.
    pub fn get(&self, key: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(name, _)| name == key)?;
        Some(value.as_str()).filter(|value| !value.is_empty())
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The `name` attribute, for messages.
    pub fn title(&self) -> String {
        quoted(self.get("name").unwrap_or_default())
    }

    pub fn wrong(&self, key: &str) -> Error {
        let value = self.get(key).map_or("missing".into(), quoted);
        damaged(format_args!("the {}'s {key} is {value}", self.name))
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Result<Option<T>, Error> {
        let parse = |value: &str| value.trim().parse().map_err(|_| self.wrong(key));
        self.get(key).map(parse).transpose()
    }

    pub fn required<T: FromStr>(&self, key: &str) -> Result<T, Error> {
        self.number(key)?.ok_or_else(|| self.wrong(key))
    }

    /// Two numbers, each `default` where it is left out.
    pub fn pair<T: FromStr + Copy>(&self, [x, y]: [&str; 2], default: T) -> Result<[T; 2], Error> {
        Ok([
            self.number(x)?.unwrap_or(default),
            self.number(y)?.unwrap_or(default),
        ])
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.get(key).map(|value| !matches!(value, "0" | "false"))
    }

    /// The file that an attribute names, from the folder of the file that holds it.
    pub fn path(&self, key: &str, holder: &Path) -> Result<Option<PathBuf>, Error> {
        let Some(name) = self.get(key) else {
            return Ok(None);
        };
        if name.len() > 1024 || name.contains(char::is_control) {
            return Err(self.wrong(key));
        }
        let folder = holder.parent().unwrap_or(Path::new(""));
        Ok(Some(folder.join(name.replace('\\', "/"))))
    }
}
