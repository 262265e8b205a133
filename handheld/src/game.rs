//! What the buttons do, and what is on the screen.

use skyridge_renderer::reduced::{Camera, FogRamps, Frame, Plane};

use crate::flight::Flight;
use crate::overlay::Notice;
use crate::world::World;
use crate::{Buttons, Chart, Device, Mode, Overlay, Pack, Planes};

/// Start generates this many worlds, and then brings back the packed one.
const GENERATED_IN_A_ROW: u8 = 3;

/// How long a notice stays, in ticks.
const NOTICE_TICKS: u32 = 100;

/// Cells that the map scrolls in a tick.
const SCROLL_RATE: i32 = 2;

/// What lies under the [`Overlay`].
#[derive(Clone, Copy)]
pub enum View<'a> {
    /// The flight, which [`Game::frame`] draws.
    Flight,
    /// The overhead map.
    Chart(Chart<'a>),
}

/// The whole state of play. It depends on nothing but the pack and the buttons of each frame.
pub struct Game<'a> {
    pack: &'a Pack<'a>,
    world: World<'a>,
    flight: Flight,
    mode: usize,
    /// The map's top left cell, while it is open.
    chart: Option<[u8; 2]>,
    instruments: bool,
    generated: u8,
    held: Buttons,
    clock: u32,
    notice: Notice,
    notice_ticks: u32,
}

impl<'a> Game<'a> {
    /// Starts a flight over the packed world.
    pub fn new(pack: &'a Pack<'a>, planes: &'a mut Planes) -> Self {
        let world = World::new(pack, planes);
        Self {
            pack,
            flight: Flight::new(&world),
            world,
            mode: 0,
            chart: None,
            instruments: true,
            generated: 0,
            held: Buttons::NONE,
            clock: 0,
            notice: Notice::Mode(""),
            notice_ticks: 0,
        }
    }

    /// Moves on by one frame, in which these buttons are down.
    #[inline(never)]
    pub fn update(&mut self, held: Buttons) {
        let pressed = held.pressed_since(self.held);
        self.held = held;
        self.instruments ^= pressed.has(Buttons::L);
        let modes = self.device().modes();
        if pressed.has(Buttons::R) && modes.len() > 1 {
            self.mode = (self.mode + 1) % modes.len();
            self.announce(Notice::Mode(self.mode().name));
        }
        if pressed.has(Buttons::START) {
            self.next_world();
        }
        if pressed.has(Buttons::SELECT) {
            self.chart = self.chart.xor(Some(self.corner_around_aircraft()));
        }

        let ticks = self.ticks();
        self.clock = self.clock.wrapping_add(ticks);
        self.notice_ticks = self.notice_ticks.saturating_sub(ticks);
        if let Some([left, top]) = &mut self.chart {
            let scroll = |more, less| (held.axis(more, less) * SCROLL_RATE) as u8;
            *left = left.wrapping_add(scroll(Buttons::RIGHT, Buttons::LEFT));
            *top = top.wrapping_add(scroll(Buttons::DOWN, Buttons::UP));
            return;
        }
        for _ in 0..ticks {
            self.flight.tick(held, &self.world);
        }
        if held.has(Buttons::A | Buttons::B) {
            self.announce(Notice::Speed(self.speed()));
        }
    }

    fn announce(&mut self, notice: Notice) {
        (self.notice, self.notice_ticks) = (notice, NOTICE_TICKS);
    }

    #[cold]
    fn next_world(&mut self) {
        if self.generated < GENERATED_IN_A_ROW {
            self.generated += 1;
            // The moment of the press is all the chance that there is.
            let seed = self.clock % 100_000;
            self.world.generate(seed);
            self.announce(Notice::Seed(seed));
        } else {
            self.generated = 0;
            self.world.unpack();
            self.announce(Notice::Mode("HOME WORLD"));
        }
        self.flight = Flight::new(&self.world);
        self.chart = self.chart.and(Some(self.corner_around_aircraft()));
    }

    fn aircraft_cell(&self) -> [u8; 2] {
        [self.flight.camera.x, self.flight.camera.y].map(|part| part.floor() as u8)
    }

    fn corner_around_aircraft(&self) -> [u8; 2] {
        let half =
            |axis: usize| (self.device().screen()[axis] / self.device().chart_zoom() / 2) as u8;
        let [x, y] = self.aircraft_cell();
        [x.wrapping_sub(half(0)) & !1, y.wrapping_sub(half(1))]
    }

    /// The device that the pack is for.
    pub fn device(&self) -> Device {
        self.pack.device
    }

    /// How the flight is drawn.
    pub fn mode(&self) -> &'static Mode {
        &self.device().modes()[self.mode]
    }

    /// Sixtieths of a second for which this frame is shown.
    pub fn ticks(&self) -> u32 {
        match (self.chart, self.device()) {
            (Some(_), Device::Gba) => 1,
            _ => self.mode().ticks,
        }
    }

    /// The eye.
    pub fn camera(&self) -> &Camera {
        &self.flight.camera
    }

    /// In cells a second.
    pub fn speed(&self) -> i32 {
        (self.flight.speed * 60).floor()
    }

    /// In the world's own units.
    pub fn altitude(&self) -> i32 {
        self.world.scale.units(self.flight.camera.altitude)
    }

    /// What the world was generated from; none for the packed one.
    pub fn seed(&self) -> Option<u32> {
        self.world.seed
    }

    /// The ground, with the sea lying level on it.
    pub fn heights(&self) -> &Plane {
        self.world.heights()
    }

    /// The ground's colours. They change only when [`Game::seed`] does.
    pub fn ramps(&self) -> &'a FogRamps {
        self.world.ramps()
    }

    /// Whether the instruments are shown.
    pub fn shows_instruments(&self) -> bool {
        self.instruments
    }

    /// The flight or the map.
    pub fn view(&self) -> View<'_> {
        let (plane, palette) = (self.world.chart(), self.pack.chart_palette);
        self.chart.map_or(View::Flight, |corner| {
            View::Chart(Chart {
                plane,
                palette,
                corner,
            })
        })
    }

    /// The view from the aircraft. `ramps` is [`Game::ramps`], or a copy in faster memory.
    #[inline(always)]
    pub fn frame<'s>(&'s self, ramps: &'s FogRamps) -> Frame<'s> {
        Frame::new(
            self.world.land(ramps),
            self.pack.sky(self.mode),
            self.world.balloons(self.clock),
            &self.flight.camera,
            &self.mode().detail,
        )
    }

    /// Writes the text that lies over the view.
    #[inline(never)]
    pub fn write_overlay(&self, overlay: &mut Overlay) {
        overlay.clear();
        if self.notice_ticks > 0 {
            overlay.notice(self.notice);
        }
        if !self.instruments {
            return;
        }
        let heading = self.flight.camera.heading;
        match self.chart {
            Some([left, top]) => {
                let [x, y] = self.aircraft_cell();
                overlay.marker([x.wrapping_sub(left), y.wrapping_sub(top)], heading);
            }
            None => overlay.compass(heading),
        }
        overlay.readouts(heading, self.altitude(), self.speed());
    }
}
