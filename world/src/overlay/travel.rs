//! The instruments of a film that follows a route: distance, climb, time and the height profile.

use glam::{UVec2, Vec2, vec2};

use super::lettering::Lettering;
use super::line::COLORS;
use super::paint::{Drawing, Rect, SHADE, Shape, WHITE};
use super::route::Route;

/// In the pixels of a 1080p picture: their size, and the room below them.
const PANEL: Vec2 = vec2(700.0, 172.0);
const BELOW: f32 = 36.0;

/// In a small picture they take more of it, so that they can be read.
fn scale(size: UVec2) -> f32 {
    (size.min_element() as f32 / 1080.0)
        .max(0.45)
        .min(size.min_element() as f32 / 860.0)
}

/// How far up the picture they reach.
pub fn share_of_height(size: UVec2) -> f32 {
    (PANEL.y + BELOW) * scale(size) / size.y.max(1) as f32
}

/// Each title and its figure. A route without times has no clock.
fn readings(route: &Route, progress: f64) -> Vec<(&'static str, String)> {
    let point = route.points[route.at(progress).0];
    let clock = point.time.map(|seconds| seconds as u32).map(|seconds| {
        (
            "TIME",
            format!(
                "{}:{:02}:{:02}",
                seconds / 3600,
                seconds / 60 % 60,
                seconds % 60
            ),
        )
    });
    [
        ("DISTANCE", format!("{:.1} km", point.distance / 1000.0)),
        ("CLIMB", format!("{:.0} m", point.climb)),
        ("HEIGHT", format!("{:.0} m", point.height)),
    ]
    .into_iter()
    .chain(clock)
    .collect()
}

pub fn draw(lettering: &Lettering, route: &Route, progress: f64, size: UVec2) -> Drawing {
    let (mut drawing, readings) = (Drawing::default(), readings(route, progress));
    let scale = scale(size);
    let (size, extent) = (size.as_vec2(), PANEL * scale);
    // In an upright frame it is in the middle.
    let left = if size.x < size.y {
        (size.x - extent.x) / 2.0
    } else {
        30.0 * scale
    };
    let panel = Rect::new(
        vec2(left, size.y - extent.y - BELOW * scale).round(),
        extent.round(),
    );
    drawing.add(Shape::Rounded(panel, 12.0 * scale), SHADE, 0.6);
    let inner = Rect {
        min: (panel.min + 20.0 * scale).round(),
        max: (panel.max - vec2(20.0, 16.0) * scale).round(),
    };
    let width = inner.max.x - inner.min.x;
    for (column, (title, figure)) in readings.iter().enumerate() {
        let pen = inner.min + vec2(width * column as f32 / readings.len() as f32, 10.0 * scale);
        lettering.write(
            &mut drawing,
            (title, 14.0 * scale),
            pen.round(),
            [190, 204, 222],
            1.0,
        );
        lettering.write(
            &mut drawing,
            (figure, 32.0 * scale),
            (pen + vec2(0.0, 34.0 * scale)).round(),
            WHITE,
            1.0,
        );
    }

    let columns = width.max(1.0) as usize;
    let height_at = |share: f64| route.points[route.at(share).0].height;
    let heights: Vec<f32> = (0..columns)
        .map(|column| height_at((column as f64 + 0.5) / columns as f64))
        .collect();
    let (low, high) = heights
        .iter()
        .fold((f32::MAX, f32::MIN), |(low, high), &height| {
            (low.min(height), high.max(height))
        });
    let row = |height: f32| {
        inner.max.y
            - (6.0 + 66.0 * ((height - low) / (high - low).max(100.0)).clamp(0.0, 1.0)) * scale
    };
    let marker = vec2(
        inner.min.x + width * progress.clamp(0.0, 1.0) as f32,
        row(height_at(progress)),
    );
    let is_travelled = |column: usize| {
        route.points[route.at((column as f64 + 0.5) / columns as f64).0.max(1)].is_joined
    };
    for (column, &height) in heights
        .iter()
        .enumerate()
        .filter(|column| is_travelled(column.0))
    {
        let x = inner.min.x + column as f32;
        let (color, opacity) = if x < marker.x {
            (COLORS[0], 0.85)
        } else {
            (WHITE, 0.3)
        };
        drawing.rect(
            Rect {
                min: vec2(x, row(height)),
                max: vec2(x + 1.0, inner.max.y),
            },
            color,
            opacity,
        );
    }
    drawing.disc(marker, 5.0 * scale, WHITE, 1.0);
    drawing
}
