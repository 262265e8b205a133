//! The fonts, tiles and sprites that the game shows.

use skyridge_textures::{Error, Font, Texture, Tileset};

use crate::Device;
use crate::pack::{SPRITE_LEVELS, SPRITE_SIDE, SPRITES};

/// Embeds and decodes the [`Art`] in Skyridge's `assets` folder, whose path is given from the
/// calling package's folder.
#[doc(hidden)]
#[macro_export]
macro_rules! art {
    ($assets:literal) => {
        $crate::host::Art::decode(
            [
                [
                    $crate::art!($assets, "hud/font-8x8.bmp"),
                    $crate::art!($assets, "hud/font-8x8.txt"),
                ],
                [
                    $crate::art!($assets, "hud/font-16x16.bmp"),
                    $crate::art!($assets, "hud/font-16x16.txt"),
                ],
            ],
            $crate::art!($assets, "handheld/dashboard.gif"),
            $crate::art!($assets, "handheld/balloons.gif"),
        )
        .expect("the embedded art is sound")
    };
    ($assets:literal, $file:literal) => {
        include_bytes!(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/",
            $assets,
            "/",
            $file
        ))
    };
}

/// The fonts, tiles and sprites that the game shows. [`art!`](crate::art) gives Skyridge's own.
#[derive(Clone, Debug)]
pub struct Art {
    fonts: [Font<'static>; 2],
    tiles: Tileset<'static>,
    sprites: Texture<'static>,
}

impl Art {
    /// Decodes the sheet and layout of a font of 8x8 and one of 16x16, the dashboard's tiles of
    /// 16x16, and a row of four square sprites, 64 a side, whose index 0 is transparent.
    pub fn decode(fonts: [[&[u8]; 2]; 2], tiles: &[u8], sprites: &[u8]) -> Result<Self, Error> {
        let [small, large] = fonts.map(|[sheet, layout]| Font::decode(sheet, layout));
        Ok(Self {
            fonts: [small?, large?],
            tiles: Tileset::decode(tiles, [16, 16])?,
            sprites: Texture::decode(sprites)?,
        })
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
