//! Only the read-only data that can be reached.
//!
//! The linker makes one passive segment of it all, which the start function copies in. Here it becomes many active
//! ones. Each thread writes those anew, which does no harm to what never changes.

use std::ops::Range;

use anyhow::{Result, bail};
use wasm_encoder::{ConstExpr, DataSection, Encode, Instruction};
use wasmparser::{BinaryReader, FunctionBody, Operator};

use super::linked::{Linked, Reached};

/// After the thread-local data.
const READ_ONLY: usize = 1;
/// A shorter gap is cheaper as zeros than as the end of a segment.
const GAP: usize = 256;

/// The start function without its copying of that segment, and the address that it copied to.
pub fn without_copy(body: &[u8]) -> Result<(Vec<u8>, i32)> {
    let mut operators = FunctionBody::new(BinaryReader::new(body, 0)).get_operators_reader()?;
    let mut numbers = Vec::new();
    while !operators.eof() {
        let start = operators.original_position() as usize;
        match (operators.read()?, &numbers[..]) {
            (Operator::I32Const { value }, _) => numbers.push(value),
            (Operator::MemoryInit { data_index, .. }, &[.., address, 0, _])
                if data_index == READ_ONLY as u32 =>
            {
                let mut new = body[..start].to_vec();
                (0..3).for_each(|_| Instruction::Drop.encode(&mut new));
                new.extend(&body[operators.original_position() as usize..]);
                return Ok((new, address));
            }
            _ => {}
        }
    }
    bail!("the start function does not copy the read-only data in")
}

pub fn section(linked: &Linked, reached: &Reached, address: i32) -> DataSection {
    let (mut section, all) = (DataSection::new(), &linked.segments[READ_ONLY]);
    for segment in &linked.segments {
        let kept = if segment == all {
            0..0
        } else {
            segment.clone()
        };
        section.passive(linked.bytes[kept].to_vec());
    }
    let mut parts = Vec::from_iter(reached.data.iter().filter(|part| all.contains(&part.start)));
    parts.sort_by_key(|part| part.start);
    let mut runs: Vec<(usize, Vec<u8>)> = Vec::new();
    for &Range { start, end } in parts {
        if (runs.last()).is_none_or(|(first, bytes)| first + bytes.len() + GAP < start) {
            runs.push((start, Vec::new()));
        }
        let (first, bytes) = runs.last_mut().expect("there is a run by now");
        bytes.resize(bytes.len().max(end - *first), 0);
        bytes[start - *first..end - *first].copy_from_slice(&linked.bytes[start..end]);
    }
    for (first, bytes) in runs {
        section.active(
            0,
            &ConstExpr::i32_const(address + (first - all.start) as i32),
            bytes,
        );
    }
    section
}
