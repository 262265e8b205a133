//! Textures that repeat, with four bytes a texel, and how they are laid over the land.

use glam::{DMat2, DVec2, UVec2};
use skyridge_textures::Texture;

use super::texels::{bilinear, in_sixteenths, packed};

#[derive(Clone, Debug)]
pub(crate) struct Tiling {
    /// The last is one texel, the mean.
    pub levels: Vec<TilingLevel>,
}

/// Sides are powers of two. The first column and row stand again after the last, for filtering,
/// so a texel is at `(v << shift) + v + u`.
#[derive(Clone, Debug)]
pub(crate) struct TilingLevel {
    pub shifts: UVec2,
    pub texels: Vec<u32>,
}

impl TilingLevel {
    fn new(shifts: UVec2, texel: impl Fn(u32, u32) -> u32) -> Self {
        let (width, height) = (1 << shifts.x, 1 << shifts.y);
        let texel = &texel;
        let rows = (0..=height)
            .flat_map(|v| (0..=width).map(move |u| texel(u & (width - 1), v & (height - 1))));
        // Vector loads read a little past the end.
        Self {
            shifts,
            texels: rows.chain([0; 4]).collect(),
        }
    }

    pub fn stride(&self) -> usize {
        (1 << self.shifts.x) + 1
    }

    /// The texel and its neighbours to the right and below.
    #[inline]
    fn corners(&self, u: u32, v: u32) -> [u32; 4] {
        let index = v as usize * self.stride() + u as usize;
        [0, 1, self.stride(), self.stride() + 1].map(|offset| self.texels[index + offset])
    }
}

impl Tiling {
    pub fn new(shifts: UVec2, texel: impl Fn(u32, u32) -> u32) -> Self {
        let halved = |finer: &TilingLevel| {
            let level = || {
                TilingLevel::new(finer.shifts.saturating_sub(UVec2::ONE), |u, v| {
                    bilinear(finer.corners(u * 2, v * 2), 0.5, 0.5)
                })
            };
            (finer.shifts != UVec2::ZERO).then(level)
        };
        let mut levels: Vec<_> =
            std::iter::successors(Some(TilingLevel::new(shifts, texel)), halved).collect();
        // The smallest levels show nothing but where the tiling repeats.
        let kept = levels.len().saturating_sub(5).max(3);
        if kept < levels.len() {
            levels.drain(kept..levels.len() - 1);
        }
        Self { levels }
    }

    /// Looks the palette up once for all. The mipmaps then mix true colours, which the palette may lack.
    pub fn from_texture(texture: &Texture) -> Self {
        let shifts = UVec2::new(texture.width().ilog2(), texture.height().ilog2());
        Self::new(shifts, |u, v| {
            packed(texture.palette().rgb(texture.index(u as i32, v as i32)))
        })
    }

    pub fn mean(&self) -> [u8; 4] {
        self.levels[self.levels.len() - 1].texels[0].to_le_bytes()
    }

    /// The filtered texel at a place, in fractions of 2^32 of a repeat.
    #[inline]
    pub fn at(&self, place: UVec2) -> [u8; 4] {
        let level = &self.levels[0];
        let texel = place >> (32 - level.shifts);
        let sixteenths = (place << level.shifts) >> 28_u32;
        in_sixteenths(level.corners(texel.x, texel.y), sixteenths.x, sixteenths.y).to_le_bytes()
    }
}

/// From world units to repeats of about this size and turn, adjusted to repeat with the map.
pub(crate) fn repeat_transform(extent: DVec2, size: f32, turn: DVec2) -> DMat2 {
    let wanted = DMat2::from_cols(turn, turn.perp()) / f64::from(size);
    let fitted = DMat2::from_cols(
        (wanted.x_axis * extent.x).round() / extent.x,
        (wanted.y_axis * extent.y).round() / extent.y,
    );
    // On a map smaller than a repeat, nothing fits but the map itself.
    if fitted.determinant() > 0.0 {
        fitted
    } else {
        DMat2::from_diagonal((extent / f64::from(size)).round().max(DVec2::ONE) / extent)
    }
}
