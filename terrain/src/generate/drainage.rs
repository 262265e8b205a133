//! Where rain runs: each cell drains into one lower neighbour.

use super::{
    field::{Field, hash},
    lattice::Lattice,
};

/// The direction of a cell that has no lower neighbour.
const NOWHERE: u8 = 8;

/// The streams of so many cells are followed before the next, while they are in the cache.
const CELLS_AT_ONCE: usize = 1 << 14;

/// A forest of streams over a field. It keeps its memory from round to round, since fresh pages cost as much as the work.
pub(super) struct Drainage {
    /// Each cell's receiver; a pit or an outlet is its own.
    receivers: Vec<u32>,
    directions: Vec<u8>,
    /// The cells that drain somewhere, each before its receiver.
    order: Vec<u32>,
    /// How many cells drain through each cell, itself included.
    pub catchments: Field,
}

impl Drainage {
    /// Room for the streams of a lattice, to be traced.
    pub fn new(lattice: Lattice) -> Self {
        let cells = lattice.width * lattice.height;
        Self {
            receivers: vec![0; cells],
            directions: Vec::new(),
            order: vec![0; cells + 1],
            catchments: Field {
                lattice,
                values: vec![0.0; cells],
            },
        }
    }

    pub fn trace(&mut self, land: &Field, seed: u32) {
        self.choose_directions(land, seed);
        land.lattice
            .find_ends(&self.directions, &mut self.receivers);
        self.gather();
    }

    /// Water takes one of the steeper ways down, chosen by `seed`: always taking the steepest of
    /// eight would rule the land with straight lines at multiples of 45 degrees.
    fn choose_directions(&mut self, land: &Field, seed: u32) {
        let (nearness, choices) = (
            land.lattice.distances().map(f32::recip),
            &mut self.catchments,
        );
        choices.combine([&land.values], |_, [height]| height);
        choices.reshape_numbered(|cell, here, around| {
            let dice = hash(seed, cell);
            let (mut best, mut chosen) = (0.0, f32::from(NOWHERE));
            for direction in 0..8 {
                let luck = (6 + (dice >> (4 * direction) & 15)) as i32 as f32;
                let appeal = (here - around[direction]) * nearness[direction] * luck;
                chosen = if appeal > best {
                    direction as f32
                } else {
                    chosen
                };
                best = if appeal > best { appeal } else { best };
            }
            chosen
        });
        // Adding 2^23 leaves a whole number in the low bits, which vectorises where a cast does not.
        let byte = |choice: &f32| (choice + 8_388_608.0).to_bits() as u8;
        self.directions.clear();
        self.directions.extend(choices.values.iter().map(byte));
    }

    /// Follows the streams down from their springs, for their order and their catchments.
    fn gather(&mut self) {
        let receivers = &self.receivers[..];
        // A pit counts itself as a donor that never comes, which keeps it out of the order.
        let mut donors = vec![0_u8; receivers.len()];
        for &receiver in receivers {
            donors[receiver as usize] += 1;
        }
        self.catchments.update(|_, _| 1.0);
        self.order.resize(donors.len() + 1, 0);
        let (order, catchments) = (&mut self.order[..], &mut self.catchments.values[..]);
        // Written without branches, which would be mispredicted at every other cell.
        let (mut ready, mut done) = (0, 0);
        for first in (0..donors.len()).step_by(CELLS_AT_ONCE) {
            for (cell, &count) in (first..).zip(donors[first..].iter().take(CELLS_AT_ONCE)) {
                order[ready] = cell as u32;
                ready += usize::from(count == 0);
            }
            while done < ready {
                let cell = order[done] as usize;
                let receiver = receivers[cell] as usize;
                catchments[receiver] += catchments[cell];
                // It is left with its last donor, so that it is never taken for a spring.
                let is_complete = donors[receiver] == 1;
                donors[receiver] -= u8::from(!is_complete);
                order[ready] = receiver as u32;
                ready += usize::from(is_complete);
                done += 1;
            }
        }
        self.order.truncate(ready);
    }

    /// One round of the stream power law: a stream cuts by its slope and the square root of its
    /// catchment. Solved implicitly, so that it never cuts below the cell that it runs into.
    ///
    /// `softness` gets a cell of the `rock` layers. The streams must be traced anew afterwards.
    pub fn cut<const N: usize>(
        &mut self,
        land: &mut Field,
        largest_catchment: f32,
        rock: [&[f32]; N],
        softness: impl Fn([f32; N]) -> f32 + Sync,
    ) {
        let (spacing, distances) = (
            land.lattice.cell_size.min_element(),
            land.lattice.distances(),
        );
        self.catchments.combine(rock, |catchment, rock| {
            softness(rock) * (catchment.min(largest_catchment).sqrt() - 1.0) * spacing
        });
        let (heights, powers) = (&mut land.values[..], &self.catchments.values[..]);
        for &cell in self.order.iter().rev() {
            let cell = cell as usize;
            let length = distances[usize::from(self.directions[cell] & 7)];
            let drop = heights[cell] - heights[self.receivers[cell] as usize];
            heights[cell] -= drop.max(0.0) * (powers[cell] / (powers[cell] + length));
        }
    }

    /// Gives each cell a new height, from the outlets up to the ridges.
    #[inline]
    pub fn climb(&self, land: &mut Field, new_height: impl Fn(Reach) -> f32) {
        let distances = land.lattice.distances();
        for &cell in self.order.iter().rev() {
            let cell = cell as usize;
            land.values[cell] = new_height(Reach {
                cell,
                height: land.values[cell],
                below: land.values[self.receivers[cell] as usize],
                length: distances[usize::from(self.directions[cell] & 7)],
                catchment: self.catchments.values[cell],
            });
        }
    }
}

/// The stretch of a stream from one cell to its receiver.
pub(super) struct Reach {
    pub cell: usize,
    pub height: f32,
    /// The receiver's new height.
    pub below: f32,
    pub length: f32,
    pub catchment: f32,
}
