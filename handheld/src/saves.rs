//! Best runs, in memory that outlasts the power.
//!
//! A new best never goes into the slot of the one that it beats. So if it is cut short or damaged later,
//! that one is still there.

use crate::record::{Condition, HEADER_WORDS, Record, SAVE_WORDS};

/// How many slots a device's save memory has.
pub const SAVE_SLOTS: usize = 16;

/// A device's save memory. It need not report faults: what is written is read back.
pub trait SaveMemory {
    /// Fills `words` from the start of a slot.
    fn read(&mut self, slot: usize, words: &mut [u32]);
    /// Replaces all of a slot, from its first word on.
    fn write(&mut self, slot: usize, words: &[u32; SAVE_WORDS]);
}

#[cold]
pub(crate) fn is_damaged(saves: &mut dyn SaveMemory, scratch: &mut Record) -> bool {
    (0..SAVE_SLOTS).any(|slot| {
        saves.read(slot, scratch.words());
        scratch.condition() == Condition::Damaged
    })
}

/// The latest sound record of a world, or one of no ticks.
#[cold]
#[inline(never)]
pub(crate) fn load(saves: &mut dyn SaveMemory, key: u32, record: &mut Record) {
    let mut claims = [None; SAVE_SLOTS];
    for (slot, claim) in claims.iter_mut().enumerate() {
        saves.read(slot, &mut record.words()[..HEADER_WORDS]);
        *claim = record.claims(key).then_some(record.sequence);
    }
    while let Some(slot) = (0..SAVE_SLOTS)
        .filter(|&slot| claims[slot].is_some())
        .max_by_key(|&slot| claims[slot])
    {
        saves.read(slot, record.words());
        if record.condition() == Condition::Sound {
            return;
        }
        claims[slot] = None;
    }
    record.ticks = 0;
}

/// What a slot holds, from the first to be given up to the last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    Damaged,
    Blank,
    BeatenTwice,
    Beaten,
    BestOfGeneratedWorld,
    BestOfPackedWorld,
    BestOfThisWorld,
}

/// Saves a run, and tells whether it reads back. `scratch` is overwritten.
#[cold]
#[inline(never)]
pub(crate) fn store(
    saves: &mut dyn SaveMemory,
    key: u32,
    [run, scratch]: [&mut Record; 2],
    is_packed: impl Fn(u32) -> bool,
) -> bool {
    let mut slots = [(Condition::Blank, 0, 0); SAVE_SLOTS];
    for (slot, found) in slots.iter_mut().enumerate() {
        saves.read(slot, scratch.words());
        *found = (scratch.condition(), scratch.key, scratch.sequence);
    }
    let sound = || slots.iter().filter(|slot| slot.0 == Condition::Sound);
    let worth = |&slot: &usize| {
        let (condition, world, sequence) = slots[slot];
        let worth = match (
            condition,
            sound()
                .filter(|other| other.1 == world && other.2 > sequence)
                .count(),
        ) {
            (Condition::Damaged, _) => Worth::Damaged,
            (Condition::Blank, _) => Worth::Blank,
            (_, 2..) => Worth::BeatenTwice,
            (_, 1) => Worth::Beaten,
            _ if world == key => Worth::BestOfThisWorld,
            _ if is_packed(world) => Worth::BestOfPackedWorld,
            _ => Worth::BestOfGeneratedWorld,
        };
        (worth, sequence)
    };
    let slot = (0..SAVE_SLOTS).min_by_key(worth).unwrap_or(0);
    run.seal(
        key,
        sound()
            .map(|slot| slot.2.saturating_add(1))
            .max()
            .unwrap_or(0),
    );
    saves.write(slot, run.words());
    saves.read(slot, scratch.words());
    scratch.words() == run.words()
}
