//! All that a stage lays over its land.

use std::sync::OnceLock;

use super::{labels::Landmarks, lettering::Lettering, route::Route};

pub struct Overlays {
    pub routes: Vec<Route>,
    pub landmarks: Landmarks,
    pub shows_hidden_tracks: bool,
    pub font: OnceLock<Lettering>,
}

impl Overlays {
    pub fn new(exaggeration: f32, shows_hidden_tracks: bool) -> Self {
        Self {
            routes: Vec::new(),
            landmarks: Landmarks {
                all: Vec::new(),
                exaggeration,
                is_in_metres: false,
            },
            shows_hidden_tracks,
            font: OnceLock::new(),
        }
    }

    pub fn lettering(&self) -> &Lettering {
        self.font
            .get_or_init(|| Lettering::new(None).expect("it needs no file"))
    }
}
