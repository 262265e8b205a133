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

/// One value for each line, and room for a vector load from the last.
type Row = [u32; BUNDLE_WIDTH + LANES];

/// With one word a span is a colour, and with two an inverse depth. From `land_rows` on, all is sky,
/// which a rectangle leaves to its caller.
#[inline(always)]
pub(super) fn bundle<S: Simd, const N: usize>(
    simd: S,
    fan: &Fan,
    bundle: &Bundle,
    packets: [PacketSpans<N>; PACKETS],
    land_rows: usize,
    canvas: &SharedPixels,
) -> SkyRect {
    let mut spans = [[Words::splat(simd, 0); N]; PACKETS];
    let land_rows = (land_rows + 1).min(bundle.row_count);
    if bundle.is_rectangle() {
        let (mut values, mut start) =
            ([Words::splat(simd, 0); PACKETS], bundle.rows[0].first_pixel);
        // Cut to one known length, they need no bounds checks.
        let mut packets = packets;
        for packet in &mut packets {
            *packet = &mut std::mem::take(packet)[..land_rows];
        }
        #[allow(clippy::needless_range_loop, reason = "it indexes many slices")]
        for row in 0..land_rows {
            canvas.prefetch(
                start.wrapping_add_signed(LOOK_AHEAD * fan.row_step),
                BUNDLE_WIDTH,
            );
            for packet in 0..PACKETS {
                values[packet] = advance(&mut spans[packet], &mut packets[packet][row], row);
            }
            // SAFETY: each pixel is in one bundle of a fan, and fans take turns.
            unsafe { canvas.write_vectors(start, values) };
            start = start.wrapping_add_signed(fan.row_step);
        }
        // Only a level camera has rectangles, and its rows count up from the picture's foot.
        let width = fan.row_step.unsigned_abs();
        let column = bundle.rows[0].first_pixel % width;
        let foot = bundle.rows[0].first_pixel / width;
        return SkyRect {
            first_column: column,
            rows: foot + 1 - bundle.row_count..foot + 1 - land_rows,
            value: values[0].to_array()[0],
        };
    }

    let (mut lines, mut pixels): (Row, Row) = ([0; _], [0; _]);
    for (row, run) in bundle.rows.iter().enumerate() {
        if row < land_rows {
            for packet in 0..PACKETS {
                advance(&mut spans[packet], &mut packets[packet][row], row)
                    .store_slice(&mut lines[packet * LANES..]);
            }
            if fan.upright {
                pixels = lines
            } else if row + 1 == land_rows && land_rows < bundle.rows.len() {
                pixels.fill(lines[0])
            } else {
                between_lines::<S, N>(simd, &lines, run, &mut pixels)
            }
        }
        if fan.column_step == 1 {
            canvas.prefetch(
                run.first_pixel
                    .wrapping_add_signed(LOOK_AHEAD * fan.row_step),
                BUNDLE_WIDTH,
            );
        }
        if run.count > 0 {
            // SAFETY: as above.
            unsafe { canvas.write(run.first_pixel, fan.column_step, &pixels[..run.count]) };
        }
    }
    SkyRect::default()
}

/// Takes up the spans that start in a row, clearing their record, and gives each line's value there.
#[inline(always)]
fn advance<S: Simd, const N: usize>(
    spans: &mut [Words<S>; N],
    starting: &mut [[u32; LANES]; N],
    row: usize,
) -> Words<S> {
    let simd = spans[0].simd;
    let goes_on = Words::load_array(simd, starting[0]).simd_eq(0);
    for word in 0..N {
        spans[word] = goes_on.select(spans[word], Words::load_array(simd, starting[word]));
    }
    *starting = [[0; LANES]; N];
    match spans[..] {
        [first, change] => change
            .bitcast::<f32>()
            .mul_add(row as i32 as f32, first.bitcast::<f32>())
            .max(0.0)
            .bitcast(),
        _ => spans[0],
    }
}

/// Gives each pixel the colour of the nearest line, or the inverse depth between the two beside it.
#[inline(always)]
fn between_lines<S: Simd, const N: usize>(simd: S, lines: &[u32], run: &Run, pixels: &mut Row) {
    let (mut numbers, mut lookup) = (lane_numbers(simd), QuadGather::<1>::new(lines, 0));
    let last_line = (lines.len() - LANES) as f32 - 1.001;
    for pixels in pixels
        .as_chunks_mut::<LANES>()
        .0
        .iter_mut()
        .take(run.count.div_ceil(LANES))
    {
        let place = numbers
            .mul_add(run.lines_per_pixel, run.first_line)
            .min(last_line);
        numbers = numbers + LANES as f32;
        let whole = place.to_int();
        let fraction = place - to_float(whole);
        lookup.set(0, whole);
        let [left, right, ..] = lookup.corners(simd, 0);
        let mut value = fraction.simd_lt(0.5).select(left, right);
        if N == 2 {
            let (left, right): (Floats<S>, Floats<S>) = (left.bitcast(), right.bitcast());
            let joined = (right - left).abs().simd_lt(left * SAME_SURFACE);
            value = joined.select(left.mix(right, fraction).bitcast(), value);
        }
        *pixels = value.to_array();
    }
}
