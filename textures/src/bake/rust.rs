//! Statics of this crate's types.

use super::Recipe;
use super::asset::Asset;
use super::code::{MEMORY_PER_BYTE, hex_words, identifier, lines, source_name};
use crate::{Error, Palette, Tileset};

pub(super) fn write(asset: &Asset, recipe: &Recipe) -> Result<Vec<u8>, Error> {
    asset.check_memory(MEMORY_PER_BYTE)?;
    let path: Vec<_> = recipe
        .crate_path
        .trim_start_matches("::")
        .split("::")
        .map(identifier)
        .collect();
    let path = path.join("::");
    let source = source_name(recipe);
    let item = |default_name: &str, suffix: &str, of_type: &str, value: String| {
        let name = identifier(recipe.name.as_deref().unwrap_or(default_name)).to_uppercase();
        format!(
            "/// Baked by Skyridge from `{source}`.\n#[allow(dead_code)]\n#[rustfmt::skip]\npub static {name}{suffix}: {of_type} = {value};\n"
        )
    };
    let built = |default_name: &str, suffix: &str, of_type: &str, arguments: String| {
        item(
            default_name,
            suffix,
            &format!("{path}::{of_type}<'static>"),
            format!("{path}::{of_type}::new({arguments})"),
        )
    };
    let palette_arguments = |palette: &Palette| {
        let colors = lines(
            palette.colors().iter().map(|color| format!("{color:?}")),
            4,
            4,
        );
        format!("&[{colors}], {:?}", palette.transparent())
    };
    let paletted = |width: u32, height: u32, indices: &[u8], palette: &Palette| {
        let indices = lines(indices, width.min(32) as usize, 4);
        format!(
            "{width}, {height}, &[{indices}], {path}::Palette::new({})",
            palette_arguments(palette)
        )
    };
    let tileset_arguments = |tileset: &Tileset| {
        paletted(
            tileset.tile_width,
            tileset.tile_height,
            &tileset.indices,
            &tileset.palette,
        )
    };

    let code = match asset {
        Asset::Texture(texture) => built(
            "texture",
            "",
            "Texture",
            paletted(
                texture.width(),
                texture.height(),
                &texture.indices,
                &texture.palette,
            ),
        ),
        Asset::Sprite(sprite) => {
            let pixels = lines(sprite.pixels.iter().map(|pixel| format!("{pixel:?}")), 4, 4);
            built(
                "sprite",
                "",
                "Sprite",
                format!(
                    "{}, {}, &[{pixels}], &{:?}",
                    sprite.width, sprite.height, sprite.durations_ms
                ),
            )
        }
        Asset::Font(sheet) => {
            let font = &sheet.font;
            let characters = lines(
                font.characters()
                    .iter()
                    .map(|character| format!("'{}'", character.escape_default())),
                16,
                4,
            );
            let rows = lines(hex_words(&font.rows), font.glyph_height as usize, 4);
            built(
                "font",
                "",
                "Font",
                format!(
                    "{}, {}, &[{characters}], &[{rows}]",
                    font.glyph_width, font.glyph_height
                ),
            )
        }
        Asset::Palette(palette) => {
            let mut code = built("palette", "", "Palette", palette_arguments(palette));
            if let (format, Some(words)) = recipe.color.words(palette.colors()) {
                let values = format!("[{}]", lines(hex_words(&words), 8, 4));
                code += &item(
                    "palette",
                    &format!("_{format}"),
                    &format!("[u16; {}]", words.len()),
                    values,
                );
            }
            code
        }
        Asset::Tiles { tileset, .. } => built("tiles", "", "Tileset", tileset_arguments(tileset)),
        Asset::Map(map, tileset) => {
            let per_line = map.width.min(32) as usize;
            let cells = lines(
                map.cells
                    .iter()
                    .map(|cell| format!("c({})", cell.to_bits())),
                per_line,
                4,
            );
            let cells = format!(
                "&const {{\n    const fn c(bits: u16) -> {path}::Cell {{ {path}::Cell::from_bits(bits) }}\n    [{cells}]\n}}"
            );
            let hits = if map.hits.contains(&true) {
                lines(map.hits.iter(), per_line, 4)
            } else {
                String::new()
            };
            let tiles = tileset
                .as_ref()
                .map(|tileset| built("map", "_TILES", "Tileset", tileset_arguments(tileset)));
            built(
                "map",
                "",
                "TileMap",
                format!("{}, {}, {cells}, &[{hits}]", map.width, map.height),
            ) + &tiles.unwrap_or_default()
        }
    };
    Ok(code.into_bytes())
}
