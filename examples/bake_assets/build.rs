//! Bakes art into Rust source in `OUT_DIR`, and again whenever one of its files changes.

use skyridge_textures::bake::{Kind, Recipe};

fn main() -> Result<(), skyridge_textures::Error> {
    Recipe::new(Kind::Font, "../../assets/hud/font-8x8.bmp")
        .with_layout("../../assets/hud/font-8x8.txt")
        .build("font.rs")?;
    Recipe::new(Kind::Sprite, "../../assets/world/bird.gif")
        .with_name("bird")
        .build("bird.rs")
}
