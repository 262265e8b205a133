//! A world as a handheld gets it, and `skyridge render --device`.

use anyhow::Result;
use skyridge::{textures::Picture, world::Description};
use skyridge_handheld::Device;
use skyridge_handheld::host::{Art, Note, Options, Packed};

use crate::flags::{self, view::ViewFlags};
use crate::messages::tell;

/// Loads a world and packs it, with a note for each thing that had to change.
pub fn pack(device: Device, description: &Description, art: &Art) -> Result<Packed> {
    let world = flags::world::load(description)?;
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
    for note in packed.notes() {
        let advice = match note {
            Note::Squared(_) => "; --edges clip keeps the proportions",
            Note::Raised(_) => "; --exaggerate 1 keeps them true",
            _ => "",
        };
        tell("note", format_args!("{note}{advice}"));
    }
    Ok(packed)
}

/// The device's screen as the flight begins.
pub fn preview(device: Device, description: &Description, view: &ViewFlags) -> Result<Picture> {
    if view.poses_camera() || view.size.is_some() {
        tell(
            "warning",
            "--device shows the screen as the flight begins, whatever --at, --look and --size say",
        );
    }
    let art = Art::built_in();
    Ok(pack(device, description, &art)?.preview(&art, view.hud(true)))
}
