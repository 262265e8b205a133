//! Fills a bundle's spans in, row by row, and writes its pixels.

#![allow(unsafe_code)]

use super::fan::{BUNDLE_WIDTH, Bundle, Fan, PACKETS, Run};
use super::horizon::PacketSpans;
use super::open_sky::SkyRect;
use crate::simd::*;

/// How many rows ahead the picture's memory is prefetched, in a rectangle and in any other bundle.
const LOOK_AHEAD: isize = 8;
const SLANTED_LOOK_AHEAD: isize = 16;
/// Neighbouring lines whose inverse depth differs by more than this fraction show different surfaces.
const SAME_SURFACE: f32 = 0.06;
/// Rows that are filled in before they are resampled. A load across two recent stores would wait for them.
const BATCH: usize = 8;
/// From one line to the next, in fixed point.
const LINE: u32 = 1 << 16;

/// One value for each line, and room for vector loads from the last.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([u32; BUNDLE_WIDTH + 2 * WIDE]);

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
        let mut start = bundle.rows[0].first_pixel;
        #[allow(clippy::needless_range_loop, reason = "it indexes many slices")]
        for row in 0..land_rows {
            for plane in planes {
                plane.prefetch(
                    start.wrapping_add_signed(LOOK_AHEAD * fan.row_step),
                    BUNDLE_WIDTH,
                );
            }
            for packet in 0..PACKETS {
                let words =
                    advance::<S, N, PLANES>(&mut spans[packet], &mut packets[packet][row], row);
                for plane in 0..PLANES {
                    // SAFETY: each pixel is in one bundle of a fan, and fans take turns.
                    unsafe { planes[plane].write_vector(start + packet * LANES, words[plane]) };
                }
            }
            start = start.wrapping_add_signed(fan.row_step);
        }
        // Only a level camera has rectangles, and its rows count up from the picture's foot.
        let (width, first) = (fan.row_step.unsigned_abs(), bundle.rows[0].first_pixel);
        let foot = first / width;
        let sky = values_in::<S, N, PLANES>(&spans[0], land_rows.saturating_sub(1));
        return SkyRect {
            first_column: first % width,
            rows: foot + 1 - bundle.row_count..foot + 1 - land_rows,
            values: [0, PLANES - 1].map(|plane| sky[plane].to_array()[0]),
        };
    }

    let output = Output {
        column_step: fan.column_step,
        row_step: fan.row_step,
        planes: *planes,
    };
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
        for (row, &run) in (first..).zip(&bundle.rows[first..rows.end.min(resampled)]) {
            let lines = lines.each_ref().map(|lines| &lines[row % BATCH]);
            // Eight pixels span one more line than that, or two more, in all but steep views.
            let excess = (run.lines_per_pixel - 1.0) * (LANES - 1) as f32;
            if S::Wide::IS_AVX512 && run.lines_per_pixel < 2.0 && output.is_whole(run, WIDE) {
                output.resample::<S::Wide, N, WIDE>(simd.wide(), run, lines);
            } else if excess < 1.0 {
                output.resample::<S, N, 1>(simd, run, lines);
            } else if excess < 3.0 {
                output.resample::<S, N, 3>(simd, run, lines);
            } else {
                output.resample::<S, N, 0>(simd, run, lines);
            }
        }
    }
    let sky = (lines.each_ref()).map(|lines| Words::splat(simd, lines[resampled % BATCH].0[0]));
    let mut wide_sky = [Words::splat(simd.wide(), 0); PLANES];
    for (wide, sky) in wide_sky.iter_mut().zip(sky) {
        *wide = Words::join([sky; 2]);
    }
    for &run in &bundle.rows[resampled..] {
        if output.is_whole(run, WIDE) {
            for start in output.starts(run, WIDE) {
                output.write(run, start, wide_sky);
            }
        } else {
            for start in output.starts(run, LANES) {
                output.write(run, start, sky);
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
    values_in(spans, row)
}

#[inline(always)]
fn values_in<S: Simd, const N: usize, const PLANES: usize>(
    spans: &[Words<S>; N],
    row: usize,
) -> [Words<S>; PLANES] {
    let mut values = [spans[0]; PLANES];
    values[PLANES - 1] = spans[N - 1];
    if N > PLANES {
        let (first, change) = (spans[0].bitcast::<f32>(), spans[N - 1].bitcast::<f32>());
        values[0] = change.mul_add(row as i32 as f32, first).max(0.0).bitcast();
    }
    values
}

/// Where a bundle's pixels go. It holds copies, which stay in registers across the writes.
#[derive(Clone, Copy)]
struct Output<'a, const PLANES: usize> {
    column_step: usize,
    row_step: isize,
    planes: [SharedPixels<'a>; PLANES],
}

impl<const PLANES: usize> Output<'_, PLANES> {
    /// The first pixel of each vector. The last one overlaps the one before, so as to end with the run.
    #[inline(always)]
    fn starts(self, run: Run, lanes: usize) -> impl Iterator<Item = usize> {
        if self.column_step == 1 {
            let coming = (run.first_pixel).wrapping_add_signed(SLANTED_LOOK_AHEAD * self.row_step);
            for plane in self.planes {
                plane.prefetch(coming, BUNDLE_WIDTH);
            }
        }
        let last = run.count.saturating_sub(lanes);
        (0..run.count.div_ceil(lanes)).map(move |vector| (vector * lanes).min(last))
    }

    /// Whether a run can be written in vectors of so many lanes.
    #[inline(always)]
    fn is_whole(self, run: Run, lanes: usize) -> bool {
        self.column_step == 1 && run.count >= lanes
    }

    #[inline(always)]
    fn write<S: Simd>(self, run: Run, start: usize, values: [Words<S>; PLANES]) {
        let step = self.column_step;
        for (plane, values) in self.planes.iter().zip(values) {
            // SAFETY: each pixel is in one bundle of a fan, and fans take turns.
            unsafe {
                if self.is_whole(run, S::LANES) {
                    plane.write_vector(run.first_pixel + start, values);
                } else {
                    let mut lanes = [0; WIDE];
                    values.store_slice(&mut lanes);
                    let values = &lanes[..run.count.min(S::LANES)];
                    plane.write(run.first_pixel + start * step, step, values);
                }
            }
        }
    }

    /// Gives each pixel the value of the nearest line, or the inverse depth between the two beside it.
    ///
    /// A pixel's line is at most `SLIP` further on than its lane; with 0, it may be anywhere. With [`WIDE`], it is
    /// picked from two vectors of lines.
    #[inline(always)]
    fn resample<S: Simd, const N: usize, const SLIP: usize>(
        self,
        simd: S,
        run: Run,
        lines: [&Row; PLANES],
    ) {
        let is_depth = N > PLANES;
        let fixed = |lines: f32| (lines.min(BUNDLE_WIDTH as f32) * LINE as f32) as u32;
        let first = fixed(run.first_line + if is_depth { 0.0 } else { 0.5 });
        let per_pixel = fixed(run.lines_per_pixel).max(LINE);
        let ahead = lane_numbers(simd).to_int()
            * (per_pixel - if (1..WIDE).contains(&SLIP) { LINE } else { 0 });
        for start in self.starts(run, S::LANES) {
            let place = first + start as u32 * per_pixel;
            let places = ahead + if SLIP > 0 { place % LINE } else { place };
            let mut values = [places; PLANES];
            for (value, Row(lines)) in values.iter_mut().zip(lines) {
                let (mut left, mut right);
                if SLIP == 0 {
                    [left, right] =
                        gather_pairs(lines, (places >> LINE.ilog2()).min(BUNDLE_WIDTH as u32 - 1));
                } else if SLIP == WIDE {
                    let (lines, indices) = (
                        &lines[(place / LINE) as usize % BUNDLE_WIDTH..],
                        places >> LINE.ilog2(),
                    );
                    let (near, far) = (
                        Words::load_slice(simd, lines),
                        Words::load_slice(simd, &lines[WIDE..]),
                    );
                    [left, right] = [near.pick(far, indices), near.pick(far, indices + 1)];
                } else {
                    let lines = &lines[(place / LINE) as usize % BUNDLE_WIDTH..];
                    [left, right] = [
                        Words::load_slice(simd, lines),
                        Words::load_slice(simd, &lines[1..]),
                    ];
                    for further in 1..=SLIP {
                        let slipped = (places >> LINE.ilog2()).simd_eq(further as u32);
                        left = slipped.select(Words::load_slice(simd, &lines[further..]), left);
                        right =
                            slipped.select(Words::load_slice(simd, &lines[further + 1..]), right);
                    }
                }
                *value = left;
                if is_depth {
                    let fraction = to_float(places & (LINE - 1)) * (1.0 / LINE as f32);
                    let (left, right): (Floats<S>, Floats<S>) = (left.bitcast(), right.bitcast());
                    let joined = (right - left).abs().simd_lt(left * SAME_SURFACE);
                    let nearest = fraction.simd_lt(0.5).select(left, right);
                    *value = joined.select(left.mix(right, fraction), nearest).bitcast();
                }
            }
            self.write(run, start, values);
        }
    }
}
