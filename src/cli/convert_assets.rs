//! `skyridge convert`, for art.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Subcommand;

use super::output::Output;

/// The kinds of art.
#[derive(Subcommand)]
pub enum AssetKind {
    /// Copy a layered tile map
    Map {
        /// The file to read
        input: PathBuf,
        /// The file to write, or - for standard output
        #[arg(short, long)]
        output: PathBuf,
    },
}

impl AssetKind {
    /// Converts the input.
    pub fn run(self) -> Result<()> {
        let Self::Map { input, output } = self;
        let output = Output::new(&output, [&input])?;
        let bytes = std::fs::read(&input).with_context(|| input.display().to_string())?;
        output.write_bytes(&bytes)
    }
}
