//! Bare samples that a `.hdr` file describes: Esri's `.bil`, `.bip`, `.bsq` and `.flt`, and ENVI's.

use std::{
    collections::HashMap,
    io::{Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use glam::{DAffine2, DVec2, UVec2};

use super::cells::Cells;
use super::dataset::Dataset;
use super::error::{Fault, first_band_note, quoted, refuse, reserve};
use super::input::{self, Input, Location, parse_number, with_extensions};
use super::{Cause, metadata::Metadata, samples::SampleType};
use crate::crs::{Crs, letters_and_digits};
use crate::{check_size, georeference::north_up};

pub(super) const EXTENSIONS: [&str; 8] = ["bil", "flt", "bsq", "bip", "dem", "img", "dat", "bin"];

fn headers(path: &Path) -> Vec<PathBuf> {
    [
        with_extensions(path, &["hdr"]),
        vec![path.with_added_extension("hdr")],
    ]
    .concat()
}

/// A file's header, or a header's samples.
pub(super) fn files(path: &Path) -> Vec<PathBuf> {
    match input::extension(path).as_str() {
        "hdr" => with_extensions(path, &EXTENSIONS),
        _ => headers(path),
    }
}

/// Values by their keys' letters and digits.
struct Header {
    fields: HashMap<String, String>,
    is_envi: bool,
}

impl Header {
    fn parse(text: &str) -> Self {
        let is_envi = text.trim_start().starts_with("ENVI");
        let (mut fields, mut lines) = (HashMap::new(), text.split(['\n', '\r']));
        while let Some(line) = lines.next() {
            let pair = if is_envi {
                line.split_once('=')
            } else {
                line.trim().split_once(char::is_whitespace)
            };
            let Some((key, mut value)) = pair.map(|(key, value)| (key, value.trim().to_owned()))
            else {
                continue;
            };
            let mut is_open = value.starts_with('{') && !value.contains('}');
            while is_open && let Some(more) = lines.next() {
                value += more;
                is_open = !more.contains('}');
            }
            fields.insert(
                letters_and_digits(key),
                value.trim().trim_matches(['{', '}']).into(),
            );
        }
        Self { fields, is_envi }
    }

    /// The value of the first of these keys, which have spaces between them.
    fn text(&self, keys: &str) -> Option<&str> {
        keys.split(' ')
            .find_map(|key| self.fields.get(key))
            .map(|value| value.trim())
    }

    /// Of a list, the first.
    fn number(&self, keys: &str) -> Result<Option<f64>, Fault> {
        let Some(text) = self.text(keys) else {
            return Ok(None);
        };
        let first = text
            .split(|letter: char| letter.is_whitespace() || self.is_envi && letter == ',')
            .next();
        match first.and_then(parse_number) {
            None => refuse!("{} is not a number", quoted(text.as_bytes())),
            number => Ok(number),
        }
    }

    fn sample_type(&self, is_flt: bool, bytes_each: u64) -> Result<SampleType, Fault> {
        use SampleType::*;
        let bytes_each = bytes_each.max(if is_flt { 4 } else { 1 });
        let bits = self.number("nbits")?.unwrap_or(8.0 * bytes_each as f64) as u8;
        let kind = self
            .text("pixeltype")
            .unwrap_or_default()
            .to_ascii_lowercase();
        let is_void_negative = self
            .number("nodata nodatavalue")?
            .is_some_and(|nodata| nodata < 0.0);
        let sample_type = match self
            .number("datatype")
            .ok()
            .flatten()
            .filter(|_| self.is_envi)
        {
            Some(code) => {
                let known = [
                    (1, Unsigned(8)),
                    (2, Signed(16)),
                    (3, Signed(32)),
                    (4, Float(32)),
                    (5, Float(64)),
                    (12, Unsigned(16)),
                    (13, Unsigned(32)),
                    (14, Signed(64)),
                    (15, Unsigned(64)),
                ];
                known
                    .iter()
                    .find(|known| f64::from(known.0) == code)
                    .map_or(Float(0), |known| known.1)
            }
            None if kind.starts_with('f') || kind.is_empty() && is_flt => Float(bits),
            // GTOPO30 and WorldClim show their sign only by their nodata.
            None if kind.starts_with('s') || kind.is_empty() && is_void_negative => Signed(bits),
            None => Unsigned(bits),
        };
        if !sample_type.is_supported()
            || !sample_type.bits().is_power_of_two()
            || sample_type.bits() < 8
        {
            refuse!(
                "its type of sample is not supported; convert it with `gdal_translate -ot Float32 INPUT terrain.tif`"
            );
        }
        Ok(sample_type)
    }

    fn esri_transform(&self, rows: f64) -> Result<Option<DAffine2>, Fault> {
        let step = self
            .number("xdim cellsize")?
            .zip(self.number("ydim cellsize")?)
            .map(DVec2::from);
        let Some(step) = step else {
            return Ok(None);
        };
        let centre =
            |keys: &str, shift: f64| Ok::<_, Fault>(self.number(keys)?.map(|at| at + shift));
        let west = self
            .number("xllcorner")?
            .or(centre("ulxmap xllcenter", -step.x / 2.0)?);
        let north = centre("ulymap", step.y / 2.0)?
            .or(centre("yllcorner", step.y * rows)?)
            .or(centre("yllcenter", step.y * (rows - 0.5))?);
        Ok(Some(north_up(
            DVec2::new(west.unwrap_or(0.0), north.unwrap_or(0.0)),
            step,
        )))
    }

    /// `map info` has a projection's name, a pixel counted from 1, its coordinates, the steps, and perhaps a zone.
    fn envi_place(&self) -> Option<(DAffine2, Option<Crs>)> {
        let info = self.text("mapinfo")?.to_ascii_lowercase();
        let items: Vec<&str> = info.split(',').map(str::trim).collect();
        let pair = |first: usize| {
            Some(DVec2::new(
                parse_number(items.get(first)?)?,
                parse_number(items.get(first + 1)?)?,
            ))
        };
        let turn = items
            .iter()
            .find_map(|item| parse_number(item.strip_prefix("rotation=")?));
        let transform = DAffine2::from_scale_angle_translation(
            pair(5)? * DVec2::new(1.0, -1.0),
            turn.unwrap_or(0.0).to_radians(),
            pair(3)?,
        );
        let named = || match items[..] {
            ["utm", _, _, _, _, _, _, zone, half, "wgs-84", ..] => Crs::from_epsg(
                u16::from(zone.parse::<u8>().ok()?) + if half == "south" { 32_700 } else { 32_600 },
            ),
            ["geographic lat/lon", ..] => Some(Crs::wgs_84()),
            _ => None,
        };
        let crs = self
            .text("coordinatesystemstring")
            .and_then(Crs::from_text)
            .or_else(named);
        Some((transform * DAffine2::from_translation(1.0 - pair(1)?), crs))
    }

    fn metadata(&self, rows: f64) -> Result<Metadata, Fault> {
        let (transform, crs) = self.envi_place().unzip();
        Ok(Metadata {
            transform: transform.or(self.esri_transform(rows)?),
            crs: crs.flatten(),
            nodata: self.number("nodata nodatavalue dataignorevalue")?,
            scale: self.number("datagainvalues")?,
            offset: self.number("dataoffsetvalues")?,
            unit: None,
        })
    }
}

/// The text of the header beside a file, if there is one.
pub(super) fn find(location: &mut Location) -> Result<Option<(PathBuf, String)>, Fault> {
    location.read_any(headers(&location.path))
}

pub(super) fn open<'a>(
    file: Input<'a>,
    is_flt: bool,
    (path, text): (PathBuf, String),
) -> Result<Dataset<'a>, Fault> {
    describe(file, is_flt, &Header::parse(&text)).map_err(|fault| fault.within(&path))
}

