//! Lists to choose from, and the typing of a seed.

use skyridge_renderer::hud::Rect;

use crate::text::Text;
use crate::{Buttons, Ink, Overlay};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Item {
    FreeFlight,
    TimedRun,
    Seed,
    Sound,
    Resume,
    Restart,
    NewWorld,
    Instruments,
    Quit,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Page {
    Main,
    PausedFlight,
    PausedRun,
    Finish,
}

#[derive(Clone, Copy)]
pub(crate) struct Menu {
    pub page: Page,
    cursor: usize,
}

/// What the items that switch something say.
#[derive(Clone, Copy)]
pub(crate) struct Switches {
    pub sound: bool,
    pub instruments: bool,
}

impl Menu {
    pub fn new(page: Page) -> Self {
        Self { page, cursor: 0 }
    }

    fn items(self) -> &'static [Item] {
        use Item::*;
        match self.page {
            Page::Main => &[FreeFlight, TimedRun, Seed, Sound],
            Page::PausedFlight => &[Resume, NewWorld, Sound, Instruments, Quit],
            Page::PausedRun => &[Resume, Restart, Sound, Instruments, Quit],
            Page::Finish => &[Restart, Quit],
        }
    }

    pub fn chosen(self) -> Item {
        self.items()[self.cursor]
    }

    pub fn steer(&mut self, pressed: Buttons) {
        self.cursor = stepped(
            self.cursor,
            pressed.axis(Buttons::DOWN, Buttons::UP),
            self.items().len(),
        );
    }

    #[cold]
    pub fn write(self, overlay: &mut Overlay, headings: [&[u8]; 2], switches: Switches) {
        let (mut y, spacing) = overlay.open_panel(headings, self.items().len());
        for (row, item) in self.items().iter().enumerate() {
            let label: &[u8] = match item {
                Item::FreeFlight => b"FREE FLIGHT",
                Item::TimedRun => b"TIMED RUN",
                Item::Seed => b"TYPE A SEED",
                Item::Sound if switches.sound => b"SOUND ON",
                Item::Sound => b"SOUND OFF",
                Item::Resume => b"FLY ON",
                Item::Restart => b"RUN AGAIN",
                Item::NewWorld => b"NEW WORLD",
                Item::Instruments if switches.instruments => b"GAUGES ON",
                Item::Instruments => b"GAUGES OFF",
                Item::Quit => b"MAIN MENU",
            };
            let (left, is_chosen) = (overlay.centred(11), row == self.cursor);
            if is_chosen {
                overlay.write(left - overlay.device.cell() * 3 / 2, y, b">", Ink::Amber);
            }
            overlay.write(
                left,
                y,
                label,
                if is_chosen { Ink::Amber } else { Ink::White },
            );
            y += spacing;
        }
    }
}

/// One on or back among so many, and round at the ends.
pub(crate) fn stepped(index: usize, step: i32, count: usize) -> usize {
    (index + count).wrapping_add_signed(step as isize) % count
}

/// A seed that is being typed.
#[derive(Clone, Copy)]
pub(crate) struct SeedEntry {
    digits: [u8; Self::PLACES],
    place: usize,
}

impl SeedEntry {
    const PLACES: usize = 5;
    /// All seeds are below this.
    pub const END: u32 = 10_u32.pow(Self::PLACES as u32);

    pub fn new(mut seed: u32) -> Self {
        let mut digits = [0; _];
        for digit in digits.iter_mut().rev() {
            (*digit, seed) = ((seed % 10) as u8, seed / 10);
        }
        Self { digits, place: 0 }
    }

    pub fn seed(self) -> u32 {
        self.digits
            .iter()
            .fold(0, |seed, &digit| seed * 10 + u32::from(digit))
    }

    pub fn steer(&mut self, pressed: Buttons) {
        self.place = stepped(
            self.place,
            pressed.axis(Buttons::RIGHT, Buttons::LEFT),
            Self::PLACES,
        );
        let digit = &mut self.digits[self.place];
        *digit = stepped(
            (*digit).into(),
            pressed.axis(Buttons::UP, Buttons::DOWN),
            10,
        ) as u8;
    }

    #[cold]
    pub fn write(self, overlay: &mut Overlay) {
        let (y, spacing) = overlay.open_panel([b"TYPE A SEED", b"A: MAKE  B: BACK"], 3);
        let (left, cell) = (overlay.centred(2 * Self::PLACES - 1), overlay.device.cell());
        for (place, digit) in self.digits.into_iter().enumerate() {
            let (x, is_chosen) = (left + 2 * cell * place as i32, place == self.place);
            overlay.write(
                x,
                y + spacing,
                &[b'0' + digit],
                if is_chosen { Ink::Amber } else { Ink::White },
            );
            if is_chosen {
                overlay.write(x, y, b"+", Ink::Amber);
                overlay.write(x, y + 2 * spacing, b"-", Ink::Amber);
            }
        }
    }
}

impl Overlay {
    /// A panel with two headings, and room for some lines. Gives where the first is, and their spacing.
    #[cold]
    fn open_panel(&mut self, [title, subtitle]: [&[u8]; 2], lines: usize) -> (i32, i32) {
        let (cell, [width, height]) = (
            self.device.cell(),
            self.device.screen().map(|side| side as i32),
        );
        let (spacing, padding) = (cell + 5, 8);
        let tall = (lines as i32 + 2) * spacing + 3 * padding - 5;
        let (wide, top) = (18 * cell + 2 * padding, (height - tall) / 2);
        self.panel = Some(Rect::new((width - wide) / 2, top, wide, tall));
        self.write_centred(top + padding, title, Ink::Amber);
        self.write_centred(top + padding + spacing, subtitle, Ink::White);
        (top + 2 * padding + 2 * spacing, spacing)
    }
}

/// What a menu calls a world.
pub(crate) fn world_name<'a>(text: &'a mut Text, name: &[u8], seed: Option<u32>) -> &'a mut Text {
    match seed {
        Some(seed) => text.push(b"SEED ").number(seed as i32, SeedEntry::PLACES),
        None => text.push(name),
    }
}
