//! A run as it is saved: its time, and where the aircraft was.

use bytemuck::{Pod, Zeroable};
use skyridge_renderer::reduced::Fixed;

use crate::Aircraft;
use crate::pack::mixed;
use crate::scale::nearest;

/// How many words a slot of the save memory holds.
pub const SAVE_WORDS: usize = 512;

const MARK: u32 = u32::from_le_bytes(*b"SKYR");
const VERSION: u32 = 1;
pub(crate) const HEADER_WORDS: usize = 6;

const TICKS_PER_SAMPLE: u32 = 16;

/// Little-endian words, as they lie in a slot of the save memory.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    mark: u32,
    /// Of all that follows.
    checksum: u32,
    version: u32,
    /// Which world it is of.
    pub key: u32,
    /// Later saves have higher ones.
    pub sequence: u32,
    /// 0 if there is no run.
    pub ticks: u32,
    /// From the top bit down: east and south in eighths of a cell, 11 bits each, and altitude in half cells.
    /// They last for over two minutes; a slower run keeps its time, and its ghost vanishes there.
    samples: [u32; SAVE_WORDS - HEADER_WORDS],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Condition {
    Sound,
    Damaged,
    /// It was never written, or by another game.
    Blank,
}

impl Record {
    pub const EMPTY: Self = Self {
        mark: 0,
        checksum: 0,
        version: 0,
        key: 0,
        sequence: 0,
        ticks: 0,
        samples: [0; _],
    };

    pub fn words(&mut self) -> &mut [u32; SAVE_WORDS] {
        bytemuck::cast_mut(self)
    }

    fn sum(&self) -> u32 {
        mixed(1, &bytemuck::cast_ref::<_, [u32; SAVE_WORDS]>(self)[2..])
    }

    pub fn seal(&mut self, key: u32, sequence: u32) {
        (self.mark, self.version, self.key, self.sequence) = (MARK, VERSION, key, sequence);
        self.checksum = self.sum();
    }

    pub fn condition(&self) -> Condition {
        match (self.mark == MARK, self.checksum == self.sum()) {
            (true, true) => Condition::Sound,
            (false, false) => Condition::Blank,
            _ => Condition::Damaged,
        }
    }

    /// By the header alone.
    pub fn claims(&self, key: u32) -> bool {
        (self.mark, self.version, self.key) == (MARK, VERSION, key)
    }

    /// Notes where the aircraft is now. The sample after the last is where it finished.
    #[inline(always)]
    pub fn trace(&mut self, aircraft: &Aircraft) {
        if let Some(sample) = self
            .samples
            .get_mut(self.ticks.div_ceil(TICKS_PER_SAMPLE) as usize)
        {
            let [x, y] = aircraft
                .place
                .map(|part| part.to_bits() as u32 >> 13 & 0x7ff);
            *sample =
                x << 21 | y << 10 | (aircraft.altitude.to_bits() >> 15).clamp(0, 0x3ff) as u32;
        }
    }

    /// Where the aircraft was at a moment of the run.
    #[inline(never)]
    pub fn ghost(&self, ticks: u32) -> Option<[Fixed; 3]> {
        let first = (ticks / TICKS_PER_SAMPLE) as usize;
        let pair: &[u32; 2] = self
            .samples
            .get(first..)
            .filter(|_| ticks < self.ticks)?
            .first_chunk()?;
        let [from, to] = pair.map(|sample| {
            [
                sample >> 21 << 13,
                (sample >> 10 & 0x7ff) << 13,
                (sample & 0x3ff) << 15,
            ]
            .map(|bits| Fixed::from_bits(bits as i32))
        });
        let share = (ticks % TICKS_PER_SAMPLE) as i32;
        Some([0, 1, 2].map(|axis| {
            from[axis] + ((nearest(to[axis] - from[axis]) * share) >> TICKS_PER_SAMPLE.ilog2())
        }))
    }
}
