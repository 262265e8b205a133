//! The fonts, tiles and sprites that the game shows.

use skyridge_assets::{HANDHELD, LARGE_FONT, SMALL_FONT};
use skyridge_textures::{Font, Texture, Tileset};

use crate::Device;
use crate::pack::{SPRITE_LEVELS, SPRITE_SIDE, SPRITES};

/// The fonts, tiles and sprites that the game shows.
#[derive(Clone, Debug)]
pub struct Art {
    fonts: [Font<'static>; 2],
    tiles: Tileset<'static>,
    sprites: Texture<'static>,
}

impl Art {
    /// Decodes Skyridge's own.
    pub fn built_in() -> Self {
        const VALID: &str = "the built-in art is valid";
        let [tiles, sprites] = HANDHELD;
        Self {
            fonts: [SMALL_FONT, LARGE_FONT]
                .map(|[sheet, layout]| Font::decode(sheet.1, layout.1).expect(VALID)),
            tiles: Tileset::decode(tiles.1, [16, 16]).expect(VALID),
            sprites: Texture::decode(sprites.1).expect(VALID),
        }
    }

    /// A device's font.
    pub fn font(&self, device: Device) -> &Font<'static> {
        match device {
            Device::Gba => &self.fonts[0],
            Device::OdroidGo => &self.fonts[1],
        }
    }

    /// The dashboard's tiles.
    pub fn tiles(&self) -> &Tileset<'static> {
        &self.tiles
    }

    /// Each sprite with its mipmaps, and their palette.
    pub(super) fn sprites(&self) -> (Vec<u8>, [[u8; 3]; 256]) {
        let mut indices = Vec::new();
        for sprite in 0..SPRITES as i32 {
            for level in 0..SPRITE_LEVELS {
                let (sheet, side) = (self.sprites.level(level), (SPRITE_SIDE >> level) as i32);
                let texel = |texel: i32| sheet.index(sprite * side + texel % side, texel / side);
                indices.extend((0..side * side).map(texel));
            }
        }
        (indices, self.sprites.palette().table(|color| color))
    }
}
