//! The flags that several commands share. The web page takes the same ones from its address.

pub mod overlay;
pub mod values;
pub mod view;
pub mod world;

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use skyridge::{Stage, world::Description};

use crate::messages::WrongCall;
use {overlay::OverlayFlags, view::ViewFlags, world::WorldFlags};

/// A world, and the flags that are laid over it.
#[derive(Args, Clone, Default)]
pub struct Source {
    /// A heightmap, elevation files or their folder, a tile pyramid or its address, or a .toml world file [default: the built-in world]
    #[arg(value_name = "WORLD")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub world: WorldFlags,
    #[command(flatten)]
    pub view: ViewFlags,
    #[command(flatten)]
    pub overlay: OverlayFlags,
}

impl Source {
    /// Reads the world file, if there is one. [`Description::inputs`] lists it and every file that it names.
    pub fn describe(&self) -> Result<Description> {
        let mut description = self.world.describe(&self.files)?;
        self.view.apply(&mut description.view);
        self.overlay.apply(&mut description);
        let view = description.view;
        self.view.check(&view)?;
        if view.above_ground && view.at.is_none() && view.at_lat_lon.is_none() {
            bail!(WrongCall(
                "--above-ground is for the altitude of --at or --at-latlon; give one of them"
                    .into()
            ));
        }
        // A source's sea is part of its terrain.
        description.find_sea &= !self.view.plain || description.is_streamed();
        description.chooses_landscape &= !self.view.plain;
        description.detail = self.view.plain.then_some(0.0).or(description.detail);
        description.keeps_grid = description.names_positions();
        Ok(description)
    }
}

/// Makes a world ready, and shows its notes and warnings.
pub fn stage(description: &Description) -> Result<Stage> {
    let stage = rayon::scope(|_| Stage::new(description))?;
    crate::messages::show(stage.diagnostics());
    Ok(stage)
}

/// Refuses `--follow` without a track.
pub fn check_track(follows: bool, description: &Description) -> Result<()> {
    if follows && description.tracks.is_empty() {
        bail!(WrongCall(
            "--follow needs a track; give --track FILE".into()
        ));
    }
    Ok(())
}
