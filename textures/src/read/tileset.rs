//! Tilesets from sheets.

use super::decode_art;
use super::quantize::{exact_palette, quantize};
use crate::{Error, Palette, Picture, Pixels, Tileset};

/// A picture's own indices, or else new ones in which pure black, the mask of tiles without alpha,
/// is just where it was.
pub(crate) fn to_indices(
    picture: &Picture,
    notes: &mut Vec<String>,
) -> (Vec<u8>, Palette<'static>) {
    let pixels = match picture.pixels() {
        Pixels::Indexed(indices, palette) => return (indices.clone(), palette.clone()),
        Pixels::Rgba(pixels) if pixels.iter().any(|pixel| pixel[3] < 255) => {
            return quantize(pixels, notes);
        }
        Pixels::Rgba(pixels) => pixels,
    };
    exact_palette(pixels).unwrap_or_else(|| {
        let (indices, mut palette) =
            quantize(&picture.clone().with_color_key([0; 3]).to_rgba(), notes);
        let black = palette.transparent.take();
        for (color, index) in palette.colors.to_mut().iter_mut().zip(0..=255) {
            if *color == [0; 3] && black != Some(index) {
                *color = [1; 3];
            }
        }
        (indices, palette)
    })
}

impl Tileset<'static> {
    /// Decodes a sheet of up to 4,096 a side, as [`Tileset::from_sheet`] takes it.
    pub fn decode(bytes: &[u8], tile: [u32; 2]) -> Result<Self, Error> {
        Self::from_sheet(&decode_art(bytes)?, tile, &mut Vec::new())
    }

    /// Cuts a sheet into tiles of `[width, height]`, in reading order. A paletted sheet keeps its indices.
    /// `notes` gets a line if the colours of any other had to change.
    pub fn from_sheet(
        sheet: &Picture,
        tile: [u32; 2],
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let (indices, palette) = to_indices(sheet, notes);
        let indices: Vec<u8> = sheet
            .cell_pixels(&indices, tile, "tile", crate::Cause::TileSize)?
            .flatten()
            .copied()
            .collect();
        Ok(Self {
            tile_width: tile[0],
            tile_height: tile[1],
            indices: indices.into(),
            palette,
        })
    }
}
