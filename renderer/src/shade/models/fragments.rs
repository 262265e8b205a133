//! The blocks that show one mesh, and what shading works out for them.

use super::blocks::{BATCH, List};
use super::target::PAIRS_AT_ONCE;
use crate::shade::canvas::{load_block, store_block};
use crate::shade::tile::{BAND, dither};
use crate::simd::*;

/// All planes of a block, and how many of those a column of a band has.
pub(super) type Planes = [List<1>; 4];
pub(super) const STRIDE: usize = BAND / 2 + PAIRS_AT_ONCE - 1;

pub(super) type Fragments = [Fragment; BATCH];

#[derive(Default)]
pub(super) struct Fragment {
    /// Its first column and its first row in the band, and where its planes are.
    pub corner: [u16; 2],
    pub planes: u32,
    /// As in the planes, but no triangle where something hides it.
    pub numbers: List<1>,
    pub weights: List<2>,
    /// In a texture, and later the texels there; and the logarithm of the texels in a pixel.
    pub coordinates: List<2>,
    pub footprints: List<1>,
    /// Right, down and ahead; at first only the key, in the last.
    pub places: List<3>,
    /// The unit normal; the colour, and later the light that it sends; and the share of the sun.
    pub normals: List<3>,
    pub colors: List<3>,
    pub sun: List<1>,
}

impl List<3> {
    #[inline(always)]
    pub fn all<S: Simd>(&self, simd: S) -> Triple<S> {
        each!(part => self.get(simd, part))
    }

    #[inline(always)]
    pub fn set_all<S: Simd>(&mut self, parts: Triple<S>) {
        let _ = each!(part => self.set(part, parts[part]));
    }
}

impl Fragment {
    #[inline(always)]
    pub fn shows<S: Simd>(&self, simd: S) -> Mask<S> {
        self.numbers.get(simd, 0).bitcast::<u32>().simd_eq(0).not()
    }

    /// Those of its triangles. Spare lanes have any.
    #[inline(always)]
    pub fn indices<S: Simd>(&self, simd: S) -> Words<S> {
        (self.numbers.get(simd, 0).bitcast::<u32>() >> 1) - 1
    }

    /// Puts colours in their place. Without a `cover` they hide all that is there.
    #[inline(always)]
    pub fn write<S: Simd>(
        &self,
        simd: S,
        (mut drawn, cover): (Texels<S::Wide>, Option<Floats<S::Wide>>),
        (pixels, stride): (&mut [u32], usize),
        dithers: &[Shorts<S::Wide>; 2],
    ) {
        let [column, row] = self.corner.map(usize::from);
        let pixels = &mut pixels[row * stride + column..];
        let behind = load_block(simd, pixels, stride);
        if let Some(cover) = cover {
            drawn = Texels::from_pixels(behind).mix(drawn, weight_of(cover));
        }
        let drawn = drawn.to_pixels(dithers[row / 2 % 2]);
        let shown = self.shows(simd.wide()).select(drawn & !OPAQUE, behind);
        store_block(simd, shown, pixels, stride);
    }
}

/// For the even pairs of rows, and the odd ones.
#[inline(always)]
pub(super) fn dithers<S: Simd>(simd: S) -> [Shorts<S::Wide>; 2] {
    [
        Shorts::join([dither(simd, 0), dither(simd, 1)]),
        Shorts::join([dither(simd, 2), dither(simd, 3)]),
    ]
}
