//! Finished firmware, whose worlds can be replaced.

use std::ops::Range;

use bytemuck::{cast_slice, pod_collect_to_vec};

use super::FirmwareError::{self, Damaged};
use super::esp_image::{EspImage, Segment, take_word};
use super::{Art, Packed, fw, packed, version_1};
use crate::pack::VERSION;
use crate::{Cartridge, Device, Directory, Pack, PackError};

/// A ROM's header has this byte in this place.
const GBA_MARK: (usize, u8) = (0xb2, 0x96);
const GBA_ROM: u32 = 0x0800_0000;
/// The ESP32 maps flash into memory as data up to here.
const ESP32_DATA_END: usize = 0x3f80_0000;

/// A `.gba` or a `.fw` file of this game.
#[derive(Clone, Debug)]
pub struct Firmware {
    device: Device,
    /// A ROM is one segment, without a header.
    program: EspImage,
    /// The segment that holds the worlds, and where its signature is.
    holder: usize,
    signature: usize,
    /// Version 1 has no directory, but one pack in a fixed place.
    is_version_1: bool,
}

impl Firmware {
    /// No firmware is longer: it is the most that a cartridge holds.
    pub const MAX_BYTES: u64 = 32 << 20;

    /// The firmware that this crate carries, which has no worlds yet.
    pub fn built_in(device: Device) -> Self {
        let bytes: &[u8] = match device {
            Device::Gba => include_bytes!("../../firmware/skyridge.gba"),
            Device::OdroidGo => include_bytes!("../../firmware/skyridge.fw"),
        };
        Self::read(bytes).expect("the built-in firmware is sound")
    }

    /// Knows the file by its content. A ROM's packs may be damaged, since they are to be replaced.
    pub fn read(bytes: &[u8]) -> Result<Self, FirmwareError> {
        if bytes.len() as u64 > Self::MAX_BYTES {
            Err(FirmwareError::Unknown)
        } else if bytes.starts_with(fw::SIGNATURE) {
            Self::new(Device::OdroidGo, fw::read(bytes)?)
        } else if bytes.get(GBA_MARK.0) == Some(&GBA_MARK.1) {
            let segments = vec![Segment {
                address: GBA_ROM,
                bytes: bytes.into(),
            }];
            Self::new(
                Device::Gba,
                EspImage {
                    header: [0; _],
                    segments,
                },
            )
        } else {
            Err(FirmwareError::Unknown)
        }
    }

    /// From an ESP32 application image of this game.
    pub fn from_esp32_image(image: &[u8]) -> Result<Self, FirmwareError> {
        Self::new(Device::OdroidGo, EspImage::read(image)?)
    }

    fn new(device: Device, program: EspImage) -> Result<Self, FirmwareError> {
        let find = |signature: &[u8; 16]| {
            let place = |segment: &Segment| {
                segment
                    .bytes
                    .windows(16)
                    .position(|bytes| bytes == signature)
            };
            (program.segments.iter().enumerate())
                .find_map(|(holder, segment)| Some((holder, place(segment)?)))
        };
        let directory = find(&Directory::SIGNATURE);
        let (holder, signature) =
            (directory.or_else(|| find(packed::SIGNATURE))).ok_or(FirmwareError::NoWorld)?;
        let firmware = Self {
            device,
            program,
            holder,
            signature,
            is_version_1: directory.is_none(),
        };
        let version = firmware.word_after_signature(0)?;
        if version
            != if firmware.is_version_1 {
                version_1::VERSION
            } else {
                VERSION
            }
        {
            return Err(FirmwareError::Version(version));
        }
        firmware.packs().map(|_| firmware)
    }

    fn word_after_signature(&self, number: usize) -> Result<u32, FirmwareError> {
        let bytes = &self.program.segments[self.holder].bytes;
        take_word(
            &mut bytes
                .get(self.signature + 16 + 4 * number..)
                .ok_or(Damaged)?,
        )
    }

