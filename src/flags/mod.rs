//! The flags that several commands share.

pub mod values;
pub mod view;
pub mod world;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use skyridge::{Stage, world::Description};

use {view::ViewFlags, world::WorldFlags};

/// A world, and the flags that are laid over it.
#[derive(Args, Clone, Default)]
pub struct Source {
    /// A heightmap, an elevation file or a .toml world file [default: the built-in world]
    #[arg(value_name = "WORLD")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub world: WorldFlags,
    #[command(flatten)]
    pub view: ViewFlags,
}

impl Source {
    /// Reads the world file, if there is one. [`Description::inputs`] lists it and every file that it names.
    pub fn describe(&self) -> Result<Description> {
        let mut description = self.world.describe(self.file.as_deref())?;
        self.view.apply(&mut description.view);
        description.find_sea &= !self.view.plain;
        Ok(description)
    }
}

/// Makes a world ready, and shows its notes and warnings.
pub fn stage(description: &Description) -> Result<Stage> {
    let stage = rayon::scope(|_| Stage::new(description))?;
    crate::messages::show(stage.diagnostics());
    Ok(stage)
}
