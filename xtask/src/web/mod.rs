//! The web site: the page's own files, and the viewer as WebAssembly.

mod linked;
pub mod serve;
mod trim;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::toolchain::{self, GET_RUST, root};
use linked::Linked;

const TARGET: &str = "wasm32-unknown-unknown";

/// The standard library is built anew, since the usual one has no atomics. Memory is shared even where a
/// page has no threads, so that one module serves both.
const FLAGS: [&str; 9] = [
    "-Ctarget-feature=+simd128,+atomics",
    "-Clink-arg=--shared-memory",
    "-Clink-arg=--import-memory",
    "-Clink-arg=--max-memory=4294967296",
    "-Clink-arg=-zstack-size=4194304",
    "-Clink-arg=--export=__stack_pointer",
    "-Clink-arg=--export=__tls_size",
    "-Clink-arg=--export=__wasm_init_tls",
    "-Clink-arg=--emit-relocs",
];

/// What generated worlds do without. The page fetches the whole module when it needs more.
const NOT_IN_SMALL: &[&str] = &["skyridge_web::calls::pack"];

pub fn site() -> PathBuf {
    root().join("target/web")
}

fn cargo(task: &str) -> Result<Command> {
    let mut cargo = toolchain::bare_cargo("web")?;
    cargo.args([
        task,
        "--locked",
        "-Zbuild-std=std,panic_abort",
        "--target",
        TARGET,
    ]);
    // Messages of panics name source files, which must not give away this machine's folders.
    let home = std::env::home_dir().unwrap_or_default();
    let folders = [home, root().canonicalize()?];
    let remaps = folders.map(|folder| format!("--remap-path-prefix={}=", folder.display()));
    let flags = FLAGS
        .iter()
        .copied()
        .chain(remaps.iter().map(String::as_str));
    cargo.env(
        "CARGO_ENCODED_RUSTFLAGS",
        Vec::from_iter(flags).join("\x1f"),
    );
    Ok(cargo)
}

pub fn build() -> Result<()> {
    toolchain::run(cargo("build")?.args(["--profile", "web"]), GET_RUST)?;
    let bytes = fs::read(
        toolchain::build_folder()
            .join(TARGET)
            .join("web/skyridge_web.wasm"),
    )?;
    let (linked, site) = (Linked::read(&bytes)?, site());
    if site.exists() {
        fs::remove_dir_all(&site)?;
    }
    copy(&root().join("web/page"), &site)?;
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(root().join(licence), site.join("lib").join(licence))?;
    }
    fs::write(site.join("lib/whole.wasm"), trim::trim(&linked, &[])?)?;
    fs::write(
        site.join("lib/small.wasm"),
        trim::trim(&linked, NOT_IN_SMALL)?,
    )?;
    eprintln!("wrote target/web/");
    Ok(())
}

/// No other build compiles the module's own code, or the `simd128` kernels.
pub fn lint() -> Result<()> {
    let arguments = [
        "--profile",
        "web",
        "--lib",
        "--examples",
        "--",
        "-D",
        "warnings",
    ];
    toolchain::run(cargo("clippy")?.args(arguments), GET_RUST)
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy(&from, &to)?;
        } else {
            fs::copy(from, to)?;
        }
    }
    Ok(())
}
