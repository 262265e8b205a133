//! C headers.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::asset::Asset;
use super::code::{MEMORY_PER_BYTE, hex_words, identifier, lines, source_name};
use super::{ColorFormat, Recipe};
use crate::error::refuse;
use crate::font::other_cases;
use crate::{Error, Font, Palette, Tileset};

/// A name of the user's gets a suffix if it is one of these.
const KEYWORDS: &str = "alignas alignof asm auto bool break case char const constexpr continue default do double else enum \
    extern false float for goto if inline int linux long main nullptr register restrict return short signed sizeof static \
    struct switch true typedef typeof union unix unsigned void volatile while";

/// A header as it is written.
struct Header {
    text: String,
    name: String,
}

pub(super) fn write(asset: &Asset, recipe: &Recipe) -> Result<Vec<u8>, Error> {
    asset.check_memory(MEMORY_PER_BYTE)?;
    let default_name = match asset {
        Asset::Texture(_) => "texture",
        Asset::Sprite(_) => "sprite",
        Asset::Font(_) => "glyph",
        Asset::Palette(_) => "palette",
        Asset::Tiles { tileset, .. } if tileset.tile_count() == 1 => "tile",
        Asset::Tiles { .. } => "tiles",
        Asset::Map(..) => "map",
    };
    let mut name = identifier(recipe.name.as_deref().unwrap_or(default_name));
    if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        name += "_art";
    }
    let source = source_name(recipe);
    let guard = identifier(&format!("skyridge_{source}_{name}_h")).to_uppercase();
    let text = format!(
        "/* Baked by Skyridge from {source} */\n#ifndef {guard}\n#define {guard}\n\n#include <stdint.h>\n\n"
    );
    let mut header = Header { text, name };
    match asset {
        Asset::Texture(texture) => {
            let level = texture.level(0);
            header.define(&[
                ("WIDTH", level.width()),
                ("HEIGHT", level.height()),
                ("SHIFT", level.shift()),
            ]);
            header.array(
                "uint8_t",
                "",
                &[level.indices().len()],
                level.indices(),
                "A texel is at (v << SHIFT) + u.",
            );
            let palette = Palette::from_colors(
                texture.palette.table(|color| color).into(),
                texture.palette.transparent,
            );
            header.palette("_palette", &palette, ColorFormat::Rgb888);
        }
        Asset::Sprite(sprite) => {
            let frames = sprite.frame_count();
            header.define(&[
                ("WIDTH", sprite.width),
                ("HEIGHT", sprite.height),
                ("FRAMES", frames as u32),
            ]);
            let shape = [frames, sprite.pixels.len() / frames * 4];
            header.array(
                "uint8_t",
                "",
                &shape,
                sprite.pixels.as_flattened(),
                "R, G, B and A of a frame start at 4 * (y * WIDTH + x).",
            );
            header.array(
                "uint32_t",
                "_durations",
                &[frames],
                &sprite.durations_ms,
                "Milliseconds.",
            );
        }
        Asset::Font(sheet) => header.font(&sheet.font),
        Asset::Palette(palette) => header.palette("", palette, recipe.color),
        Asset::Tiles { tileset, .. } => {
            header.tiles(tileset, tileset.tile_count() == 1, recipe.color)
        }
        Asset::Map(map, tileset) => {
            let shape = [map.layers().len(), map.height as usize, map.width as usize];
            if shape[0] == 0 {
                refuse!("the map has no tile layer, and C has no empty arrays");
            }
            header.define(&[
                ("WIDTH", map.width),
                ("HEIGHT", map.height),
                ("LAYERS", shape[0] as u32),
            ]);
            let cells: Vec<u16> = map.cells.iter().map(|cell| cell.to_bits()).collect();
            let meaning = "0 is empty and n is tile n-1; bits 15, 14 and 13 flip it horizontally, vertically and diagonally.";
            header.array("uint16_t", "", &shape, &cells, meaning);
            header.array(
                "uint8_t",
                "_hits",
                &shape[1..],
                &map.hit_bytes().collect::<Vec<_>>(),
                "1 where a cell blocks.",
            );
            if let Some(tileset) = tileset {
                header.name += "_tiles";
                header.tiles(tileset, false, recipe.color);
            }
        }
    }
    Ok((header.text + "#endif\n").into_bytes())
}

