//! Colours by height, as an atlas has them.

use glam::Vec3;

const STOPS: [(f32, [f32; 3]); 9] = [
    (-1.0, [20.0, 52.0, 120.0]),
    (-0.02, [52.0, 116.0, 176.0]),
    (0.0, [184.0, 176.0, 132.0]),
    (0.03, [96.0, 146.0, 66.0]),
    (0.3, [52.0, 106.0, 50.0]),
    (0.52, [98.0, 116.0, 76.0]),
    (0.68, [138.0, 132.0, 122.0]),
    (0.8, [236.0, 239.0, 244.0]),
    (1.0, [252.0, 252.0, 255.0]),
];

/// Red, green and blue, from 0 to 255, for a height from -1 (the deepest water) through 0 (the shore)
/// to 1 (the summit).
pub fn hypsometric_tint(height: f32) -> Vec3 {
    let next = STOPS.partition_point(|stop| stop.0 <= height);
    let next = next.clamp(1, STOPS.len() - 1);
    let ((from, low), (to, high)) = (STOPS[next - 1], STOPS[next]);
    Vec3::from(low).lerp(
        high.into(),
        1_f32.min((height - from) / (to - from)).max(0.0),
    )
}
