//! An ESP32 application image.

use sha2::{Digest, Sha256};

use super::FirmwareError::{self, Damaged};

const MARK: u8 = 0xe9;
const CHECKSUM_SEED: u8 = 0xef;

/// A run of a program's bytes.
#[derive(Clone, Debug)]
pub struct Segment {
    /// Where the processor finds the first.
    pub address: u32,
    /// The bytes.
    pub bytes: Vec<u8>,
}

/// An ESP32 application image.
#[derive(Clone, Debug)]
pub struct EspImage {
    /// The count of segments is its second byte, the entry point its second word, and its last byte
    /// tells whether a digest follows the checksum.
    pub header: [u8; 24],
    /// In the order in which they lie in flash.
    pub segments: Vec<Segment>,
}

pub(super) fn take_word(rest: &mut &[u8]) -> Result<u32, FirmwareError> {
    let word;
    (word, *rest) = rest.split_first_chunk().ok_or(Damaged)?;
    Ok(u32::from_le_bytes(*word))
}

/// A word with a length, and then so many bytes.
pub(super) fn take_counted<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8], FirmwareError> {
    let length = take_word(rest)? as usize;
    rest.split_off(..length).ok_or(Damaged)
}

pub(super) fn put_counted(file: &mut Vec<u8>, bytes: &[u8]) {
    file.extend((bytes.len() as u32).to_le_bytes());
    file.extend(bytes);
}

impl EspImage {
    pub(super) fn read(bytes: &[u8]) -> Result<Self, FirmwareError> {
        let (&header, mut rest) = bytes.split_first_chunk::<24>().ok_or(Damaged)?;
        if header[0] != MARK {
            return Err(FirmwareError::NoWorld);
        }
        let segment = |_| {
            Ok(Segment {
                address: take_word(&mut rest)?,
                bytes: take_counted(&mut rest)?.into(),
            })
        };
        Ok(Self {
            header,
            segments: (0..header[1]).map(segment).collect::<Result<_, _>>()?,
        })
    }

    /// The image, with its checksums.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut image = self.header.to_vec();
        for segment in &self.segments {
            image.extend(segment.address.to_le_bytes());
            put_counted(&mut image, &segment.bytes);
        }
        // The checksum is the last byte of a block of 16.
        image.resize(image.len() | 15, 0);
        image.push(
            self.segments
                .iter()
                .flat_map(|segment| &segment.bytes)
                .fold(CHECKSUM_SEED, |sum, byte| sum ^ byte),
        );
        if self.header[23] == 1 {
            image.extend(Sha256::digest(&image));
        }
        image
    }
}
