//! Bakes the font and the world that the ROM starts with.

use std::{env, error::Error, fs, path::Path};

use skyridge_handheld::{
    Device,
    host::{Art, Packed},
};
use skyridge_textures::bake::{Kind, Recipe};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=gba.ld");
    println!(
        "cargo::rustc-link-arg=-T{}/gba.ld",
        env::var("CARGO_MANIFEST_DIR")?
    );
    Recipe::new(Kind::Font, "../assets/hud/font-8x8.bmp").build("font.rs")?;
    let world = Packed::home(Device::Gba, &Art::built_in());
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("home.pack"),
        world.bytes(),
    )?)
}
