//! The smooth style's surface: heights are interpolated bilinearly between the cells' centres.

use super::horizon::{Horizon, HorizonState, SKY_SPAN};
use super::track::{GroundTrack, Packet, Segment, at};
use super::walk::{NEAREST, Surface};
use crate::scene::strips::NEXT_STRIP;
use crate::simd::*;
use crate::view::View;

pub(crate) const SMALLEST_CELL: f64 = 1.4;
/// Close to the eye, rows are divided until a step is at most this fraction of its distance.
const LONGEST_STEP: f32 = 1.0 / 80.0;
const MOST_DIVISIONS: f32 = 64.0;
/// The focal length, in pixels, for which that fraction is enough. A longer one divides up to 8 times as far out.
const USUAL_FOCAL: f32 = 960.0;
/// The last position in a window of heights that still has a neighbour on its right.
const WINDOW_END: f32 = WINDOW as f32 - 1.01;

#[derive(Clone, Copy)]
pub(super) struct Bilinear<S: Simd> {
    /// The last sample's slope and inverse distance.
    slope: Floats<S>,
    inverse: Floats<S>,
    /// Lines that enter the map before this distance have had their first sample.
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
        packet: Packet<S>,
        track: &GroundTrack<S>,
        segment: Segment,
        horizon: Horizon<S, 2>,
    ) -> (Self, HorizonState<S>) {
        outlined!(track.drift.simd, {
            let (mut surface, mut horizon, packet) = (self, horizon, packet);
            let (samples, drift) = (track.plane.samples.cells(), track.drift);
            let next_strip = track.lateral_sign * NEXT_STRIP;
            // The hidden row before each visible one starts its span.
            let wanted = segment.visible | segment.visible >> 1;
            track.find_windows(segment, wanted, 0, 1, horizon.windows());
            for step in set_bits(wanted) {
                let windows = horizon.windows();
                samples.prefetch(at(&windows.indices, step), next_strip);
                let within =
                    drift.mul_add(at(&windows.rows_from_eye, step), at(&windows.starts, step));
                let sample = along_window(samples.window(at(&windows.indices, step)), within);
                let inverse = at(&windows.inverses[0], step);
                surface.advance(&packet, Some(&mut horizon), sample, inverse, None);
            }
            (surface, horizon.state())
        })
    }

    /// `count` steps, at most 64, that divide rows away from the map's edge.
    #[inline(never)]
    fn divided_rows(
        self,
        packet: Packet<S>,
        track: &GroundTrack<S>,
        count: usize,
        horizon: Horizon<S, 2>,
    ) -> (Self, HorizonState<S>) {
        outlined!(track.drift.simd, {
            let (mut surface, mut horizon, packet) = (self, horizon, packet);
            let (samples, drift) = (track.plane.samples.cells(), track.drift);
            for step in 0..count {
                let windows = horizon.windows();
                let within =
                    drift.mul_add(at(&windows.rows_from_eye, step), at(&windows.starts, step));
                let near = along_window(samples.window(at(&windows.columns, step)), within);
                let far = along_window(samples.window(at(&windows.indices, step)), within);
                let sample = near.mix(far, splat(drift.simd, at(&windows.inverses[1], step)));
                let inverse = at(&windows.inverses[0], step);
                surface.advance(&packet, Some(&mut horizon), sample, inverse, None);
            }
            (surface, horizon.state())
        })
    }

    /// Adds the span from the last sample to this one, which is at a distance of `1 / inverse`. Without a
    /// `horizon` it only sets the last sample. At the map's edge, `edge_step` is the distance between samples.
    #[inline(always)]
    fn advance(
        &mut self,
        packet: &Packet<S>,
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
            inverse = packet
                .entry
                .simd_gt(begun)
                .select(packet.inverse_entry, packet.onto_land(inverse));
            self.begun = if horizon.is_some() {
                (distance + step).next_down()
            } else {
                begun
            };
        }
        let mut slope = sample
            .mul_add(packet.scale, packet.offset)
            .max(packet.water)
            * inverse;
        if packet.curvature > 0.0 {
            slope = slope - packet.bend / inverse;
        }
        let (last_slope, last_inverse) = (self.slope, self.inverse);
        (self.slope, self.inverse) = (slope, inverse);
        let Some(horizon) = horizon else { return };
        let reached = match edge_step {
            Some(step) => packet.only_land(slope, distance - step, distance + step),
            None => slope,
        };
        let tilt = (inverse - last_inverse) / (slope - last_slope).max(self.least_rise);
        horizon.raise(
            reached,
            horizon.inverse_depth((-slope).mul_add(tilt, inverse), tilt),
        );
    }
}

