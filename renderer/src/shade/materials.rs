//! Texture splatting for a tile of pixels: the blended colour of the materials, and the bumps on them.
//!
//! One noise texture is mapped at two sizes, coarse and fine. Its channels 0 and 1 are a slope, which is
//! used as a bump map. Channel 2 roughens the borders between materials. Channel 3 warps the positions at
//! which the other textures are read, which hides their repeats. Steep ground is mapped triplanarly.

use glam::{DMat2, DVec2, dvec2};

use super::material_weights::*;
use super::sampler::{PlanarMapping, Texels, add_samples, sample, slope_of};
use super::tile::*;
use crate::Materials;
use crate::scene::tiling::{Tiling, repeat_transform};
use crate::scene::{light::shelter, noise::BUMPS};
use crate::simd::*;
use crate::view::View;

/// The world axes that span each plane of triplanar mapping: seen from above, from the east, from the south.
const PLANES: [[usize; 2]; 3] = [[0, 1], [1, 2], [0, 2]];
/// The upward parts of the normal between which the side planes take over: slopes of 50 and 57 degrees.
const SIDE_PLANES: [f32; 2] = [0.64, 0.55];
/// The two side planes blend where the normal's east and south parts differ by less than this.
const SIDE_BLEND: f32 = 0.08;
/// On a side plane, the texture leans by this slope, so that its strata are not level lines.
const STRATA_LEAN: f64 = 0.3;

/// The width of one repeat of sand, grass, forest, rock and snow, in units of [`Materials::texture_size`].
const TEXTURE_SCALES: [f32; 5] = [1.0, 1.0, 1.3, 4.0, 1.7];
const COARSE_NOISE_SCALE: f32 = 10.0;
const FINE_NOISE_SCALE: f32 = 0.9;
/// Cosine and sine, so that the textures' repeats line up neither with each other nor with the cells.
const TEXTURE_ROTATION: DVec2 = dvec2(0.96, -0.28);
const COARSE_NOISE_ROTATION: DVec2 = dvec2(0.53, 0.85);
/// The coarse noise moves so far east and south per unit of altitude, which also hides its repeats.
const COARSE_NOISE_SHEAR: [f32; 2] = [0.3, -0.2];
/// How far a standard deviation of noise warps a position east, south and up, in units of the texture size.
const WARP: [f32; 3] = [0.05, 0.07, 0.07];
/// The coarse noise is mapped from above only, so on cliffs it fades: between these upward parts of the normal.
const BORDER_NOISE_FADE: [f32; 2] = [0.2, 0.5];
const BUMP_FADE: [f32; 2] = [0.2, 0.55];
/// The fine noise fades in between these mip levels of the coarse one, whose texels are then wider than a pixel.
const FINE_NOISE_LEVELS: [f32; 2] = [-0.6, -2.2];
/// Its strength on borders, where the coarse noise has 1.
const FINE_BORDER_NOISE: f32 = 0.45;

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
/// How much a unit of dryness brightens red, green and blue; and the part of that which rock gets.
const DRY_TINT: [f32; 3] = [0.085, 0.025, 0.02];
const ROCK_DRY_TINT: f32 = 0.15;
/// Over a colour map, materials fade out as a pixel grows between these parts of the texture size.
const DETAIL_FADE: [f32; 2] = [1.0 / 64.0, 1.0 / 12.0];

