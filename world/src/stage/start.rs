//! The last steps to a stage: its tracks and places, its camera, and the date's sun there.

use glam::{DVec2, UVec2};

use super::{Stage, overlays::OverlayFiles};
use crate::description::Setting;
use crate::{Description, Error, Moment};

impl Stage {
    pub(super) fn ready(
        mut self,
        description: &Description,
        files: OverlayFiles,
    ) -> Result<Self, Error> {
        self.lay_over(files)?;
        self.remarks = self.diagnostics.iter().map(Into::into).collect();
        self.unframed = self.starting_camera().map_err(|error| {
            description.located(error, Setting::AtLatLon(description.view.at_lat_lon))
        })?;
        self.camera = self.unframed;
        self.camera = self.framed(self.unframed, UVec2::new(16, 9))?;
        if let Some(moment) = description.date {
            let start = description
                .path_start
                .and_then(|(latitude, longitude)| self.locate(latitude, longitude).ok());
            self.set_date(
                moment,
                start.unwrap_or(self.camera.exact_position().truncate()),
            )?;
        }
        Ok(self)
    }

    /// Places the sun and the moon as they are seen at a moment from a world position.
    pub fn set_date(&mut self, moment: Moment, position: DVec2) -> Result<(), Error> {
        let planet = self.scene.plane().map_or(
            self.georeference.as_ref().and_then(|grid| grid.planet()),
            |plane| plane.planet(),
        );
        let Some((latitude, longitude)) = self
            .lat_lon_at(position)
            .filter(|_| planet.is_some_and(|planet| planet.is_earth()))
        else {
            return Err(Error::Setting("a date needs terrain that has a place on Earth; give the sun's azimuth and elevation instead".into()));
        };
        // A source's light lies on a plane that touches the planet nearby.
        let north = if self.scene.plane().is_some() && position.abs().max_element() > 200e3 {
            0.0
        } else {
            self.north_at(position)
        };
        let (mut sun, mut moon) = (
            moment.sun(latitude, longitude),
            moment.moon(latitude, longitude),
        );
        (sun.azimuth, moon.azimuth) = (sun.azimuth + north, moon.azimuth + north);
        self.scene.set_sun(sun);
        self.scene.set_moon(Some(moon));
        Ok(())
    }
}
