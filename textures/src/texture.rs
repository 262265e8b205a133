//! Paletted textures, indexed by shift and mask.

use crate::Palette;
use crate::data::{Data, borrowed};

/// A wrapping, paletted texture whose sides are powers of two, with its mipmaps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture<'a> {
    pub(crate) width_shift: u32,
    pub(crate) height_shift: u32,
    pub(crate) level_count: u32,
    pub(crate) indices: Data<'a, u8>,
    pub(crate) palette: Palette<'a>,
}

/// One size of a [`Texture`].
#[derive(Clone, Copy, Debug)]
pub struct MipLevel<'a> {
    width_shift: u32,
    height_shift: u32,
    indices: &'a [u8],
}

const fn texels_at(level: u32, width_shift: u32, height_shift: u32) -> usize {
    1 << (width_shift.saturating_sub(level) + height_shift.saturating_sub(level))
}

impl<'a> Texture<'a> {
    /// A texture over borrowed indices: the full size in rows from the top, then any number of
    /// mipmaps, each with half the sides of the one before.
    ///
    /// # Panics
    /// If a side is not a power of two, or the indices are not a whole number of levels.
    pub const fn new(width: u32, height: u32, indices: &'a [u8], palette: Palette<'a>) -> Self {
        assert!(
            width.is_power_of_two() && height.is_power_of_two(),
            "a texture's sides are powers of two"
        );
        let (width_shift, height_shift) = (width.ilog2(), height.ilog2());
        let (mut level_count, mut texels) = (0, 0);
        while level_count == 0 || texels < indices.len() && (width | height) >> level_count != 0 {
            texels += texels_at(level_count, width_shift, height_shift);
            level_count += 1;
        }
        assert!(
            texels == indices.len(),
            "a texture's indices are a whole number of levels"
        );
        Self {
            width_shift,
            height_shift,
            level_count,
            indices: borrowed(indices),
            palette,
        }
    }

    /// Texels across.
    pub fn width(&self) -> u32 {
        1 << self.width_shift
    }

    /// Texels down.
    pub fn height(&self) -> u32 {
        1 << self.height_shift
    }

    /// The colours that the indices stand for.
    pub fn palette(&self) -> &Palette<'a> {
        &self.palette
    }

    /// How many sizes there are, the full one included.
    pub fn level_count(&self) -> u32 {
        self.level_count
    }

    /// Level 0 is the full size. Past the last level, the last level.
    #[inline]
    pub fn level(&self, level: u32) -> MipLevel<'_> {
        let level = level.min(self.level_count - 1);
        let texels = |level| texels_at(level, self.width_shift, self.height_shift);
        let start: usize = (0..level).map(texels).sum();
        MipLevel {
            width_shift: self.width_shift.saturating_sub(level),
            height_shift: self.height_shift.saturating_sub(level),
            indices: &self.indices[start..][..texels(level)],
        }
    }

    /// The palette index at a texel of the full size. Coordinates wrap.
    #[inline]
    pub fn index(&self, u: i32, v: i32) -> u8 {
        self.level(0).index(u, v)
    }

    /// The colour at a texel of the full size. Coordinates wrap.
    #[inline]
    pub fn rgba(&self, u: i32, v: i32) -> [u8; 4] {
        self.palette.rgba(self.index(u, v))
    }
}

impl<'a> MipLevel<'a> {
    /// Texels across.
    #[inline]
    pub fn width(self) -> u32 {
        1 << self.width_shift
    }

    /// Texels down.
    #[inline]
    pub fn height(self) -> u32 {
        1 << self.height_shift
    }

    /// A texel is at `(v << shift) + u`.
    #[inline]
    pub fn shift(self) -> u32 {
        self.width_shift
    }

    /// The palette indices, in rows from the top.
    #[inline]
    pub fn indices(self) -> &'a [u8] {
        self.indices
    }

    /// The palette index at a texel. Coordinates wrap.
    #[inline]
    pub fn index(self, u: i32, v: i32) -> u8 {
        let u = u as u32 & (self.width() - 1);
        let v = v as u32 & (self.height() - 1);
        self.indices[((v << self.width_shift) + u) as usize]
    }
}
