//! Diamond-square at a size that is not a power of two.
//!
//! The samples are those that [`Field`](super::field::Field) would resample and stretch, but only a few rows are ever floats.

use std::ops::Range;

use super::picture_range::{STEP, TOP};
use super::{field::taps, lattice::Lattice, raster::Raster};
use crate::{Edges, Heightmap, parallel};

/// Rows that one job makes.
const BAND: usize = 64;

/// The lowest and the highest of some values.
type Extremes = (f32, f32);
const NO_VALUES: Extremes = (f32::MAX, f32::MIN);

fn union(a: Extremes, b: Extremes) -> Extremes {
    (a.0.min(b.0), a.1.max(b.1))
}

struct Resampler<'a> {
    lattice: &'a Lattice,
    /// The same for columns and rows.
    taps: Vec<[(usize, f32); 4]>,
}

/// The lattice's map with `side` cells a side, stretched to the range of a picture.
pub(super) fn resampled(lattice: &Lattice, side: usize) -> Heightmap {
    let from = lattice.map_side();
    let taps = taps(Raster::square(from, 1.0), from, side);
    let resampler = Resampler { lattice, taps };
    let (low, high) = resampler.extremes();
    let gain = if high > low { TOP / (high - low) } else { 0.0 };
    let mut samples = vec![0; side * side];
    parallel::in_runs(&mut samples, BAND * side, &|first, band| {
        let mut rows = band.chunks_mut(side);
        resampler.for_rows(resampler.band(first / side / BAND), &mut |values| {
            let row = rows.next().expect("the band has each of its rows");
            for (sample, value) in row.iter_mut().zip(values) {
                *sample = ((value - low) * gain / STEP + 0.5) as u16;
            }
        });
    });
    Heightmap::new(side as u32, side as u32, samples)
        .expect("the size has been checked")
        .with_edges(Edges::Wrap)
}

impl Resampler<'_> {
    fn band(&self, number: usize) -> Range<usize> {
        number * BAND..self.taps.len().min((number + 1) * BAND)
    }

    /// The first of the four source rows that a row takes. It counts from one map earlier, so that it never falls at the seam.
    fn first_source(&self, row: usize) -> usize {
        let (first, from) = (self.taps[row][0].0, self.lattice.map_side());
        let has_wrapped = row < self.taps.len() / 2 && first >= from - 2;
        if has_wrapped { first } else { first + from }
    }

    fn for_rows(&self, rows: Range<usize>, take: &mut dyn FnMut(&[f32])) {
        let (from, side) = (self.lattice.map_side(), self.taps.len());
        let mut next = self.first_source(rows.start) & !1;
        let mut source = self.lattice.row_pairs(next / 2);
        let mut pair = [vec![0; from], vec![0; from]];
        // With three more from across the seam, so that four neighbours are one slice.
        let (mut altitudes, mut values) = (vec![0.0; from + 3], vec![0.0; side]);
        // A ring of the last source rows, each resampled along its length.
        let mut widened: [_; 6] = std::array::from_fn(|_| vec![0.0; side]);
        let columns: Vec<_> = (self.taps.iter())
            .map(|taps| (taps[0].0 as u32, taps.map(|tap| tap.1)))
            .collect();
        for row in rows {
            let first = self.first_source(row);
            while next < first + 4 {
                source.read(&mut pair);
                for samples in &pair {
                    for (altitude, &sample) in altitudes.iter_mut().zip(samples) {
                        *altitude = STEP * f32::from(sample);
                    }
                    altitudes.copy_within(..3, from);
                    for (value, &(first, weights)) in widened[next % 6].iter_mut().zip(&columns) {
                        let four = altitudes[first as usize..].first_chunk();
                        *value = spline(*four.expect("the row has room"), weights);
                    }
                    next += 1;
                }
            }
            let [a, b, c, d] = [0, 1, 2, 3].map(|tap| &widened[(first + tap) % 6][..side]);
            let weights = columns[row].1;
            for (x, value) in values[..side].iter_mut().enumerate() {
                *value = spline([a[x], b[x], c[x], d[x]], weights);
            }
            take(&values);
        }
    }

    /// What a band's values cannot pass, from the lattice alone.
    fn bounds(&self, band: usize) -> Extremes {
        /// The negative weights of a bicubic Catmull-Rom spline add up to 9/32 at most. The rest is for rounding.
        const OVERSHOOT: f32 = 0.3;
        let rows = self.band(band);
        let sources = self.first_source(rows.start)..=self.first_source(rows.end - 1) + 3;
        let blocks = self.lattice.bounds(sources).into_iter().map(|(low, high)| {
            let overshoot = OVERSHOOT * (high - low) as f32;
            (
                (low as f32 - overshoot) * STEP,
                (high as f32 + overshoot) * STEP,
            )
        });
        blocks.fold(NO_VALUES, union)
    }

    fn extremes_in(&self, bands: impl Iterator<Item = usize>) -> Extremes {
        let mut found: Vec<_> = bands.map(|band| (band, NO_VALUES)).collect();
        parallel::each(found.iter_mut(), |(band, extremes)| {
            self.for_rows(self.band(*band), &mut |values| {
                let each = values.iter().map(|&value| (value, value));
                *extremes = each.fold(*extremes, union);
            });
        });
        found.iter().map(|found| found.1).fold(NO_VALUES, union)
    }

    /// Of the whole map. Only the few bands that may hold them are made for it.
    fn extremes(&self) -> Extremes {
        let bands = 0..self.taps.len().div_ceil(BAND);
        let bounds: Vec<_> = bands.clone().map(|band| self.bounds(band)).collect();
        let lowest = (bands.clone()).min_by(|&a, &b| bounds[a].0.total_cmp(&bounds[b].0));
        let highest = (bands.clone()).max_by(|&a, &b| bounds[a].1.total_cmp(&bounds[b].1));
        let likely = self.extremes_in(lowest.into_iter().chain(highest));
        let others = bands.filter(|&band| union(likely, bounds[band]) != likely);
        union(likely, self.extremes_in(others))
    }
}

#[inline]
fn spline([a, b, c, d]: [f32; 4], [p, q, r, s]: [f32; 4]) -> f32 {
    a * p + b * q + c * r + d * s
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::{field::Field, picture_range::to_picture_range};
    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn rows_give_what_whole_fields_give(seed: u32, roughness: u8, power in 5..10, ratio in 0.5..1.42) {
            let from = 1_usize << power;
            let side = (from as f64 * ratio) as usize + 1;
            let mut samples = vec![0; from * from];
            crate::diamond_square(&mut samples, seed, roughness);
            let map = Heightmap::new(from as u32, from as u32, samples)?.with_edges(Edges::Wrap);
            let whole = Field::from_map(&map).resampled(Raster::square(side, side as f32));

            let lattice = Lattice::new(from, seed, roughness);
            let resampler = Resampler { lattice: &lattice, taps: taps(whole.raster, from, side) };
            for (band, values) in whole.values.chunks(BAND * side).enumerate() {
                let (low, high) = resampler.bounds(band);
                prop_assert!(values.iter().all(|value| (low..=high).contains(value)));
            }
            prop_assert!(resampled(&lattice, side) == to_picture_range(whole));
        }
    }
}
