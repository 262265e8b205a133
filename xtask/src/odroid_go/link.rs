//! Builds the firmware without Espressif's toolchain: Debian's rustc writes assembly, LLVM assembles
//! it, and GNU's linker for an older Xtensa links it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use elf::{ElfBytes, endian::LittleEndian};
use skyridge_handheld::host::Firmware;

use super::assembly::{self, CALL4_LABEL};
use super::debian::board_cargo;
use crate::toolchain::{build_folder, output, run};

/// Under the build folder.
pub const BUILT: &str = "xtensa/xtensa-esp32-none-elf";

const GET_TOOLS: &str = "install Debian's llvm-22 and binutils-xtensa-lx106, and esptool with pip";

pub struct Built {
    /// Without worlds.
    pub firmware: Firmware,
    /// The linked program.
    #[cfg_attr(not(test), expect(dead_code))]
    pub elf: PathBuf,
}

/// The files of a folder whose names start and end so.
fn named(folder: &Path, start: &str, ending: &str) -> Vec<PathBuf> {
    let fits = |path: &PathBuf| {
        path.file_name()
            .and_then(|name| name.to_str())
            .is_some_and(|name| name.starts_with(start) && name.ends_with(ending))
    };
    let mut files: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter(fits)
        .collect();
    files.sort_by_key(|file| file.metadata().and_then(|about| about.modified()).ok());
    files
}

pub fn build() -> Result<Built> {
    let out = build_folder().join(BUILT).join("release");
    let deps = out.join("deps");
    named(&deps, "skyridge-", "")
        .iter()
        .try_for_each(fs::remove_file)?;
    // Writing the object file fails, at a misaligned literal; but by then both texts are there.
    let compiled = board_cargo("rustc")?
        .args([
            "--message-format=json-render-diagnostics",
            "--",
            "--emit=asm,llvm-ir",
        ])
        .output()?;
    let text = |start: &str, ending: &str| {
        let file = named(&deps, start, ending)
            .pop()
            .with_context(|| String::from_utf8_lossy(&compiled.stderr).into_owned())?;
        anyhow::Ok(fs::read_to_string(file)?)
    };
    let parts = [
        (
            "firmware",
            assembly::hand_written(&text("skyridge-", ".ll")?)
                + &assembly::compiled(&text("skyridge-", ".s")?, "firmware"),
        ),
        (
            "builtins",
            assembly::compiled(&text("compiler_builtins-", ".s")?, "builtins"),
        ),
    ];

    let elf = out.join("skyridge.elf");
    let mut link = Command::new("xtensa-lx106-elf-ld");
    link.args([
        "--no-relax",
        "-z",
        "noexecstack",
        "--no-warn-rwx-segments",
        "--gc-sections",
        "-o",
    ])
    .arg(&elf);
    for message in String::from_utf8_lossy(&compiled.stdout).lines() {
        let message: serde_json::Value = serde_json::from_str(message)?;
        let paths = message["linked_paths"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|path| path.as_str());
        link.args(paths.map(|path| format!("-L{path}")));
    }
    for (name, text) in parts {
        let [source, object] = ["s", "o"].map(|ending| out.join(name).with_extension(ending));
        fs::write(&source, text)?;
        run(
            Command::new("llvm-mc-22")
                .args(["-triple=xtensa", "-mcpu=esp32", "-filetype=obj", "-o"])
                .args([&object, &source]),
            GET_TOOLS,
        )?;
        link.arg(object);
    }
    run(
        link.args(["-Tlinkall.x", "-lesp_rom_sys", "-lesp_rom"]),
        GET_TOOLS,
    )?;
    fs::write(&elf, with_call4(fs::read(&elf)?)?)?;

    let image = elf.with_extension("bin");
    let mut convert = Command::new("esptool");
    convert.args(
        "--chip esp32 elf2image --flash-size 16MB --flash-mode dio --flash-freq 80m -o".split(' '),
    );
    output(convert.args([&image, &elf]), GET_TOOLS)?;
    Ok(Built {
        firmware: Firmware::from_esp32_image(&fs::read(image)?)?,
        elf,
    })
}

/// Turns each labelled `call0` back into the `call4` that it stood for.
fn with_call4(mut program: Vec<u8>) -> Result<Vec<u8>> {
    let file = ElfBytes::<LittleEndian>::minimal_parse(&program)?;
    let ((symbols, names), sections) =
        (file.symbol_table()?.zip(file.section_headers())).context("the program has no symbols")?;
    let mut calls = Vec::new();
    for symbol in symbols.iter().filter(|symbol| {
        names
            .get(symbol.st_name as usize)
            .is_ok_and(|name| name.starts_with(CALL4_LABEL))
    }) {
        let section = sections.get(symbol.st_shndx.into())?;
        calls.push((symbol.st_value - section.sh_addr + section.sh_offset) as usize);
    }
    for call in calls {
        ensure!(
            program[call] & 0x3f == 0x05,
            "a label for a call is not at a call0"
        );
        program[call] |= 0x10;
    }
    Ok(program)
}
