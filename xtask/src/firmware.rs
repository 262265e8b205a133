//! The firmware that users get: with a world for trying, and without any for the `skyridge` command to carry.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use skyridge_handheld::host::{Art, Firmware, Packed};

use crate::toolchain::{build_folder, root};
use crate::{gba, odroid_go};

const KEPT: &str = "handheld/firmware";

/// What decides the programs besides the files that the compiler reads.
const SETTINGS: [&str; 14] = [
    "xtask/src/odroid_go/compiler.sh",
    "device-gba/.cargo/config.toml",
    "device-gba/Cargo.lock",
    "device-gba/Cargo.toml",
    "device-gba/gba.ld",
    "device-esp32/board/.cargo/config.toml",
    "device-esp32/board/Cargo.lock",
    "device-esp32/board/Cargo.toml",
    "device-gba/build.rs",
    "device-esp32/board/build.rs",
    "xtask/src/gba/rom.rs",
    "xtask/src/odroid_go/assembly.rs",
    "xtask/src/odroid_go/debian.rs",
    "xtask/src/odroid_go/link.rs",
];

/// Writes firmware with a world to target/firmware.
pub fn write(firmware: &Firmware, name: &str) -> Result<()> {
    let (art, folder) = (Art::built_in(), root().join("target/firmware"));
    fs::create_dir_all(&folder)?;
    let path = folder.canonicalize()?.join(name);
    fs::write(
        &path,
        firmware.with_worlds(&[Packed::home(firmware.device(), &art)], &art)?,
    )?;
    println!("{}", path.display());
    Ok(())
}

/// The files of the checkout that went into a crate, by the list that the compiler left.
fn sources(target: &str, folder: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(build_folder().join(target).join("release/deps"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|ending| ending == "d")
            && path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"skyridge"))
        {
            // Each file has a line to itself, which ends in a colon.
            let text = fs::read_to_string(&path)?;
            files.extend(
                text.lines()
                    .filter_map(|line| line.strip_suffix(':'))
                    .map(|file| root().join(folder).join(file.replace("\\ ", " "))),
            );
        }
    }
    Ok(files)
}

/// Builds both programs into the handheld crate, beside a list of what they were made from, for `sha256sum --check`.
pub fn keep() -> Result<()> {
    let (top, kept) = (root().canonicalize()?, Path::new(KEPT));
    fs::write(top.join(kept).join("skyridge.gba"), gba::build()?.bytes)?;
    fs::write(
        top.join(kept).join("skyridge.fw"),
        odroid_go::build()?
            .firmware
            .with_worlds(&[], &Art::built_in())?,
    )?;

    let compiled = [
        sources("armv4t-none-eabi", "device-gba")?,
        sources(odroid_go::BUILT, "device-esp32/board")?,
    ]
    .concat();
    let compiled = (compiled.iter().filter_map(|file| {
        Some(
            file.canonicalize()
                .ok()?
                .strip_prefix(&top)
                .ok()?
                .to_owned(),
        )
    }))
    .filter(|file| !file.starts_with("target"));
    let art = [
        "hud/font-8x8.bmp",
        "hud/font-8x8.txt",
        "hud/font-16x16.bmp",
        "hud/font-16x16.txt",
        "handheld/dashboard.gif",
        "handheld/objects.gif",
    ];
    let files: BTreeSet<PathBuf> = compiled
        .chain(SETTINGS.map(PathBuf::from))
        .chain(art.map(|file| Path::new("assets").join(file)))
        .chain(["skyridge.gba", "skyridge.fw"].map(|name| kept.join(name)))
        .collect();
    let mut list = String::new();
    for file in files {
        let bytes = fs::read(top.join(&file)).with_context(|| file.display().to_string())?;
        writeln!(list, "{:x}  {}", Sha256::digest(bytes), file.display())?;
    }
    Ok(fs::write(top.join(kept).join("sources.sha256"), list)?)
}
