//! What each zoom of a pyramid covers.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::tile::Tile;

const MAX_SAMPLES: usize = 4096;

/// The tiles that exist at one zoom.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Zoom {
    /// The world is 2<sup>zoom</sup> tiles across.
    pub zoom: u8,
    /// The least and greatest `x`.
    pub columns: RangeInclusive<u32>,
    /// The least and greatest `y`, counted from the north.
    pub rows: RangeInclusive<u32>,
    /// How many tiles there are.
    pub count: u64,
    /// The `x` and `y` of a tile that exists, near the middle.
    pub example: [u32; 2],
}

/// Sums up any number of tiles, in one pass and in fixed memory.
#[derive(Default)]
pub(crate) struct Survey(BTreeMap<u8, Level>);

#[derive(Clone, Copy)]
struct Block {
    low: [u32; 2],
    high: [u32; 2],
}

struct Level {
    bounds: Block,
    tiles: u64,
    blocks: u64,
    /// One block in every `stride`. The middle is not known until the last has come.
    samples: Vec<Block>,
    stride: u64,
}

impl Survey {
    /// Counts the square of tiles that has this north-west corner.
    pub fn add(&mut self, corner: Tile, side: u32) {
        let low = [corner.x, corner.y];
        let block = Block {
            low,
            high: low.map(|start| start + (side - 1)),
        };
        let empty = || Level {
            bounds: block,
            tiles: 0,
            blocks: 0,
            samples: Vec::new(),
            stride: 1,
        };
        let level = self.0.entry(corner.zoom).or_insert_with(empty);
        level.bounds.low = [0, 1].map(|axis| level.bounds.low[axis].min(block.low[axis]));
        level.bounds.high = [0, 1].map(|axis| level.bounds.high[axis].max(block.high[axis]));
        level.tiles += u64::from(side).pow(2);
        if level.blocks.is_multiple_of(level.stride) {
            level.samples.push(block);
            if level.samples.len() == MAX_SAMPLES {
                level.samples = level.samples.iter().copied().step_by(2).collect();
                level.stride *= 2;
            }
        }
        level.blocks += 1;
    }

    pub fn zooms(self) -> Vec<Zoom> {
        self.0
            .into_iter()
            .filter_map(|(zoom, level)| level.summary(zoom))
            .collect()
    }
}

impl Level {
    fn summary(&self, zoom: u8) -> Option<Zoom> {
        let Block { low, high } = self.bounds;
        let middle = [0, 1].map(|axis| low[axis].midpoint(high[axis]));
        let nearest = |block: &Block| [0, 1].map(|i| middle[i].clamp(block.low[i], block.high[i]));
        let example = self.samples.iter().map(nearest).min_by_key(|&[x, y]| {
            u64::from(x.abs_diff(middle[0])).pow(2) + u64::from(y.abs_diff(middle[1])).pow(2)
        })?;
        let (columns, rows) = (low[0]..=high[0], low[1]..=high[1]);
        Some(Zoom {
            zoom,
            columns,
            rows,
            count: self.tiles,
            example,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_of_a_large_ring_is_on_its_inner_edge() {
        let radius = |x: u32, y: u32| (f64::from(x) - 200.0).hypot(f64::from(y) - 200.0);
        let mut survey = Survey::default();
        for (x, y) in (0..=400).flat_map(|x| (0..=400).map(move |y| (x, y))) {
            if radius(x, y) >= 50.0 {
                survey.add(Tile { zoom: 9, x, y }, 1);
            }
        }
        assert!(survey.0[&9].samples.len() < MAX_SAMPLES);
        let [x, y] = survey.zooms()[0].example;
        assert!((50.0..55.0).contains(&radius(x, y)), "{x}, {y}");
    }
}
