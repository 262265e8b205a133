//! What a press does outside of flying: the menus, the map, and the start and end of a flight.

use super::{Game, Outcome, Screen};
use crate::chase::Chase;
use crate::menu::{Item, Menu, Page, SeedEntry, stepped, world_name};
use crate::sound::Chime;
use crate::text::Text;
use crate::{Aircraft, Buttons, Run, saves};

impl Game<'_> {
    #[cold]
    #[inline(never)]
    pub(super) fn press(&mut self, pressed: Buttons) {
        self.switches.instruments ^= pressed.has(Buttons::L);
        if pressed.has(Buttons::MUTE) {
            self.switches.sound ^= true;
            self.announce(Text::default().push(if self.switches.sound {
                b"SOUND ON"
            } else {
                b"SOUND OFF"
            }));
        }
        let (is_chosen, is_back) = (
            pressed.has(Buttons::A | Buttons::START),
            pressed.has(Buttons::B),
        );
        match self.screen {
            Screen::Flying => self.press_in_flight(pressed),
            Screen::Chart(_) if pressed.has(Buttons::SELECT) || is_back => self.resume(),
            Screen::Chart(_) if pressed.has(Buttons::START) => self.pause(),
            Screen::Title if is_chosen => self.open(Page::Main),
            Screen::Title | Screen::Chart(_) => {}
            Screen::Seed(entry) if is_chosen => {
                self.generate(entry.seed());
                self.open(Page::Main);
            }
            Screen::Seed(_) if is_back => self.open(Page::Main),
            Screen::Seed(mut entry) => {
                entry.steer(pressed);
                self.screen = Screen::Seed(entry);
                self.ring(Chime::Step);
            }
            Screen::Menu(menu) if is_chosen => self.choose(menu.chosen()),
            Screen::Menu(menu) if is_back => match menu.page {
                Page::Main => self.screen = Screen::Title,
                Page::PausedFlight | Page::PausedRun => self.resume(),
                Page::Finish => {}
            },
            Screen::Menu(mut menu) => {
                menu.steer(pressed);
                self.screen = Screen::Menu(menu);
                let step = pressed.axis(Buttons::RIGHT, Buttons::LEFT);
                if menu.page == Page::Main && step != 0 {
                    self.change_world(step);
                }
                self.ring(Chime::Step);
            }
        }
    }

    fn press_in_flight(&mut self, pressed: Buttons) {
        let modes = self.device().modes();
        if pressed.has(Buttons::R) && modes.len() > 1 {
            self.mode = stepped(self.mode, 1, modes.len());
            self.announce(Text::default().push(self.mode().name.as_bytes()));
        }
        if pressed.has(Buttons::START) {
            self.pause();
        } else if pressed.has(Buttons::SELECT) {
            let half =
                |axis: usize| (self.device().screen()[axis] / self.device().chart_zoom() / 2) as u8;
            let [x, y] = self.aircraft.place.map(|part| part.floor() as u8);
            self.screen = Screen::Chart([x.wrapping_sub(half(0)) & !1, y.wrapping_sub(half(1))]);
        }
    }

    fn choose(&mut self, item: Item) {
        // The moment of the press is all the chance that there is.
        let chance = self.clock.wrapping_mul(7_919) % SeedEntry::END;
        self.ring(Chime::Choice);
        match item {
            Item::Sound => self.switches.sound ^= true,
            Item::Instruments => self.switches.instruments ^= true,
            Item::Seed => {
                self.screen = Screen::Seed(SeedEntry::new(self.world.seed.unwrap_or(chance)))
            }
            Item::Resume => self.resume(),
            Item::Quit => {
                self.run = None;
                self.open(Page::Main);
            }
            Item::FreeFlight => {
                self.take_off(None);
                self.resume();
            }
            Item::TimedRun | Item::Restart => {
                let run = Run::new(&self.world, self.trace);
                self.take_off(Some(run));
                self.resume();
            }
            Item::NewWorld => {
                self.generate(chance);
                self.announce(world_name(&mut Text::default(), b"", self.world.seed));
                self.resume();
            }
        }
    }

    fn open(&mut self, page: Page) {
        self.screen = Screen::Menu(Menu::new(page));
        self.ring(Chime::Choice);
    }

    fn pause(&mut self) {
        self.open(if self.run.is_some() {
            Page::PausedRun
        } else {
            Page::PausedFlight
        });
    }

    fn resume(&mut self) {
        (self.screen, self.spent) = (
            Screen::Flying,
            Buttons(self.held.0 & (Buttons::A | Buttons::B).0),
        );
    }

    fn announce(&mut self, text: &Text) {
        self.notice = Some((*text, self.clock));
    }

    /// From a generated world, either way leads back to the packed one before it.
    fn change_world(&mut self, step: i32) {
        if self.world.seed.is_none() {
            if self.cartridge.count() == 1 {
                return;
            }
            self.pack_number = stepped(self.pack_number, step, self.cartridge.count());
        }
        self.world.pack = self.cartridge.pack(self.pack_number);
        self.world.unpack();
        self.enter_world();
    }

    fn generate(&mut self, seed: u32) {
        self.world.generate(seed);
        self.enter_world();
    }

    #[cold]
    #[inline(never)]
    pub(super) fn enter_world(&mut self) {
        saves::load(self.saves, self.world.key(), self.best);
        self.take_off(None);
    }

    fn take_off(&mut self, run: Option<Run>) {
        self.aircraft = run
            .as_ref()
            .map_or(Aircraft::new(self.world.start), Run::placed);
        (self.chase, self.run) = (Chase::new(&self.aircraft, &self.world), run);
    }

    #[cold]
    #[inline(never)]
    pub(super) fn finish(&mut self) {
        self.open(Page::Finish);
        if self.best().is_some_and(|best| best <= self.trace.ticks) {
            self.outcome = Outcome::Slower;
            return self.ring(Chime::Finish);
        }
        let cartridge = self.cartridge;
        let is_packed =
            |key: u32| (0..cartridge.count()).any(|number| cartridge.pack(number).key() == key);
        let is_saved = saves::store(
            self.saves,
            self.world.key(),
            [self.trace, self.best],
            is_packed,
        );
        core::mem::swap(&mut self.best, &mut self.trace);
        self.outcome = if is_saved {
            Outcome::Best
        } else {
            Outcome::BestButUnsaved
        };
        self.ring(Chime::Best);
    }
}
