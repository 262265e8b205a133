//! Why a file cannot be read.

use std::{
    fmt, io,
    path::{Path, PathBuf},
};

use super::Cause;
use crate::SizeError;

/// Returns a [`Fault`] with a formatted message, which a [`Cause`] and a colon may come before.
macro_rules! refuse {
    ($cause:ident: $($message:tt)*) => {
        return Err(Fault(format!($($message)*), Some($crate::Cause::$cause)))
    };
    ($($message:tt)*) => {
        return Err(Fault::new(format!($($message)*)))
    };
}
pub(super) use refuse;

/// A file cannot be read. The message names the file and the cause.
#[derive(Clone, Debug)]
pub struct ImportError {
    path: PathBuf,
    fault: Fault,
}

impl ImportError {
    /// The cause, where a setting can help.
    pub fn kind(&self) -> Option<Cause> {
        self.fault.1
    }
}

impl fmt::Display for ImportError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.path.display(), self.fault.0)
    }
}

impl std::error::Error for ImportError {}

/// An [`ImportError`] without its file.
#[derive(Clone, Debug)]
pub(super) struct Fault(pub String, pub Option<Cause>);

/// An empty vector with room for a map's cells, or an error where there is not that much memory.
pub(super) fn reserve<T>(cells: usize) -> Result<Vec<T>, Fault> {
    let mut values = Vec::new();
    if values.try_reserve_exact(cells).is_err() {
        refuse!(
            "there is not enough memory for the map ({} MB); shrink it with `gdal_translate -outsize 50% 50%`",
            (cells as u64).saturating_mul(size_of::<T>() as u64) >> 20
        );
    }
    Ok(values)
}

/// Zeros that take no memory until they are written, so that a cut-off file fails cheaply.
pub(super) fn zeros<T: Clone + Default>(cells: usize) -> Result<Vec<T>, Fault> {
    drop(reserve::<T>(cells)?);
    Ok(vec![T::default(); cells])
}

impl Fault {
    pub(super) fn new(message: String) -> Self {
        Self(message, None)
    }

    pub(super) fn about(self, path: &Path) -> ImportError {
        ImportError {
            path: path.to_owned(),
            fault: self,
        }
    }

    pub(super) fn damaged(format: &str, cause: impl fmt::Display) -> Self {
        let cause = cause
            .to_string()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        Self::new(format!(
            "the {format} is cut off or damaged ({cause}); save or download it again"
        ))
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::new(match error.kind() {
            io::ErrorKind::NotFound => "there is no such file; check its name".into(),
            _ => format!("cannot read the file: {error}"),
        })
    }
}

impl From<SizeError> for Fault {
    fn from(error: SizeError) -> Self {
        Self::new(match error {
            SizeError::Limits { width, height } if width.min(height) > 0 => {
                format!("{error}; crop or shrink it, as with `gdal_translate -outsize 25% 25%`")
            }
            _ => error.to_string(),
        })
    }
}
