//! The light that points on the land give off.

use super::Shading;
use super::air::Air;
use super::cover::{CoverStage, Form};
use super::sampler::{Draped, Texels, sample};
use super::tile::*;
use crate::scene::light::PLANE_EXPOSURE;
use crate::simd::*;

pub(super) struct GroundStage<'a, S: Simd> {
    shading: &'a Shading<'a>,
    color_map: Option<Draped<'a>>,
    light_map: Option<Draped<'a>>,
    texels: [Texels<S>; VECTORS],
    cover: CoverStage<S>,
    form: Form<S>,
    /// The share of the sun that each point sees.
    pub sunlit: Block<S>,
    /// In linear light.
    pub colors: [Triple<S>; VECTORS],
}

impl<'a, S: Simd> GroundStage<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, shading: &'a Shading<'a>) -> Self {
        Self {
            shading,
            color_map: shading.colors.map(|map| Draped::new(shading.view, map)),
            light_map: shading.light.map(|map| Draped::new(shading.view, map)),
            texels: [Texels::zero(simd); VECTORS],
            cover: CoverStage::new(simd),
            form: Form {
                normals: triples(simd),
                exposure: block(simd),
            },
            sunlit: [splat(simd, 1.0); VECTORS],
            colors: triples(simd),
        }
    }

    /// Reads the form of the ground and the sun on it, for the points that are wanted now.
    #[inline(never)]
    pub fn survey(&mut self, points: &Points<S>) {
        let Some(light_map) = &self.light_map else {
            return;
        };
        if !self.shading.lit && !self.shows_cover(points) {
            return;
        }
        outlined!(points.wanted[0].simd, {
            sample(
                light_map,
                [&points.offsets[0], &points.offsets[1]],
                &points.footprints,
                &points.wanted,
                &mut self.texels,
            );
            for (vector, texels) in self.texels.iter().enumerate() {
                let (east, south) = (
                    texels.unit(0).mul_add(2.0, -1.0),
                    texels.unit(1).mul_add(2.0, -1.0),
                );
                self.form.normals[vector] = [
                    east,
                    south,
                    (1.0 - east.mul_add(east, south * south)).max(0.001).sqrt(),
                ];
                self.form.exposure[vector] = texels.unit(3);
                if self.shading.lit {
                    self.sunlit[vector] = texels.unit(2).eased();
                }
            }
        })
    }

    fn shows_cover(&self, points: &Points<S>) -> bool {
        self.shading.cover.as_ref().is_some_and(|cover| {
            self.color_map.is_none() || points.footprints.range.0 < cover.detail_range().1
        })
    }

    /// Colours and lights the points that are wanted, which must have been surveyed.
    #[inline(never)]
    pub fn shade(&mut self, points: &Points<S>) {
        outlined!(points.wanted[0].simd, {
            let cover = self
                .shading
                .cover
                .as_ref()
                .filter(|_| self.shows_cover(points));
            match (&self.color_map, cover) {
                (None, Some(cover)) => {
                    self.cover
                        .shade(cover, points, &mut self.form, &mut self.colors)
                }
                (None, None) => {}
                (Some(color_map), cover) => {
                    sample(
                        color_map,
                        [&points.offsets[0], &points.offsets[1]],
                        &points.footprints,
                        &points.wanted,
                        &mut self.texels,
                    );
                    if let Some(cover) = cover {
                        let (smooth_normals, (near, far)) =
                            (self.form.normals, cover.detail_range());
                        self.cover
                            .shade(cover, points, &mut self.form, &mut self.colors);
                        for (vector, smooth) in smooth_normals.into_iter().enumerate() {
                            let strength = points.footprints.log2[vector].ramp(far, near);
                            let mut contrast =
                                self.cover.contrast(cover, vector, self.colors[vector]) - 1.0;
                            if !self.shading.lit {
                                // The map has its own light, but none on the bumps.
                                contrast = dot(
                                    each!(c => self.form.normals[vector][c] - smooth[c]),
                                    self.shading.air.toward_sun,
                                )
                                .mul_add(0.6, contrast);
                            }
                            let detail = contrast.mul_add(strength, 1.0);
                            self.colors[vector] = each!(c => self.texels[vector].unit(c) * detail);
                            self.form.normals[vector] =
                                each!(c => smooth[c].mix(self.form.normals[vector][c], strength));
                        }
                    } else {
                        for (color, texels) in self.colors.iter_mut().zip(self.texels) {
                            *color = each!(c => texels.unit(c));
                        }
                    }
                }
            }
            self.light();
        })
    }

    #[inline(always)]
    fn light(&mut self) {
        if !self.shading.lit {
            for color in &mut self.colors {
                *color = each!(c => color[c] * color[c]);
            }
            return;
        }
        let Air {
            toward_sun,
            sunlight,
            skylight,
            ..
        } = self.shading.air;
        // Sunlit land around lights what the sky does not.
        let bounce = sunlight * glam::vec3(0.15, 0.15, 0.11) * toward_sun.z.max(0.1);
        for (vector, color) in self.colors.iter_mut().enumerate() {
            let normal = self.form.normals[vector];
            // One Newton step toward 1 / length is enough for a normal that bumps have barely stretched.
            let scale = normal[0]
                .mul_add(
                    normal[0],
                    normal[1].mul_add(normal[1], normal[2] * normal[2]),
                )
                .mul_add(-0.42, 1.42)
                .max(0.6);
            let sun = (dot(normal, toward_sun) * scale).max(0.0) * self.sunlit[vector];
            let open = (self.form.exposure[vector] * (1.0 / PLANE_EXPOSURE)).min(1.1);
            let sky = (normal[2] * scale).mul_add(0.6, 0.4) * open;
            let around = open - sky;
            *color = each!(c => color[c] * color[c] * sun.mul_add(sunlight[c], sky.mul_add(skylight[c], around * bounce[c])));
            // A soft shoulder keeps the shape of sunlit snow.
            if color[0].max(color[2]).simd_gt(0.6).any_true() {
                *color = each!(c => {
                let over = (color[c] - 0.6).max(0.0).min(0.8);
                (over * over).mul_add(-0.625, color[c].min(1.4))
                });
            }
        }
    }
}
