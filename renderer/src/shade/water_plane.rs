//! The water's level, its waves and the land under it, for one frame.

use glam::DVec2;

use super::sampler::{MapUv, PlanarMapping};
use crate::scene::noise::RIPPLES;
use crate::scene::tiling::repeat_transform;
use crate::simd::*;
use crate::view::View;

pub(super) struct Water {
    /// Above the eye.
    pub level: f32,
    pub bed: Bed,
    pub swell: PlanarMapping<'static>,
    pub chop: PlanarMapping<'static>,
    /// From 0 to 1, once for each wave that reaches the shore.
    pub surf: f32,
}

/// Reads the land's height above the eye.
pub(super) struct Bed {
    pub map_uv: MapUv,
    scale: f32,
    offset: f32,
}

impl Bed {
    /// Bilinear on a level of detail.
    #[inline(always)]
    pub fn height<S: Simd>(
        &self,
        view: &View,
        level: usize,
        east: Floats<S>,
        south: Floats<S>,
    ) -> Floats<S> {
        let plane = view.scene.ground.heights.rows(level);
        let size = plane.grid.size.as_vec2();
        let column = self.map_uv.uv(0, east).saturate().mul_add(size.x, -0.5);
        let row = self.map_uv.uv(1, south).saturate().mul_add(size.y, -0.5);
        let (left, top) = (column.floor(), row.floor());
        // Rows are padded at their ends, but there is no row before the first or after the last.
        let [before, after] = [-1, plane.grid.size.y.into()].map(|row| plane.grid.row(row) as f32);
        let rows = [
            top.simd_lt(0.0).select(splat(east.simd, before), top),
            top.simd_ge(size.y - 1.0)
                .select(splat(east.simd, after), top + 1.0),
        ];
        let mut heights = rows;
        for (height, row) in heights.iter_mut().zip(rows) {
            let [west, east] = plane.samples.pairs(row.to_int(), left.to_int());
            *height = west.mix(east, column - left);
        }
        heights[0]
            .mix(heights[1], row - top)
            .mul_add(self.scale, self.offset)
    }
}

impl Water {
    pub fn new(view: &View, level: f32) -> Self {
        let (map, extent) = (view.scene.heightmap(), view.scene.ground.extent());
        let size = map.cell_size().element_sum() * 7.0;
        let waves = |size: f32, rotation: DVec2, speed: f64| {
            PlanarMapping::new(
                &RIPPLES,
                repeat_transform(extent, size, rotation),
                view.eye.truncate() + rotation * f64::from(size) * speed * view.time,
            )
        };
        Self {
            level: (f64::from(level) - view.eye.z) as f32,
            bed: Bed {
                map_uv: MapUv::new(view),
                scale: map.scale(),
                offset: (f64::from(map.offset()) - view.eye.z) as f32,
            },
            swell: waves(size, DVec2::new(0.87, 0.5), 0.012),
            chop: waves(size * 0.27, DVec2::new(0.34, -0.94), 0.035),
            surf: (view.time * 0.25).rem_euclid(1.0) as f32,
        }
    }
}
