//! Files without a header: RAW, R16, R32 and SRTM's `.hgt`.

use std::{io::Read, path::Path};

use glam::DVec2;

use super::cells::Cells;
use super::dataset::Dataset;
use super::error::{Fault, refuse, reserve};
use super::input::{self, Input};
use super::{Cause, Diagnostic, ImportOptions, levels::Levels, samples::SampleType};
use crate::{check_size, crs::Crs, georeference::north_up};

pub(super) const RAW: &str = "RAW";
pub(super) const HGT: &str = "SRTM .hgt";

pub(super) fn open_raw<'a>(
    mut file: Input<'a>,
    options: &ImportOptions,
) -> Result<Dataset<'a>, Fault> {
    let (length, big_endian) = (input::length(&mut file)?, options.big_endian);
    let no_size = move || {
        Fault(
            format!("{length} bytes are not a square of 16-bit samples or of floats"),
            Some(Cause::RawSizeMissing),
        )
    };
    let (width, height) = match (
        options.raw_size,
        square_side(length, 2).or(square_side(length, 4)),
    ) {
        (Some(size), _) => (size.x.into(), size.y.into()),
        (None, Some(side)) => (side, side),
        (None, None) => return Err(no_size()),
    };
    let cells = check_size(width, height)?;
    let wrong_size = move || {
        let message = format!(
            "{width}x{height} 16-bit samples take {} bytes, but the file has {length}",
            2 * cells
        );
        Fault(message, Some(Cause::RawSizeWrong))
    };
    let bytes = [1, 2, 4]
        .into_iter()
        .find(|bytes| bytes * cells as u64 == length)
        .ok_or_else(wrong_size)?;
    let other_order = [Cause::LooksBigEndian, Cause::LooksLittleEndian][usize::from(big_endian)];
    let is_size_given = options.raw_size.is_some();
    let mut dataset = Dataset::new(RAW, (width as u32, height as u32), move |_| {
        Ok(match (bytes, big_endian) {
            (1, _) => Cells::Levels(Levels::new(
                8,
                read_samples(file, cells, |[byte]| u16::from(byte) * 257)?,
            )),
            (2, true) => Cells::Levels(Levels::new(
                16,
                read_samples(file, cells, u16::from_be_bytes)?,
            )),
            (2, false) => Cells::Levels(Levels::new(
                16,
                read_samples(file, cells, u16::from_le_bytes)?,
            )),
            _ => {
                let words = read_samples(
                    file,
                    cells,
                    if big_endian {
                        u32::from_be_bytes
                    } else {
                        u32::from_le_bytes
                    },
                )?;
                let is_height = |word: u32| {
                    word << 1 == 0 || (1e-12..1e7).contains(&f32::from_bits(word).abs())
                };
                // Voids are the ends of the range, or NaN.
                let is_void = |word: u32| word << 1 >= 1e30_f32.to_bits() << 1;
                let fits = |order: fn(u32) -> u32| {
                    let odd = words
                        .iter()
                        .filter(|&&word| !is_height(order(word)) && !is_void(order(word)));
                    odd.count() <= cells / 100
                };
                if fits(|word| word) {
                    Cells::of_shares(words.into_iter().map(f32::from_bits).collect())
                } else if fits(u32::swap_bytes) {
                    return Err(Fault(
                        "its floats make sense only in the other byte order".into(),
                        Some(other_order),
                    ));
                } else if is_size_given
                    && words
                        .iter()
                        .all(|&word| (word as i32).unsigned_abs() < 1 << 24)
                {
                    Cells::Values(words.into_iter().map(|word| word as i32 as f32).collect())
                } else {
                    return Err(if is_size_given {
                        wrong_size()
                    } else {
                        no_size()
                    });
                }
            }
        })
    });
    dataset.sample_type = Some(SampleType::Unsigned(8 * bytes as u8)).filter(|_| bytes < 4);
    dataset.if_swapped = Some(other_order);
    Ok(dataset)
}

/// An SRTM tile: one degree square, with its samples on the whole degrees and big-endian.
pub(super) fn open_hgt<'a>(mut file: Input<'a>, path: &Path) -> Result<Dataset<'a>, Fault> {
    let length = input::length(&mut file)?;
    let on_arc_seconds =
        |side: u64| side > 1 && (3600 % (side - 1) == 0 || (side - 1).is_multiple_of(3600));
    let (width, height) = match square_side(length, 2) {
        Some(side) if on_arc_seconds(side) => (side, side),
        // Beyond 50 degrees, some tiles have half as many columns.
        _ if length == 2 * 1801 * 3601 => (1801, 3601),
        _ => refuse!(
            "an SRTM tile has 2,884,802 or 25,934,402 bytes, but this has {length}; if it is cut off, download it again"
        ),
    };
    let cells = check_size(width, height)?;
    let mut dataset = Dataset::new(HGT, (width as u32, height as u32), move |_| {
        read_samples(file, cells, |bytes| f32::from(i16::from_be_bytes(bytes))).map(Cells::Values)
    });
    dataset.metadata.nodata = Some(-32_768.0);
    (dataset.sample_type, dataset.if_swapped) =
        (Some(SampleType::Signed(16)), Some(Cause::HgtLittleEndian));
    let step = (dataset.size.as_dvec2() - 1.0).recip();
    if let Some(south_west) = corner_in_name(path) {
        let north_west = south_west + DVec2::new(-step.x / 2.0, 1.0 + step.y / 2.0);
        dataset.metadata.transform = Some(north_up(north_west, step));
        dataset.metadata.crs = Some(Crs::wgs_84());
    } else {
        let message = "the name gives no place, so the cells are sized as at the equator; name it like N42E001.hgt";
        dataset
            .notes
            .push(Diagnostic::warning(message, Some(Cause::LatitudeUnknown)));
    }
    Ok(dataset)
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

fn square_side(length: u64, bytes: u64) -> Option<u64> {
    Some((length / bytes).isqrt()).filter(|side| bytes * side * side == length)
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
