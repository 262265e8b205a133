//! How the camera answers the controls: it gathers speed, banks into turns and stays out of the ground.

use glam::{DVec3, Vec2, Vec3, vec3};
use skyridge_renderer::Camera;

use crate::land::Land;

/// Steps are at most this long, in seconds, so that the frame rate does not change the course.
const STEP: f32 = 1.0 / 480.0;
/// Degrees a second.
const TURN_RATE: f32 = 70.0;
const PITCH_RATE: f32 = 55.0;
const BOOST: f32 = 4.0;
/// Degrees of roll in a full turn at cruising speed.
const BANK: f32 = 32.0;

/// What the pilot asks for, each from -1 to 1. Start from [`Controls::default`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Controls {
    /// Along the line of sight.
    pub forward: f32,
    /// Sideways.
    pub right: f32,
    /// Straight up.
    pub climb: f32,
    /// To the right.
    pub turn: f32,
    /// Upward.
    pub pitch: f32,
    /// Moves the sun: clockwise, and upward.
    pub sun: Vec2,
    /// Four times the speed.
    pub boost: bool,
}

#[derive(Clone, Debug)]
pub struct Flight {
    /// Finer than a camera's, in which one step could round to nothing.
    position: DVec3,
    velocity: Vec3,
    heading: f32,
    pitch: f32,
    roll: f32,
    turn_rate: f32,
    pitch_rate: f32,
    /// Degrees that the mouse has asked for, and that the view has yet to turn.
    mouse_turn: Vec2,
}

/// The share of a gap that closes in `seconds`, if it shrinks to 1/e in `lag`.
fn easing(seconds: f32, lag: f32) -> f32 {
    1.0 - (-seconds / lag).exp()
}

impl Flight {
    pub fn new(camera: &Camera, velocity: Vec3) -> Self {
        Self {
            position: camera.exact_position(),
            velocity,
            heading: camera.heading.rem_euclid(360.0),
            pitch: camera.pitch.clamp(-90.0, 90.0),
            roll: (camera.roll + 180.0).rem_euclid(360.0) - 180.0,
            turn_rate: 0.0,
            pitch_rate: 0.0,
            mouse_turn: Vec2::ZERO,
        }
    }

    /// Puts a camera where the flight is.
    pub fn pose(&self, mut camera: Camera) -> Camera {
        camera.position = self.position.as_vec3();
        camera.with_look(self.heading, self.pitch, self.roll)
    }

    pub fn position(&self) -> DVec3 {
        self.position
    }

    /// World units a second.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// Turns the view by so many degrees to the right and upward.
    pub fn look(&mut self, degrees: Vec2) {
        self.mouse_turn += degrees;
    }

    pub fn advance(&mut self, controls: Controls, land: Land, seconds: f32) {
        let steps = (seconds / STEP).ceil().max(1.0);
        for _ in 0..steps as u32 {
            self.step(controls, land, seconds / steps);
        }
    }

    fn step(&mut self, controls: Controls, land: Land, seconds: f32) {
        let quickly = easing(seconds, 0.14);
        self.turn_rate += (controls.turn * TURN_RATE - self.turn_rate) * quickly;
        self.pitch_rate += (controls.pitch * PITCH_RATE - self.pitch_rate) * quickly;
        let mouse_turn = self.mouse_turn * easing(seconds, 0.025);
        self.mouse_turn -= mouse_turn;
        let turn = self.turn_rate * seconds + mouse_turn.x;
        self.heading = (self.heading + turn).rem_euclid(360.0);
        self.pitch = (self.pitch + self.pitch_rate * seconds + mouse_turn.y).clamp(-90.0, 90.0);

        let (east, north) = self.heading.to_radians().sin_cos();
        let (rise, run) = self.pitch.to_radians().sin_cos();
        let (ahead, right) = (vec3(east * run, -north * run, rise), vec3(north, east, 0.0));
        let cruise = land.cruise(self.position);
        let wanted =
            ahead * controls.forward + right * controls.right + Vec3::Z * controls.climb * 0.6;
        let wanted =
            wanted.clamp_length_max(1.0) * cruise * if controls.boost { BOOST } else { 1.0 };
        self.velocity += (wanted - self.velocity) * easing(seconds, 0.4);
        self.position += (self.velocity * seconds).as_dvec3()
            * DVec3::splat(land.scale(self.position)).with_z(1.0);

        // Turning on the spot hardly banks, and looking straight down a roll would only be another turn.
        let relative_speed = (self.velocity.length() / cruise).clamp(0.15, 1.2);
        let swerve = (turn / (seconds * TURN_RATE).max(f32::MIN_POSITIVE)).clamp(-1.3, 1.3);
        let bank = BANK * (swerve * relative_speed + controls.right * 0.2) * run;
        self.roll += (bank - self.roll) * easing(seconds, 0.35);

        self.keep_clear(land, seconds);
    }

    fn keep_clear(&mut self, land: Land, seconds: f32) {
        let shortfall =
            land.clearance(self.position, self.velocity.truncate()) - self.position.z as f32;
        if shortfall > 0.0 {
            self.position.z += f64::from(shortfall * easing(seconds, 0.15));
            self.velocity.z -= self.velocity.z.min(0.0) * easing(seconds, 0.02);
        }
        self.position.z = self.position.z.max(land.floor(self.position).into());
    }
}

