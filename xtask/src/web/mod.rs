//! The web site: the page's own files, and the viewer as WebAssembly.

mod constants;
mod data;
mod linked;
mod relaxed;
mod scripts;
pub mod serve;
mod small;
mod trim;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::toolchain::{self, GET_RUST, root};
use linked::Linked;
use relaxed::Simd;

const TARGET: &str = "wasm32-unknown-unknown";

/// The standard library is built anew, since the usual one has no atomics.
const FLAGS: [&str; 10] = [
    "-Ctarget-feature=+simd128,+relaxed-simd,+atomics",
    "-Clink-arg=--shared-memory",
    "-Clink-arg=--import-memory",
    // Enough for the built-in world's small blocks, since each growth stops every thread.
    "-Clink-arg=--initial-memory=33554432",
    "-Clink-arg=--max-memory=4294967296",
    "-Clink-arg=-zstack-size=4194304",
    "-Clink-arg=--export=__stack_pointer",
    "-Clink-arg=--export=__tls_size",
    "-Clink-arg=--export=__wasm_init_tls",
    "-Clink-arg=--emit-relocs",
];

pub fn site() -> PathBuf {
    root().join("target/web")
}

fn cargo(task: &str) -> Result<Command> {
    let mut cargo = toolchain::bare_cargo("web")?;
    cargo.args([
        task,
        "--locked",
        "--profile=web",
        "-Zbuild-std=std,panic_abort",
        "-Zpanic-abort-tests",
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

fn module() -> Result<Vec<u8>> {
    toolchain::run(&mut cargo("build")?, GET_RUST)?;
    let folder = toolchain::build_folder().join(TARGET);
    Ok(fs::read(folder.join("web/skyridge_web.wasm"))?)
}

pub fn build() -> Result<()> {
    let bytes = module()?;
    let (linked, site) = (Linked::read(&bytes)?, site());
    if site.exists() {
        fs::remove_dir_all(&site)?;
    }
    let page = root().join("web/page");
    copy(&page, &site)?;
    for entry in scripts::ENTRIES {
        fs::write(site.join(entry), scripts::joined(&page, entry)?)?;
    }
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(root().join(licence), site.join("lib").join(licence))?;
    }
    write(&linked, &[], &site.join("lib/whole"))?;
    write(&linked, small::LEFT_OUT, &site.join("lib/small"))?;
    eprintln!("wrote target/web/");
    Ok(())
}

/// The module that holds `simd128` to the reference pictures, for `web/tests/`.
pub fn build_checks() -> Result<()> {
    let arguments = [
        "--test",
        "checks",
        "--message-format=json-render-diagnostics",
    ];
    let messages = toolchain::output(cargo("build")?.args(arguments), GET_RUST)?;
    let program = |line: &str| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    };
    let bytes = fs::read(
        messages
            .lines()
            .find_map(program)
            .context("cargo built no checks")?,
    )?;
    let folder = root().join("target/web-checks");
    fs::create_dir_all(&folder)?;
    write(&Linked::read(&bytes)?, &[], &folder.join("checks"))
}

/// Once for browsers that have relaxed SIMD, and once for the rest.
fn write(linked: &Linked, without: &[&str], stem: &Path) -> Result<()> {
    let relaxed = trim::trim(linked, without, Simd::Relaxed)?;
    fs::write(stem.with_extension("relaxed.wasm"), relaxed)?;
    let plain = trim::trim(linked, without, Simd::Plain)?;
    Ok(fs::write(stem.with_extension("wasm"), plain)?)
}

/// No other build compiles the module's own code, or the `simd128` kernels.
pub fn lint() -> Result<()> {
    // Building lets this pass, since another compiler may inline all of a path's functions.
    let unused = trim::unused(&Linked::read(&module()?)?, small::LEFT_OUT);
    ensure!(
        unused.is_empty(),
        "xtask/src/web/small.rs lists what the module does not have: {unused:?}"
    );
    let arguments = ["--lib", "--test", "checks", "--", "-D", "warnings"];
    toolchain::run(cargo("clippy")?.args(arguments), GET_RUST)
}

/// All but the scripts.
fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy(&from, &to)?;
        } else if from.extension().is_none_or(|extension| extension != "js") {
            fs::copy(from, to)?;
        }
    }
    Ok(())
}
