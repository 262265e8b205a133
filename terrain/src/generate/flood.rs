//! Fills a field's hollows, from the outlets upward.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::field::{Field, hash};

/// The land with every hollow filled until it spills, at a slight slope, toward an outlet.
#[inline(never)]
pub(super) fn flooded(land: &Field, is_outlet: impl Fn(usize) -> bool) -> Field {
    let (low, high) = land.range();
    let rise = (high - low).max(low.abs()).max(high.abs()) * 2e-6;
    let mut water = land.clone();
    let mut reached: Vec<bool> = (0..land.values.len()).map(is_outlet).collect();
    let mut shore = Shore::new(reached.len(), high - low);
    for cell in (0..reached.len()).filter(|&cell| reached[cell]) {
        shore.push(cell, land.values[cell] - low);
    }
    while spread(&mut shore, &mut water, &mut reached, [low, rise]).is_some() {}
    water
}

/// Floods the neighbours of the shore's next cells, if it has so many.
///
/// A browser optimises a function only for its later calls, so the work comes in parts.
#[inline(never)]
fn spread(
    shore: &mut Shore,
    water: &mut Field,
    reached: &mut [bool],
    [low, rise]: [f32; 2],
) -> Option<()> {
    for _ in 0..1024 {
        let cell = shore.pop()?;
        // Without a branch for each neighbour, since no processor can guess which are new.
        let (mut new, mut count) = ([0; 8], 0);
        for next in water.raster.neighbours(cell) {
            new[count % 8] = next;
            count += usize::from(!std::mem::replace(&mut reached[next], true));
        }
        for &next in &new[..count] {
            let step = rise * (1 + (hash(0, next as u32) & 7)) as f32;
            water.values[next] = water.values[next].max(water.values[cell] + step);
            shore.push(next, water.values[next] - low);
        }
    }
    Some(())
}

/// Gives out cells from the lowest up. They wait unsorted on shelves by height, so the heap stays tiny.
struct Shore {
    /// The cells of the shelves that have been opened: the bits of a height, then the cell.
    open: BinaryHeap<Reverse<u64>>,
    opened: usize,
    shelves_per_height: f32,
    /// Each shelf's last cell.
    shelves: Vec<u32>,
    /// For each waiting cell, its height and the cell that came to its shelf before it.
    waiting: Vec<(f32, u32)>,
}

impl Shore {
    const NO_CELL: u32 = u32::MAX;

    fn new(cells: usize, highest: f32) -> Self {
        Self {
            open: BinaryHeap::new(),
            opened: 0,
            shelves_per_height: cells as f32 / highest,
            shelves: vec![Self::NO_CELL; cells],
            waiting: vec![(0.0, Self::NO_CELL); cells],
        }
    }

    /// Each cell comes once, and heights are not negative.
    fn push(&mut self, cell: usize, height: f32) {
        let shelf =
            ((height * self.shelves_per_height) as u32 as usize).min(self.shelves.len() - 1);
        if shelf < self.opened {
            self.put_out(cell as u32, height);
        } else {
            self.waiting[cell] = (height, self.shelves[shelf]);
            self.shelves[shelf] = cell as u32;
        }
    }

    fn put_out(&mut self, cell: u32, height: f32) {
        // Floats that are not negative are ordered as their bits are.
        self.open
            .push(Reverse(u64::from(height.to_bits()) << 32 | u64::from(cell)));
    }

    fn pop(&mut self) -> Option<usize> {
        while self.open.is_empty() {
            let mut cell = *self.shelves.get(self.opened)?;
            self.opened += 1;
            while cell != Self::NO_CELL {
                let (height, before) = self.waiting[cell as usize];
                self.put_out(cell, height);
                cell = before;
            }
        }
        self.open.pop().map(|Reverse(entry)| entry as u32 as usize)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        /// Heights may also pass the highest, or lie below a cell that has been given out.
        #[test]
        fn the_shore_always_gives_its_lowest_cell(
            turns in prop::collection::vec((0_u8..40, any::<bool>()), 1..200),
            highest in prop_oneof![Just(0.0), 1_f32..50.0],
        ) {
            let (mut shore, mut sorted) = (Shore::new(turns.len(), highest), std::collections::BTreeSet::new());
            for (cell, &(height, takes)) in turns.iter().enumerate() {
                shore.push(cell, height.into());
                sorted.insert((height, cell));
                if takes {
                    prop_assert_eq!(shore.pop(), sorted.pop_first().map(|lowest| lowest.1));
                }
            }
            prop_assert!(std::iter::from_fn(|| shore.pop()).eq(sorted.iter().map(|entry| entry.1)));
        }
    }
}
