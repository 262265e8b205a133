//! DTED (MIL-PRF-89020B): three headers, then a record for each column, from the south.

use std::io::{Read, Seek};

use glam::DVec2;

use super::Diagnostic;
use super::cells::Cells;
use super::dataset::Dataset;
use super::error::{Fault, zeros};
use super::input::{self, Input};
use crate::{check_size, crs::Crs, georeference::north_up};

const LABEL: usize = 80;
/// The data set identification and the accuracy record.
const DESCRIPTIONS: i64 = 648 + 2700;
const RECORD_HEAD: usize = 8;
const CHECKSUM: usize = 4;
const NODATA: f64 = -32_767.0;

pub(super) fn has_signature(start: &[u8]) -> bool {
    start
        .chunks(LABEL)
        .take(3)
        .any(|label| label.starts_with(b"UHL1"))
}

fn number(digits: &[u8]) -> Option<f64> {
    str::from_utf8(digits)
        .ok()?
        .trim()
        .parse::<u16>()
        .ok()
        .map(f64::from)
}

/// From `DDDMMSSH`.
fn angle(text: &[u8]) -> Option<f64> {
    let degrees = number(&text[..3])? + number(&text[3..5])? / 60.0 + number(&text[5..7])? / 3600.0;
    Some(if matches!(text[7], b'S' | b'W') {
        -degrees
    } else {
        degrees
    })
}

pub(super) fn open(mut file: Input) -> Result<Dataset, Fault> {
    let damaged = |cause: &str| Fault::damaged("DTED file", cause);
    let length = input::length(&mut file)?;
    // Files from tapes have labels before the first header.
    let mut header = [0; LABEL];
    while !header.starts_with(b"UHL1") {
        file.read_exact(&mut header)
            .map_err(|_| damaged("it ends in its header"))?;
    }
    let pair = |read: fn(&[u8]) -> Option<f64>, start: usize, size: usize| {
        let both = read(&header[start..][..size]).zip(read(&header[start + size..][..size]));
        both.map(DVec2::from)
            .ok_or_else(|| damaged("its header has no number where one belongs"))
    };
    let (south_west, step, size) = (
        pair(angle, 4, 8)?,
        pair(number, 20, 4)? / 36_000.0,
        pair(number, 47, 4)?,
    );
    let (columns, rows) = (size.x as usize, size.y as usize);
    let cells = check_size(columns as u64, rows as u64)?;
    file.seek_relative(DESCRIPTIONS)?;
    let mut record = vec![0; RECORD_HEAD + 2 * rows + CHECKSUM];
    if file.stream_position()? + (columns * record.len()) as u64 > length {
        return Err(damaged("it ends before its last column"));
    }
    let mut dataset = Dataset::new("DTED", size.as_uvec2(), move |notes| {
        let (mut values, mut wrong) = (zeros(cells)?, 0);
        for column in 0..columns {
            file.read_exact(&mut record)?;
            let (data, checksum) = record.split_at(record.len() - CHECKSUM);
            wrong += usize::from(
                data.iter()
                    .map(|&byte| u32::from(byte))
                    .sum::<u32>()
                    .to_be_bytes()
                    != checksum,
            );
            for (&bytes, row) in data[RECORD_HEAD..]
                .as_chunks()
                .0
                .iter()
                .zip((0..rows).rev())
            {
                // The top bit is a sign, though some makers wrote two's complement.
                values[row * columns + column] = f32::from(match i16::from_be_bytes(bytes) {
                    height @ (0.. | -16_000..=-2) => height,
                    negative => -(negative & i16::MAX),
                });
            }
        }
        if wrong > 0 {
            let message = format!(
                "{wrong} of its {columns} columns fail their checksum; if the land has stripes, download it again"
            );
            notes.push(Diagnostic::warning(message, None));
        }
        Ok(Cells::Values(values))
    });
    let north_west = south_west + step * DVec2::new(-0.5, size.y - 0.5);
    dataset.metadata.transform = Some(north_up(north_west, step));
    (dataset.metadata.crs, dataset.metadata.nodata) = (Some(Crs::wgs_84()), Some(NODATA));
    Ok(dataset)
}
