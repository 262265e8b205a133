//! What goes wrong with an artist's file.

use std::fmt::{self, Display};

/// Why art was refused, where a setting of its `Recipe` can help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// A font's sheet is in colour, and no ink is named.
    InkMissing,
    /// A font has no layout.
    LayoutMissing,
    /// The size of a glyph does not fit the sheet or the layout.
    GlyphSize,
    /// The size of a tile does not fit the sheet or the map.
    TileSize,
    /// The size of a frame does not fit the sheet.
    FrameSize,
    /// The size of a frame is given for an animation.
    AlreadyAnimated,
    /// A `.map` file has no sheet of tiles.
    TilesMissing,
}

/// Art that cannot be used. The message gives the cause, and the place where there is one.
#[derive(Clone, Debug)]
pub struct Error(pub(crate) String, pub(crate) Option<Cause>);

impl Error {
    /// The cause, where a setting can help.
    pub fn kind(&self) -> Option<Cause> {
        self.1
    }

    pub(crate) fn new(message: impl Display) -> Self {
        Self(message.to_string(), None)
    }
}

#[cfg(feature = "std")]
impl Error {
    /// The same error, with the file's name in front.
    pub(crate) fn in_file(self, path: &std::path::Path) -> Self {
        Self(format!("{}: {}", path.display(), self.0), self.1)
    }

    pub(crate) fn damaged(format: &str, cause: impl Display) -> Self {
        // A library's message may quote the damaged bytes, at any length.
        const MAX_LENGTH: usize = 160;
        let cause = cause.to_string();
        let is_gap = |mark: char| {
            mark.is_control() || mark.is_whitespace() || mark == char::REPLACEMENT_CHARACTER
        };
        let words: Vec<_> = cause
            .split(is_gap)
            .filter(|word| !word.is_empty())
            .collect();
        let mut cause = words.join(" ");
        if cause.len() > MAX_LENGTH {
            cause.truncate(cause.floor_char_boundary(MAX_LENGTH));
            cause += "...";
        }
        Self::new(format_args!(
            "the {format} is cut off, damaged or of an unusual kind ({cause}); save it again"
        ))
    }
}

/// Short and printable, since the file may not be text at all.
#[cfg(feature = "std")]
pub(crate) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!("{:?}", start.replace(char::is_control, "?"))
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] with a formatted message, which a [`Cause`] and a colon may come before.
macro_rules! refuse {
    ($cause:ident: $($message:tt)*) => {
        return Err($crate::Error(format!($($message)*), Some($crate::Cause::$cause)))
    };
    ($($message:tt)*) => {
        return Err($crate::Error::new(format!($($message)*)))
    };
}
pub(crate) use refuse;
