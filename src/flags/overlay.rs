//! The flags that lay places and tracks over the land.

use std::path::{Path, PathBuf};

use clap::Args;
use skyridge::world::{Description, Places, Track};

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

/// What a dropped file has added.
#[derive(PartialEq)]
pub enum Overlay {
    Places,
    /// And perhaps places too.
    Track,
}

impl OverlayFlags {
    /// Adds a dropped file, if it is one of places or a track.
    #[allow(dead_code, reason = "a build may have no window")]
    pub fn take(&mut self, path: &Path) -> Option<Overlay> {
        const ENDINGS: [&str; 7] = ["gpx", "fit", "tcx", "igc", "kml", "kmz", "geojson"];
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        // A table may also hold heights.
        let is_table = ["csv", "tsv", "json"].iter().any(|table| ending == *table);
        let is_overlay = ENDINGS.iter().any(|own| ending == *own);
        let has_places = (is_overlay || is_table) && Places::open(path).is_ok();
        let has_track =
            is_overlay && !has_places || (is_overlay || is_table) && Track::open(path).is_ok();
        for (files, has) in [(&mut self.labels, has_places), (&mut self.track, has_track)] {
            if has {
                files.retain(|file| file != path);
                files.push(path.into());
            }
        }
        (has_track.then_some(Overlay::Track)).or(has_places.then_some(Overlay::Places))
    }

    /// The flags' tracks come before the world's, so that theirs is the one to follow.
    pub fn apply(&self, description: &mut Description) {
        description.labels.extend_from_slice(&self.labels);
        description.tracks.splice(..0, self.track.iter().cloned());
        description.font = self.font.clone().or(description.font.take());
        description.shows_hidden_tracks |= self.show_hidden;
    }
}
