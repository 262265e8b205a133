//! Attitude, speed, altitude and height above ground on one pane, and the frame time on another.

use std::fmt::{self, Display};

use glam::Vec2;
use skyridge_renderer::hud::{Point, Rect};

use super::FlightData;
use super::frame::Screen;
use super::shapes::{around, between, faded};
use super::theme::{Icon, Ink, Theme};

/// A reading as its gauge shows it: with tenths while it is small.
struct Figure(Option<f32>);

impl Display for Figure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.0.filter(|value| value.is_finite()) {
            None => formatter.write_str("--"),
            Some(value) if value.abs() < 9.95 => {
                let tenths = (value.abs() * 10.0).round() as i32;
                let sign = if value < 0.0 && tenths > 0 { "-" } else { "" };
                write!(formatter, "{sign}{}.{}", tenths / 10, tenths % 10)
            }
            Some(value) => write!(formatter, "{}", value.round() as i32),
        }
    }
}

pub(super) fn draw(screen: &mut Screen, theme: &Theme, data: &FlightData) {
    let Theme {
        unit,
        margin,
        text,
        figures,
        ..
    } = *theme;
    let is_roomy = theme.screen.width() >= 400 * unit;
    // Less than a tenth of a second from the ground, were the flight to turn straight down.
    let is_low = data
        .height_above_ground
        .is_some_and(|height| height < 0.1 * data.speed);
    let gauges = [
        (Icon::Speed, "SPEED", Some(data.speed), Ink::Bright),
        (
            Icon::Altitude,
            "ALTITUDE",
            Some(data.position.z),
            Ink::Bright,
        ),
        (
            Icon::Ground,
            if is_roomy { "ABOVE GROUND" } else { "HEIGHT" },
            data.height_above_ground,
            if is_low { Ink::Alert } else { Ink::Bright },
        ),
    ];
    let (padding, radius, gap) = (5 * unit, 14 * unit, 6 * unit);
    let unit_of = |label: &str| match label {
        _ if !(data.is_in_metres && is_roomy) => "",
        "SPEED" => "m/s",
        _ => "m",
    };
    let room_for = |name: &str| {
        if name.is_empty() {
            0
        } else {
            2 * unit + text.width(name)
        }
    };
    let widths = gauges.map(|(_, label, ..)| {
        (theme.icon_width() + text.width(label))
            .max(figures.width("0000") + room_for(unit_of(label)))
            + 2 * gap
    });
    let height = 2 * (radius + padding);
    let pane = Rect::new(
        margin,
        theme.screen.bottom - margin - height,
        height + widths.iter().sum::<i32>() - padding + 2 * unit,
        height,
    );
    theme.panel(screen, pane);
    attitude(
        screen,
        pane.corner().offset(height / 2, height / 2),
        radius,
        data,
    );

    let mut left = pane.left + height - padding + unit;
    let top = pane.top + (height - text.height() - figures.height() - 5 * unit) / 2;
    for (index, ((icon, label, value, ink), width)) in gauges.into_iter().zip(widths).enumerate() {
        if index > 0 {
            screen.blend(
                Rect::new(
                    left,
                    top,
                    (unit / 2).max(1),
                    pane.bottom + pane.top - 2 * top,
                ),
                Ink::Dim.alpha(64),
            );
        }
        theme.label(
            screen,
            Point::new(left + gap, top),
            icon,
            Ink::Dim.solid(),
            label,
        );
        let figure = Figure(value);
        let face = if figures.width(&figure) + room_for(unit_of(label)) <= width - gap - unit {
            figures
        } else {
            text
        };
        let baseline = top + text.height() + 5 * unit + figures.height();
        face.write(
            screen,
            Point::new(left + gap, baseline - face.height()),
            ink.solid(),
            &figure,
        );
        let after = Point::new(
            left + gap + face.width(&figure) + 2 * unit,
            baseline - text.height(),
        );
        text.write(screen, after, Ink::Dim.solid(), unit_of(label));
        left += width;
    }

    if let Some(time) = data.frame_time {
        let milliseconds = Figure(Some(time.as_secs_f32() * 1000.0));
        theme.chip(
            screen,
            Icon::Time,
            format_args!("{milliseconds} ms"),
            |width, _| Point::new(theme.screen.right - margin - width, margin),
        );
    }
}

/// An artificial horizon behind fixed wings.
fn attitude(screen: &mut Screen, center: Point, radius: i32, data: &FlightData) {
    let [sky, ground, line] = [Ink::Sky, Ink::Earth, Ink::Bright].map(Ink::solid);
    let size = radius as f32;
    let down = Vec2::from_angle((90.0 - data.roll).to_radians());
    let horizon = data.pitch.to_radians().sin() * 1.2 * size;
    let half_line = (size / 40.0).max(0.5);
    around(screen, center, radius, |place| {
        let below = place.dot(down) - horizon;
        let color = between(
            if below > 0.0 { ground } else { sky },
            line,
            half_line + 0.5 - below.abs(),
        );
        faded(
            color,
            (size * size - place.length_squared()) / (2.0 * size) + 0.5,
        )
    });
    let (thickness, wing) = ((radius / 14).max(1), radius / 2);
    for (left, width) in [
        (-wing - 3 * thickness, wing),
        (-thickness, 2 * thickness),
        (3 * thickness, wing),
    ] {
        let bar = Rect::new(center.x + left, center.y - thickness / 2, width, thickness);
        screen.blend(
            Rect::new(bar.left - 1, bar.top - 1, width + 2, thickness + 2),
            Ink::Panel.alpha(150),
        );
        screen.fill(bar, Ink::Accent.solid());
    }
}
