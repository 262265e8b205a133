//! The cartridge's battery-backed memory.

use skyridge_handheld::{SAVE_SLOTS, SAVE_WORDS, SaveMemory};

const START: *mut u8 = 0x0e00_0000 as _;
const SLOT_BYTES: usize = 4 * SAVE_WORDS;
const _: () = assert!(SAVE_SLOTS * SLOT_BYTES <= 32 << 10);

/// It takes single bytes only, and cannot be read by code that runs from the cartridge: gba.ld puts this in IWRAM.
pub struct Sram;

impl SaveMemory for Sram {
    #[inline(never)]
    fn read(&mut self, slot: usize, words: &mut [u32]) {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(words);
        for (offset, byte) in (slot * SLOT_BYTES..SAVE_SLOTS * SLOT_BYTES).zip(bytes) {
            // SAFETY: the offset is within the save memory, which only this type reaches.
            *byte = unsafe { START.add(offset).read_volatile() };
        }
    }

    #[inline(never)]
    fn write(&mut self, slot: usize, words: &[u32; SAVE_WORDS]) {
        let bytes: &[u8] = bytemuck::cast_slice(words);
        for (offset, &byte) in (slot * SLOT_BYTES..SAVE_SLOTS * SLOT_BYTES).zip(bytes) {
            // SAFETY: as in `read`.
            unsafe { START.add(offset).write_volatile(byte) };
        }
    }
}
