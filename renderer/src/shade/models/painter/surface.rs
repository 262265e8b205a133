//! What a mesh's pixels show: their places, normals, colours and texels.

use super::Painter;
use crate::scene::models::mapping::{self, Mapping, WORDS};
use crate::scene::models::{shape::Shape, texture::Mipmaps};
use crate::shade::models::blocks::{BATCH, pixels_of};
use crate::shade::models::fragments::{Drawn, Fragment};
use crate::shade::models::lighting::Lighting;
use crate::shade::models::painted::{PaintedBlock, Place};
use crate::shade::models::target::{KEY, TRIANGLE, WEIGHTS};
use crate::shade::viewport::transformed;
use crate::simd::*;

/// Added to the logarithm of a pixel's footprint, to choose a texture's level. A slant counts by this power.
const SOFTNESS: f32 = 0.4;
const SLANT_EXPONENT: f32 = 0.6;

impl Painter<'_> {
    /// Finds the places and the weights.
    #[inline(never)]
    pub(super) fn take<S: Simd>(
        &self,
        simd: S,
        drawn: &mut Drawn,
        places: &[Place],
        fragments: &mut [Fragment],
    ) {
        outlined!(simd, {
            let (mut drawn, viewport) = (drawn.reborrowed(), *self.viewport);
            for (fragment, &place) in fragments.iter_mut().zip(places) {
                let planes = drawn.at(place);
                let key = std::mem::take(&mut planes[KEY]).get(simd, 0);
                let depths = viewport.depths(key);
                let scale = if viewport.parallel.is_some() {
                    splat(simd, 1.0)
                } else {
                    depths
                };
                let second = (planes[WEIGHTS[0]].get(simd, 0) * scale).saturate();
                let third = (planes[WEIGHTS[1]].get(simd, 0) * scale)
                    .max(0.0)
                    .min(1.0 - second);
                let pixels = pixels_of(
                    simd,
                    [usize::from(place[0]) * LANES, 2 * usize::from(place[1])],
                );
                fragment.keys.set(0, key);
                fragment
                    .numbers
                    .set(0, key.simd_gt(0.0).keep(planes[TRIANGLE].get(simd, 0)));
                fragment.weights.set(0, second);
                fragment.weights.set(1, third);
                fragment.places.set_all(viewport.places(pixels, depths));
            }
        })
    }

    /// Finds the colours of the vertices, and the channels of the normals.
    #[inline(never)]
    pub(super) fn read_corners<S: Simd>(&self, simd: S, shape: &Shape, fragments: &mut [Fragment]) {
        outlined!(simd, {
            let fragments = fragments;
            if shape.is_flat {
                let mut corners = Gathers::<S, BATCH, 2>::new(simd, &shape.corners);
                for fragment in &*fragments {
                    corners.push(fragment.indices(simd) * 2);
                }
                for (number, fragment) in fragments.iter_mut().enumerate() {
                    set_channels(channels_of(corners.pairs(number)), fragment);
                }
                return;
            }
            let mut corners = Gathers::<S, BATCH, 8>::new(simd, &shape.corners);
            for fragment in &*fragments {
                corners.push(fragment.indices(simd) * 8);
            }
            for (number, fragment) in fragments.iter_mut().enumerate() {
                let words = corners.eights(number);
                let (own, second, third) = (
                    channels_of([words[0], words[1]]),
                    weight_of(fragment.weights.get(simd, 0)),
                    weight_of(fragment.weights.get(simd, 1)),
                );
                let changes = each!(part => words[2 + part].bitcast::<u16>().scaled(second) + words[5 + part].bitcast::<u16>().scaled(third));
                set_channels(each!(part => own[part] + changes[part]), fragment);
            }
        })
    }

    /// Finds the coordinates in a texture; and unless the corners tell them, the channels of the normals.
    #[inline(never)]
    pub(super) fn read_mapping<S: Simd>(
        &self,
        simd: S,
        mapping: &Mapping,
        fragments: &mut [Fragment],
    ) {
        outlined!(simd, {
            let (fragments, units, has_normals) = (fragments, mapping.units, self.shape.is_none());
            let footprint = SOFTNESS + self.shading.view.detail_bias + self.lighting.footprint;
            let mut triangles = Gathers::<S, BATCH, WORDS>::new(simd, &mapping.words);
            for fragment in &*fragments {
                triangles.push(fragment.indices(simd) * WORDS as u32);
            }
            for (number, fragment) in fragments.iter_mut().enumerate() {
                let (words, weights) = (
                    triangles.eights(number),
                    [fragment.weights.get(simd, 0), fragment.weights.get(simd, 1)],
                );
                let [across, down] = units.coordinates(&words, weights);
                fragment.coordinates.set(0, across);
                fragment.coordinates.set(1, down);
                fragment.densities.set(0, units.density(&words, footprint));
                if has_normals {
                    fragment.normals.set_all(mapping::normals(&words, weights));
                }
            }
        })
    }

    /// From the channels of the normals to how the pixels face the sun, the sky and the eye.
    #[inline(never)]
    pub(super) fn face<S: Simd>(
        &self,
        simd: S,
        fragments: &mut [Fragment],
        blocks: &[PaintedBlock],
    ) {
        outlined!(simd, {
            let Lighting {
                for_normals: (matrix, shift),
                toward_sun,
                up,
                ..
            } = *self.lighting;
            let (is_parallel, has_lamps) =
                (self.viewport.parallel.is_some(), !self.lamps.is_empty());
            let has_textures = self.textures.iter().any(Option::is_some);
            for (fragment, block) in fragments.iter_mut().zip(blocks) {
                block.prefetch();
                let normal = transformed(matrix, shift, fragment.normals.all(simd));
                let side = fragment.numbers.get(simd, 0).bitcast::<u32>() << 31;
                let unit = (1.0 / length(normal).max(1e-6)).with_sign_of(side.bitcast());
                fragment.sun.set(
                    0,
                    fragment
                        .shows(simd)
                        .keep((dot(normal, toward_sun) * unit).max(0.0)),
                );
                fragment.up.set(0, dot(normal, up) * unit);
                if has_lamps {
                    fragment.normals.set_all(each!(c => normal[c] * unit));
                }
                if has_textures {
                    let mut cosine = normal[2];
                    if !is_parallel {
                        let [right, down, _] = fragment.places.all(simd);
                        cosine = normal[0]
                            .mul_add(right, normal[1] * down)
                            .mul_add(fragment.keys.get(simd, 0), cosine);
                    }
                    fragment.cosines.set(0, cosine * unit);
                }
            }
        })
    }

    #[inline(never)]
    pub(super) fn read_texels<S: Simd>(
        &self,
        simd: S,
        (which, texture): (usize, &Mipmaps),
        fragments: &mut [Fragment],
        room: &mut Places<S, BATCH>,
    ) {
        outlined!(simd, {
            let (sampler, mut lookups, fragments) =
                (texture.sampler(), texture.lookups(room), fragments);
            let is_parallel = self.viewport.parallel.is_some();
            for (number, fragment) in fragments.iter().enumerate() {
                let coordinates = [
                    fragment.coordinates.get(simd, 0),
                    fragment.coordinates.get(simd, 1),
                ];
                let slant = fragment
                    .cosines
                    .get(simd, 0)
                    .abs()
                    .max(0.1)
                    .min(1.0)
                    .rough_log2();
                let mut footprint = slant.mul_add(-SLANT_EXPONENT, fragment.densities.get(simd, 0));
                if !is_parallel {
                    footprint = footprint + fragment.places.get(simd, 2).rough_log2();
                }
                sampler.set(&mut lookups, number, coordinates, footprint);
            }
            for (number, fragment) in fragments.iter_mut().enumerate() {
                let Texels([even, odd]) = lookups.filtered(number);
                fragment.texels[which].set(0, even.bitcast());
                fragment.texels[which].set(1, odd.bitcast());
            }
        })
    }
}

/// Those of a triangle's first corner, as [`Shape::corners`] has them.
#[inline(always)]
fn channels_of<S: Simd>([bytes, halves]: [Words<S>; 2]) -> [Shorts<S>; 3] {
    let Texels([even, odd]) = Texels::from_pixels(bytes);
    [even, odd, halves.bitcast()]
}

#[inline(always)]
fn set_channels<S: Simd>([even, odd, rest]: [Shorts<S>; 3], fragment: &mut Fragment) {
    let (first, last) = (Texels([even, odd]), Texels([rest; 2]));
    fragment
        .colors
        .set_all([first.fixed(3), last.fixed(0), last.fixed(2)]);
    fragment.normals.set_all(each!(c => first.fixed(c)));
}
