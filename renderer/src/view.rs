//! Everything that holds for one whole frame.

use glam::DVec3;
use skyridge_terrain::Edges;

use crate::camera::{Camera, Projection};
use crate::scene::Scene;
use crate::scene::texels::TexelMap;
use crate::simd::SimdLevel;

/// No view is longer than this many of the longest side that a map can have.
const FARTHEST: f64 = 1024.0 * skyridge_terrain::MAX_SIDE as f64;

pub(crate) struct View<'a> {
    pub scene: &'a Scene,
    pub projection: Projection,
    /// On a wrapping map, brought round into the map.
    pub eye: DVec3,
    pub far: f64,
    /// Seconds, for all that moves.
    pub time: f64,
    pub simd: SimdLevel,
    pub plain: bool,
    /// The water, if it is drawn: it is not from below.
    pub water: Option<f32>,
    /// Of haze per world unit, in the thickest air.
    pub haze_density: f32,
    /// Water this deep hides half of its bed.
    pub half_opaque_depth: f32,
    /// Added to every level of detail of the shading.
    pub detail_bias: f32,
    /// Every pixel is shaded for itself. In a large frame, some are filled in from their neighbours.
    pub full_rate: bool,
}

impl<'a> View<'a> {
    pub fn new(
        scene: &'a Scene,
        camera: &Camera,
        projection: Projection,
        time: f64,
        simd: SimdLevel,
        plain: bool,
    ) -> Self {
        let map = scene.heightmap();
        let mut eye = camera.position.as_dvec3();
        if map.edges() == Edges::Wrap {
            eye = eye
                .truncate()
                .rem_euclid(scene.ground.extent())
                .extend(eye.z);
        }
        let full_rate = projection.width * projection.height < crate::Frame::CHECKERED_FROM;
        Self {
            scene,
            projection,
            eye,
            far: f64::from(camera.far).min(FARTHEST * f64::from(map.cell_size().min_element())),
            time,
            simd,
            plain,
            water: scene
                .water()
                .filter(|&level| !plain && level < camera.position.z),
            haze_density: scene.haze() / scene.ground.distance_scale(),
            half_opaque_depth: scene.ground.height_scale() * 0.004,
            // Half as many samples hold a little less detail without shimmer.
            detail_bias: if full_rate { 0.0 } else { 0.4 },
            full_rate,
        }
    }

    pub fn colors(&self) -> &'a TexelMap {
        self.scene.colors()
    }

    /// Whether the eye is in the ground: under the bilinear surface, or else under its cell's top.
    pub fn is_buried(&self, bilinear: bool) -> bool {
        let map = self.scene.heightmap();
        let mut place = self.eye.truncate().as_vec2();
        if !bilinear && map.altitude_at(place).is_some() {
            place = ((place / map.cell_size()).floor() + 0.5) * map.cell_size();
        }
        map.altitude_at(place)
            .is_some_and(|ground| self.eye.z <= f64::from(ground))
    }
}
