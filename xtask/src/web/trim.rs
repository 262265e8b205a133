//! Cutting a linked module down to what a page will call.
//!
//! Nothing moves: a function that goes becomes a trap, and data that goes becomes zeros, which compress to nothing.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Result, ensure};
use wasm_encoder::{CodeSection, Encode, ExportSection, Module, RawSection, SectionId};
use wasmparser::RelocationType::{MemoryAddrSleb, MemoryAddrTlsSleb, TableIndexSleb};
use wasmparser::{BinaryReader, ExternalKind};

use super::linked::Linked;

/// What `page/lib/engine.js` uses. A dependency exports bindings of its own, which nothing calls.
const EXPORTS: [&str; 6] = [
    "allocate",
    "call",
    "serve",
    "__stack_pointer",
    "__tls_size",
    "__wasm_init_tls",
];

/// No locals, `unreachable`, `end`.
const TRAP: [u8; 3] = [0, 0, 0x0B];

/// The module without the functions whose paths start in one of these ways, and all that only they need.
pub fn trim(linked: &Linked, paths: &[&str]) -> Result<Vec<u8>> {
    let (names, mut cut) = (Vec::from_iter(linked.names()), HashSet::new());
    for path in paths {
        let mut named = names
            .iter()
            .filter(|(_, name)| is_in(name, path))
            .peekable();
        ensure!(named.peek().is_some(), "the module has no function {path}");
        cut.extend(named.map(|&(function, _)| function));
    }
    // The compiler makes one function of several that are alike.
    for (function, name) in &names {
        if !paths.iter().any(|path| is_in(name, path)) {
            cut.remove(function);
        }
    }
    let mut exports = linked.exports.clone();
    exports.retain(|export| EXPORTS.contains(&export.name));
    let reached = linked.reach(&exports, &cut);
    if let Ok(to) = std::env::var("REPORT") {
        // TEMP
        let mut t = String::new(); // TEMP
        for (f, n) in &names {
            if reached.functions.contains(f) {
                let b = &linked.bodies[(f - linked.imports) as usize];
                t += &format!("F {} {} {n}\n", b.start, b.len());
            }
        } // TEMP
        for d in &reached.data {
            t += &format!("D {} {} x\n", d.start, d.len());
        } // TEMP
        std::fs::write(to, t)?; // TEMP
    } // TEMP

    let mut module = Module::new();
    for (id, place) in &linked.sections {
        let mut data = linked.bytes[place.clone()].to_vec();
        if *id == SectionId::Export as u8 {
            let mut section = ExportSection::new();
            for export in &exports {
                let kind = match export.kind {
                    ExternalKind::Func => wasm_encoder::ExportKind::Func,
                    _ => wasm_encoder::ExportKind::Global,
                };
                section.export(export.name, kind, export.index);
            }
            module.section(&section);
        } else if *id == SectionId::Code as u8 {
            let mut section = CodeSection::new();
            for (function, body) in (linked.imports..).zip(&linked.bodies) {
                match reached.functions.contains(&function) {
                    true => section.raw(&shortened(linked, body)?),
                    false => section.raw(&TRAP),
                };
            }
            module.section(&section);
        } else {
            if *id == SectionId::Data as u8 {
                let inside = |part: &Range<usize>| part.start - place.start..part.end - place.start;
                for segment in &linked.segments {
                    data[inside(segment)].fill(0);
                }
                for kept in &reached.data {
                    data[inside(kept)].copy_from_slice(&linked.bytes[kept.clone()]);
                }
            }
            let (id, data) = (*id, &data[..]);
            module.section(&RawSection { id, data });
        }
    }
    Ok(module.finish())
}

fn is_in(name: &str, path: &str) -> bool {
    name.trim_start_matches('<').starts_with(path)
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