/// The materials as they lie on the land in one frame.
pub(super) struct MaterialSet<'a> {
    rules: MaterialRules,
    coarse_noise: PlanarMapping<'a>,
    /// On each of the [`PLANES`].
    fine_noise: [PlanarMapping<'a>; 3],
    /// Each material, from above.
    textures: [PlanarMapping<'a>; 5],
    /// Rock on the two side planes. The other materials are mapped from above only.
    rock_sides: [PlanarMapping<'a>; 2],
    /// Of each material, the sum of its mean red, green and blue.
    brightness: [f32; 5],
    texture_size: f32,
    eye_altitude: f32,
}

impl<'a> MaterialSet<'a> {
    pub fn new(view: &View, materials: &'a Materials) -> Self {
        let (extent, size) = (view.scene.ground.extent(), materials.size());
        let from_above = |tiling: &'a Tiling, scale: f32, rotation: DVec2| {
            PlanarMapping::new(
                tiling,
                repeat_transform(extent, size * scale, rotation),
                view.eye.truncate(),
            )
        };
        let from_side = |tiling: &'a Tiling, scale: f32, axis: usize| {
            let along = repeat_transform(extent, size * scale, DVec2::X).col(axis)[axis];
            let transform = DMat2::from_cols(DVec2::X, dvec2(STRATA_LEAN, -1.0)) * along;
            PlanarMapping::new(tiling, transform, dvec2(view.eye[axis], view.eye.z))
        };
        let tilings = &materials.tilings;
        let sum = |color: &[u8]| color.iter().map(|&part| f32::from(part) / 255.0).sum();
        Self {
            rules: MaterialRules::new(view, materials),
            coarse_noise: from_above(&BUMPS, COARSE_NOISE_SCALE, COARSE_NOISE_ROTATION),
            fine_noise: [
                from_above(&BUMPS, FINE_NOISE_SCALE, DVec2::X),
                from_side(&BUMPS, FINE_NOISE_SCALE, 1),
                from_side(&BUMPS, FINE_NOISE_SCALE, 0),
            ],
            textures: std::array::from_fn(|index| {
                from_above(&tilings[index], TEXTURE_SCALES[index], TEXTURE_ROTATION)
            }),
            rock_sides: [1, 0].map(|axis| from_side(&tilings[ROCK], TEXTURE_SCALES[ROCK], axis)),
            brightness: tilings.each_ref().map(|tiling| sum(&tiling.mean()[..3])),
            texture_size: size,
            eye_altitude: view.eye.z as f32,
        }
    }

    /// The [`Footprints`] at which materials over a colour map begin to fade, and are gone.
    pub fn detail_range(&self) -> (f32, f32) {
        DETAIL_FADE
            .map(|part| (self.texture_size * part).log2())
            .into()
    }
}

/// What the light map says of a tile's points.
pub(super) struct Surface<S: Simd> {
    pub normals: [Triple<S>; VECTORS],
    /// How open each point is to the sky.
    pub exposure: Block<S>,
}

/// Working memory for one tile. Each array has an entry for each vector of eight pixels.
pub(super) struct MaterialStage<S: Simd> {
    /// Where textures are read: east, south and up from the eye.
    warped: [Block<S>; 3],
    coarse_noise: [Texels<S>; VECTORS],
    /// Whether any pixel is near enough for the fine noise. If not, the next two are left from another tile.
    has_fine_noise: bool,
    fine_noise: [Texels<S>; VECTORS],
    fine_strength: Block<S>,
    border_noise: Block<S>,
    plane_weights: [Block<S>; 3],
    material_weights: [Block<S>; 5],
    rock_weights: Block<S>,
    colors: [Texels<S>; VECTORS],
}

