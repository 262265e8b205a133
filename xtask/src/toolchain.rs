//! Running other programs, with a word on what to install when one is missing.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// All the device crates build here, so that they share what their build scripts need.
pub fn build_folder() -> PathBuf {
    root().join("target/devices")
}

/// Cargo in a crate outside the workspace, free of the settings of the cargo that started this program.
pub fn cargo(program: &str, folder: impl AsRef<Path>) -> Command {
    let mut cargo = Command::new(program);
    cargo.current_dir(root().join(folder));
    cargo.env("CARGO_TARGET_DIR", build_folder());
    for flags in ["RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "CARGO_BUILD_TARGET"] {
        cargo.env_remove(flags);
    }
    cargo
}

/// Runs a program to its end. `advice` says how to get it.
pub fn run(command: &mut Command, advice: &str) -> Result<()> {
    output(command.stdout(Stdio::inherit()), advice).map(drop)
}

/// The same, and returns what it prints.
pub fn output(command: &mut Command, advice: &str) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {name}; {advice}"))?;
    ensure!(output.status.success(), "{name} failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

pub const GET_RUST: &str = "install Rust from https://rustup.rs";

/// The standard library's source, from which `core` is built for a bare target.
pub fn rust_source() -> Result<PathBuf> {
    let library = match env::var_os(RUST_SOURCE) {
        Some(library) => library.into(),
        None => {
            let sysroot = output(Command::new("rustc").args(["--print", "sysroot"]), GET_RUST)?;
            Path::new(sysroot.trim()).join("lib/rustlib/src/rust/library")
        }
    };
    ensure!(
        library.join("core").is_dir(),
        "the standard library's source is missing; install it with `rustup component add rust-src`"
    );
    Ok(library)
}

/// Cargo's own name for a copy of that source outside the toolchain.
pub const RUST_SOURCE: &str = "__CARGO_TESTS_ONLY_SRC_ROOT";

/// [`cargo`] that may build `core`, which stable Rust allows only when told that it is bootstrapping.
pub fn bare_cargo(folder: impl AsRef<Path>) -> Result<Command> {
    rust_source()?;
    let mut cargo = cargo("cargo", folder);
    cargo.env("RUSTC_BOOTSTRAP", "1");
    Ok(cargo)
}

/// A symbol's address in a program.
pub fn symbol(program: &[u8], name: &str) -> Result<u32> {
    let file = elf::ElfBytes::<elf::endian::LittleEndian>::minimal_parse(program)?;
    let (symbols, names) = file.symbol_table()?.context("the program has no symbols")?;
    let found = symbols.iter().find(|symbol| {
        names
            .get(symbol.st_name as usize)
            .is_ok_and(|own| own == name)
    });
    Ok(found
        .with_context(|| format!("the program has no {name}"))?
        .st_value as u32)
}
