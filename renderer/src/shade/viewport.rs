//! How offsets from the eye meet a picture: the frame's, the mirror's, or a shadow map.
//!
//! What is nearer has a greater key. In perspective that is the inverse depth.

use glam::{DVec2, Mat3, Vec2, Vec3};

use crate::pinhole::{Pinhole, box_ahead};
use crate::simd::*;
use crate::view::View;

#[derive(Clone, Copy)]
pub(super) struct Viewport {
    /// From the world to right, down and ahead.
    pub to_camera: Mat3,
    /// With parallel rays, the pixels in a world unit.
    pub focal: f32,
    pub centre: Vec2,
    pub size: Vec2,
    /// With parallel rays, the key of depth 0. A key is that less the depth.
    pub parallel: Option<f32>,
}

impl Viewport {
    pub fn new(view: &View) -> Self {
        let Pinhole {
            focal,
            centre,
            width,
            height,
            ..
        } = view.projection;
        Self {
            to_camera: view.projection.world_to_camera(),
            focal: focal as f32,
            centre: centre.as_vec2(),
            size: Vec2::new(width as f32, height as f32),
            parallel: view.parallel,
        }
    }

    /// That of a mirror with so many pixels to a point. Offsets count from the eye's image under the water.
    pub fn mirrored(self, centre: DVec2, spacing: usize) -> Self {
        let spacing = spacing as f32;
        Self {
            to_camera: self.to_camera * Mat3::from_diagonal(Vec3::new(1.0, 1.0, -1.0)),
            focal: self.focal / spacing,
            centre: centre.as_vec2() / spacing,
            size: (self.size / spacing).ceil(),
            ..self
        }
    }

    #[inline]
    pub fn key(&self, depth: f32) -> f32 {
        self.parallel
            .map_or_else(|| 1.0 / depth, |base| base - depth)
    }

    /// The pixels in a world unit at a depth.
    #[inline]
    pub fn scale(&self, depth: f32) -> f32 {
        self.parallel
            .map_or_else(|| self.focal / depth, |_| self.focal)
    }

    /// Whether a sphere reaches into it.
    #[inline]
    pub fn may_see(&self, offset: Vec3, radius: f32) -> bool {
        let place = self.to_camera * offset;
        let spread = (self.centre.max(self.size - self.centre) + 1.0) / self.focal;
        if self.parallel.is_some() {
            return (place.truncate().abs() - spread)
                .max_element()
                .max(-place.z)
                <= radius;
        }
        let outside = place.truncate().abs() - spread * place.z;
        (outside * outside.abs())
            .cmple((spread * spread + 1.0) * radius * radius)
            .all()
    }

    /// The columns and the rows that a convex body with these corners may reach, in any pass; if it shows at all.
    pub fn bounds(&self, corners: &[Vec3]) -> Option<[[u16; 2]; 2]> {
        let [low, high] = box_ahead(corners, self.to_camera, |place| {
            place.truncate() * self.scale(place.z) + self.centre
        });
        let [first, end] = [low - 1.0, high + 2.0]
            .map(|corner| corner.max(Vec2::ZERO).min(self.size).as_u16vec2());
        first
            .cmplt(end)
            .all()
            .then_some([[first.x, end.x], [first.y, end.y]])
    }

    /// The depths for some keys.
    #[inline(always)]
    pub fn depths<S: Simd>(&self, keys: Floats<S>) -> Floats<S> {
        match self.parallel {
            Some(base) => base - keys,
            None => 1.0 / keys,
        }
    }

    /// Right, down and ahead, for what pixels show at these depths.
    #[inline(always)]
    pub fn places<S: Simd>(&self, [columns, rows]: [Floats<S>; 2], depths: Floats<S>) -> Triple<S> {
        let scale = if self.parallel.is_some() {
            splat(depths.simd, 1.0 / self.focal)
        } else {
            depths * (1.0 / self.focal)
        };
        [
            (columns + (0.5 - self.centre.x)) * scale,
            (rows + (0.5 - self.centre.y)) * scale,
            depths,
        ]
    }

    /// The straight distances to what a row shows, from a column on.
    #[inline(always)]
    pub fn distances<S: Simd>(&self, column: usize, row: usize, keys: Floats<S>) -> Floats<S> {
        let pixels = [
            lane_numbers(keys.simd) + column as i32 as f32,
            splat(keys.simd, row as i32 as f32),
        ];
        length(self.places(pixels, self.depths(keys)))
    }
}

#[inline(always)]
pub(super) fn transformed<S: Simd>(matrix: Mat3, shift: Vec3, [x, y, z]: Triple<S>) -> Triple<S> {
    each!(c => x.mul_add(matrix.x_axis[c], y.mul_add(matrix.y_axis[c], z.mul_add(matrix.z_axis[c], shift[c]))))
}
