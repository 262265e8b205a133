//! Heights as the march reads them: at every level of detail, by rows and by columns, with maxima.

use std::ops::Range;

use glam::{DVec2, UVec2};
use skyridge_terrain::Heightmap;

use super::region::{Grid, Patch, Region};
use super::strips::{OWN_COLUMNS, STRIP_WIDTH, Strips};
use crate::simd::*;

/// Enough for one cell of the last level to be wider than any view.
pub(super) const LEVELS: usize = 40;

#[cfg_attr(test, derive(PartialEq))]
pub(crate) struct Heights {
    pub levels: Vec<Level>,
}

#[cfg_attr(test, derive(PartialEq))]
pub(crate) struct Level {
    pub cell_size: DVec2,
    /// By the axis that a ray mostly runs along: east, then south. Either way it crosses the rows.
    pub planes: [Plane; 2],
}

#[cfg_attr(test, derive(PartialEq))]
pub(crate) struct Plane {
    pub grid: Grid,
    pub samples: Strips<u16>,
    pub maxima: Maxima,
}

/// The highest sample of overlapping blocks: [`Self::ROWS`] rows and one more on either side, and
/// from any column on at least [`Self::REACH`] further columns.
#[cfg_attr(test, derive(PartialEq))]
pub(crate) struct Maxima {
    stride: usize,
    highest: Vec<u16>,
}

impl Maxima {
    pub const ROWS: usize = 8;
    /// Blocks that follow each other down the rows are stored side by side, since the march tests one in each lane.
    pub const BLOCKS_PER_BAND: usize = LANES;
    pub const BAND_ROWS: usize = Self::ROWS * Self::BLOCKS_PER_BAND;
    pub const REACH: usize = 8;
    /// Columns from one block to the next.
    const SPACING: usize = 4;

    fn new(grid: Grid) -> Self {
        let (stride, length) = Self::layout(grid);
        Self {
            stride,
            highest: vec![0; length],
        }
    }

    /// The entries in a band, and in all.
    fn layout(grid: Grid) -> (usize, usize) {
        let stride = (grid.width() + 1).div_ceil(Self::SPACING) * Self::BLOCKS_PER_BAND;
        (stride, stride * grid.height().div_ceil(Self::BAND_ROWS) + 1)
    }

    /// Columns are from -1 to the last.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, rows: Words<S>, columns: Words<S>) -> Floats<S> {
        let blocks = (rows >> Self::BAND_ROWS.ilog2()) * self.stride as u32
            + (((columns + 1) >> Self::SPACING.ilog2()) << Self::BLOCKS_PER_BAND.ilog2())
            + ((rows >> Self::ROWS.ilog2()) & (Self::BLOCKS_PER_BAND as u32 - 1));
        gather_short_pairs(&self.highest, blocks)[0]
    }

    /// Refills the blocks that hold any of a region's cells.
    fn refresh(&mut self, samples: &Strips<u16>, region: Region) {
        for (strips, rows) in samples.covering(region.grown(1)) {
            let blocks = rows.start / Self::ROWS..rows.end.div_ceil(Self::ROWS);
            let bands = Patch {
                columns: 0..strips.len() * OWN_COLUMNS * blocks.len().min(Self::BLOCKS_PER_BAND),
                rows: blocks.start / Self::BLOCKS_PER_BAND
                    ..blocks.end.div_ceil(Self::BLOCKS_PER_BAND),
            };
            bands.for_bands(&mut self.highest, self.stride, 1, |band, highest| {
                for block in blocks.start.max(band * Self::BLOCKS_PER_BAND)
                    ..blocks.end.min((band + 1) * Self::BLOCKS_PER_BAND)
                {
                    Self::refresh_block(samples, block, strips.clone(), highest.as_chunks_mut().0);
                }
            });
        }
    }

    fn refresh_block(
        samples: &Strips<u16>,
        block: usize,
        strips: Range<usize>,
        band: &mut [[u16; Self::BLOCKS_PER_BAND]],
    ) {
        let grid = samples.grid;
        let first = block * Self::ROWS;
        let end = ((block + 1) * Self::ROWS).min(grid.height());
        let by_strip = band.chunks_mut(OWN_COLUMNS / Self::SPACING);
        for (strip, highest) in strips.clone().zip(by_strip.skip(strips.start)) {
            let mut columns = [0; STRIP_WIDTH];
            for row in first as i64 - 1..=end as i64 {
                columns
                    .iter_mut()
                    .zip(samples.strip(grid.row(row), strip))
                    .for_each(|(highest, &sample)| *highest = sample.max(*highest));
            }
            let covered = columns
                .windows(Self::SPACING + Self::REACH)
                .step_by(Self::SPACING);
            for (highest, columns) in highest.iter_mut().zip(covered) {
                highest[block % Self::BLOCKS_PER_BAND] = columns
                    .iter()
                    .fold(0, |highest, &sample| sample.max(highest));
            }
        }
    }
}

