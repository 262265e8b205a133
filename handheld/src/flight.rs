//! The aircraft. Lengths are in cells, and times in ticks of a sixtieth of a second.

use skyridge_renderer::reduced::{Camera, Fixed};

use crate::Buttons;
use crate::world::World;

const CRUISING_SPEED: Fixed = Fixed::ratio(1, 4);
const TOP_SPEED: Fixed = Fixed::from_int(1);
const ACCELERATION: Fixed = Fixed::ratio(1, 128);

/// In 65,536ths of a turn.
const TURN_RATE: i32 = 176;
const FULL_BANK: Fixed = Fixed::ratio(1, 5);
const CLIMB_RATE: Fixed = Fixed::ratio(1, 4);

/// The eye looks a little down, which gives the ground most of the screen.
const RESTING_PITCH: Fixed = Fixed::ratio(-1, 6);

/// The aircraft rises by itself to keep this far above the ground ahead.
const COMFORT: Fixed = Fixed::from_int(11);

/// Nothing takes it nearer to the ground than this.
const CLEARANCE: Fixed = Fixed::from_int(3);

/// How far above the highest possible ground it can climb.
const HEADROOM: Fixed = Fixed::from_int(16);

/// From this altitude up, the eye looks no further down.
const HIGH: Fixed = Fixed::from_int(128);

pub(crate) struct Flight {
    pub camera: Camera,
    pub speed: Fixed,
    /// From -1, hard left, to 1.
    stick: Fixed,
    climb: Fixed,
    /// The altitude that it returns to after rising over a hill.
    chosen_altitude: Fixed,
}

impl Flight {
    pub fn new(world: &World) -> Self {
        let mut camera = Camera::default();
        [camera.x, camera.y] = world.start.place;
        (camera.altitude, camera.heading) = (world.start.altitude, world.start.heading);
        camera.pitch = RESTING_PITCH;
        Self {
            camera,
            speed: CRUISING_SPEED,
            stick: Fixed::ZERO,
            climb: Fixed::ZERO,
            chosen_altitude: camera.altitude,
        }
    }

    pub fn tick(&mut self, held: Buttons, world: &World) {
        let camera = &mut self.camera;
        let throttle = ACCELERATION * held.axis(Buttons::A, Buttons::B);
        self.speed = (self.speed + throttle).clamp(Fixed::ZERO, TOP_SPEED);

        // Division, unlike a shift, comes to rest at zero from either side.
        self.stick =
            (self.stick * 7 + Fixed::from_int(held.axis(Buttons::RIGHT, Buttons::LEFT))) / 8;
        camera.heading = camera
            .heading
            .turned((self.stick * TURN_RATE).to_bits() / 65_536);
        camera.bank = self.stick * FULL_BANK;

        let [east, south] = camera.heading.forward();
        camera.x += east * self.speed;
        camera.y += south * self.speed;
        camera.odometer += self.speed;

        let ground = |ahead: i32| world.ground([camera.x + east * ahead, camera.y + south * ahead]);
        let below = ground(0).max(ground(2)).max(ground(4));
        let comfortable = below.max(ground(9)).max(ground(15)).max(ground(22)) + COMFORT;
        let lift = held.axis(Buttons::UP, Buttons::DOWN);
        if lift != 0 {
            let ceiling = world.scale.cells(u8::MAX) + HEADROOM;
            self.chosen_altitude = (camera.altitude + CLIMB_RATE * (16 * lift)).min(ceiling);
        }
        let wanted = (self.chosen_altitude.max(comfortable) - camera.altitude) / 16;
        self.climb = (self.climb * 3 + wanted.clamp(-CLIMB_RATE, CLIMB_RATE * 4)) / 4;
        camera.altitude = (camera.altitude + self.climb).max(below + CLEARANCE);

        // High up it looks further down, since the land ends short of the horizon.
        let nose =
            RESTING_PITCH + self.climb.min(CLIMB_RATE) / 4 - camera.altitude.min(HIGH) / 1024;
        camera.pitch += (nose - camera.pitch) / 16;
    }
}
