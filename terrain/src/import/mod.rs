//! Heightmaps in: pictures and elevation data.

mod asc;
mod diagnostic;
mod elevation;
mod error;
pub(crate) mod geo_keys;
mod imported;
mod input;
mod options;
mod picture;
mod raw;
mod tiff;
mod voids;

use std::{
    io::{BufRead, Cursor},
    path::Path,
};

pub use self::tiff::ColorTiff;
pub use diagnostic::{Cause, Diagnostic};
pub use error::ImportError;
#[allow(deprecated)]
pub use imported::{HeightKind, Import, Reading};
pub use options::{Encoding, ImportOptions, Voids};

use error::{Fault, refuse};
use input::Input;

/// Reads PNG, GIF, JPEG, BMP, TIFF and GeoTIFF, SRTM `.hgt`, Esri `.asc`, and `.raw` or `.r16`.
///
/// ```no_run
/// let k2 = skyridge_terrain::import("k2.tif", &Default::default())?;
/// println!("cells of {} m, up to {} m", k2.heightmap.cell_size(), k2.range.end());
/// # Ok::<(), skyridge_terrain::ImportError>(())
/// ```
pub fn import(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Import, ImportError> {
    let path = path.as_ref();
    let import = input::open(path).and_then(|file| read(file, path, Some(path), options));
    import.map_err(|fault| fault.about(path))
}

/// The same for a file that is in memory. Its `name` tells `.hgt`, `.raw` and `.r16`, and an SRTM tile's place.
pub fn import_bytes(
    name: impl AsRef<Path>,
    bytes: &[u8],
    options: &ImportOptions,
) -> Result<Import, ImportError> {
    let name = name.as_ref();
    let import =
        input::buffered(Cursor::new(bytes)).and_then(|file| read(file, name, None, options));
    import.map_err(|fault| fault.about(name))
}

/// A file that is `on_disk` may have others beside it.
fn read(
    mut file: Input,
    path: &Path,
    on_disk: Option<&Path>,
    options: &ImportOptions,
) -> Result<Import, Fault> {
    let extension = path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let start = file.fill_buf()?;
    // Bare samples can begin like anything, so their name counts for more than their content.
    let mut import = match (extension.as_str(), image::guess_format(start)) {
        ("hgt", _) => raw::read_hgt(file, path, options)?,
        ("raw" | "r16", _) => raw::read_raw(file, options)?,
        _ if tiff::has_signature(start) => tiff::read(file, options)?,
        (_, Ok(image::ImageFormat::Png)) => picture::read_png(file, options)?,
        (_, Ok(format)) => picture::read_other(file, format, options)?,
        _ if extension == "asc" || asc::has_signature(start) => asc::read(file, on_disk, options)?,
        _ if options.raw_size.is_some() => raw::read_raw(file, options)?,
        _ if start.starts_with(b"PK\x03\x04") || start.starts_with(b"\x1f\x8b") => {
            refuse!("this is a zip or gzip archive; unpack it first")
        }
        _ => refuse!(
            UnknownFormat: "this is not a PNG, GIF, JPEG, BMP, TIFF, .hgt, .asc, .raw or .r16 file; convert it with \
             `gdal_translate INPUT terrain.tif`"
        ),
    };
    if (options.raw_size.is_some() || options.big_endian) && import.format != raw::RAW {
        let format = import.format;
        import.warn(
            Cause::RawOptionsUnused,
            format!(
                "a size and a byte order are for RAW files, and do nothing to this {format} file"
            ),
        );
    }
    Ok(import)
}
