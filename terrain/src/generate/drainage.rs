//! Where rain runs: each cell drains into one lower neighbour.

use super::{
    field::{Field, hash},
    raster::Raster,
    streams::Streams,
};

/// The direction of a cell that has no lower neighbour.
const NOWHERE: u8 = 8;

/// A forest of streams over a field. It keeps its memory from round to round, since fresh pages cost as much as the work.
pub(super) struct Drainage {
    /// Each cell's receiver; a pit or an outlet is its own.
    receivers: Vec<u32>,
    directions: Vec<u8>,
    streams: Streams,
    /// How many cells drain through each cell, itself included.
    pub catchments: Field,
}

impl Drainage {
    /// Room for the streams of a raster, to be traced.
    pub fn new(raster: Raster) -> Self {
        let cells = raster.width * raster.height;
        Self {
            receivers: vec![0; cells],
            directions: Vec::new(),
            streams: Streams::default(),
            catchments: Field {
                raster,
                values: vec![0.0; cells],
            },
        }
    }

    pub fn trace(&mut self, land: &Field, seed: u32) {
        self.choose_directions(land, seed);
        land.raster.find_ends(&self.directions, &mut self.receivers);
        self.streams
            .gather(land.raster, &self.receivers, &mut self.catchments.values);
    }

    /// Water takes one of the steeper ways down, chosen by `seed`: always taking the steepest of
    /// eight would rule the land with straight lines at multiples of 45 degrees.
    fn choose_directions(&mut self, land: &Field, seed: u32) {
        let inverse_distances = land.raster.distances().map(f32::recip);
        let choices = &mut self.catchments;
        choices.combine([&land.values], |_, [height]| height);
        choices.reshape_numbered(|cell, here, around| {
            let random_bits = hash(seed, cell);
            let (mut best, mut chosen) = (0.0, f32::from(NOWHERE));
            for direction in 0..8 {
                let jitter = (6 + (random_bits >> (4 * direction) & 15)) as i32 as f32;
                let descent = (here - around[direction]) * inverse_distances[direction] * jitter;
                chosen = if descent > best {
                    direction as f32
                } else {
                    chosen
                };
                best = if descent > best { descent } else { best };
            }
            chosen
        });
        // Adding 2^23 leaves a whole number in the low bits, which vectorises where a cast does not.
        let byte = |choice: &f32| (choice + 8_388_608.0).to_bits() as u8;
        self.directions.clear();
        self.directions.extend(choices.values.iter().map(byte));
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
        let (spacing, distances) = (land.raster.cell_size.min_element(), land.raster.distances());
        self.catchments.combine(rock, |catchment, rock| {
            softness(rock) * (catchment.min(largest_catchment).sqrt() - 1.0) * spacing
        });
        let (directions, powers) = (&self.directions[..], &self.catchments.values[..]);
        self.streams
            .climb(&self.receivers, &mut land.values, |cell, height, below| {
                let length = distances[usize::from(directions[cell] & 7)];
                height - (height - below).max(0.0) * (powers[cell] / (powers[cell] + length))
            });
    }

    /// Gives each cell a new height, from the outlets up to the ridges.
    pub fn climb(&self, land: &mut Field, new_height: impl Fn(Reach) -> f32 + Sync) {
        let distances = land.raster.distances();
        self.streams
            .climb(&self.receivers, &mut land.values, |cell, height, below| {
                new_height(Reach {
                    cell,
                    height,
                    below,
                    length: distances[usize::from(self.directions[cell] & 7)],
                    catchment: self.catchments.values[cell],
                })
            });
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
