//! The checks that need only Rust. `.ci/run` adds those that need real files, a display or an emulator.

use std::process::Command;

use anyhow::{Result, ensure};

pub fn lint() -> Result<()> {
    cargo("fmt --all --check")?;
    cargo("check --locked --workspace --all-targets")?;
    cargo("clippy --locked --workspace --all-targets -- -D warnings")?;
    cargo(
        "clippy --locked --package skyridge-renderer --no-default-features --features in-memory -- -D warnings",
    )?;
    cargo("clippy --locked --package skyridge --no-default-features -- -D warnings")
}

pub fn all() -> Result<()> {
    lint()?;
    cargo("test --workspace")
}

pub fn cargo(arguments: &str) -> Result<()> {
    eprintln!("cargo {arguments}");
    let status = Command::new(env!("CARGO"))
        .args(arguments.split_whitespace())
        .current_dir(crate::toolchain::root())
        .status()?;
    ensure!(status.success(), "`cargo {arguments}` failed");
    Ok(())
}
