//! What goes wrong with an artist's file.

use std::fmt::Display;
use std::path::Path;

/// Art that cannot be used. The message gives the cause, and the place where there is one.
///
/// Its advice may name a flag of `skyridge convert`, for which a [`Recipe`](crate::bake::Recipe) has a setting.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub(crate) fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }

    /// The same error, with the file's name in front.
    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self(format!("{}: {}", path.display(), self.0))
    }

    pub(crate) fn damaged(format: &str, cause: impl Display) -> Self {
        let cause = cause.to_string().trim().replace('\n', " ");
        Self(format!(
            "the {format} is cut off, damaged or of an unusual kind ({cause}); save it again"
        ))
    }
}

/// Returns an [`Error`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::new(format!($($message)*)))
    };
}
pub(crate) use refuse;
