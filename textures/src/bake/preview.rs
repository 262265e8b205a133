//! Pictures to look at: the exact pixels, unscaled.

use super::Recipe;
use super::asset::Asset;
use crate::error::refuse;
use crate::read::FontSheet;
use crate::{Error, Palette, Picture, Pixels, TileMap, Tileset};

fn picture(asset: &Asset) -> Result<Picture, Error> {
    let owned =
        |palette: &Palette| Palette::from_colors(palette.colors().to_vec(), palette.transparent());
    match asset {
        Asset::Texture(texture) => Picture::from_indices(
            texture.width(),
            texture.height(),
            texture.level(0).indices().to_vec(),
            owned(&texture.palette),
        ),
        Asset::Sprite(sprite) => {
            Picture::from_rgba(sprite.width, sprite.height, sprite.frame(0).to_vec())
        }
        Asset::Font(sheet) => font_picture(sheet),
        Asset::Palette(palette) => {
            let count = palette.colors().len();
            Picture::from_indices(
                count as u32,
                1,
                (0..=255).take(count).collect(),
                owned(palette),
            )
        }
        Asset::Tiles { tileset, columns } => {
            let (width, height) = (tileset.tile_width as usize, tileset.tile_height as usize);
            let mut indices = Vec::with_capacity(tileset.indices.len());
            for band in tileset.indices.chunks(width * height * *columns as usize) {
                for y in 0..height {
                    indices.extend(band.chunks(width).skip(y).step_by(height).flatten());
                }
            }
            let sheet_width = columns * tileset.tile_width;
            Picture::from_indices(
                sheet_width,
                indices.len() as u32 / sheet_width,
                indices,
                owned(&tileset.palette),
            )
        }
        Asset::Map(map, Some(tileset)) => map_picture(map, tileset),
        Asset::Map(_, None) => {
            refuse!(TilesMissing: "a .map file does not name its tiles; give their sheet")
        }
    }
}

/// White on black.
fn font_picture(
    FontSheet {
        font,
        size: [width, height],
        places,
    }: &FontSheet,
) -> Result<Picture, Error> {
    let mut indices = vec![0; (width * height) as usize];
    for ([column, row], glyph) in places
        .iter()
        .zip(font.rows.chunks(font.glyph_height as usize))
    {
        for (word, y) in glyph.iter().zip(row * font.glyph_height..) {
            for x in 0..font.glyph_width {
                indices[(y * width + column * font.glyph_width + x) as usize] =
                    (word >> (15 - x) & 1) as u8;
            }
        }
    }
    Picture::from_indices(
        *width,
        *height,
        indices,
        Palette::new(&[[0; 3], [255; 3]], None),
    )
}

fn map_picture(map: &TileMap, tileset: &Tileset) -> Result<Picture, Error> {
    let (tile_width, tile_height) = (tileset.tile_width, tileset.tile_height);
    let (width, height) = (map.width * tile_width, map.height * tile_height);
    if width.max(height) > 16_384 {
        refuse!("the map's picture would be {width}x{height}, and the limit is 16,384 a side");
    }
    let mut pixels = Vec::new();
    if pixels.try_reserve_exact((width * height) as usize).is_err() {
        refuse!("there is not enough memory for the map's {width}x{height} picture");
    }
    pixels.resize((width * height) as usize, [0; 4]);
    for (layer, cells) in map.layers().enumerate() {
        for (place, cell) in (0..).zip(cells) {
            let Some(tile) = cell.tile().and_then(|tile| tileset.tile(tile)) else {
                continue;
            };
            let left = place % map.width * tile_width;
            let top = place / map.width * tile_height;
            for (x, y) in (0..tile_height).flat_map(|y| (0..tile_width).map(move |x| (x, y))) {
                let index = tile[cell.pixel_offset(x, y, tile_width, tile_height)];
                if layer == 0 || !tileset.is_masked(index) {
                    pixels[((top + y) * width + left + x) as usize] = tileset.palette.rgba(index);
                }
            }
        }
    }
    Picture::from_rgba(width, height, pixels)
}

pub(super) fn png(asset: &Asset, _: &Recipe) -> Result<Vec<u8>, Error> {
    let picture = picture(asset)?;
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
    let samples = match picture.pixels() {
        Pixels::Rgba(pixels) => {
            encoder.set_color(png::ColorType::Rgba);
            pixels.as_flattened()
        }
        Pixels::Indexed(indices, palette) => {
            // A PNG's palette has to reach every index that is used.
            let last = indices
                .iter()
                .copied()
                .chain(palette.transparent())
                .max()
                .unwrap_or(0);
            let count = palette.colors().len().max(usize::from(last) + 1);
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette(palette.table(|color| color)[..count].concat());
            if let Some(transparent) = palette.transparent() {
                encoder.set_trns(
                    (0..=transparent)
                        .map(|index| palette.rgba(index)[3])
                        .collect::<Vec<_>>(),
                );
            }
            indices
        }
    };
    let mut writer = encoder.write_header().map_err(Error::new)?;
    writer
        .write_image_data(samples)
        .and_then(|()| writer.finish())
        .map_err(Error::new)?;
    Ok(bytes)
}

/// One bit a pixel.
pub(super) fn bmp(asset: &Asset, _: &Recipe) -> Result<Vec<u8>, Error> {
    let picture = picture(asset)?;
    let is_black = (0..picture.height())
        .map(|y| picture.row(y).map(|pixel| pixel[0] == 0).collect())
        .collect();
    let Ok(sheet) = bmp_monochrome::Bmp::new(is_black) else {
        refuse!("a 1-bit BMP is written with up to a million pixels; write .png");
    };
    let mut bytes = Vec::new();
    sheet.write(&mut bytes).map_err(Error::new)?;
    Ok(bytes)
}
