//! What refers to what in a WebAssembly module that was linked with `--emit-relocs`.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Context, Result};
use wasmparser::{
    Export, ExternalKind, FuncType, KnownCustom, Linking, Parser, Payload, RelocationEntry,
    RelocationType, SymbolInfo, TypeRef,
};

/// Offsets are those of the whole file.
#[derive(Default)]
pub struct Linked<'a> {
    pub bytes: &'a [u8],
    /// All but the custom ones, each with its number.
    pub sections: Vec<(u8, Range<usize>)>,
    pub exports: Vec<Export<'a>>,
    /// The bytes that it needs at the start.
    pub memory: u32,
    pub start: Option<u32>,
    /// Imported functions come first in the numbering, and have no body.
    pub imports: u32,
    pub bodies: Vec<Range<usize>>,
    /// How many each body has.
    pub parameters: Vec<u32>,
    pub segments: Vec<Range<usize>>,
    symbols: Vec<SymbolInfo<'a>>,
    /// In the order of their offsets.
    relocations: Vec<RelocationEntry>,
}

/// The functions and the data that can be reached.
#[derive(Default)]
pub struct Reached {
    pub functions: HashSet<u32>,
    pub data: HashSet<Range<usize>>,
}

fn range(range: Range<impl TryInto<usize>>) -> Range<usize> {
    let offset = |offset: Option<usize>| offset.expect("the module is in memory");
    offset(range.start.try_into().ok())..offset(range.end.try_into().ok())
}

impl<'a> Linked<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let (mut module, mut starts) = (Self::default(), Vec::new());
        let mut types: Vec<FuncType> = Vec::new();
        module.bytes = bytes;
        for payload in Parser::new(0).parse_all(bytes) {
            let payload = payload?;
            if let Some((id, place)) = payload.as_section() {
                starts.push(place.start as u32);
                module
                    .sections
                    .extend((id != 0).then(|| (id, range(place))));
            }
            match payload {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        match import?.ty {
                            TypeRef::Func(_) => module.imports += 1,
                            TypeRef::Memory(memory) => {
                                module.memory = (memory.initial as u32) << 16
                            }
                            _ => {}
                        }
                    }
                }
                Payload::TypeSection(section) => {
                    types = section
                        .into_iter_err_on_gc_types()
                        .collect::<Result<_, _>>()?;
                }
                Payload::FunctionSection(functions) => {
                    for kind in functions {
                        module
                            .parameters
                            .push(types[kind? as usize].params().len() as u32);
                    }
                }
                Payload::ExportSection(exports) => {
                    module.exports = exports.into_iter().collect::<Result<_, _>>()?;
                }
                Payload::StartSection { func, .. } => module.start = Some(func),
                Payload::CodeSectionEntry(body) => module.bodies.push(range(body.range())),
                Payload::DataSection(segments) => {
                    for segment in segments {
                        let segment = segment?;
                        let end = range(segment.range).end;
                        module.segments.push(end - segment.data.len()..end);
                    }
                }
                Payload::CustomSection(section) => {
                    module.read_custom(section.as_known(), &starts)?
                }
                _ => {}
            }
        }
        module.relocations.sort_by_key(|entry| entry.offset);
        Ok(module)
    }

    fn read_custom(&mut self, section: KnownCustom<'a>, starts: &[u32]) -> Result<()> {
        match section {
            KnownCustom::Linking(linking) => {
                for part in linking {
                    if let Linking::SymbolTable(symbols) = part? {
                        self.symbols = symbols.into_iter().collect::<Result<_, _>>()?;
                    }
                }
            }
            KnownCustom::Reloc(relocations) => {
                let start = starts.get(relocations.section_index() as usize);
                let start = *start.context("relocations come before their section")?;
                for entry in relocations.entries() {
                    let mut entry = entry?;
                    entry.offset += start;
                    self.relocations.push(entry);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Each function's number, and its path in Rust.
    pub fn names(&self) -> impl Iterator<Item = (u32, String)> {
        self.symbols.iter().filter_map(|symbol| match *symbol {
            SymbolInfo::Func { index, name, .. } => {
                Some((index, format!("{:#}", rustc_demangle::demangle(name?))))
            }
            _ => None,
        })
    }

    pub fn relocations_in(&self, place: &Range<usize>) -> &[RelocationEntry] {
        let before =
            |end: usize| (self.relocations).partition_point(|at| (at.offset as usize) < end);
        &self.relocations[before(place.start)..before(place.end)]
    }

    /// All that the module's start and these exports lead to, without entering the functions that are `cut`.
    pub fn reach(&self, exports: &[Export], cut: &HashSet<u32>) -> Reached {
        let mut reached = Reached::default();
        let functions = exports
            .iter()
            .filter(|export| export.kind == ExternalKind::Func);
        let roots = functions.map(|export| export.index).chain(self.start);
        let enter = |reached: &mut Reached, function: u32| {
            let body = self
                .bodies
                .get(function.checked_sub(self.imports)? as usize)?;
            (!cut.contains(&function) && reached.functions.insert(function)).then(|| body.clone())
        };
        let mut waiting = Vec::from_iter(roots.filter_map(|root| enter(&mut reached, root)));
        while let Some(place) = waiting.pop() {
            let entries = self.relocations_in(&place).iter();
            for entry in entries.filter(|entry| entry.ty != RelocationType::TypeIndexLeb) {
                waiting.extend(match self.symbols[entry.index as usize] {
                    SymbolInfo::Func { index, .. } => enter(&mut reached, index),
                    // Data that starts as zeros lies in no segment.
                    SymbolInfo::Data {
                        symbol: Some(data), ..
                    } => self.segments.get(data.index as usize).and_then(|segment| {
                        let start = segment.start + data.offset as usize;
                        let place = start..start + data.size as usize;
                        reached.data.insert(place.clone()).then_some(place)
                    }),
                    _ => None,
                });
            }
        }
        reached
    }
}
