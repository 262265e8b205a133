//! The water's surface: ripples, the mirror, glints and foam. The march sees it as flat land, and the
//! surface cache holds what comes up through it.

use super::mirror::Mirror;
use super::tile::*;
use super::{Shading, water_plane::Water};
use crate::planar::{Footprints, PlanarPoints};
use crate::simd::*;
use crate::surface::water_depth;

/// The slope that a standard deviation of swell, and of chop, has.
const STEEPNESS: [f32; 2] = [0.014, 0.018];
/// Added to the logarithm of a pixel's footprint, to choose the ripples' level.
const RIPPLE_SOFTNESS: f32 = 0.0;
/// The sky darkens upward: by so much for each unit of slope that faces the eye.
const SHEEN: f32 = 7.0;
/// Foam lies on water up to this many half-opaque depths deep.
const FOAM_DEPTH: f32 = 0.3;
/// Ripples cannot turn a ray to the sun if calm water's has a smaller cosine with it than this.
const NEAR_SUN: f32 = 0.8;
/// The sun's glitter ends at the first slope, or at sea the second; and takes the ripples for so many times as steep as the mirror does.
const STEEPEST_RIPPLE: f32 = 0.26;
const STEEPEST_WAVE: f32 = 0.44;
const GLITTER: f32 = 3.0;

/// Whether any of a tile's texels is under water.
#[inline(always)]
pub(super) fn has_water<S: Simd>(tile: &Tile<S>) -> bool {
    // Depth is in the high half of these words, so the largest has the deepest.
    let mut deepest = tile.texels[0].0[1].bitcast::<u32>();
    for texels in &tile.texels[1..] {
        deepest = deepest.max(texels.0[1].bitcast::<u32>());
    }
    water_depth(Texels([deepest.bitcast(); 2]))
        .simd_gt(0.0)
        .any_true()
}

pub(super) struct WaterStage<S: Simd> {
    /// 1 where a pixel is water, else 0.
    wet: Block<S>,
    /// East and south of the eye.
    offsets: [Block<S>; 2],
    footprints: Footprints<S, TILE_HEIGHT>,
    /// Swell and chop.
    waves: [[Texels<S>; TILE_HEIGHT]; 2],
    directions: [Triple<S>; TILE_HEIGHT],
    /// The ripples' slope to the east and to the south.
    slopes: [[Floats<S>; 2]; TILE_HEIGHT],
    /// The cosine of the angle at which a ray meets them.
    facing: Block<S>,
    /// How much brighter the sky is that they mirror.
    sheen: Block<S>,
    mirrored: [Texels<S>; TILE_HEIGHT],
    places: Places<S, TILE_HEIGHT>,
}

