//! Heightmaps in: pictures and elevation data.

mod asc;
mod elevation;
pub(crate) mod geo_keys;
mod picture;
mod raw;
mod tiff;
mod voids;

use std::{
    fmt,
    fs::File,
    io::{self, BufRead, BufReader},
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use glam::UVec2;

pub use self::tiff::ColorTiff;
use crate::{Edges, Georeference, Heightmap, SizeError, parallel};

/// How heights are packed into a picture's colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// Mapbox's: -10000 + 0.1 * (R * 65536 + G * 256 + B).
    TerrainRgb,
    /// Mapzen's: R * 256 + G + B / 256 - 32768.
    Terrarium,
}

/// What becomes of cells without data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Voids {
    /// A void that touches the edge and covers over 1% of the map lies flat; the others are filled.
    #[default]
    Auto,
    /// All are filled smoothly from the land around them.
    Fill,
    /// All lie flat at the lowest height.
    Flat,
}

/// What a file cannot say about itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The picture's colours are packed heights.
    pub encoding: Option<Encoding>,
    /// The width and height of a headerless file; without them it must be square.
    pub raw_size: Option<UVec2>,
    /// A headerless file has each sample's high byte first.
    pub big_endian: bool,
    /// What becomes of cells without data.
    pub voids: Voids,
}

/// What a file's numbers mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reading {
    /// Brightness, from 0 units high for black to 255 for white; the file has so many bits of it.
    Picture {
        /// 8 or 16.
        bits: u8,
    },
    /// Altitudes, in metres.
    Elevation,
}

/// A heightmap from a file, and what was learnt on the way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// The terrain, without voids. A picture wraps if its opposite edges match.
    pub heightmap: Heightmap,
    /// The format's name, for people.
    pub format: &'static str,
    /// What the file's numbers were taken to mean.
    pub reading: Reading,
    /// The lowest and highest altitude in the file, voids left out, before any rounding to 16 bits.
    pub range: RangeInclusive<f32>,
    /// How many cells had no data.
    pub voids: u64,
    /// Where on Earth the map lies, if the file says.
    pub georeference: Option<Georeference>,
    /// Guesses that were made, for the user to see.
    pub notes: Vec<String>,
    /// Signs that the file was misread, each with the flag of the `skyridge` command that helps.
    pub warnings: Vec<String>,
}

/// A file cannot be read. The message names the file, the cause and what to do.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {}", path.display(), fault.0)]
pub struct ImportError {
    path: PathBuf,
    fault: Fault,
}

/// Reads PNG, GIF, JPEG, BMP, TIFF and GeoTIFF, SRTM `.hgt`, Esri `.asc`, and `.raw` or `.r16`.
///
/// ```no_run
/// let k2 = skyridge_terrain::import("k2.tif", &Default::default())?;
/// println!("cells of {} m, up to {} m", k2.heightmap.cell_size(), k2.range.end());
/// # Ok::<(), skyridge_terrain::ImportError>(())
/// ```
pub fn import(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Import, ImportError> {
    let path = path.as_ref();
    read(path, options).map_err(|fault| fault.about(path))
}

fn read(path: &Path, options: &ImportOptions) -> Result<Import, Fault> {
    let mut file = open(path)?;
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
        _ if extension == "asc" || asc::has_signature(start) => asc::read(file, path, options)?,
        _ if options.raw_size.is_some() => raw::read_raw(file, options)?,
        _ if start.starts_with(b"PK\x03\x04") || start.starts_with(b"\x1f\x8b") => {
            refuse!("this is a zip or gzip archive; unpack it first")
        }
        _ => refuse!(
            "this is not a PNG, GIF, JPEG, BMP, TIFF, .hgt, .asc, .raw or .r16 file; convert it with \
             `gdal_translate INPUT terrain.tif`, or give --raw-size WxH if it is bare samples"
        ),
    };
    if (options.raw_size.is_some() || options.big_endian) && import.format != raw::RAW {
        let format = import.format;
        import.warnings.push(format!(
            "--raw-size and --big-endian are for RAW files, and do nothing to this {format} file"
        ));
    }
    Ok(import)
}

