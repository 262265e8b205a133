//! Colours a generated world on the device, in one pass.
//!
//! A colour index is a material in the high four bits and its light in the low four. For water the
//! low bits are its depth.

use core::array::from_fn;

use skyridge_renderer::reduced::{Plane, SIDE};

pub(crate) const SUNNY_WATER: u8 = 0;
pub(crate) const SHADED_WATER: u8 = 1;

/// The materials of gentle ground from the shore up, with where each ends, in 256ths of the land's
/// height.
pub(crate) const GENTLE: [(u8, u32); 10] = [
    (2, 7),
    (3, 34),
    (4, 62),
    (5, 90),
    (6, 118),
    (7, 142),
    (8, 162),
    (9, 180),
    (10, 192),
    (11, u32::MAX),
];

/// The same for steep ground.
pub(crate) const STEEP: [(u8, u32); 4] = [(12, 70), (13, 140), (14, 215), (15, u32::MAX)];

/// The light on level ground, of 15.
pub(crate) const LEVEL_LIGHT: i32 = 9;

/// How far a shadow's top falls from one cell to the next, in levels.
const SHADOW_FALL: i32 = 2;

/// Ground that faces toward or away from the sun by more than this is steep.
const STEEPNESS: i32 = 17;

/// The bit for steep ground in a table of light.
const IS_STEEP: u8 = 1 << 7;

/// Room in the table of materials for a height to be jittered.
const JITTER: usize = 4;

/// The memory that a world takes.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(4))]
pub(crate) struct Planes {
    pub heights: Plane,
    pub colors: Plane,
}

impl Planes {
    pub const EMPTY: Self = Self {
        heights: [0; SIDE * SIDE],
        colors: [0; SIDE * SIDE],
    };
}

/// What would otherwise be worked out for each cell. In this order, one register reaches both.
#[repr(C)]
struct Tables {
    /// By how much the ground faces the sun, as a signed byte.
    light: [u8; 256],
    /// By jittered height, for gentle and for steep ground.
    materials: [[u8; 2]; 256 + JITTER],
}

impl Tables {
    #[cold]
    #[inline(never)]
    fn new(sea: u8, peak: u8) -> Self {
        let mut materials = [[0_u8; 2]; 256 + JITTER];
        let per_level = (256 << 8) / u32::from(peak.saturating_sub(sea)).max(1);
        for (steep, bands) in [&GENTLE[..], &STEEP[..]].into_iter().enumerate() {
            let mut band = 0;
            for (level, material) in materials.iter_mut().enumerate() {
                let above_sea = level.saturating_sub(usize::from(sea) + JITTER / 2) as u32;
                while (above_sea * per_level) >> 8 >= bands[band].1 {
                    band += 1;
                }
                material[steep] = bands[band].0 << 4;
            }
        }
        Self {
            materials,
            light: from_fn(|facing| {
                // Full sun is reached slowly, so that sunlit slopes keep their shape.
                let facing = i32::from(facing as i8);
                let light = LEVEL_LIGHT + if facing > 0 { facing / 3 } else { facing / 2 };
                light.clamp(0, 15) as u8
                    | if facing.abs() > STEEPNESS {
                        IS_STEEP
                    } else {
                        0
                    }
            }),
        }
    }
}

/// Fills the colours, lit from the west, and floods the land up to `sea`.
pub(crate) fn shade(planes: &mut Planes, sea: u8, peak: u8) {
    let tables = Tables::new(sea, peak);
    (0..=u8::MAX).fold(0x2545_f491, |noise, row| {
        shade_row(planes, row, &tables, sea.into(), noise)
    });
}

/// All its cells are reached from one address, since a handheld has no registers for more.
#[inline(never)]
fn shade_row(
    Planes { heights, colors }: &mut Planes,
    row: u8,
    tables: &Tables,
    sea: i32,
    mut noise: u32,
) -> u32 {
    let first = usize::from(row) * SIDE;
    let lead_in = heights[first + SIDE - 24..first + SIDE].iter();
    let mut shadow = lead_in.fold(0, |top, &height| i32::from(height).max(top - SHADOW_FALL));
    let (mut west, mut here) = (
        i32::from(heights[first + SIDE - 1]),
        i32::from(heights[first]),
    );
    for cell in first..first + SIDE {
        // The last cell sees the first of the next row, which is near enough to that of its own.
        let east = i32::from(heights[(cell + 1) % heights.len()]);
        shadow -= SHADOW_FALL;
        noise = noise.wrapping_add(noise.rotate_left(7));
        colors[cell] = if here < sea {
            heights[cell] = sea as u8;
            let surface = if shadow > sea {
                SHADED_WATER
            } else {
                SUNNY_WATER
            };
            surface << 4 | (((sea - here) >> 2).min(12) as u8 + (noise >> 30) as u8)
        } else {
            let (eastward, northward) = (
                east - west,
                i32::from(heights[cell.wrapping_sub(SIDE) % heights.len()]) - here,
            );
            let facing = tables.light[usize::from((2 * eastward + northward) as u8)];
            let mut light = facing & 15;
            if shadow > here {
                light -= light >> 2;
            } else {
                shadow = here;
            }
            let level = usize::from(here as u8) + (noise >> (32 - JITTER.ilog2())) as usize;
            tables.materials[level][usize::from(facing / IS_STEEP)] | light
        };
        (west, here) = (here, east);
    }
    noise
}
