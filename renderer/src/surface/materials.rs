//! Texture splatting for a batch of texels: the blended colour of the materials, and the bumps on them.
//!
//! One noise texture is mapped at two sizes, coarse and fine. Its channels 0 and 1 are a slope, which is
//! used as a bump map. Channel 2 roughens the borders between materials. Channel 3 warps the positions at
//! which the other textures are read, which hides their repeats. Steep ground is mapped from its side.
//!
//! The materials' mean colours are blended, but a texel takes its detail from one texture on one plane: that
//! of its main material. So it needs one lookup however many materials meet there.

use glam::{DVec2, DVec3, Vec3};

use super::glaciers::{self, wave};
use super::grid::{BATCH, Batch};
use super::ground::{Ground, overpaint};
use super::material_set::{MaterialSet, PLANE_LEVELS};
use super::material_weights::*;
use crate::planar::{PlanarChoice, PlanarLevel};
use crate::scene::light::shelter;
use crate::simd::*;

/// The upward part of the normal below which the side planes take over: a slope of 53 degrees.
const SIDE_PLANES: f32 = 0.595;
/// How far a deviation of noise moves the borders between planes, which hides them.
const PLANE_NOISE: f32 = 0.03;
/// The coarse noise moves so far east and south per unit of altitude, which also hides its repeats.
const COARSE_NOISE_SHEAR: [f32; 2] = [0.3, -0.2];
/// How far a standard deviation of noise warps a position east, south and up, in units of the texture size.
const WARP: [f32; 3] = [0.05, 0.07, 0.07];
/// The coarse noise is mapped from above only, so on cliffs it fades: between these upward parts of the normal.
const BORDER_NOISE_FADE: [f32; 2] = [0.2, 0.5];
const BUMP_FADE: [f32; 2] = [0.2, 0.55];
/// The strength on borders of the fine noise and the close one, where the coarse has 1.
const FINE_BORDER_NOISE: [f32; 2] = [0.45, 0.5];

/// How far a deviation of slope tilts the normal: on all ground, and what forest and rock add to that.
const BUMP: f32 = 0.05;
const FOREST_BUMP: f32 = 0.1;
const ROCK_BUMP: f32 = 0.2;
/// The same for the normal that chooses materials. It cuts ledges into patches that would otherwise be round.
const LEDGE_BUMP: f32 = 0.04;
/// How much brighter a deviation of border noise makes all but snow.
const MOTTLING: f32 = 0.045;
/// Exposed ground is drier: by so much for each deviation of shelter, and within these limits.
const DRYNESS_PER_SHELTER: f32 = -0.75;
const DRYNESS_LIMITS: [f32; 2] = [-1.0, 2.0];
/// The part of its tint that rock gets.
const ROCK_DRY_TINT: f32 = 0.15;
/// How much of the textures' own contrast is left from close by, where they are blurred.
const CLOSE_CONTRAST: f32 = 0.55;
/// Strata are so many texture sizes thick, tint red, green and blue by so much, and bend with the border noise.
const STRATA: [f32; 3] = [1.37, 0.43, 0.117];
const STRATA_TINT: [f32; 3] = [0.1, 0.15, 0.19];

/// The materials as they lie on one page, and working memory for a batch.
pub(super) struct MaterialStage<'a, S: Simd> {
    set: &'a MaterialSet<'a>,
    altitude: f32,
    /// Its width.
    texel: f32,
    coarse_level: PlanarLevel,
    /// For each octave: the levels of its noise and their strength, if texels are fine enough; and those of its textures.
    fine_levels: [Option<(PlanarChoice<S>, f32)>; 2],
    texture_levels: [Option<PlanarChoice<S>>; 2],
    /// The mean red, green and blue of each of the textures.
    means: Triple<S>,
    /// Where textures are read: east, south and up from the origin.
    warped: [Triple<S>; BATCH],
    /// The number of each texel's plane.
    planes: [Words<S>; BATCH],
    /// What the bumps add to a normal, for a tilt of 1.
    bumps: [Triple<S>; BATCH],
    /// What they add to its upward part, for choosing materials.
    ledges: Batch<S>,
    border_noise: Batch<S>,
    weights: [[Floats<S>; 5]; BATCH],
    ice: Batch<S>,
    /// The main material's weight, with its texture's number in the low three bits.
    textures: [Words<S>; BATCH],
    texels: [Texels<S>; BATCH],
    places: Places<S, BATCH>,
}

