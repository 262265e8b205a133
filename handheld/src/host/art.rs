//! The fonts, tiles and sprites that the game shows.

use skyridge_assets::{HANDHELD, HANDHELD_OBJECTS, LARGE_FONT, SMALL_FONT};
use skyridge_textures::{Font, Texture, Tileset};

use crate::Device;

/// The fonts, tiles and sprites that the game shows.
#[derive(Clone, Debug)]
pub struct Art {
    fonts: [Font<'static>; 2],
    tiles: Tileset<'static>,
    pub(super) balloons: Texture<'static>,
    objects: Texture<'static>,
}

impl Art {
    /// Decodes Skyridge's own.
    pub fn built_in() -> Self {
        const VALID: &str = "the built-in art is valid";
        let [tiles, balloons] = HANDHELD;
        Self {
            fonts: [SMALL_FONT, LARGE_FONT]
                .map(|[sheet, layout]| Font::decode(sheet.1, layout.1).expect(VALID)),
            tiles: Tileset::decode(tiles.1, [16, 16]).expect(VALID),
            balloons: Texture::decode(balloons.1).expect(VALID),
            objects: Texture::decode(HANDHELD_OBJECTS.1).expect(VALID),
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

    /// The sheet of the aircraft, the gates and the title.
    pub fn objects(&self) -> &Texture<'static> {
        &self.objects
    }
}
