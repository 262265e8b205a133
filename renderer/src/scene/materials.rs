//! The textures that cover the land, and where each one goes.

use glam::Vec2;
use skyridge_terrain::Heightmap;
use skyridge_textures::Texture;

use super::tiling::Tiling;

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
    /// In the order of [`MaterialTextures`].
    pub(crate) tilings: [Tiling; 5],
}

impl Materials {
    /// Materials whose lines, slope and size suit this land, whatever its scale.
    pub fn new(textures: MaterialTextures, land: &Heightmap) -> Self {
        const SURVEYED: u32 = 64;
        let places = (0..SURVEYED * SURVEYED).map(|index| {
            (Vec2::new((index % SURVEYED) as f32, (index / SURVEYED) as f32) + 0.4)
                / SURVEYED as f32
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
        let percentile = |values: &mut [f32], share: f32| {
            values.sort_by(f32::total_cmp);
            values.get((values.len() as f32 * share) as usize).copied()
        };
        // Halfway between a share of the area and a share of the height, so that neither a plateau nor a lone peak decides.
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
        Self {
            tree_line: line(0.62, 0.42).unwrap_or(above_all),
            snow_line: line(0.88, 0.64).unwrap_or(above_all),
            rock_slope: percentile(&mut slopes, 0.72)
                .unwrap_or(0.0)
                .clamp(30.0, 56.0),
            texture_size: land.cell_size().element_sum() * 2.0,
            tilings: [sand, grass, forest, rock, snow].map(Tiling::from_texture),
        }
    }

    /// A size that is safe to divide by.
    pub(crate) fn size(&self) -> f32 {
        self.texture_size.max(1e-6)
    }

    /// Above 0 where forest grows. The shading has the same sum.
    pub(crate) fn woodedness(&self, shelter: f32, altitude: f32, rise: f32) -> f32 {
        shelter + ((self.tree_line - altitude) * (FOREST_THINNING / rise)).min(FOREST_BIAS)
    }
}

/// Deviations of shelter in forest's favour well below the tree line, and how many it loses over the land's rise.
pub(crate) const FOREST_BIAS: f32 = -1.6;
pub(crate) const FOREST_THINNING: f32 = 22.0;
