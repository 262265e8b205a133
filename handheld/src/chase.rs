//! The camera that follows the aircraft, and where things fall in its picture.

use skyridge_renderer::reduced::{Camera, Fixed};

use crate::scale::nearest;
use crate::world::World;
use crate::{Aircraft, Device};

/// The eye is so many cells behind the aircraft.
pub(crate) const BEHIND: i32 = 16;
const ABOVE: Fixed = Fixed::from_int(6);
/// It lags behind a climb by at most this.
const LAG: Fixed = Fixed::from_int(3);
/// It rises by at most this to see over ground behind the aircraft, and then looks further down.
const MOST_LIFT: Fixed = Fixed::from_int(9);

const FULL_BANK: Fixed = Fixed::ratio(1, 6);
/// The eye looks a little down, which gives the ground most of the screen.
const RESTING_PITCH: Fixed = Fixed::ratio(-1, 6);
/// From this altitude up, it looks no further down.
const HIGH: Fixed = Fixed::from_int(128);

/// The shadow falls so many cells ahead for each cell of height, which keeps it in the picture.
const SHADOW_LEAD: Fixed = Fixed::ratio(3, 2);
/// From higher up there is none.
const SHADOW_REACH: Fixed = Fixed::from_int(40);

#[derive(Default)]
pub(crate) struct Chase {
    pub camera: Camera,
    forward: [Fixed; 2],
    /// How far the aircraft is above its shadow.
    drop: Fixed,
}

/// A point as the eye sees it.
#[derive(Clone, Copy)]
pub(crate) struct Seen {
    pub pixel: [i32; 2],
    /// In cells ahead of the eye.
    pub depth: Fixed,
}

impl Chase {
    #[cold]
    pub fn new(aircraft: &Aircraft, world: &World) -> Self {
        let mut chase = Self::default();
        chase.camera.altitude = aircraft.altitude + ABOVE;
        chase.camera.pitch = Self::pitch_for(aircraft);
        chase.drop = aircraft.altitude - world.ground(aircraft.place);
        chase.follow(aircraft, Fixed::ZERO, world);
        chase
    }

    /// High up it looks further down, since the land ends short of the horizon.
    fn pitch_for(aircraft: &Aircraft) -> Fixed {
        RESTING_PITCH + aircraft.climb.min(Fixed::ratio(1, 4)) / 4
            - aircraft.altitude.min(HIGH) / 1024
    }

    /// A tick in which the aircraft has flown so far.
    #[inline(never)]
    pub fn follow(&mut self, aircraft: &Aircraft, flown: Fixed, world: &World) {
        let (camera, forward) = (&mut self.camera, aircraft.heading.forward());
        self.forward = forward;
        (camera.heading, camera.bank) = (aircraft.heading, aircraft.stick * FULL_BANK);
        camera.x = aircraft.place[0] - forward[0] * BEHIND;
        camera.y = aircraft.place[1] - forward[1] * BEHIND;
        camera.odometer += flown;
        let usual = aircraft.altitude + ABOVE;
        let wanted =
            usual.max(world.ground_ahead(aircraft.place, forward, 7 - BEHIND) + Fixed::from_int(5));
        let lift =
            (camera.altitude + ((wanted - camera.altitude) >> 3) - usual).clamp(-LAG, MOST_LIFT);
        camera.altitude = usual + lift;
        camera.pitch +=
            (Self::pitch_for(aircraft) - (lift.max(Fixed::ZERO) >> 5) - camera.pitch) / 8;

        let ground = world.ground_ahead(aircraft.place, forward, (self.drop * SHADOW_LEAD).floor());
        self.drop = (self.drop + (aircraft.altitude - ground - self.drop) / 8).max(Fixed::ZERO);
    }

    /// From the aircraft to its shadow.
    pub fn shadow(&self) -> Option<[Fixed; 3]> {
        let lead = self.drop * SHADOW_LEAD;
        (self.drop < SHADOW_REACH)
            .then(|| [self.forward[0] * lead, self.forward[1] * lead, -self.drop])
    }

    /// How far ahead of the aircraft an offset from it lies, and how far to its right.
    #[inline(never)]
    pub fn turned(&self, [x, y, _]: [Fixed; 3]) -> [Fixed; 2] {
        let [east, south] = self.forward;
        [x * east + y * south, y * east - x * south]
    }

    /// How far ahead of the eye a place lies, if it is in view and beyond the aircraft. Of its repeats,
    /// the renderer draws the one nearest to a point far ahead.
    pub fn depth_of(&self, [x, y]: [Fixed; 2]) -> Option<Fixed> {
        let [east, south] = self.forward.map(|part| part * 120);
        let offset = [
            east + nearest(x - self.camera.x - east),
            south + nearest(y - self.camera.y - south),
            Fixed::ZERO,
        ];
        let [depth, right] = self.turned(offset);
        (depth.floor() >= BEHIND && right.max(-right) < depth).then_some(depth)
    }

    /// Where an offset from the aircraft is seen, unless it is behind that or far out of the picture.
    #[inline(never)]
    pub fn see(&self, aircraft: &Aircraft, offset: [Fixed; 3], device: Device) -> Option<Seen> {
        let ([ahead, right], camera) = (self.turned(offset), &self.camera);
        let depth = ahead + Fixed::from_int(BEHIND);
        let up = offset[2] + aircraft.altitude - camera.altitude + camera.bank * right;
        if ahead < Fixed::ZERO || right.max(-right).max(up).max(-up) > depth * 2 {
            return None;
        }
        let per_cell = Fixed::from_bits((device.focal() << 22) / (depth.to_bits() >> 10));
        let [width, height] = device.screen().map(|side| side as i32);
        let sink = camera.pitch * device.focal() - up * per_cell;
        Some(Seen {
            pixel: [
                width / 2 + (right * per_cell).floor(),
                height / 2 + sink.floor(),
            ],
            depth,
        })
    }

    /// Whether land lies between the aircraft's side of the picture and an offset from it.
    #[inline(never)]
    pub fn is_hidden(&self, aircraft: &Aircraft, offset: [Fixed; 3], world: &World) -> bool {
        const SAMPLES: i32 = 8;
        let mut at = [self.camera.x, self.camera.y, self.camera.altitude];
        let from_eye = [
            aircraft.place[0] - at[0],
            aircraft.place[1] - at[1],
            aircraft.altitude - at[2],
        ];
        let step = [0, 1, 2].map(|axis| (from_eye[axis] + offset[axis]) >> SAMPLES.ilog2());
        (1..SAMPLES).any(|_| {
            at = [at[0] + step[0], at[1] + step[1], at[2] + step[2]];
            world.ground([at[0], at[1]]) > at[2]
        })
    }
}
