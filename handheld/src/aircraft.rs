//! How the aircraft flies. Lengths are in cells, and times in ticks of a sixtieth of a second.

use skyridge_renderer::reduced::{Angle, Fixed};

use crate::Buttons;
use crate::scale::nearest;
use crate::start::Start;
use crate::world::World;

const CRUISING_SPEED: Fixed = Fixed::ratio(1, 4);
const TOP_SPEED: Fixed = Fixed::from_int(1);
/// Any faster, and no gate could be turned toward in time.
const TOP_RACING_SPEED: Fixed = Fixed::ratio(3, 4);
const ACCELERATION: Fixed = Fixed::ratio(1, 128);

/// In 65,536ths of a turn.
const TURN_RATE: i32 = 224;
const CLIMB_RATE: Fixed = Fixed::ratio(1, 4);

/// In free flight, it rises by itself to keep this far above the ground ahead.
const COMFORT: Fixed = Fixed::from_int(8);
/// Nothing then takes it nearer to the ground than this.
const CLEARANCE: Fixed = Fixed::from_int(2);

/// How far above the highest possible ground it can climb, in free flight and in a run.
const HEADROOM: Fixed = Fixed::from_int(10);
const RACING_HEADROOM: Fixed = Fixed::from_int(64);

/// The player's aircraft.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Aircraft {
    /// East and south. They wrap.
    pub place: [Fixed; 2],
    /// Above level 0.
    pub altitude: Fixed,
    /// Where its nose points.
    pub heading: Angle,
    /// Cells a tick, over the ground.
    pub speed: Fixed,
    /// From -1, hard left, to 1.
    pub stick: Fixed,
    /// Cells a tick, upward.
    pub climb: Fixed,
    /// The altitude that it returns to after rising over a hill.
    chosen_altitude: Fixed,
}

impl Aircraft {
    pub(crate) fn new(start: Start) -> Self {
        Self {
            place: start.place,
            altitude: start.altitude,
            heading: start.heading,
            speed: CRUISING_SPEED,
            chosen_altitude: start.altitude,
            ..Self::default()
        }
    }

    /// Turns and moves on, and gives its direction.
    #[inline(never)]
    fn steer(&mut self, held: Buttons, [slowest, fastest]: [Fixed; 2]) -> [Fixed; 2] {
        let throttle = ACCELERATION * held.axis(Buttons::A, Buttons::B);
        self.speed = (self.speed + throttle).min(fastest).max(slowest);
        // Division, unlike a shift, comes to rest at zero from either side.
        self.stick =
            (self.stick * 7 + Fixed::from_int(held.axis(Buttons::RIGHT, Buttons::LEFT))) / 8;
        self.heading = self
            .heading
            .turned((self.stick * TURN_RATE).to_bits() / 65_536);
        let forward = self.heading.forward();
        self.place[0] += forward[0] * self.speed;
        self.place[1] += forward[1] * self.speed;
        forward
    }

    /// A tick of free flight, in which it cannot crash.
    #[inline(never)]
    pub(crate) fn cruise(&mut self, held: Buttons, world: &World) {
        let forward = self.steer(held, [Fixed::ZERO, TOP_SPEED]);
        let ground = |ahead: i32| world.ground_ahead(self.place, forward, ahead);
        let below = ground(0).max(ground(2));
        let comfortable = below.max(ground(7)).max(ground(13)).max(ground(20)) + COMFORT;
        let lift = held.axis(Buttons::UP, Buttons::DOWN);
        if lift != 0 {
            self.chosen_altitude =
                (self.altitude + CLIMB_RATE * (16 * lift)).min(world.top() + HEADROOM);
        }
        let wanted = (self.chosen_altitude.max(comfortable) - self.altitude) / 16;
        self.climb = (self.climb * 3 + wanted.clamp(-CLIMB_RATE, CLIMB_RATE * 4)) / 4;
        self.altitude = (self.altitude + self.climb).max(below + CLEARANCE);
    }

    /// A tick of a run, in which the ground is the pilot's concern.
    #[inline(never)]
    pub(crate) fn race(&mut self, held: Buttons, world: &World) {
        self.steer(held, [CRUISING_SPEED, TOP_RACING_SPEED]);
        let wanted = (CLIMB_RATE / 2 + self.speed / 4) * held.axis(Buttons::UP, Buttons::DOWN);
        self.climb = (self.climb * 7 + wanted) / 8;
        self.altitude = (self.altitude + self.climb).min(world.top() + RACING_HEADROOM);
        self.chosen_altitude = self.altitude;
    }

    /// From it to the nearest repeat of a point: east, south and up.
    pub fn offset_to(&self, [x, y, altitude]: [Fixed; 3]) -> [Fixed; 3] {
        [
            nearest(x - self.place[0]),
            nearest(y - self.place[1]),
            altitude - self.altitude,
        ]
    }
}