#[cfg(test)]
mod tests {
    use glam::vec2;
    use proptest::prelude::*;
    use skyridge_terrain::{Edges, Heightmap};

    use super::*;

    const AHEAD: Controls = Controls {
        forward: 1.0,
        right: 0.0,
        climb: 0.0,
        turn: 0.0,
        pitch: 0.0,
        sun: Vec2::ZERO,
        boost: false,
    };

    fn plain() -> Heightmap {
        Heightmap::new(256, 256, vec![0; 256 * 256]).unwrap()
    }

    /// Flies east from 20 units up.
    fn flown(map: &Heightmap, controls: Controls, seconds: u32, fps: u32) -> Camera {
        let start = Camera::new(vec3(100.0, 100.0, 20.0)).with_look(90.0, 0.0, 0.0);
        let mut flight = Flight::new(&start, Vec3::ZERO);
        for _ in 0..seconds * fps {
            flight.advance(
                controls,
                Land {
                    map,
                    water: None,
                    source: None,
                },
                1.0 / fps as f32,
            );
        }
        flight.pose(start)
    }

    #[test]
    fn each_control_moves_the_way_that_it_says() {
        let way = |forward, right, climb| {
            let controls = Controls {
                forward,
                right,
                climb,
                ..AHEAD
            };
            (flown(&plain(), controls, 1, 60).position - vec3(100.0, 100.0, 20.0)).normalize()
        };
        assert!(way(1.0, 0.0, 0.0).abs_diff_eq(Vec3::X, 1e-3));
        assert!(way(0.0, 1.0, 0.0).abs_diff_eq(Vec3::Y, 1e-3));
        assert!(way(0.0, 0.0, -1.0).abs_diff_eq(Vec3::NEG_Z, 1e-3));
        let distance = |boost| {
            flown(&plain(), Controls { boost, ..AHEAD }, 1, 60)
                .position
                .x
                - 100.0
        };
        assert!((distance(true) / distance(false) - BOOST).abs() < 0.01);
    }

    #[test]
    fn the_course_is_the_same_at_any_frame_rate() {
        let controls = Controls {
            turn: 0.5,
            pitch: -0.1,
            boost: true,
            ..AHEAD
        };
        let usual = flown(&plain(), controls, 4, 60);
        assert!(usual.position.distance(vec3(100.0, 100.0, 20.0)) > 100.0);
        for fps in [7, 25, 144, 1000] {
            let other = flown(&plain(), controls, 4, fps);
            assert!(other.position.distance(usual.position) < 0.3, "{other:?}");
            assert!((other.heading - usual.heading).abs() < 0.1, "{other:?}");
        }
    }

    #[test]
    fn a_turn_banks_toward_its_inside_and_then_levels_out() {
        for turn in [-1.0, 1.0] {
            let map = &plain();
            let turning = flown(map, Controls { turn, ..AHEAD }, 3, 60);
            assert!((25.0..35.0).contains(&(turning.roll * turn)), "{turning:?}");
            let mut flight = Flight::new(&turning, Vec3::ZERO);
            flight.advance(
                AHEAD,
                Land {
                    map,
                    water: None,
                    source: None,
                },
                3.0,
            );
            assert!(flight.roll.abs() < 0.1);
        }
    }

    #[test]
    fn keys_and_mouse_pitch_as_far_as_the_vertical() {
        let map = &plain();
        let up = flown(
            map,
            Controls {
                pitch: 1.0,
                ..AHEAD
            },
            3,
            60,
        );
        assert_eq!(up.pitch, 90.0);
        let mut flight = Flight::new(&up, Vec3::ZERO);
        flight.look(vec2(-100.0, -200.0));
        flight.advance(
            Controls::default(),
            Land {
                map,
                water: None,
                source: None,
            },
            1.0,
        );
        assert_eq!(flight.pitch, -90.0);
        assert!((flight.heading - 350.0).abs() < 0.01);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 48,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_dive_enters_the_ground_or_the_water(
            samples in prop::collection::vec(any::<u16>(), 64),
            cell in prop::sample::select(vec![0.01_f32, 1.0, 90.0]),
            edges in prop::sample::select(vec![Edges::Wrap, Edges::Clip]),
            water in prop::option::of(0.0..200.0_f32),
            moves in prop::collection::vec((-1.0..1.0_f32, 0.0..0.25_f32), 30),
        ) {
            let map = &Heightmap::new(8, 8, samples).unwrap().with_cell_size(Vec2::splat(cell)).with_edges(edges);
            let start = Camera::new(Vec3::splat(4.0 * cell)).with_look(0.0, -40.0, 0.0);
            let mut flight = Flight::new(&start, Vec3::ZERO);
            for (turn, seconds) in moves {
                flight.advance(Controls { turn, climb: -1.0, boost: true, ..AHEAD }, Land { map, water, source: None }, seconds);
                let eye = flight.pose(start).position;
                let centre = ((eye.truncate() / cell).floor() + 0.5) * cell;
                for below in [map.altitude_at(eye.truncate()), map.altitude_at(centre), water] {
                    prop_assert!(eye.is_finite() && below.is_none_or(|below| eye.z > below));
                }
            }
        }
    }
}
