//! The camera that follows a route. Its whole flight is planned first, so that it can act before it has to.

use std::f64::consts::{PI, TAU};
use std::ops::{Add, Mul};

use glam::{DVec2, DVec3, UVec2};
use skyridge_renderer::Camera;

use super::route::{Ground, Route};
use super::travel;
use crate::Error;

/// In degrees: half the angle across the picture's shorter side; the usual, the overview's and the steepest
/// angle from which the camera looks down; and its fastest turn in a second.
const HALF_ANGLE: f64 = 25.0;
const USUAL_ELEVATION: f64 = 18.0;
pub const OVERVIEW_ELEVATION: f64 = 48.0;
const STEEPEST: f64 = 87.0;
const FASTEST_TURN: f64 = 11.0;
/// The camera is as far from the marker as that goes in so many seconds, and at least so many metres.
const SECONDS_AWAY: f64 = 4.0;
const NEAREST: f64 = 900.0;
/// The share of the picture that a whole route fills, and that the marker may wander in.
const FILLED: f64 = 0.72;
const WANDERING: f64 = 0.4;
/// The share of the way from the middle to the lower edge at which the marker is kept.
const TILT: f64 = 0.3;
const KEYS_A_SECOND: f64 = 10.0;
const KEYS: [f64; 2] = [100.0, 20_000.0];

/// A camera by what it looks at. Angles are in radians.
#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    pub target: DVec3,
    pub heading: f64,
    pub elevation: f64,
    pub distance: f64,
    /// How far it looks above the target, to show the horizon.
    pub tilt: f64,
}

/// A field of view in degrees that suits a picture's shape.
pub fn fov_for(size: UVec2) -> f32 {
    let aspect = f64::from(size.x) / f64::from(size.y.max(1));
    (2.0 * (HALF_ANGLE.to_radians().tan() * aspect.max(1.0))
        .atan()
        .to_degrees())
    .min(110.0) as f32
}

/// The tangents of half the picture, across and down.
pub fn half_picture(fov: f32, size: UVec2) -> DVec2 {
    let size = size.max(UVec2::ONE).as_dvec2();
    size / size.x * (f64::from(fov.min(120.0)).to_radians() / 2.0).tan()
}

impl Orbit {
    /// Forward, right and down.
    pub fn axes(&self) -> [DVec3; 3] {
        let ((east, north), (down, level)) = (self.heading.sin_cos(), self.elevation.sin_cos());
        let (forward, right) = (
            DVec3::new(east * level, -north * level, -down),
            DVec3::new(north, east, 0.0),
        );
        [forward, right, right.cross(forward)]
    }

    pub fn eye(&self) -> DVec3 {
        self.target - self.axes()[0] * self.distance
    }

    pub fn camera(&self, fov: f32) -> Camera {
        Camera::new(glam::Vec3::ZERO)
            .with_exact_position(self.eye())
            .with_look(
                self.heading.to_degrees().rem_euclid(360.0) as f32,
                (self.tilt - self.elevation).to_degrees() as f32,
                0.0,
            )
            .with_fov(fov)
    }

    /// The nearest from this side that has all these positions in its picture.
    pub fn showing(positions: &[DVec3], heading: f64, elevation: f64, half: DVec2) -> Self {
        let mut orbit = Self {
            target: positions.iter().sum::<DVec3>() / positions.len() as f64,
            heading,
            elevation,
            distance: 0.0,
            tilt: 0.0,
        };
        let [forward, right, down] = orbit.axes();
        // Each pair of the picture's edges is a wedge, which is pushed up against the positions.
        let [(across, first), (below, second)] =
            [(right, half.x), (down, half.y)].map(|(axis, tangent)| {
                let reach = |side: f64| {
                    positions
                        .iter()
                        .map(|&position| {
                            (position - orbit.target).dot(axis * side - forward * tangent * FILLED)
                        })
                        .fold(f64::MIN, f64::max)
                };
                (
                    (reach(1.0) - reach(-1.0)) / 2.0,
                    reach(1.0).midpoint(reach(-1.0)) / (tangent * FILLED),
                )
            });
        orbit.target += right * across + down * below;
        orbit.distance = first.max(second).max(NEAREST);
        orbit
    }

