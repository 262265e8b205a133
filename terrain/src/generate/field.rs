//! Heights as floats, while they are being worked on.
//!
//! Generators use only arithmetic and square roots, which every platform rounds alike, and each
//! thread's cells depend on the previous grid alone.

use super::raster::{NEIGHBOURS, ROWS_PER_JOB, Raster};
use crate::{Heightmap, noise, parallel};

/// Gets a row's first index, the row, and its old neighbours in each direction.
type RowReshaper<'a> = dyn Fn(usize, &mut [f32], [&[f32]; 8]) + Sync + 'a;

/// One float for each cell of a raster.
#[derive(Clone)]
pub(super) struct Field {
    pub raster: Raster,
    pub values: Vec<f32>,
}

impl Field {
    /// `value` gets each cell's centre, from 0 to 1 across the map.
    pub fn from_fn(raster: Raster, value: impl Fn(f64, f64) -> f64 + Sync) -> Self {
        Self::from_fn_in_bands(raster, value, &|_| ())
    }

    /// The same, telling `progress` the share that is done after each band of rows.
    pub fn from_fn_in_bands(
        raster: Raster,
        value: impl Fn(f64, f64) -> f64 + Sync,
        progress: &dyn Fn(f32),
    ) -> Self {
        const BAND: usize = 128;
        let centre = |index: usize, count: usize| (index as f64 + 0.5) / count as f64;
        let mut values = Vec::with_capacity(raster.width * raster.height);
        for top in (0..raster.height).step_by(BAND) {
            progress(top as f32 / raster.height as f32);
            let band = Raster {
                height: BAND.min(raster.height - top),
                ..raster
            };
            values.extend(band.fill(|x, y| {
                value(centre(x, raster.width), centre(top + y, raster.height)) as f32
            }));
        }
        Self { raster, values }
    }

    pub fn from_map(map: &Heightmap) -> Self {
        let raster = Raster {
            width: map.width() as usize,
            height: map.rows() as usize,
            cell_size: map.cell_size(),
            edges: map.edges(),
        };
        let values = raster.fill(|x, y| map.altitude_of(map.samples()[y * raster.width + x]));
        Self { raster, values }
    }

    /// The nearest samples at this offset and scale.
    pub fn to_map(&self, offset: f32, scale: f32) -> Heightmap {
        let mut samples = vec![0; self.values.len()];
        parallel::update(&mut samples, |cell, _| {
            ((self.values[cell] - offset) / scale + 0.5) as u16
        });
        Heightmap::new(self.raster.width as u32, self.raster.height as u32, samples)
            .expect("a field has an allowed size")
            .with_offset_and_scale(offset, scale)
            .with_cell_size(self.raster.cell_size)
            .with_edges(self.raster.edges)
    }

    #[inline(never)]
    pub fn range(&self) -> (f32, f32) {
        let widen = |(low, high): (f32, f32), &value: &f32| (low.min(value), high.max(value));
        self.values.iter().fold((f32::MAX, f32::MIN), widen)
    }

    /// Moves the lowest value to 0 and the highest to `top`.
    pub fn stretch(&mut self, top: f32) {
        let (low, high) = self.range();
        let gain = if high > low { top / (high - low) } else { 0.0 };
        self.update(|_, value| (value - low) * gain);
    }

    /// The value that this share of the cells lies below.
    #[inline(never)]
    pub fn quantile(&self, share: f32) -> f32 {
        let rank = ((self.values.len() - 1) as f32 * share) as usize;
        *self
            .values
            .clone()
            .select_nth_unstable_by(rank, f32::total_cmp)
            .1
    }

    /// Replaces each value, given its index.
    pub fn update(&mut self, new: impl Fn(usize, f32) -> f32 + Sync) {
        parallel::update(&mut self.values, new);
    }

    /// Replaces each value, given the same cell of other layers. Unlike indexing them, this vectorises.
    pub fn combine<const N: usize>(
        &mut self,
        layers: [&[f32]; N],
        new: impl Fn(f32, [f32; N]) -> f32 + Sync,
    ) {
        parallel::in_runs(&mut self.values, parallel::RUN, &|first, values| {
            let layers = layers.map(|layer| &layer[first..]);
            combine_run(first, values, layers, &|_, value, others| {
                new(value, others)
            });
        });
    }

    /// Replaces each value, given the old ones of its [`NEIGHBOURS`].
    pub fn reshape(&mut self, new: impl Fn(f32, [f32; 8]) -> f32 + Sync) {
        self.reshape_numbered(|_, here, around| new(here, around));
    }

    /// The same, given the cell of another layer too.
    pub fn reshape_with(&mut self, layer: &[f32], new: impl Fn(f32, [f32; 8], f32) -> f32 + Sync) {
        self.reshape_rows(&|first, values, [a, b, c, d, e, f, g, h]| {
            let layers = [a, b, c, d, e, f, g, h, &layer[first..]];
            combine_run(first, values, layers, &|_, here, [around @ .., other]| {
                new(here, around, other)
            });
        });
    }

    /// The same, given the cell's index.
    pub fn reshape_numbered(&mut self, new: impl Fn(u32, f32, [f32; 8]) -> f32 + Sync) {
        self.reshape_rows(&|first, values, around| combine_run(first, values, around, &new));
    }