impl<'a, S: Simd> MaterialStage<'a, S> {
    /// `footprint` is the base-2 logarithm of a texel's width.
    #[inline(always)]
    pub fn new(simd: S, set: &'a MaterialSet<'a>, origin: DVec3, footprint: f32) -> Self {
        let sheared = origin.truncate() + DVec2::from(COARSE_NOISE_SHEAR.map(f64::from)) * origin.z;
        let coarse_level = set.coarse_noise.level(
            set.coarse_noise.level_at(footprint + PLANE_LEVELS[0]),
            sheared,
        );
        let (mut means, zero) = ([[0.0; WIDE]; 3], splat(simd, 0.0));
        for (channel, means) in means.iter_mut().enumerate() {
            *means = std::array::from_fn(|lane| set.means[(lane % LANES).min(ROCK)][channel]);
        }
        let [usual, close] = &set.octaves;
        let (fine_levels, mut texture_levels) = (
            [
                usual.noise_on(simd, origin, footprint),
                close.noise_on(simd, origin, footprint),
            ],
            [Some(usual.textures_on(simd, origin, footprint)), None],
        );
        if fine_levels[1].is_some() {
            texture_levels[1] = Some(close.textures_on(simd, origin, footprint));
        }
        Self {
            set,
            altitude: origin.z as f32,
            texel: footprint.exp2(),
            coarse_level,
            fine_levels,
            texture_levels,
            means: each!(c => Floats::load_slice(simd, &means[c])),
            warped: [[zero; 3]; _],
            planes: [zero.bitcast(); _],
            bumps: [[zero; 3]; _],
            ledges: [zero; _],
            border_noise: [zero; _],
            weights: [[zero; 5]; _],
            ice: [zero; _],
            textures: [zero.bitcast(); _],
            texels: [Texels::zero(simd); _],
            places: Places::new(simd),
        }
    }

    /// Writes each texel's unlit, encoded colour, and adds bumps to its normal without normalising it.
    #[inline(never)]
    pub fn shade(&mut self, ground: &mut Ground<S>, colors: &mut [Triple<S>; BATCH]) {
        outlined!(self.means[0].simd, {
            self.choose_materials(ground);
            self.sample_textures(0);
            self.bump_and_tint(ground, colors);
            if let Some((_, strength)) = self.fine_levels[1] {
                self.sample_textures(1);
                self.add_close_textures(strength, colors);
            }
            if ground.hollows.is_some() {
                for (color, &ice) in colors.iter_mut().zip(&self.ice) {
                    *color = glaciers::tinted(*color, ice);
                }
            }
            if self.set.strata > 0.0 {
                self.add_strata(ground, colors);
            }
        })
    }

    /// The noise on the borders of a vector that has been shaded.
    #[inline(always)]
    pub fn noise(&self, vector: usize) -> Floats<S> {
        self.border_noise[vector]
    }

    /// A material's share of each point, and the noise on its borders.
    #[inline(never)]
    pub fn survey(
        &mut self,
        ground: &Ground<S>,
        material: usize,
        shares: &mut [[Floats<S>; 2]; BATCH],
    ) {
        outlined!(self.means[0].simd, {
            self.choose_materials(ground);
            for (vector, shares) in shares.iter_mut().enumerate() {
                *shares = [self.weights[vector][material], self.border_noise[vector]];
            }
        })
    }

