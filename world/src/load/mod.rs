//! From a description to its terrain and colours.

mod colors;
mod heights;
mod region;
mod reproject;
mod settings;
mod source;
mod suspects;
mod tiles;
mod warp;
mod world;

pub(crate) use reproject::reproject;
pub(crate) use settings::{LARGEST, MOST_SPRITES, SMALLEST, check as check_settings};
pub use source::Source;
pub(crate) use source::{WIDEST_MAP, credit, width_of};
pub use world::World;
pub(crate) use world::position_at;

use crate::description::Setting;
use crate::{Description, Error};

impl Description {
    /// Reads or generates the terrain, and fits the colour map to it. Of a source it reads the region, or else all
    /// that the source covers, in at most 8192 cells a side.
    pub fn load(&self) -> Result<World, Error> {
        settings::check(self)?;
        let source = self.open_source()?;
        let mut world = heights::load(self, source.as_ref())?;
        if source.is_none() {
            if let Some(path) = &self.color_map {
                colors::drape(path, self, &mut world)
                    .map_err(|error| self.located(error, Setting::File(path.clone())))?;
            }
            suspects::check(self, &mut world);
        }
        world
            .diagnostics
            .extend(world.attribution.as_deref().map(credit));
        world.remarks = world.diagnostics.iter().map(Into::into).collect();
        Ok(world)
    }
}
