//! The heading, on a tape along the top of the screen.

use skyridge_renderer::hud::{Point, Rect};

use super::frame::Screen;
use super::shapes::faded;
use super::theme::{GLASS, Ink, Theme};

const POINTS: [&str; 8] = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];
const DEGREES_EACH_WAY: f32 = 70.0;

pub(super) fn draw(screen: &mut Screen, theme: &Theme, heading: f32) {
    let Theme {
        unit, margin, text, ..
    } = *theme;
    let heading = if heading.is_finite() {
        heading.rem_euclid(360.0)
    } else {
        0.0
    };
    let middle = theme.screen.width() / 2;
    let reach = (theme.screen.width() / 4).min(160 * unit).max(1);
    let tape = Rect::new(middle - reach, margin, 2 * reach, text.height() + 12 * unit);
    let strength = |x: i32| {
        let share = (2.5 * (1.0 - (x - middle).abs() as f32 / reach as f32)).clamp(0.0, 1.0);
        share * share * (3.0 - 2.0 * share)
    };

    // The glass thins out toward both ends.
    let (glass, step) = (Ink::Panel.alpha(GLASS), 2 * unit);
    let solid = reach * 3 / 5;
    screen.blend(
        Rect {
            left: middle - solid,
            right: middle + solid,
            ..tape
        },
        glass,
    );
    for distance in (solid..reach).step_by(step as usize) {
        for left in [middle + distance, middle - distance - step] {
            screen.blend(
                Rect {
                    left,
                    right: left + step,
                    ..tape
                },
                faded(glass, strength(middle + distance)),
            );
        }
    }

    let line = (unit / 2).max(1);
    let first = ((heading - DEGREES_EACH_WAY) / 5.0).ceil() as i32;
    for degrees in (first..)
        .map(|tick| 5 * tick)
        .take_while(|&degrees| degrees as f32 <= heading + DEGREES_EACH_WAY)
    {
        let x =
            middle + ((degrees as f32 - heading) / DEGREES_EACH_WAY * reach as f32).round() as i32;
        let (ink, width, height) = match (degrees % 45, degrees % 15) {
            (0, _) => (Ink::Bright, unit, 4 * unit),
            (_, 0) => (Ink::Bright, line, 4 * unit),
            _ => (Ink::Dim, line, 2 * unit),
        };
        screen.blend(
            Rect::new(x - width / 2, tape.bottom - unit - height, width, height),
            faded(ink.solid(), strength(x)),
        );
        if degrees % 45 == 0 {
            let point = degrees.rem_euclid(360) as usize / 45;
            let ink = if point == 0 {
                Ink::Accent
            } else if point.is_multiple_of(2) {
                Ink::Bright
            } else {
                Ink::Dim
            };
            let at = Point::new(x - text.width(POINTS[point]) / 2, tape.top + 4 * unit);
            text.write(screen, at, faded(ink.solid(), strength(x)), POINTS[point]);
        }
    }

    let width = text.width("000°") + 10 * unit;
    let chip = Rect::new(
        middle - width / 2,
        tape.bottom + 2 * unit,
        width,
        text.height() + 8 * unit,
    );
    theme.panel(screen, chip);
    text.write_centered(
        screen,
        chip,
        Ink::Bright.solid(),
        format_args!("{:03}°", heading.round() as i32 % 360),
    );
    for row in 0..4 * unit {
        let width = 2 * row + 2 - unit % 2;
        screen.fill(
            Rect::new(middle - width / 2, chip.top - 3 * unit + row, width, 1),
            Ink::Accent.solid(),
        );
    }
}