    #[inline(never)]
    fn choose_materials(&mut self, ground: &Ground<S>) {
        outlined!(self.means[0].simd, {
            self.sample_coarse_noise(ground);
            for octave in 0..2 {
                self.sample_fine_noise(octave);
            }
            self.weigh_materials(ground);
        })
    }

    /// Gives a colour map's colours the materials' contrast, and their bumps. A map with its own light has
    /// none on the bumps, so those are lit from `toward_sun`.
    #[inline(always)]
    pub fn add_detail(
        &mut self,
        strength: f32,
        toward_sun: Option<Vec3>,
        ground: &mut Ground<S>,
        colors: &mut [Triple<S>; BATCH],
    ) {
        let (smooth, mut textured) = (ground.normals, *colors);
        self.shade(ground, &mut textured);
        for (vector, textured) in textured.into_iter().enumerate() {
            let mut contrast = self.grain(vector, textured) - 1.0;
            let bump = each!(c => ground.normals[vector][c] - smooth[vector][c]);
            if let Some(toward_sun) = toward_sun {
                contrast = dot(bump, toward_sun).mul_add(0.6, contrast);
            }
            colors[vector] = each!(c => colors[vector][c] * contrast.mul_add(strength, 1.0));
            ground.normals[vector] = each!(c => bump[c].mul_add(strength, smooth[vector][c]));
        }
    }

    /// How many times as bright as its materials' mean the colour is that a vector has been shaded with.
    #[inline(always)]
    pub fn grain(&self, vector: usize, [red, green, blue]: Triple<S>) -> Floats<S> {
        /// Keeps a black texture from dividing by zero.
        const BLACK: f32 = 0.01;
        let mean = self.mean_color(vector);
        (red + green + blue + BLACK)
            / (mean[0] + mean[1] + mean[2]).mul_add(1.0 / FULL_CHANNEL, BLACK)
    }

    /// The number of its main material.
    #[inline(always)]
    pub fn main_material(&self, vector: usize) -> Words<S> {
        (self.textures[vector] & 7).min(ROCK as u32)
    }

    /// Also warps the positions by it, and chooses the planes.
    #[inline(always)]
    fn sample_coarse_noise(&mut self, ground: &Ground<S>) {
        let (mapping, level, [east, south, up]) =
            (&self.set.coarse_noise, self.coarse_level, &ground.offsets);
        let mut lookups = Lookups::new(
            &mapping.tiling.texels,
            mapping.tiling.stride,
            &mut self.places,
        );
        for vector in 0..BATCH {
            let sheared = [
                up[vector].mul_add(COARSE_NOISE_SHEAR[0], east[vector]),
                up[vector].mul_add(COARSE_NOISE_SHEAR[1], south[vector]),
            ];
            level.set(&mut lookups, vector, sheared, mapping.tiling.stride);
        }
        for (vector, texels) in self.texels.iter_mut().enumerate() {
            *texels = lookups.filtered(vector);
        }

        let (rotation, size) = (mapping.rotation, self.set.texture_size);
        for (vector, noise) in self.texels.iter().enumerate() {
            let ([east, south, up], simd) = (ground.normals[vector], self.means[0].simd);
            let (slope, border, warp) = (noise.slope(rotation), noise.noise(2), noise.noise(3));
            self.warped[vector] =
                each!(axis => warp.mul_add(WARP[axis] * size, ground.offsets[axis][vector]));
            let faces_east = border.mul_add(PLANE_NOISE, east.abs()).simd_gt(south.abs());
            let side = Words::splat(simd, 2) + faces_east.bitcast::<u32>();
            self.planes[vector] = border
                .mul_add(PLANE_NOISE, up)
                .simd_lt(SIDE_PLANES)
                .keep(side);
            self.border_noise[vector] =
                border * up.linear_step(BORDER_NOISE_FADE[0], BORDER_NOISE_FADE[1]);
            self.ledges[vector] = east.mul_add(slope[0], south * slope[1]) * LEDGE_BUMP;
            let fade = up.linear_step(BUMP_FADE[0], BUMP_FADE[1]);
            self.bumps[vector] = [slope[0] * fade, slope[1] * fade, splat(simd, 0.0)];
        }
    }

