//! The water's level and its waves, for one frame.

use glam::DVec2;

use crate::planar::PlanarMapping;
use crate::scene::noise::RIPPLES;
use crate::scene::tiling::repeat_transform;
use crate::view::View;

/// In metres: after how far the swell repeats round land from a source.
const STREAMED_SWELL: f32 = 350.0;

pub(super) struct Water {
    /// Above the eye.
    pub level: f32,
    /// Swell and chop, each with the eye's place on it.
    pub waves: [(PlanarMapping<'static>, DVec2); 2],
    /// From 0 to 1, once for each wave that reaches the shore.
    pub surf: f32,
    /// The logarithm of the footprint from which foam is too thin to show.
    pub foamless: f32,
}

impl Water {
    pub fn new(view: &View, level: f32) -> Self {
        let (map, extent) = (view.scene.heightmap(), view.scene.ground.extent());
        let size = view
            .access
            .map_or(map.cell_size().element_sum() * 7.0, |_| STREAMED_SWELL);
        let waves = |size: f32, rotation: DVec2, speed: f64| {
            (
                PlanarMapping::new(&RIPPLES, repeat_transform(extent, size, rotation)),
                view.eye.truncate() + rotation * f64::from(size) * speed * view.time,
            )
        };
        Self {
            level: (f64::from(level) - view.eye.z) as f32,
            waves: [
                waves(size, DVec2::new(0.87, 0.5), 0.012),
                waves(size * 0.27, DVec2::new(0.34, -0.94), 0.035),
            ],
            surf: (view.time * 0.25).rem_euclid(1.0) as f32,
            foamless: view.half_opaque_depth.log2() + 2.0,
        }
    }
}
