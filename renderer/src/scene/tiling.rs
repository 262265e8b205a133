//! Textures that repeat, with four bytes a texel, and how they are laid over the land.

use std::sync::Arc;

use glam::{DMat2, DVec2, UVec2};
use skyridge_textures::Texture;

use super::region::stride_for;
use super::texels::{bilinear, in_sixteenths, packed};

#[derive(Clone, Debug)]
pub(crate) struct Tiling {
    /// An atlas of its levels, and of other tilings', so that each lane of one lookup may be in another.
    pub texels: Arc<[u32]>,
    pub stride: usize,
    /// The last is one texel, the mean.
    pub levels: Vec<TilingLevel>,
}

/// Sides are powers of two. The first column and row stand again after the last, for filtering.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TilingLevel {
    pub shifts: UVec2,
    /// Its first texel in the atlas.
    pub first: usize,
}

impl TilingLevel {
    pub fn size(self) -> UVec2 {
        UVec2::ONE << self.shifts
    }

    /// The texel and its neighbours to the right and below.
    #[inline]
    fn corners(self, atlas: &[u32], stride: usize, texel: UVec2) -> [u32; 4] {
        let index = self.first + texel.y as usize * stride + texel.x as usize;
        [0, 1, stride, stride + 1].map(|offset| atlas[index + offset])
    }

    fn fill(self, atlas: &mut [u32], stride: usize, texel: impl Fn(&[u32], UVec2) -> u32) {
        (0..=self.size().y).for_each(|v| self.fill_row(atlas, stride, v, &texel));
    }

    #[inline(never)]
    fn fill_row(
        self,
        atlas: &mut [u32],
        stride: usize,
        v: u32,
        texel: &impl Fn(&[u32], UVec2) -> u32,
    ) {
        let size = self.size();
        for u in 0..=size.x {
            atlas[self.first + v as usize * stride + u as usize] =
                texel(atlas, UVec2::new(u, v) & (size - 1));
        }
    }
}

impl Tiling {
    /// Tilings of these sizes in one atlas. `texel` gets the number of one, and a place in it.
    pub fn together<const N: usize>(
        shifts: [UVec2; N],
        texel: impl Fn(usize, UVec2) -> u32,
    ) -> [Self; N] {
        // Each has its full size, and under that its other levels side by side.
        let widest = shifts.iter().fold(0, |widest, shifts| shifts.x.max(widest));
        let stride = stride_for::<u32>((1 << widest) + 2 * u32::BITS as usize);
        let (mut atlas, mut number) = (Vec::new(), 0);
        let levels = shifts.map(|shifts| {
            let mut levels = vec![TilingLevel {
                shifts,
                first: atlas.len(),
            }];
            let mut first = atlas.len() + ((1 << shifts.y) + 1) * stride;
            atlas.resize(first + ((1 << shifts.y) / 2 + 2) * stride, 0);
            levels[0].fill(&mut atlas, stride, |_, place| texel(number, place));
            while let Some(&finer) = levels.last().filter(|level| level.shifts != UVec2::ZERO) {
                let level = TilingLevel {
                    shifts: finer.shifts.saturating_sub(UVec2::ONE),
                    first,
                };
                level.fill(&mut atlas, stride, |atlas, place| {
                    bilinear(finer.corners(atlas, stride, place * 2), 0.5, 0.5)
                });
                first += level.size().x as usize + 1;
                levels.push(level);
            }
            // The smallest levels show nothing but where the tiling repeats.
            let kept = levels.len().saturating_sub(5).max(3);
            if kept < levels.len() {
                levels.drain(kept..levels.len() - 1);
            }
            number += 1;
            levels
        });
        let texels = Arc::from(atlas);
        levels.map(|levels| Self {
            texels: Arc::clone(&texels),
            stride,
            levels,
        })
    }

    /// Looks the palettes up once for all. The mipmaps then mix true colours, which a palette may lack.
    pub fn from_textures<const N: usize>(textures: [&Texture; N]) -> [Self; N] {
        let shifts =
            textures.map(|texture| UVec2::new(texture.width().ilog2(), texture.height().ilog2()));
        Self::together(shifts, |number, place| {
            let texture = textures[number];
            packed(
                texture
                    .palette()
                    .rgb(texture.index(place.x as i32, place.y as i32)),
            )
        })
    }

    pub fn mean(&self) -> [u8; 4] {
        self.texels[self.levels[self.levels.len() - 1].first].to_le_bytes()
    }

    /// The filtered texel at a place, in fractions of 2^32 of a repeat.
    #[inline]
    pub fn at(&self, place: UVec2) -> [u8; 4] {
        let level = self.levels[0];
        let corners = level.corners(&self.texels, self.stride, place >> (32 - level.shifts));
        let sixteenths = (place << level.shifts) >> 28_u32;
        in_sixteenths(corners, sixteenths.x, sixteenths.y).to_le_bytes()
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
