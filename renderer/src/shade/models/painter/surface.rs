//! What a mesh's pixels show: their places, normals, colours and texels.

use glam::{Mat3, Vec3};

use super::Painter;
use crate::scene::models::mapping::{self, Mapping, WORDS};
use crate::scene::models::{shape::Shape, texture::Mipmaps};
use crate::shade::models::blocks::{ACROSS, BATCH, pixels_of};
use crate::shade::models::fragments::{Drawn, Fragments};
use crate::shade::models::painted::Place;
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
        half: S,
        drawn: &mut Drawn,
        places: &[Place],
        fragments: &mut Fragments,
    ) {
        outlined!(half, {
            let (mut drawn, viewport, fragments) = (drawn.reborrowed(), *self.viewport, fragments);
            let [right, down, _] = viewport.places(pixels_of(half), splat(half, 1.0));
            let steps = [ACROSS as f32, 2.0].map(|pixels| pixels / viewport.focal);
            fragments.blocks = places.len();
            for (number, &place) in (0..BATCH).zip(places) {
                let planes = drawn.at(place);
                let key = Floats::load_array(half, std::mem::take(&mut planes[KEY]));
                let depths = viewport.depths(key);
                let scale = if viewport.parallel.is_some() {
                    splat(half, 1.0)
                } else {
                    depths
                };
                let second = (Floats::load_array(half, planes[WEIGHTS[0]]) * scale).saturate();
                let third = (Floats::load_array(half, planes[WEIGHTS[1]]) * scale)
                    .max(0.0)
                    .min(1.0 - second);
                let triangles = Floats::load_array(half, planes[TRIANGLE]);
                let place = Words::splat(half, u32::from(place[0]) | u32::from(place[1]) << 16);
                fragments.keys.set(number, key);
                fragments
                    .numbers
                    .set(number, key.simd_gt(0.0).keep(triangles));
                fragments.weights[0].set(number, second);
                fragments.weights[1].set(number, third);
                fragments.places.set(
                    number,
                    [
                        to_float(place & 0xFFFF).mul_add(steps[0], right) * scale,
                        to_float(place >> 16).mul_add(steps[1], down) * scale,
                        depths,
                    ],
                );
            }
        })
    }

    /// Finds the colours of the vertices, and the channels of the normals.
    #[inline(never)]
    pub(super) fn read_corners<S: Simd>(&self, simd: S, shape: &Shape, fragments: &mut Fragments) {
        outlined!(simd, {
            let (vectors, fragments) = (fragments.vectors(simd), fragments);
            if shape.is_flat {
                let mut corners = Gathers::<S, BATCH, 2>::new(simd, &shape.corners);
                corners.fill(
                    vectors.end,
                    #[inline(always)]
                    |vector| fragments.indices(simd, vector) * 2,
                );
                for vector in vectors {
                    set_channels(channels_of(corners.pairs(vector)), fragments, vector);
                }
                return;
            }
            let mut corners = Gathers::<S, BATCH, 8>::new(simd, &shape.corners);
            corners.fill(
                vectors.end,
                #[inline(always)]
                |vector| fragments.indices(simd, vector) * 8,
            );
            for vector in vectors {
                let (words, [second, third]) =
                    (corners.eights(vector), fragments.weights(simd, vector));
                let (own, second, third) = (
                    channels_of([words[0], words[1]]),
                    weight_of(second),
                    weight_of(third),
                );
                let changes = each!(part => words[2 + part].bitcast::<u16>().scaled(second) + words[5 + part].bitcast::<u16>().scaled(third));
                set_channels(each!(part => own[part] + changes[part]), fragments, vector);
            }
        })
    }

    /// Finds the coordinates in a texture; and unless the corners tell them, the channels of the normals.
    #[inline(never)]
    pub(super) fn read_mapping<S: Simd>(
        &self,
        simd: S,
        mapping: &Mapping,
        fragments: &mut Fragments,
    ) {
        outlined!(simd, {
            let (fragments, has_normals) = (fragments, self.shape.is_none());
            let footprint = SOFTNESS
                + self.shading.view.detail_bias
                + self.lighting.footprint
                + mapping.least_density;
            let (mut triangles, vectors) = (
                Gathers::<S, BATCH, WORDS>::new(simd, &mapping.words),
                fragments.vectors(simd),
            );
            triangles.fill(
                vectors.end,
                #[inline(always)]
                |vector| fragments.indices(simd, vector) * WORDS as u32,
            );
            for vector in vectors {
                let (words, weights) = (triangles.eights(vector), fragments.weights(simd, vector));
                let [across, down] = mapping::coordinates(&words, weights);
                fragments.coordinates[0].set(vector, across);
                fragments.coordinates[1].set(vector, down);
                fragments
                    .footprints
                    .set(vector, mapping::density(&words, footprint));
                if has_normals {
                    fragments
                        .normals
                        .set(vector, mapping::normals(&words, weights));
                }
            }
        })
    }

    /// From the channels of the normals to how the pixels face the sun, the sky and the eye.
    #[inline(never)]
    pub(super) fn face<S: Simd>(
        &self,
        simd: S,
        (matrix, shift): (Mat3, Vec3),
        fragments: &mut Fragments,
    ) {
        outlined!(simd, {
            let lighting = *self.lighting;
            let (is_parallel, has_lamps) =
                (self.viewport.parallel.is_some(), !self.lamps.is_empty());
            let (has_textures, fragments) = (self.textures.iter().any(Option::is_some), fragments);
            for vector in fragments.vectors(simd) {
                let normal = transformed(matrix, shift, fragments.normals.get(simd, vector));
                let unit = fragments.face(vector, normal, &lighting);
                if has_lamps {
                    fragments.normals.set(vector, each!(c => normal[c] * unit));
                }
                if has_textures {
                    let mut cosine = normal[2];
                    if !is_parallel {
                        let [right, down, _] = fragments.places.get(simd, vector);
                        cosine = normal[0]
                            .mul_add(right, normal[1] * down)
                            .mul_add(fragments.keys.get(simd, vector), cosine);
                    }
                    fragments.cosines.set(vector, cosine * unit);
                }
            }
        })
    }

    /// The same in the mesh's own axes.
    #[inline(never)]
    pub(super) fn face_in_mesh<S: Simd>(&self, simd: S, fragments: &mut Fragments) {
        outlined!(simd, {
            let (lighting, fragments) = (*self.lighting, fragments);
            let has_textures = self.textures.iter().any(Option::is_some);
            for vector in fragments.vectors(simd) {
                let channels = fragments.normals.get(simd, vector);
                let normal = each!(c => channels[c] - FULL_CHANNEL / 2.0);
                let unit = fragments.face(vector, normal, &lighting);
                if has_textures {
                    fragments
                        .cosines
                        .set(vector, dot(normal, lighting.sight) * unit);
                }
            }
        })
    }

    #[inline(never)]
    pub(super) fn read_texels<S: Simd>(
        &self,
        simd: S,
        (which, texture): (usize, &Mipmaps),
        fragments: &mut Fragments,
        room: &mut Places<S, BATCH>,
    ) {
        outlined!(simd, {
            let (sampler, mut lookups, fragments) =
                (texture.sampler(), texture.lookups(room), fragments);
            let (is_parallel, vectors) =
                (self.viewport.parallel.is_some(), fragments.vectors(simd));
            for vector in vectors.clone() {
                let slant = fragments
                    .cosines
                    .get(simd, vector)
                    .abs()
                    .max(0.1)
                    .min(1.0)
                    .rough_log2();
                let mut footprint =
                    slant.mul_add(-SLANT_EXPONENT, fragments.footprints.get(simd, vector));
                if !is_parallel {
                    footprint = footprint + fragments.places.get(simd, vector)[2].rough_log2();
                }
                fragments.footprints.set(vector, footprint);
            }
            for vector in vectors.clone() {
                let coordinates = [
                    fragments.coordinates[0].get(simd, vector),
                    fragments.coordinates[1].get(simd, vector),
                ];
                sampler.set(
                    &mut lookups,
                    vector,
                    coordinates,
                    fragments.footprints.get(simd, vector),
                );
            }
            let [evens, odds] = &mut fragments.texels[which];
            for vector in vectors {
                let Texels([even, odd]) = lookups.filtered(vector);
                evens.set(vector, even.bitcast());
                odds.set(vector, odd.bitcast());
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
fn set_channels<S: Simd>(
    [even, odd, rest]: [Shorts<S>; 3],
    fragments: &mut Fragments,
    vector: usize,
) {
    let (first, last) = (Texels([even, odd]), Texels([rest; 2]));
    fragments
        .colors
        .set(vector, [first.fixed(3), last.fixed(0), last.fixed(2)]);
    fragments.normals.set(vector, each!(c => first.fixed(c)));
}
