//! One model for Tiled's documents: the elements of TMX, which its JSON forms are translated to.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::Error;
use crate::error::{quoted, refuse};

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

/// The first character of a file's text, in UTF-8 or UTF-16.
fn first_mark(bytes: &[u8]) -> Option<u8> {
    let is_filler =
        |byte: &u8| byte.is_ascii_whitespace() || b"\0\xEF\xBB\xBF\xFE\xFF".contains(byte);
    bytes.iter().copied().find(|byte| !is_filler(byte))
}

/// Whether a file starts as XML or JSON does. A `.map` file starts with its version.
pub(crate) fn is_tiled(bytes: &[u8]) -> bool {
    matches!(first_mark(bytes), Some(b'<' | b'{'))
}

impl Element {
    /// Parses a `map`, a `tileset` or a `template`, as `root` says.
    pub fn parse(bytes: &[u8], root: &str) -> Result<Self, Error> {
        let format = if root == "map" { "Tiled map" } else { "file" };
        let element = match first_mark(bytes) {
            Some(b'<') => super::xml::parse(bytes, format)?,
            #[cfg(feature = "tiled-json")]
            Some(b'{') => super::json::parse(bytes, root, format)?,
            #[cfg(not(feature = "tiled-json"))]
            Some(b'{') => {
                refuse!("Tiled's JSON needs the feature `tiled-json` of skyridge-textures")
            }
            _ => return Err(Error::damaged(format, "it is neither XML nor JSON")),
        };
        if element.name != root {
            refuse!(
                "this is not a Tiled {root}: it holds a {}",
                quoted(&element.name)
            );
        }
        Ok(element)
    }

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
