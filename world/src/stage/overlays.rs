//! A stage's tracks and places: from their files to the land.

use std::path::{Path, PathBuf};

use glam::DVec2;
use skyridge_terrain::Georeference;

use super::{Land, Stage};
use crate::gps::Fix;
use crate::overlay::labels::Landmark;
use crate::overlay::lettering::Lettering;
use crate::overlay::route::{Ground, Route};
use crate::{Description, Diagnostic, Error, Places, Track};

/// They are read before the land, which is laid out round the first track.
pub(super) struct OverlayFiles {
    tracks: Vec<(PathBuf, Track)>,
    places: Vec<(PathBuf, Places)>,
    font: Option<Lettering>,
}

impl OverlayFiles {
    /// With the description as they change it.
    pub fn read(description: &Description) -> Result<(Self, Description), Error> {
        let tracks = description
            .tracks
            .iter()
            .map(|path| Ok((path.clone(), Track::open(path)?)))
            .collect::<Result<Vec<_>, Error>>()?;
        let places = description
            .labels
            .iter()
            .map(|path| Ok((path.clone(), Places::open(path)?)))
            .collect::<Result<Vec<_>, Error>>()?;
        let font = description
            .font
            .as_deref()
            .map(|path| Lettering::new(Some(path)))
            .transpose()?;
        let mut description = description.clone();
        description.keeps_grid |= places.iter().any(|file| file.1.are_on_grid);
        description.track_middle = tracks
            .first()
            .map(|file| file.1.bounds())
            .map(|[south, north, west, east]| (south.midpoint(north), west.midpoint(east)));
        Ok((
            Self {
                tracks,
                places,
                font,
            },
            description,
        ))
    }
}

fn spanning([south, north, west, east]: [f64; 4]) -> String {
    format!("latitude {south:.3} to {north:.3}, longitude {west:.3} to {east:.3}")
}

impl Ground for Stage {
    fn locate(&self, fix: &Fix) -> Option<(DVec2, bool)> {
        let share = self
            .grid()
            .map(|grid| grid.locate(fix.latitude, fix.longitude));
        let position = match self.plane.filter(|(plane, _)| plane.planet().is_some()) {
            Some((plane, origin)) => plane.position_at(fix.latitude, fix.longitude)? - origin,
            None => share?? * self.scene.heightmap().extent().as_dvec2(),
        };
        Some((
            position,
            share.is_none_or(|share| {
                share.is_some_and(|share| (share - 0.5).abs().max_element() <= 0.5)
            }),
        ))
    }

    fn surface(&self, position: DVec2, from: Option<f64>) -> Result<Option<f32>, Error> {
        let ground = match from {
            Some(altitude) => self.scene.ground_under(position.extend(altitude), true)?,
            None => self.scene.altitude_at(position)?,
        };
        Ok(ground.map(|ground| self.flooded(ground)))
    }

    fn exaggeration(&self) -> f32 {
        self.overlays.landmarks.exaggeration
    }
}

impl Stage {
    /// The data's own, unless it has no edge.
    fn grid(&self) -> Option<&Georeference> {
        match &self.land {
            Land::Whole(_) => self.georeference.as_ref(),
            Land::Streamed(land) => land.source.coverage.as_ref().map(|coverage| &coverage.grid),
        }
    }

    fn check_on_planet(&self, path: &Path) -> Result<(), Error> {
        let planet = self
            .plane
            .map_or(self.grid().and_then(Georeference::planet), |(plane, _)| {
                plane.planet()
            });
        planet.map(drop).ok_or_else(|| Error::overlay(path, "it gives latitudes and longitudes, and this terrain has none; use elevation data that has a place on Earth"))
    }

    fn whereabouts(&self) -> String {
        self.grid()
            .and_then(Georeference::bounds)
            .map_or("elsewhere".into(), spanning)
    }

    pub(super) fn lay_over(&mut self, files: OverlayFiles) -> Result<(), Error> {
        files
            .font
            .into_iter()
            .for_each(|font| _ = self.overlays.font.set(font));
        for (path, track) in &files.tracks {
            self.add_track(path, track)?;
        }
        for (path, places) in files.places {
            self.add_places(&path, places)?;
        }
        let landmarks = &mut self.overlays.landmarks;
        landmarks.is_in_metres = self.georeference.is_some() || self.plane.is_some();
        let rank = |place: &Landmark| {
            [place.prominence, place.height].map(|metres| metres.unwrap_or(f32::MIN))
        };
        landmarks.all.sort_by(|first, second| {
            rank(second)
                .partial_cmp(&rank(first))
                .expect("heights are finite")
        });
        Ok(())
    }

    fn tell_of(
        &mut self,
        path: &Path,
        notes: Option<String>,
        warnings: impl IntoIterator<Item = String>,
    ) {
        let named = |text: String| format!("{}: {text}", path.display());
        self.diagnostics
            .extend(notes.map(|text| Diagnostic::note(named(text), None)));
        self.diagnostics.extend(
            warnings
                .into_iter()
                .map(|text| Diagnostic::warning(named(text), None)),
        );
    }

    fn add_track(&mut self, path: &Path, track: &Track) -> Result<(), Error> {
        self.check_on_planet(path)?;
        let both = format!(
            "the track is at {}, and the terrain at {}",
            spanning(track.bounds()),
            self.whereabouts()
        );
        let route = Route::new(track, self)?
            .ok_or_else(|| Error::overlay(path, format!("it lies off the terrain: {both}")))?;
        let strays = track
            .fixes()
            .step_by(track.points().div_ceil(1000))
            .any(|fix| !Ground::locate(self, fix).is_some_and(|place| place.1));
        let wild = (track.wild_points > 0)
            .then(|| format!("{} wild points are left out", track.wild_points));
        self.tell_of(
            path,
            wild,
            track
                .warnings
                .iter()
                .cloned()
                .chain(strays.then(|| format!("part of it lies off the terrain: {both}"))),
        );
        self.overlays.routes.push(route);
        Ok(())
    }

    fn add_places(&mut self, path: &Path, places: Places) -> Result<(), Error> {
        let Places {
            all,
            are_on_grid,
            nameless,
            mut warnings,
        } = places;
        if !are_on_grid {
            self.check_on_planet(path)?;
        }
        let lettering = self.overlays.lettering();
        let letters: std::collections::BTreeSet<char> = all
            .iter()
            .flat_map(|place| place.name.chars())
            .filter(|letter| !letter.is_ascii())
            .collect();
        warnings.extend(letters.into_iter().find(|&letter| lettering.lacks(letter)).map(|letter| format!("the font lacks some of its letters, such as {letter:?}; give a font that has them")));
        let (first, before) = (all[0].at, self.overlays.landmarks.all.len());
        for place in all {
            let [latitude, longitude] = place.at;
            let found = if are_on_grid {
                Some((place.at.into(), true))
            } else {
                Ground::locate(
                    self,
                    &Fix {
                        latitude,
                        longitude,
                        ..Fix::default()
                    },
                )
            };
            if let Some((position, true)) = found {
                self.overlays.landmarks.all.push(Landmark {
                    name: place.name,
                    position,
                    height: place.height,
                    prominence: place.prominence,
                });
            }
        }
        if self.overlays.landmarks.all.len() == before {
            warnings.push(format!("none of its places is on the terrain: the first is at latitude {}, longitude {}, and the terrain at {}", first[0], first[1], self.whereabouts()));
        }
        self.tell_of(
            path,
            (nameless > 0).then(|| format!("{nameless} places have no name, and are left out")),
            warnings,
        );
        Ok(())
    }
}
