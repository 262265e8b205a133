//! Best runs, in a partition of the flash.

use esp_hal::peripherals::FLASH;
use esp_storage::FlashStorage;
use skyridge_handheld::{SAVE_SLOTS, SAVE_WORDS, SaveMemory};

/// Each slot has one, since it is the least that can be erased.
const SECTOR: u32 = 4096;
const PARTITION_TABLE: u32 = 0x8000;
const MOST_PARTITIONS: u32 = 95;
/// An entry's mark, and then the type and subtype that a .fw file and partitions.csv give the saves.
const SAVES: u32 = u32::from_le_bytes([0xaa, 0x50, 0x40, 0x00]);

/// Without the partition, every slot is blank and stays so.
pub struct Saves {
    flash: FlashStorage<'static>,
    start: Option<u32>,
}

impl Saves {
    /// esp-bootloader-esp-idf refuses a table without an MD5 sum, and Hardkernel's loader writes none.
    pub fn new(flash: FLASH<'static>) -> Self {
        let mut flash = FlashStorage::new(flash);
        let start = (0..MOST_PARTITIONS).find_map(|number| {
            let mut entry = [0_u32; 8];
            flash
                .read_nor(
                    PARTITION_TABLE + 32 * number,
                    bytemuck::cast_slice_mut(&mut entry),
                )
                .ok()?;
            let ([kind, start, size], label) = (
                [entry[0], entry[1], entry[2]],
                bytemuck::cast_slice::<_, u8>(&entry[3..7]),
            );
            (kind == SAVES && label == b"skyridge_saves\0\0" && size >= SAVE_SLOTS as u32 * SECTOR)
                .then_some(start)
        });
        Self { flash, start }
    }

    fn sector(&self, slot: usize) -> Option<u32> {
        Some(self.start? + slot as u32 * SECTOR)
    }
}

impl SaveMemory for Saves {
    fn read(&mut self, slot: usize, words: &mut [u32]) {
        let read = self
            .sector(slot)
            .map(|sector| self.flash.read_nor(sector, bytemuck::cast_slice_mut(words)));
        if read != Some(Ok(())) {
            words.fill(u32::MAX);
        }
    }

    fn write(&mut self, slot: usize, words: &[u32; SAVE_WORDS]) {
        if let Some(sector) = self.sector(slot) {
            // The game reads the slot back, and tells the player of a fault.
            _ = (self.flash.erase(sector, sector + SECTOR))
                .and_then(|()| self.flash.write_nor(sector, bytemuck::cast_slice(words)));
        }
    }
}
