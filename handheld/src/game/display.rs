//! What the game lays over the land.

use skyridge_renderer::reduced::{Angle, Fixed};

use super::{Game, NOTICE_TICKS, Outcome, Screen};
use crate::chase::{BEHIND, Seen};
use crate::menu::{Menu, Page, world_name};
use crate::run::{CRASH_TICKS, GATE_RADIUS};
use crate::scale::nearest;
use crate::text::Text;
use crate::{Buttons, Figure, Ink, Object, Overlay, Phase, Run, Tint};

/// How many gates ahead are shown.
const GATES_SHOWN: usize = 3;
/// The aircraft's roll in a full turn, in 65,536ths of one.
const FULL_ROLL: i32 = 4_200;
/// At this focal length, a texel of the aircraft and a pixel are as wide.
const AIRCRAFT_FOCAL: i32 = 163;

impl Game<'_> {
    /// Writes all that lies over the view.
    #[inline(never)]
    pub fn write_overlay(&self, overlay: &mut Overlay) {
        overlay.clear();
        if self.is_flying() {
            self.write_flight(overlay);
        } else {
            self.write_other_screen(overlay);
        }
        if let Some((text, _)) = self
            .notice
            .as_ref()
            .filter(|notice| self.clock.wrapping_sub(notice.1) < NOTICE_TICKS)
        {
            overlay.notice(text.bytes());
        }
        if self.shows_instruments() {
            overlay.readouts(self.aircraft.heading, self.altitude(), self.speed());
        }
    }

    #[inline(never)]
    fn write_flight(&self, overlay: &mut Overlay) {
        match &self.run {
            Some(Run {
                phase: Phase::Crashed(left),
                ..
            }) => self.write_crash(overlay, *left),
            _ => self.write_aircraft(overlay, Tint::None, [Fixed::ZERO; 3]),
        }
        match &self.run {
            Some(run) => self.write_run(overlay, run),
            None if self.switches.instruments => overlay.compass(self.aircraft.heading),
            None => {}
        }
        if let Some(shadow) = self.chase.shadow() {
            self.write_aircraft(overlay, Tint::Shadow, shadow);
        }
    }

    fn see(&self, offset: [Fixed; 3]) -> Option<Seen> {
        self.chase.see(&self.aircraft, offset, self.device())
    }

    /// How many texels lie in a pixel's width, for a figure that has one in each at a depth and a focal length.
    fn texels(&self, seen: Seen, depth: i32, focal: i32) -> Fixed {
        seen.depth * Fixed::from_bits(self.device().per_focal() * focal / depth)
    }

    #[inline(never)]
    fn write_aircraft(&self, overlay: &mut Overlay, tint: Tint, offset: [Fixed; 3]) {
        if let Some(seen) = self.see(offset) {
            let roll = if tint == Tint::None {
                (self.aircraft.stick * FULL_ROLL).floor()
            } else {
                0
            };
            // Rounded, so that the player's own aircraft keeps every texel.
            let texels = self.texels(seen, BEHIND, AIRCRAFT_FOCAL) + Fixed::ratio(1, 512);
            overlay.add(Object::new(
                Figure::AIRCRAFT,
                tint,
                seen.pixel,
                texels,
                Angle(0).turned(roll),
            ));
        }
    }

    #[cold]
    #[inline(never)]
    fn write_crash(&self, overlay: &mut Overlay, ticks_left: u32) {
        overlay.notice(b"CRASHED");
        if let Some(seen) = self.see([Fixed::ZERO; 3]) {
            let age = (CRASH_TICKS - ticks_left) as i32;
            let shrinking =
                Fixed::ratio(1, 2) + Fixed::ratio(1, 16) * (10 - age).max(age - 50).max(0);
            let texels = self.texels(seen, BEHIND, AIRCRAFT_FOCAL) * shrinking;
            overlay.add(Object::new(
                Figure::FIRE,
                Tint::None,
                seen.pixel,
                texels,
                Angle(0).turned((age / 4 % 5 - 2) * 3_000),
            ));
        }
    }

    #[inline(never)]
    fn write_run(&self, overlay: &mut Overlay, run: &Run) {
        overlay.progress(run.ticks, [run.passed, Run::GATES]);
        if let Phase::Countdown(left) = run.phase {
            self.write_countdown(overlay, left);
        }
        if let Some(offset) = self.ghost().map(|ghost| self.aircraft.offset_to(ghost))
            && !self.chase.is_hidden(&self.aircraft, offset, &self.world)
        {
            self.write_aircraft(overlay, Tint::Pale, offset);
        }
        let mut from = [self.aircraft.place[0], self.aircraft.place[1]];
        let mut offset = [Fixed::ZERO; 3];
        for after_next in 0..GATES_SHOWN {
            let Some([x, y, altitude]) = run.gate(after_next) else {
                break;
            };
            // By way of the gate before, since the nearest repeat of a far one may be another.
            offset = [
                offset[0] + nearest(x - from[0]),
                offset[1] + nearest(y - from[1]),
                altitude - self.aircraft.altitude,
            ];
            from = [x, y];
            let seen = self.see(offset);
            if after_next == 0 && run.phase == Phase::Racing {
                self.point_to_gate(overlay, offset, seen);
            }
            // The next one shows through hills, so that it is never lost.
            if let Some(seen) = seen.filter(|_| {
                after_next == 0 || !self.chase.is_hidden(&self.aircraft, offset, &self.world)
            }) {
                let texels = self.texels(seen, 2 * GATE_RADIUS, 64);
                let (figure, texels) = if texels.floor() < 2 {
                    (Figure::GATE, texels)
                } else {
                    (Figure::FAR_GATE, texels >> 1)
                };
                let tint = if after_next == 0 {
                    Tint::None
                } else {
                    Tint::Pale
                };
                overlay.add(Object::new(figure, tint, seen.pixel, texels, Angle(0)));
            }
        }
    }

    /// An arrow at the edge of the screen, if the next gate lies beyond that.
    fn point_to_gate(&self, overlay: &mut Overlay, offset: [Fixed; 3], seen: Option<Seen>) {
        let [width, height] = self.device().screen().map(|side| side as i32);
        if !seen.is_some_and(|Seen { pixel: [x, y], .. }| {
            (0..width).contains(&x) && (0..height).contains(&y)
        }) {
            self.write_arrow(overlay, offset);
        }
    }

    #[cold]
    #[inline(never)]
    fn write_arrow(&self, overlay: &mut Overlay, offset: [Fixed; 3]) {
        let ([ahead, right], [width, height]) = (
            self.chase.turned(offset),
            self.device().screen().map(|side| side as i32),
        );
        let cell = self.device().cell();
        if right.max(-right) * 2 < ahead {
            let text: &[u8] = if offset[2] > Fixed::ZERO {
                b"CLIMB"
            } else {
                b"DIVE"
            };
            overlay.write_centred(height / 3, text, Ink::Amber);
        } else if right < Fixed::ZERO {
            overlay.write(cell, height / 2, b"<<", Ink::Amber);
        } else {
            overlay.write(width - 3 * cell, height / 2, b">>", Ink::Amber);
        }
    }

    #[cold]
    #[inline(never)]
    fn write_countdown(&self, overlay: &mut Overlay, ticks_left: u32) {
        overlay.notice(b"FLY THE RINGS");
        overlay.write_centred(
            self.device().cell() * 4,
            &[b'1' + (ticks_left / 60) as u8],
            Ink::White,
        );
    }

    #[cold]
    #[inline(never)]
    fn write_other_screen(&self, overlay: &mut Overlay) {
        match self.screen {
            Screen::Title => self.write_title(overlay),
            Screen::Menu(menu) => self.write_menu(overlay, menu),
            Screen::Seed(entry) => entry.write(overlay),
            Screen::Chart(corner) => self.write_marks(overlay, corner),
            Screen::Flying => {}
        }
    }

    fn write_title(&self, overlay: &mut Overlay) {
        let ([width, height], cell) = (
            self.device().screen().map(|side| side as i32),
            self.device().cell(),
        );
        for (third, figure) in (-1..).zip(Figure::TITLE) {
            overlay.add(Object::new(
                figure,
                Tint::None,
                [width / 2 + 64 * third, height / 5],
                Fixed::from_int(1),
                Angle(0),
            ));
        }
        self.write_aircraft(overlay, Tint::None, [Fixed::ZERO; 3]);
        if self.found_damage {
            overlay.write_centred(height * 3 / 8, b"A SAVE WAS DAMAGED", Ink::Amber);
            overlay.write_centred(
                height * 3 / 8 + cell + 4,
                b"THE OTHERS ARE KEPT",
                Ink::White,
            );
        }
        if self.clock % 64 < 44 || self.held != Buttons::NONE {
            overlay.write_centred(height - 3 * cell + cell / 2, b"PRESS START", Ink::White);
        }
    }

    fn write_menu(&self, overlay: &mut Overlay, menu: Menu) {
        let (mut title, mut subtitle) = (Text::default(), Text::default());
        let name = self.world.pack.name();
        match menu.page {
            Page::Main if self.cartridge.count() > 1 || self.world.seed.is_some() => {
                world_name(title.push(b"< "), name, self.world.seed).push(b" >")
            }
            Page::Main => title.push(name),
            Page::PausedFlight | Page::PausedRun => title.push(b"PAUSED"),
            Page::Finish => title
                .push(b"TIME ")
                .time(self.run.as_ref().map_or(0, |run| run.ticks)),
        };
        match (menu.page, self.outcome, self.best()) {
            (Page::PausedFlight, ..) => world_name(&mut subtitle, name, self.world.seed),
            (Page::Finish, Outcome::Best, _) => subtitle.push(b"A NEW BEST!"),
            (Page::Finish, Outcome::BestButUnsaved, _) => subtitle.push(b"BEST, NOT SAVED"),
            (_, _, Some(best)) => subtitle.push(b"BEST ").time(best),
            (_, _, None) => subtitle.push(b"NO BEST TIME YET"),
        };
        menu.write(overlay, [title.bytes(), subtitle.bytes()], self.switches);
    }

    /// The aircraft with a cross ahead of it, and the gates that are left.
    fn write_marks(&self, overlay: &mut Overlay, [left, top]: [u8; 2]) {
        if !self.switches.instruments {
            return;
        }
        let cell = |x: Fixed, y: Fixed| {
            [
                (x.floor() as u8).wrapping_sub(left),
                (y.floor() as u8).wrapping_sub(top),
            ]
        };
        let aircraft = cell(self.aircraft.place[0], self.aircraft.place[1]);
        let ahead = self
            .aircraft
            .heading
            .forward()
            .map(|part| (part * (self.device().cell() + 2)).floor());
        overlay.mark(aircraft, [0; 2], b'*', Ink::Amber);
        overlay.mark(aircraft, ahead, b'+', Ink::Amber);
        for (after_next, [x, y, _]) in
            (0..9).map_while(|after_next| Some((after_next, self.run.as_ref()?.gate(after_next)?)))
        {
            overlay.mark(cell(x, y), [0; 2], b'1' + after_next as u8, Ink::White);
        }
    }
}
