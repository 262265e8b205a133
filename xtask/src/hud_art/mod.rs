//! Draws the HUD's fonts, tiles and palette.

mod fonts;
mod latin_1;
mod sheet;
mod tiles;

use std::path::Path;

pub fn draw(assets: &Path) -> anyhow::Result<()> {
    let folder = assets.join("hud");
    std::fs::create_dir_all(&folder)?;
    for face in [&fonts::SMALL, &fonts::LARGE, &fonts::FIGURES] {
        face.save(&folder)?;
    }
    tiles::save(&folder)
}
