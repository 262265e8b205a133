//! The flags that lay places and tracks over the land.

use std::path::PathBuf;

use clap::Args;
use skyridge::world::Description;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Places and tracks")]
pub struct OverlayFlags {
    /// Named places to letter: CSV with name,lat,lon or name,x,y; GeoJSON, KML or GPX
    #[arg(long, value_name = "FILE")]
    pub labels: Vec<PathBuf>,
    /// A .ttf or .otf file to letter them in [default: one with Latin, Greek and Cyrillic]
    #[arg(long, value_name = "FILE")]
    font: Option<PathBuf>,
    /// A track to draw: GPX, FIT, TCX, IGC, KML or GeoJSON; may be given more than once
    #[arg(long, value_name = "FILE")]
    pub track: Vec<PathBuf>,
    /// Draw tracks faintly where the land hides them
    #[arg(long)]
    show_hidden: bool,
}

impl OverlayFlags {
    /// The flags' tracks come before the world's, so that theirs is the one to follow.
    pub fn apply(&self, description: &mut Description) {
        description.labels.extend_from_slice(&self.labels);
        description.tracks.splice(..0, self.track.iter().cloned());
        description.font = self.font.clone().or(description.font.take());
        description.shows_hidden_tracks |= self.show_hidden;
    }
}