impl<S: Simd> MaterialStage<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let (texels, block) = ([Texels::zero(simd); VECTORS], block(simd));
        Self {
            warped: [block; 3],
            coarse_noise: texels,
            has_fine_noise: false,
            fine_noise: texels,
            fine_strength: block,
            border_noise: block,
            plane_weights: [block; 3],
            material_weights: [block; 5],
            rock_weights: block,
            colors: texels,
        }
    }

    /// Writes each point's unlit, gamma-encoded colour, and adds bumps to its normal without normalising it.
    #[inline(never)]
    pub fn shade(
        &mut self,
        set: &MaterialSet,
        points: &Points<S>,
        surface: &mut Surface<S>,
        colors: &mut [Triple<S>; VECTORS],
    ) {
        outlined!(points.active[0].simd, {
            self.sample_coarse_noise(set, points, surface);
            self.sample_fine_noise(set, points);
            self.weigh_materials(set, points, surface);
            self.sample_materials(set, points);
            self.bump_and_tint(set, surface, colors);
        })
    }

    /// The brightness of a colour that `shade` has just given, over the mean of its materials.
    #[inline(always)]
    pub fn contrast(&self, set: &MaterialSet, vector: usize, color: Triple<S>) -> Floats<S> {
        /// Keeps a black texture from dividing by zero.
        const BLACK: f32 = 0.01;
        let mut mean = splat(color[0].simd, BLACK);
        for (weights, brightness) in self.material_weights.iter().zip(set.brightness) {
            mean = weights[vector].mul_add(brightness, mean);
        }
        (color[0] + color[1] + color[2] + BLACK) / mean
    }

    /// Also warps the positions by it, and weighs the planes.
    #[inline(always)]
    fn sample_coarse_noise(&mut self, set: &MaterialSet, points: &Points<S>, surface: &Surface<S>) {
        let Points {
            offsets,
            footprints,
            active,
        } = points;
        for (axis, shear) in COARSE_NOISE_SHEAR.into_iter().enumerate() {
            for (vector, sheared) in self.warped[axis].iter_mut().enumerate() {
                *sheared =
                    (offsets[2][vector] + set.eye_altitude).mul_add(shear, offsets[axis][vector]);
            }
        }
        let sheared = [&self.warped[0], &self.warped[1]];
        sample(
            &set.coarse_noise,
            sheared,
            footprints,
            active,
            &mut self.coarse_noise,
        );

        for (vector, noise) in self.coarse_noise.iter().enumerate() {
            let warp = noise.noise(3) * set.texture_size;
            for axis in 0..3 {
                self.warped[axis][vector] = warp.mul_add(WARP[axis], offsets[axis][vector]);
            }
            let [east, south, up] = surface.normals[vector];
            let sides = up.linear_step(SIDE_PLANES[0], SIDE_PLANES[1]) * active[vector];
            let east_side = (east.abs() - south.abs()).linear_step(-SIDE_BLEND, SIDE_BLEND) * sides;
            self.plane_weights[0][vector] = active[vector] - sides;
            self.plane_weights[1][vector] = east_side;
            self.plane_weights[2][vector] = sides - east_side;
            let fade = up.linear_step(BORDER_NOISE_FADE[0], BORDER_NOISE_FADE[1]);
            self.border_noise[vector] = noise.noise(2) * fade;
        }
    }

    #[inline(always)]
    fn sample_fine_noise(&mut self, set: &MaterialSet, points: &Points<S>) {
        let [none, full] = FINE_NOISE_LEVELS.map(|level| set.coarse_noise.footprint_of(level));
        self.has_fine_noise = points.footprints.range.0 < none;
        if !self.has_fine_noise {
            return;
        }
        self.fine_noise.fill(Texels::zero(points.active[0].simd));
        for ((noise, weights), [u, v]) in set.fine_noise.iter().zip(&self.plane_weights).zip(PLANES)
        {
            if any_positive(weights) {
                let positions = [&self.warped[u], &self.warped[v]];
                add_samples(
                    noise,
                    positions,
                    &points.footprints,
                    weights,
                    &mut self.fine_noise,
                );
            }
        }
        for (vector, border) in self.border_noise.iter_mut().enumerate() {
            self.fine_strength[vector] = points.footprints.log2[vector].linear_step(none, full);
            let fine = self.fine_noise[vector].noise(2) * self.fine_strength[vector];
            *border = fine.mul_add(FINE_BORDER_NOISE, *border);
        }
    }

    #[inline(always)]
    fn weigh_materials(&mut self, set: &MaterialSet, points: &Points<S>, surface: &Surface<S>) {
        let rotation = set.coarse_noise.rotation();
        for (vector, &[east, south, up]) in surface.normals.iter().enumerate() {
            let slope = slope_of(self.coarse_noise[vector], rotation);
            let site = Site {
                above_eye: points.offsets[2][vector],
                up,
                bump: east.mul_add(slope[0], south * slope[1]) * LEDGE_BUMP,
                shelter: shelter(surface.exposure[vector]),
                noise: self.border_noise[vector],
            };
            let weights = set.rules.weights(site, points.active[vector]);
            for (stored, weight) in self.material_weights.iter_mut().zip(weights) {
                stored[vector] = weight;
            }
        }
    }

    /// Skips the materials and planes that no pixel of the tile has.
    #[inline(always)]
    fn sample_materials(&mut self, set: &MaterialSet, points: &Points<S>) {
        let (footprints, colors) = (&points.footprints, &mut self.colors);
        colors.fill(Texels::zero(points.active[0].simd));
        for material in [SAND, GRASS, FOREST, SNOW] {
            let (texture, weights) = (&set.textures[material], &self.material_weights[material]);
            if any_positive(weights) {
                let positions = [&self.warped[0], &self.warped[1]];
                add_samples(texture, positions, footprints, weights, colors);
            }
        }
        if !any_positive(&self.material_weights[ROCK]) {
            return;
        }
        let rocks = [&set.textures[ROCK], &set.rock_sides[0], &set.rock_sides[1]];
        for ((rock, plane), [u, v]) in rocks.into_iter().zip(&self.plane_weights).zip(PLANES) {
            for (vector, weight) in self.rock_weights.iter_mut().enumerate() {
                *weight = self.material_weights[ROCK][vector] * plane[vector];
            }
            if any_positive(&self.rock_weights) {
                let positions = [&self.warped[u], &self.warped[v]];
                add_samples(rock, positions, footprints, &self.rock_weights, colors);
            }
        }
    }

    #[inline(always)]
    fn bump_and_tint(
        &self,
        set: &MaterialSet,
        surface: &mut Surface<S>,
        colors: &mut [Triple<S>; VECTORS],
    ) {
        let (rotation, weights) = (set.coarse_noise.rotation(), &self.material_weights);
        for (vector, color) in colors.iter_mut().enumerate() {
            let (rock, forest) = (weights[ROCK][vector], weights[FOREST][vector]);
            let [east, south, up] = &mut surface.normals[vector];
            // Negative, since a normal leans away from where the ground rises.
            let tilt = rock.mul_add(-ROCK_BUMP, forest.mul_add(-FOREST_BUMP, -BUMP));
            let coarse = tilt * up.linear_step(BUMP_FADE[0], BUMP_FADE[1]);
            let slope = slope_of(self.coarse_noise[vector], rotation);
            (*east, *south) = (
                slope[0].mul_add(coarse, *east),
                slope[1].mul_add(coarse, *south),
            );
            if self.has_fine_noise {
                // The texture's u and v run along other world axes on each plane; on the sides, v runs down.
                let (noise, fine) = (self.fine_noise[vector], tilt * self.fine_strength[vector]);
                let (u, v) = (noise.noise(0) * fine, noise.noise(1) * fine);
                let [top, east_side, south_side] =
                    each!(plane => self.plane_weights[plane][vector]);
                *east = u.mul_add(top + south_side, *east);
                *south = v.mul_add(top, u.mul_add(east_side, *south));
                *up = v.mul_add(top - 1.0, *up);
            }

            let not_snow = 1.0 - weights[SNOW][vector];
            let brightness = (self.border_noise[vector] * not_snow).mul_add(MOTTLING, 1.0);
            let dryness = shelter(surface.exposure[vector]) * DRYNESS_PER_SHELTER;
            let dryness = dryness.min(DRYNESS_LIMITS[1]).max(DRYNESS_LIMITS[0])
                * rock.mul_add(ROCK_DRY_TINT - 1.0, not_snow);
            *color = each!(c => self.colors[vector].channel(c) * dryness.mul_add(DRY_TINT[c], brightness));
        }
    }
}

#[inline(always)]
fn any_positive<S: Simd>(weights: &Block<S>) -> bool {
    let mut most = weights[0];
    for &weight in weights {
        most = most.max(weight);
    }
    most.simd_gt(0.0).any_true()
}
