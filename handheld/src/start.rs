//! Where a flight begins.

use skyridge_renderer::reduced::{Angle, Fixed, Plane, SIDE};

use crate::scale::Scale;

/// Cells between the samples that stand for the whole land.
const SAMPLE_SPACING: usize = 8;
pub(crate) const SAMPLES: u32 = (SIDE / SAMPLE_SPACING).pow(2) as u32;

#[derive(Clone, Copy, Default)]
pub(crate) struct Start {
    pub place: [Fixed; 2],
    pub altitude: Fixed,
    pub heading: Angle,
}

/// Whether a place lies in the filling round a map that does not wrap, which is `margins` wide.
pub(crate) fn is_beside_map(place: [Fixed; 2], margins: [u8; 2]) -> bool {
    (0..2).any(|axis| {
        let (cell, margin) = (place[axis].floor() as u8, margins[axis]);
        cell < margin || usize::from(cell) >= SIDE - usize::from(margin)
    })
}

impl Start {
    /// Toward the summit, over the lowest approach.
    #[cold]
    #[inline(never)]
    pub fn over(heights: &Plane, scale: Scale, margins: [u8; 2]) -> Self {
        let (summit, ground) = (summit(heights), |place: [Fixed; 2]| {
            scale.ground(heights, place)
        });
        let high = ground(summit);
        let distance = (high.floor() * 3).clamp(56, 112) - 12;
        let mut best = ((true, Fixed::from_bits(i32::MAX)), Self::default());
        for sixteenth in 0..16 {
            let heading = Angle(0).turned(sixteenth * 4096);
            let [east, south] = heading.forward();
            let short_of_summit =
                |cells: i32| [summit[0] - east * cells, summit[1] - south * cells];
            for cells in [distance - 16, distance, distance + 16] {
                let place = short_of_summit(cells);
                let under = ground(place);
                let (mut sum, mut highest) = (under, under);
                for eighths in [-2, 2, 3] {
                    let ground = ground(short_of_summit(cells - cells * eighths / 8));
                    (sum, highest) = (sum + ground, highest.max(ground));
                }
                // The sun is in the west, and the land shows its shape with it to one side.
                let is_flatly_lit = matches!(sixteenth, 4 | 9..=14);
                let cost = (
                    is_beside_map(place, margins),
                    if is_flatly_lit { sum + high } else { sum },
                );
                if cost < best.0 {
                    let altitude = (under + (high - under) / 2).max(highest + Fixed::from_int(9));
                    best = (
                        cost,
                        Self {
                            place,
                            altitude,
                            heading,
                        },
                    );
                }
            }
        }
        best.1
    }
}

#[inline(never)]
fn summit(heights: &Plane) -> [Fixed; 2] {
    let cell = sample_cells()
        .max_by_key(|&cell| heights[cell])
        .unwrap_or(0);
    [cell % SIDE, cell / SIDE].map(|part| Fixed::from_int(part as i32))
}

pub(crate) fn sample_cells() -> impl Iterator<Item = usize> {
    let across = SIDE / SAMPLE_SPACING;
    (0..SAMPLES as usize)
        .map(move |sample| (sample / across * SIDE + sample % across) * SAMPLE_SPACING)
}
