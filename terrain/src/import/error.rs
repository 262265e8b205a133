//! Why a file cannot be read.

use std::{
    fmt, io,
    path::{Path, PathBuf},
};

use glam::UVec2;

use super::{Cause, Diagnostic};
use crate::{MAX_CELLS, MAX_SIDE, SizeError};

/// Returns a [`Fault`] with a formatted message, which a [`Cause`] and a colon may come before.
macro_rules! refuse {
    ($cause:ident: $($message:tt)*) => {
        return Err(Fault(format!($($message)*), Some($crate::Cause::$cause)))
    };
    ($($message:tt)*) => {
        return Err(Fault::new(format!($($message)*)))
    };
}
pub(crate) use refuse;

/// Advice that keeps the heights and the voids, and gives cells of 1.
pub(super) fn without_coordinates(size: UVec2) -> String {
    format!(
        "replace them with `gdal_translate -a_srs \"LOCAL_CS[plain]\" -a_ullr 0 {} {} 0 INPUT plain.tif`",
        size.y, size.x
    )
}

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
pub(crate) struct Fault(pub String, pub Option<Cause>);

/// An empty vector with room for a map's cells, or an error where there is not that much memory.
pub(super) fn reserve<T>(cells: usize) -> Result<Vec<T>, Fault> {
    let mut values = Vec::new();
    if values.try_reserve_exact(cells).is_err() {
        refuse!(
            "there is not enough memory for the map ({} MB); shrink it with `gdal_translate -outsize 50% 50% -r average INPUT smaller.tif`",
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

/// A JPEG spends at least one bit on each block of 8x8 pixels.
pub(super) const MOST_JPEG_PIXELS_PER_BYTE: u64 = 512;

/// Refuses a small file that would fill a huge amount of memory. Real land never packs so well.
pub(super) fn check_claim(values: usize, file_bytes: u64) -> Result<(), Fault> {
    const ALWAYS_ALLOWED: u64 = 1 << 26;
    const MOST_PER_BYTE: u64 = 4096;
    if values as u64 > ALWAYS_ALLOWED.max(file_bytes.saturating_mul(MOST_PER_BYTE)) {
        refuse!(
            "it claims {values} values in only {file_bytes} bytes, so it is damaged or all but empty; save or download it again"
        );
    }
    Ok(())
}

pub(super) fn first_band_note(bands: usize) -> Option<Diagnostic> {
    let message = format!(
        "it has {bands} bands, and the first is taken for height; pick another with `gdal_translate -b 2 INPUT terrain.tif`"
    );
    (bands > 1).then(|| Diagnostic::note(message, None))
}

/// A library's words as one short, printable line, since they may quote the damaged file.
pub(super) fn tidy(cause: impl fmt::Display) -> String {
    const LONGEST: usize = 120;
    let text = cause.to_string().replace(char::is_control, " ");
    let mut text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = text.char_indices().nth(LONGEST) {
        text.replace_range(end.., "...");
    }
    text
}

/// The start of what a file has, in quotes.
pub(super) fn quoted(text: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&text[..text.len().min(24)]))
}

impl Fault {
    pub(super) fn new(message: String) -> Self {
        Self(message, None)
    }

    /// The same, of a file that belongs to the one being read.
    pub(super) fn within(self, path: &Path) -> Self {
        Self(format!("{}: {}", tidy(path.display()), self.0), self.1)
    }

    pub(super) fn about(self, path: &Path) -> ImportError {
        ImportError {
            path: path.to_owned(),
            fault: self,
        }
    }

    pub(super) fn damaged(format: &str, cause: impl fmt::Display) -> Self {
        let cause = tidy(cause);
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
                let by_cells = (width as f64 * height as f64 / MAX_CELLS as f64).sqrt();
                let factor = width
                    .max(height)
                    .div_ceil(MAX_SIDE.into())
                    .max(by_cells.ceil() as u64);
                let [columns, rows] = [width, height].map(|side| (side / factor).max(1));
                format!(
                    "{error}; crop or shrink it, as with `gdal_translate -outsize {columns} {rows} -r average INPUT smaller.tif`"
                )
            }
            _ => error.to_string(),
        })
    }
}
