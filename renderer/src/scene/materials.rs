//! The textures that cover the land, and where each one goes.

use std::fmt;

use glam::Vec2;
use skyridge_terrain::Heightmap;
use skyridge_textures::Texture;

use super::{ground::Ground, tiling::Tiling};
use crate::simd::Real;

/// A kind of ground, as in [`MaterialTextures`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Material {
    Sand,
    Grass,
    Forest,
    Snow,
    Rock,
}

impl Material {
    /// In the order of their numbers.
    pub(crate) const ALL: [Self; 5] = [
        Self::Sand,
        Self::Grass,
        Self::Forest,
        Self::Snow,
        Self::Rock,
    ];
}

/// A texture for each kind of ground. They look best without features larger than a quarter of their side.
#[derive(Clone, Copy, Debug)]
pub struct MaterialTextures<'a> {
    /// Along the water.
    pub sand: &'a Texture<'a>,
    /// On gentle slopes.
    pub grass: &'a Texture<'a>,
    /// In patches below the tree line.
    pub forest: &'a Texture<'a>,
    /// On steep slopes, and high up.
    pub rock: &'a Texture<'a>,
    /// Above the snow line.
    pub snow: &'a Texture<'a>,
}

/// Textures for the land, blended by height and slope.
#[derive(Clone)]
pub struct Materials {
    /// The altitude where forest ends.
    pub tree_line: f32,
    /// The altitude where snow begins.
    pub snow_line: f32,
    /// The slope where rock begins, in degrees.
    pub rock_slope: f32,
    /// How wide a texture lies on the ground, in world units. Rock lies four times as wide.
    pub texture_size: f32,
    /// How far forest covers slopes and leaves level ground to meadows, from 0, the default, to 1.
    pub wooded_slopes: f32,
    /// How strongly rock is banded by altitude, from 0, the default, to 1.
    pub strata: f32,
    /// How deeply ribs and gullies are shaded into slopes, with scree under the rock; from 0, the default, to 1.
    pub gullies: f32,
    /// From 0, the default, to 1. Above 0, the smooth style rounds off the cells near the eye, and makes steep ground
    /// this rough. [`Scene::altitude_at`](crate::Scene::altitude_at) and picking follow that, and the heightmap does
    /// not. World units must be metres. A scene with scattered sprites has none.
    pub crags: f32,
    /// How far below the snow line ice fills the valleys, in world units. It is 0 by default.
    pub glaciers: f32,
    /// Sand, grass, forest, snow and rock, in one atlas.
    pub(crate) tilings: [Tiling; 5],
    /// What [`Self::new`] chose for the four numbers above.
    suggested: [f32; 4],
}

impl Materials {
    /// Materials whose lines, slope and size suit this land, whatever its scale.
    pub fn new(textures: MaterialTextures, land: &Heightmap) -> Self {
        const PROBES: u32 = 64;
        let places = (0..PROBES * PROBES).map(|index| {
            (Vec2::new((index % PROBES) as f32, (index / PROBES) as f32) + 0.4) / PROBES as f32
                * land.extent()
        });
        let (low, high) = land.altitude_range().into_inner();
        // A flat sea or cut-out at the lowest height says nothing about the land.
        let dry = places
            .filter_map(|place| Some((land.altitude_at(place)?, land.normal_at(place)?)))
            .filter(|&(altitude, _)| altitude > low);
        let (mut altitudes, mut slopes): (Vec<f32>, Vec<f32>) = dry
            .map(|(altitude, normal)| (altitude, normal.z.acos().to_degrees()))
            .unzip();
        let percentile = |values: &mut [f32], fraction: f32| {
            values.sort_by(f32::total_cmp);
            values
                .get((values.len() as f32 * fraction) as usize)
                .copied()
        };
        // Halfway between a fraction of the area and a fraction of the height, so that neither a plateau nor a lone peak decides.
        let mut line = |area: f32, height: f32| {
            percentile(&mut altitudes, area)
                .map(|altitude| (altitude + low + (high - low) * height) / 2.0)
        };
        let above_all = high + land.extent().max_element();
        let MaterialTextures {
            sand,
            grass,
            forest,
            rock,
            snow,
        } = textures;
        let suggested @ [tree_line, snow_line, rock_slope, texture_size] = [
            line(0.62, 0.42).unwrap_or(above_all),
            line(0.88, 0.64).unwrap_or(above_all),
            percentile(&mut slopes, 0.72)
                .unwrap_or(0.0)
                .clamp(30.0, 56.0),
            land.cell_size().element_sum() * 2.0,
        ];
        let tilings = Tiling::from_textures([sand, grass, forest, snow, rock]);
        Self {
            tree_line,
            snow_line,
            rock_slope,
            texture_size,
            wooded_slopes: 0.0,
            strata: 0.0,
            gullies: 0.0,
            crags: 0.0,
            glaciers: 0.0,
            tilings,
            suggested,
        }
    }

    /// A size that is safe to divide by.
    pub(crate) fn size(&self) -> f32 {
        self.texture_size.max(1e-6)
    }

    /// The same, with the suggested value in place of each that is no number. An infinite line is never reached.
    pub(crate) fn usable(mut self) -> Self {
        let settings = [
            &mut self.tree_line,
            &mut self.snow_line,
            &mut self.rock_slope,
        ];
        for (setting, suggested) in settings.into_iter().zip(self.suggested) {
            *setting = if setting.is_nan() {
                suggested
            } else {
                *setting
            };
        }
        for share in [
            &mut self.strata,
            &mut self.wooded_slopes,
            &mut self.gullies,
            &mut self.crags,
        ] {
            *share = if *share > 0.0 { share.min(1.0) } else { 0.0 };
        }
        self.glaciers = if self.glaciers > 0.0 {
            self.glaciers.min(1e9)
        } else {
            0.0
        };
        if !self.texture_size.is_finite() {
            self.texture_size = self.suggested[3];
        }
        self
    }

    pub(crate) fn color(&self, material: Material) -> glam::Vec3 {
        glam::U8Vec4::from_array(self.tilings[material as usize].mean())
            .truncate()
            .as_vec3()
    }

    pub(crate) fn forest_rule(&self, ground: &Ground) -> ForestRule {
        /// Near the tree line, the density falls at a rate of so much over the land's whole range of altitudes.
        const THINNING: f32 = 22.0;
        ForestRule {
            tree_line: self.tree_line,
            thinning: THINNING / ground.height_scale(),
        }
    }
}

/// Where forest grows. The shading paints it there, and scattered trees stand there.
#[derive(Clone, Copy)]
pub(crate) struct ForestRule {
    tree_line: f32,
    /// Per unit of altitude.
    thinning: f32,
}

impl ForestRule {
    /// Above 0 in forest, in the units of [`shelter`](super::light::shelter).
    #[inline(always)]
    pub fn density<T: Real>(self, shelter: T, altitude: T) -> T {
        /// Well below the tree line, forest needs this much shelter.
        const LEAST_SHELTER: f32 = 1.6;
        shelter + ((-altitude + self.tree_line) * self.thinning).at_most(-LEAST_SHELTER)
    }
}

/// A derived `Debug` would print megabytes.
impl fmt::Debug for Materials {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Materials")
            .field("tree_line", &self.tree_line)
            .field("snow_line", &self.snow_line)
            .field("rock_slope", &self.rock_slope)
            .field("texture_size", &self.texture_size)
            .finish_non_exhaustive()
    }
}
