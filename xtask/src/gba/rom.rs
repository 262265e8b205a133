//! Builds the Game Boy Advance ROM.

use std::fs;

use agb_gbafix::{GbaHeader, PaddingBehaviour, write_gba_file};
use anyhow::Result;
use skyridge_handheld::host::{Art, Firmware, Packed};

use crate::toolchain::{GET_RUST, bare_cargo, build_folder, run};

/// A ROM, and the program that it was made from.
#[derive(Clone)]
pub struct Rom {
    pub bytes: Vec<u8>,
    pub program: Vec<u8>,
}

/// Without worlds.
pub fn build() -> Result<Rom> {
    run(
        bare_cargo("device-gba")?.args(["build", "--release"]),
        GET_RUST,
    )?;
    let program = fs::read(build_folder().join("armv4t-none-eabi/release/skyridge-gba"))?;
    let header = GbaHeader {
        game_title: *b"SKYRIDGE\0\0\0\0",
        game_code: *b"0SKY",
        maker_code: *b"00",
        ..GbaHeader::default()
    };
    let mut bytes = Vec::new();
    write_gba_file(
        &program,
        header,
        PaddingBehaviour::DoNotPad,
        false,
        &mut bytes,
    )?;
    Ok(Rom { bytes, program })
}

impl Rom {
    pub fn with_worlds(&self, worlds: &[Packed]) -> Result<Self> {
        Ok(Self {
            bytes: Firmware::read(&self.bytes)?.with_worlds(worlds, &Art::built_in())?,
            program: self.program.clone(),
        })
    }
}
