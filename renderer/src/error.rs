//! What cannot be drawn.

use std::fmt;

use skyridge_terrain::source::SourceError;

/// A camera, a frame, a setting or a source that cannot be drawn, and why.
#[derive(Clone, Debug)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<SourceError> for Error {
    fn from(error: SourceError) -> Self {
        Self(error.to_string())
    }
}
