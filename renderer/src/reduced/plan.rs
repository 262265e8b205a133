//! Cuts the way from the eye to the far distance into legs.

use super::kernel::{Leg, MAX_STEPS};
use super::{Detail, FOG_LEVELS, Fixed, FogRamps};

/// Enough for 512 steps of one cell, cut further by fog, doublings and billboards.
const MAX_LEGS: usize = 64;

pub(super) struct Plan<'a> {
    legs: [Leg<'a>; MAX_LEGS],
    count: usize,
    /// One step short of the first sample, in 65,536ths of a cell.
    pub start: i32,
}

/// The depth of fog at a distance in 65,536ths of a cell.
pub(super) fn fog_level(detail: &Detail, distance: i32) -> usize {
    let level = distance as usize >> (16 + detail.far.trailing_zeros() - FOG_LEVELS.ilog2());
    level.min(FOG_LEVELS - 1) | usize::from(detail.fog_stride - 1)
}

impl<'a> Plan<'a> {
    /// A leg begins at each of the `stops`, which are distances in rising order. Each gets the
    /// number of its leg.
    pub fn new<'s>(
        detail: &Detail,
        ramps: &'a FogRamps,
        odometer: Fixed,
        stops: impl Iterator<Item = (i32, &'s mut usize)>,
    ) -> Self {
        let cells = |whole: u16| i32::from(whole) << 16;
        // The last sample at or before a distance, for steps of this length.
        let snap = |distance: i32, step: i32| {
            distance - (distance.wrapping_add(odometer.to_bits()) & (step - 1))
        };
        let last = Leg {
            ramp: &ramps[FOG_LEVELS - 1],
            steps: 0,
            doubles: false,
            rows_left: 0,
        };
        let (mut step, far) = (cells(detail.first_step), cells(detail.far));
        let mut plan = Self {
            legs: [last; MAX_LEGS],
            count: 0,
            start: snap(cells(detail.near), step),
        };
        let fog_band = far / FOG_LEVELS as i32 * i32::from(detail.fog_stride);
        let (mut doublings, mut stops) = (detail.doublings, stops.peekable());
        let mut distance = plan.start;
        while distance < far {
            while let Some((_, leg)) = stops.next_if(|stop| stop.0 <= distance) {
                *leg = plan.count;
            }
            let mut end = far;
            let mut doubles = false;
            while let [at, rest @ ..] = doublings {
                let at = snap(cells(*at), 2 * step);
                if at > distance || doubles {
                    end = end.min(at);
                    break;
                }
                (doublings, doubles, step) = (rest, true, 2 * step);
            }
            end = end.min((distance | (fog_band - 1)) + 1);
            end = stops.peek().map_or(end, |stop| end.min(stop.0));
            let steps = (end - distance + step - 1) >> step.trailing_zeros();
            let steps = steps.clamp(1, MAX_STEPS.into());
            plan.legs[plan.count] = Leg {
                ramp: &ramps[fog_level(detail, distance)],
                steps: steps as u8,
                doubles,
                rows_left: 0,
            };
            plan.count += 1;
            distance += steps * step;
        }
        for (_, leg) in stops {
            *leg = plan.count;
        }
        plan
    }

    /// With the last, which has no steps.
    pub fn legs(&mut self) -> &mut [Leg<'a>] {
        &mut self.legs[..=self.count]
    }

    pub fn steps(&self) -> usize {
        self.legs.iter().map(|leg| usize::from(leg.steps)).sum()
    }
}