/// Interpolates each line's height in a window of eight neighbouring cells.
#[inline(always)]
fn along_window<S: Simd>(window: &[u16; LANES], within: Floats<S>) -> Floats<S> {
    let whole = within.to_int();
    let [left, right] = window_pairs(window, whole);
    left.mix(right, within - to_float(whole))
}

/// The ground under each line, a fraction of the way from one row to the next.
#[inline(always)]
fn between_rows<S: Simd>(
    track: &GroundTrack<S>,
    rows: [usize; 2],
    rows_from_eye: f32,
    fraction: f32,
) -> Floats<S> {
    let first = track.first_column(rows_from_eye, rows_from_eye);
    let (column, moved) = track.column(first);
    let within = track
        .drift
        .mul_add(
            rows_from_eye,
            track.eye_fraction - first.wrapping_add(moved) as f32,
        )
        .max(0.0)
        .min(WINDOW_END);
    let samples = &track.plane.samples;
    let near = samples.cells().window(samples.index(rows[0], column));
    let far = samples.cells().window(samples.index(rows[1], column));
    along_window(near, within).mix(along_window(far, within), splat(within.simd, fraction))
}

impl<'a, S: Simd> Surface<'a, S, 2> for Bilinear<S> {
    const ROUNDING: f64 = 0.0;
    const SMALLEST_CELL: f64 = SMALLEST_CELL;
    const REACH: [f32; 2] = [1.0, 0.0];

    #[inline(always)]
    fn new(simd: S, view: &'a View<'a>, _: &Packet<S>) -> Self {
        let focal = view.projection.focal as f32;
        let close = (focal / USUAL_FOCAL).clamp(1.0, 8.0) / LONGEST_STEP;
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
            Words::splat(self.slope.simd, SKY_SPAN[0]),
            Words::splat(self.slope.simd, SKY_SPAN[1]),
        ]
    }

    #[inline(always)]
    fn start_level(&mut self, _: &GroundTrack<S>) {}

    #[inline(always)]
    fn subdivide_within(&self, _: &GroundTrack<S>) -> f32 {
        self.close
    }

    #[inline(always)]
    fn sample(
        &mut self,
        packet: &Packet<S>,
        track: &GroundTrack<S>,
        segment: Segment,
        horizon: &mut Horizon<S, 2>,
    ) {
        let Segment {
            mut row_before,
            first_row: mut row,
            first_rows_from_eye: mut rows_from_eye,
            ..
        } = segment;
        let length = track.row_length;
        if !segment.continues {
            let start = (rows_from_eye - 1.0).max(NEAREST);
            let sample = between_rows(
                track,
                [row_before, row],
                start,
                (start - (rows_from_eye - 1.0)).min(1.0),
            );
            self.advance(packet, None, sample, 1.0 / (start * length), Some(length));
        }
        if !segment.subdivided {
            let state;
            (*self, state) = self.whole_rows(*packet, track, segment, horizon.reborrow());
            horizon.restore(state);
            return;
        }
        let mut rows_left = segment.count;
        while rows_left > 0 {
            let distance = segment.distance.max(rows_from_eye - 1.0).max(NEAREST);
            // Powers of two keep the samples fixed to the land.
            let divisions =
                ((self.close / distance).min(MOST_DIVISIONS).ceil() as u32).next_power_of_two();
            let mut rows = 1;
            if !segment.at_edge && rows_from_eye > 1.0 {
                // The next rows need as many divisions for this long.
                let alike = self.close * 2.0 / divisions as f32 - (rows_from_eye - 1.0);
                rows = (alike.ceil() as usize).clamp(
                    1,
                    rows_left.min((MOST_DIVISIONS as u32 / divisions) as usize),
                );
                let (count, mut borrowed) = (rows * divisions as usize, horizon.reborrow());
                track.find_divided_windows(
                    [row_before, row],
                    rows_from_eye,
                    divisions,
                    count,
                    borrowed.windows(),
                );
                let reached;
                (*self, reached) = self.divided_rows(*packet, track, count, borrowed);
                horizon.restore(reached);
            } else {
                let step = 1.0 / divisions as f32;
                for division in 1..=divisions {
                    let fraction = division as f32 * step;
                    let rows_from_eye = rows_from_eye - 1.0 + fraction;
                    if rows_from_eye > 2.0 * NEAREST {
                        horizon.make_room();
                        let sample =
                            between_rows(track, [row_before, row], rows_from_eye, fraction);
                        self.advance(
                            packet,
                            Some(horizon),
                            sample,
                            1.0 / (rows_from_eye * length),
                            segment.at_edge.then_some(step * length),
                        );
                    }
                }
            }
            let direction = track.direction as isize;
            row_before = row.wrapping_add_signed((rows - 1) as isize * direction);
            (row, rows_from_eye, rows_left) = (
                row_before.wrapping_add_signed(direction),
                rows_from_eye + rows as f32,
                rows_left - rows,
            );
        }
    }
}
