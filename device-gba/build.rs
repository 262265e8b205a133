//! Bakes the font and the objects' sheet.

use std::{env, error::Error};

use skyridge_textures::bake::{Kind, Recipe};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=gba.ld");
    println!(
        "cargo::rustc-link-arg=-T{}/gba.ld",
        env::var("CARGO_MANIFEST_DIR")?
    );
    Recipe::new(Kind::Font, "../assets/hud/font-8x8.bmp").build("font.rs")?;
    Ok(Recipe::new(Kind::Texture, "../assets/handheld/objects.gif")
        .with_name("sheet")
        .build("sheet.rs")?)
}
