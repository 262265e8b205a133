//! The Odroid Go's `.fw` file: a description, a picture, and partitions for its loader to write.

use glam::Vec3;
use skyridge_textures::{Picture, rgb565};

use super::FirmwareError::{self, Damaged};
use super::color::{self, vector};
use super::esp_image::{EspImage, put_counted, take_counted, take_word};

pub const SIGNATURE: &[u8] = b"ODROIDGO_FIRMWARE_V00_01";
const TILE_SIZE: [usize; 2] = [86, 48];
const TILE: usize = SIGNATURE.len() + 40;
const PARTITIONS: usize = TILE + 2 * TILE_SIZE[0] * TILE_SIZE[1];

/// Partitions, and the pages that the chip maps into memory, are multiples of this.
pub const PAGE: usize = 64 << 10;

/// The type and subtype of the partition that the loader boots.
const APP_OTA_0: [u8; 2] = [0x00, 0x10];
/// Types from this one on are left to programs.
const SAVES: [u8; 2] = [0x40, 0x00];

/// The image that the loader would boot. A wrong CRC is refused, since writing the file again would hide it.
pub fn read(file: &[u8]) -> Result<EspImage, FirmwareError> {
    let (body, crc) = file.split_last_chunk().ok_or(Damaged)?;
    if crc32fast::hash(body) != u32::from_le_bytes(*crc) {
        return Err(Damaged);
    }
    let mut rest = body.get(PARTITIONS..).ok_or(Damaged)?;
    while let Some(entry) = rest.split_off(..24) {
        take_word(&mut rest)?;
        let data = take_counted(&mut rest)?;
        if entry.starts_with(&APP_OTA_0) {
            return EspImage::read(data);
        }
    }
    Err(FirmwareError::NoWorld)
}

/// The picture is the top of `screen`, made smaller.
pub fn write(image: &EspImage, screen: Option<&Picture>, with_saves: bool) -> Vec<u8> {
    let mut file = [SIGNATURE, b"Skyridge"].concat();
    file.resize(TILE, 0);
    file.extend(screen.into_iter().flat_map(tile));
    file.resize(PARTITIONS, 0);
    // The loader erases only what a partition has data for. So saves, which come first, outlast a new install.
    if with_saves {
        put_partition(&mut file, SAVES, b"skyridge_saves", &[]);
    }
    put_partition(&mut file, APP_OTA_0, b"skyridge", &image.to_bytes());
    file.extend(crc32fast::hash(&file).to_le_bytes());
    file
}

fn put_partition(file: &mut Vec<u8>, kind: [u8; 2], label: &[u8], data: &[u8]) {
    // Two bytes of padding, a label of 16, and no flags.
    let mut entry = [&kind, &[0; 2], label].concat();
    entry.resize(24, 0);
    file.extend(entry);
    file.extend((data.len().max(1).next_multiple_of(PAGE) as u32).to_le_bytes());
    put_counted(file, data);
}

fn tile(screen: &Picture) -> impl Iterator<Item = u8> {
    let edge = |place: usize| (place * screen.width() as usize / TILE_SIZE[0]) as u32;
    (0..TILE_SIZE[0] * TILE_SIZE[1]).flat_map(move |pixel| {
        let [columns, rows] =
            [pixel % TILE_SIZE[0], pixel / TILE_SIZE[0]].map(|at| edge(at)..edge(at + 1));
        let count = columns.len() * rows.len();
        let block = rows.flat_map(|y| columns.clone().map(move |x| screen.rgba(x, y)));
        let sum: Vec3 = block.map(|[color @ .., _]| vector(color)).sum();
        rgb565(color::bytes(sum / count as f32)).to_le_bytes()
    })
}
