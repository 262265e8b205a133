//! Finished firmware, whose world can be replaced.

use std::ops::Range;

use bytemuck::pod_collect_to_vec;

use super::{Art, FirmwareError, Packed, fw, packed::SIGNATURE};
use crate::pack::{VERSION, word};
use crate::{Device, Pack, PackError};

/// A `.gba` or a `.fw` file of this game.
#[derive(Clone, Debug)]
pub struct Firmware {
    device: Device,
    bytes: Vec<u8>,
    pack: Range<usize>,
}

/// A ROM's header has this byte in this place.
const GBA_MARK: (usize, u8) = (0xb2, 0x96);

impl Firmware {
    /// No firmware is longer: it is the most that a cartridge holds.
    pub const MAX_BYTES: u64 = 32 << 20;

    /// Knows the file by its content. A ROM's pack may be damaged, since it is to be replaced.
    pub fn read(bytes: Vec<u8>) -> Result<Self, FirmwareError> {
        let device = if bytes.len() as u64 > Self::MAX_BYTES {
            return Err(FirmwareError::Unknown);
        } else if bytes.starts_with(fw::SIGNATURE) {
            Device::OdroidGo
        } else if bytes.get(GBA_MARK.0) == Some(&GBA_MARK.1) {
            Device::Gba
        } else {
            return Err(FirmwareError::Unknown);
        };
        let holders = match device {
            Device::Gba => std::iter::once(0..bytes.len()).collect(),
            Device::OdroidGo => fw::Layout::read(&bytes)?.segments,
        };
        let find = |holder: Range<usize>| {
            let mut places = bytes[holder.clone()].windows(SIGNATURE.len());
            Some(holder.start + places.position(|place| place == SIGNATURE)?..holder.end)
        };
        let room = holders
            .into_iter()
            .find_map(find)
            .ok_or(FirmwareError::NoWorld)?;
        let version = fw::word_at(&bytes, room.start + 4 * word::VERSION)?;
        if version != VERSION {
            return Err(FirmwareError::Version(version));
        }
        let pack = room.start..room.start + 4 * Pack::words(device);
        if pack.end > room.end {
            return Err(FirmwareError::Damaged);
        }
        Ok(Self {
            device,
            bytes,
            pack,
        })
    }

    /// Wraps an ESP32 application image of this game for the Odroid Go's loader.
    pub fn from_esp32_image(image: &[u8], art: &Art) -> Result<Self, FirmwareError> {
        let mut firmware = Self::read(fw::wrap(image))?;
        let world = firmware.world().map_err(|_| FirmwareError::Damaged)?;
        firmware.set_world(&world, art);
        Ok(firmware)
    }

    /// The device that it is for.
    pub fn device(&self) -> Device {
        self.device
    }

    /// The file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The world that is in it.
    pub fn world(&self) -> Result<Packed, PackError> {
        let words = pod_collect_to_vec(&self.bytes[self.pack.clone()]);
        Pack::open(self.device, &words)?;
        Ok(Packed {
            device: self.device,
            words,
            notes: Vec::new(),
        })
    }

    /// Replaces the world. A `.fw` file also gets a new picture and new checksums.
    ///
    /// # Panics
    /// If the world was packed for the other device.
    pub fn set_world(&mut self, world: &Packed, art: &Art) {
        assert_eq!(
            world.device, self.device,
            "a world is packed for one device"
        );
        self.bytes[self.pack.clone()].copy_from_slice(world.bytes());
        if self.device == Device::OdroidGo {
            fw::seal(&mut self.bytes, &world.preview(art, false));
        }
    }
}
