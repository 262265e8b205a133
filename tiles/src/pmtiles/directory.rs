//! Directories: sorted entries, stored as four columns of varints.

use super::hilbert;

/// Writers keep a directory to some thousands of entries.
const MAX_ENTRIES: u64 = 1 << 20;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Entry {
    pub id: u64,
    /// How many tiles from `id` on have these bytes. With 0, the bytes are a leaf directory.
    pub run_length: u64,
    pub offset: u64,
    pub length: u64,
}

/// `None` if the directory is damaged. Otherwise its IDs ascend, and its runs are of real tiles.
pub fn parse(mut bytes: &[u8]) -> Option<Vec<Entry>> {
    let count = varint(&mut bytes)?;
    if count > MAX_ENTRIES.min(bytes.len() as u64 / 4) {
        return None;
    }
    let mut entries = vec![Entry::default(); count as usize];
    let mut id = 0u64;
    for entry in &mut entries {
        id = id.checked_add(varint(&mut bytes)?)?;
        entry.id = id;
    }
    let mut next_id = 0;
    for entry in &mut entries {
        entry.run_length = varint(&mut bytes)?;
        let end = entry.id.checked_add(entry.run_length.max(1))?;
        if entry.id < next_id || end > hilbert::END {
            return None;
        }
        next_id = end;
    }
    for entry in &mut entries {
        entry.length = varint(&mut bytes)?;
    }
    let mut previous_end = None;
    for entry in &mut entries {
        // 0 is straight after the entry before.
        entry.offset = varint(&mut bytes)?.checked_sub(1).or(previous_end)?;
        previous_end = Some(entry.offset.checked_add(entry.length)?);
    }
    Some(entries)
}

/// The run that has this tile, or the leaf that may.
pub fn find(entries: &[Entry], id: u64) -> Option<Entry> {
    let entry = *entries[..entries.partition_point(|entry| entry.id <= id)].last()?;
    (entry.run_length == 0 || id - entry.id < entry.run_length).then_some(entry)
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f).checked_mul(1 << shift)?;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}
