//! `skyridge fly`, and bare `skyridge`.

use anyhow::{Result, bail};
use clap::Args;

use super::record;
use crate::flags::Source;
#[cfg(feature = "window")]
use crate::window;

#[derive(Args, Default)]
#[command(after_help = "Examples:
  skyridge fly N42E001.hgt
  skyridge fly --earth --at-latlon 46.02,7.75,3500
  skyridge fly height.png --colormap color.gif
  skyridge fly world.toml --size 1280x720

In the window, H shows the keys.")]
pub struct Fly {
    #[cfg(feature = "window")]
    #[command(flatten)]
    window: window::Options,
    #[command(flatten)]
    source: Source,
}

impl Fly {
    pub fn run(self) -> Result<()> {
        // A mistake in the call comes before the lack of a display.
        let _description = self.source.describe()?;
        #[cfg(feature = "window")]
        crate::flags::check_track(self.window.follow, &_description)?;
        self.fly_or(|reason| {
            bail!("{reason}; `skyridge render -o shot.png` draws a picture without one")
        })
    }

    /// `otherwise` gets the reason why there can be no window.
    fn fly_or(self, otherwise: impl FnOnce(&str) -> Result<()>) -> Result<()> {
        self.source.view.start_threads()?;
        #[cfg(feature = "window")]
        match window::Display::connect() {
            Some(display) => display.fly(self.source, self.window),
            None => otherwise("there is no display to open a window on"),
        }
        #[cfg(not(feature = "window"))]
        otherwise("this build has no window")
    }
}

/// Flies the built-in world, or films it where there can be no window.
pub fn bare() -> Result<()> {
    Fly::default().fly_or(record::instead_of_window)
}
