//! Fills a bundle's spans in, row by row, and writes its pixels.

#![allow(unsafe_code)]

use super::fan::{BUNDLE_WIDTH, Bundle, Fan, PACKETS, Run};
use super::horizon::PacketSpans;
use super::open_sky::SkyRect;
use crate::simd::*;

/// How many rows ahead the picture's memory is prefetched.
const LOOK_AHEAD: isize = 8;
/// Neighbouring lines whose inverse depth differs by more than this fraction show different surfaces.
const SAME_SURFACE: f32 = 0.06;
/// Rows that are filled in before they are resampled. A load across two recent stores would wait for them.
const BATCH: usize = 8;

/// One value for each line, and room for vector loads from the last.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Row([u32; BUNDLE_WIDTH + 2 * LANES]);

/// A span has `N` words, for `PLANES` pictures: a word for each, or two for one inverse depth that changes
/// from row to row. From `land_rows` on, all is sky, which a rectangle leaves to its caller.
#[inline(always)]
pub(super) fn bundle<S: Simd, const N: usize, const PLANES: usize>(
    simd: S,
    fan: &Fan,
    bundle: &Bundle,
    mut packets: [PacketSpans<N>; PACKETS],
    land_rows: usize,
    planes: &[SharedPixels; PLANES],
) -> SkyRect {
    let mut spans = [[Words::splat(simd, 0); N]; PACKETS];
    let land_rows = (land_rows + 1).min(bundle.row_count);
    // Cut to one known length, they need no bounds checks.
    for packet in &mut packets {
        *packet = &mut std::mem::take(packet)[..land_rows];
    }
    if bundle.is_rectangle() {
        let (mut values, mut start) = (
            [[Words::splat(simd, 0); PACKETS]; PLANES],
            bundle.rows[0].first_pixel,
        );
        #[allow(clippy::needless_range_loop, reason = "it indexes many slices")]
        for row in 0..land_rows {
            for packet in 0..PACKETS {
                let words =
                    advance::<S, N, PLANES>(&mut spans[packet], &mut packets[packet][row], row);
                for plane in 0..PLANES {
                    values[plane][packet] = words[plane];
                }
            }
            for (plane, values) in planes.iter().zip(values) {
                plane.prefetch(
                    start.wrapping_add_signed(LOOK_AHEAD * fan.row_step),
                    BUNDLE_WIDTH,
                );
                // SAFETY: each pixel is in one bundle of a fan, and fans take turns.
                unsafe { plane.write_vectors(start, values) };
            }
            start = start.wrapping_add_signed(fan.row_step);
        }
        // Only a level camera has rectangles, and its rows count up from the picture's foot.
        let (width, first) = (fan.row_step.unsigned_abs(), bundle.rows[0].first_pixel);
        let foot = first / width;
        return SkyRect {
            first_column: first % width,
            rows: foot + 1 - bundle.row_count..foot + 1 - land_rows,
            values: [0, PLANES - 1].map(|plane| values[plane][0].to_array()[0]),
        };
    }

    let mut lines = [[Row([0; _]); BATCH]; PLANES];
    // The last row of land is all sky too, if sky follows.
    let resampled = land_rows - usize::from(land_rows < bundle.rows.len());
    for first in (0..land_rows).step_by(BATCH) {
        let rows = first..(first + BATCH).min(land_rows);
        for (packet, (spans, starts)) in spans.iter_mut().zip(&mut packets).enumerate() {
            let mut current = *spans;
            for (row, starting) in rows.clone().zip(&mut starts[rows.clone()]) {
                for (lines, words) in
                    lines
                        .iter_mut()
                        .zip(advance::<S, N, PLANES>(&mut current, starting, row))
                {
                    words.store_slice(&mut lines[row % BATCH].0[packet * LANES..]);
                }
            }
            *spans = current;
        }
        for (row, run) in (first..).zip(&bundle.rows[first..rows.end.min(resampled)]) {
            for (plane, lines) in planes.iter().zip(&lines) {
                let (lines, output) = (&lines[row % BATCH], Output { fan, run, plane });
                // Eight pixels span one more line than that, or two more, in all but steep views.
                let excess = (run.lines_per_pixel - 1.0) * (LANES - 1) as f32;
                if excess < 1.0 {
                    output.resample::<S, N, PLANES, 1>(simd, lines);
                } else if excess < 3.0 {
                    output.resample::<S, N, PLANES, 3>(simd, lines);
                } else {
                    output.resample::<S, N, PLANES, 0>(simd, lines);
                }
            }
        }
    }
    for (plane, lines) in planes.iter().zip(&lines) {
        let sky = Words::splat(simd, lines[resampled % BATCH].0[0]);
        for run in &bundle.rows[resampled..] {
            let output = Output { fan, run, plane };
            for start in output.starts() {
                output.write(start, sky);
            }
        }
    }
    SkyRect::default()
}