    /// The same, steep enough to keep clear of the land and to see a position over it.
    pub fn clear_of(mut self, ground: &impl Ground, position: DVec3) -> Result<Self, Error> {
        const STEPS: u32 = 64;
        let is_clear = |eye: DVec3| {
            for step in (1..=STEPS).rev() {
                let share = f64::from(step) / f64::from(STEPS);
                let point = position.lerp(eye, share);
                if ground
                    .surface(point.truncate(), Some(point.z))?
                    .is_some_and(|surface| {
                        point.z < f64::from(surface) + 0.04 * share * self.distance
                    })
                {
                    return Ok(false);
                }
            }
            Ok::<_, Error>(true)
        };
        let mut elevation = self.elevation;
        while elevation < STEEPEST.to_radians() && !is_clear(Self { elevation, ..self }.eye())? {
            elevation += 3_f64.to_radians();
        }
        self.elevation = elevation.min(STEEPEST.to_radians());
        Ok(self)
    }
}

/// A mean over so many keys either way, by a raised cosine.
fn smoothed<T: Copy + Add<Output = T> + Mul<f64, Output = T>>(
    values: &[T],
    reach: usize,
) -> Vec<T> {
    let weights: Vec<f64> = (0..=2 * reach)
        .map(|offset| {
            (1.0 + ((offset as f64 - reach as f64) * PI / (reach + 1) as f64).cos())
                / (2 * reach + 2) as f64
        })
        .collect();
    let mean = |index: usize| {
        (weights.iter().enumerate()).fold(values[0] * 0.0, |sum, (offset, &weight)| {
            sum + values[(index + offset).saturating_sub(reach).min(values.len() - 1)] * weight
        })
    };
    (0..values.len()).map(mean).collect()
}

/// A smooth curve that is nowhere below the values.
fn envelope(values: &[f64], reach: usize) -> Vec<f64> {
    let highest = |index: usize| {
        values[index.saturating_sub(reach)..values.len().min(index + reach + 1)]
            .iter()
            .copied()
            .fold(f64::MIN, f64::max)
    };
    smoothed(&(0..values.len()).map(highest).collect::<Vec<_>>(), reach)
}

/// From 0 to 1, with no jump in speed or acceleration.
fn eased(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share.powi(3) * (10.0 + share * (6.0 * share - 15.0))
}

/// A flight that opens on a whole track, follows a marker along it, and closes on the whole again.
#[derive(Clone, Debug)]
pub struct Follow {
    duration: f64,
    fov: f32,
    /// At even times, from the first moment to the last.
    keys: Vec<Orbit>,
}

impl Follow {
    /// The seconds that suit most tracks.
    pub const DURATION: f64 = 30.0;

    pub(crate) fn new(
        route: &Route,
        ground: &impl Ground,
        duration: f64,
        (fov, size): (f32, UVec2),
    ) -> Result<Self, Error> {
        let count = (duration * KEYS_A_SECOND).clamp(KEYS[0], KEYS[1]) as usize;
        let (mut flight, interval, half) = (
            Self {
                duration,
                fov,
                keys: Vec::new(),
            },
            duration / count as f64,
            half_picture(fov, size),
        );
        // A short film has less time for everything.
        let keys_in =
            |seconds: f64| (seconds * (duration / 24.0).min(1.0) / interval).ceil() as usize;
        let markers: Vec<DVec3> = (0..=count)
            .map(|key| route.at(flight.progress(key as f64 * interval)).1)
            .collect();
        let targets = smoothed(&markers, keys_in(2.4));
        let headings = smoothed(
            &headings(
                &smoothed(&targets, keys_in(3.0)),
                keys_in(1.5),
                FASTEST_TURN.to_radians() * interval,
            ),
            keys_in(2.5),
        );

        let speed = targets
            .array_windows()
            .map(|[from, to]| from.distance(*to))
            .sum::<f64>()
            / (duration - 1.4 * flight.opening());
        let usual = (speed * SECONDS_AWAY * (duration / 24.0).min(1.0)).max(NEAREST)
            * HALF_ANGLE.to_radians().tan();
        let needed: Vec<f64> = markers
            .iter()
            .zip(&targets)
            .map(|(marker, target)| {
                (marker.distance(*target) / WANDERING).max(usual) / half.min_element()
            })
            .collect();
        let (distances, outline) = (
            envelope(&needed, keys_in(2.5)),
            route.outline().collect::<Vec<_>>(),
        );
        let clear_of_instruments =
            ((0.96 - 2.0 * f64::from(travel::share_of_height(size))) / FILLED).min(1.0);
        for key in 0..=count {
            let mut orbit = Orbit {
                target: targets[key],
                heading: headings[key],
                elevation: USUAL_ELEVATION.to_radians(),
                distance: distances[key],
                tilt: TILT * half.min_element().atan(),
            };
            let wideness = eased(1.2 - (key.min(count - key) as f64 * interval) / flight.opening());
            if wideness > 0.0 {
                let whole = Orbit::showing(
                    &outline,
                    orbit.heading,
                    OVERVIEW_ELEVATION.to_radians(),
                    half * clear_of_instruments,
                );
                // It zooms at an even rate, and pans in step with its distance, which keeps the marker in the picture.
                let ratio = (whole.distance / orbit.distance).max(1.001);
                orbit.target = orbit
                    .target
                    .lerp(whole.target, (ratio.powf(wideness) - 1.0) / (ratio - 1.0));
                orbit.tilt *= 1.0 - wideness;
                orbit.distance *= ratio.powf(wideness);
                orbit.elevation += (whole.elevation - orbit.elevation) * wideness;
            }
            flight.keys.push(orbit);
        }
        let lifts = (flight.keys.iter().zip(&markers)).map(|(orbit, &marker)| {
            Ok(orbit.clear_of(ground, marker)?.elevation - orbit.elevation)
        });
        let lifts = envelope(&lifts.collect::<Result<Vec<_>, Error>>()?, keys_in(2.5));
        for (orbit, lift) in flight.keys.iter_mut().zip(lifts) {
            orbit.elevation = (orbit.elevation + lift).min(STEEPEST.to_radians());
        }
        Ok(flight)
    }

