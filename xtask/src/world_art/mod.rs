//! Draws the built-in world's textures and sprites.

mod brush;
mod ground;
mod plants;
mod sprites;

use std::path::Path;

pub fn draw(assets: &Path) -> anyhow::Result<()> {
    let folder = assets.join("world");
    std::fs::create_dir_all(&folder)?;
    ground::save(assets)?;
    plants::save(&assets.join("landscapes"))?;
    sprites::save(&folder)
}
