//! The sheet of the aircraft, the gates, the fire and the title, in 15 colours.

use glam::{Vec2, vec2};

type Color = [u8; 3];

const INK: Color = [16, 24, 48];
const WHITE: Color = [255, 255, 255];
const CREAM: Color = [255, 236, 176];
const GREY: Color = [184, 192, 208];
const SLATE: Color = [96, 104, 128];
const YELLOW: Color = [255, 216, 64];
const ORANGE: Color = [255, 144, 32];
const RED: Color = [232, 48, 40];
const DARK_RED: Color = [152, 24, 40];
const PINK: Color = [255, 128, 112];
const GLASS: Color = [72, 168, 240];
const SMOKE: Color = [64, 56, 64];

/// The distance from a point to a line between two others.
fn to_stroke(at: Vec2, from: Vec2, to: Vec2) -> f32 {
    at.distance(from.lerp(
        to,
        ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0),
    ))
}

/// Adds a dark line round a shape.
fn outlined(at: Vec2, shape: impl Fn(Vec2) -> Option<Color>) -> Option<Color> {
    let beside = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
    shape(at).or_else(|| {
        beside
            .into_iter()
            .find_map(|step| shape(at + step))
            .map(|_| INK)
    })
}

/// A tube in red and white, lit from the upper left. `at` is from its centre.
fn gate(at: Vec2, radius: f32) -> Option<Color> {
    let tube = radius / 9.0 + 0.3;
    let across = (at.length() - (radius - 1.0 - tube)) / tube;
    let is_red = ((at.to_angle() / std::f32::consts::TAU * 12.0 + 12.5) as u32).is_multiple_of(2);
    let shades = if is_red {
        [PINK, RED, DARK_RED]
    } else {
        [WHITE, CREAM, ORANGE]
    };
    let shade = (at.normalize_or_zero().dot(vec2(0.6, 0.8)) * across * 1.5 + 1.3).clamp(0.0, 2.0);
    (across.abs() < 1.0).then_some(shades[shade as usize])
}

/// A low-winged racer from behind and a little above. `at` is from the middle of its figure.
fn aircraft(at: Vec2) -> Option<Color> {
    let (side, y) = (at.x.abs(), at.y);
    let within = |centre: f32, radii: Vec2| (vec2(side, y - centre) / radii).length() < 1.0;
    let under_wing = y - (1.0 - side * 0.11);
    let chord = (3.2 - side * 0.045) * (1.0 - (side / 27.5).powi(8)).max(0.0).sqrt();
    Some(if side < 1.0 && (-5.0..6.0).contains(&y) {
        if y < -2.0 {
            YELLOW
        } else if at.x < 0.0 {
            WHITE
        } else {
            GREY
        }
    } else if within(6.0, vec2(11.0, 2.1)) {
        if y > 6.5 {
            DARK_RED
        } else if side > 7.0 {
            WHITE
        } else {
            RED
        }
    } else if within(-4.0, vec2(3.0, 3.4)) && y < -2.0 {
        if at.x < 0.0 && y < -5.0 { WHITE } else { GLASS }
    } else if within(1.0, vec2(4.4, 6.4)) {
        if at.x > 2.0 {
            DARK_RED
        } else if at.x < -2.0 {
            PINK
        } else {
            RED
        }
    } else if under_wing.abs() < chord {
        let shades = match side {
            22.0.. | 14.0..16.0 => [RED, DARK_RED],
            _ => [WHITE, GREY],
        };
        shades[usize::from(under_wing > chord - 1.6)]
    } else if (side - 9.0).abs() < 1.0 && (2.0..5.0).contains(&y) {
        SLATE
    } else {
        return None;
    })
}

