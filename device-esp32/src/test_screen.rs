//! What shows whether the screen and the buttons are wired as the firmware believes.

use skyridge_handheld::{Buttons, Device, Ink, Strip};
use skyridge_renderer::hud::{Canvas, Point, Rect, TextStyle};
use skyridge_textures::Font;

use crate::controls::{MENU, VOLUME};

const BARS: [(&str, [u8; 3]); 5] = [
    ("RED", [255, 0, 0]),
    ("GRN", [0, 255, 0]),
    ("BLU", [0, 0, 255]),
    ("YEL", [255, 255, 0]),
    ("WHT", [255, 255, 255]),
];

/// With their columns and rows.
const CORNERS: [(&str, i32, i32); 4] = [("TL", 0, 0), ("TR", 18, 0), ("BL", 0, 14), ("BR", 18, 14)];

const BUTTONS: [(&str, Buttons, i32, i32); 10] = [
    ("U", Buttons::UP, 3, 7),
    ("L", Buttons::LEFT, 2, 8),
    ("R", Buttons::RIGHT, 4, 8),
    ("D", Buttons::DOWN, 3, 9),
    ("A", Buttons::A, 17, 7),
    ("B", Buttons::B, 15, 9),
    ("MENU", MENU, 1, 11),
    ("VOL", VOLUME, 6, 11),
    ("SEL", Buttons::SELECT, 10, 11),
    ("START", Buttons::START, 14, 11),
];

/// What the test screen shows live.
pub struct Readings {
    pub held: Buttons,
    pub pad: [u16; 2],
    pub battery_millivolts: i32,
}

pub fn draw(strip: &mut Strip, font: &Font, readings: &Readings) {
    let pixel = |color| Device::OdroidGo.pixel(color);
    let white = TextStyle::new(font, pixel([255; 3]));
    let cell = |column: i32, row: i32| white.cell(column, row).offset(1, 1);
    let mut canvas = Canvas::new(strip);
    // A border of one pixel.
    canvas.fill(Rect::new(0, 0, 320, 240), pixel([255; 3]));
    canvas.fill(Rect::new(1, 1, 318, 238), pixel([0; 3]));

    for (left, (name, color)) in (10..).step_by(60).zip(BARS) {
        canvas.fill(Rect::new(left, 24, 60, 48), pixel(color));
        canvas.text(
            &white.with_color(pixel([0; 3])),
            Point::new(left + 6, 40),
            name,
        );
    }
    // With the bytes of a pixel in the wrong order, this turns into coloured stripes.
    for step in 0..30 {
        canvas.fill(
            Rect::new(10 + 10 * step, 76, 10, 24),
            pixel([(step * 255 / 29) as u8; 3]),
        );
    }
    for (name, column, row) in CORNERS {
        canvas.text(&white, cell(column, row), name);
    }
    for (name, button, column, row) in BUTTONS {
        let color = if readings.held.has(button) {
            Ink::Amber.color()
        } else {
            [80; 3]
        };
        canvas.text(&white.with_color(pixel(color)), cell(column, row), name);
    }
    let numbers = [
        ("X ", readings.pad[0].into(), 7, 7),
        ("Y ", readings.pad[1].into(), 7, 9),
        ("MV ", readings.battery_millivolts, 6, 13),
    ];
    for (name, value, column, row) in numbers {
        let at = canvas.text(&white, cell(column, row), name);
        canvas.number(&white, at, value, 4);
    }
}
