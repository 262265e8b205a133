//! Cuts the way from the eye to the far distance into legs.

use super::kernel::{Leg, MAX_STEPS};
use super::{Detail, FOG_LEVELS, Fixed, FogRamps};

/// Enough for 512 steps, cut further by doublings and billboards.
const MAX_LEGS: usize = 48;

pub(super) struct Plan<'a> {
    legs: [Leg<'a>; MAX_LEGS],
    count: usize,
}

/// A distance, in 65,536ths of a cell, at which a ray notes how much it has drawn.
#[derive(Clone, Copy, Default)]
pub(super) struct Stop {
    pub depth: i32,
    /// The first leg that lies behind it.
    pub leg: usize,
}

/// The depth of fog at a distance in 65,536ths of a cell.
pub(super) fn fog_level(detail: &Detail, distance: i32) -> usize {
    let level = distance as usize >> (16 + detail.far.trailing_zeros() - FOG_LEVELS.ilog2());
    level.min(FOG_LEVELS - 1) | usize::from(detail.fog_stride - 1)
}

fn cells(whole: u16) -> i32 {
    i32::from(whole) << 16
}

/// The last sample at or before a distance, for steps of this length.
fn snap(distance: i32, step: i32, odometer: Fixed) -> i32 {
    distance - (distance.wrapping_add(odometer.to_bits()) & (step - 1))
}

impl<'a> Plan<'a> {
    pub const EMPTY: Self = Self {
        legs: [Leg {
            ramp: &[0; _],
            steps: 0,
            doubles: false,
            rows_left: 0,
        }; _],
        count: 0,
    };

    /// The distance one step short of the first sample.
    pub fn start(detail: &Detail, odometer: Fixed) -> Fixed {
        Fixed::from_bits(snap(cells(detail.near), cells(detail.first_step), odometer))
    }

    /// Fills an empty plan.
    ///
    /// A leg begins at each of the `stops`, which are distances in rising order, and each gets the
    /// number of its leg. They change no sample.
    #[inline(never)]
    pub fn lay_out(
        &mut self,
        detail: &Detail,
        ramps: &'a FogRamps,
        odometer: Fixed,
        mut stops: &mut [Stop],
    ) {
        let (mut step, far) = (cells(detail.first_step), cells(detail.far));
        let start = Self::start(detail, odometer).to_bits();
        let fog_band = far / FOG_LEVELS as i32 * i32::from(detail.fog_stride);
        let (mut doublings, mut distance) = (detail.doublings, start);
        while distance < far {
            while stops.first().is_some_and(|stop| stop.depth <= distance) {
                stops[0].leg = self.count;
                stops = &mut stops[1..];
            }
            // The step doubles at the first sample past its distance that suits the longer step too.
            let due = |at: u16, step: i32| snap(cells(at) + 2 * step - 1, 2 * step, odometer);
            let doubles = doublings
                .first()
                .is_some_and(|&at| due(at, step) <= distance);
            if doubles {
                (doublings, step) = (&doublings[1..], 2 * step);
            }
            // Fog that thickens where the step doubles waits for it, which saves a leg.
            let fogged = doublings
                .first()
                .map_or(distance, |&at| distance.min(cells(at) - 1));
            let mut end = (fogged | (fog_band - 1)) + 1;
            if let Some(&at) = doublings.first().filter(|&&at| cells(at) <= end) {
                end = due(at, step).min(far);
            }
            end = stops.first().map_or(end, |stop| end.min(stop.depth));
            let steps = (end - distance + step - 1) >> step.trailing_zeros();
            let steps = steps.clamp(1, MAX_STEPS.into());
            self.legs[self.count] = Leg {
                ramp: &ramps[fog_level(detail, fogged)],
                steps: steps as u8,
                doubles,
                rows_left: 0,
            };
            self.count += 1;
            distance += steps * step;
        }
        stops.iter_mut().for_each(|stop| stop.leg = self.count);
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// With the last, which has no steps.
    pub fn legs(&mut self) -> &mut [Leg<'a>] {
        &mut self.legs[..=self.count]
    }

    pub fn steps(&self) -> usize {
        self.legs.iter().map(|leg| usize::from(leg.steps)).sum()
    }
}
