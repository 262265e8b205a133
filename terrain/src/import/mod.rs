//! Heightmaps in: pictures and elevation data.

#[cfg(feature = "archives")]
mod archive;
mod asc;
mod cells;
mod color_tiff;
mod dataset;
mod detect;
mod diagnostic;
#[cfg(feature = "grids")]
mod dted;
mod elevation;
mod error;
#[cfg(feature = "grids")]
mod esri_header;
#[cfg(feature = "exr")]
mod exr;
mod imported;
mod input;
mod levels;
mod metadata;
mod options;
pub(crate) mod part;
mod picture;
mod raw;
mod samples;
mod sidecars;
pub(crate) mod tiff;
mod voids;
#[cfg(feature = "grids")]
mod vrt;
#[cfg(feature = "grids")]
mod xyz;

use std::{
    io::{BufRead, Cursor},
    path::Path,
};

use glam::Vec2;
use image::ImageFormat;

pub use color_tiff::ColorTiff;
pub use diagnostic::{Cause, Diagnostic};
pub use error::ImportError;
#[allow(deprecated)]
pub use imported::{HeightKind, Import, Reading};
pub use options::{Encoding, ImportOptions, Voids};
pub use sidecars::sidecars;

use dataset::Dataset;
use error::{Fault, refuse};
use input::{Folder, Input, Location};

/// Reads a picture or an elevation file, with the files beside it that describe it.
///
/// PNG, GIF, JPEG, BMP, TIFF and GeoTIFF, SRTM `.hgt`, Esri `.asc` and RAW are always read. The crate's
/// features add more.
///
/// ```no_run
/// let k2 = skyridge_terrain::import("k2.tif", &Default::default())?;
/// println!("cells of {} m, up to {} m", k2.heightmap.cell_size(), k2.range.end());
/// # Ok::<(), skyridge_terrain::ImportError>(())
/// ```
pub fn import(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Import, ImportError> {
    let path = path.as_ref();
    let import = input::open(path).and_then(|file| read(file, Location::on_disk(path), options));
    import.map_err(|fault| fault.about(path))
}

/// The same for a file that is in memory. Its `name` tells the formats that have no header, and an SRTM tile's place.
pub fn import_bytes(
    name: impl AsRef<Path>,
    bytes: &[u8],
    options: &ImportOptions,
) -> Result<Import, ImportError> {
    let name = name.as_ref();
    let location = Location {
        path: name.into(),
        folder: Folder::Memory(std::marker::PhantomData),
    };
    let import = input::buffered(Cursor::new(bytes)).and_then(|file| read(file, location, options));
    import.map_err(|fault| fault.about(name))
}

fn read<'a>(
    file: Input<'a>,
    location: Location<'a>,
    options: &ImportOptions,
) -> Result<Import, Fault> {
    let mut import = open(file, location, options, 0)?.into_import(options)?;
    let (format, map) = (import.format, &import.heightmap);
    if format == raw::HGT && import.georeference.is_none() {
        let cell_size = 111_000.0 / (Vec2::new(map.columns() as f32, map.rows() as f32) - 1.0);
        import.heightmap = import.heightmap.with_cell_size(cell_size);
    }
    if (options.raw_size.is_some() || options.big_endian) && format != raw::RAW {
        let message = format!(
            "a size and a byte order are for RAW files, and do nothing to this {format} file"
        );
        import.warn(Cause::RawOptionsUnused, message);
    }
    Ok(import)
}

/// Reads as little as tells the file's size and place. It lies inside `depth` archives.
fn open<'a>(
    mut file: Input<'a>,
    mut location: Location<'a>,
    options: &ImportOptions,
    #[allow(unused_variables, reason = "some features use it")] depth: usize,
) -> Result<Dataset<'a>, Fault> {
    let signature = detect::signature(&mut file, &location)?;
    let dataset = match image::guess_format(signature) {
        #[cfg(feature = "archives")]
        _ if depth == 0 && archive::has_signature(signature) => {
            let length = input::length(&mut file)?;
            let inner = archive::open(file, &mut location, length)?;
            let dataset = open(inner, location, options, depth + 1)?;
            // What is inside may be packed once more.
            error::check_claim(dataset.size.as_usizevec2().element_product(), length)?;
            return Ok(dataset);
        }
        _ if tiff::has_signature(signature) => Dataset::of_tiff(tiff::Tiff::open(file)?),
        Ok(ImageFormat::Png) => picture::open_png(file, options)?,
        Ok(format) if format != ImageFormat::OpenExr || !cfg!(feature = "exr") => {
            picture::open_other(file, format, options)?
        }
        #[cfg(feature = "grids")]
        _ if vrt::has_signature(signature) => {
            vrt::open(file, &location, options, depth, open_on_disk)?
        }
        _ => {
            let dataset = open_grid(file, &mut location, options)?;
            levels::refuse_encoding(options, &format!("{} file", dataset.format))?;
            dataset
        }
    };
    dataset.with_sidecars(&mut location)
}

/// The same for a file that lies in no archive.
fn open_on_disk(
    file: Input<'static>,
    path: &Path,
    options: &ImportOptions,
) -> Result<Dataset<'static>, Fault> {
    open(file, Location::on_disk(path), options, 0)
}

/// The formats that cannot hold colours.
fn open_grid<'a>(
    mut file: Input<'a>,
    location: &mut Location<'a>,
    options: &ImportOptions,
) -> Result<Dataset<'a>, Fault> {
    let extension = location.extension();
    let start = file.fill_buf()?;
    match extension.as_str() {
        "hgt" => raw::open_hgt(file, &location.path),
        "raw" | "r16" | "r32" => raw::open_raw(file, options),
        #[cfg(feature = "grids")]
        "hdr" => {
            let Some((path, samples)) = location.open_any(esri_header::files(&location.path))?
            else {
                refuse!(
                    "this is a header, and the .bil or .flt file that it describes is not beside it"
                );
            };
            location.path = path;
            open_grid(samples, location, options)
        }
        #[cfg(feature = "exr")]
        _ if start.starts_with(b"v/1\x01") => exr::open(file),
        _ if extension == "asc" || asc::has_signature(start) => asc::open(file),
        #[cfg(feature = "grids")]
        _ if dted::has_signature(start) => dted::open(file),
        _ if options.raw_size.is_some() => raw::open_raw(file, options),
        #[cfg(feature = "grids")]
        _ if let Some(header) = esri_header::find(location)? => {
            esri_header::open(file, extension == "flt", header)
        }
        #[cfg(feature = "grids")]
        "bil" | "bip" | "bsq" | "flt" => {
            refuse!("the .hdr file that describes it is not beside it, or is empty; copy that too")
        }
        #[cfg(feature = "grids")]
        "xyz" | "csv" | "txt" => xyz::open(file),
        _ if start.starts_with(b"PK\x03\x04")
            || start.starts_with(b"\x1f\x8b")
            || start.get(257..262) == Some(b"ustar") =>
        {
            refuse!("this is an archive; unpack it first")
        }
        _ => refuse!(
            UnknownFormat: "this is not a picture, or an elevation file in a known format; convert it with \
             `gdal_translate INPUT terrain.tif`"
        ),
    }
}
