//! From a surface and the light on it to pixels.

use glam::Vec3;

use super::{Painter, to_world};
use crate::Style;
use crate::air::shoulder;
use crate::shade::models::fragments::Fragment;
use crate::shade::models::lighting::{Haze, PER_WHITE};
use crate::shade::models::painted::{PaintedBlock, Place};
use crate::shade::{tile::dither, viewport::transformed};
use crate::simd::*;

impl Painter<'_> {
    #[inline(always)]
    pub(super) fn finish<S: Simd>(
        &self,
        half: S,
        batch: (&[Fragment], &[Place]),
        blocks: &mut [PaintedBlock],
    ) {
        let is_plain = self.lamps.is_empty()
            && !self.draw.sunlight.has_edge()
            && self.lighting.glow == Vec3::ZERO
            && self.lighting.haze.is_some_and(|haze| haze.cover >= 1.0)
            && self.shading.style != Style::Classic;
        match is_plain {
            true => self.finish_as::<S, true>(half, batch, blocks),
            false => self.finish_as::<S, false>(half, batch, blocks),
        }
    }

    #[inline(never)]
    fn finish_as<S: Simd, const IS_PLAIN: bool>(
        &self,
        half: S,
        (fragments, places): (&[Fragment], &[Place]),
        blocks: &mut [PaintedBlock],
    ) {
        outlined!(half, {
            let (simd, lighting, (to_world, eye)) = (
                half.wide(),
                *self.lighting,
                to_world(self.viewport, self.draw),
            );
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
            let dithers = [
                Shorts::join([dither(half, 0), dither(half, 1)]),
                Shorts::join([dither(half, 2), dither(half, 3)]),
            ];
            for ((fragment, place), block) in fragments.iter().zip(places).zip(blocks) {
                let (mut sun, up) = (fragment.sun.get(simd, 0), fragment.up.get(simd, 0));
                let mut light =
                    each!(c => up.mul_add(lighting.ambient_upward[c], lighting.ambient[c]));
                let offset = transformed(to_world, eye, fragment.places.all(simd));
                if !IS_PLAIN {
                    sun = sun * self.draw.sunlight.at(offset);
                }
                if !IS_PLAIN && !self.lamps.is_empty() {
                    let normal = transformed(to_world, Vec3::ZERO, fragment.normals.all(simd));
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
                    let color = fragment.colors.all(simd);
                    light = each!(c => light[c] * (color[c] * color[c]));
                }
                if has_texture {
                    let texels = fragment.texels(simd, 0);
                    light = each!(c => light[c] * (texels.fixed(c) * texels.fixed(c)));
                }
                if !IS_PLAIN && has_glow_texture {
                    let texels = fragment.texels(simd, 1);
                    light = each!(c => (texels.fixed(c) * texels.fixed(c)).mul_add(lighting.glow[c] * PER_WHITE, light[c]));
                } else if !IS_PLAIN {
                    light = each!(c => light[c] + lighting.glow[c]);
                }

                let haze = match lighting.haze {
                    Some(haze) => Haze::splat(simd, haze),
                    None if IS_PLAIN => unreachable!(),
                    None => Haze::at(self.shading, offset),
                };
                let light = each!(c => shoulder(light[c]));
                let encoded = Texels::from_rgb(match is_classic {
                    true => each!(c => light[c].sqrt().mul_add(haze.gain[c], haze.lift[c])),
                    false => each!(c => light[c].mul_add(haze.gain[c], haze.lift[c]).sqrt()),
                });
                let mut pixels = encoded.to_pixels(dithers[usize::from(place[1] % 2)]);
                if !IS_PLAIN {
                    let clearness = haze.cover.saturate().mul_add(-255.0, 255.5).to_int();
                    pixels = fragment.shows(simd).keep(pixels | clearness << 24);
                }
                block.keys = fragment.keys;
                block.pixels.set(0, pixels.bitcast());
            }
        })
    }
}