fn open(path: &Path) -> Result<BufReader<File>, Fault> {
    if path.is_dir() {
        refuse!("this is a folder; name a file in it");
    }
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    if file.fill_buf()?.is_empty() {
        refuse!("the file is empty; save or download it again");
    }
    Ok(file)
}

impl Import {
    /// A picture, whose samples are stored as they are.
    fn of_picture(
        format: &'static str,
        bits: u8,
        (width, height): (u32, u32),
        samples: Vec<u16>,
    ) -> Result<Self, Fault> {
        let map = Heightmap::new(width, height, samples)?;
        let (low, high) = map.sample_range().into_inner();
        let edges = if meets_itself(&map) {
            Edges::Wrap
        } else {
            Edges::Clip
        };
        Ok(Self {
            heightmap: map.with_edges(edges),
            format,
            reading: Reading::Picture { bits },
            range: f32::from(low) / 257.0..=f32::from(high) / 257.0,
            voids: 0,
            georeference: None,
            notes: Vec::new(),
            warnings: Vec::new(),
        })
    }
}

/// Whether the mean step across the seams is at most three times that inside.
fn meets_itself(map: &Heightmap) -> bool {
    let (samples, width) = (map.samples(), map.width() as usize);
    let steps = |a: &[u16], b: &[u16]| {
        u64::from(
            a.iter()
                .zip(b)
                .map(|(a, b)| u32::from(a.abs_diff(*b)))
                .sum::<u32>(),
        )
    };
    let mut by_row = vec![0; map.height() as usize];
    parallel::in_runs(&mut by_row, 64, &|first, sums| {
        for (y, sum) in (first..).zip(sums) {
            let (row, below) = samples[y * width..].split_at(width);
            *sum = steps(row, &row[1..]) + steps(row, below);
        }
    });
    let inside: u64 = by_row.iter().sum();
    let across = samples
        .chunks(width)
        .map(|row| steps(&row[..1], &row[width - 1..]))
        .sum::<u64>()
        + steps(&samples[..width], &samples[samples.len() - width..]);
    let seam = u128::from(map.width() + map.height());
    u128::from(across) * (2 * samples.len() as u128 - seam) <= 3 * u128::from(inside) * seam
}

/// An empty vector with room for a map's cells, or an error where there is not that much memory.
fn reserve<T>(cells: usize) -> Result<Vec<T>, Fault> {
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
fn zeros<T: Clone + Default>(cells: usize) -> Result<Vec<T>, Fault> {
    drop(reserve::<T>(cells)?);
    Ok(vec![T::default(); cells])
}

/// The cause of an [`ImportError`], and what to do.
#[derive(Clone, Debug)]
struct Fault(String);

impl Fault {
    fn about(self, path: &Path) -> ImportError {
        ImportError {
            path: path.to_owned(),
            fault: self,
        }
    }

    fn damaged(format: &str, cause: impl fmt::Display) -> Self {
        let cause = cause
            .to_string()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        Self(format!(
            "the {format} is cut off or damaged ({cause}); save or download it again"
        ))
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self(match error.kind() {
            io::ErrorKind::NotFound => "there is no such file; check its name".into(),
            _ => format!("cannot read the file: {error}"),
        })
    }
}

impl From<SizeError> for Fault {
    fn from(error: SizeError) -> Self {
        Self(match error {
            SizeError::Limits { width, height } if width.min(height) > 0 => {
                format!("{error}; crop or shrink it, as with `gdal_translate -outsize 25% 25%`")
            }
            _ => error.to_string(),
        })
    }
}

macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::import::Fault(format!($($message)*)))
    };
}
use refuse;
