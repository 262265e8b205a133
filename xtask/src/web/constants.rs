//! Vector constants in memory. V8 builds one in the code with three instructions at each use, and loads one with one.

use std::collections::HashMap;

use anyhow::Result;
use wasm_encoder::{ConstExpr, DataSection, Encode, Instruction, MemArg};
use wasmparser::{BinaryReader, FunctionBody, Operator};

pub struct Constants {
    /// The page's memory is larger than the linker knows, and nothing else uses the rest.
    address: u32,
    bytes: Vec<u8>,
    offsets: HashMap<i128, u32>,
}

impl Constants {
    pub fn at(address: u32) -> Self {
        Self {
            address,
            bytes: Vec::new(),
            offsets: HashMap::new(),
        }
    }

    /// A function's body, with loads in place of its constants.
    pub fn gather(&mut self, body: Vec<u8>) -> Result<Vec<u8>> {
        let function = FunctionBody::new(BinaryReader::new(&body, 0));
        let (mut new, mut done, mut operators) = (Vec::new(), 0, function.get_operators_reader()?);
        while !operators.eof() {
            let start = operators.original_position() as usize;
            // All zeros and all ones take one instruction as they are.
            if let Operator::V128Const { value } = operators.read()?
                && !matches!(value.i128(), 0 | -1)
            {
                let offset = *self.offsets.entry(value.i128()).or_insert_with(|| {
                    self.bytes.extend(value.bytes());
                    self.bytes.len() as u32 - 16
                });
                new.extend(&body[done..start]);
                Instruction::I32Const(0).encode(&mut new);
                let place = MemArg {
                    offset: (self.address + offset).into(),
                    align: 4,
                    target: Default::default(),
                    ordering: None,
                };
                Instruction::V128Load(place).encode(&mut new);
                done = operators.original_position() as usize;
            }
        }
        new.extend(&body[done..]);
        Ok(new)
    }

    pub fn add_to(self, data: &mut DataSection) {
        data.active(0, &ConstExpr::i32_const(self.address as i32), self.bytes);
    }
}
