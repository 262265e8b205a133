//! Which materials cover a point: snow over rock, over sand, over forest, over grass.
//!
//! Each but grass has a score, from the point's height, flatness, shelter and noise, and its weight rises from
//! 0 to 1 as the score crosses a short blend range. Heights count from the snow line, in units of the land's
//! range of altitudes. Shelter and noise are in standard deviations.

use crate::Materials;
use crate::scene::{ground::Ground, materials::ForestRule};
use crate::simd::*;

pub(super) const SAND: usize = 0;
pub(super) const GRASS: usize = 1;
pub(super) const FOREST: usize = 2;
pub(super) const SNOW: usize = 3;
pub(super) const ROCK: usize = 4;

/// How much each property of a point adds to a score.
struct Factors {
    height: f32,
    flatness: f32,
    shelter: f32,
    noise: f32,
}

/// Snow falls above the snow line, and lower down on flat ground and in hollows.
const SNOW_FALLS: Factors = Factors {
    height: 2.0,
    flatness: 0.6,
    shelter: 0.044,
    noise: 0.032,
};
/// It stays on steeper ground the higher that is, up to [`SNOW_STAYS_HEIGHT_LIMIT`].
const SNOW_STAYS: Factors = Factors {
    height: 0.4,
    flatness: 1.0,
    shelter: 0.03,
    noise: 0.02,
};
const SNOW_STAYS_HEIGHT_LIMIT: f32 = 0.4;
const SNOW_STAYS_BIAS: f32 = 0.04;
/// Rock shows where this score for soil is negative. Its `height` runs from 0 to 1 over [`SOIL_THINS`].
const SOIL: Factors = Factors {
    height: -0.34,
    flatness: 1.0,
    shelter: 0.008,
    noise: 0.022,
};
/// Heights above the snow line.
const SOIL_THINS: [f32; 2] = [-0.22, 0.02];
/// The least upward part of the normal, whatever the score: slopes of 70 and 76 degrees.
const SNOW_LEAST_UP: f32 = 0.35;
const SOIL_LEAST_UP: f32 = 0.25;
/// How far the noise moves the edge of the beach, in height, and that of the forest, in density.
const SAND_NOISE: f32 = 0.0006;
const FOREST_NOISE: f32 = 0.2;
/// The scores at which each material has a weight of 0 and of 1. Sand's is the height above the shore.
const SNOW_BLEND: [f32; 2] = [0.0, 0.045];
const ROCK_BLEND: [f32; 2] = [0.0, -0.06];
const SAND_BLEND: [f32; 2] = [0.0022, 0.001];
const FOREST_BLEND: [f32; 2] = [-0.2, 0.15];
/// Without water, the shore is taken to lie this far under the lowest land, so that there is no sand.
const DRY_SHORE: f32 = 0.02;
/// Ground counts as level between these upward parts of the normal: slopes of 20 and 7 degrees.
const MEADOW_UP: [f32; 2] = [0.94, 0.993];
/// Scree, which is drawn as sand, rests on rock between these upward parts of the normal, and with this shelter.
const SCREE_UP: [f32; 4] = [0.74, 0.8, 0.93, 0.98];
const SCREE_SHELTER: [f32; 2] = [-0.3, 0.6];
/// The most that the setting may be, in degrees.
const STEEPEST_ROCK_SLOPE: f32 = 75.0;

/// Where the materials' borders lie.
#[derive(Clone, Copy)]
pub(super) struct MaterialRules {
    /// Turns world units into heights.
    height_per_unit: f32,
    /// Altitudes.
    shore: f32,
    snow_line: f32,
    forest: ForestRule,
    /// What a slope adds to its density.
    wooded_slopes: f32,
    rock_slope_cosine: f32,
    scree: f32,
}

/// What decides the materials of a point.
pub(super) struct Site<S: Simd> {
    pub altitude: Floats<S>,
    /// The upward part of the normal.
    pub up: Floats<S>,
    /// What small bumps add to `up`.
    pub bump: Floats<S>,
    pub shelter: Floats<S>,
    pub noise: Floats<S>,
}

