//! The profile of the bilinear surface: straight from one sample to the next.

use super::horizon::{Horizon, NO_NEARNESS, Progress};
use super::track::{Lanes, Stretch, Track, at};
use super::walk::{NEAREST, Profile};
use crate::scene::strips::NEXT_STRIP;
use crate::simd::*;
use crate::view::View;

/// Close to the eye, rows are divided until a step is at most this share of its distance.
const LONGEST_STEP: f32 = 1.0 / 80.0;
const MOST_DIVISIONS: f32 = 64.0;

#[derive(Clone, Copy)]
pub(super) struct Bilinear<S: Simd> {
    /// The last sample's slope and inverse distance.
    slope: Floats<S>,
    inverse: Floats<S>,
    /// Lines whose land begins before this distance have had their first sample.
    begun: f32,
    /// Far less than a pixel. A span that rises less is taken to rise this much.
    least_rise: f32,
    /// Rows within which steps are divided.
    close: f32,
}

impl<S: Simd> Bilinear<S> {
    #[inline(never)]
    fn whole_rows(
        self,
        lanes: Lanes<S>,
        track: &Track<S>,
        stretch: Stretch,
        horizon: Horizon<S, 2>,
    ) -> (Self, Progress<S>) {
        outlined!(track.drift.simd, {
            let (mut profile, mut horizon, lanes) = (self, horizon, lanes);
            let (samples, drift) = (track.plane.samples.cells(), track.drift);
            let onward = track.onward * NEXT_STRIP;
            // The hidden row before each visible one starts its span.
            let wanted = stretch.showing | stretch.showing >> 1;
            track.find_windows(stretch, wanted, 0, 1, horizon.windows());
            for step in set_bits(wanted) {
                let windows = horizon.windows();
                samples.expect(at(&windows.indices, step), onward);
                let within = drift.mul_add(at(&windows.places, step), at(&windows.starts, step));
                let (sample, inverse) = (
                    along_window(samples.window(at(&windows.indices, step)), within),
                    at(&windows.inverses[0], step),
                );
                profile.advance(&lanes, Some(&mut horizon), sample, inverse, None);
            }
            (profile, horizon.progress())
        })
    }

    /// Goes on to the ground at a place, which stands for `step` rows either way at an edge of the land.
    #[inline(always)]
    fn advance(
        &mut self,
        lanes: &Lanes<S>,
        horizon: Option<&mut Horizon<S, 2>>,
        sample: Floats<S>,
        inverse: f32,
        edge_step: Option<f32>,
    ) {
        let (distance, mut inverse) = (1.0 / inverse, splat(sample.simd, inverse));
        if let Some(step) = edge_step {
            // A line's first sample goes onto the side of the map, however long the step to it was.
            let begun = if horizon.is_some() {
                self.begun
            } else {
                distance * 1.001
            };
            inverse = lanes
                .entry
                .simd_gt(begun)
                .select(lanes.inverse_entry, lanes.onto_land(inverse));
            self.begun = if horizon.is_some() {
                (distance + step).next_down()
            } else {
                begun
            };
        }
        let slope = sample.mul_add(lanes.scale, lanes.offset).max(lanes.water) * inverse;
        let (last_slope, last_inverse) = (self.slope, self.inverse);
        (self.slope, self.inverse) = (slope, inverse);
        let Some(horizon) = horizon else { return };
        let reached = match edge_step {
            Some(step) => lanes.only_land(slope, distance - step, distance + step),
            None => slope,
        };
        let tilt = (inverse - last_inverse) / (slope - last_slope).max(self.least_rise);
        horizon.raise(
            reached,
            horizon.nearness((-slope).mul_add(tilt, inverse), tilt),
        );
    }
}

#[inline(always)]
fn along_window<S: Simd>(window: &[u16; LANES], within: Floats<S>) -> Floats<S> {
    let whole = within.whole();
    let [left, right] = window_pairs(window, whole);
    left.mix(right, within - floats(whole))
}

/// The ground under each line, a share of the way from one row to the next.
#[inline(always)]
fn between_rows<S: Simd>(track: &Track<S>, rows: [usize; 2], place: f32, share: f32) -> Floats<S> {
    let first = track.first_column(place, place);
    let (column, moved) = track.column(first);
    let within = track
        .drift
        .mul_add(place, track.eye_fraction - first.wrapping_add(moved) as f32)
        .max(0.0)
        .min(6.99);
    let samples = &track.plane.samples;
    let (near, far) = (
        samples.cells().window(samples.index(rows[0], column)),
        samples.cells().window(samples.index(rows[1], column)),
    );
    along_window(near, within).mix(along_window(far, within), splat(within.simd, share))
}

impl<'a, S: Simd> Profile<'a, S, 2> for Bilinear<S> {
    const ROUNDING: f64 = 0.0;
    const SMALLEST_CELL: f64 = 1.4;
    const REACH: [f32; 2] = [1.0, 0.0];

    #[inline(always)]
    fn new(simd: S, view: &'a View<'a>, _: &Lanes<S>) -> Self {
        let focal = view.lens.focal as f32;
        let close = (focal / 960.0).clamp(1.0, 8.0) / LONGEST_STEP;
        Self {
            slope: splat(simd, 0.0),
            inverse: splat(simd, 0.0),
            begun: 0.0,
            least_rise: 0.01 / focal,
            close,
        }
    }

    #[inline(always)]
    fn sky(&self) -> [Words<S>; 2] {
        [
            Words::splat(self.slope.simd, NO_NEARNESS[0]),
            Words::splat(self.slope.simd, NO_NEARNESS[1]),
        ]
    }

    #[inline(always)]
    fn start_level(&mut self, _: &Track<S>) {}

    #[inline(always)]
    fn careful_within(&self, _: &Track<S>) -> f32 {
        self.close
    }

    #[inline(always)]
    fn sample(
        &mut self,
        lanes: &Lanes<S>,
        track: &Track<S>,
        stretch: Stretch,
        horizon: &mut Horizon<S, 2>,
    ) {
        let Stretch {
            mut row_before,
            first_row: mut row,
            first_place: mut place,
            ..
        } = stretch;
        let length = track.row_length;
        if !stretch.continues {
            let start = (place - 1.0).max(NEAREST);
            let sample = between_rows(
                track,
                [row_before, row],
                start,
                (start - (place - 1.0)).min(1.0),
            );
            self.advance(lanes, None, sample, 1.0 / (start * length), Some(length));
        }
        if !stretch.careful {
            let progress;
            (*self, progress) = self.whole_rows(*lanes, track, stretch, horizon.for_run());
            horizon.take_up(progress);
            return;
        }
        for _ in 0..stretch.count {
            let distance = stretch.distance.max(place - 1.0).max(NEAREST);
            // Powers of two keep the samples fixed to the land.
            let divisions =
                ((self.close / distance).min(MOST_DIVISIONS).ceil() as u32).next_power_of_two();
            let step = 1.0 / divisions as f32;
            for division in 1..=divisions {
                let share = division as f32 * step;
                let place = place - 1.0 + share;
                if place > 2.0 * NEAREST {
                    horizon.make_room();
                    let sample = between_rows(track, [row_before, row], place, share);
                    self.advance(
                        lanes,
                        Some(horizon),
                        sample,
                        1.0 / (place * length),
                        stretch.at_edge.then_some(step * length),
                    );
                }
            }
            (row_before, row, place) = (
                row,
                row.wrapping_add_signed(track.direction as isize),
                place + 1.0,
            );
        }
    }
}
