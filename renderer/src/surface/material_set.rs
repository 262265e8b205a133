//! The materials as they lie on the land.
//!
//! The textures and the noise lie at their usual size, and once more, far smaller, for an eye that stands on them.

use glam::{DMat2, DVec2, DVec3, Vec3, dvec2};

use super::glaciers::Glaciers;
use super::material_weights::{GRASS, MaterialRules, ROCK};
use crate::Materials;
use crate::planar::{PlanarChoice, PlanarLevel, PlanarMapping};
use crate::scene::tiling::{Tiling, repeat_transform};
use crate::scene::{ground::Ground, noise::BUMPS};
use crate::simd::*;

/// The world axes that span each plane of triplanar mapping: seen from above, from the east, from the south.
const PLANES: [[usize; 2]; 3] = [[0, 1], [1, 2], [0, 2]];
/// Added to the level of a texture on each plane. Texels are filtered once more on their way to the
/// picture, so they may be a little sharp; but on a cliff they lie further apart than on the map.
pub(super) const PLANE_LEVELS: [f32; 3] = [-0.9, -0.3, -0.3];
/// On a side plane, the texture leans by this slope, so that its strata are not level lines.
const STRATA_LEAN: f64 = 0.3;

/// The width of one repeat of sand, grass, forest, snow and rock, in units of [`Materials::texture_size`]: the
/// usual one, and the close one.
const TEXTURE_SCALES: [[f32; 5]; 2] =
    [[1.0, 1.0, 1.3, 1.7, 4.0], [0.031, 0.037, 0.043, 0.05, 0.09]];
/// Crags break up its repeats.
const CRAGGY_ROCK_SCALE: f32 = 1.6;
const COARSE_NOISE_SCALE: f32 = 10.0;
const FINE_NOISE_SCALES: [f32; 2] = [0.9, 0.061];
/// Cosine and sine, so that the textures' repeats line up neither with each other nor with the cells.
const TEXTURE_ROTATIONS: [DVec2; 2] = [dvec2(0.96, -0.28), dvec2(0.8, 0.6)];
const COARSE_NOISE_ROTATION: DVec2 = dvec2(0.53, 0.85);
/// A noise fades in between these mip levels of the one before it, whose texels are then wider than a page's.
const FADE_IN_LEVELS: [[f32; 2]; 2] = [[-0.6, -2.2], [0.2, -1.6]];
/// Over a colour map, materials fade out as a texel grows between these parts of the texture size.
const DETAIL_FADE: [f32; 2] = [1.0 / 64.0, 1.0 / 12.0];

/// How much a unit of dryness brightens red, green and blue: of ground that is bare, and that is green.
const DRY_TINTS: [Vec3; 2] = [Vec3::new(0.042, 0.036, 0.03), Vec3::new(0.085, 0.025, 0.02)];

