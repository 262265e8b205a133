//! Cutting a linked module down to what a page will call.
//!
//! Nothing moves: a function that goes becomes a trap, and data that goes leaves a gap.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Context, Result};
use wasm_encoder::{
    CodeSection, DataCountSection, DataSection, Encode, ExportKind, ExportSection, Module,
    RawSection, SectionId,
};
use wasmparser::RelocationType::{MemoryAddrSleb, MemoryAddrTlsSleb, TableIndexSleb};
use wasmparser::{BinaryReader, Export, ExternalKind};

use super::constants::Constants;
use super::data;
use super::linked::Linked;
use super::relaxed::{Simd, rewrite};

/// What the page and the tests use. A dependency exports bindings of its own, which nothing calls.
const EXPORTS: [&str; 7] = [
    "allocate",
    "call",
    "main",
    "serve",
    "__stack_pointer",
    "__tls_size",
    "__wasm_init_tls",
];

/// No locals, `unreachable`, `end`.
const TRAP: [u8; 3] = [0, 0, 0x0B];

/// The module without the functions whose paths start in one of these ways, and all that only they need.
pub fn trim(linked: &Linked, paths: &[&str], simd: Simd) -> Result<Vec<u8>> {
    let mut exports = linked.exports.clone();
    exports.retain(|export| EXPORTS.contains(&export.name));
    let reached = linked.reach(&exports, &functions_in(linked, paths));
    let start = linked.start.context("the module has no start function")?;
    let (mut code, mut constants) = (CodeSection::new(), Constants::at(linked.memory));
    let mut data = DataSection::new();
    let bodies = linked.bodies.iter().zip(&linked.parameters);
    for (function, (body, &parameters)) in (linked.imports..).zip(bodies) {
        if function == start {
            let (body, address) = data::without_copy(&linked.bytes[body.clone()])?;
            data = data::section(linked, &reached, address);
            code.raw(&body);
        } else if reached.functions.contains(&function) {
            code.raw(&constants.gather(rewrite(shortened(linked, body)?, parameters, simd)?)?);
        } else {
            code.raw(&TRAP);
        }
    }
    constants.add_to(&mut data);

    let mut module = Module::new();
    for (id, place) in &linked.sections {
        let (id, is) = (*id, |kind: SectionId| *id == kind as u8);
        let mut bytes = linked.bytes[place.clone()].to_vec();
        if is(SectionId::Import) {
            unshare_memory(&mut bytes)?;
        }
        match () {
            () if is(SectionId::Export) => module.section(&export_section(&exports)),
            () if is(SectionId::DataCount) => {
                module.section(&DataCountSection { count: data.len() })
            }
            () if is(SectionId::Code) => module.section(&code),
            () if is(SectionId::Data) => module.section(&data),
            () => module.section(&RawSection { id, data: &bytes }),
        };
    }
    Ok(module.finish())
}

fn is_in(name: &str, path: &str) -> bool {
    name.trim_start_matches('<').starts_with(path)
}

/// Those of some paths under which the module has no function.
pub fn unused<'a>(linked: &Linked, paths: &[&'a str]) -> Vec<&'a str> {
    let names: Vec<_> = linked.names().collect();
    let is_unused = |path: &&str| !names.iter().any(|(_, name)| is_in(name, path));
    paths.iter().copied().filter(is_unused).collect()
}

fn functions_in(linked: &Linked, paths: &[&str]) -> HashSet<u32> {
    let (inside, outside): (Vec<_>, Vec<_>) =
        (linked.names()).partition(|(_, name)| paths.iter().any(|path| is_in(name, path)));
    // The compiler makes one function of several that are alike.
    let numbers = |named: Vec<(u32, String)>| HashSet::from_iter(named.iter().map(|pair| pair.0));
    &numbers(inside) - &numbers(outside)
}

/// A canvas can take its pixels straight from a memory that is not shared. A page with threads sets the flag again.
fn unshare_memory(imports: &mut [u8]) -> Result<()> {
    const SHARED_MEMORY: &[u8] = b"\x06memory\x02\x03";
    let at = imports
        .windows(SHARED_MEMORY.len())
        .position(|bytes| bytes == SHARED_MEMORY);
    imports[at.context("the module imports no shared memory")? + SHARED_MEMORY.len() - 1] = 1;
    Ok(())
}

fn export_section(exports: &[Export]) -> ExportSection {
    let mut section = ExportSection::new();
    for export in exports {
        let kind = match export.kind {
            ExternalKind::Func => ExportKind::Func,
            _ => ExportKind::Global,
        };
        section.export(export.name, kind, export.index);
    }
    section
}

/// A function's body, without the padding to five bytes of each number that the linker filled in.
fn shortened(linked: &Linked, body: &Range<usize>) -> Result<Vec<u8>> {
    let (mut short, mut done) = (Vec::new(), body.start);
    for entry in linked.relocations_in(body) {
        let start = entry.offset as usize;
        short.extend(&linked.bytes[done..start]);
        let mut number = BinaryReader::new(&linked.bytes[start..body.end], 0);
        match entry.ty {
            MemoryAddrSleb | MemoryAddrTlsSleb | TableIndexSleb => {
                number.read_var_i32()?.encode(&mut short)
            }
            _ => number.read_var_u32()?.encode(&mut short),
        }
        done = start + number.current_position();
    }
    short.extend(&linked.bytes[done..body.end]);
    Ok(short)
}
