//! Bakes the font, the dashboard's tiles and the world that the firmware starts with.

use std::{env, error::Error, fs, path::Path};

use skyridge_handheld::{
    Device,
    host::{Art, Packed},
};
use skyridge_textures::bake::{Kind, Recipe};

fn main() -> Result<(), Box<dyn Error>> {
    Recipe::new(Kind::Font, "../../assets/hud/font-16x16.bmp")
        .with_name("font")
        .build("font.rs")?;
    Recipe::new(Kind::Tiles, "../../assets/handheld/dashboard.gif")
        .with_name("tiles")
        .build("tiles.rs")?;
    let world = Packed::home(Device::OdroidGo, &Art::built_in());
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("home.pack"),
        world.bytes(),
    )?)
}
