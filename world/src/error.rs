//! What goes wrong, and what the user should know.

use std::{fmt, io, path::PathBuf, sync::Arc};

use glam::UVec2;
use skyridge_terrain::{ImportError, SizeError, source::SourceError};

/// Why there is an error or a diagnostic, where a front end can advise a setting.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// It comes from the terrain's file.
    Import(skyridge_terrain::Cause),
    /// The heights are encoded in a picture, which has no cell size.
    CellSizeMissing,
    /// The height range and the exaggeration give heights that cannot be drawn.
    HeightsOutOfRange,
    /// The world file cannot be opened.
    WorldFileUnreadable,
    /// There is no memory for a frame of this size.
    FrameTooLarge,
    /// Flat land was taken for sea, with its water at this altitude.
    SeaAssumed(f32),
    /// The sizes of the heightmap and the colour map set the cell size.
    ClassicPair,
    /// The land is so steep that its cell size is probably wrong.
    SteepSlopes,
    /// The land is so flat that its heights probably need a range.
    NearlyFlat,
    /// The same for a 16-bit picture whose samples may be metres.
    LooksLikeMetres,
    /// One map was wanted of a source that has no edge.
    RegionMissing,
    /// A landscape was chosen from the data.
    LandscapeChosen,
}

/// A note or a warning, with its cause.
pub type Diagnostic = skyridge_terrain::Diagnostic<Cause>;

// `Error::Setting` is promised to hold its text alone, so these words tell its cause.
pub(crate) const CELL_SIZE_MISSING: &str = "an encoding needs a cell size";
pub(crate) const REGION_MISSING: &str = "give the corners of a region";
pub(crate) const HEIGHTS_OUT_OF_RANGE: &str = "change the height range or the exaggeration";

/// A [`Diagnostic`] without its cause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remark {
    /// A guess or a default was applied.
    Note(String),
    /// The world is probably not what was meant.
    Warning(String),
}

impl fmt::Display for Remark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Note(text) => write!(formatter, "note: {text}"),
            Self::Warning(text) => write!(formatter, "warning: {text}"),
        }
    }
}

impl From<&Diagnostic> for Remark {
    fn from(diagnostic: &Diagnostic) -> Self {
        match diagnostic.is_warning {
            true => Self::Warning(diagnostic.message.clone()),
            false => Self::Note(diagnostic.message.clone()),
        }
    }
}

/// A world cannot be loaded, drawn or saved. The message names the file, the cause and what to do.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is missing, or is not a usable number.
    #[error("{0}")]
    Setting(String),
    /// A file cannot be read.
    #[error(transparent)]
    Import(#[from] ImportError),
    /// A mosaic, a tile pyramid or a server cannot give what is needed.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// The generator's size is past the limits.
    #[error(transparent)]
    Size(#[from] SizeError),
    /// The colour map cannot be read, or does not belong on this terrain.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    ColorMap {
        /// The colour map's file.
        path: PathBuf,
        /// What is wrong, and what to do.
        cause: String,
    },
    /// The world needs more memory than there is.
    #[error(
        "there is not enough memory for this world ({megabytes} MB more); use a smaller terrain or colour map"
    )]
    #[non_exhaustive]
    Memory {
        /// About how much more it needs.
        megabytes: u64,
    },
    /// A world file has a mistake, or names a file that cannot be used.
    #[error("{}{}: {cause}", path.display(), line.map(|line| format!(": line {line}")).unwrap_or_default())]
    #[non_exhaustive]
    WorldFile {
        /// The world file.
        path: PathBuf,
        /// Counted from 1.
        line: Option<usize>,
        /// What is wrong, and what to do.
        cause: String,
        /// What [`Error::kind`] gives.
        kind: Option<Cause>,
    },
    /// A texture, a sprite or a HUD map cannot be read.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Art {
        /// Its file.
        path: PathBuf,
        /// What is wrong, and what to do.
        cause: String,
    },
    /// A camera path has a mistake.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Path {
        /// Its file.
        path: PathBuf,
        /// What is wrong, on which line, and what to do.
        cause: String,
    },
    /// A track, a list of places or a font cannot be read, or does not belong on this terrain.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Overlay {
        /// Its file.
        path: PathBuf,
        /// What is wrong, and what to do.
        cause: String,
    },
    /// A frame of this size needs more memory than there is.
    #[error("there is not enough memory for a {}x{} frame", .0.x, .0.y)]
    FrameMemory(UVec2),
    /// The renderer refused a camera or a frame.
    #[error(transparent)]
    Render(#[from] skyridge_renderer::Error),
    /// A picture or a film cannot be written.
    #[error(transparent)]
    Write(Arc<io::Error>),
}

impl Error {
    pub(crate) fn overlay(path: &std::path::Path, cause: impl fmt::Display) -> Self {
        Self::Overlay {
            path: path.into(),
            cause: format!("{cause:#}"),
        }
    }

    /// The cause, where a setting can help.
    pub fn kind(&self) -> Option<Cause> {
        match self {
            Self::Setting(text) if text.contains(CELL_SIZE_MISSING) => Some(Cause::CellSizeMissing),
            Self::Setting(text) if text.contains(HEIGHTS_OUT_OF_RANGE) => {
                Some(Cause::HeightsOutOfRange)
            }
            Self::Setting(text) if text.contains(REGION_MISSING) => Some(Cause::RegionMissing),
            Self::Source(error) => error.kind().map(Cause::Import),
            Self::Import(error) => error.kind().map(Cause::Import),
            Self::WorldFile { kind, .. } => *kind,
            Self::FrameMemory(_) => Some(Cause::FrameTooLarge),
            _ => None,
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Write(error.into())
    }
}
