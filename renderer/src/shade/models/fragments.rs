//! The blocks that show one mesh, and what shading works out for them.

use std::ops::Range;

use super::blocks::{BATCH, Block, List, Triples};
use super::lighting::{Haze, Lighting};
use super::painted::{BandKeys, Place};
use super::target::KEY;
use crate::simd::*;

/// All planes of a block.
pub(super) type Planes = [Block; 4];

/// What a mesh was drawn into. Whoever takes a block leaves its keys as 0.
pub(super) struct Drawn<'a> {
    /// In columns of `stride`, from the `first` column of blocks and pair of rows on.
    pub planes: &'a mut [Planes],
    pub stride: usize,
    pub first: [usize; 2],
}

impl Drawn<'_> {
    #[inline(always)]
    pub fn at(&mut self, [across, pair]: Place) -> &mut Planes {
        let [column, row] = [
            usize::from(across) - self.first[0],
            usize::from(pair) - self.first[1],
        ];
        &mut self.planes[column * self.stride + row]
    }

    #[inline(always)]
    pub fn reborrowed(&mut self) -> Drawn<'_> {
        Drawn {
            planes: self.planes,
            ..*self
        }
    }

    /// Lists the blocks with a key among the `touched` ones.
    #[inline(never)]
    pub fn list<S: Simd>(
        &mut self,
        half: S,
        [[left, right], [top, bottom]]: [[usize; 2]; 2],
        places: &mut Vec<Place>,
    ) {
        outlined!(half, {
            let (this, mut count) = (self.reborrowed(), 0);
            places.resize((left..right).len() * (top..bottom).len(), [0; 2]);
            if places.is_empty() {
                return;
            }
            let (planes, room) = (
                &mut this.planes[(left - this.first[0]) * this.stride..],
                &mut places[..],
            );
            for pair in top..bottom {
                let (mut index, row) = (pair, (this.first[1] + pair) as u16);
                for column in left as u16..right as u16 {
                    room[count] = [column, row];
                    count += usize::from(
                        Floats::load_array(half, planes[index][KEY])
                            .simd_gt(0.0)
                            .any_true(),
                    );
                    index += this.stride;
                }
            }
            places.truncate(count);
        })
    }

    /// Takes the blocks that a band hides.
    #[inline(never)]
    pub fn sift<S: Simd>(&mut self, half: S, band: &mut BandKeys, places: &mut Vec<Place>) {
        outlined!(half, {
            let (mut this, mut count) = (self.reborrowed(), 0);
            let band = BandKeys {
                keys: &mut *band.keys,
                ..*band
            };
            for first in (0..places.len()).step_by(u64::BITS as usize) {
                let mut shown = 0;
                for (bit, &place) in (0..u64::BITS).zip(&places[first..]) {
                    let keys = &mut this.at(place)[KEY];
                    let key = Floats::load_array(half, *keys);
                    let shows = key.simd_gt(band.get(half, place).abs());
                    *keys = shows.keep(key).to_array();
                    shown |= u64::from(shows.any_true()) << bit;
                }
                for bit in set_bits(shown) {
                    (places[count], count) = (places[first + bit], count + 1);
                }
            }
            places.truncate(count);
        })
    }
}

/// A batch of blocks on its way through the painter's steps.
#[derive(Default)]
pub(super) struct Fragments {
    pub blocks: usize,
    /// As in the planes, but no triangle where there is no key.
    pub numbers: List,
    pub keys: List,
    pub weights: [List; 2],
    /// In a texture; the logarithm of its texels in a pixel, at first as if at depth 1 and head-on; and the cosine at which the eye sees it.
    pub coordinates: [List; 2],
    pub footprints: List,
    pub cosines: List,
    /// Right, down and ahead.
    pub places: Triples,
    /// The share of the sun, and how far the unit normal faces up.
    pub sun: List,
    pub up: List,
    /// Their channels. For a mesh that lamps shine on, they become unit normals.
    pub normals: Triples,
    /// Only for a mesh with colours of its vertices.
    pub colors: Triples,
    /// Of the colour's texture, and the glow's.
    pub texels: [[List; 2]; 2],
    /// If it is the same all over the mesh, only the first vector has it.
    pub haze: Haze<List>,
}

impl Fragments {
    /// Those that hold its blocks. The last may have lanes left from an earlier batch.
    #[inline(always)]
    pub fn vectors<S: Simd>(&self, _: S) -> Range<usize> {
        0..self.blocks.min(BATCH).div_ceil(S::LANES / LANES)
    }

    /// A bit for each vector that has any sun.
    #[inline(always)]
    pub fn sunlit<S: Simd>(&self, simd: S) -> u64 {
        let mut bits = 0;
        for vector in self.vectors(simd).rev() {
            bits = 2 * bits + u64::from(self.sun.get(simd, vector).simd_gt(0.0).any_true());
        }
        bits
    }

    /// For normals of any length, in the axes of the `lighting`. Gives the factors that make them the unit normals of the sides
    /// that show.
    #[inline(always)]
    pub fn face<S: Simd>(
        &mut self,
        vector: usize,
        normal: Triple<S>,
        lighting: &Lighting,
    ) -> Floats<S> {
        let simd = normal[0].simd;
        let side = self.numbers.get(simd, vector).bitcast::<u32>() << 31;
        let unit = (1.0 / length(normal).max(1e-6)).with_sign_of(side.bitcast());
        let sun = (dot(normal, lighting.toward_sun) * unit).max(0.0);
        self.sun.set(vector, self.shows(simd, vector).keep(sun));
        self.up.set(vector, dot(normal, lighting.up) * unit);
        unit
    }

    #[inline(always)]
    pub fn shows<S: Simd>(&self, simd: S, vector: usize) -> Mask<S> {
        self.keys.get(simd, vector).simd_gt(0.0)
    }

    #[inline(always)]
    pub fn weights<S: Simd>(&self, simd: S, vector: usize) -> [Floats<S>; 2] {
        [
            self.weights[0].get(simd, vector),
            self.weights[1].get(simd, vector),
        ]
    }

    #[inline(always)]
    pub fn texels<S: Simd>(&self, simd: S, which: usize, vector: usize) -> Texels<S> {
        let [even, odd] = &self.texels[which];
        Texels([
            even.get(simd, vector).bitcast(),
            odd.get(simd, vector).bitcast(),
        ])
    }

    /// Those of its triangles. Spare lanes have any.
    #[inline(always)]
    pub fn indices<S: Simd>(&self, simd: S, vector: usize) -> Words<S> {
        (self.numbers.get(simd, vector).bitcast::<u32>() >> 1) - 1
    }
}
