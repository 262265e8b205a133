//! `skyridge fly`, and bare `skyridge`.

use anyhow::{Result, bail};
use clap::Args;

use super::{record, viewer::Source};

#[derive(Args)]
#[command(after_help = "Examples:
  skyridge fly N42E001.hgt
  skyridge fly height.png --colormap color.gif")]
pub struct Fly {
    #[command(flatten)]
    source: Source,
}

impl Fly {
    pub fn run(self) -> Result<()> {
        self.source.describe()?;
        bail!("this build has no window; `skyridge render -o shot.png` draws a picture without one")
    }
}

/// Flies the built-in world, or films it where there can be no window.
pub fn bare() -> Result<()> {
    Source::default().view.start_threads()?;
    record::instead_of_window("this build has no window")
}
