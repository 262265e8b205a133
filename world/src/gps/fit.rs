//! Garmin's FIT protocol: the positions, heights and times of its `record` messages.

use anyhow::{Context, Result, ensure};

use super::contents::{Contents, Fix};

const RECORD: u16 = 20;
const LATITUDE: u8 = 0;
const LONGITUDE: u8 = 1;
const ALTITUDE: u8 = 2;
const ENHANCED_ALTITUDE: u8 = 78;
const TIMESTAMP: u8 = 253;

/// What the data messages of one local type hold.
#[derive(Clone)]
struct Definition {
    message: u16,
    is_big_endian: bool,
    /// Each one's number and its bytes.
    fields: Vec<(u8, usize)>,
    developer_bytes: usize,
}

#[derive(Default)]
struct Decoder {
    definitions: [Option<Definition>; 16],
    time: Option<u32>,
}

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Option<&'a [u8]> {
    bytes.split_off(..count)
}

fn fields(bytes: &mut &[u8]) -> Option<Vec<(u8, usize)>> {
    let count = usize::from(take(bytes, 1)?[0]);
    Some(
        take(bytes, 3 * count)?
            .chunks(3)
            .map(|field| (field[0], field[1].into()))
            .collect(),
    )
}

fn unsigned(bytes: &[u8], is_big_endian: bool) -> u32 {
    let append = |value: u32, &byte: &u8| value << 8 | u32::from(byte);
    if is_big_endian {
        bytes.iter().fold(0, append)
    } else {
        bytes.iter().rev().fold(0, append)
    }
}

impl Decoder {
    /// One message, and its fix if it has one; `None` if it is cut off or of no known type.
    fn message(&mut self, bytes: &mut &[u8]) -> Option<Option<Fix>> {
        let header = take(bytes, 1)?[0];
        let mut local = usize::from(header & 15);
        if header & 0x80 != 0 {
            // It has the last five bits of its time.
            local = usize::from(header >> 5 & 3);
            self.time = self
                .time
                .map(|last| last.wrapping_add(u32::from(header).wrapping_sub(last) & 31));
        } else if header & 0x40 != 0 {
            let (head, own) = (take(bytes, 4)?, fields(bytes)?);
            let developers = if header & 0x20 != 0 {
                fields(bytes)?
            } else {
                Vec::new()
            };
            let is_big_endian = head[1] == 1;
            self.definitions[local] = Some(Definition {
                message: unsigned(&head[2..], is_big_endian) as u16,
                is_big_endian,
                fields: own,
                developer_bytes: developers.iter().map(|field| field.1).sum(),
            });
            return Some(None);
        }
        let (definition, mut at, mut height) = (self.definitions[local].as_ref()?, [None; 2], None);
        for &(number, size) in &definition.fields {
            match (
                number,
                size,
                unsigned(take(bytes, size)?, definition.is_big_endian),
            ) {
                // These stand for "no value".
                (LATITUDE | LONGITUDE, _, 0x7fff_ffff)
                | (ALTITUDE, _, 0xffff)
                | (ENHANCED_ALTITUDE | TIMESTAMP, _, u32::MAX) => {}
                (TIMESTAMP, 4, time) => self.time = Some(time),
                (LATITUDE | LONGITUDE, 4, semicircles) => {
                    at[usize::from(number)] =
                        Some(f64::from(semicircles.cast_signed()) * 180.0 / 2_f64.powi(31))
                }
                (ALTITUDE, 2, fifths) | (ENHANCED_ALTITUDE, 4, fifths) => {
                    height = Some(f64::from(fifths) / 5.0 - 500.0)
                }
                _ => {}
            }
        }
        take(bytes, definition.developer_bytes)?;
        let fix = at[0]
            .zip(at[1])
            .filter(|_| definition.message == RECORD)
            .and_then(|(latitude, longitude)| Fix::new(latitude, longitude).ok());
        Some(fix.map(|fix| fix.with(height, self.time.map(f64::from))))
    }
}

/// Several files may be chained in one.
pub fn read(mut bytes: &[u8]) -> Result<Contents> {
    let mut contents = Contents::default();
    while bytes.get(8..12) == Some(b".FIT") {
        let (header, size) = (
            usize::from(bytes[0]),
            unsigned(&bytes[4..8], false) as usize,
        );
        ensure!(header >= 12, "its header is damaged");
        take(&mut bytes, header).context("it ends within its header")?;
        // A device that lost its power has not filled the size in.
        let length = if size == 0 {
            bytes.len()
        } else {
            size.min(bytes.len())
        };
        let (mut messages, mut decoder, mut is_whole) = (
            take(&mut bytes, length).unwrap_or_default(),
            Decoder::default(),
            length >= size,
        );
        contents.begin_line();
        while !messages.is_empty() {
            let Some(fix) = decoder.message(&mut messages) else {
                is_whole = false;
                break;
            };
            fix.map_or(Ok(()), |fix| contents.add_fix(fix))?;
        }
        contents.warnings.extend(
            (!is_whole)
                .then(|| "it is damaged or ends early; what comes before that is shown".into()),
        );
        // The checksum.
        take(&mut bytes, 2);
    }
    Ok(contents)
}
