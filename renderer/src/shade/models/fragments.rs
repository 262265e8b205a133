//! The blocks that show one mesh, and what shading works out for them.

use super::blocks::List;
use super::painted::{BandKeys, Place};
use super::target::KEY;
use crate::simd::*;

/// All planes of a block.
pub(super) type Planes = [List<1>; 4];

/// What a mesh was drawn into. Whoever takes a block leaves its keys as 0.
pub(super) struct Drawn<'a> {
    /// In columns of `stride`, from the `first` column of blocks and pair of rows on.
    pub planes: &'a mut [Planes],
    pub stride: usize,
    pub first: [usize; 2],
}

impl Drawn<'_> {
    #[inline(always)]
    pub fn at(&mut self, [vector, pair]: Place) -> &mut Planes {
        let [column, row] = [
            usize::from(vector) - self.first[0],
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
            let (simd, this, mut count) = (half.wide(), self.reborrowed(), 0);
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
                for vector in left as u16..right as u16 {
                    room[count] = [vector, row];
                    count += usize::from(planes[index][KEY].get(simd, 0).simd_gt(0.0).any_true());
                    index += this.stride;
                }
            }
            places.truncate(count);
        })
    }

    /// Takes the blocks that a band hides.
    #[inline(never)]
    pub fn sift<S: Simd>(&mut self, half: S, band: &BandKeys, places: &mut Vec<Place>) {
        outlined!(half, {
            let (mut this, mut count) = (self.reborrowed(), 0);
            for number in 0..places.len() {
                let place = places[number];
                let keys = &mut this.at(place)[KEY];
                let key = keys.get(half.wide(), 0);
                let shows = key.simd_gt(band.get(half, place).abs());
                keys.set(0, shows.keep(key));
                places[count] = place;
                count += usize::from(shows.any_true());
            }
            places.truncate(count);
        })
    }
}

/// A block on its way through the painter's steps.
#[derive(Default)]
pub(super) struct Fragment {
    /// As in the planes, but no triangle where there is no key.
    pub numbers: List<1>,
    pub keys: List<1>,
    pub weights: List<2>,
    /// In a texture; the logarithm of its texels in a pixel at depth 1; and the cosine at which the eye sees it.
    pub coordinates: List<2>,
    pub densities: List<1>,
    pub cosines: List<1>,
    /// Right, down and ahead.
    pub places: List<3>,
    /// The share of the sun, and how far the unit normal faces up.
    pub sun: List<1>,
    pub up: List<1>,
    /// Only for a mesh with colours of its vertices.
    pub colors: List<3>,
    /// Their channels. For a mesh that lamps shine on, they become unit normals.
    pub normals: List<3>,
    /// Of the colour's texture, and the glow's.
    pub texels: [List<2>; 2],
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

    #[inline(always)]
    pub fn texels<S: Simd>(&self, simd: S, which: usize) -> Texels<S> {
        Texels([
            self.texels[which].get(simd, 0).bitcast(),
            self.texels[which].get(simd, 1).bitcast(),
        ])
    }

    /// Those of its triangles. Spare lanes have any.
    #[inline(always)]
    pub fn indices<S: Simd>(&self, simd: S) -> Words<S> {
        (self.numbers.get(simd, 0).bitcast::<u32>() >> 1) - 1
    }
}
