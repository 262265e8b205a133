//! Where rain runs: each cell drains into one lower neighbour.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::field::{Field, hash};

/// The direction of a cell that has no lower neighbour.
const NOWHERE: u8 = 8;

/// A forest of streams over a field.
pub(super) struct Drainage {
    /// Each cell's receiver; a pit or an outlet is its own.
    receivers: Vec<u32>,
    directions: Vec<u8>,
    /// The cells that drain somewhere, each before its receiver.
    order: Vec<u32>,
    /// How many cells drain through each cell, itself included.
    pub catchments: Vec<f32>,
}

impl Drainage {
    /// Water takes one of the steeper ways down, chosen by `seed`: always taking the steepest of
    /// eight would rule the land with straight lines at multiples of 45 degrees.
    pub fn new(land: &Field, seed: u32) -> Self {
        let lattice = land.lattice;
        let nearness = lattice.distances().map(f32::recip);
        let directions = land.map_neighbourhoods(|index, here, around| {
            let dice = hash(seed, index as u32);
            let (mut best, mut chosen) = (0.0, u32::from(NOWHERE));
            for direction in 0..8 {
                let luck = (6 + (dice >> (4 * direction) & 15)) as i32 as f32;
                let appeal = (here - around[direction]) * nearness[direction] * luck;
                chosen = if appeal > best {
                    direction as u32
                } else {
                    chosen
                };
                best = if appeal > best { appeal } else { best };
            }
            chosen as u8
        });
        let receivers = lattice.fill(|x, y| match directions[y * lattice.width + x] {
            NOWHERE => (y * lattice.width + x) as u32,
            direction => lattice.neighbour(x, y, direction.into()) as u32,
        });

        // A pit counts itself as a donor that never comes, which keeps it out of the order.
        let mut donors = vec![0_u8; receivers.len()];
        for &receiver in &receivers {
            donors[receiver as usize] += 1;
        }
        // Written without branches, which would be mispredicted at every other cell.
        let mut order = vec![0; receivers.len() + 1];
        let mut ready = 0;
        for (cell, &count) in donors.iter().enumerate() {
            order[ready] = cell as u32;
            ready += usize::from(count == 0);
        }
        let mut catchments = vec![1.0; receivers.len()];
        let mut done = 0;
        while done < ready {
            let cell = order[done] as usize;
            let receiver = receivers[cell] as usize;
            catchments[receiver] += catchments[cell];
            donors[receiver] -= 1;
            order[ready] = receiver as u32;
            ready += usize::from(donors[receiver] == 0);
            done += 1;
        }
        order.truncate(ready);
        Self {
            receivers,
            directions,
            order,
            catchments,
        }
    }

    /// Lowers each cell, from the outlets up to the ridges, by a share of its height above its
    /// receiver. `share` gets the cell, its catchment and the distance to its receiver.
    #[inline]
    pub fn lower(self, land: &mut Field, share: impl Fn(usize, f32, f32) -> f32 + Sync) {
        let distances = land.lattice.distances();
        let mut shares = Field {
            lattice: land.lattice,
            values: self.catchments,
        };
        shares.update(|cell, catchment| {
            share(
                cell,
                catchment,
                distances[usize::from(self.directions[cell] & 7)],
            )
        });
        let heights = &mut land.values[..];
        for &cell in self.order.iter().rev() {
            let cell = cell as usize;
            let drop = heights[cell] - heights[self.receivers[cell] as usize];
            heights[cell] -= drop.max(0.0) * shares.values[cell];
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
                catchment: self.catchments[cell],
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

/// The land with every hollow filled until it spills, at a slight slope, toward an outlet.
pub(super) fn flooded(land: &Field, is_outlet: impl Fn(usize) -> bool) -> Field {
    let lattice = land.lattice;
    let (low, high) = land.range();
    let rise = (high - low).max(low.abs()).max(high.abs()) * 2e-6;
    let mut water = land.clone();
    let mut reached: Vec<bool> = (0..land.values.len()).map(is_outlet).collect();
    // Floats that are not negative are ordered as their bits are.
    let key =
        |cell: usize, level: f32| Reverse(u64::from((level - low).to_bits()) << 32 | cell as u64);
    let outlets = (0..reached.len()).filter(|&cell| reached[cell]);
    let mut shore: BinaryHeap<_> = outlets.map(|cell| key(cell, land.values[cell])).collect();
    while let Some(Reverse(entry)) = shore.pop() {
        let cell = entry as u32 as usize;
        let (x, y) = (cell % lattice.width, cell / lattice.width);
        for direction in 0..8 {
            let next = lattice.neighbour(x, y, direction);
            if !std::mem::replace(&mut reached[next], true) {
                let step = rise * (1 + (hash(0, next as u32) & 7)) as f32;
                water.values[next] = water.values[next].max(water.values[cell] + step);
                shore.push(key(next, water.values[next]));
            }
        }
    }
    water
}
