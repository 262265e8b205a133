//! Esri's ASCII grid: a few `key value` lines, then the heights, north row first.

use std::io::BufRead;

use glam::DVec2;

use super::cells::Cells;
use super::dataset::Dataset;
use super::error::{Fault, quoted, refuse, reserve};
use super::input::{Input, parse_number};
use crate::{check_size, georeference::north_up};

const KEYS: [&str; 10] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
];

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Room for the largest double, written out in full.
const LONGEST_WORD: usize = 400;

pub(super) fn has_signature(start: &[u8]) -> bool {
    let text = start
        .strip_prefix(BYTE_ORDER_MARK)
        .unwrap_or(start)
        .trim_ascii_start();
    text.get(..5).is_some_and(|word| {
        word.eq_ignore_ascii_case(b"ncols") || word.eq_ignore_ascii_case(b"nrows")
    })
}

pub(super) fn open(mut file: Input) -> Result<Dataset, Fault> {
    match file.fill_buf()? {
        start if start.starts_with(BYTE_ORDER_MARK) => file.consume(BYTE_ORDER_MARK.len()),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => refuse!("the text is UTF-16; save it as UTF-8"),
        _ => {}
    }
    let mut words = Words {
        file,
        word: Vec::new(),
        line: 1,
    };
    let mut header = [None; KEYS.len()];
    while words.advance()? && words.word[0].is_ascii_alphabetic() && words.number().is_err() {
        let Some(key) = KEYS
            .iter()
            .position(|key| words.word.eq_ignore_ascii_case(key.as_bytes()))
        else {
            refuse!(
                "line {}: {} is not one of an Esri ASCII grid's keys ({})",
                words.line,
                quoted(&words.word),
                KEYS.join(", ")
            );
        };
        words.advance()?;
        header[key] = Some(words.number()?);
    }
    let [
        columns,
        rows,
        west,
        south,
        west_centre,
        south_centre,
        cell_size,
        dx,
        dy,
        nodata,
    ] = header;
    let count = |key: &str, value: Option<f64>| match value {
        Some(count) if count >= 1.0 && count.fract() == 0.0 => Ok(count as u64),
        _ => Err(Fault::new(format!(
            "the header needs a line `{key} N`, where N is a whole number above 0"
        ))),
    };
    let (width, height) = (count("ncols", columns)?, count("nrows", rows)?);
    let cells = check_size(width, height)?;
    let step = DVec2::new(
        dx.or(cell_size).unwrap_or(0.0),
        dy.or(cell_size).unwrap_or(0.0),
    );
    if !(step.is_finite() && step.min_element() > 0.0) {
        refuse!("the header needs a line `cellsize S`, where S is above 0");
    }

    let edge = |corner: Option<f64>, centre: Option<f64>, step: f64| {
        corner
            .or(centre.map(|centre| centre - step / 2.0))
            .unwrap_or(0.0)
    };
    let north_west = DVec2::new(
        edge(west, west_centre, step.x),
        edge(south, south_centre, step.y) + step.y * height as f64,
    );
    if !north_west.is_finite() {
        refuse!("the header's corner is not a finite number; correct xllcorner and yllcorner");
    }
    let mut dataset = Dataset::new(
        "Esri ASCII grid",
        (width as u32, height as u32),
        move |_| {
            let mut values = reserve(cells)?;
            while !words.word.is_empty() {
                if values.len() == cells {
                    refuse!(
                        "line {}: there are more than the {width}x{height} heights that the header gives; correct ncols and nrows",
                        words.line
                    );
                }
                values.push(words.number()? as f32);
                words.advance()?;
            }
            if values.len() < cells {
                refuse!(
                    "line {}: the file ends after {} of its {width}x{height} heights; if it is cut off, save or download it again",
                    words.line,
                    values.len()
                );
            }
            Ok(Cells::Values(values))
        },
    );
    (dataset.metadata.transform, dataset.metadata.nodata) =
        (Some(north_up(north_west, step)), nodata);
    Ok(dataset)
}

/// DOS ends a text with Ctrl-Z.
fn is_space(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || *byte == 0x1a
}

/// The text between white space, read in constant memory however long the lines are.
struct Words<'a> {
    file: Input<'a>,
    /// Empty at the end of the file.
    word: Vec<u8>,
    line: usize,
}

impl Words<'_> {
    /// Moves to the next word, if there is one.
    fn advance(&mut self) -> Result<bool, Fault> {
        self.word.clear();
        loop {
            let bytes = self.file.fill_buf()?;
            let mut start = 0;
            while self.word.is_empty() && bytes.get(start).is_some_and(is_space) {
                self.line += usize::from(bytes[start] == b'\n');
                start += 1;
            }
            let length = bytes[start..].iter().position(is_space);
            let end = length.map_or(bytes.len(), |length| start + length);
            self.word.extend_from_slice(&bytes[start..end]);
            self.file.consume(end);
            if length.is_some() || end == 0 || self.word.len() > LONGEST_WORD {
                return Ok(!self.word.is_empty());
            }
        }
    }

    fn number(&self) -> Result<f64, Fault> {
        let text = str::from_utf8(&self.word)
            .ok()
            .filter(|text| text.len() <= LONGEST_WORD);
        match text.and_then(parse_number) {
            Some(number) => Ok(number),
            None if self.word.is_empty() => refuse!(
                "line {}: the file ends inside its header; save or download it again",
                self.line
            ),
            None => refuse!(
                "line {}: {} is not a number; an Esri ASCII grid has numbers with spaces between them",
                self.line,
                quoted(&self.word)
            ),
        }
    }
}
