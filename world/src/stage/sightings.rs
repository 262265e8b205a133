//! The places that a camera sees, as a list and as labels.

use std::io::{self, Write};

use glam::{UVec2, Vec2};
use rayon::prelude::*;
use skyridge_renderer::Camera;

use super::Stage;
use crate::overlay::labels::{Landmarks, Layout};
use crate::{Error, LiveLabels};

/// A place in a picture that the land does not hide.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sighting<'a> {
    /// As its file gives it.
    pub name: &'a str,
    /// Where its summit is in the picture. Pixel centres are at halves.
    pub point: Vec2,
    /// Straight from the eye.
    pub distance: f32,
}

impl Stage {
    pub(crate) fn landmarks(&self) -> Option<&Landmarks> {
        Some(&self.overlays.landmarks).filter(|landmarks| !landmarks.all.is_empty())
    }

    pub(crate) fn layout(&self, camera: &Camera, size: UVec2) -> Layout<'_> {
        self.overlays.landmarks.layout(
            (&self.scene, self.overlays.lettering()),
            camera,
            size,
            self.waits,
        )
    }

    /// All of the description's places that a picture of this size shows, lettered or not, from left to right.
    pub fn sightings(&self, camera: &Camera, size: UVec2) -> Vec<Sighting<'_>> {
        let layout = self.layout(camera, size);
        let mut sightings: Vec<_> = (layout
            .in_picture()
            .filter(|place| layout.sight.sees(place.summit)))
        .filter_map(|place| {
            layout
                .locate(place.summit)
                .map(|(point, distance)| Sighting {
                    name: &self.overlays.landmarks.all[place.index].name,
                    point,
                    distance,
                })
        })
        .collect();
        sightings.sort_by(|first, second| first.point.x.total_cmp(&second.point.x));
        sightings
    }

    /// Writes them as CSV with the header `name,column,row,distance`. A name that a spreadsheet would take for a
    /// formula gets an apostrophe before it.
    pub fn write_sightings(
        &self,
        camera: &Camera,
        size: UVec2,
        mut sink: impl Write,
    ) -> Result<(), Error> {
        writeln!(sink, "name,column,row,distance")?;
        let write = |sighting: &Sighting| -> io::Result<()> {
            let guard = if sighting
                .name
                .trim_start_matches(|letter: char| letter.is_control() || letter.is_whitespace())
                .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
            {
                "'"
            } else {
                ""
            };
            // Always in quotes, since some spreadsheets part columns at semicolons.
            let (name, pixel) = (
                sighting
                    .name
                    .replace('"', "\"\"")
                    .replace(char::is_control, " "),
                sighting.point.as_uvec2(),
            );
            writeln!(
                sink,
                "\"{guard}{name}\",{},{},{:.1}",
                pixel.x, pixel.y, sighting.distance
            )
        };
        Ok(self.sightings(camera, size).iter().try_for_each(write)?)
    }

    /// Draws the labels of a live view over a frame that is `width` pixels across. They fade as `labels` advances.
    pub fn draw_labels(
        &self,
        frame: &mut [[u8; 4]],
        width: u32,
        camera: &Camera,
        labels: &mut LiveLabels,
    ) {
        if self.landmarks().is_some() && width > 0 {
            let layout = self.layout(camera, UVec2::new(width, frame.len() as u32 / width));
            let mut labels = labels.in_picture(&layout);
            // They may have been another stage's.
            labels.retain(|label| label.place.index < self.overlays.landmarks.all.len());
            layout.draw(&labels, true, frame);
        }
    }
}
