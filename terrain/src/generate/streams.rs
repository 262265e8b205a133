//! The order in which water passes the cells: each comes before the one that it drains into.
//!
//! Bands of rows are ordered apart, each on one thread and within its cache. What is left over, their
//! first and last rows and all that lies downstream of those, is ordered after them.

use super::raster::Raster;
use crate::parallel;

const BAND_ROWS: usize = 64;

#[derive(Default)]
pub(super) struct Streams {
    /// In a band, cells are counted from its first.
    bands: Vec<Vec<u32>>,
    left_over: Vec<u32>,
    band_cells: usize,
}

/// Cells whose water is being passed on. `receivers` count from the whole field's first cell, and the rest from `first`.
struct Flow<'a> {
    first: usize,
    receivers: &'a [u32],
    /// How many cells have yet to pass their water to each.
    donors: &'a mut [u8],
    catchments: &'a mut [f32],
}

impl Flow<'_> {
    /// Orders the springs among some cells, and every cell whose donors have then all been ordered.
    ///
    /// It has no branches, which would be mispredicted at every other cell.
    fn follow(&mut self, cells: impl Iterator<Item = usize>, order: &mut Vec<u32>) {
        let (donors, catchments) = (&mut *self.donors, &mut *self.catchments);
        order.resize(donors.iter().filter(|&&count| count != DONE).count() + 1, 0);
        let (mut ready, mut done) = (0, 0);
        for cell in cells {
            order[ready] = cell as u32;
            ready += usize::from(donors[cell] == 0);
        }
        while done < ready {
            let cell = order[done] as usize;
            let receiver = self.receivers[cell] as usize - self.first;
            catchments[receiver] += catchments[cell];
            donors[cell] = DONE;
            donors[receiver] -= 1;
            order[ready] = receiver as u32;
            ready += usize::from(donors[receiver] == 0);
            done += 1;
        }
        order.truncate(ready);
    }
}

/// The donors of a cell that has been ordered.
const DONE: u8 = u8::MAX;

impl Streams {
    /// Orders the cells, and counts those that drain through each, itself included.
    ///
    /// A pit is its own receiver: as a donor that never comes, it keeps itself out of the order.
    #[inline(never)]
    pub fn gather(&mut self, raster: Raster, receivers: &[u32], catchments: &mut [f32]) {
        let (width, length) = (raster.width, BAND_ROWS * raster.width);
        let rim = move |cells: usize| (0..width).chain((cells - width).max(width)..cells);
        self.band_cells = length;
        self.bands
            .resize(receivers.len().div_ceil(length), Vec::new());

        let mut donors = vec![0; receivers.len()];
        let flows = (donors.chunks_mut(length).zip(catchments.chunks_mut(length)))
            .zip((0..).step_by(length))
            .map(|((donors, catchments), first)| Flow {
                first,
                receivers: &receivers[first..][..donors.len()],
                donors,
                catchments,
            });
        parallel::each(flows.zip(&mut self.bands), |(flow, order)| {
            let cells = flow.receivers.len();
            flow.catchments.fill(1.0);
            for &receiver in flow.receivers {
                if let Some(count) = flow
                    .donors
                    .get_mut((receiver as usize).wrapping_sub(flow.first))
                {
                    *count += 1;
                }
            }
            // One donor too many holds the rim back.
            rim(cells).for_each(|cell| flow.donors[cell] += 1);
            flow.follow(0..cells, order);
            rim(cells).for_each(|cell| flow.donors[cell] -= 1);
        });

        let rims = (0..receivers.len()).step_by(length).flat_map(|first| {
            let band = first..receivers.len().min(first + length);
            rim(band.len()).map(move |cell| (first + cell, band.clone()))
        });
        for (cell, band) in rims.clone() {
            let receiver = receivers[cell] as usize;
            donors[receiver] += u8::from(!band.contains(&receiver));
        }
        let mut flow = Flow {
            first: 0,
            receivers,
            donors: &mut donors,
            catchments,
        };
        flow.follow(rims.map(|(cell, _)| cell), &mut self.left_over);
    }

    /// Gives each cell that drains a new height, from the outlets up to the ridges.
    ///
    /// `new_height` gets the cell, its height, and its receiver's new one.
    pub fn climb(
        &self,
        receivers: &[u32],
        heights: &mut [f32],
        new_height: impl Fn(usize, f32, f32) -> f32 + Sync,
    ) {
        let climb = |first: usize, order: &[u32], heights: &mut [f32]| {
            for cell in order.iter().rev().map(|&cell| cell as usize) {
                let below = heights[receivers[first + cell] as usize - first];
                heights[cell] = new_height(first + cell, heights[cell], below);
            }
        };
        climb(0, &self.left_over, heights);
        parallel::in_runs(heights, self.band_cells, &|first, heights| {
            climb(first, &self.bands[first / self.band_cells], heights);
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Edges, generate::field::hash};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn catchments_and_climbs_are_those_of_walking_down_from_each_cell(
            width in 1_usize..7,
            height in prop_oneof![1_usize..200, 63_usize..67],
            wraps: bool,
            tilt in 0_u32..40,
            seed: u32,
        ) {
            let edges = if wraps { Edges::Wrap } else { Edges::Clip };
            let raster = Raster { width, height, edges, ..Raster::square(1, 1.0) };
            let cells = 0..width * height;
            // A tilt makes streams that cross several bands.
            let altitude = |&cell: &usize| hash(seed, cell as u32) % 50 + tilt * (cell / width) as u32;
            let lowest = |cell| [cell].into_iter().chain(raster.neighbours(cell)).min_by_key(altitude);
            let receivers: Vec<u32> = cells.clone().filter_map(lowest).map(|cell| cell as u32).collect();

            let (mut areas, mut lengths) = (vec![0.0; cells.len()], vec![0.0; cells.len()]);
            for spring in cells.clone() {
                let next = |&cell: &usize| Some(receivers[cell] as usize).filter(|&next| next != cell);
                for cell in std::iter::successors(Some(spring), next) {
                    areas[cell] += 1.0;
                    lengths[spring] += 1.0;
                }
            }
            let (mut streams, mut catchments) = (Streams::default(), vec![0.0; cells.len()]);
            streams.gather(raster, &receivers, &mut catchments);
            prop_assert_eq!(catchments, areas);
            let mut heights = vec![1.0; cells.len()];
            streams.climb(&receivers, &mut heights, |_, _, below| below + 1.0);
            prop_assert_eq!(heights, lengths);
        }
    }
}
