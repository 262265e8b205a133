//! Water. The march sees it as flat land; here it gets its depth, shore, ripples and mirror.

use glam::Vec3;

use super::clouds::CloudStage;
use super::ground::GroundStage;
use super::sampler::{Texels, sample, slope_of};
use super::tile::*;
use super::{Reflections, Shading, water_plane::Water};
use crate::simd::*;

pub(super) struct WaterStage<S: Simd> {
    /// How much of each pixel is water, 1 where that is any, and how deep it is in half-opaque depths.
    fractions: Block<S>,
    wet: Block<S>,
    depths: Block<S>,
    footprints: Footprints<S>,
    swell: [Texels<S>; VECTORS],
    chop: [Texels<S>; VECTORS],
    /// The ripples' slope along the view and across it.
    slopes: [Block<S>; 2],
    /// The fraction of the light that is mirrored, its direction, and the sky there.
    reflectance: Block<S>,
    directions: [Triple<S>; VECTORS],
    skies: [Triple<S>; VECTORS],
}

/// At this many half-opaque depths, the bed cannot be seen.
const OPAQUE_DEPTH: f32 = 3.5;

impl<S: Simd> WaterStage<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let (block, texels) = (block(simd), [Texels::zero(simd); VECTORS]);
        Self {
            fractions: block,
            wet: block,
            depths: block,
            footprints: Footprints::new(simd),
            swell: texels,
            chop: texels,
            slopes: [block; 2],
            reflectance: block,
            directions: triples(simd),
            skies: triples(simd),
        }
    }

    /// Finds the water among the points and tells whether there is any. Those that it hides are no longer wanted.
    #[inline(never)]
    pub fn find(&mut self, shading: &Shading, water: &Water, points: &mut Points<S>) -> bool {
        let (simd, view) = (points.active[0].simd, shading.view);
        outlined!(simd, {
            let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
            let cell = view.scene.heightmap().cell_size().min_element();
            let level = (points.footprints.range.0 - cell.log2() - 1.0).clamp(0.0, 16.0) as usize;
            let mut any = false;
            for vector in 0..VECTORS {
                let [east, south, up] = each!(axis => points.offsets[axis][vector]);
                let pixel =
                    (east.abs() + south.abs() + up.abs()) * (1.0 / view.projection.focal as f32);
                let low =
                    (up - water.level).simd_lt(pixel * 2.0) & points.active[vector].simd_gt(0.0);
                (self.fractions[vector], self.wet[vector]) = (zero, zero);
                if low.any_true() {
                    let depth = water.level - water.bed.height(view, level, east, south);
                    let wet = low & depth.simd_ge(0.0);
                    self.depths[vector] = (depth * (1.0 / view.half_opaque_depth)).max(0.0);
                    self.fractions[vector] = wet.select((depth / (pixel * 0.15)).saturate(), zero);
                    self.wet[vector] = wet.select(one, zero);
                    let hidden = self.fractions[vector].simd_ge(1.0)
                        & self.depths[vector].simd_ge(OPAQUE_DEPTH);
                    points.active[vector] = hidden.select(zero, points.active[vector]);
                    any |= wet.any_true();
                }
            }
            self.footprints.log2 = points.footprints.log2;
            any && self.footprints.measure(&self.wet)
        })
    }

    /// Ripples the surface, and finds the sky that it mirrors.
    #[inline(never)]
    pub fn reflect(
        &mut self,
        shading: &Shading,
        water: &Water,
        points: &Points<S>,
        directions: &[Triple<S>; VECTORS],
        clouds: &mut CloudStage<S>,
    ) {
        outlined!(self.wet[0].simd, {
            let offsets = [&points.offsets[0], &points.offsets[1]];
            sample(
                &water.swell,
                offsets,
                &self.footprints,
                &self.wet,
                &mut self.swell,
            );
            sample(
                &water.chop,
                offsets,
                &self.footprints,
                &self.wet,
                &mut self.chop,
            );
            let rotations = [
                water.swell.rotation() * 0.014,
                water.chop.rotation() * 0.018,
            ];
            for (vector, &[east, south, up]) in directions.iter().enumerate() {
                let swell = slope_of(self.swell[vector], rotations[0]);
                let chop = slope_of(self.chop[vector], rotations[1]);
                // At a low angle, waves hide their own far sides.
                let strength = (-up).linear_step(-0.1, 0.35) * self.wet[vector];
                let slope = [
                    (swell[0] + chop[0]) * strength,
                    (swell[1] + chop[1]) * strength,
                ];
                let along = slope[0].mul_add(east, slope[1] * south);
                (self.slopes[0][vector], self.slopes[1][vector]) =
                    (along, slope[1].mul_sub(east, slope[0] * south));
                let facing = (along - up).saturate();
                let grazing = (1.0 - facing) * (1.0 - facing);
                self.reflectance[vector] = (grazing * grazing).mul_add(0.88, 0.05);
                let twice = facing * 2.0;
                let mirrored = [
                    east - slope[0] * twice,
                    south - slope[1] * twice,
                    (up + twice).abs(),
                ];
                let scale = 1.0 / length(mirrored);
                self.directions[vector] = each!(c => mirrored[c] * scale);
                self.skies[vector] = shading.air.sky(self.directions[vector]);
            }
            if let Some(layer) = &shading.clouds {
                clouds.composite(
                    layer,
                    &shading.air,
                    &self.directions,
                    &self.wet,
                    false,
                    &mut self.skies,
                );
            }
        })
    }

    /// Lays the water over the ground's colours.
    #[inline(never)]
    pub fn composite(
        &self,
        shading: &Shading,
        water: &Water,
        reflections: &Reflections,
        position: TilePosition,
        ground: &mut GroundStage<S>,
    ) {
        /// How fast each channel of the bed is lost, and the colour that the water has of itself.
        const ABSORPTION: [f32; 3] = [3.2, 0.55, 0.4];
        const SHALLOW: Vec3 = Vec3::new(0.03, 0.17, 0.18);
        const DEEP: Vec3 = Vec3::new(0.006, 0.04, 0.085);
        let air = &shading.air;
        let sunlight = air.sunlight * air.toward_sun.z.max(0.0);
        outlined!(self.wet[0].simd, {
            for (vector, color) in ground.colors.iter_mut().enumerate() {
                if !self.wet[vector].simd_gt(0.0).any_true() {
                    continue;
                }
                let (depth, sunlit) = (self.depths[vector], ground.sunlit[vector]);
                let light = each!(c => sunlit.mul_add(sunlight[c], air.skylight[c]));
                let seen = depth.linear_step(OPAQUE_DEPTH, 0.0);
                let deep = depth.linear_step(0.5, 6.0);
                let below = each!(c => {
                    let bed = seen.simd_gt(0.0).select(color[c] * seen / depth.mul_add(ABSORPTION[c], 1.25), seen);
                    (deep.mul_add(DEEP[c] - SHALLOW[c], SHALLOW[c]) * light[c]).mul_add(1.0 - seen, bed)
                });

                let land = reflections.at(
                    shading.view,
                    position.pixel(vector),
                    [self.slopes[0][vector], self.slopes[1][vector]],
                );
                let (covered, open) = (land.channel(3), 1.0 - land.channel(3));
                let glint = dot(self.directions[vector], air.toward_sun).linear_step(0.992, 1.0);
                let glint = (glint * glint) * (glint * glint);
                let glint = glint * glint * sunlit * 6.0;
                let scale = 1.0 / covered.max(0.01);
                let above = each!(c => glint.mul_add(air.sunlight[c], self.skies[vector][c]).mul_add(open, land.channel(c) * land.channel(c) * scale));

                // Lines of foam run up the shore.
                let wave = self.swell[vector]
                    .noise(2)
                    .mul_add(0.2, depth.mul_add(5.0, water.surf));
                let crest = (wave - wave.floor() - 0.5)
                    .abs()
                    .mul_add(2.0, self.chop[vector].noise(2) * 0.2);
                let foam = (depth.linear_step(0.3, 0.0) + crest).linear_step(1.1, 1.9)
                    * depth.linear_step(0.3, 0.1)
                    * 0.6;

                let reflectance = self.reflectance[vector] * depth.linear_step(-0.05, 0.15);
                let surface =
                    each!(c => below[c].mix(above[c], reflectance).mix(light[c] * 0.75, foam));
                let (fraction, dry) = (self.fractions[vector], self.fractions[vector].simd_le(0.0));
                *color = each!(c => dry.select(color[c], fraction.simd_ge(1.0).select(surface[c], color[c].mix(surface[c], fraction))));
            }
        })
    }
}
