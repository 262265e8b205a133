//! The smooth flight through a path's rows.

use glam::DVec3;
use skyridge_renderer::Camera;

/// x, y, altitude, heading, pitch and roll.
pub(super) type Pose = [f64; 6];
const ANGLES: std::ops::Range<usize> = 3..6;

/// A flight through poses at rising times. No number overshoots its rows, so two equal rows hold still.
#[derive(Clone, Debug)]
pub struct Trajectory {
    pub(crate) keys: Vec<(f64, Pose)>,
}

impl Trajectory {
    pub(super) fn new(mut keys: Vec<(f64, Pose)>) -> Self {
        for next in 1..keys.len() {
            for angle in ANGLES {
                let last = keys[next - 1].1[angle];
                let turn = keys[next].1[angle] - last;
                // The short way round; half a turn goes the way that it was written.
                keys[next].1[angle] -=
                    360.0 * ((turn.abs() - 180.0) / 360.0).ceil() * turn.signum();
            }
        }
        Self { keys }
    }

    /// The camera at a time. Before the first row and after the last, it stands still.
    pub fn camera(&self, time: f64) -> Camera {
        let [x, y, altitude, heading, pitch, roll] = self.pose(time);
        let [pitch, roll] =
            [pitch, roll].map(|angle| (angle - 360.0 * (angle / 360.0).round()) as f32);
        let position = DVec3::new(x, y, altitude).as_vec3();
        Camera::new(position).with_look(heading.rem_euclid(360.0) as f32, pitch, roll)
    }

    pub(crate) fn position(&self, time: f64) -> DVec3 {
        DVec3::from_slice(&self.pose(time))
    }

    /// World units a second.
    pub(crate) fn speed(&self, time: f64) -> f32 {
        let (first, last) = (self.keys[0].0, self.keys[self.keys.len() - 1].0);
        let (from, to) = ((time - 0.01).max(first), (time + 0.01).min(last));
        (self.position(from).distance(self.position(to)) / (to - from).max(1e-9)) as f32
    }

    fn pose(&self, time: f64) -> Pose {
        let next = self.keys.partition_point(|key| key.0 <= time);
        if next == 0 || next == self.keys.len() {
            return self.keys[next.saturating_sub(1)].1;
        }
        let ((start, from), (end, to)) = (self.keys[next - 1], self.keys[next]);
        let t = (time - start) / (end - start);
        std::array::from_fn(|part| {
            let [leaving, arriving] =
                [next - 1, next].map(|key| self.rate(key, part) * (end - start));
            from[part]
                + (to[part] - from[part]) * t * t * (3.0 - 2.0 * t)
                + (leaving * (1.0 - t) - arriving * t) * t * (1.0 - t)
        })
    }

    /// How fast one number of the pose changes as it passes a row.
    fn rate(&self, key: usize, part: usize) -> f64 {
        let leg = |first: usize| {
            let ((start, from), (end, to)) = (self.keys[first], self.keys[first + 1]);
            (end - start, (to[part] - from[part]) / (end - start))
        };
        let (seconds_before, before) = leg(key.saturating_sub(1));
        let (seconds_after, after) = leg(key.min(self.keys.len() - 2));
        if before * after <= 0.0 {
            return 0.0;
        }
        let parabola =
            (before * seconds_after + after * seconds_before) / (seconds_before + seconds_after);
        // Fritsch and Carlson's bound, within which a cubic stays between its ends.
        let bound = 3.0 * before.abs().min(after.abs());
        parabola.clamp(-bound, bound)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn turn(from: f64, to: f64) -> f64 {
        Trajectory::new(vec![(0.0, [from; 6]), (2.0, [to; 6])]).pose(1.0)[3]
    }

    #[test]
    fn turns_go_the_short_way_round() {
        assert_eq!(turn(350.0, 10.0), 360.0);
        assert_eq!(turn(10.0, 350.0), 0.0);
        assert_eq!(turn(10.0, 750.0), 20.0);
        assert_eq!((turn(0.0, 180.0), turn(0.0, -180.0)), (90.0, -90.0));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_flight_passes_smoothly_through_its_rows_and_stays_between_them(
            legs in prop::collection::vec((0.1..5.0, -100.0..100.0), 3..8),
        ) {
            let mut time = 0.0;
            let keys: Vec<(f64, Pose)> = legs.iter().map(|&(seconds, x): &(f64, f64)| {
                time += seconds;
                (time, [x; 6])
            }).collect();
            let flight = Trajectory::new(keys.clone());
            let x = |time: f64| flight.pose(time)[0];
            for pair in keys[1..].windows(2) {
                let ((start, [from, ..]), (end, [to, ..])) = (pair[0], pair[1]);
                prop_assert_eq!((x(start), x(end)), (from, to));
                let kink = (x(start + 1e-6) - 2.0 * from + x(start - 1e-6)) / 1e-6;
                prop_assert!(kink.abs() < 0.5, "the speed jumps by {kink}");
                for share in [0.1, 0.3, 0.5, 0.7, 0.9] {
                    let between = from.min(to) - 1e-9..=from.max(to) + 1e-9;
                    prop_assert!(between.contains(&x(start + (end - start) * share)));
                }
            }
        }
    }
}