impl<S: Simd> WaterStage<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            wet: block(simd),
            offsets: [block(simd); 2],
            footprints: Footprints::new(simd),
            waves: [[Texels::zero(simd); TILE_HEIGHT]; 2],
            directions: triples(simd),
            slopes: [[splat(simd, 0.0); 2]; TILE_HEIGHT],
            facing: block(simd),
            sheen: block(simd),
            mirrored: [Texels::zero(simd); _],
            places: Places::new(simd),
        }
    }

    /// Lays the surface over the colours of a tile's pixels that are water.
    #[inline(never)]
    pub fn cover(
        &mut self,
        shading: &Shading,
        water: &Water,
        mirror: &Mirror,
        tile: &Tile<S>,
        colors: &mut [Triple<S>; TILE_HEIGHT],
    ) {
        let simd = self.wet[0].simd;
        outlined!(simd, {
            // A texel of water may reach up a cliff, but no water lies more than two pixels above the level.
            let view = shading.view;
            let margin = 2.0 / view.projection.focal as f32;
            let footprint =
                view.detail_bias + RIPPLE_SOFTNESS - view.projection.focal.log2() as f32;
            let corner = glam::vec2(tile.left as f32, tile.top as f32);
            let size = glam::vec2((TILE_WIDTH * tile.column_step) as f32, TILE_HEIGHT as f32);
            let level = water
                .lakes_within([corner, corner + size])
                .next()
                .map_or(water.level.unwrap_or(f32::MIN), |_| f32::MAX);
            for (row, wet) in self.wet.iter_mut().enumerate() {
                let (ahead, up) = (tile.ahead[row], tile.ray(2, row));
                let (east, south) = (tile.offset(0, row), tile.offset(1, row));
                let mut height = tile.length(row).mul_add(-margin, up) * ahead;
                if view.curvature > 0.0 {
                    height = east
                        .mul_add(east, south * south)
                        .mul_add(view.curvature, height);
                }
                let low = height.simd_lt(level);
                *wet = (low & water_depth(tile.texels[row]).simd_gt(0.0)).keep(splat(simd, 1.0));
                (self.offsets[0][row], self.offsets[1][row]) = (east, south);
                // Seen at a low angle, the water is foreshortened.
                self.footprints.log2[row] = (-up)
                    .max(0.04)
                    .min(1.0)
                    .rough_log2()
                    .mul_add(-0.55, ahead.rough_log2() + footprint);
            }
            if !self.footprints.measure(&self.wet) {
                return;
            }
            for ((mapping, origin), samples) in water.waves.iter().zip(&mut self.waves) {
                let points = PlanarPoints {
                    origin: *origin,
                    offsets: self.offsets.each_ref(),
                };
                mapping.sample(
                    points,
                    &self.footprints,
                    &self.wet,
                    samples,
                    &mut self.places,
                );
            }

            let rotations = [0, 1].map(|waves| water.waves[waves].0.rotation * STEEPNESS[waves]);
            let finder = mirror.finder(shading, tile);
            let mut lookups = mirror.lookups(&mut self.places);
            for row in 0..TILE_HEIGHT {
                let scale = 1.0 / tile.length(row);
                let [east, south, up] = each!(axis => tile.ray(axis, row) * scale);
                let (swell, chop) = (
                    self.waves[0][row].slope(rotations[0]),
                    self.waves[1][row].slope(rotations[1]),
                );
                // At a low angle, waves hide their own far sides.
                let strength = up.linear_step(0.1, -0.35);
                let slope = [
                    (swell[0] + chop[0]) * strength,
                    (swell[1] + chop[1]) * strength,
                ];
                let along = slope[0].mul_add(east, slope[1] * south);
                finder.set(
                    &mut lookups,
                    row,
                    [along, slope[1].mul_sub(east, slope[0] * south)],
                );
                (self.directions[row], self.slopes[row]) = ([east, south, up], slope);
                self.sheen[row] = along.mul_add(-SHEEN, 1.0).max(0.0);
                self.facing[row] = (along - up).saturate();
            }
            for (row, mirrored) in self.mirrored.iter_mut().enumerate() {
                *mirrored = lookups.filtered(row);
            }
            for (row, color) in colors.iter_mut().enumerate() {
                let mirrored = self.mirrored[row];
                let mut above = each!(c => mirrored.fixed(c) * mirrored.fixed(c) * self.sheen[row]);
                self.add_glint(shading, row, mirrored, &mut above);
                let (depth, grazing) = (water_depth(tile.texels[row]), 1.0 - self.facing[row]);
                let reflectance = ((grazing * grazing) * (grazing * grazing)).mul_add(0.88, 0.05)
                    * (depth * (1.0 / 0.12)).min(self.wet[row]).max(0.0);
                let below = *color;
                *color = each!(c => below[c].mix(above[c], reflectance).min(2.0 * WHITE));
                if (depth.simd_lt(FOAM_DEPTH) & self.wet[row].simd_gt(0.0)).any_true() {
                    let strength =
                        self.footprints.log2[row].linear_step(water.foamless, water.foamless - 2.0);
                    let foam = self.foam(water, row, depth) * strength;
                    let white = foam_color(shading, below);
                    *color = each!(c => color[c].mix(white[c], foam));
                }
            }
        })
    }

    #[inline(always)]
    fn add_glint(&self, shading: &Shading, row: usize, mirrored: Texels<S>, light: &mut Triple<S>) {
        let ([east, south, up], air) = (self.directions[row], &shading.air);
        if !dot([east, south, -up], air.toward_sun)
            .simd_gt(NEAR_SUN)
            .any_true()
        {
            return;
        }
        // The slope that would mirror the sun here, less the ripples' own. Smaller ripples make up the rest.
        let (slope, to_slope) = (self.slopes[row], 1.0 / (air.toward_sun.z - up).max(0.02));
        let missing = [
            (east - air.toward_sun.x).mul_sub(to_slope, slope[0] * GLITTER),
            (south - air.toward_sun.y).mul_sub(to_slope, slope[1] * GLITTER),
        ];
        let steepest = if shading.view.scene.has_sea {
            STEEPEST_WAVE
        } else {
            STEEPEST_RIPPLE
        };
        let glint = missing[0]
            .mul_add(missing[0], missing[1] * missing[1])
            .linear_step(steepest * steepest, 0.0);
        let glint = (glint * glint) * (glint * glint);
        let glint = glint
            * glint
            * mirrored.channel(3)
            * (2.4 * WHITE * (STEEPEST_RIPPLE / steepest).powi(2));
        *light = each!(c => glint.mul_add(air.sunlight[c], light[c]));
    }

    /// How much of a pixel the lines of foam that run up the shore cover.
    #[inline(always)]
    fn foam(&self, water: &Water, row: usize, depth: Floats<S>) -> Floats<S> {
        let wave = self.waves[0][row]
            .noise(2)
            .mul_add(0.2, depth.mul_add(5.0, water.surf));
        let crest = (wave - wave.floor() - 0.5)
            .abs()
            .mul_add(2.0, self.waves[1][row].noise(2) * 0.2);
        (depth.linear_step(FOAM_DEPTH, 0.0) + crest).linear_step(1.1, 1.9)
            * depth
                .linear_step(FOAM_DEPTH, 0.1)
                .min(depth * 100.0)
                .max(0.0)
            * self.wet[row]
            * 0.6
    }
}

/// Foam in the sun, or darker where the shallows under it show that it is in shadow.
#[inline(always)]
fn foam_color<S: Simd>(shading: &Shading, below: Triple<S>) -> Triple<S> {
    const ALBEDO: f32 = 0.75;
    const SHALLOWS_ALBEDO: f32 = 0.25;
    let air = &shading.air;
    let sunlight = air.sunlight * air.toward_sun.z.max(0.0);
    let light = below[1] * (1.0 / (WHITE * SHALLOWS_ALBEDO));
    let sunlit = light.linear_step(air.skylight.y, air.skylight.y + sunlight.y.max(0.01));
    each!(c => sunlit.mul_add(sunlight[c], air.skylight[c]) * (ALBEDO * WHITE))
}
