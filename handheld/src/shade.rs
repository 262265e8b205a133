//! Colours a generated world on the device, in one pass.
//!
//! A colour index is a material in the high four bits and its light in the low four. For water the
//! low bits are its depth.

use skyridge_renderer::reduced::{Plane, SIDE};

pub(crate) const SUNNY_WATER: u8 = 0;
pub(crate) const SHADED_WATER: u8 = 1;

/// The materials of gentle ground from the shore up, with where each ends, in 256ths of the land's
/// height.
pub(crate) const GENTLE: [(u8, u32); 10] = [
    (2, 8),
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

/// Steep ground rises by more levels than this over two cells, both axes added.
const STEEPNESS: i32 = 13;

/// Room in the table of materials for a height to be jittered.
const JITTER: usize = 16;

/// Fills `colors`, lit from the west, and floods the land up to `sea`.
#[inline(never)]
pub(crate) fn shade(heights: &mut Plane, colors: &mut Plane, sea: u8, peak: u8) {
    let mut materials = [[0_u8; 256 + JITTER]; 2];
    let per_level = (256 << 8) / u32::from(peak.saturating_sub(sea)).max(1);
    for (table, bands) in materials.iter_mut().zip([&GENTLE[..], &STEEP[..]]) {
        let mut band = 0;
        for (level, material) in table.iter_mut().enumerate() {
            let above_sea = level.saturating_sub(usize::from(sea) + JITTER / 2) as u32;
            while (above_sea * per_level) >> 8 >= bands[band].1 {
                band += 1;
            }
            *material = bands[band].0 << 4;
        }
    }

    let sea = i32::from(sea);
    let mut noise = 0x2545_f491_u32;
    let (heights, colors) = (heights.as_chunks_mut().0, colors.as_chunks_mut::<SIDE>().0);
    for (y, colors) in colors.iter_mut().enumerate() {
        let Ok([north, row, south]) =
            heights.get_disjoint_mut([(y + SIDE - 1) % SIDE, y, (y + 1) % SIDE])
        else {
            unreachable!()
        };
        let (north, row, south): (&[u8; SIDE], &mut [u8; SIDE], &[u8; SIDE]) = (north, row, south);
        let lead_in = row[SIDE - 32..].iter();
        let mut shadow = lead_in.fold(0, |top, &height| i32::from(height).max(top - SHADOW_FALL));
        let (mut west, mut here) = (i32::from(row[SIDE - 1]), i32::from(row[0]));
        for x in 0..SIDE {
            let east = i32::from(row[(x + 1) % SIDE]);
            noise = noise.rotate_left(7).wrapping_mul(5);
            shadow -= SHADOW_FALL;
            colors[x] = if here < sea {
                row[x] = sea as u8;
                let depth = ((sea - here + (noise >> 31) as i32) >> 1).min(15) as u8;
                depth
                    | if shadow > sea {
                        SHADED_WATER
                    } else {
                        SUNNY_WATER
                    } << 4
            } else {
                let (eastward, northward) =
                    (east - west, i32::from(north[x]) - i32::from(south[x]));
                let mut light =
                    LEVEL_LIGHT + ((3 * eastward + northward + (noise >> 30) as i32) >> 2);
                if shadow > here {
                    light -= (shadow - here).min(4);
                } else {
                    shadow = here;
                }
                let steep = eastward.abs() + northward.abs() > STEEPNESS;
                let level = (here as usize & 255) + (noise >> 8) as usize % JITTER;
                materials[usize::from(steep)][level] | light.clamp(0, 15) as u8
            };
            (west, here) = (here, east);
        }
    }
}
