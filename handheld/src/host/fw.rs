//! The Odroid Go's `.fw` file, and the ESP32 application image inside it.

use std::ops::Range;

use glam::Vec3;
use sha2::{Digest, Sha256};
use skyridge_textures::{Picture, rgb565};

use super::FirmwareError::{self, Damaged};
use super::color::{self, vector};

pub const SIGNATURE: &[u8] = b"ODROIDGO_FIRMWARE_V00_01";
const TILE_SIZE: [usize; 2] = [86, 48];
const TILE: usize = SIGNATURE.len() + 40;
const PARTITION: usize = TILE + 2 * TILE_SIZE[0] * TILE_SIZE[1];
const IMAGE: usize = PARTITION + 32;

/// The type and subtype of the partition that the loader boots.
const APP_OTA_0: [u8; 2] = [0x00, 0x10];

const IMAGE_MARK: u8 = 0xe9;
const IMAGE_HEADER: usize = 24;
const CHECKSUM_SEED: u8 = 0xef;

pub fn word_at(bytes: &[u8], offset: usize) -> Result<u32, FirmwareError> {
    let word = bytes.get(offset..).and_then(<[u8]>::first_chunk);
    word.map(|&word| u32::from_le_bytes(word)).ok_or(Damaged)
}

/// Places in a `.fw` file.
pub struct Layout {
    pub segments: Vec<Range<usize>>,
    checksum: usize,
    digest: Option<Range<usize>>,
}

impl Layout {
    /// Refuses a file whose CRC is wrong, which sealing it would hide.
    pub fn read(file: &[u8]) -> Result<Self, FirmwareError> {
        let (body, crc) = file.split_last_chunk().ok_or(Damaged)?;
        if crc32fast::hash(body) != u32::from_le_bytes(*crc) {
            return Err(Damaged);
        }
        Self::walk(body)
    }

    fn walk(body: &[u8]) -> Result<Self, FirmwareError> {
        let end = IMAGE.saturating_add(word_at(body, IMAGE - 4)? as usize);
        let body = body.get(..end).ok_or(Damaged)?;
        let header = body.get(IMAGE..IMAGE + IMAGE_HEADER).ok_or(Damaged)?;
        if header[0] != IMAGE_MARK {
            return Err(FirmwareError::NoWorld);
        }
        let (mut segments, mut next) = (Vec::new(), IMAGE + IMAGE_HEADER);
        for _ in 0..header[1] {
            let start = next + 8;
            next = start
                .saturating_add(word_at(body, next + 4)? as usize)
                .min(end);
            segments.push(start..next);
        }
        // The checksum is the last byte of a block of 16.
        let checksum = IMAGE + ((next - IMAGE) | 15);
        let digest = (header[23] == 1).then_some(checksum + 1..checksum + 33);
        if digest.as_ref().map_or(checksum + 1, |digest| digest.end) > end {
            return Err(Damaged);
        }
        Ok(Self {
            segments,
            checksum,
            digest,
        })
    }
}

/// A file of one partition, with a black tile.
pub fn wrap(image: &[u8]) -> Vec<u8> {
    let mut file = [SIGNATURE, b"Skyridge"].concat();
    file.resize(PARTITION, 0);
    file.extend(APP_OTA_0);
    file.extend(b"\0\0skyridge");
    file.resize(PARTITION + 20, 0);
    let (flags, room) = (0, image.len().next_multiple_of(64 << 10));
    file.extend(
        [flags, room, image.len()]
            .map(|word| (word as u32).to_le_bytes())
            .as_flattened(),
    );
    file.extend(image);
    file.extend(crc32fast::hash(&file).to_le_bytes());
    file
}

/// Gives a file that has been read a tile from the top of a screen, and all its checksums anew.
pub fn seal(file: &mut [u8], screen: &Picture) {
    let (body, crc) = file.split_last_chunk_mut().expect("the file was read");
    let layout = Layout::walk(body).expect("the file was read");

    let edge = |place: usize| (place * screen.width() as usize / TILE_SIZE[0]) as u32;
    for (pixel, bytes) in body[TILE..PARTITION]
        .as_chunks_mut()
        .0
        .iter_mut()
        .enumerate()
    {
        let [columns, rows] =
            [pixel % TILE_SIZE[0], pixel / TILE_SIZE[0]].map(|at| edge(at)..edge(at + 1));
        let count = columns.len() * rows.len();
        let block = rows.flat_map(|y| columns.clone().map(move |x| screen.rgba(x, y)));
        let sum: Vec3 = block.map(|[color @ .., _]| vector(color)).sum();
        *bytes = rgb565(color::bytes(sum / count as f32)).to_le_bytes();
    }

    let data = layout
        .segments
        .into_iter()
        .flat_map(|segment| &body[segment]);
    body[layout.checksum] = data.fold(CHECKSUM_SEED, |sum, byte| sum ^ byte);
    if let Some(place) = layout.digest {
        let digest = Sha256::digest(&body[IMAGE..place.start]);
        body[place].copy_from_slice(&digest);
    }
    *crc = crc32fast::hash(body).to_le_bytes();
}