    fn reshape_rows(&mut self, reshape: &RowReshaper) {
        let raster @ Raster { width, height, .. } = self.raster;
        // Copied first, since other jobs change them.
        let beside_jobs: Vec<_> = (0..height)
            .step_by(ROWS_PER_JOB)
            .map(|top| {
                [top as isize - 1, (top + ROWS_PER_JOB).min(height) as isize]
                    .map(|y| self.values[raster.inside(y, height) * width..][..width].to_vec())
            })
            .collect();
        let pad = |row: &[f32], mut line: Vec<f32>| {
            line.clear();
            line.push(row[raster.inside(-1, width)]);
            line.extend_from_slice(row);
            line.push(row[raster.inside(width as isize, width)]);
            line
        };
        parallel::in_runs(&mut self.values, ROWS_PER_JOB * width, &|first, rows| {
            let [above, below] = &beside_jobs[first / (ROWS_PER_JOB * width)];
            let mut lines = [above, above, &rows[..width]].map(|row| pad(row, Vec::new()));
            for start in (0..rows.len()).step_by(width) {
                let (row, later) = rows[start..].split_at_mut(width);
                let [spare, north, middle] = lines;
                lines = [
                    north,
                    middle,
                    pad(later.get(..width).unwrap_or(below), spare),
                ];
                let shifted = |(east, south)| &lines[(south + 1) as usize][(east + 1) as usize..];
                reshape(first + start, row, NEIGHBOURS.map(shifted));
            }
        });
    }

    /// Rise over run.
    pub fn slopes(&self) -> Self {
        let (across, mut slopes) = (2.0 * self.raster.cell_size, self.clone());
        slopes.reshape(|_, [east, west, south, north, ..]| {
            let (x, y) = ((east - west) / across.x, (south - north) / across.y);
            (x * x + y * y).sqrt()
        });
        slopes
    }

    pub fn blurred(mut self, passes: u32) -> Self {
        (0..passes).for_each(|_| self.reshape(local_mean));
        self
    }

    /// The same ground on another raster, by Catmull-Rom splines.
    pub fn resampled(&self, raster: Raster) -> Self {
        let columns = taps(self.raster, self.raster.width, raster.width);
        let rows = taps(self.raster, self.raster.height, raster.height);
        let widened = Raster {
            height: self.raster.height,
            ..raster
        }
        .fill_rows(|y, widened| {
            let row = &self.values[y * self.raster.width..];
            for (value, taps) in widened.iter_mut().zip(&columns) {
                *value = taps.iter().map(|&(from, weight)| row[from] * weight).sum();
            }
        });
        let values = raster.fill_rows(|y, row| {
            let layers = rows[y].map(|(from, _)| &widened[from * raster.width..]);
            let [p, q, r, s] = rows[y].map(|tap| tap.1);
            combine_run(0, row, layers, &|_, _, [a, b, c, d]| {
                a * p + b * q + c * r + d * s
            });
        });
        Self { raster, values }
    }
}

/// For each of `to` cells along a side, the four of the source's `from` that its spline takes, with their weights.
pub(super) fn taps(source: Raster, from: usize, to: usize) -> Vec<[(usize, f32); 4]> {
    let taps_at = |index: usize| {
        let place = (index as f64 + 0.5) * from as f64 / to as f64 - 0.5;
        let (first, t) = (place.floor() as isize - 1, (place - place.floor()) as f32);
        let weights = [
            t * ((2.0 - t) * t - 1.0),
            t * t * (3.0 * t - 5.0) + 2.0,
            t * ((4.0 - 3.0 * t) * t + 1.0),
            t * t * (t - 1.0),
        ];
        [0, 1, 2, 3].map(|tap| {
            (
                source.inside(first + tap as isize, from),
                weights[tap] / 2.0,
            )
        })
    };
    (0..to).map(taps_at).collect()
}

/// A function of its own tells the compiler that `values` overlaps nothing, so that it can vectorise.
#[inline(never)]
fn combine_run<const N: usize>(
    first: usize,
    values: &mut [f32],
    mut layers: [&[f32]; N],
    new: &impl Fn(u32, f32, [f32; N]) -> f32,
) {
    for layer in &mut layers {
        *layer = &layer[..values.len()];
    }
    #[allow(clippy::needless_range_loop, reason = "it indexes many slices")]
    for cell in 0..values.len() {
        let mut others = [0.0; N];
        for layer in 0..N {
            others[layer] = layers[layer][cell];
        }
        values[cell] = new(first.wrapping_add(cell) as u32, values[cell], others);
    }
}

/// The binomial mean of a cell and its neighbours.
#[inline]
pub(super) fn local_mean(here: f32, [a, b, c, d, e, f, g, h]: [f32; 8]) -> f32 {
    here / 4.0 + (a + b + c + d) / 8.0 + (e + f + g + h) / 16.0
}

/// Well-mixed bits that depend on both numbers.
#[inline]
pub(super) fn hash(seed: u32, index: u32) -> u32 {
    let salt = seed.wrapping_mul(0x85eb_ca6b).wrapping_add(0x632b_e5ab);
    noise::hash(index.wrapping_mul(0x9e37_79b1) ^ salt)
}

/// From -1 to 1.
#[inline]
pub(super) fn jitter(seed: u32, index: usize) -> f32 {
    hash(seed, index as u32) as i32 as f32 / 2_147_483_648.0
}
