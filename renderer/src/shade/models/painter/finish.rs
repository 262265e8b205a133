//! From a surface and the light on it to pixels.

use glam::Vec3;

use super::{Painter, to_world};
use crate::Style;
use crate::air::shoulder;
use crate::shade::models::fragments::Fragments;
use crate::shade::models::lighting::PER_WHITE;
use crate::shade::viewport::transformed;
use crate::simd::*;

/// Roundings for a block's pixels that break up the bands of a slow gradient.
const DITHER: [u32; LANES] = [4, 36, 12, 44, 52, 20, 60, 28];

impl Painter<'_> {
    #[inline(always)]
    pub(super) fn finish<S: Simd>(
        &self,
        simd: S,
        (fragments, is_opaque): (&Fragments, bool),
        painted: [&mut [u32]; 2],
    ) {
        let is_plain = self.lamps.is_empty()
            && !self.draw.sunlight.has_edge()
            && self.lighting.glow == Vec3::ZERO
            && is_opaque
            && self.shading.style != Style::Classic;
        match is_plain {
            true => self.finish_as::<S, true>(simd, fragments, painted),
            false => self.finish_as::<S, false>(simd, fragments, painted),
        }
    }

    #[inline(never)]
    fn finish_as<S: Simd, const IS_PLAIN: bool>(
        &self,
        simd: S,
        fragments: &Fragments,
        [keys, painted]: [&mut [u32]; 2],
    ) {
        outlined!(simd, {
            let (lighting, (to_world, eye)) = (*self.lighting, to_world(self.viewport, self.draw));
            let (has_colors, is_classic) = (
                self.shape.is_some(),
                !IS_PLAIN && self.shading.style == Style::Classic,
            );
            let sunlight = lighting.sunlight
                * if IS_PLAIN {
                    self.draw.sunlight.share
                } else {
                    1.0
                };
            let [has_texture, has_glow_texture] = self.textures.map(|texture| texture.is_some());
            let dither = Words::load_slice(simd, [DITHER; 2].as_flattened()).low_half_twice();
            let rooms = keys
                .chunks_exact_mut(S::LANES)
                .zip(painted.chunks_exact_mut(S::LANES));
            for (vector, (keys, painted)) in fragments.vectors(simd).zip(rooms) {
                let (mut sun, up) = (
                    fragments.sun.get(simd, vector),
                    fragments.up.get(simd, vector),
                );
                let mut light =
                    each!(c => up.mul_add(lighting.ambient_upward[c], lighting.ambient[c]));
                let offset = transformed(to_world, eye, fragments.places.get(simd, vector));
                if !IS_PLAIN {
                    sun = sun * self.draw.sunlight.at(offset);
                }
                if !IS_PLAIN && !self.lamps.is_empty() {
                    let normal =
                        transformed(to_world, Vec3::ZERO, fragments.normals.get(simd, vector));
                    let mut lamplight = [splat(simd, 0.0); 3];
                    for (lamp, place) in &self.lamps {
                        lamp.shine(
                            each!(c => place[c] - offset[c]),
                            Some(normal),
                            &mut lamplight,
                        );
                    }
                    light = each!(c => lamplight[c].mul_add(lighting.color[c], light[c]));
                }
                light = each!(c => sun.mul_add(sunlight[c], light[c]));
                if has_colors {
                    let color = fragments.colors.get(simd, vector);
                    light = each!(c => light[c] * (color[c] * color[c]));
                }
                if has_texture {
                    let texels = fragments.texels(simd, 0, vector);
                    light = each!(c => light[c] * (texels.fixed(c) * texels.fixed(c)));
                }
                if !IS_PLAIN && has_glow_texture {
                    let texels = fragments.texels(simd, 1, vector);
                    light = each!(c => (texels.fixed(c) * texels.fixed(c)).mul_add(lighting.glow[c] * PER_WHITE, light[c]));
                } else if !IS_PLAIN {
                    light = each!(c => light[c] + lighting.glow[c]);
                }

                let haze = fragments
                    .haze
                    .get(simd, if lighting.haze.is_some() { 0 } else { vector });
                let light = each!(c => shoulder(light[c]));
                let encoded = Texels::from_rgb(match is_classic {
                    true => each!(c => light[c].sqrt().mul_add(haze.gain[c], haze.lift[c])),
                    false => each!(c => light[c].mul_add(haze.gain[c], haze.lift[c]).sqrt()),
                });
                let mut pixels = encoded.to_pixels(dither);
                if !IS_PLAIN {
                    let clearness = haze.cover.saturate().mul_add(-255.0, 255.5).to_int();
                    pixels = fragments.shows(simd, vector).keep(pixels | clearness << 24);
                }
                fragments.keys.get(simd, vector).bitcast().store_slice(keys);
                pixels.store_slice(painted);
            }
        })
    }
}
