//! The ROM in the emulator, a frame of the game at a time.

use anyhow::{Result, bail};
use skyridge_handheld::Buttons;

use super::Rom;
use super::libretro::Emulator;
use crate::toolchain::symbol;

/// Processor cycles from one vertical blank to the next.
pub const CYCLES_PER_BLANK: u32 = 280_896;

/// A ROM that shows nothing new for this many vertical blanks has hung.
const PATIENCE: u32 = 120;

/// One frame of the game.
pub struct Shown {
    /// The buttons that were down as it was begun.
    pub buttons: Buttons,
    /// In the device's pixels, in rows from the top.
    pub screen: Vec<u16>,
    /// What it took by the ROM's own timer.
    pub cycles: u32,
    /// How many of the emulator's frames it came after the one before.
    pub blanks: u32,
}

pub struct Console {
    pub(super) emulator: Emulator,
    frames: u32,
    cycles: u32,
    begun_with: Buttons,
}

/// mGBA widens five bits of green to six.
pub(super) fn device_pixel(rgb565: u16) -> u16 {
    rgb565 >> 11 | (rgb565 >> 6 & 31) << 5 | (rgb565 & 31) << 10
}

impl Console {
    pub fn new(rom: &Rom) -> Result<Self> {
        Ok(Self {
            emulator: Emulator::new(&rom.bytes)?,
            frames: symbol(&rom.program, "skyridge_frames")?,
            cycles: symbol(&rom.program, "skyridge_cycles")?,
            begun_with: Buttons::NONE,
        })
    }

    fn word(&self, address: u32) -> u32 {
        bytemuck::pod_read_unaligned(&self.emulator.memory(address)[..4])
    }

    /// Runs until a new frame is on the screen. The ROM has by then begun the next with `buttons`.
    pub fn next_frame(&mut self, buttons: Buttons) -> Result<Shown> {
        let before = self.word(self.frames);
        for blanks in 1..=PATIENCE {
            // The very first frame is begun at power-on, without buttons.
            let held = if before == 0 { Buttons::NONE } else { buttons };
            let screen = self.emulator.run(held.0);
            if self.word(self.frames) != before {
                return Ok(Shown {
                    buttons: std::mem::replace(&mut self.begun_with, held),
                    screen: screen.into_iter().map(device_pixel).collect(),
                    cycles: self.word(self.cycles),
                    blanks,
                });
            }
        }
        bail!("the ROM hangs after {before} frames")
    }
}
