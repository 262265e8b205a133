//! Where the camera is, and whose land it sees.

use std::fmt::{self, Display};

use skyridge_renderer::hud::{Point, Rect};

use super::frame::Screen;
use super::theme::{GLASS, Icon, Ink, Theme};

/// A latitude and longitude, to about ten metres.
pub(super) struct Degrees(pub (f64, f64));

impl Display for Degrees {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (latitude, longitude) = self.0;
        let (north, east) = (
            if latitude < 0.0 { 'S' } else { 'N' },
            if longitude < 0.0 { 'W' } else { 'E' },
        );
        write!(
            formatter,
            "{:.4}°{north} {:.4}°{east}",
            latitude.abs(),
            longitude.abs()
        )
    }
}

/// Left of the compass if there is room, and else under it.
pub(super) fn place(screen: &mut Screen, theme: &Theme, lat_lon: (f64, f64)) {
    let Theme {
        screen: area,
        unit,
        margin,
        ..
    } = *theme;
    theme.chip(screen, Icon::Map, Degrees(lat_lon), |width, _| {
        let is_roomy = margin + width < area.width() / 2 - (area.width() / 4).min(160 * unit);
        Point::new(
            margin,
            if is_roomy {
                margin
            } else {
                margin + 2 * theme.text.height() + 26 * unit
            },
        )
    });
}

/// In small letters along the lower edge, in as many lines as it takes.
pub(super) fn attribution(screen: &mut Screen, theme: &Theme, whose: &str) {
    let (area, text) = (theme.screen, Theme::small_text());
    let letters: Vec<char> = whose.replace('©', "(c)").chars().collect();
    let lines = letters
        .chunks((area.width() / text.width("n").max(1)).max(2) as usize - 1)
        .take(3);
    for (above, line) in (1..).zip(lines.rev()) {
        let (line, height) = (String::from_iter(line), text.height() + 3);
        let strip = Rect::new(
            0,
            area.bottom - above * height,
            text.width(&line) + 4,
            height,
        );
        screen.blend(strip, Ink::Panel.alpha(GLASS));
        text.write(
            screen,
            strip.corner().offset(2, 1),
            Ink::Bright.solid(),
            line,
        );
    }
}
