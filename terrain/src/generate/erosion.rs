//! Hydraulic and thermal erosion.

use super::{
    drainage::Drainage,
    field::{Field, hash, local_mean},
    flood::flooded,
};
use crate::{Edges, Heightmap};

/// Valleys are first cut on a grid of about this side, then refined.
const COARSEST_SIDE: usize = 96;

/// On grids up to this many cells, hollows fill and spill over, which joins valleys into rivers.
const MOST_FLOODED_CELLS: usize = 300 * 300;

impl Heightmap {
    /// The map after running water has cut valleys into it and loose rock has slid into them.
    ///
    /// `amount` runs from 0 (no change) to 1 (deeply worn). No point ends up outside the old range.
    #[must_use]
    pub fn eroded(&self, amount: f32) -> Self {
        let mut land = Field::from_map(self);
        erode(&mut land, amount, &|_| ());
        land.to_map(self.offset(), self.scale())
    }

    /// The map after thermal erosion alone, which moves material and loses none: in each pass, some
    /// of what stands steeper than `talus` (rise over run) slides down.
    #[must_use]
    pub fn weathered(&self, talus: f32, passes: u32) -> Self {
        let mut land = Field::from_map(self);
        (0..passes).for_each(|_| slide(&mut land, talus.max(0.0)));
        land.to_map(self.offset(), self.scale())
    }
}

/// Erodes a coarse copy first, and hands each copy's change on to the next finer one.
pub(super) fn erode(land: &mut Field, amount: f32, progress: &dyn Fn(f32)) {
    if amount.is_nan() || amount <= 0.0 {
        return;
    }
    let (low, high) = land.range();
    let mut copies = vec![land.clone()];
    while let Some(last) = copies
        .last()
        .filter(|copy| copy.raster.width.min(copy.raster.height) > COARSEST_SIDE)
    {
        copies.push(last.resampled(last.raster.halved()));
    }
    let mut change: Option<Field> = None;
    let all = copies.iter().map(|copy| copy.values.len()).sum::<usize>();
    let mut done = 0;
    while let Some(mut copy) = copies.pop() {
        *land = match change {
            Some(change) => {
                let mut change = change.resampled(copy.raster);
                change.update(|cell, change| change + copy.values[cell]);
                change
            }
            None => copy.clone(),
        };
        let cells = copy.values.len();
        wear(land, amount.min(1.0), &|share| {
            progress((done as f32 + share * cells as f32) / all as f32)
        });
        done += cells;
        copy.update(|cell, before| land.values[cell] - before);
        change = Some(copy);
    }
    land.update(|_, height| height.clamp(low, high));
}

/// Erosion at the scale of one grid's cells.
fn wear(land: &mut Field, amount: f32, progress: &dyn Fn(f32)) {
    let raster = land.raster;
    let floods = land.values.len() <= MOST_FLOODED_CELLS;
    let (rounds, largest_catchment) = if floods { (10, 400.0) } else { (5, 60.0) };
    // Relative to the land's own slopes, so that erosion looks the same in any units.
    let talus = 1.3 * land.slopes().quantile(0.9);
    let mut drainage = Drainage::new(raster);
    for round in 0..rounds {
        let seed = hash(raster.width as u32, round);
        if floods {
            let sea = land.quantile(0.02);
            let water = flooded(land, |cell| {
                let (x, y) = (cell % raster.width, cell / raster.width);
                let on_rim = x == 0 || y == 0 || x + 1 == raster.width || y + 1 == raster.height;
                land.values[cell] <= sea || (on_rim && raster.edges == Edges::Clip)
            });
            land.update(|cell, height| height + 0.15 * amount * (water.values[cell] - height));
            drainage.trace(&water, seed);
        } else {
            drainage.trace(land, seed);
        }
        drainage.cut(land, largest_catchment, [], |[]| 0.12 * amount);
        land.reshape(|here, around| {
            let hollow = local_mean(here, around) - here;
            here + hollow * amount.sqrt() * if hollow > 0.0 { 0.4 } else { 0.1 }
        });
        slide(land, talus / amount.sqrt());
        progress((round + 1) as f32 / rounds as f32);
    }
}

/// One round of rockfall: what stands steeper than `talus` slides to its neighbours.
pub(super) fn slide(land: &mut Field, talus: f32) {
    let stable = land.raster.distances().map(|distance| distance * talus);
    land.reshape(|here, around| {
        let mut gain = 0.0;
        for direction in 0..8 {
            let step = around[direction] - here;
            gain += (step.abs() - stable[direction]).max(0.0).copysign(step);
        }
        here + gain / 10.0
    });
}
