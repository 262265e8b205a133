//! From a description to its terrain and colours.

mod colors;
mod heights;
mod settings;
mod suspects;
mod warp;
mod world;

pub(crate) use settings::{LARGEST, MOST_SPRITES, SMALLEST};
pub use world::World;
pub(crate) use world::position_at;

use crate::description::Setting;
use crate::{Description, Error};

impl Description {
    /// Reads or generates the terrain, and fits the colour map to it.
    pub fn load(&self) -> Result<World, Error> {
        settings::check(self)?;
        let mut world = heights::load(self)?;
        if let Some(path) = &self.color_map {
            colors::drape(path, self, &mut world)
                .map_err(|error| self.located(error, Setting::File(path.clone())))?;
        }
        suspects::check(self, &mut world);
        world.remarks = world.diagnostics.iter().map(Into::into).collect();
        Ok(world)
    }
}
