//! The light that points on the land give off.

use super::Shading;
use super::materials::{MaterialStage, Surface};
use super::sampler::{Draped, Texels, sample};
use super::tile::*;
use crate::air::Air;
use crate::scene::light::PLANE_EXPOSURE;
use crate::simd::*;

pub(super) struct GroundStage<'a, S: Simd> {
    shading: &'a Shading<'a>,
    color_map: Option<Draped<'a>>,
    light_map: Option<Draped<'a>>,
    texels: [Texels<S>; VECTORS],
    materials: MaterialStage<S>,
    surface: Surface<S>,
    /// The fraction of the sun that each point sees.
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
            materials: MaterialStage::new(simd),
            surface: Surface {
                normals: triples(simd),
                exposure: block(simd),
            },
            sunlit: [splat(simd, 1.0); VECTORS],
            colors: triples(simd),
        }
    }

    /// Reads the form of the ground and the sun on it, for the points that are wanted now.
    #[inline(never)]
    pub fn sample_light_map(&mut self, points: &Points<S>) {
        let Some(light_map) = &self.light_map else {
            return;
        };
        if !self.shading.lit && !self.shows_materials(points) {
            return;
        }
        outlined!(points.active[0].simd, {
            sample(
                light_map,
                [&points.offsets[0], &points.offsets[1]],
                &points.footprints,
                &points.active,
                &mut self.texels,
            );
            for (vector, texels) in self.texels.iter().enumerate() {
                let east = texels.channel(0).mul_add(2.0, -1.0);
                let south = texels.channel(1).mul_add(2.0, -1.0);
                self.surface.normals[vector] = [
                    east,
                    south,
                    (1.0 - east.mul_add(east, south * south)).max(0.001).sqrt(),
                ];
                self.surface.exposure[vector] = texels.channel(3);
                if self.shading.lit {
                    self.sunlit[vector] = texels.channel(2).smoothstep();
                }
            }
        })
    }

    fn shows_materials(&self, points: &Points<S>) -> bool {
        self.shading.materials.as_ref().is_some_and(|materials| {
            self.color_map.is_none() || points.footprints.range.0 < materials.detail_range().1
        })
    }

    /// Colours and lights the points that are wanted, which must have had their light map sampled.
    #[inline(never)]
    pub fn shade(&mut self, points: &Points<S>) {
        outlined!(points.active[0].simd, {
            let materials = self
                .shading
                .materials
                .as_ref()
                .filter(|_| self.shows_materials(points));
            match (&self.color_map, materials) {
                (None, Some(materials)) => {
                    self.materials
                        .shade(materials, points, &mut self.surface, &mut self.colors)
                }
                (None, None) => {}
                (Some(color_map), materials) => {
                    sample(
                        color_map,
                        [&points.offsets[0], &points.offsets[1]],
                        &points.footprints,
                        &points.active,
                        &mut self.texels,
                    );
                    if let Some(materials) = materials {
                        let (smooth_normals, (near, far)) =
                            (self.surface.normals, materials.detail_range());
                        self.materials.shade(
                            materials,
                            points,
                            &mut self.surface,
                            &mut self.colors,
                        );
                        for (vector, smooth) in smooth_normals.into_iter().enumerate() {
                            let strength = points.footprints.log2[vector].linear_step(far, near);
                            let mut contrast =
                                self.materials
                                    .contrast(materials, vector, self.colors[vector])
                                    - 1.0;
                            if !self.shading.lit {
                                // The map has its own light, but none on the bumps.
                                contrast = dot(
                                    each!(c => self.surface.normals[vector][c] - smooth[c]),
                                    self.shading.air.toward_sun,
                                )
                                .mul_add(0.6, contrast);
                            }
                            let detail = contrast.mul_add(strength, 1.0);
                            self.colors[vector] =
                                each!(c => self.texels[vector].channel(c) * detail);
                            self.surface.normals[vector] = each!(c => smooth[c].mix(self.surface.normals[vector][c], strength));
                        }
                    } else {
                        for (color, texels) in self.colors.iter_mut().zip(self.texels) {
                            *color = each!(c => texels.channel(c));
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
            let normal = self.surface.normals[vector];
            // One Newton step toward 1 / length is enough for a normal that bumps have barely stretched.
            let scale = normal[0]
                .mul_add(
                    normal[0],
                    normal[1].mul_add(normal[1], normal[2] * normal[2]),
                )
                .mul_add(-0.42, 1.42)
                .max(0.6);
            let sun = (dot(normal, toward_sun) * scale).max(0.0) * self.sunlit[vector];
            let open = (self.surface.exposure[vector] * (1.0 / PLANE_EXPOSURE)).min(1.1);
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
