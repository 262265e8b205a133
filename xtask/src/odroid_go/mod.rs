//! Builds the Odroid Go's firmware, and runs its portable part in QEMU.

pub mod qemu;
#[cfg(test)]
mod tests;

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use skyridge_handheld::host::Art;
use skyridge_handheld::host::Firmware;

use crate::toolchain::{GET_RUST, RUST_SOURCE, build_folder, cargo, firmware_folder, output, run};

const GET_TOOLCHAIN: &str = "the Odroid Go needs Espressif's Rust toolchain; install it with
    cargo install --locked espup espflash
    espup install
    . ~/export-esp.sh";

pub fn write() -> Result<()> {
    let toolchains = output(Command::new("rustup").args(["toolchain", "list"]), GET_RUST)?;
    let is_esp = |line: &str| line.split_whitespace().next() == Some("esp");
    ensure!(toolchains.lines().any(is_esp), GET_TOOLCHAIN);
    output(
        Command::new("xtensa-esp32-elf-gcc").arg("--version"),
        GET_TOOLCHAIN,
    )?;
    output(Command::new("espflash").arg("--version"), GET_TOOLCHAIN)?;

    let mut build = cargo("device-esp32/board");
    build.env("RUSTUP_TOOLCHAIN", "esp").env_remove(RUST_SOURCE);
    run(build.args(["build", "--release"]), GET_RUST)?;
    let program = build_folder().join("xtensa-esp32-none-elf/release/skyridge");
    let image = program.with_extension("bin");
    let mut save = Command::new("espflash");
    save.args(["save-image", "--chip", "esp32", "--flash-size", "16mb"]);
    run(save.args([&program, &image]), GET_TOOLCHAIN)?;

    let firmware = Firmware::from_esp32_image(&fs::read(image)?, &Art::built_in())?;
    let path = firmware_folder()?.join("skyridge.fw");
    fs::write(&path, firmware.bytes())?;
    println!("{}", path.display());
    Ok(())
}
