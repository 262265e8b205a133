//! The table of keys.

use std::iter::successors;

use skyridge_renderer::hud::{Point, Rect};

use super::frame::Screen;
use super::shapes::rounded;
use super::theme::{Ink, Theme};

struct Table {
    theme: Theme,
    rows: usize,
    row_height: i32,
    padding: i32,
    key_width: i32,
    column_width: i32,
    pane: Rect,
}

impl Table {
    /// `air` is the space between rows, in units.
    fn new(theme: Theme, keys: &[(&str, &str)], columns: usize, air: i32) -> Self {
        let Theme {
            screen, unit, text, ..
        } = theme;
        let rows = keys.len().div_ceil(columns).max(1);
        let (row_height, padding) = (text.height() + air * unit, 2 * (air - 1) * unit);
        let key_width = keys
            .iter()
            .map(|(key, _)| text.width(key))
            .max()
            .unwrap_or(0)
            + 8 * unit;
        let action_width = keys
            .iter()
            .map(|(_, action)| text.width(action))
            .max()
            .unwrap_or(0);
        let column_width = key_width + air * unit + action_width + padding;
        let width = (columns as i32 * column_width).max(text.spaced().width("CONTROLS") + padding)
            + padding;
        let height = (rows as i32 + 1) * row_height + 2 * padding + air * unit / 2;
        let pane = Rect::new(
            (screen.width() - width).max(0) / 2,
            (screen.height() - height).max(0) / 2,
            width,
            height,
        );
        Self {
            theme,
            rows,
            row_height,
            padding,
            key_width,
            column_width,
            pane,
        }
    }

    /// The roomiest table that fits the screen, or else the tightest.
    fn fitting(theme: Theme, keys: &[(&str, &str)]) -> Self {
        let themes = successors(Some(theme), Theme::smaller);
        let shapes = [
            (1, 10),
            (2, 10),
            (1, 7),
            (2, 7),
            (1, 4),
            (2, 4),
            (1, 3),
            (2, 3),
        ];
        let mut tables = themes
            .flat_map(|theme| shapes.map(|(columns, air)| Self::new(theme, keys, columns, air)));
        let fits = |table: &Self| table.pane.intersection(theme.screen) == table.pane;
        tables
            .find(fits)
            .unwrap_or_else(|| Self::new(theme.smaller().unwrap_or(theme), keys, 1, 2))
    }
}

pub(super) fn draw(screen: &mut Screen, theme: Theme, keys: &[(&str, &str)]) {
    let table = Table::fitting(theme, keys);
    let (row_height, padding, pane) = (table.row_height, table.padding, table.pane);
    let Theme { unit, text, .. } = table.theme;
    let air = row_height - text.height();
    rounded(screen, pane, padding / 2, Ink::Panel.alpha(222));
    let corner = pane.corner().offset(padding, padding);
    text.spaced()
        .write(screen, corner, Ink::Accent.solid(), "CONTROLS");
    screen.blend(
        Rect::new(
            corner.x,
            corner.y + row_height - air / 4 - 1,
            pane.width() - 2 * padding,
            (unit / 2).max(1),
        ),
        Ink::Edge.solid(),
    );

    for (column, keys) in (0..).zip(keys.chunks(table.rows)) {
        let right = corner.x + column * table.column_width + table.key_width;
        for (row, (key, action)) in (1..).zip(keys) {
            let top = corner.y + row * row_height + air;
            let (width, lip) = (text.width(key) + 8 * unit, (air - unit) / 3);
            let cap = Rect::new(right - width, top - lip, width, text.height() + 2 * lip);
            rounded(
                screen,
                cap,
                3 * unit,
                Ink::Edge.alpha(if lip > 0 { 200 } else { 0 }),
            );
            text.write_centered(screen, cap, Ink::Bright.solid(), key);
            text.write(
                screen,
                Point::new(right + air, top),
                Ink::Dim.solid(),
                action,
            );
        }
    }
}
