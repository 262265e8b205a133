//! Point lights.

use glam::{DVec3, Vec3};

use super::ground::Ground;
use crate::simd::*;

/// Halfway to its range a light has fallen to one over this of what its fading out alone leaves.
const FALL: f32 = 2.0;
/// The share of the light that a surface gets edge on, since no ground is quite smooth.
const GRAZING: f32 = 0.3;

/// A lamp or a fire. It lights land, models and sprites, and casts no shadows. One with a number that is not finite is left out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointLight {
    /// East, south and altitude.
    pub position: Vec3,
    /// Whether its altitude counts from the ground.
    pub on_ground: bool,
    /// Red, green and blue.
    pub color: [u8; 3],
    /// Where its light ends, in world units.
    pub range: f32,
    /// At 1, the default, what is close to it looks about as bright at night as in the sun.
    pub brightness: f32,
}

impl PointLight {
    /// One at an altitude of its own.
    pub fn new(position: Vec3, color: [u8; 3], range: f32) -> Self {
        Self {
            position,
            on_ground: false,
            color,
            range,
            brightness: 1.0,
        }
    }
}

/// A light as a frame has it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Lamp {
    /// On the plane of a source's blocks.
    pub position: DVec3,
    pub range: f32,
    /// How far the made-up relief under it lies above the data.
    pub relief: f32,
    /// Linear, as it is shown.
    pub color: Vec3,
}

impl Lamp {
    /// The way from a position to it, or on a wrapping map to its nearest repeat.
    pub fn seen_from(&self, position: DVec3, ground: &Ground) -> Vec3 {
        ground
            .way(position.truncate(), self.position.truncate())
            .extend(self.position.z - position.z)
            .as_vec3()
    }

    /// Adds its light on points from which it lies so far off. Those without a unit normal face it half.
    #[inline(always)]
    pub fn shine<S: Simd>(&self, way: Triple<S>, normal: Option<Triple<S>>, sum: &mut Triple<S>) {
        let square = way[0].mul_add(
            way[0],
            way[1].mul_add(way[1], way[2].mul_add(way[2], 1e-12)),
        );
        let share = square * self.range.powi(-2);
        let left = (1.0 - share).max(0.0);
        let facing = match normal {
            Some(normal) => (way[0]
                .mul_add(normal[0], way[1].mul_add(normal[1], way[2] * normal[2]))
                / square.sqrt())
            .mul_add(1.0 - GRAZING, GRAZING)
            .max(0.0),
            None => splat(square.simd, 0.5),
        };
        let strength = left * left * facing / share.mul_add(4.0 * (FALL - 1.0), 1.0);
        *sum = each!(c => strength.mul_add(self.color[c], sum[c]));
    }

    /// The same for one point.
    pub fn light_on_level_ground(&self, way: Vec3) -> Vec3 {
        let (share, facing) = (
            way.length_squared() / self.range.powi(2),
            way.normalize_or(Vec3::Z).z * (1.0 - GRAZING) + GRAZING,
        );
        self.color
            * ((1.0 - share).max(0.0).powi(2) * facing.max(0.0)
                / (1.0 + 4.0 * (FALL - 1.0) * share))
    }
}