/// The noise and the textures at one size.
pub(super) struct Octave<'a> {
    /// On each of the [`PLANES`].
    pub noise: [PlanarMapping<'a>; 3],
    /// Each material from above, and then rock, which is the last, on the two side planes.
    pub textures: [PlanarMapping<'a>; 7],
    /// The footprints between which its noise fades in, and how strong it then is.
    fade: [f32; 2],
    strength: f32,
}

pub(super) struct MaterialSet<'a> {
    pub rules: MaterialRules,
    pub coarse_noise: PlanarMapping<'a>,
    /// The usual one, and the close one.
    pub octaves: [Octave<'a>; 2],
    /// Each material's mean red, green and blue, up to [`FULL_CHANNEL`].
    pub means: [[f32; 3]; 5],
    pub texture_size: f32,
    pub strata: f32,
    pub gullies: f32,
    pub glaciers: Option<Glaciers>,
    pub dry_tint: Vec3,
    finest_texel: f64,
}

impl<'a> MaterialSet<'a> {
    pub fn new(ground: &Ground, materials: &'a Materials, detail: f32) -> Self {
        let (extent, size, tilings) = (ground.extent(), materials.size(), &materials.tilings);
        let from_above = |tiling: &'a Tiling, scale: f32, rotation: DVec2| {
            PlanarMapping::new(tiling, repeat_transform(extent, size * scale, rotation))
        };
        let on_plane = |tiling: &'a Tiling, scale: f32, rotation: DVec2, plane: usize| {
            let axis = PLANES[plane][0];
            let along = repeat_transform(extent, size * scale, DVec2::X).col(axis)[axis];
            match plane {
                0 => from_above(tiling, scale, rotation),
                _ => PlanarMapping::new(
                    tiling,
                    DMat2::from_cols(DVec2::X, dvec2(STRATA_LEAN, -1.0)) * along,
                ),
            }
        };
        let coarse_noise = from_above(&BUMPS, COARSE_NOISE_SCALE, COARSE_NOISE_ROTATION);
        let noises = FINE_NOISE_SCALES
            .map(|scale| [0, 1, 2].map(|plane| on_plane(&BUMPS, scale, DVec2::X, plane)));
        let octave = |number: usize| Octave {
            noise: noises[number],
            textures: std::array::from_fn(|index| {
                let material = index.min(ROCK);
                on_plane(
                    &tilings[material],
                    if number == 0 && material == ROCK && materials.crags > 0.0 {
                        CRAGGY_ROCK_SCALE
                    } else {
                        TEXTURE_SCALES[number][material]
                    },
                    TEXTURE_ROTATIONS[number],
                    index - material,
                )
            }),
            fade: FADE_IN_LEVELS[number]
                .map(|level| [coarse_noise, noises[0][0]][number].footprint_of(level)),
            strength: [1.0, detail.min(1.0)][number],
        };
        let finest_shift = (tilings
            .iter()
            .map(|tiling| tiling.levels[0].shifts.max_element()))
        .fold(BUMPS.levels[0].shifts.x, u32::max);
        let [red, green, ..] = tilings[GRASS].mean().map(f32::from);
        Self {
            dry_tint: DRY_TINTS[0].lerp(DRY_TINTS[1], ((green - red) / 16.0).clamp(0.0, 1.0)),
            rules: MaterialRules::new(ground, materials),
            coarse_noise,
            octaves: [0, 1].map(octave),
            means: tilings.each_ref().map(|tiling| {
                [0, 1, 2].map(|channel| f32::from(tiling.mean()[channel]) * (FULL_CHANNEL / 255.0))
            }),
            texture_size: size,
            gullies: materials.gullies * detail,
            glaciers: Glaciers::new(materials),
            strata: materials.strata * detail.min(1.0),
            finest_texel: f64::from(size * TEXTURE_SCALES[usize::from(detail > 0.0)][1])
                / f64::from(2 << finest_shift),
        }
    }

    /// About half the width of the smallest texel of any texture, so that filtering twice loses nothing.
    pub fn finest_texel(&self) -> f64 {
        self.finest_texel
    }

    /// How strongly materials show over a colour map, on texels whose width has this base-2 logarithm.
    pub fn detail(&self, footprint: f32) -> f32 {
        let [near, far] = DETAIL_FADE.map(|part| (self.texture_size * part).log2());
        ((footprint - far) / (near - far)).clamp(0.0, 1.0)
    }
}

impl Octave<'_> {
    /// The level of its noise on each plane of a page and its strength there, if that has any.
    #[inline(always)]
    pub fn noise_on<S: Simd>(
        &self,
        simd: S,
        origin: DVec3,
        footprint: f32,
    ) -> Option<(PlanarChoice<S>, f32)> {
        let strength =
            ((footprint - self.fade[0]) / (self.fade[1] - self.fade[0])).min(1.0) * self.strength;
        if strength <= 0.0 {
            return None;
        }
        let levels = [0, 1, 2].map(|plane| level_on(&self.noise[plane], plane, origin, footprint));
        Some((PlanarChoice::new(simd, &levels), strength))
    }

    /// The level of each of its textures on a page.
    #[inline(always)]
    pub fn textures_on<S: Simd>(&self, simd: S, origin: DVec3, footprint: f32) -> PlanarChoice<S> {
        let levels: [_; 7] = std::array::from_fn(|number| {
            level_on(
                &self.textures[number],
                number.saturating_sub(ROCK),
                origin,
                footprint,
            )
        });
        PlanarChoice::new(simd, &levels)
    }
}

/// The level at which a texture is read on one of the [`PLANES`].
fn level_on(texture: &PlanarMapping, plane: usize, origin: DVec3, footprint: f32) -> PlanarLevel {
    let [u, v] = PLANES[plane];
    texture.level(
        texture.level_at(footprint + PLANE_LEVELS[plane]),
        dvec2(origin[u], origin[v]),
    )
}
