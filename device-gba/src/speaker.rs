//! The two square waves and the noise, which sound on without the processor.

use gba::prelude::*;
use skyridge_handheld::{Hertz, Sound};

/// In a channel's last register.
const RESTART: u16 = 1 << 15;
/// Volumes of 15, and duties: an eighth buzzes, and a half rings.
const CHIME: u16 = 10 << 12 | 2 << 6;
const ENGINE: u16 = 4 << 12;
/// A low rumble.
const NOISE: u16 = 5 << 4 | 3;

/// Each channel's registers of volume and of pitch, as offsets from the first of the sound's.
const CHIME_REGISTERS: [usize; 2] = [0x02, 0x04];
const ENGINE_REGISTERS: [usize; 2] = [0x08, 0x0c];
const NOISE_REGISTERS: [usize; 2] = [0x18, 0x1c];

fn set(offset: usize, value: u16) {
    // SAFETY: the offsets in this file are those of sound registers, which take any value.
    unsafe { ((TONE1_SWEEP.as_usize() + offset) as *mut u16).write_volatile(value) };
}

pub struct Speaker {
    playing: Sound,
}

impl Speaker {
    #[cold]
    pub fn new() -> Self {
        // On; channels 1, 2 and 4 on both sides at full volume; and no sweep, which 8 stands for.
        for (offset, value) in [(0x24, 0x80), (0x20, 0xbb77), (0x22, 2), (0x00, 8)] {
            set(offset, value);
        }
        Self {
            playing: Sound::default(),
        }
    }

    #[inline(never)]
    pub fn play(&mut self, sound: Sound) {
        let before = core::mem::replace(&mut self.playing, sound);
        tone(CHIME_REGISTERS, CHIME, [before.chime, sound.chime]);
        tone(ENGINE_REGISTERS, ENGINE, [before.engine, sound.engine]);
        if sound.noise != before.noise {
            set(NOISE_REGISTERS[0], u16::from(sound.noise) << 12);
            set(NOISE_REGISTERS[1], NOISE | RESTART);
        }
    }
}

/// A channel is restarted only from silence, since that clicks.
#[inline(never)]
fn tone([volume, pitch]: [usize; 2], shape: u16, [before, now]: [Option<Hertz>; 2]) {
    match now {
        _ if now == before => {}
        None => set(volume, 0),
        Some(Hertz(hertz)) => {
            let period = 2048 - (131_072 / u32::from(hertz.max(64))) as u16;
            if before.is_none() {
                set(volume, shape);
            }
            set(pitch, period | if before.is_none() { RESTART } else { 0 });
        }
    }
}