    /// The seconds that it takes to close in, and to draw back.
    fn opening(&self) -> f64 {
        (0.15 * self.duration).min(4.5)
    }

    /// In seconds.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// The share of the track that the marker has gone, so many seconds into the flight.
    pub fn progress(&self, time: f64) -> f64 {
        let (ramp, moving) = (0.6 * self.opening(), self.duration - 1.4 * self.opening());
        let gone = |seconds: f64| if seconds < ramp { seconds.max(0.0).powi(2) / (2.0 * ramp) } else { seconds - ramp / 2.0 } / (moving - ramp);
        let seconds = time - 0.7 * self.opening();
        if seconds < moving / 2.0 {
            gone(seconds)
        } else {
            1.0 - gone(moving - seconds)
        }
    }

    /// The camera then, and its field of view. It goes along a cubic B-spline.
    pub(crate) fn orbit(&self, time: f64) -> (Orbit, f32) {
        let along = (time / self.duration).clamp(0.0, 1.0) * (self.keys.len() - 1) as f64;
        let (ahead, behind) = (along.fract(), 1.0 - along.fract());
        let inner = |share: f64| 4.0 + share * share * (3.0 * share - 6.0);
        let mut sum = Orbit {
            target: DVec3::ZERO,
            heading: 0.0,
            elevation: 0.0,
            distance: 0.0,
            tilt: 0.0,
        };
        for (offset, weight) in [behind.powi(3), inner(ahead), inner(behind), ahead.powi(3)]
            .map(|sixths| sixths / 6.0)
            .into_iter()
            .enumerate()
        {
            let key = self.keys[(along as usize + offset)
                .saturating_sub(1)
                .min(self.keys.len() - 1)];
            sum = Orbit {
                target: sum.target + key.target * weight,
                heading: sum.heading + key.heading * weight,
                elevation: sum.elevation + key.elevation * weight,
                distance: sum.distance + key.distance * weight,
                tilt: sum.tilt + key.tilt * weight,
            };
        }
        (sum, self.fov)
    }
}

/// Turns toward where a way leads, so many keys on, by at most so much a key. It turns less where the way hardly moves.
fn headings(way: &[DVec3], lead: usize, fastest: f64) -> Vec<f64> {
    let step = |from: usize, to: usize| {
        (way[to.min(way.len() - 1)] - way[from.min(way.len() - 1)]).truncate()
    };
    let bearing = |step: DVec2| step.x.atan2(-step.y);
    let longest = (0..way.len())
        .map(|key| step(key, key + 1).length())
        .fold(f64::MIN_POSITIVE, f64::max);
    let mut heading = bearing(step(0, way.len() / 4));
    let turn = |key: usize| {
        let step = step(key + lead, key + lead + 1);
        let error = (bearing(step) - heading + PI).rem_euclid(TAU) - PI;
        heading += fastest
            * (error / 40_f64.to_radians()).clamp(-1.0, 1.0)
            * (2.0 * step.length() / longest).min(1.0);
        heading
    };
    (0..way.len()).map(turn).collect()
}
