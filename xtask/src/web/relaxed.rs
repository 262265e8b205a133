//! Plain `simd128` in place of relaxed SIMD, which not every browser has. This spares a second build.

use anyhow::{Result, bail};
use wasm_encoder::{Encode, Function, Instruction, ValType};
use wasmparser::{BinaryReader, FunctionBody, Operator};

/// What the browser has.
#[derive(Clone, Copy, PartialEq)]
pub enum Simd {
    Relaxed,
    Plain,
}

/// What stands for an instruction, if anything must. `a` and `b` are spare locals.
fn replacement(
    operator: &Operator,
    simd: Simd,
    [a, b]: [u32; 2],
) -> Option<Vec<Instruction<'static>>> {
    use Instruction::*;
    // The compiler makes these of `f32::min` and `f32::max`, though they may keep a NaN that those must pass over.
    let passing_over_nan = |choose, differs| {
        let operands = [
            LocalSet(b),
            LocalSet(a),
            LocalGet(b),
            LocalGet(a),
            LocalGet(b),
        ];
        [
            &operands[..],
            &[choose, LocalGet(a), LocalGet(a), differs, V128Bitselect],
        ]
        .concat()
    };
    let swapped = |choose| {
        vec![
            Drop,
            LocalSet(b),
            LocalSet(a),
            LocalGet(b),
            LocalGet(a),
            choose,
        ]
    };
    Some(match operator {
        // `renderer/src/simd/wasm.rs` says why these stand for the least and the greatest.
        Operator::I8x16RelaxedLaneselect => swapped(F32x4PMin),
        Operator::I16x8RelaxedLaneselect => swapped(F32x4PMax),
        Operator::F32x4RelaxedMin => passing_over_nan(F32x4PMin, F32x4Ne),
        Operator::F32x4RelaxedMax => passing_over_nan(F32x4PMax, F32x4Ne),
        Operator::F64x2RelaxedMin => passing_over_nan(F64x2PMin, F64x2Ne),
        Operator::F64x2RelaxedMax => passing_over_nan(F64x2PMax, F64x2Ne),
        _ if simd == Simd::Relaxed => return None,
        Operator::F32x4RelaxedMadd => vec![LocalSet(a), F32x4Mul, LocalGet(a), F32x4Add],
        Operator::I32x4RelaxedTruncF32x4S => vec![I32x4TruncSatF32x4S],
        Operator::I32x4RelaxedLaneselect => vec![V128Bitselect],
        Operator::I16x8RelaxedQ15mulrS => vec![I16x8Q15MulrSatS],
        Operator::I8x16RelaxedSwizzle => vec![I8x16Swizzle],
        _ => return None,
    })
}

/// A function's body for such a browser.
pub fn rewrite(body: Vec<u8>, parameters: u32, simd: Simd) -> Result<Vec<u8>> {
    // The opcodes of relaxed SIMD are those from 0x100 on, after the prefix of all SIMD.
    let is_relaxed = |bytes: &[u8]| matches!(bytes, [0xFD, 0x80..=0xFF, 2, ..]);
    if !body.windows(3).any(is_relaxed) {
        return Ok(body);
    }
    let function = FunctionBody::new(BinaryReader::new(&body, 0));
    let mut locals = function.get_locals_reader()?;
    let (groups, groups_start, mut spare) =
        (locals.get_count(), locals.original_position(), parameters);
    for _ in 0..groups {
        spare += locals.read()?.0;
    }
    let (mut new, mut operators) = (Vec::new(), function.get_operators_reader()?);
    let mut done = operators.original_position() as usize;
    (groups + 1).encode(&mut new);
    new.extend(&body[groups_start as usize..done]);
    new.extend(&Function::new([(2, ValType::V128)]).into_raw_body()[1..]);
    while !operators.eof() {
        let (start, operator) = (operators.original_position() as usize, operators.read()?);
        if let Some(steps) = replacement(&operator, simd, [spare, spare + 1]) {
            new.extend(&body[done..start]);
            steps.iter().for_each(|step| step.encode(&mut new));
            done = operators.original_position() as usize;
        } else if simd == Simd::Plain && is_relaxed(&body[start..]) {
            bail!("{operator:?} has no plain form yet");
        }
    }
    new.extend(&body[done..]);
    Ok(new)
}
