//! Diamond-square without its last level, which is three quarters of the map, and is made row by row when it is read.

use std::ops::RangeInclusive;

use crate::diamond_square::{COARSE_SIDE, Noise, WEIGHT_BITS, lay_coarse_lattice, refine};

/// Every other sample of every other row of a [`diamond_square`](crate::diamond_square) map.
pub(super) struct Lattice {
    side: usize,
    samples: Vec<u16>,
    /// The noise at the start of each row of the squares' centres, and then of each of the map's rows.
    noise: Vec<Noise>,
    /// Of the centres, and of the midpoints of the squares' sides.
    amplitudes: [i32; 2],
}

impl Lattice {
    /// A smaller map has no such last level.
    pub const SMALLEST_MAP: usize = 2 * COARSE_SIDE;

    pub fn new(map_side: usize, seed: u32, roughness: u8) -> Self {
        let (side, mut noise) = (map_side / 2, Noise::new(seed, roughness));
        let mut samples = vec![0; side * side];
        let spacing = lay_coarse_lattice(&mut samples, side, &mut noise);
        refine(&mut samples, side, spacing, 1, &mut noise);
        let amplitudes = [noise.shrink(), noise.shrink()];
        Self {
            side,
            samples,
            noise: every_nth(noise, side).take(3 * side).collect(),
            amplitudes,
        }
    }

    pub fn map_side(&self) -> usize {
        2 * self.side
    }

    fn row(&self, row: usize) -> &[u16] {
        &self.samples[row % self.side * self.side..][..self.side]
    }

    fn centres(&self, row: usize, centres: &mut [u16]) {
        let (above, below) = (self.row(row), self.row(row + 1));
        let mut noise = self.noise[row % self.side];
        let pair = |x: usize| i32::from(above[x]) + i32::from(below[x]);
        let mut left = pair(0);
        for (x, centre) in centres.iter_mut().enumerate() {
            let right = pair((x + 1) & (self.side - 1));
            *centre = noise.displace((left + right) << (WEIGHT_BITS - 2), self.amplitudes[0]);
            left = right;
        }
    }

    /// The map's rows, two at a time from row `2 * first` on, and round the seam without end.
    pub fn row_pairs(&self, first: usize) -> RowPairs<'_> {
        let mut centres = [vec![0; self.side], vec![0; self.side]];
        self.centres(first + self.side - 1, &mut centres[1]);
        RowPairs {
            lattice: self,
            next: first,
            centres,
        }
    }

    /// For some of the map's rows, bounds on the samples of each block of columns. Any four columns in a row share a block.
    pub fn bounds(&self, rows: RangeInclusive<usize>) -> Vec<(i32, i32)> {
        const BLOCK: usize = 16;
        let (mut lows, mut highs) = (vec![u16::MAX; self.side], vec![0; self.side]);
        // A midpoint depends on centres, which depend on the next row of the lattice either way.
        for row in rows.start() / 2 + self.side - 1..=rows.end() / 2 + self.side + 1 {
            for ((low, high), &sample) in lows.iter_mut().zip(&mut highs).zip(self.row(row)) {
                (*low, *high) = (sample.min(*low), sample.max(*high));
            }
        }
        // A displacement is up to its amplitude, and is rounded.
        let margin = ((self.amplitudes[0] + self.amplitudes[1]) >> WEIGHT_BITS) + 2;
        let block = |first: usize| {
            let columns = (first..first + BLOCK + 4).map(|x| x & (self.side - 1));
            columns.fold((i32::MAX, i32::MIN), |(low, high), x| {
                (
                    low.min(i32::from(lows[x]) - margin),
                    high.max(i32::from(highs[x]) + margin),
                )
            })
        };
        (0..self.side).step_by(BLOCK).map(block).collect()
    }
}

pub(super) struct RowPairs<'a> {
    lattice: &'a Lattice,
    next: usize,
    /// The last two rows of them.
    centres: [Vec<u16>; 2],
}

impl RowPairs<'_> {
    pub fn read(&mut self, [even, odd]: &mut [Vec<u16>; 2]) {
        let (lattice, side) = (self.lattice, self.lattice.side);
        let row = self.next % side;
        self.next += 1;
        self.centres.swap(0, 1);
        lattice.centres(row, &mut self.centres[1]);

        let (north, south) = (&self.centres[0][..side], &self.centres[1][..side]);
        let (here, below) = (lattice.row(row), lattice.row(row + 1));
        let mut noise = [0, 1].map(|offset| lattice.noise[side + 2 * row + offset]);
        let mean = |four: [u16; 4]| four.map(i32::from).iter().sum::<i32>() << (WEIGHT_BITS - 2);
        let (even, odd) = (
            &mut even.as_chunks_mut().0[..side],
            &mut odd.as_chunks_mut().0[..side],
        );
        // Both rows at once, so that the processor overlaps their random numbers.
        for x in 0..side {
            let (west, east) = (x.wrapping_sub(1) & (side - 1), (x + 1) & (side - 1));
            let across = mean([here[x], here[east], north[x], south[x]]);
            let down = mean([south[west], south[x], here[x], below[x]]);
            even[x] = [here[x], noise[0].displace(across, lattice.amplitudes[1])];
            odd[x] = [noise[1].displace(down, lattice.amplitudes[1]), south[x]];
        }
    }
}

/// The noise now, and after every `draws` more. Xorshift is linear in its bits, so each bit's fate is found once.
fn every_nth(noise: Noise, draws: usize) -> impl Iterator<Item = Noise> {
    let with_state = move |state| {
        let mut noise = noise;
        noise.state = state;
        noise
    };
    let fates: [u32; 32] = std::array::from_fn(|bit| {
        let mut noise = with_state(1 << bit);
        (0..draws).fold(0, |_, _| noise.next())
    });
    let jump = move |state: &u32| {
        let set = (0..32).filter(|bit| state >> bit & 1 == 1);
        Some(set.fold(0, |next, bit| next ^ fates[bit]))
    };
    std::iter::successors(Some(noise.state), jump).map(with_state)
}