    /// Where the packs lie in their segment. Without any, at its end.
    fn packs(&self) -> Result<Range<usize>, FirmwareError> {
        let segment = &self.program.segments[self.holder];
        let (start, words) = if self.is_version_1 {
            (self.signature, version_1::words(self.device))
        } else {
            let start = self.word_after_signature(1)?.wrapping_sub(segment.address) as usize;
            match self.word_after_signature(2)? as usize {
                0 => (segment.bytes.len(), 0),
                _ if start < self.signature + 28 => return Err(Damaged),
                words => (start, words),
            }
        };
        let end = start.saturating_add(words.saturating_mul(4));
        if end <= segment.bytes.len() {
            Ok(start..end)
        } else {
            Err(Damaged)
        }
    }

    /// The device that it is for.
    pub fn device(&self) -> Device {
        self.device
    }

    /// The program, as it lies in the device's memory.
    pub fn program(&self) -> &EspImage {
        &self.program
    }

    /// How many worlds it can take.
    pub fn capacity(&self) -> usize {
        if self.is_version_1 {
            1
        } else {
            Cartridge::MOST_WORLDS
        }
    }

    /// The worlds that are in it. One of version 1 is brought up to date.
    pub fn worlds(&self) -> Result<Vec<Packed>, PackError> {
        let packs = self.packs().map_err(|_| PackError::Damaged)?;
        let words: Vec<u32> = pod_collect_to_vec(&self.program.segments[self.holder].bytes[packs]);
        if self.is_version_1 {
            return Ok(vec![version_1::upgrade(self.device, &words)?]);
        }
        Cartridge::open(self.device, &words)?;
        Ok(words
            .chunks(Pack::words(self.device))
            .map(|words| Packed::from_words(self.device, words.into()))
            .collect())
    }

    /// The file, with these worlds in place of its own.
    ///
    /// # Panics
    /// If a world was packed for the other device.
    pub fn with_worlds(&self, worlds: &[Packed], art: &Art) -> Result<Vec<u8>, FirmwareError> {
        assert!(
            worlds.iter().all(|world| world.device() == self.device),
            "a world is packed for one device"
        );
        if worlds.len() > self.capacity() {
            return Err(FirmwareError::TooManyWorlds(self.capacity()));
        }
        let (mut program, packs) = (self.program.clone(), self.packs()?);
        let segment = &mut program.segments[self.holder];
        if !self.is_version_1 {
            segment.bytes.truncate(packs.start);
            self.append(segment, worlds)?;
        } else if let Some(world) = worlds.first() {
            segment.bytes[packs].copy_from_slice(cast_slice(&version_1::downgrade(world)));
        }
        Ok(match self.device {
            Device::Gba => program.segments.swap_remove(0).bytes,
            Device::OdroidGo => {
                let screen = worlds.first().map(|world| world.preview(art, false));
                fw::write(&program, screen.as_ref(), !self.is_version_1)
            }
        })
    }

    /// Puts packs at the end of a program's data, and points its directory at them.
    fn append(
        &self,
        Segment { address, bytes }: &mut Segment,
        worlds: &[Packed],
    ) -> Result<(), FirmwareError> {
        let mut directory = [0; 2];
        if !worlds.is_empty() {
            bytes.resize(bytes.len().next_multiple_of(4), 0);
            let start = bytes.len();
            bytes.extend(worlds.iter().flat_map(Packed::bytes));
            let length = bytes.len() - start;
            directory = [address.wrapping_add(start as u32), length as u32 / 4];
            let end = match self.device {
                Device::Gba => bytes.len().next_power_of_two(),
                // Whole pages keep the segments after this one aligned. Old boot loaders map too few
                // pages for a segment that just reaches into its last.
                Device::OdroidGo => start + (length + 256).next_multiple_of(fw::PAGE),
            };
            if self.device == Device::OdroidGo && *address as usize + end > ESP32_DATA_END {
                return Err(FirmwareError::TooManyWorlds(worlds.len() - 1));
            }
            bytes.resize(end, 0);
        }
        bytes[self.signature + 20..][..8]
            .copy_from_slice(directory.map(u32::to_le_bytes).as_flattened());
        Ok(())
    }
}
