//! The instruments' text, as a list of glyphs that a device draws or hands to its sprite hardware.

use skyridge_renderer::reduced::Angle;

use crate::{Device, PackError};

/// The colour of a glyph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    /// For values.
    White,
    /// For their names, and for what should catch the eye.
    Amber,
}

impl Ink {
    /// What sets every glyph off from the picture, and lies behind messages.
    pub const OUTLINE: [u8; 3] = [16, 24, 48];

    /// Its red, green and blue.
    pub const fn color(self) -> [u8; 3] {
        match self {
            Self::White => [255, 255, 255],
            Self::Amber => [255, 200, 80],
        }
    }
}

/// One character on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Glyph {
    /// The pixel at its left.
    pub x: i16,
    /// The pixel at its top.
    pub y: i16,
    /// ASCII from `!` to `_`, which has the digits and the capitals.
    pub character: u8,
    /// Its colour.
    pub ink: Ink,
}

/// What is said for a moment, after a button has changed it.
#[derive(Clone, Copy)]
pub(crate) enum Notice {
    Mode(&'static str),
    Seed(u32),
    Speed(i32),
}

/// Glyphs, of which the first lies on top.
pub struct Overlay {
    device: Device,
    glyphs: [Glyph; Self::CAPACITY],
    count: usize,
}

/// The characters of a number of up to six places.
struct Digits {
    text: [u8; 7],
    start: usize,
}

impl Digits {
    #[inline(never)]
    fn new(number: i32, at_least: usize) -> Self {
        let (mut text, mut start) = ([b'-'; 7], 7);
        let mut rest = number.clamp(-99_999, 999_999).unsigned_abs();
        while rest > 0 || start + at_least > text.len() {
            start -= 1;
            text[start] = b'0' + (rest % 10) as u8;
            rest /= 10;
        }
        start -= usize::from(number < 0);
        Self { text, start }
    }

    fn text(&self) -> &[u8] {
        &self.text[self.start..]
    }
}

impl Overlay {
    /// The most glyphs that there ever are.
    pub const CAPACITY: usize = 64;

    /// No glyphs yet.
    pub const fn new(device: Device) -> Self {
        let blank = Glyph {
            x: 0,
            y: 0,
            character: 0,
            ink: Ink::White,
        };
        Self {
            device,
            glyphs: [blank; Self::CAPACITY],
            count: 0,
        }
    }

    /// What the screen says in place of the game when the pack cannot be used.
    #[cold]
    pub fn explain(&mut self, error: PackError) {
        let cause: &[u8] = match error {
            PackError::Damaged => b"IS DAMAGED",
            PackError::Foreign => b"DOES NOT FIT",
        };
        self.clear();
        let middle = self.device.screen()[1] as i32 / 2;
        let lines: [(i32, &[u8], Ink); 4] = [
            (-7, b"THE WORLD PACK", Ink::Amber),
            (-4, cause, Ink::Amber),
            (2, b"RUN SKYRIDGE PACK", Ink::White),
            (5, b"AND COPY IT AGAIN", Ink::White),
        ];
        for (half_rows, text, ink) in lines {
            let y = middle + half_rows * self.device.cell() / 2;
            self.write(self.centered(text.len()), y, text, ink);
        }
    }

    /// The glyphs, topmost first.
    pub fn glyphs(&self) -> &[Glyph] {
        &self.glyphs[..self.count]
    }

    pub(crate) fn clear(&mut self) {
        self.count = 0;
    }

    /// Returns where the text ends.
    #[inline(never)]
    fn write(&mut self, mut x: i32, y: i32, text: &[u8], ink: Ink) -> i32 {
        for &character in text {
            if let (Some(slot), b'!'..) = (self.glyphs.get_mut(self.count), character) {
                *slot = Glyph {
                    x: x as i16,
                    y: y as i16,
                    character,
                    ink,
                };
                self.count += 1;
            }
            x += self.device.cell();
        }
        x
    }

    fn centered(&self, characters: usize) -> i32 {
        (self.device.screen()[0] as i32 - characters as i32 * self.device.cell()) / 2
    }

    pub(crate) fn notice(&mut self, notice: Notice) {
        let (name, number) = match notice {
            Notice::Mode(name) => (name, None),
            Notice::Seed(seed) => ("SEED ", Some(Digits::new(seed as i32, 1))),
            // This one has a speedometer.
            Notice::Speed(_) if self.device == Device::OdroidGo => return,
            Notice::Speed(speed) => ("SPEED ", Some(Digits::new(speed, 2))),
        };
        let number = number.as_ref().map_or(&[][..], Digits::text);
        let x = self.centered(name.len() + number.len());
        let y = self.device.cell() * 5 / 2;
        let x = self.write(x, y, name.as_bytes(), Ink::Amber);
        self.write(x, y, number, Ink::White);
    }

    /// The points of the compass along the top, each over the land that lies that way.
    pub(crate) fn compass(&mut self, heading: Angle) {
        const POINTS: [&[u8]; 8] = [b"N", b"NE", b"E", b"SE", b"S", b"SW", b"W", b"NW"];
        const MARKS: i32 = 32;
        const HALF_SPAN: i32 = 5_600;
        let pixels_per_turn = self.device.screen()[0] as i32 * 64 / 15;
        let heading = i32::from(heading.0);
        let spacing = 65_536 / MARKS;
        let first = (heading - HALF_SPAN).div_euclid(spacing) + 1;
        for mark in first..=(heading + HALF_SPAN) / spacing {
            let offset = ((mark * spacing - heading) * pixels_per_turn) >> 16;
            let (text, ink) = match mark.rem_euclid(MARKS) as usize {
                0 => (POINTS[0], Ink::Amber),
                point if point % 4 == 0 => (POINTS[point / 4], Ink::White),
                _ => (&b"'"[..], Ink::White),
            };
            self.write(self.centered(text.len()) + offset, 4, text, ink);
        }
    }

    /// The aircraft on the map, at a cell of the window, with a dot ahead of it.
    pub(crate) fn marker(&mut self, cell: [u8; 2], heading: Angle) {
        let (zoom, size) = (self.device.chart_zoom() as i32, self.device.cell());
        let [x, y] = cell.map(|part| i32::from(part) * zoom - size / 2);
        let [width, height] = self.device.screen().map(|side| side as i32);
        if x < width && y < height {
            let [east, south] = heading.forward().map(|part| (part * (size + 2)).floor());
            self.write(x, y, b"O", Ink::Amber);
            self.write(x + east, y + south, b"+", Ink::Amber);
        }
    }

    pub(crate) fn readouts(&mut self, heading: Angle, altitude: i32, speed: i32) {
        let heading = Digits::new(heading.degrees() as i32, 3);
        let altitude = Digits::new(altitude, 1);
        let length = altitude.text().len() as i32;
        match self.device {
            Device::Gba => {
                const MARGIN: i32 = 6;
                const Y: i32 = 160 - 8 - 4;
                let x = self.write(MARGIN, Y, b"HDG", Ink::Amber);
                self.write(x + 4, Y, heading.text(), Ink::White);
                let x = self.write(240 - MARGIN - 4 - 8 * (3 + length), Y, b"ALT", Ink::Amber);
                self.write(x + 4, Y, altitude.text(), Ink::White);
            }
            // Each follows its symbol on the dashboard.
            Device::OdroidGo => {
                const Y: i32 = 14 * 16 + 2;
                self.write(16, Y, heading.text(), Ink::White);
                self.write(6 * 16, Y, altitude.text(), Ink::White);
                self.write(14 * 16, Y, Digits::new(speed, 2).text(), Ink::White);
            }
        }
    }
}
