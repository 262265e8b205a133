//! Bare bytes. Words are little-endian.

use super::Recipe;
use super::asset::Asset;
use crate::Error;

pub(super) fn write(asset: &Asset, recipe: &Recipe) -> Result<Vec<u8>, Error> {
    asset.check_memory(2)?;
    let bytes = |words: &[u16]| words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Ok(match asset {
        Asset::Texture(texture) => [
            texture.level(0).indices(),
            texture.palette.table(|color| color).as_flattened(),
        ]
        .concat(),
        Asset::Sprite(sprite) => sprite.pixels.as_flattened().to_vec(),
        Asset::Font(sheet) => bytes(&sheet.font.rows),
        Asset::Palette(palette) => match recipe.color.words(palette.colors()).1 {
            Some(words) => bytes(&words),
            None => palette.colors().as_flattened().to_vec(),
        },
        Asset::Tiles { tileset, .. } => tileset.indices.to_vec(),
        Asset::Map(map, _) => map.encode()?,
    })
}
