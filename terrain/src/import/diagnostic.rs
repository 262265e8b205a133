//! What a reader tells its user, in a form that a program can act on.

/// Why a file was refused or may have been misread, where a setting can help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The format is unknown. It may be bare samples, which need a `raw_size`.
    UnknownFormat,
    /// Bare samples do not make a square, and there is no `raw_size`.
    RawSizeMissing,
    /// The `raw_size` does not fit the file's length.
    RawSizeWrong,
    /// `raw_size` or `big_endian` is set for a file with a header.
    RawOptionsUnused,
    /// The samples look little-endian, and were not read so.
    LooksLittleEndian,
    /// The samples look big-endian, and were not read so.
    LooksBigEndian,
    /// A colour picture was read without an `encoding`.
    EncodingMissing,
    /// The `encoding` gives heights that no planet has.
    EncodingWrong,
    /// An `encoding` is set for a file that cannot hold one.
    EncodingUnused,
    /// A small cell size was taken for degrees.
    DegreesAssumed,
    /// Heights were taken for feet.
    FeetAssumed,
    /// An SRTM tile's name gives no latitude, on which its cells' size depends.
    LatitudeUnknown,
    /// The samples look signed, and were not read so.
    LooksSigned,
    /// `signed` is set for a file without 16-bit samples.
    SignedUnused,
    /// The samples look as if their `.hdr` file gave the wrong byte order.
    HeaderByteOrder,
    /// An SRTM tile looks little-endian, which that format never is.
    HgtLittleEndian,
    /// The unit of the heights is unknown, and they were taken for metres.
    UnitUnknown,
}

/// A note or a warning about something that did load.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic<C = Cause> {
    /// For people.
    pub message: String,
    /// The result is probably not what was meant. Otherwise, a guess or a default was applied.
    pub is_warning: bool,
    /// For programs, where a setting can help.
    pub cause: Option<C>,
}

impl<C> Diagnostic<C> {
    /// Tells of a guess or a default.
    pub fn note(message: impl Into<String>, cause: Option<C>) -> Self {
        Self {
            message: message.into(),
            is_warning: false,
            cause,
        }
    }

    /// Tells of a result that is probably not what was meant.
    pub fn warning(message: impl Into<String>, cause: Option<C>) -> Self {
        Self {
            is_warning: true,
            ..Self::note(message, cause)
        }
    }
}
