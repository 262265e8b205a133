//! Heights as floats, while they are being worked on.
//!
//! Generators use only arithmetic and square roots, which every platform rounds alike, and each
//! thread's cells depend on the previous grid alone.

use glam::Vec2;
use rayon::prelude::*;

use crate::{Edges, Heightmap};

/// A cell's eight neighbours, east then south; the first four share a side with it.
pub(super) const NEIGHBOURS: [(isize, isize); 8] = [
    (1, 0),
    (-1, 0),
    (0, 1),
    (0, -1),
    (1, 1),
    (-1, -1),
    (1, -1),
    (-1, 1),
];

/// The shape of a grid.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice {
    pub width: usize,
    pub height: usize,
    pub cell_size: Vec2,
    pub edges: Edges,
}

impl Lattice {
    /// A wrapping square that is `extent` across.
    pub fn square(side: usize, extent: f32) -> Self {
        Self {
            width: side,
            height: side,
            cell_size: Vec2::splat(extent / side as f32),
            edges: Edges::Wrap,
        }
    }

    /// The same ground with half as many cells each way.
    pub fn halved(self) -> Self {
        let (width, height) = (self.width.div_ceil(2), self.height.div_ceil(2));
        let ratio = Vec2::new(
            self.width as f32 / width as f32,
            self.height as f32 / height as f32,
        );
        Self {
            width,
            height,
            cell_size: self.cell_size * ratio,
            ..self
        }
    }

    /// How far it is to each of the [`NEIGHBOURS`].
    pub fn distances(self) -> [f32; 8] {
        NEIGHBOURS.map(|(x, y)| {
            let (east, south) = (x as f32 * self.cell_size.x, y as f32 * self.cell_size.y);
            (east * east + south * south).sqrt()
        })
    }

    #[inline]
    fn inside(self, index: isize, count: usize) -> usize {
        match self.edges {
            _ if (index as usize) < count => index as usize,
            Edges::Wrap => index.rem_euclid(count as isize) as usize,
            Edges::Clip => index.clamp(0, count as isize - 1) as usize,
        }
    }

    #[inline(always)]
    pub fn neighbour(self, x: usize, y: usize, direction: usize) -> usize {
        let (east, south) = NEIGHBOURS[direction];
        self.inside(y as isize + south, self.height) * self.width
            + self.inside(x as isize + east, self.width)
    }

    /// A value for each cell, from its column and row.
    pub fn fill<T: Clone + Default + Send>(
        self,
        value: impl Fn(usize, usize) -> T + Sync,
    ) -> Vec<T> {
        let mut values = vec![T::default(); self.width * self.height];
        values
            .par_chunks_mut(self.width)
            .with_min_len(16)
            .enumerate()
            .for_each(|(y, row)| {
                row.iter_mut()
                    .enumerate()
                    .for_each(|(x, cell)| *cell = value(x, y));
            });
        values
    }
}

/// One float for each cell of a lattice.
#[derive(Clone)]
pub(super) struct Field {
    pub lattice: Lattice,
    pub values: Vec<f32>,
}

impl Field {
    /// `value` gets each cell's centre, from 0 to 1 across the map.
    pub fn from_fn(lattice: Lattice, value: impl Fn(f64, f64) -> f64 + Sync) -> Self {
        Self::from_fn_in_bands(lattice, value, &|_| ())
    }

    /// The same, telling `progress` the share that is done after each band of rows.
    pub fn from_fn_in_bands(
        lattice: Lattice,
        value: impl Fn(f64, f64) -> f64 + Sync,
        progress: &dyn Fn(f32),
    ) -> Self {
        const BAND: usize = 128;
        let centre = |index: usize, count: usize| (index as f64 + 0.5) / count as f64;
        let mut values = Vec::with_capacity(lattice.width * lattice.height);
        for top in (0..lattice.height).step_by(BAND) {
            progress(top as f32 / lattice.height as f32);
            let band = Lattice {
                height: BAND.min(lattice.height - top),
                ..lattice
            };
            values.extend(band.fill(|x, y| {
                value(centre(x, lattice.width), centre(top + y, lattice.height)) as f32
            }));
        }
        Self { lattice, values }
    }

    pub fn from_map(map: &Heightmap) -> Self {
        Self {
            lattice: Lattice {
                width: map.width() as usize,
                height: map.height() as usize,
                cell_size: map.cell_size(),
                edges: map.edges(),
            },
            values: map
                .samples()
                .par_iter()
                .map(|&sample| map.altitude_of(sample))
                .collect(),
        }
    }

