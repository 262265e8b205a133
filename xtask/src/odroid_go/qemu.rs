//! The portable firmware as Xtensa machine code.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use skyridge_handheld::Buttons;

use crate::script::flight;
use crate::toolchain::{build_folder, output, root, rust_source, symbol};

/// QEMU counts a nanosecond for each instruction, and this core's clock runs at 40 MHz.
const INSTRUCTIONS_PER_CYCLE: u32 = 25;

pub struct Run {
    /// The checksum and the instructions of the first frame, and of one for each of the script's entries.
    pub frames: Vec<[u32; 2]>,
    pub static_bytes: u32,
    pub stack_bytes: u32,
}

/// Returns the program's path.
pub fn build() -> Result<PathBuf> {
    rust_source()?;
    let mut build = Command::new(root().join("device-esp32/upstream/build"));
    build
        .env("CARGO_TARGET_DIR", build_folder())
        .env_remove("RUSTFLAGS");
    Ok(output(&mut build, "install bash")?.trim().into())
}

/// Each of the script's entries is held during one frame, and takes effect in the next.
pub fn run(program: &Path, script: &[Buttons]) -> Result<Run> {
    let (bytes, script_file) = (fs::read(program)?, tempfile::NamedTempFile::new()?);
    let entries = script.iter().map(|buttons| buttons.0).chain([u16::MAX]);
    fs::write(
        &script_file,
        entries.flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    )?;
    let load = |path: &Path, how: &str| {
        format!(
            "loader,file={},{how}",
            path.display().to_string().replace(',', ",,")
        )
    };
    let output = Command::new("qemu-system-xtensa")
        .args("-M sim -cpu de233_fpu -m 2G -display none -monitor none -serial none -semihosting -icount 0".split(' '))
        .args(["-device", &load(program, "cpu-num=0")])
        .args(["-device", &load(script_file.path(), &format!("addr={}", symbol(&bytes, "script")?))])
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run qemu-system-xtensa; install qemu-system-misc")?;
    ensure!(
        output.status.success(),
        "the firmware crashed in QEMU ({})",
        output.status
    );

    let words: Vec<u32> = output
        .stdout
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_le_bytes(word))
        .collect();
    let (&stack_bytes, frames) = words.split_last().context("QEMU printed nothing")?;
    let frames = frames.as_chunks().0.iter();
    Ok(Run {
        frames: frames
            .map(|&[checksum, cycles]| [checksum, cycles * INSTRUCTIONS_PER_CYCLE])
            .collect(),
        static_bytes: symbol(&bytes, "stack_limit")? - symbol(&bytes, "dram_start")?,
        stack_bytes,
    })
}

pub fn report() -> Result<()> {
    let script: Vec<_> = flight(2).chain([Buttons::START, Buttons::NONE]).collect();
    let run = run(&build()?, &script)?;
    let instructions: Vec<u64> = run.frames[1..]
        .iter()
        .map(|frame| frame[1].into())
        .collect();
    let (new_world, flown) = instructions.split_last().context("no frames")?;
    println!(
        "mean frame: {} instructions",
        flown.iter().sum::<u64>() / flown.len() as u64
    );
    println!(
        "worst frame: {} instructions",
        flown.iter().max().unwrap_or(&0)
    );
    println!("new world: {new_world} instructions");
    println!(
        "memory: {} bytes static, {} bytes of stack",
        run.static_bytes, run.stack_bytes
    );
    Ok(())
}
