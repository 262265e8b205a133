//! The art, and its sizes on a screen.

use std::fmt::Display;
use std::sync::LazyLock;

use glam::Vec2;
use skyridge_assets::HUD;
use skyridge_renderer::hud::{Point, Rect, TextStyle, TileArt};
use skyridge_textures::{Cell, Font, Palette, Tileset};

use super::frame::{Color, Screen};
use super::shapes::{self, around, between, faded};
use crate::built_in::FONTS;

static PALETTE: LazyLock<Palette> =
    LazyLock::new(|| Palette::decode(HUD[1].1).expect("the built-in art is valid"));

static TILES: LazyLock<Tileset> =
    LazyLock::new(|| Tileset::decode(HUD[0].1, [16, 16]).expect("the built-in art is valid"));
static ICONS: LazyLock<TileArt<Color>> =
    LazyLock::new(|| TileArt::new(&TILES, |index, _| PALETTE.rgba(index)));

/// The alpha of the panes that stay over the flight.
pub(super) const GLASS: u8 = 188;

/// Indices of `hud.pal`.
#[derive(Clone, Copy)]
pub(super) enum Ink {
    Panel = 1,
    Edge,
    Dim,
    Bright,
    Accent,
    Alert,
    Sky = 8,
    Earth,
}

impl Ink {
    pub(super) fn solid(self) -> Color {
        self.alpha(255)
    }

    pub(super) fn alpha(self, alpha: u8) -> Color {
        let [red, green, blue] = PALETTE.rgb(self as u8);
        [red, green, blue, alpha]
    }
}

/// Tiles of `tiles-16x16.gif`.
#[derive(Clone, Copy)]
pub(super) enum Icon {
    Altitude = 11,
    Ground,
    Speed,
    Time,
    Map = 21,
}

/// A font at a scale, placed by the top of its capitals.
#[derive(Clone, Copy)]
pub(super) struct Face {
    font: &'static Font<'static>,
    scale: i32,
    gap: u8,
    /// The empty rows above a capital, and its height, before scaling.
    capital: (i32, i32),
}

impl Face {
    fn style(self, color: Color) -> TextStyle<'static, Color> {
        TextStyle::new(self.font, color).proportional(self.gap)
    }

    /// The same with letters further apart, for headings.
    pub(super) fn spaced(self) -> Self {
        Self {
            gap: 3 * self.gap,
            ..self
        }
    }

    pub(super) fn height(self) -> i32 {
        self.capital.1 * self.scale
    }

    /// What a text adds to a line: its ink and the gap after it.
    pub(super) fn advance(self, text: impl Display) -> i32 {
        self.style([0; 4]).width(text).saturating_mul(self.scale)
    }

    pub(super) fn width(self, text: impl Display) -> i32 {
        (self.advance(text) - i32::from(self.gap) * self.scale).max(0)
    }

    pub(super) fn write(self, screen: &mut Screen, at: Point, color: Color, text: impl Display) {
        let corner = at.offset(0, -self.capital.0 * self.scale);
        screen
            .moved(corner)
            .scaled(self.scale as u32)
            .print(&self.style(color), Point::ZERO, text);
    }

    pub(super) fn write_centered(
        self,
        screen: &mut Screen,
        area: Rect,
        color: Color,
        text: impl Display,
    ) {
        let at = area.corner().offset(
            (area.width() - self.width(&text)) / 2,
            (area.height() - self.height()) / 2,
        );
        self.write(screen, at, color, text);
    }
}

/// Every length is a multiple of `unit`, which is 1 at 320x240, 2 at 1920x1080 and 4 at 3840x2160.
#[derive(Clone, Copy)]
pub(super) struct Theme {
    pub(super) screen: Rect,
    pub(super) unit: i32,
    pub(super) margin: i32,
    pub(super) text: Face,
    pub(super) figures: Face,
}

impl Theme {
    pub(super) fn for_screen(screen: Rect) -> Self {
        let (width, height) = (screen.width(), screen.height());
        let is_small = width < 1000 || height < 680;
        let large = 2 * (width / 1400).min(height / 900).max(1);
        Self::with_unit(screen, if is_small { 1 } else { large })
    }

    /// The smallest letters, whatever the screen.
    pub(super) fn small_text() -> Face {
        Self::with_unit(Rect::new(0, 0, 1, 1), 1).text
    }

    /// The next size down, if there is one.
    pub(super) fn smaller(&self) -> Option<Self> {
        (self.unit > 1).then(|| Self::with_unit(self.screen, (self.unit - 2).max(1)))
    }

    fn with_unit(screen: Rect, unit: i32) -> Self {
        let scale = (unit / 2).max(1);
        let face = |font: usize, gap, capital| Face {
            font: &FONTS[font],
            scale,
            gap,
            capital,
        };
        let [small, large, figures] =
            [face(0, 1, (0, 7)), face(1, 2, (1, 12)), face(2, 3, (1, 21))];
        let (text, figures) = if unit == 1 {
            (small, large)
        } else {
            (large, figures)
        };
        Self {
            screen,
            unit,
            margin: screen.width().min(screen.height()) / 36,
            text,
            figures,
        }
    }

    /// A pane of dark glass.
    pub(super) fn panel(&self, screen: &mut Screen, area: Rect) {
        shapes::rounded(screen, area, 5 * self.unit, Ink::Panel.alpha(GLASS));
    }

    /// The room that [`Theme::label`] takes for its icon. The smallest size has none.
    pub(super) fn icon_width(&self) -> i32 {
        if self.unit == 1 { 0 } else { 11 * self.unit }
    }

    pub(super) fn label(
        &self,
        screen: &mut Screen,
        at: Point,
        icon: Icon,
        color: Color,
        text: impl Display,
    ) {
        if self.unit > 1 {
            let mut screen = screen.moved(at.offset(0, -self.unit));
            screen
                .scaled(self.unit as u32 / 2)
                .tile(&ICONS, Cell::new(icon as u16), Point::ZERO);
        }
        self.text
            .write(screen, at.offset(self.icon_width(), 0), color, text);
    }

    /// A label on a pane of its own. `place` turns the pane's size into its top-left corner.
    pub(super) fn chip(
        &self,
        screen: &mut Screen,
        icon: Icon,
        text: impl Display,
        place: impl FnOnce(i32, i32) -> Point,
    ) {
        let (across, down) = (6 * self.unit, 5 * self.unit);
        let width = self.icon_width() + self.text.width(&text) + 2 * across;
        let height = self.text.height() + 2 * down;
        let corner = place(width, height);
        self.panel(screen, Rect::new(corner.x, corner.y, width, height));
        self.label(
            screen,
            corner.offset(across, down),
            icon,
            Ink::Bright.solid(),
            text,
        );
    }
}

/// The camera: an outlined dart that points along a heading.
pub(super) fn dart(screen: &mut Screen, center: Point, size: i32, heading: f32) {
    let forward = Vec2::from_angle((heading - 90.0).to_radians());
    let (fill, outline) = (Ink::Accent.solid(), Ink::Panel.alpha(230));
    let (length, line) = (size as f32, (size as f32 / 7.0).max(1.0));
    around(screen, center, size + 3 * line as i32, |place| {
        let (ahead, aside) = (place.dot(forward), place.perp_dot(forward).abs());
        let flank = 0.92 * aside + 0.39 * (ahead - length);
        let tail = -0.89 * (ahead + 0.3 * length) - 0.45 * aside;
        let outside = flank.max(tail).max(-ahead - 0.7 * length);
        faded(between(fill, outline, outside + 0.5), line + 0.5 - outside)
    });
}