fn describe<'a>(mut file: Input<'a>, is_flt: bool, header: &Header) -> Result<Dataset<'a>, Fault> {
    let length = input::length(&mut file)?;
    let count =
        |keys: &str| Ok::<_, Fault>(header.number(keys)?.map(|count| u64::from(count as u32)));
    let (Some(columns), Some(rows)) = (count("ncols samples")?, count("nrows lines")?) else {
        refuse!("the header needs the lines `ncols N` and `nrows N`");
    };
    let cells = check_size(columns, rows)?;
    let (bands, skipped) = (
        count("nbands bands")?.unwrap_or(1).clamp(1, 1 << 16),
        count("skipbytes headeroffset")?.unwrap_or(0),
    );
    let sample_type = header.sample_type(
        is_flt,
        length.saturating_sub(skipped) / (cells as u64 * bands),
    )?;
    let bytes = sample_type.bits() as u64 / 8;
    let (spacing, row_bytes) = match header
        .text("layout interleave")
        .unwrap_or_default()
        .to_ascii_lowercase()
        .as_str()
    {
        "bsq" => (1, columns * bytes),
        "bip" => (bands, columns * bytes * bands),
        _ => (
            1,
            count("bandrowbytes")?.unwrap_or(0).max(columns * bytes) * bands,
        ),
    };
    let row_bytes = row_bytes.max(count("totalrowbytes")?.filter(|_| bands == 1).unwrap_or(0));
    let used = ((columns - 1) * spacing + 1) * bytes;
    let needed = skipped + (rows - 1) * row_bytes + used;
    if length < needed {
        refuse!(
            "the header describes {needed} bytes, but the file has {length}; if it is cut off, save or download it again"
        );
    }
    let order = header
        .text("byteorder")
        .unwrap_or(if header.is_envi { "0" } else { "M" });
    let big_endian = order.starts_with(['M', 'm', '1']);
    let size = UVec2::new(columns as u32, rows as u32);
    let mut dataset = Dataset::new(
        if header.is_envi {
            "ENVI"
        } else {
            "Esri binary grid"
        },
        size,
        move |_| {
            let (mut values, mut row, mut decoded) =
                (reserve(cells)?, vec![0; used as usize], Vec::new());
            file.seek(SeekFrom::Start(skipped))?;
            for _ in 0..rows {
                file.read_exact(&mut row)?;
                file.seek_relative((row_bytes - used) as i64)?;
                if big_endian {
                    sample_type.swap(&mut row);
                }
                decoded.clear();
                sample_type.decode(&row, 0.0, &mut decoded);
                values.extend(decoded.iter().step_by(spacing as usize));
            }
            Ok(Cells::Values(values))
        },
    );
    dataset.metadata = header.metadata(rows as f64)?;
    (dataset.sample_type, dataset.if_swapped) = (Some(sample_type), Some(Cause::HeaderByteOrder));
    dataset.notes.extend(first_band_note(bands as usize));
    Ok(dataset)
}
