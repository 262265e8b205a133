//! A kernel for processors that multiply quickly.
//!
//! Each loop is a function of its own, and small, because the Xtensa has 14 registers: as one loop,
//! half of all instructions went to the stack and back.

use super::kernel::{End, Kernel, Leg, MAX_STEPS, Ray, cell, march_unfiltered};
use super::{Land, Plane, SIDE};

/// Where [`spread`] puts red, green and blue. Each has room above it to be multiplied by 32.
const CHANNELS: u32 = 0x03e0_fc1f;

/// A half in each channel, after that multiplication.
const ROUNDING: u32 = 0x0020_0401 * 16;

/// Stands for the colour of a step that drew nothing.
const HIDDEN: u32 = u32::MAX;

/// Legs that begin farther off than this many first steps are not filtered: a cell is then three
/// pixels wide, and filtering costs four times as much.
const FILTERED_STEPS: i32 = 60;

/// A ray this many cells above one sample is taken to clear the three beside it.
const CLEARANCE: i32 = 3;

/// The upper half of the levels.
const HIGH_GROUND: i32 = 128;

/// Up to so many rows, whole 32nds of a colour for each row come near enough to the whole of it.
const SHORT_SPAN: u32 = 8;

/// Half a cell on both axes of a packed position.
const HALF_CELL: u32 = 0x0080_0080;

/// Near the eye, heights and colours are bilinear, and a span blends into the one below it.
///
/// Its pixels must be RGB565 with their bytes exchanged.
#[derive(Clone, Copy, Debug)]
pub struct Smooth;

#[inline(always)]
fn spread(pixel: u16) -> u32 {
    ((u32::from(pixel) | u32::from(pixel) << 16) >> 3) & CHANNELS
}

/// The pixel for 32 times a spread colour.
#[inline(always)]
fn gather(sum: u32) -> u16 {
    let channels = (sum >> 2) & (CHANNELS << 3);
    (channels | channels >> 16) as u16
}

/// A cell's value, the next to the east, and the two south of them.
#[inline(always)]
fn four(plane: &Plane, position: u32) -> [u32; 4] {
    let rows = plane.as_chunks::<SIDE>().0;
    let [north, south] =
        [position, position.wrapping_add(1 << 8)].map(|at| &rows[at as usize >> 8 & 0xff]);
    let [west, east] = [position, position.wrapping_add(1 << 24)].map(|at| at as usize >> 24);
    [north[west], north[east], south[west], south[east]].map(u32::from)
}

/// From `from`, so many 256ths of the way to `to`, times 256.
#[inline(always)]
fn mix(from: u32, to: u32, share: u32) -> u32 {
    (from << 8).wrapping_add(to.wrapping_sub(from).wrapping_mul(share))
}

#[inline(always)]
fn bilinear_ground(heights: &Plane, position: u32) -> i32 {
    // The two rows are mixed at once, in the halves of a word.
    let [a, b, c, d] = four(heights, position);
    let both = mix(a | c << 16, b | d << 16, position >> 16 & 0xff);
    mix(both & 0xffff, both >> 16, position & 0xff) as i32
}

/// In levels.
fn clearance(land: &Land) -> i32 {
    land.levels_per_cell.floor() * CLEARANCE + 2
}

/// Far off, only high ground is bilinear: it makes the skyline, where flat tops would show.
#[inline(never)]
fn march_far(land: &Land, ray: &Ray, legs: &mut [Leg], column: &mut [u16]) -> End {
    let (heights, clearance) = (land.heights, clearance(land));
    march_unfiltered(land, ray, legs, column, |position, height| {
        let level = i32::from(heights[cell(position)]);
        if level < HIGH_GROUND || (height >> 16) - level > clearance {
            level << 16
        } else {
            bilinear_ground(heights, position.wrapping_sub(HALF_CELL))
        }
    })
}

