//! Shapes with smooth edges.

use glam::Vec2;
use skyridge_renderer::hud::{Point, Rect};

use super::frame::{Color, Screen, Texel};

/// A colour of which only a share shows. The share is clamped to 0 to 1.
#[inline]
pub(super) fn faded([red, green, blue, alpha]: Color, share: f32) -> Color {
    [
        red,
        green,
        blue,
        (f32::from(alpha) * share.clamp(0.0, 1.0)) as u8,
    ]
}

/// From one colour at 0 to another at 1.
#[inline]
pub(super) fn between(from: Color, to: Color, share: f32) -> Color {
    let weight = (share.clamp(0.0, 1.0) * 256.0) as i32 as u32;
    mix(Texel::from_le_bytes(from), Texel::from_le_bytes(to), weight).to_le_bytes()
}

/// From one colour at 0 to another at 256, two channels at a time.
#[inline]
pub(super) fn mix(from: Texel, to: Texel, weight: u32) -> Texel {
    const PAIR: u32 = 0x00FF_00FF;
    let pair = |from: u32, to: u32| ((from & PAIR) * (256 - weight) + (to & PAIR) * weight) & !PAIR;
    pair(from, to) >> 8 | pair(from >> 8, to >> 8)
}

/// Colours the pixels within `reach` of a pixel's corner by where their centres are from it.
#[inline]
pub(super) fn around(
    screen: &mut Screen,
    center: Point,
    reach: i32,
    color: impl Fn(Vec2) -> Color,
) {
    let area = screen.visible().intersection(Rect::new(
        center.x - reach,
        center.y - reach,
        2 * reach,
        2 * reach,
    ));
    for y in area.top..area.bottom {
        for x in area.left..area.right {
            screen.plot(
                Point::new(x, y),
                color(Vec2::new((x - center.x) as f32, (y - center.y) as f32) + 0.5),
            );
        }
    }
}

pub(super) fn rounded(screen: &mut Screen, area: Rect, radius: i32, color: Color) {
    let radius = radius.min(area.width() / 2).min(area.height() / 2).max(0);
    screen.blend(
        Rect {
            top: area.top + radius,
            bottom: area.bottom - radius,
            ..area
        },
        color,
    );
    for down in 0..radius {
        let cover = |across: i32| {
            radius as f32 + 0.5
                - (Vec2::new((radius - across) as f32, (radius - down) as f32) - 0.5).length()
        };
        let solid = (0..radius)
            .find(|&across| cover(across) >= 1.0)
            .unwrap_or(radius);
        for y in [area.top + down, area.bottom - 1 - down] {
            screen.blend(
                Rect::new(area.left + solid, y, area.width() - 2 * solid, 1),
                color,
            );
            for across in 0..solid {
                let color = faded(color, cover(across));
                screen.plot(Point::new(area.left + across, y), color);
                screen.plot(Point::new(area.right - 1 - across, y), color);
            }
        }
    }
}
