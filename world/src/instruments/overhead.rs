//! The full-screen map.

use glam::Vec2;
use rayon::prelude::*;
use skyridge_renderer::hud::{Canvas, Point, Rect};

use super::FlightData;
use super::captions::Degrees;
use super::chart::{Chart, Tap};
use super::frame::{Frame, Screen};
use super::shapes::{self, faded, mix};
use super::theme::{Icon, Ink, Theme, dart};

/// Which part of the world is on the screen.
#[derive(Clone, Copy)]
struct View {
    /// The world's point at the screen's top-left corner.
    corner: Vec2,
    units_per_pixel: f32,
}

pub(super) fn draw(
    frame: &mut Frame,
    theme: &Theme,
    chart: &Chart,
    [corner, offset]: [Vec2; 2],
    data: &FlightData,
) {
    let size = Vec2::new(theme.screen.width() as f32, theme.screen.height() as f32);
    let finite = |point: Vec2| if point.is_finite() { point } else { Vec2::ZERO };
    let extent = chart.extent;
    let offset = finite(offset);
    let mut camera = finite(data.position.truncate());
    let (center, units_per_pixel);
    if chart.wraps {
        center = (camera + offset).rem_euclid(extent);
        camera = center + (extent / 2.0 - offset).rem_euclid(extent) - extent / 2.0;
        units_per_pixel = (extent / size).max_element();
    } else {
        center = (extent / 2.0 + offset).max(Vec2::ZERO).min(extent);
        units_per_pixel = (extent / size).max_element() / 0.9;
    }
    let view = View {
        corner: center - size / 2.0 * units_per_pixel,
        units_per_pixel,
    };
    land(frame, chart, view);

    let mut screen = Canvas::new(frame);
    grid_and_scale(&mut screen, theme, view, data.is_in_metres);
    let Theme { unit, margin, .. } = *theme;
    let position = if chart.wraps {
        camera.rem_euclid(extent)
    } else {
        camera
    };
    let place = match (data.lat_lon, (corner + position).round().as_i64vec2()) {
        (Some(lat_lon), _) => format!("MAP   {}", Degrees(lat_lon)),
        (None, position) => format!("MAP   X {}   Y {}", position.x, position.y),
    };
    theme.chip(&mut screen, Icon::Map, place, |_, _| {
        Point::new(margin, margin)
    });

    // A camera that is off the screen waits at its edge.
    let inset = Vec2::splat(10.0 * unit as f32);
    let marker = ((camera - view.corner) / units_per_pixel)
        .min(size - inset)
        .max(inset)
        .round()
        .as_ivec2();
    let marker = Point::new(marker.x, marker.y);
    let phase = (data.time / 1.6 + 0.4).rem_euclid(1.0) as f32;
    let accent = Ink::Accent.solid();
    let radius = (9.0 + 16.0 * phase) * unit as f32;
    shapes::around(&mut screen, marker, 27 * unit, |place| {
        faded(
            faded(accent, 1.0 - phase),
            0.5 + 0.6 * unit as f32 - (place.length() - radius).abs(),
        )
    });
    dart(&mut screen, marker, 8 * unit, data.heading);
}

fn land(frame: &mut Frame, chart: &Chart, view: View) {
    let sheet = chart.sheet((0.7 * chart.extent.max_element() / view.units_per_pixel) as i32);
    let tap = |pixel: usize, axis: usize, count: usize| {
        let share =
            (view.corner[axis] + (pixel as f32 + 0.5) * view.units_per_pixel) / chart.extent[axis];
        (chart.wraps || (0.0..1.0).contains(&share)).then(|| Tap::new(share, count, chart.wraps))
    };
    let (width, void) = (frame.area().width() as usize, Ink::Panel.solid());
    let left = (0..width)
        .take_while(|&x| tap(x, 0, sheet.width).is_none())
        .count();
    let columns: Vec<Tap> = (left..width)
        .map_while(|x| tap(x, 0, sheet.width))
        .collect();
    let rows = frame.pixels.par_chunks_mut(width).enumerate();
    rows.for_each_init(Vec::new, |line, (y, row)| {
        let Some(Tap(upper, lower, down)) = tap(y, 1, sheet.height) else {
            return row.fill(void);
        };
        let pairs = sheet.row(upper).iter().zip(sheet.row(lower));
        line.clear();
        line.extend(pairs.map(|(&upper, &lower)| mix(upper, lower, down)));
        row[..left].fill(void);
        row[left + columns.len()..].fill(void);
        let line = line.as_slice();
        for (pixel, &Tap(west, east, across)) in row[left..].iter_mut().zip(&columns) {
            *pixel = mix(line[west], line[east], across).to_le_bytes();
        }
    });
}

/// The largest of 1, 2 and 5 times a power of ten that is at most `limit`.
fn round_length(limit: f32) -> f32 {
    let power = 10f64.powf(f64::from(limit).log10().floor());
    let step = [5.0, 2.0]
        .into_iter()
        .find(|step| step * power <= f64::from(limit));
    (step.unwrap_or(1.0) * power) as f32
}

fn grid_and_scale(screen: &mut Screen, theme: &Theme, view: View, is_in_metres: bool) {
    let Theme {
        screen: area,
        unit,
        margin,
        text,
        ..
    } = *theme;
    let length =
        round_length(view.units_per_pixel * (area.height().min(area.width()) / 4).max(40) as f32);
    let spacing = length / view.units_per_pixel;
    if !(8.0..1e5).contains(&spacing) {
        return;
    }
    let (line, faint) = ((unit / 2).max(1), Ink::Bright.alpha(36));
    let lines = |axis: usize, end: i32| {
        let first = (-view.corner[axis] / view.units_per_pixel).rem_euclid(spacing);
        (0..=(end as f32 / spacing) as i32)
            .map(move |count| (first + count as f32 * spacing) as i32)
    };
    lines(0, area.right).for_each(|x| screen.blend(Rect::new(x, 0, line, area.bottom), faint));
    lines(1, area.bottom).for_each(|y| screen.blend(Rect::new(0, y, area.right, line), faint));

    let length = match is_in_metres {
        true if length >= 1000.0 => format!("{} km", length / 1000.0),
        true => format!("{length} m"),
        false => length.to_string(),
    };
    let (bar, padding) = (spacing.round() as i32, 6 * unit);
    let width = bar + text.width(&length) + 3 * padding;
    let height = text.height() + 10 * unit;
    let pane = Rect::new(margin, area.bottom - margin - height, width, height);
    theme.panel(screen, pane);
    let (left, top) = (pane.left + padding, pane.top + 5 * unit);
    screen.fill(
        Rect::new(left, top + text.height() - unit, bar, unit),
        Ink::Bright.solid(),
    );
    for x in [left, left + bar - unit] {
        screen.fill(
            Rect::new(x, top + unit, unit, text.height() - unit),
            Ink::Bright.solid(),
        );
    }
    text.write(
        screen,
        Point::new(left + bar + padding, top),
        Ink::Bright.solid(),
        length,
    );
}