    #[inline(always)]
    fn sample_fine_noise(&mut self, octave: usize) {
        let Some((levels, strength)) = &self.fine_levels[octave] else {
            return;
        };
        let tiling = self.set.coarse_noise.tiling;
        let mut lookups = Lookups::new(&tiling.texels, tiling.stride, &mut self.places);
        for (vector, &planes) in self.planes.iter().enumerate() {
            levels.set(
                &mut lookups,
                vector,
                planes,
                in_planes(self.warped[vector], planes),
                tiling.stride,
            );
        }
        for (vector, texels) in self.texels.iter_mut().enumerate() {
            *texels = lookups.filtered(vector);
        }
        for (vector, noise) in self.texels.iter().enumerate() {
            self.border_noise[vector] = noise.noise(2).mul_add(
                strength * FINE_BORDER_NOISE[octave],
                self.border_noise[vector],
            );
            // The texture's u and v run along other world axes on each plane; on the sides, v runs down.
            let ([u, v], planes) = (
                noise.slope(glam::Mat2::IDENTITY * *strength),
                self.planes[vector],
            );
            let (is_top, faces_east, [east, south, up]) =
                (planes.simd_eq(0), planes.simd_eq(1), self.bumps[vector]);
            self.bumps[vector] = [
                east + faces_east.not().keep(u),
                south + is_top.select(v, faces_east.keep(u)),
                up + is_top.not().keep(-v),
            ];
        }
    }

    #[inline(always)]
    fn weigh_materials(&mut self, ground: &Ground<S>) {
        let rules = self.set.rules;
        for (vector, weights) in self.weights.iter_mut().enumerate() {
            *weights = rules.weights(Site {
                altitude: ground.offsets[2][vector] + self.altitude,
                up: ground.normals[vector][2],
                bump: self.ledges[vector],
                shelter: shelter(ground.exposure[vector]),
                noise: self.border_noise[vector],
            });
        }
        if let Some((glaciers, hollows)) = self.set.glaciers.zip(ground.hollows.as_ref()) {
            for (vector, weights) in self.weights.iter_mut().enumerate() {
                let point = [
                    ground.offsets[2][vector] + self.altitude,
                    hollows[vector],
                    ground.normals[vector][2],
                    self.border_noise[vector],
                ];
                self.ice[vector] = glaciers.cover(point, self.texel, weights);
            }
        }
        if let Some(painted) = &ground.painted {
            for (vector, weights) in self.weights.iter_mut().enumerate() {
                overpaint(weights, painted[vector], self.border_noise[vector]);
            }
        }
    }

    #[inline(always)]
    fn sample_textures(&mut self, octave: usize) {
        let (Some(levels), tiling) = (
            &self.texture_levels[octave],
            self.set.octaves[0].textures[0].tiling,
        ) else {
            return;
        };
        let mut lookups = Lookups::new(&tiling.texels, tiling.stride, &mut self.places);
        for (vector, weights) in self.weights.iter().enumerate() {
            // With a material's number in the low bits of its weight, the largest word tells the main one.
            let mut main = weights[SAND].bitcast::<u32>() & !7;
            for (material, weight) in (0..).zip(weights).skip(1) {
                main = main.max((weight.bitcast::<u32>() & !7) | material);
            }
            let planes = (main & 7).simd_eq(ROCK as u32).keep(self.planes[vector]);
            self.textures[vector] = main + planes;
            levels.set(
                &mut lookups,
                vector,
                main + planes,
                in_planes(self.warped[vector], planes),
                tiling.stride,
            );
        }
        for (vector, texels) in self.texels.iter_mut().enumerate() {
            *texels = lookups.filtered(vector);
        }
    }

