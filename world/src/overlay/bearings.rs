//! The compass scale along the foot of a panorama.

use glam::{UVec2, vec2};
use skyridge_renderer::Projection;

use super::lettering::Lettering;
use super::paint::{self, Drawing, Rect, SHADE, WHITE};

const POINTS: [&str; 8] = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];
/// In hundredths of a degree: the steps between figures, each with the step between its ticks.
const STEPS: [[i32; 2]; 9] = [
    [2, 1],
    [10, 2],
    [50, 10],
    [100, 20],
    [500, 100],
    [1500, 500],
    [4500, 500],
    [9000, 1500],
    [18000, 4500],
];

/// `bearing` is that of the picture's middle.
pub fn draw(lettering: &Lettering, bearing: f32, fov: f32, size: UVec2) -> Drawing {
    let (mut drawing, scale, size) = (
        Drawing::default(),
        paint::scale(size, Projection::Panorama),
        size.as_vec2(),
    );
    let (top, per_hundredth, middle) = (
        (size.y - 40.0 * scale).round(),
        size.x / fov / 100.0,
        bearing.rem_euclid(360.0) * 100.0,
    );
    let [figures, ticks] = STEPS
        .into_iter()
        .find(|step| step[0] as f32 * per_hundredth >= 70.0 * scale)
        .unwrap_or(STEPS[8]);
    drawing.rect(
        Rect {
            min: vec2(0.0, top),
            max: size,
        },
        SHADE,
        0.6,
    );
    let [first, last] = [-50.0, 50.0].map(|half| ((middle + half * fov) / ticks as f32) as i32);
    for hundredths in (first - 1..=last + 1).map(|tick| tick * ticks) {
        let (x, angle) = (
            size.x / 2.0 + (hundredths as f32 - middle) * per_hundredth,
            hundredths.rem_euclid(36_000),
        );
        let length = if angle % figures == 0 { 12.0 } else { 6.0 };
        drawing.rect(
            Rect::new(vec2(x - 0.7 * scale, top), vec2(1.4, length) * scale),
            WHITE,
            0.9,
        );
        let (text, em, color) = match angle {
            _ if angle % figures != 0 => continue,
            _ if angle % 4500 == 0 => (
                POINTS[angle as usize / 4500].into(),
                20.0 * scale,
                [255, 214, 110],
            ),
            _ => (format!("{}°", angle as f32 / 100.0), 16.0 * scale, WHITE),
        };
        lettering.write(
            &mut drawing,
            (&text, em),
            vec2(
                x - lettering.width(text.trim_end_matches('°'), em) / 2.0,
                top + 32.0 * scale,
            )
            .round(),
            color,
            1.0,
        );
    }
    drawing
}
