//! The land around the camera, north up, in a ring.

use glam::Vec2;
use skyridge_renderer::hud::{Canvas, Point, Rect};

use super::FlightData;
use super::chart::{Chart, Sheet};
use super::frame::{Color, Frame, Screen};
use super::shapes::{self, between, faded};
use super::theme::{GLASS, Ink, Theme, dart};

pub(super) fn draw(frame: &mut Frame, theme: &Theme, chart: &Chart, data: &FlightData) {
    let Theme {
        screen,
        unit,
        margin,
        text,
        ..
    } = *theme;
    let radius = (screen.width().min(screen.height()) / 10).max(28 * unit);
    let center = Point::new(
        screen.right - margin - radius,
        screen.bottom - margin - radius,
    );
    let bezel = if unit == 1 { 2.0 } else { 2.5 * unit as f32 };
    let inner = radius as f32 - bezel;

    // The sheet is copied pixel for pixel, which costs little and cannot shimmer.
    let sheet = chart.sheet(4 * radius);
    let camera = data.position.truncate() / chart.extent
        * Vec2::new(sheet.width as f32, sheet.height as f32);
    let camera = camera.round().as_ivec2().as_i64vec2();
    for y in (center.y - radius).max(frame.area().top)..(center.y + radius).min(frame.area().bottom)
    {
        let reach = half_chord(inner + 0.5, y - center.y).ceil() as i32;
        let left = (center.x - reach).max(0);
        if left < center.x + reach {
            let run = frame.run(Point::new(left, y), center.x + reach - left);
            copy(
                run,
                sheet,
                chart.wraps,
                camera.x + i64::from(left - center.x),
                camera.y + i64::from(y - center.y),
            );
        }
    }

    let mut canvas = Canvas::new(frame);
    ring(&mut canvas, center, inner, radius);
    dart(&mut canvas, center, 5 * unit + unit / 2, data.heading);
    let side = text.height() + 6 * unit - text.height() % 2;
    let badge = Rect::new(
        center.x - side / 2,
        center.y - inner as i32 - side / 2,
        side,
        side,
    );
    shapes::rounded(&mut canvas, badge, side, Ink::Panel.solid());
    text.write_centered(&mut canvas, badge, Ink::Accent.solid(), "N");
}

/// Half the width of a circle at the middle of a row of pixels.
fn half_chord(radius: f32, row: i32) -> f32 {
    (radius * radius - (row as f32 + 0.5).powi(2))
        .max(0.0)
        .sqrt()
}

fn copy(mut run: &mut [Color], sheet: &Sheet, wraps: bool, mut x: i64, y: i64) {
    let (width, height) = (sheet.width as i64, sheet.height as i64);
    let row = sheet.row(y.rem_euclid(height) as usize);
    while !run.is_empty() {
        let source = &row[x.rem_euclid(width) as usize..];
        let (part, rest) = run.split_at_mut(source.len().min(run.len()));
        if wraps || (0..width).contains(&x) && (0..height).contains(&y) {
            part.iter_mut()
                .zip(source)
                .for_each(|(pixel, texel)| *pixel = texel.to_le_bytes());
        } else {
            part.fill(Ink::Panel.solid());
        }
        x += part.len() as i64;
        run = rest;
    }
}

/// A bright line on the map's edge, and glass outside it.
fn ring(screen: &mut Screen, center: Point, inner: f32, outer: i32) {
    let (line, glass) = (Ink::Dim.solid(), Ink::Panel.alpha(GLASS));
    let screen_rows = screen.visible();
    let line_width = (inner / 80.0).max(1.0);
    let shows = |y: i32| (screen_rows.top..screen_rows.bottom).contains(&(center.y + y));
    for down in (0..outer).filter(|&down| shows(down) || shows(-1 - down)) {
        for across in
            half_chord(inner - 1.0, down) as i32..half_chord(outer as f32 + 0.5, down).ceil() as i32
        {
            let distance = (Vec2::new(across as f32, down as f32) + 0.5).length();
            let color = between(line, glass, distance - inner - line_width + 0.5);
            let color = faded(
                color,
                (distance - inner + 1.0).min(outer as f32 + 0.5 - distance),
            );
            for (x, y) in [
                (across, down),
                (-1 - across, down),
                (across, -1 - down),
                (-1 - across, -1 - down),
            ] {
                screen.plot(center.offset(x, y), color);
            }
        }
    }
}
