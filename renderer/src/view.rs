//! Everything that holds for one whole frame.

use glam::DVec3;
use skyridge_terrain::Edges;

use crate::camera::{Camera, Projection};
use crate::profile::{Clock, Stage, Timer};
use crate::scene::Scene;
use crate::scene::texels::TexelMap;
use crate::simd::SimdLevel;

/// No view is longer than this many of the longest side that a map can have.
const FARTHEST: f64 = 1024.0 * skyridge_terrain::MAX_SIDE as f64;

#[derive(Clone, Copy)]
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
    /// The march has this many rows for each row of pixels, and `sub_row` of them is the pixel's own.
    pub sub_rows: usize,
    pub sub_row: usize,
    /// Only while the frame is profiled.
    pub clock: Option<&'a Clock>,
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
            detail_bias: 0.0,
            sub_rows: 1,
            sub_row: 0,
            clock: None,
        }
    }

    /// Counts this thread's time toward a stage until the result is dropped.
    #[inline]
    pub fn time(&self, stage: Stage) -> Option<Timer<'a>> {
        self.clock.map(|clock| clock.time(stage))
    }

    /// The same view with a row of the picture for each sub-row.
    pub fn for_march(&self) -> Self {
        let (mut projection, rows) = (self.projection, self.sub_rows as f64);
        projection.down /= rows;
        projection.centre.y = (projection.centre.y - 0.5) * rows + self.sub_row as f64 + 0.5;
        projection.height *= self.sub_rows;
        Self {
            projection,
            ..*self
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
