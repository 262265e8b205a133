//! What a file cannot say about itself.

use glam::UVec2;

/// How heights are packed into a picture's colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// Mapbox's: -10000 + 0.1 * (R * 65536 + G * 256 + B).
    TerrainRgb,
    /// Mapzen's: R * 256 + G + B / 256 - 32768.
    Terrarium,
}

impl Encoding {
    /// A pixel's altitude. Black, the lowest value of both, is what tile makers write where they have no data.
    #[inline]
    pub(crate) fn decode(self, [red, green, blue, alpha]: [u8; 4]) -> f32 {
        let packed = f64::from(i32::from_be_bytes([0, red, green, blue]));
        let (zero, step) = match self {
            Self::TerrainRgb => (100_000.0, 0.1),
            Self::Terrarium => (32_768.0 * 256.0, 1.0 / 256.0),
        };
        if (packed == 0.0) | (alpha == 0) {
            f32::NAN
        } else {
            ((packed - zero) * step) as f32
        }
    }
}

/// What becomes of cells without data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Voids {
    /// A void that touches the edge and covers over 1% of the map lies flat; the others are filled.
    #[default]
    Auto,
    /// All are filled smoothly from the land around them.
    Fill,
    /// All lie flat at the lowest height.
    Flat,
}

/// What a file cannot say about itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The picture's colours are packed heights.
    pub encoding: Option<Encoding>,
    /// The width and height of a headerless file; without them it must be square.
    pub raw_size: Option<UVec2>,
    /// A headerless file has each sample's high byte first.
    pub big_endian: bool,
    /// 16-bit samples are signed metres, whatever the file says.
    pub signed: bool,
    /// What becomes of cells without data.
    pub voids: Voids,
}
