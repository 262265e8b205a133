//! Blotches for ground and clouds.

use glam::{FloatExt, Vec2};

use super::ease;

/// From -1 to 1, the same for the same place.
pub fn speck(x: i32, y: i32) -> f32 {
    let mut bits = (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca77);
    for _ in 0..2 {
        bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
    }
    bits as i32 as f32 / i32::MAX as f32
}

/// Roughly from -1 to 1. The largest blotches are one unit wide, and all repeat after `period` units.
pub fn blotches(at: Vec2, period: i32, octaves: i32) -> f32 {
    let octave = |octave: i32| {
        let at = at * (1 << octave) as f32;
        let (corner, within) = (at.floor().as_ivec2(), at - at.floor());
        let value = |right: i32, down: i32| {
            let [x, y] =
                [corner.x + right, corner.y + down].map(|part| part.rem_euclid(period << octave));
            speck(x + 1_000 * octave, y)
        };
        let row = |down| value(0, down).lerp(value(1, down), ease(0.0, 1.0, within.x));
        row(0).lerp(row(1), ease(0.0, 1.0, within.y)) * 0.55_f32.powi(octave)
    };
    (0..octaves).map(octave).sum::<f32>() * 0.75
}
