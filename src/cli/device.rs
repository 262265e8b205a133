//! A world as a handheld gets it, and `skyridge render --device`.

use anyhow::Result;
use clap::ValueEnum;
use skyridge::{textures::Picture, world::Description};
use skyridge_handheld::{
    Device,
    host::{Art, Options, Packed},
};

use super::{tell, view_flags::ViewFlags, world_flags};

#[derive(Clone, Copy, ValueEnum)]
pub enum DeviceFlag {
    /// Game Boy Advance
    Gba,
    /// Odroid Go
    OdroidGo,
}

pub fn art() -> Art {
    skyridge_handheld::art!("assets")
}

/// Loads a world and packs it, with a note for each thing that had to change.
pub fn pack(device: Device, description: &Description, art: &Art) -> Result<Packed> {
    let world = world_flags::load(description)?;
    let mut options = Options::default();
    options.colors = world.color_map.as_ref();
    options.light_colors = description.color_map_lit;
    options.water = description.water;
    if let Some(sun) = description.sun {
        options.sun = [sun.azimuth, sun.elevation];
    }
    // Loading has multiplied the heights already.
    options.exaggeration = description.exaggeration.map(|_| 1.0);
    let packed = Packed::new(device, &world.heightmap, &options, art);
    packed.notes().iter().for_each(|note| tell("note", note));
    Ok(packed)
}

/// The device's screen as the flight begins.
pub fn preview(device: DeviceFlag, description: &Description, view: &ViewFlags) -> Result<Picture> {
    let device = match device {
        DeviceFlag::Gba => Device::Gba,
        DeviceFlag::OdroidGo => Device::OdroidGo,
    };
    if view.poses_camera() || view.size.is_some() {
        tell(
            "warning",
            "--device shows the screen as the flight begins, whatever --at, --look and --size say",
        );
    }
    let art = art();
    Ok(pack(device, description, &art)?.preview(&art, view.hud(true)))
}
