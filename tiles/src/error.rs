//! What goes wrong, as one line.

use std::fmt;

/// A failure that does not yet name its source.
pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Why tiles could not be read: one line that names the source and the cause, and never a key.
#[derive(Clone, Debug)]
pub struct Error(String);

impl Error {
    pub(crate) fn new(source: &str, cause: impl fmt::Display) -> Self {
        // A file's name or contents could otherwise break the line or steer the terminal.
        Self(format!("{source}: {cause}").replace(char::is_control, " "))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
