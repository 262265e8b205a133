//! Telling Tiled's XML from its JSON, and parsing either.

use super::element::Element;
use crate::Error;
use crate::error::{quoted, refuse};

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

/// Parses a `map`, a `tileset` or a `template`, as `root` says.
pub(super) fn parse(bytes: &[u8], root: &str) -> Result<Element, Error> {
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