/// Takes up the spans that start in a row, clearing their record, and gives each line's values there.
#[inline(always)]
fn advance<S: Simd, const N: usize, const PLANES: usize>(
    spans: &mut [Words<S>; N],
    starting: &mut [[u32; LANES]; N],
    row: usize,
) -> [Words<S>; PLANES] {
    let simd = spans[0].simd;
    let goes_on = Words::load_array(simd, starting[0]).simd_eq(0);
    for word in 0..N {
        // Where a line goes on, all its words are 0.
        spans[word] = goes_on.keep(spans[word]) | Words::load_array(simd, starting[word]);
    }
    *starting = [[0; LANES]; N];
    let mut values = [spans[0]; PLANES];
    values[PLANES - 1] = spans[N - 1];
    if N > PLANES {
        let (first, change) = (spans[0].bitcast::<f32>(), spans[N - 1].bitcast::<f32>());
        values[0] = change.mul_add(row as i32 as f32, first).max(0.0).bitcast();
    }
    values
}

/// Where a bundle's pixels of one row go.
#[derive(Clone, Copy)]
struct Output<'a> {
    fan: &'a Fan,
    run: &'a Run,
    plane: &'a SharedPixels<'a>,
}

impl Output<'_> {
    /// The first pixel of each vector. The last one overlaps the one before, so as to end with the run.
    #[inline(always)]
    fn starts(self) -> impl Iterator<Item = usize> {
        let Run {
            first_pixel, count, ..
        } = *self.run;
        if self.fan.column_step == 1 {
            (self.plane).prefetch(
                first_pixel.wrapping_add_signed(LOOK_AHEAD * self.fan.row_step),
                BUNDLE_WIDTH,
            );
        }
        (0..count.div_ceil(LANES))
            .map(move |vector| (vector * LANES).min(count.saturating_sub(LANES)))
    }

    #[inline(always)]
    fn write<S: Simd>(self, start: usize, values: Words<S>) {
        let (
            step,
            Run {
                first_pixel, count, ..
            },
        ) = (self.fan.column_step, *self.run);
        // SAFETY: each pixel is in one bundle of a fan, and fans take turns.
        unsafe {
            if step == 1 && count >= LANES {
                self.plane.write_vectors(first_pixel + start, [values]);
            } else {
                self.plane.write(
                    first_pixel + start * step,
                    step,
                    &values.to_array()[..count.min(LANES)],
                );
            }
        }
    }

    /// Gives each pixel the value of the nearest line, or the inverse depth between the two beside it.
    ///
    /// A pixel's line is at most `SLIP` further on than its lane; with 0, it may be anywhere.
    #[inline(always)]
    fn resample<S: Simd, const N: usize, const PLANES: usize, const SLIP: usize>(
        self,
        simd: S,
        Row(lines): &Row,
    ) {
        let Run {
            first_line,
            lines_per_pixel,
            ..
        } = *self.run;
        let ahead = lane_numbers(simd) * (lines_per_pixel - if SLIP > 0 { 1.0 } else { 0.0 });
        for start in self.starts() {
            let place = start as i32 as f32 * lines_per_pixel + first_line;
            let (mut left, mut right, fraction);
            if SLIP == 0 {
                let places = (ahead + place).min(BUNDLE_WIDTH as f32 - 1.001);
                [left, right] = gather_pairs(lines, places.to_int());
                fraction = places - to_float(places.to_int());
            } else {
                let place = splat(simd, place).max(0.0).min(BUNDLE_WIDTH as f32 - 1.0);
                let first = place.to_int();
                let lines =
                    &lines[first.to_array()[0] as usize % BUNDLE_WIDTH..][..LANES + SLIP + 1];
                let slip = ahead + (place - to_float(first));
                (left, right) = (
                    Words::load_slice(simd, lines),
                    Words::load_slice(simd, &lines[1..]),
                );
                for further in 1..=SLIP {
                    let slipped = slip.simd_ge(further as f32);
                    left = slipped.select(Words::load_slice(simd, &lines[further..]), left);
                    right = slipped.select(Words::load_slice(simd, &lines[further + 1..]), right);
                }
                fraction = slip - to_float(slip.to_int());
            }
            let mut value = fraction.simd_lt(0.5).select(left, right);
            if N > PLANES {
                let (left, right): (Floats<S>, Floats<S>) = (left.bitcast(), right.bitcast());
                let joined = (right - left).abs().simd_lt(left * SAME_SURFACE);
                value = joined.select(left.mix(right, fraction).bitcast(), value);
            }
            self.write(start, value);
        }
    }
}
