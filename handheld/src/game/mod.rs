//! The state of play, and how it moves on. [`menus`] changes it between flights, and [`display`] shows it.

mod display;
mod menus;

use skyridge_renderer::reduced::{Camera, Fixed, FogRamps, Frame, Plane};

use crate::chase::Chase;
use crate::menu::{Menu, Page, SeedEntry, Switches};
use crate::record::Record;
use crate::run::CRASH_TICKS;
use crate::shade::Planes;
use crate::sound::Chime;
use crate::text::Text;
use crate::world::World;
use crate::{
    Aircraft, Buttons, Cartridge, Chart, Device, Hertz, Mode, Phase, Run, SaveMemory, Sound, saves,
};

/// How long a notice stays, in ticks.
const NOTICE_TICKS: u32 = 100;
/// Cells that the map scrolls in a tick.
const SCROLL_RATE: i32 = 2;

/// What is too large for a stack.
#[repr(C)]
pub struct Memory {
    planes: Planes,
    records: [Record; 2],
}

impl Memory {
    /// All zeros, so that a `static` takes no room in the firmware.
    pub const EMPTY: Self = Self {
        planes: Planes::EMPTY,
        records: [Record::EMPTY; 2],
    };
}

/// What lies under the [`Overlay`](crate::Overlay).
#[derive(Clone, Copy)]
pub enum View<'a> {
    /// The flight, which [`Game::frame`] draws.
    Flight,
    /// The overhead map.
    Chart(Chart<'a>),
}

#[derive(Clone, Copy)]
enum Screen {
    Title,
    Menu(Menu),
    Seed(SeedEntry),
    Flying,
    /// With the map's top left cell.
    Chart([u8; 2]),
}

/// How a finished run compares with the best before it.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Slower,
    Best,
    BestButUnsaved,
}

/// The whole state of play. It depends on nothing but the cartridge, the saves and the buttons of each frame.
pub struct Game<'a> {
    cartridge: Cartridge<'a>,
    saves: &'a mut dyn SaveMemory,
    /// Which of the cartridge's worlds was last chosen.
    pack_number: usize,
    world: World<'a>,
    aircraft: Aircraft,
    chase: Chase,
    run: Option<Run>,
    outcome: Outcome,
    /// This world's best run, and the one that is being flown.
    best: &'a mut Record,
    trace: &'a mut Record,
    found_damage: bool,
    screen: Screen,
    mode: usize,
    switches: Switches,
    held: Buttons,
    /// Buttons that chose something in a menu. They do not fly until they are let go.
    spent: Buttons,
    clock: u32,
    /// Each with the clock at its start.
    notice: Option<(Text, u32)>,
    chime: Option<(Chime, u32)>,
}

impl<'a> Game<'a> {
    /// Shows the title, over the first world.
    #[cold]
    #[inline(always)]
    pub fn new(
        cartridge: Cartridge<'a>,
        memory: &'a mut Memory,
        saves: &'a mut dyn SaveMemory,
    ) -> Self {
        let [best, trace] = &mut memory.records;
        let mut game = Self {
            cartridge,
            found_damage: saves::is_damaged(saves, trace),
            saves,
            pack_number: 0,
            world: World::new(cartridge.pack(0), &mut memory.planes),
            aircraft: Aircraft::default(),
            chase: Chase::default(),
            run: None,
            outcome: Outcome::Slower,
            best,
            trace,
            screen: Screen::Title,
            mode: 0,
            switches: Switches {
                sound: true,
                instruments: true,
            },
            held: Buttons::NONE,
            spent: Buttons::NONE,
            clock: 0,
            notice: None,
            chime: None,
        };
        game.enter_world();
        game
    }

    /// Moves on by one frame, in which these buttons are down. It makes a world or a course only for a
    /// press that comes while the player is not [flying](Self::is_flying).
    #[inline(never)]
    pub fn update(&mut self, held: Buttons) {
        let pressed = held.pressed_since(self.held);
        (self.held, self.spent) = (held, Buttons(self.spent.0 & held.0));
        if pressed != Buttons::NONE && (!self.is_flying() || pressed.has(Buttons::COMMANDS)) {
            self.press(pressed);
        }
        let ticks = self.ticks();
        self.clock = self.clock.wrapping_add(ticks);
        let held = held.pressed_since(self.spent);
        let controls = match &mut self.screen {
            Screen::Chart([left, top]) => {
                let scroll = |more, less| (held.axis(more, less) * SCROLL_RATE) as u8;
                *left = left.wrapping_add(scroll(Buttons::RIGHT, Buttons::LEFT));
                *top = top.wrapping_add(scroll(Buttons::DOWN, Buttons::UP));
                return;
            }
            Screen::Menu(Menu {
                page: Page::PausedFlight | Page::PausedRun,
                ..
            }) => return,
            Screen::Flying => held,
            // Behind the title and the menus, it flies by itself and turns now and then.
            _ => Buttons::LEFT.when(self.clock % 512 > 440),
        };
        for _ in 0..ticks {
            self.tick(controls);
        }
    }

