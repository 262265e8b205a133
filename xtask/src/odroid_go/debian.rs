//! Debian's rustc, which from 1.98 has `asm!` for the Xtensa. It is unpacked in the build folder, and nothing is installed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::toolchain::{GET_RUST, RUST_SOURCE, build_folder, cargo, output, root, run};

const NEEDS_DEBIAN: &str = "without Espressif's toolchain, this needs Debian or Ubuntu on x86-64; --espup is the other way";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";
const BOARD: &str = "device-esp32/board";

pub fn folder() -> PathBuf {
    build_folder().join("xtensa")
}

/// Makes a folder under another name first, so that one that exists is whole.
fn make_once(name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let (done, draft) = (folder().join(name), folder().join("draft"));
    if !done.exists() {
        _ = fs::remove_dir_all(&draft);
        fs::create_dir_all(&draft)?;
        make(&draft.canonicalize()?)?;
        fs::rename(draft, &done)?;
    }
    Ok(done.canonicalize()?)
}

fn unpack(into: &Path) -> Result<()> {
    let apt = into.join("apt");
    for part in ["lists/partial", "archives/partial"] {
        fs::create_dir_all(apt.join(part))?;
    }
    let sources = ["sid", "experimental"].map(|suite| {
        format!("deb [signed-by={KEYRING}] http://deb.debian.org/debian {suite} main\n")
    });
    fs::write(apt.join("sources.list"), sources.concat())?;
    fs::write(apt.join("status"), "")?;
    let places = [
        ("Etc::SourceList", "sources.list"),
        ("Etc::SourceParts", "none"),
        ("State::Lists", "lists"),
        ("State::status", "status"),
        ("Cache", ""),
    ];
    for task in [
        "update",
        "install --download-only --no-install-recommends -t experimental rustc rust-src rust-clippy",
    ] {
        let mut get = Command::new("apt-get");
        get.args(
            places.map(|(option, place)| format!("-oDir::{option}={}", apt.join(place).display())),
        );
        run(
            get.args(["-oAPT::Sandbox::User=root", "-qq"])
                .args(task.split(' ')),
            NEEDS_DEBIAN,
        )?;
    }
    for package in fs::read_dir(apt.join("archives"))? {
        let package = package?.path();
        if package.extension().is_some_and(|ending| ending == "deb") {
            run(
                Command::new("dpkg").arg("-x").args([&package, into]),
                NEEDS_DEBIAN,
            )?;
        }
    }
    fs::remove_dir_all(apt)?;

    for program in ["rustc", "clippy-driver"] {
        fs::write(into.join(program), include_str!("compiler.sh"))?;
        run(
            Command::new("chmod").arg("+x").arg(into.join(program)),
            NEEDS_DEBIAN,
        )?;
    }
    Ok(())
}

/// LLVM crashes on assembly outside functions, since it parses that for no particular chip. In copies of
/// the two crates that have some, these changes hide it between `.if 0` and `.endif`.
const HIDING: [(&str, &str, &str, &str); 8] = [
    (
        "xtensa-lx-rt",
        "src/lib.rs",
        "\nglobal_asm!(",
        "\nglobal_asm!(\".if 0\");\nglobal_asm!(",
    ),
    (
        "xtensa-lx-rt",
        "src/exception/asm.rs",
        "__naked_level_7_interrupt     // used as long jump\n",
        "__naked_level_7_interrupt\n.endif\n",
    ),
    (
        "esp-hal",
        "src/soc/mod.rs",
        ".literal sym_init_persistent,",
        ".if 0\n.literal sym_init_persistent,",
    ),
    (
        "esp-hal",
        "src/soc/mod.rs",
        "{__esp32_init}\n",
        "{__esp32_init}\n.endif\n",
    ),
    (
        "esp-hal",
        "src/soc/mod.rs",
        "entry  a1, 0x10 ",
        ".if 0\nentry  a1, 0x10 ",
    ),
    (
        "esp-hal",
        "src/soc/mod.rs",
        "retw.n\n        \",",
        "retw.n\n.endif\n        \",",
    ),
    (
        "esp-hal",
        "src/soc/mod.rs",
        "entry a1, 0x10 ",
        ".if 0\nentry a1, 0x10 ",
    ),
    (
        "esp-hal",
        "src/soc/mod.rs",
        "retw.n\n            \"",
        "retw.n\n.endif\n            \"",
    ),
];

fn patched_copy(name: &str, metadata: &serde_json::Value) -> Result<PathBuf> {
    let package = (metadata["packages"].as_array().into_iter().flatten())
        .find(|package| package["name"] == name);
    let manifest = package.and_then(|package| package["manifest_path"].as_str());
    let original = manifest
        .and_then(|manifest| Path::new(manifest).parent())
        .with_context(|| format!("the board does not use {name}"))?;
    make_once(
        &original.file_name().unwrap_or_default().to_string_lossy(),
        |copy| {
            run(
                Command::new("cp").arg("-rT").args([original, copy]),
                NEEDS_DEBIAN,
            )?;
            for (_, file, old, new) in HIDING.iter().filter(|change| change.0 == name) {
                let text = fs::read_to_string(copy.join(file))?;
                ensure!(text.contains(old), "{name}'s {file} no longer has `{old}`");
                fs::write(copy.join(file), text.replacen(old, new, 1))?;
            }
            Ok(())
        },
    )
}

/// The usual cargo, with Debian's compiler, at a task for the board.
pub fn board_cargo(task: &str) -> Result<Command> {
    let toolchain = make_once("rust", unpack)?;
    // The board's rust-toolchain.toml names Espressif's, so cargo is started by its own path.
    let board = |task: &str| {
        let mut command = cargo(env!("CARGO"), BOARD);
        command
            .env("RUSTC", toolchain.join("rustc"))
            .env("RUSTC_BOOTSTRAP", "1")
            .env_remove(RUST_SOURCE)
            .arg(task);
        command
    };
    let metadata = serde_json::from_str(&output(
        board("metadata").args(["--locked", "--format-version=1"]),
        GET_RUST,
    )?)?;
    let mut command = board(task);
    for name in ["xtensa-lx-rt", "esp-hal"] {
        command.arg("--config").arg(format!(
            "patch.crates-io.{name}.path={:?}",
            patched_copy(name, &metadata)?
        ));
    }
    // The patches would be written into the lock file, so cargo gets a copy.
    let lock = folder().canonicalize()?.join("Cargo.lock");
    fs::copy(root().join(BOARD).join("Cargo.lock"), &lock)?;
    command
        .arg("-Zlockfile-path")
        .arg("--config")
        .arg(format!("resolver.lockfile-path={lock:?}"));
    // LLVM cannot load constants for the floating-point unit, which the game does not use.
    // Without the names of files, no path of the builder's ends up in the firmware.
    command.env(
        "RUSTFLAGS",
        "-Ctarget-feature=-fp,-dfpaccel -Zlocation-detail=line",
    );
    command.args([
        "-Zprofile-rustflags",
        "--config",
        "profile.release.package.compiler_builtins.rustflags=['--emit=asm']",
    ]);
    command
        .env("CARGO_TARGET_DIR", folder())
        .args(["--release", "--no-default-features"]);
    Ok(command)
}

pub fn lint() -> Result<()> {
    let mut check = board_cargo("check")?;
    check.env(
        "RUSTC_WORKSPACE_WRAPPER",
        folder().canonicalize()?.join("rust/clippy-driver"),
    );
    run(check.env("CLIPPY_ARGS", "-Dwarnings"), GET_RUST)
}
