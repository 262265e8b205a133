//! Arithmetic on colours.

use glam::Vec3;

/// Colours are worked on as red, green and blue from 0 to 255.
pub(super) fn vector(color: [u8; 3]) -> Vec3 {
    Vec3::from(color.map(f32::from))
}

pub(super) fn bytes(color: Vec3) -> [u8; 3] {
    color.round().as_u8vec3().to_array()
}

/// From 0 at `from` to 1 at `to`, level at both ends.
pub(super) fn ease(from: f32, to: f32, at: f32) -> f32 {
    let share = ((at - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
