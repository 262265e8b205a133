//! Files without a header: RAW, R16 and SRTM's `.hgt`.

use std::{io::Read, path::Path};

use glam::DVec2;

use super::error::{Fault, refuse, reserve};
use super::input::{self, Input};
use super::{Cause, Import, ImportOptions, elevation::Elevation, picture};
use crate::{Georeference, check_size, georeference::Units};

pub(super) const RAW: &str = "RAW";

pub(super) fn read_raw(mut file: Input, options: &ImportOptions) -> Result<Import, Fault> {
    picture::refuse_encoding(options, "RAW file")?;
    let length = input::length(&mut file)?;
    let (width, height) = match (options.raw_size.map(Into::into), square_side(length)) {
        (Some((width, height)), _) => (width.into(), height.into()),
        (None, Some(side)) => (side, side),
        (None, None) => refuse!(
            RawSizeMissing: "{length} bytes are not a square of 16-bit samples"
        ),
    };
    let cells = check_size(width, height)?;
    let (bits, samples) = match (length, options.big_endian) {
        _ if length == cells as u64 => (
            8,
            read_samples(file, cells, |[byte]| u16::from(byte) * 257)?,
        ),
        _ if length != 2 * cells as u64 => refuse!(
            RawSizeWrong: "{width}x{height} 16-bit samples take {} bytes, but the file has {length}",
            2 * cells
        ),
        (_, true) => (16, read_samples(file, cells, u16::from_be_bytes)?),
        (_, false) => (16, read_samples(file, cells, u16::from_le_bytes)?),
    };

    // Land is smooth, and with its bytes swapped it is noise.
    let pairs = || samples.windows(2).step_by((cells >> 16) | 1);
    let steps = |order: fn(u16) -> u16| {
        pairs()
            .map(|pair| u64::from(order(pair[0]).abs_diff(order(pair[1]))))
            .sum::<u64>()
    };
    // Eight bits shifted up are smoother swapped, yet right as they are.
    let swapped = steps(|sample| sample) > 4 * steps(u16::swap_bytes)
        && pairs().any(|pair| pair[0] & 0xff != 0);
    let mut import = Import::of_picture(RAW, bits, (width as u32, height as u32), samples)?;
    if swapped {
        let cause = match options.big_endian {
            true => Cause::LooksLittleEndian,
            false => Cause::LooksBigEndian,
        };
        let message = "the heights are spiky, and far smoother in the other byte order";
        import.warn(cause, message);
    }
    Ok(import)
}

/// An SRTM tile: one degree square, with its samples on the whole degrees and big-endian.
pub(super) fn read_hgt(
    mut file: Input,
    path: &Path,
    options: &ImportOptions,
) -> Result<Import, Fault> {
    picture::refuse_encoding(options, ".hgt file")?;
    let length = input::length(&mut file)?;
    let on_arc_seconds =
        |side: u64| side > 1 && (3600 % (side - 1) == 0 || (side - 1).is_multiple_of(3600));
    let (width, height) = match square_side(length) {
        Some(side) if on_arc_seconds(side) => (side, side),
        // Beyond 50 degrees, some tiles have half as many columns.
        _ if length == 2 * 1801 * 3601 => (1801, 3601),
        _ => refuse!(
            "an SRTM tile has 2,884,802 or 25,934,402 bytes, but this has {length}; if it is cut off, download it again, and if it is zipped, unpack it"
        ),
    };
    let values = read_samples(file, check_size(width, height)?, |bytes| {
        f32::from(i16::from_be_bytes(bytes))
    })?;

    let cells = DVec2::new(width as f64, height as f64);
    let step = (cells - 1.0).recip();
    let mut elevation = Elevation::new("SRTM .hgt", (width as u32, height as u32), values);
    elevation.nodata = Some(-32_768.0);
    elevation.georeference = corner_in_name(path).map(|south_west| Georeference {
        units: Units::Degrees,
        epsg: Some(4326),
        parameters: Vec::new(),
        north_west: south_west + DVec2::new(-step.x / 2.0, 1.0 + step.y / 2.0),
        step,
        cells,
    });
    let mut import = elevation.into_import(options.voids)?;
    if import.georeference.is_none() {
        import.heightmap = import
            .heightmap
            .with_cell_size((step * 111_000.0).as_vec2());
        let message = "the name gives no place, so the cells are sized as at the equator; name it like N42E001.hgt";
        import.warn(Cause::LatitudeUnknown, message);
    }
    Ok(import)
}

/// The longitude and latitude in a name that holds something like `N42E001`.
fn corner_in_name(path: &Path) -> Option<DVec2> {
    let name = path.file_name()?.to_string_lossy().to_ascii_uppercase();
    let angle = |text: &[u8], letters: &[u8; 2], most: f64| {
        let sign = [1.0, -1.0][letters.iter().position(|&letter| letter == text[0])?];
        let degrees: u8 = str::from_utf8(&text[1..]).ok()?.parse().ok()?;
        Some(sign * f64::from(degrees)).filter(|angle| (-most..most).contains(angle))
    };
    name.as_bytes().windows(7).find_map(|text| {
        Some(DVec2::new(
            angle(&text[3..], b"EW", 180.0)?,
            angle(&text[..3], b"NS", 90.0)?,
        ))
    })
}

fn square_side(length: u64) -> Option<u64> {
    Some((length / 2).isqrt()).filter(|side| 2 * side * side == length)
}

fn read_samples<T, const BYTES: usize>(
    mut file: impl Read,
    cells: usize,
    sample: impl Fn([u8; BYTES]) -> T,
) -> Result<Vec<T>, Fault> {
    let mut samples = reserve(cells)?;
    let mut buffer = vec![[0; BYTES]; 1 << 16];
    while samples.len() < cells {
        buffer.truncate(cells - samples.len());
        file.read_exact(buffer.as_flattened_mut())?;
        samples.extend(buffer.iter().map(|&bytes| sample(bytes)));
    }
    Ok(samples)
}
