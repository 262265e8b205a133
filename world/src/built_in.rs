//! The built-in art, decoded, for scenes and HUDs that a program puts together itself.

use std::sync::LazyLock;

use skyridge_assets::{FIGURES, File, LARGE_FONT, SMALL_FONT};
use skyridge_renderer::{MaterialTextures, Materials};
use skyridge_terrain::Heightmap;
use skyridge_textures::{Font, Sprite, Texture};

use crate::{Art, Error, MaterialSettings};

/// Sand, grass, forest, rock and snow, laid out to suit a terrain.
pub fn materials(land: &Heightmap) -> Materials {
    let textures = MaterialSettings::default().load();
    materials_of(&textures.expect("the built-in art is valid"), land)
}

pub(crate) fn materials_of(textures: &[Texture], land: &Heightmap) -> Materials {
    let [sand, grass, forest, rock, snow] = std::array::from_fn(|index| &textures[index]);
    Materials::new(
        MaterialTextures {
            sand,
            grass,
            forest,
            rock,
            snow,
        },
        land,
    )
}

/// `spruce.bmp`, `beech.bmp`, `balloon.bmp` or `bird.gif`.
pub fn sprite(name: &str) -> Result<Sprite<'static>, Error> {
    Art::BuiltIn(name.into()).decode(Sprite::decode)
}

pub(crate) static FONTS: LazyLock<[Font; 3]> = LazyLock::new(|| {
    let decode = |[sheet, layout]: [File; 2]| Font::decode(sheet.1, layout.1);
    [SMALL_FONT, LARGE_FONT, FIGURES].map(|files| decode(files).expect("the built-in art is valid"))
});

/// Letters of 8x8 pixels.
pub fn small_font() -> &'static Font<'static> {
    &FONTS[0]
}

/// Letters of 16x16 pixels.
pub fn large_font() -> &'static Font<'static> {
    &FONTS[1]
}