    #[inline(always)]
    fn tick(&mut self, controls: Buttons) {
        let before = self.aircraft.place;
        match &mut self.run {
            None => self.aircraft.cruise(controls, &self.world),
            Some(run) => match run.tick(controls, &mut self.aircraft, &self.world, self.trace) {
                Some(Chime::Finish) => self.finish(),
                Some(chime) => self.ring(chime),
                None => {}
            },
        }
        let flown = if self.aircraft.place == before {
            Fixed::ZERO
        } else {
            self.aircraft.speed
        };
        self.chase.follow(&self.aircraft, flown, &self.world);
    }

    fn ring(&mut self, chime: Chime) {
        self.chime = Some((chime, self.clock));
    }

    /// Whether the player is at the controls.
    pub fn is_flying(&self) -> bool {
        matches!(self.screen, Screen::Flying)
    }

    /// The device that the cartridge is for.
    pub fn device(&self) -> Device {
        self.cartridge.device()
    }

    /// How the flight is drawn. Menus take the first mode, which leaves time for their text.
    #[inline(never)]
    pub fn mode(&self) -> &'static Mode {
        &self.device().modes()[if self.is_flying() { self.mode } else { 0 }]
    }

    /// Sixtieths of a second for which this frame is shown.
    pub fn ticks(&self) -> u32 {
        match (self.screen, self.device()) {
            (Screen::Chart(_), Device::Gba) => 1,
            _ => self.mode().ticks,
        }
    }

    /// The eye.
    pub fn camera(&self) -> &Camera {
        &self.chase.camera
    }

    /// What the eye follows.
    pub fn aircraft(&self) -> &Aircraft {
        &self.aircraft
    }

    /// None in free flight.
    pub fn run(&self) -> Option<&Run> {
        self.run.as_ref()
    }

    /// The ticks of this world's best run.
    pub fn best(&self) -> Option<u32> {
        Some(self.best.ticks).filter(|&ticks| ticks > 0)
    }

    /// Where the aircraft of the best run was at this moment of it: east, south and up.
    pub fn ghost(&self) -> Option<[Fixed; 3]> {
        self.best.ghost(
            self.run
                .as_ref()
                .filter(|run| run.phase != Phase::Finished)?
                .ticks,
        )
    }

    /// In cells a second.
    pub fn speed(&self) -> i32 {
        (self.aircraft.speed * 60).floor()
    }

    /// In the world's own units.
    pub fn altitude(&self) -> i32 {
        self.world.scale.units(self.aircraft.altitude)
    }

    /// What the world was generated from; none for a packed one.
    pub fn seed(&self) -> Option<u32> {
        self.world.seed
    }

    /// The ground, with the sea lying level on it.
    pub fn heights(&self) -> &Plane {
        self.world.heights()
    }

    /// The ground's colours. They change only with the world.
    pub fn ramps(&self) -> &'a FogRamps {
        self.world.ramps()
    }

    /// Whether the instruments are shown.
    pub fn shows_instruments(&self) -> bool {
        self.switches.instruments && matches!(self.screen, Screen::Flying | Screen::Chart(_))
    }

    /// The flight or the map.
    pub fn view(&self) -> View<'_> {
        match self.screen {
            Screen::Chart(corner) => View::Chart(Chart {
                plane: self.world.chart(),
                palette: self.world.pack.chart_palette,
                corner,
            }),
            _ => View::Flight,
        }
    }

    /// The view from behind the aircraft. `ramps` is [`Game::ramps`], or a copy in faster memory.
    #[inline(always)]
    pub fn frame<'s>(&'s self, ramps: &'s FogRamps) -> Frame<'s> {
        let mode = self.mode();
        let (scenery, sprites) = self.world.scenery();
        // At 60 frames a second, there is time for them or for the gates.
        let scenery = if self.run.is_some() && mode.ticks == 1 {
            &[]
        } else {
            scenery
        };
        let billboards = scenery.iter().filter_map(|placed| {
            let depth = self.chase.depth_of(placed.place())?;
            // It also shrinks away at the end of its range.
            let largest =
                (depth * mode.largest_billboard).min(Fixed::from_int(mode.billboard_range) - depth);
            (largest > Fixed::ZERO).then(|| placed.billboard(sprites, self.clock, largest))
        });
        Frame::new(
            self.world.land(ramps),
            self.world.pack.sky(mode),
            billboards,
            &self.chase.camera,
            &mode.detail,
        )
    }

    /// What is heard during this frame.
    #[inline(never)]
    pub fn sound(&self) -> Sound {
        let mut sound = Sound::default();
        if !self.switches.sound {
            return sound;
        }
        sound.chime = self
            .chime
            .and_then(|(chime, began)| chime.note(self.clock.wrapping_sub(began)));
        match self.run.as_ref().map(|run| run.phase) {
            _ if !self.is_flying() => {}
            Some(Phase::Crashed(left)) => sound.noise = (left * 15 / CRASH_TICKS) as u8,
            _ => {
                let load =
                    self.aircraft.speed * 128 - self.aircraft.climb.min(Fixed::ratio(1, 4)) * 48;
                sound.engine = Some(Hertz((84 + load.floor()) as u16));
            }
        }
        sound
    }
}
