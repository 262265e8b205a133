//! `skyridge new`.

use std::{fs, path::PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use skyridge::world::{BUILT_IN_FILES, Landscape};

use crate::output::{Output, fill_folder, print};

#[derive(Args)]
#[command(after_help = "Example:
  skyridge new my-world && skyridge fly my-world/world.toml")]
pub struct New {
    /// Where world.toml and its art go
    folder: PathBuf,
    /// Write this landscape and its textures instead, to change and to name with --landscape
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = Landscape::NAMES)]
    landscape: Option<String>,
}

impl New {
    pub fn run(self) -> Result<()> {
        let files = self
            .landscape
            .as_deref()
            .and_then(Landscape::built_in_files)
            .unwrap_or(BUILT_IN_FILES.into());
        let paths: Vec<_> = files.iter().map(|file| self.folder.join(file.0)).collect();
        if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
            bail!(
                "{} is there already; choose another folder",
                taken.display()
            );
        }
        fill_folder(&self.folder, || {
            // The world file comes last, so that it never stands without its art.
            let mut files = paths.iter().zip(&files).rev();
            files
                .try_for_each(|(path, file)| Output::writable(path)?.write_bytes(file.1))
                // Or they would stand in the way of another try.
                .inspect_err(|_| paths.iter().for_each(|path| drop(fs::remove_file(path))))
        })?;
        print(&format!("{}\n", paths[0].display()))
    }
}