/// Follows the ray over the bilinear ground, and notes how many rows each step draws.
#[inline(never)]
fn measure_spans(land: &Land, mut position: u32, stride: u32, ray: &mut Ray, spans: &mut [u32]) {
    let (mut height, mut slope, mut rise, bend) = (ray.height, ray.slope, ray.rise, ray.bend);
    let (heights, clearance) = (land.heights, clearance(land));
    for rows in spans {
        position = position.wrapping_add(stride);
        height += slope;
        rise += bend;
        *rows = 0;
        if (height >> 16) - i32::from(heights[cell(position)]) > clearance {
            continue;
        }
        let ground = bilinear_ground(heights, position);
        if height < ground {
            let count = (ground - height) as u32 / (rise as u32 | 1) + 1;
            *rows = count;
            height += rise * count as i32;
            slope += bend * count as i32;
        }
    }
    (ray.height, ray.slope, ray.rise) = (height, slope, rise);
}

/// The bilinear colour at a position, spread.
#[inline(always)]
fn blend(colors: &Plane, ramp: &[u16; 256], position: u32) -> u32 {
    let [a, b, c, d] = four(colors, position).map(|index| spread(ramp[index as usize]));
    let (east, south) = (position >> 19 & 31, position >> 3 & 31);
    let both = (east * south) >> 5;
    let sum = a * (32 + both - east - south) + b * (east - both) + c * (south - both) + d * both;
    ((sum + ROUNDING) >> 5) & CHANNELS
}

/// `below` is the colour of the step before. Returns the rows left.
#[inline(never)]
fn paint_spans(
    colors: &Plane,
    ramp: &[u16; 256],
    [mut position, stride]: [u32; 2],
    spans: &[u32],
    below: &mut u32,
    mut column: &mut [u16],
) -> usize {
    for &rows in spans {
        position = position.wrapping_add(stride);
        if rows == 0 {
            *below = HIDDEN;
            continue;
        }
        let color = blend(colors, ramp, position);
        let (mut sum, last) = (color << 5, core::mem::replace(below, color));
        let span;
        (column, span) = column.split_at_mut(column.len().saturating_sub(rows as usize));
        let Some((top, rest)) = span.split_first_mut() else {
            break;
        };
        *top = gather(sum);
        if rest.is_empty() {
            continue;
        }
        // From the top down, each pixel goes further toward the colour below.
        let change = if last == HIDDEN {
            0
        } else {
            last.wrapping_sub(color)
        };
        sum += ROUNDING;
        if rows <= SHORT_SPAN {
            let change = change.wrapping_mul(32 / rows);
            for pixel in rest {
                sum = sum.wrapping_add(change);
                *pixel = gather(sum);
            }
        } else {
            let (mut share, stride) = (0, (32 << 16) / rows);
            for pixel in rest {
                share += stride;
                *pixel = gather(sum.wrapping_add(change.wrapping_mul(share >> 16)));
            }
        }
    }
    column.len()
}

impl Kernel for Smooth {
    #[inline(never)]
    fn march(land: &Land, ray: &Ray, legs: &mut [Leg], column: &mut [u16]) -> End {
        let (mut ray, filtered_rise) = (*ray, ray.bend * FILTERED_STEPS);
        let (mut filtered, mut rows_left, mut below) = (0, column.len(), HIDDEN);
        let mut spans = [0; MAX_STEPS as usize];
        for leg in legs.iter_mut() {
            if ray.rise > filtered_rise || rows_left == 0 {
                break;
            }
            leg.rows_left = rows_left as u16;
            filtered += 1;
            if leg.doubles {
                ray.stride = ray.stride.map(|part| part * 2);
                (ray.slope, ray.bend) = (ray.slope * 2, ray.bend * 2);
            }
            // Half a cell back, a position's cell is the first of the four around it.
            let [position, stride] = ray.packed();
            let position = position.wrapping_sub(HALF_CELL);
            let spans = &mut spans[..leg.steps.into()];
            measure_spans(land, position, stride, &mut ray, spans);
            rows_left = paint_spans(
                land.colors,
                leg.ramp,
                [position, stride],
                spans,
                &mut below,
                &mut column[..rows_left],
            );
            // A packed position is too coarse to filter by for more than one leg.
            for (part, stride) in ray.position.iter_mut().zip(ray.stride) {
                *part = part.wrapping_add_signed(stride.wrapping_mul(leg.steps.into()));
            }
        }
        let end = march_far(land, &ray, &mut legs[filtered..], &mut column[..rows_left]);
        End {
            legs_begun: filtered + end.legs_begun,
            ..end
        }
    }
}
