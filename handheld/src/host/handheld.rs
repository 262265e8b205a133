//! A device's memories, on the computer.

use crate::{Buttons, Cartridge, Game, Memory, SAVE_SLOTS, SAVE_WORDS, SaveMemory};

/// The buttons of each frame from the title into free flight.
pub const TO_FREE_FLIGHT: [Buttons; 3] = [Buttons::START, Buttons::NONE, Buttons::START];
/// The same into a timed run.
pub const TO_TIMED_RUN: [Buttons; 3] = [Buttons::START, Buttons::DOWN, Buttons::START];

/// Save memory, which starts out erased.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Saves(pub Vec<[u32; SAVE_WORDS]>);

impl SaveMemory for Saves {
    fn read(&mut self, slot: usize, words: &mut [u32]) {
        words.copy_from_slice(&self.0[slot][..words.len()]);
    }

    fn write(&mut self, slot: usize, words: &[u32; SAVE_WORDS]) {
        self.0[slot] = *words;
    }
}

/// A device that is switched off.
pub struct Handheld {
    memory: Box<Memory>,
    /// What outlasts the power.
    pub saves: Saves,
}

impl Default for Handheld {
    fn default() -> Self {
        Self {
            memory: Box::new(Memory::EMPTY),
            saves: Saves(vec![[u32::MAX; _]; SAVE_SLOTS]),
        }
    }
}

impl Handheld {
    /// The game before its first frame.
    pub fn switch_on<'a>(&'a mut self, cartridge: Cartridge<'a>) -> Game<'a> {
        Game::new(cartridge, &mut self.memory, &mut self.saves)
    }
}