    #[inline(always)]
    fn mean_color(&self, vector: usize) -> Triple<S> {
        let (weights, means) = (&self.weights[vector], &self.set.means);
        each!(c => {
            let mut mean = weights[0] * means[0][c];
            for material in 1..weights.len() {
                mean = weights[material].mul_add(means[material][c], mean);
            }
            mean
        })
    }

    #[inline(always)]
    fn bump_and_tint(&self, ground: &mut Ground<S>, colors: &mut [Triple<S>; BATCH]) {
        let contrast = 1.0
            + (CLOSE_CONTRAST - 1.0) * self.fine_levels[1].as_ref().map_or(0.0, |close| close.1);
        for (vector, color) in colors.iter_mut().enumerate() {
            let [_, _, forest, snow, rock] = self.weights[vector];
            // Negative, since a normal leans away from where the ground rises.
            let tilt = rock.mul_add(-ROCK_BUMP, forest.mul_add(-FOREST_BUMP, -BUMP));
            ground.normals[vector] =
                each!(axis => self.bumps[vector][axis].mul_add(tilt, ground.normals[vector][axis]));

            let not_snow = 1.0 - snow;
            let brightness = (self.border_noise[vector] * not_snow)
                .mul_add(MOTTLING / FULL_CHANNEL, 1.0 / FULL_CHANNEL);
            let dryness = shelter(ground.exposure[vector]) * DRYNESS_PER_SHELTER;
            let dryness = dryness.min(DRYNESS_LIMITS[1]).max(DRYNESS_LIMITS[0])
                * rock.mul_add(ROCK_DRY_TINT - 1.0, not_snow);
            // Where two materials meet, the detail is as strong as that of a blend.
            let strength = self.textures[vector]
                .bitcast::<f32>()
                .mul_add(0.6 * contrast, 0.4 * contrast);
            let mean = self.mean_color(vector);
            *color = each!(c => {
                let detail = self.texels[vector].fixed(c) - self.means[c].permute(self.textures[vector]);
                detail.mul_add(strength, mean[c]).max(0.0) * dryness.mul_add(self.set.dry_tint[c] / FULL_CHANNEL, brightness)
            });
        }
    }

    #[inline(always)]
    fn add_close_textures(&self, strength: f32, colors: &mut [Triple<S>; BATCH]) {
        for ((color, texels), &texture) in colors.iter_mut().zip(&self.texels).zip(&self.textures) {
            *color = each!(c => color[c] * (texels.fixed(c) / self.means[c].permute(texture).max(FULL_CHANNEL / 50.0)).mul_add(strength, 1.0 - strength));
        }
    }

    /// Level bands in rock and on steep soil, as far as they are thicker than the texels.
    #[inline(always)]
    fn add_strata(&self, ground: &Ground<S>, colors: &mut [Triple<S>; BATCH]) {
        let size = self.set.texture_size;
        for (vector, color) in colors.iter_mut().enumerate() {
            let altitude = self.border_noise[vector]
                .mul_add(0.012 * size, ground.offsets[2][vector] + self.altitude);
            let mut band = splat(altitude.simd, 0.0);
            for thickness in STRATA.map(|part| part * size) {
                let shown = (thickness / self.texel / 2.0 - 1.0).clamp(0.0, 1.0);
                band = wave(altitude.mul_add(thickness.recip(), band * 0.35))
                    .mul_add(0.6 * shown, band);
            }
            let [_, grass, _, _, rock] = self.weights[vector];
            let band = band
                * ground.normals[vector][2]
                    .linear_step(0.98, 0.88)
                    .mul_add(grass * 0.6, rock)
                * self.set.strata;
            *color = each!(c => color[c] * band.mul_add(STRATA_TINT[c], 1.0));
        }
    }
}

/// Each lane's two offsets in the one of the planes with its number.
#[inline(always)]
fn in_planes<S: Simd>([east, south, up]: Triple<S>, planes: Words<S>) -> [Floats<S>; 2] {
    [
        planes.simd_eq(1).select(south, east),
        planes.simd_eq(0).select(south, up),
    ]
}