    /// The nearest samples at this offset and scale.
    pub fn to_map(&self, offset: f32, scale: f32) -> Heightmap {
        let samples = self
            .values
            .par_iter()
            .map(|value| ((value - offset) / scale + 0.5) as u16)
            .collect();
        Heightmap::new(
            self.lattice.width as u32,
            self.lattice.height as u32,
            samples,
        )
        .expect("a field has an allowed size")
        .with_offset_and_scale(offset, scale)
        .with_cell_size(self.lattice.cell_size)
        .with_edges(self.lattice.edges)
    }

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
        const RUN: usize = 1 << 14;
        self.values
            .par_chunks_mut(RUN)
            .enumerate()
            .for_each(|(run, values)| {
                for (index, value) in values.iter_mut().enumerate() {
                    *value = new(run * RUN + index, *value);
                }
            });
    }

    /// A result for each cell from its index, its value and those of its [`NEIGHBOURS`].
    #[inline]
    pub fn map_neighbourhoods<T: Clone + Default + Send>(
        &self,
        result: impl Fn(usize, f32, [f32; 8]) -> T + Sync,
    ) -> Vec<T> {
        let Lattice { width, height, .. } = self.lattice;
        let mut results = vec![T::default(); self.values.len()];
        let rows = results.par_chunks_mut(width).with_min_len(16).enumerate();
        rows.for_each_init(<[Vec<f32>; 3]>::default, |padded, (y, results)| {
            for (line, south) in padded.iter_mut().zip(-1..) {
                let row = &self.values[self.lattice.inside(y as isize + south, height) * width..]
                    [..width];
                line.clear();
                line.push(row[self.lattice.inside(-1, width)]);
                line.extend_from_slice(row);
                line.push(row[self.lattice.inside(width as isize, width)]);
            }
            let shifted = |(east, south): (isize, isize)| {
                &padded[(south + 1) as usize][(east + 1) as usize..][..width]
            };
            let (here, [a, b, c, d, e, f, g, h]) = (shifted((0, 0)), NEIGHBOURS.map(shifted));
            for (x, cell) in results[..width].iter_mut().enumerate() {
                *cell = result(
                    y * width + x,
                    here[x],
                    [a[x], b[x], c[x], d[x], e[x], f[x], g[x], h[x]],
                );
            }
        });
        results
    }

    /// Rise over run.
    pub fn slopes(&self) -> Self {
        let across = 2.0 * self.lattice.cell_size;
        let values = self.map_neighbourhoods(|_, _, [east, west, south, north, ..]| {
            let (x, y) = ((east - west) / across.x, (south - north) / across.y);
            (x * x + y * y).sqrt()
        });
        Self {
            lattice: self.lattice,
            values,
        }
    }

    pub fn blurred(self, passes: u32) -> Self {
        (0..passes).fold(self, |field, _| Self {
            values: field.map_neighbourhoods(|_, here, around| local_mean(here, around)),
            lattice: field.lattice,
        })
    }

    /// The same ground on another lattice, by Catmull-Rom splines.
    pub fn resampled(&self, lattice: Lattice) -> Self {
        let taps = |from: usize, to: usize| -> Vec<[(usize, f32); 4]> {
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
                        self.lattice.inside(first + tap as isize, from),
                        weights[tap] / 2.0,
                    )
                })
            };
            (0..to).map(taps_at).collect()
        };
        let (columns, rows) = (
            taps(self.lattice.width, lattice.width),
            taps(self.lattice.height, lattice.height),
        );
        let widened = Lattice {
            height: self.lattice.height,
            ..lattice
        }
        .fill(|x, y| {
            let row = &self.values[y * self.lattice.width..];
            columns[x]
                .iter()
                .map(|&(from, weight)| row[from] * weight)
                .sum::<f32>()
        });
        let values = lattice.fill(|x, y| {
            rows[y]
                .iter()
                .map(|&(from, weight)| widened[from * lattice.width + x] * weight)
                .sum()
        });
        Self { lattice, values }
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
    let mut bits =
        index.wrapping_mul(0x9e37_79b1) ^ seed.wrapping_mul(0x85eb_ca6b).wrapping_add(0x632b_e5ab);
    bits = (bits ^ (bits >> 16)).wrapping_mul(0x7feb_352d);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x846c_a68b);
    bits ^ (bits >> 16)
}

/// From -1 to 1.
#[inline]
pub(super) fn jitter(seed: u32, index: usize) -> f32 {
    hash(seed, index as u32) as i32 as f32 / 2_147_483_648.0
}
