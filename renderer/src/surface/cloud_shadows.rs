//! The shadows of clouds. They stand still, so that the surface cache can hold them.

use glam::{DVec2, UVec2};

use super::grid::{BATCH, Batch};
use crate::planar::PlanarMapping;
use crate::scene::Scene;
use crate::scene::noise::{CLOUDS, DEVIATION, cloud_threshold};
use crate::scene::tiling::repeat_transform;
use crate::simd::*;

/// In metres: after how far they repeat at most, where that is known.
const WIDEST: f32 = 26_000.0;
/// A shadow begins and is full at so much over the density of cloud, and then takes this share of the sun.
const EDGE: [f32; 2] = [0.55, 1.15];
const DEPTH: f32 = 0.75;
/// They fade over so many levels, since a step from one level to the next shows as a block.
const FADE: f32 = 3.0;

#[derive(Clone, Copy)]
pub(crate) struct CloudShadows {
    mapping: PlanarMapping<'static>,
    repeats: glam::DMat2,
    threshold: f32,
    /// The logarithm of the texels' width at which none is left.
    lost_at: f32,
}

impl CloudShadows {
    pub fn new(scene: &Scene) -> Option<Self> {
        let (ground, extent) = (&scene.ground, scene.ground.extent());
        let size = if scene.atmosphere().is_in_metres {
            WIDEST
        } else {
            ground.distance_scale()
        };
        let is_endless = ground.map.edges() == skyridge_terrain::Edges::Wrap;
        let repeats = -repeat_transform(
            if is_endless {
                extent
            } else {
                DVec2::splat(64.0 * f64::from(size))
            },
            size,
            DVec2::X,
        );
        (scene.clouds() > 0.0 && scene.detail() > 0.0).then(|| {
            let mapping = PlanarMapping::new(&CLOUDS, repeats);
            // From so far that they would be seen to repeat, they fade out. Other land is smaller than one repeat.
            let lost_at = if scene.atmosphere().is_in_metres {
                mapping.footprint_of(FADE / 2.0)
            } else {
                f32::MAX
            };
            Self {
                mapping,
                repeats,
                threshold: cloud_threshold(scene.clouds()),
                lost_at,
            }
        })
    }

    /// The share of the sun that is left at a position.
    pub fn at(&self, position: DVec2) -> f32 {
        let place: UVec2 = (self.repeats * position * 2_f64.powi(32))
            .as_i64vec2()
            .as_uvec2();
        let density = (f32::from(CLOUDS.at(place)[2]) - 128.0) / DEVIATION - self.threshold;
        1.0 - DEPTH * ((density - EDGE[0]) / (EDGE[1] - EDGE[0])).clamp(0.0, 1.0)
    }

    /// Dims a batch of texels, so far east and south of a page's origin, whose width has this logarithm.
    #[inline(always)]
    pub(super) fn cast<S: Simd>(
        &self,
        (origin, footprint): (DVec2, f32),
        offsets: [&Batch<S>; 2],
        sunlit: &mut Batch<S>,
        places: &mut Places<S, BATCH>,
    ) {
        let (tiling, level) = (
            self.mapping.tiling,
            self.mapping.level(self.mapping.level_at(footprint), origin),
        );
        let depth = DEPTH * ((self.lost_at - footprint) / FADE).clamp(0.0, 1.0);
        if depth == 0.0 {
            return;
        }
        let mut lookups = Lookups::new(&tiling.texels, tiling.stride, places);
        for (vector, (&east, &south)) in offsets[0].iter().zip(offsets[1]).enumerate() {
            level.set(&mut lookups, vector, [east, south], tiling.stride);
        }
        for (vector, sunlit) in sunlit.iter_mut().enumerate() {
            let shadow = (lookups.filtered(vector).noise(2) - self.threshold)
                .linear_step(EDGE[0], EDGE[1])
                .smoothstep();
            *sunlit = *sunlit * shadow.mul_add(-depth, 1.0);
        }
    }
}
