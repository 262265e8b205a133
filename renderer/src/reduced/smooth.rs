//! A kernel for processors that multiply quickly.

use super::kernel::{CEILING, End, Kernel, Leg, Ray};
use super::{Land, SIDE};

/// Where [`spread`] puts red, green and blue. Each has room above it to be multiplied by 32.
const CHANNELS: u32 = 0x03e0_fc1f;

/// A half in each channel, after that multiplication.
const ROUNDING: u32 = 0x0020_0401 * 16;

/// After so many doublings of the step, a cell is about a pixel wide and filtering it is wasted.
const FILTERED_DOUBLINGS: u32 = 2;

/// A ray this many cells above one sample is taken to clear the three beside it.
const CLEAR_MARGIN: i32 = 3;

/// Near the eye, heights and colours are bilinear, and a span blends into the one below it.
///
/// Its pixels must be RGB565 with their bytes exchanged.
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

#[inline(always)]
fn cell([x, y]: [u32; 2]) -> usize {
    (y >> 24) as usize * SIDE + (x >> 24) as usize
}

#[inline(always)]
fn step(ray: &mut Ray) {
    ray.position[0] = ray.position[0].wrapping_add_signed(ray.stride[0]);
    ray.position[1] = ray.position[1].wrapping_add_signed(ray.stride[1]);
    ray.height += ray.slope;
    ray.rise += ray.bend;
}

/// The ray's position is half a cell short on both axes here, so its cell is the first of the four
/// around it. `below` is the colour of the last step, if that drew. Returns the rows left.
#[inline(never)]
fn filtered(
    land: &Land,
    moving: &mut Ray,
    leg: &Leg,
    below: &mut Option<u32>,
    column: &mut [u16],
) -> usize {
    let (mut ray, mut last, mut rows_left) = (*moving, *below, column.len());
    let (heights, colors, ramp) = (land.heights, land.colors, leg.ramp);
    let margin = land.levels_per_cell.to_bits() * CLEAR_MARGIN;
    for _ in 0..leg.steps {
        step(&mut ray);
        let from = last.take();
        let north_west = cell(ray.position);
        if ray.height - margin >= i32::from(heights[north_west]) << 16 {
            continue;
        }
        let north_east = north_west & 0xff00 | (north_west + 1) & 0xff;
        let [south_west, south_east] = [north_west, north_east].map(|cell| (cell + SIDE) & 0xffff);
        let [east, south] = ray.position.map(|part| (part >> 16 & 0xff) as i32);
        let across = |left: usize, right: usize| {
            let left = i32::from(heights[left]);
            (left << 8) + (i32::from(heights[right]) - left) * east
        };
        let northern = across(north_west, north_east);
        let ground = (northern << 8) + (across(south_west, south_east) - northern) * south;
        if ray.height >= ground {
            continue;
        }

        let both = ((east * south) >> 11) as u32;
        let (east, south) = (east as u32 >> 3, south as u32 >> 3);
        let color = |cell: usize| spread(ramp[usize::from(colors[cell])]);
        let sum = (color(north_west).wrapping_mul((32 + both).wrapping_sub(east + south)))
            .wrapping_add(color(north_east) * (east - both))
            .wrapping_add(color(south_west) * (south - both))
            .wrapping_add(color(south_east) * both + ROUNDING);
        let to = (sum >> 5) & CHANNELS;
        last = Some(to);

        let rows =
            ((ground - ray.height - 1) as u32 / (ray.rise as u32).max(1) + 1).min(rows_left as u32);
        ray.height += ray.rise * rows as i32;
        ray.slope += ray.bend * rows as i32;
        let span = &mut column[rows_left - rows as usize..rows_left];
        rows_left -= rows as usize;
        if let [pixel] = span {
            *pixel = gather(sum);
        } else if let Some(stride) = (32_u32 << 8).checked_div(rows) {
            // Each pixel goes a few 32nds further from this colour to the last.
            let change = from.unwrap_or(to).wrapping_sub(to);
            let start = (to << 5) + ROUNDING;
            let mut share = 0;
            for pixel in span {
                *pixel = gather(start.wrapping_add(change.wrapping_mul(share >> 8)));
                share += stride;
            }
        }
    }
    (*moving, *below) = (ray, last);
    rows_left
}

/// Returns the rows left.
#[inline(never)]
fn nearest(land: &Land, moving: &mut Ray, leg: &Leg, column: &mut [u16]) -> usize {
    let (mut ray, mut pixels) = (*moving, column.iter_mut());
    let (heights, colors, ramp) = (land.heights, land.colors, leg.ramp);
    for _ in 0..leg.steps {
        step(&mut ray);
        let cell = cell(ray.position);
        let ground = i32::from(heights[cell]) << 16;
        while ray.height < ground {
            let Some(pixel) = pixels.next_back() else {
                return 0;
            };
            *pixel = ramp[usize::from(colors[cell])];
            ray.height += ray.rise;
            ray.slope += ray.bend;
        }
    }
    *moving = ray;
    pixels.len()
}

impl Kernel for Smooth {
    fn march(land: &Land, ray: &Ray, legs: &mut [Leg], column: &mut [u16]) -> End {
        const HALF_CELL: u32 = 1 << 23;
        let mut ray = *ray;
        ray.position = ray.position.map(|part| part.wrapping_sub(HALF_CELL));
        let (mut legs_begun, mut rows_left) = (0, column.len());
        let (mut doublings, mut below) = (0, None);
        for leg in legs {
            leg.rows_left = rows_left as u16;
            legs_begun += 1;
            if rows_left == 0 || ray.height >= CEILING && ray.slope >= 0 {
                break;
            }
            if leg.doubles {
                ray.stride = ray.stride.map(|part| part * 2);
                (ray.slope, ray.bend) = (ray.slope * 2, ray.bend * 2);
                if doublings == FILTERED_DOUBLINGS {
                    ray.position = ray.position.map(|part| part.wrapping_add(HALF_CELL));
                }
                doublings += 1;
            }
            let column = &mut column[..rows_left];
            rows_left = if doublings <= FILTERED_DOUBLINGS {
                filtered(land, &mut ray, leg, &mut below, column)
            } else {
                nearest(land, &mut ray, leg, column)
            };
        }
        End {
            legs_begun,
            rows_left,
        }
    }
}
