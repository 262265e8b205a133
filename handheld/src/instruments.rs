//! The figures and marks that the pilot reads.

use skyridge_renderer::reduced::Angle;

use crate::text::Text;
use crate::{Device, Ink, Overlay};

const MARGIN: i32 = 4;

impl Overlay {
    /// The points of the compass along the top, each over the land that lies that way.
    #[inline(never)]
    pub(crate) fn compass(&mut self, heading: Angle) {
        const POINTS: [[u8; 2]; 8] = [
            *b"N ", *b"NE", *b"E ", *b"SE", *b"S ", *b"SW", *b"W ", *b"NW",
        ];
        const MARKS: i32 = 32;
        const HALF_SPAN: i32 = 5_600;
        let pixels_per_turn = self.device.screen()[0] as i32 * 64 / 15;
        let heading = i32::from(heading.0);
        let spacing = 65_536 / MARKS;
        let first = (heading - HALF_SPAN).div_euclid(spacing) + 1;
        for mark in first..(heading + HALF_SPAN) / spacing + 1 {
            let offset = ((mark * spacing - heading) * pixels_per_turn) >> 16;
            let point = mark.rem_euclid(MARKS) as usize;
            let text = if point.is_multiple_of(4) {
                POINTS[point / 4].trim_ascii_end()
            } else {
                b"'"
            };
            let ink = if point == 0 { Ink::Amber } else { Ink::White };
            self.write(self.centred(text.len()) + offset, MARGIN, text, ink);
        }
    }

    /// A character on the map, at a cell of its window, and so many pixels from there.
    #[cold]
    pub(crate) fn mark(&mut self, cell: [u8; 2], [right, down]: [i32; 2], character: u8, ink: Ink) {
        let (zoom, size) = (self.device.chart_zoom() as i32, self.device.cell());
        let [x, y] = cell.map(|part| i32::from(part) * zoom - size / 2);
        let [width, height] = self.device.screen().map(|side| side as i32);
        // The bottom row is the readouts'.
        if x < width && y < height - 2 * size - MARGIN {
            self.write(x + right, y + down, &[character], ink);
        }
    }

    #[inline(never)]
    pub(crate) fn readouts(&mut self, heading: Angle, altitude: i32, speed: i32) {
        let mut texts = [Text::default(); 2];
        let [degrees, units] = &mut texts;
        let (degrees, units) = (
            degrees.number(heading.degrees() as i32, 3).bytes(),
            units.number(altitude, 1).bytes(),
        );
        match self.device {
            Device::Gba => {
                const Y: i32 = 160 - 8 - MARGIN;
                let x = self.write(6, Y, b"HDG", Ink::Amber);
                self.write(x + 4, Y, degrees, Ink::White);
                let x = self.write(
                    240 - 6 - 4 - 8 * (3 + units.len() as i32),
                    Y,
                    b"ALT",
                    Ink::Amber,
                );
                self.write(x + 4, Y, units, Ink::White);
            }
            // Each follows its symbol on the dashboard.
            Device::OdroidGo => {
                const Y: i32 = 14 * 16 + 2;
                self.write(16, Y, degrees, Ink::White);
                self.write(6 * 16, Y, units, Ink::White);
                self.write(
                    14 * 16,
                    Y,
                    Text::default().number(speed, 2).bytes(),
                    Ink::White,
                );
            }
        }
    }

    /// The clock at the top left, and at the top right how many gates are passed.
    #[inline(never)]
    pub(crate) fn progress(&mut self, ticks: u32, [passed, gates]: [usize; 2]) {
        self.write(6, MARGIN, Text::default().time(ticks).bytes(), Ink::White);
        let mut count = Text::default();
        let count = count
            .number(passed as i32, 1)
            .push(b"/")
            .number(gates as i32, 1)
            .bytes();
        self.write(2 * self.centred(count.len()) - 6, MARGIN, count, Ink::Amber);
    }

    /// A line under the top of the screen.
    pub(crate) fn notice(&mut self, text: &[u8]) {
        self.write_centred(self.device.cell() * 5 / 2, text, Ink::Amber);
    }
}