impl Header {
    fn define(&mut self, values: &[(&str, u32)]) {
        for (suffix, value) in values {
            self.text += &format!("#define {}_{suffix} {value}\n", self.name.to_uppercase());
        }
        self.text += "\n";
    }

    fn array(
        &mut self,
        of_type: &str,
        suffix: &str,
        shape: &[usize],
        values: &[impl Display],
        comment: &str,
    ) {
        let sizes: String = shape.iter().map(|size| format!("[{size}]")).collect();
        let values = initializer(shape, values, 4);
        self.text += &format!(
            "/* {comment} */\nstatic const {of_type} {}{suffix}{sizes} = {values};\n\n",
            self.name
        );
    }

    fn palette(&mut self, suffix: &str, palette: &Palette, format: ColorFormat) {
        if let Some(transparent) = palette.transparent() {
            self.define(&[("TRANSPARENT", transparent.into())]);
        }
        let colors = palette.colors();
        match format.words(colors) {
            (format, Some(words)) => self.array(
                "uint16_t",
                suffix,
                &[words.len()],
                &hex_words(&words).collect::<Vec<_>>(),
                format,
            ),
            (format, None) => self.array(
                "uint8_t",
                suffix,
                &[colors.len(), 3],
                colors.as_flattened(),
                format,
            ),
        }
    }

    fn tiles(&mut self, tileset: &Tileset, is_single: bool, format: ColorFormat) {
        let shape = [
            tileset.tile_count(),
            tileset.tile_height as usize,
            tileset.tile_width as usize,
        ];
        self.define(&[
            ("WIDTH", tileset.tile_width),
            ("HEIGHT", tileset.tile_height),
            ("COUNT", shape[0] as u32),
        ]);
        self.array(
            "uint8_t",
            "",
            &shape[usize::from(is_single)..],
            &tileset.indices,
            "Palette indices, top row first.",
        );
        self.palette("_palette", &tileset.palette, format);
    }

    fn font(&mut self, font: &Font) {
        let shape = [font.characters().len(), font.glyph_height as usize];
        self.define(&[
            ("WIDTH", font.glyph_width),
            ("HEIGHT", font.glyph_height),
            ("COUNT", shape[0] as u32),
        ]);
        let words: Vec<_> = hex_words(&font.rows).collect();
        self.array(
            "uint16_t",
            "Map",
            &shape,
            &words,
            "One word a row, top row first, with the leftmost pixel in bit 15.",
        );

        let characters = font
            .characters()
            .iter()
            .flat_map(|&character| other_cases(character).chain([character]));
        let glyphs: BTreeMap<u32, usize> = characters
            .filter_map(|character| Some((character.into(), font.glyph_index(character)?)))
            .collect();
        let cases: String = glyphs
            .iter()
            .map(|(code, glyph)| format!("    case 0x{code:02X}: return {glyph};\n"))
            .collect();
        let function = format!(
            "Get{}{}Index",
            self.name[..1].to_uppercase(),
            &self.name[1..]
        );
        self.text += &format!(
            "/* The glyph of a Unicode code point, or -1 if the font has none. */\n\
             static inline int {function}Unicode(uint32_t code)\n{{\n    switch (code) {{\n{cases}    default: return -1;\n    }}\n}}\n\n\
             /* The glyph of an ASCII or Latin-1 character, or -1 if the font has none. */\n\
             static inline int {function}(char c)\n{{\n    return {function}Unicode((unsigned char)c);\n}}\n\n"
        );
    }
}

/// Values in braces, nested as `shape` says.
fn initializer(shape: &[usize], values: &[impl Display], indent: usize) -> String {
    let body = match shape {
        [] | [_] if values.len() <= 32 => values
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(", "),
        [] | [_] => lines(values, 16, indent),
        [count, inner @ ..] => lines(
            values
                .chunks(values.len() / count)
                .map(|part| initializer(inner, part, indent + 4)),
            1,
            indent,
        ),
    };
    format!("{{{body}}}")
}