impl MaterialRules {
    pub fn new(ground: &Ground, materials: &Materials) -> Self {
        let dry_shore = ground.initial_range.0 - ground.height_scale() * DRY_SHORE;

        let rock_slope = materials.rock_slope.clamp(0.0, STEEPEST_ROCK_SLOPE);
        Self {
            height_per_unit: 1.0 / ground.height_scale(),
            shore: ground.water.unwrap_or(dry_shore),
            snow_line: materials.snow_line,
            forest: materials.forest_rule(ground),
            wooded_slopes: materials.wooded_slopes * 2.6,
            scree: materials.gullies,
            rock_slope_cosine: rock_slope.to_radians().cos(),
        }
    }

    /// The weight of each material. They add up to 1.
    #[inline(always)]
    pub fn weights<S: Simd>(&self, site: Site<S>) -> [Floats<S>; 5] {
        let flatness = site.up - self.rock_slope_cosine + site.bump;
        let height = (site.altitude - self.snow_line) * self.height_per_unit;

        let falls = SNOW_FALLS.score(height, flatness, &site);
        let stays = SNOW_STAYS.score(height.min(SNOW_STAYS_HEIGHT_LIMIT), flatness, &site);
        let snow = falls
            .min(stays + SNOW_STAYS_BIAS)
            .min(site.up - SNOW_LEAST_UP);
        let thinning = height.linear_step(SOIL_THINS[0], SOIL_THINS[1]);
        let soil = (SOIL.score(thinning, flatness, &site)).min(site.up - SOIL_LEAST_UP);
        let above_shore = (site.altitude - self.shore) * self.height_per_unit;
        // Beaches lie in the bays of eroded land.
        let above_shore = site
            .shelter
            .linear_step(0.8, -0.4)
            .mul_add(self.scree * SAND_BLEND[0], above_shore);
        let wooded = site
            .up
            .linear_step(MEADOW_UP[0], MEADOW_UP[1])
            .mul_add(-1.35, 1.0);
        let forest = (self.forest).density(site.shelter, site.altitude);
        let forest = wooded.mul_add(self.wooded_slopes, forest);

        // Each takes its part of what those over it leave, and grass has the rest.
        let mut weights = [splat(forest.simd, 1.0); 5];
        for (material, score, [none, all]) in [
            (SNOW, snow, SNOW_BLEND),
            (ROCK, soil, ROCK_BLEND),
            (
                SAND,
                site.noise.mul_add(SAND_NOISE, above_shore),
                SAND_BLEND,
            ),
            (
                FOREST,
                site.noise.mul_add(FOREST_NOISE, forest),
                FOREST_BLEND,
            ),
        ] {
            weights[material] = weights[GRASS] * score.linear_step(none, all);
            weights[GRASS] = weights[GRASS] - weights[material];
        }
        if self.scree > 0.0 {
            let is_loose = site
                .up
                .linear_step(SCREE_UP[0], SCREE_UP[1])
                .min(site.up.linear_step(SCREE_UP[3], SCREE_UP[2]));
            let gathers = site
                .noise
                .mul_add(0.25, site.shelter)
                .linear_step(SCREE_SHELTER[0], SCREE_SHELTER[1]);
            let scree = weights[ROCK] * is_loose * gathers * self.scree;
            (weights[SAND], weights[ROCK]) = (weights[SAND] + scree, weights[ROCK] - scree);
        }
        weights
    }
}

impl Factors {
    #[inline(always)]
    fn score<S: Simd>(&self, height: Floats<S>, flatness: Floats<S>, site: &Site<S>) -> Floats<S> {
        let shape = height.mul_add(self.height, flatness * self.flatness);
        (site.noise).mul_add(self.noise, site.shelter.mul_add(self.shelter, shape))
    }
}
