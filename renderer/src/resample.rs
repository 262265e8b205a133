//! A picture that was drawn to be looked up by another: a piece of a panorama, or a map that is to be turned.

use glam::{UVec2, Vec2};

use crate::scene::texels::in_sixteenths;

/// Neighbouring depths that differ by more than this fraction show different surfaces.
const SAME_SURFACE: f32 = 0.05;

#[derive(Default)]
pub(crate) struct Piece {
    /// At least two each way.
    pub size: UVec2,
    pub pixels: Vec<[u8; 4]>,
    /// Empty if they are not wanted.
    pub depths: Vec<f32>,
}

impl Piece {
    pub fn resize(&mut self, size: UVec2, with_depths: bool) {
        let count = size.as_usizevec2().element_product();
        self.size = size;
        self.pixels.resize(count, [0; 4]);
        self.depths.resize(if with_depths { count } else { 0 }, 0.0);
    }

    /// The first of the four pixels round a point, and how far it lies toward the others.
    #[inline]
    fn locate(&self, point: Vec2) -> (usize, Vec2) {
        let place = (point - 0.5)
            .max(Vec2::ZERO)
            .min(self.size.as_vec2() - 1.01);
        let whole = place.as_ivec2();
        (
            whole.y as usize * self.size.x as usize + whole.x as usize,
            place - whole.as_vec2(),
        )
    }

    #[inline]
    fn four<T: Copy>(&self, values: &[T], first: usize) -> [T; 4] {
        let (upper, lower) = (
            &values[first..first + 2],
            &values[first + self.size.x as usize..][..2],
        );
        [upper[0], upper[1], lower[0], lower[1]]
    }

    #[inline]
    pub fn color(&self, point: Vec2) -> [u8; 4] {
        let (first, within) = self.locate(point);
        // Along a curve, which blurs less than a straight line does.
        let sixteenths = (within * within * (48.0 - 32.0 * within) + 0.5)
            .as_ivec2()
            .as_uvec2();
        in_sixteenths(
            self.four(&self.pixels, first).map(u32::from_le_bytes),
            sixteenths.x,
            sixteenths.y,
        )
        .to_le_bytes()
    }

    #[inline]
    pub fn depth(&self, point: Vec2) -> f32 {
        let (first, within) = self.locate(point);
        let four = self.four(&self.depths, first);
        let nearest = four[usize::from(within.x >= 0.5) + 2 * usize::from(within.y >= 0.5)];
        if !four
            .iter()
            .all(|depth| (depth - nearest).abs() < SAME_SURFACE * nearest)
        {
            return nearest;
        }
        let [upper, lower] = [0, 2].map(|row| four[row] + (four[row + 1] - four[row]) * within.x);
        upper + (lower - upper) * within.y
    }
}