fn fire(at: Vec2) -> Option<Color> {
    let angle = at.to_angle();
    let heat = at.length() / (11.5 + 2.0 * (angle * 7.0).sin() + 1.5 * (angle * 3.0 + 1.0).cos());
    [
        (0.25, WHITE),
        (0.5, YELLOW),
        (0.7, ORANGE),
        (0.88, RED),
        (1.0, SMOKE),
    ]
    .into_iter()
    .find_map(|(edge, color)| (heat < edge).then_some(color))
}

/// The title's letters: the width of each, and its strokes as runs of points in a box that is 6 high.
const LETTERS: [(f32, &[&[[u8; 2]]]); 8] = [
    (
        4.0,
        &[&[
            [4, 0],
            [1, 0],
            [0, 1],
            [0, 2],
            [1, 3],
            [3, 3],
            [4, 4],
            [4, 5],
            [3, 6],
            [0, 6],
        ]],
    ),
    (
        4.0,
        &[
            &[[0, 0], [0, 6]],
            &[[4, 0], [1, 3], [0, 3]],
            &[[1, 3], [4, 6]],
        ],
    ),
    (
        4.0,
        &[&[[0, 0], [0, 1], [2, 3], [4, 1], [4, 0]], &[[2, 3], [2, 6]]],
    ),
    (
        4.0,
        &[
            &[[0, 6], [0, 0], [3, 0], [4, 1], [4, 2], [3, 3], [0, 3]],
            &[[2, 3], [4, 6]],
        ],
    ),
    (0.0, &[&[[0, 0], [0, 6]]]),
    (
        4.0,
        &[&[[0, 0], [3, 0], [4, 1], [4, 5], [3, 6], [0, 6], [0, 0]]],
    ),
    (
        4.0,
        &[&[
            [4, 0],
            [1, 0],
            [0, 1],
            [0, 5],
            [1, 6],
            [4, 6],
            [4, 3],
            [2, 3],
        ]],
    ),
    (4.0, &[&[[4, 0], [0, 0], [0, 6], [4, 6]], &[[0, 3], [3, 3]]]),
];

/// Slanted letters, white above a ridge line and like a sunset below it. `at` is in 192x32.
fn title(at: Vec2) -> Option<Color> {
    const UNIT: Vec2 = vec2(3.85, 3.5);
    let mut place = vec2(at.x - 12.5 + (at.y - 26.0) * 0.22, at.y - 4.5);
    let is_inside = LETTERS.iter().any(|&(width, strokes)| {
        let point = |[x, y]: [u8; 2]| vec2(x.into(), y.into()) * UNIT;
        let mut lines = strokes.iter().flat_map(|stroke| stroke.windows(2));
        let is_inside = lines.any(|line| to_stroke(place, point(line[0]), point(line[1])) < 2.6);
        place.x -= (width + 2.15) * UNIT.x;
        is_inside
    });
    let ridge = 10.0 + ((at.x % 26.0) - 13.0).abs() * 0.55;
    is_inside.then_some(match at.y - ridge {
        ..-3.0 => WHITE,
        ..0.0 => CREAM,
        _ if at.y < 22.0 => YELLOW,
        _ => ORANGE,
    })
}

/// A texel of the sheet, whose layout is that of the handheld crate's figures.
pub fn color(x: u32, y: u32) -> Option<Color> {
    let at = vec2(x as f32, y as f32) + 0.5;
    match (x, y) {
        (..64, ..64) => outlined(at - 32.0, |at| gate(at, 32.0)),
        (_, ..32) => outlined(at - vec2(96.0, 16.0), aircraft),
        (..96, ..64) => outlined(at - vec2(80.0, 48.0), |at| gate(at, 16.0)),
        (_, ..64) => fire(at - vec2(112.0, 48.0)),
        (64.., 96..) => None,
        _ => {
            let at = if y < 96 {
                at - vec2(0.0, 64.0)
            } else {
                at + vec2(128.0, -96.0)
            };
            outlined(at, title).or_else(|| outlined(at - 1.0, title).map(|_| INK))
        }
    }
}
