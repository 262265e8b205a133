//! Builds the firmware with Espressif's toolchain.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use skyridge_handheld::host::Firmware;

use crate::toolchain::{GET_RUST, RUST_SOURCE, build_folder, cargo, output, run};

const GET_TOOLCHAIN: &str = "this needs Espressif's Rust toolchain; install it with
    cargo install --locked espup espflash
    espup install
    . ~/export-esp.sh";

pub fn is_installed() -> bool {
    let toolchains = output(Command::new("rustup").args(["toolchain", "list"]), GET_RUST);
    toolchains.is_ok_and(|list| {
        list.lines()
            .any(|line| line.split_whitespace().next() == Some("esp"))
    })
}

pub fn build() -> Result<Firmware> {
    ensure!(is_installed(), GET_TOOLCHAIN);
    output(
        Command::new("xtensa-esp32-elf-gcc").arg("--version"),
        GET_TOOLCHAIN,
    )?;
    output(Command::new("espflash").arg("--version"), GET_TOOLCHAIN)?;

    let mut build = cargo("cargo", "device-esp32/board");
    build.env("RUSTUP_TOOLCHAIN", "esp").env_remove(RUST_SOURCE);
    run(
        build.args(["build", "--release", "--no-default-features"]),
        GET_RUST,
    )?;
    let program = build_folder().join("xtensa-esp32-none-elf/release/skyridge");
    let image = program.with_extension("bin");
    let mut save = Command::new("espflash");
    save.args(["save-image", "--chip", "esp32", "--flash-size", "16mb"]);
    run(save.args([&program, &image]), GET_TOOLCHAIN)?;

    Ok(Firmware::from_esp32_image(&fs::read(image)?)?)
}