impl Plane {
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            samples: Strips::new(grid),
            maxima: Maxima::new(grid),
        }
    }

    pub fn highest(&self, region: Region) -> u16 {
        let cells = |patch: Patch| {
            patch
                .rows
                .flat_map(move |row| patch.columns.clone().map(move |column| (row, column)))
        };
        self.grid
            .patches(region)
            .flat_map(cells)
            .fold(0, |highest, (row, column)| {
                self.samples.at(row, column).max(highest)
            })
    }

    pub fn refresh(&mut self, region: Region, sample: impl Fn(usize, usize) -> u16 + Sync) {
        self.samples.refresh(region, sample);
        self.maxima.refresh(&self.samples, region);
    }

    /// A sample of the next level.
    #[inline]
    fn coarser(&self, row: usize, column: usize) -> u16 {
        let ((left, across), (top, down)) = (self.grid.source(0, column), self.grid.source(1, row));
        let four = |offset: i64| {
            let [a, b, c, d, ..] = *self.samples.cells().window(
                self.samples
                    .index(self.grid.row(top as i64 + offset), left as i32 - 1),
            );
            [a, b, c, d]
        };
        coarser_sample([four(-1), four(0), four(1), four(2)], across, down)
    }
}

/// The mean of the middle four of 4x4 samples, raised by as much as one of them stands out from its
/// neighbours. A plain mean would sink thin peaks, and a maximum would lift every slope.
#[inline]
fn coarser_sample(around: [[u16; 4]; 4], across: f32, down: f32) -> u16 {
    let at = |column: usize, row: usize| i32::from(around[row][column]);
    let (mut highest, mut prominence) = (0, 0);
    for (column, row) in [(1, 1), (2, 1), (1, 2), (2, 2)] {
        let neighbours =
            at(column - 1, row) + at(column + 1, row) + at(column, row - 1) + at(column, row + 1);
        highest = highest.max(at(column, row));
        prominence = prominence.max(at(column, row) - neighbours / 4);
    }
    let mean_of = |row| at(1, row) as f32 + (at(2, row) - at(1, row)) as f32 * across;
    let mean = mean_of(1) + (mean_of(2) - mean_of(1)) * down;
    ((mean + 0.5) as i32 + prominence).min(highest) as u16
}

impl Heights {
    pub fn new(map: &Heightmap) -> Self {
        let mut grid = Grid::of(map);
        let mut cell_size = map.cell_size().as_dvec2();
        let all = grid.all();
        let mut levels = Vec::new();
        for _ in 0..LEVELS {
            levels.push(Level {
                cell_size,
                planes: [Plane::new(grid.transposed()), Plane::new(grid)],
            });
            // A side of one cell is the same everywhere, so its cell can go on growing.
            let growth = grid.size.as_dvec2() / grid.halved().size.as_dvec2();
            cell_size *= DVec2::select(grid.size.cmpeq(UVec2::ONE), DVec2::splat(2.0), growth);
            grid = grid.halved();
        }
        let mut heights = Self { levels };
        heights.refresh(map, all);
        heights
    }

    pub fn bytes(grid: Grid) -> usize {
        let plane = |grid: Grid| Strips::<u16>::bytes(grid) + 2 * Maxima::layout(grid).1;
        let grids = std::iter::successors(Some(grid), |grid| Some(grid.halved())).take(LEVELS);
        grids
            .map(|grid| plane(grid) + plane(grid.transposed()))
            .sum()
    }

    /// A level in rows from the north.
    pub fn rows(&self, level: usize) -> &Plane {
        &self.levels[level].planes[1]
    }

    pub fn refresh(&mut self, map: &Heightmap, mut region: Region) {
        let mut finer: Option<&Plane> = None;
        for Level {
            planes: [columns, rows],
            ..
        } in &mut self.levels
        {
            if let Some(finer) = finer {
                region = region.grown(2).regridded(finer.grid, rows.grid);
                rows.refresh(region, |row, column| finer.coarser(row, column));
            } else {
                rows.refresh(region, |row, column| {
                    map.samples()[row * map.width() as usize + column]
                });
            }
            columns.refresh(region.transposed(), |row, column| {
                rows.samples.at(column, row)
            });
            finer = Some(rows);
        }
    }
}
