//! Heights as the march reads them: at every level of detail, by rows and by columns, with maxima.

use glam::{DVec2, UVec2};
use skyridge_terrain::Heightmap;

use super::region::{Grid, Patch, Region};
use super::strips::{OWN_COLUMNS, STRIP_WIDTH, Strips};
use crate::simd::*;

/// Enough for one cell of the last level to be wider than any view.
const LEVELS: usize = 40;

pub(crate) struct Heights {
    pub levels: Vec<Level>,
}

pub(crate) struct Level {
    pub cell_size: DVec2,
    /// By the axis that a ray mostly runs along: east, then south. Either way it crosses the rows.
    pub planes: [Plane; 2],
}

pub(crate) struct Plane {
    pub grid: Grid,
    pub samples: Strips<u16>,
    pub fine: Maxima<3>,
    pub coarse: Maxima<6>,
}

/// The highest sample of overlapping blocks: `1 << SHIFT` rows and one more on either side, and
/// from any column on at least `1 << SHIFT` further columns.
pub(crate) struct Maxima<const SHIFT: u32> {
    stride: usize,
    highest: Vec<u16>,
}

impl<const SHIFT: u32> Maxima<SHIFT> {
    pub const ROWS: usize = 1 << SHIFT;
    const SPACING: usize = Self::ROWS / 2;

    fn new(grid: Grid) -> Self {
        let stride = (grid.width() + 1).div_ceil(Self::SPACING);
        Self {
            stride,
            highest: vec![0; stride * grid.height().div_ceil(Self::ROWS) + 1],
        }
    }

    /// `column` is from -1 to the last.
    #[inline(always)]
    pub fn at(&self, row: usize, column: i32) -> u16 {
        self.highest[(row >> SHIFT) * self.stride + (column + 1) as u32 as usize / Self::SPACING]
    }

    /// The same for each lane.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, rows: Words<S>, columns: Words<S>) -> Floats<S> {
        gather_short_pairs(
            &self.highest,
            (rows >> SHIFT) * self.stride as u32 + ((columns + 1) >> (SHIFT - 1)),
        )[0]
    }

    /// Refills the blocks that hold any of these rows.
    fn refresh(&mut self, grid: Grid, region: Region, fill: impl Fn(usize, &mut [u16]) + Sync) {
        let mut region = region.grown(1);
        (region.start.x, region.end.x) = (0, grid.size.x.into());
        for Patch { columns, rows } in grid.patches(region) {
            let blocks = Patch {
                columns,
                rows: rows.start >> SHIFT..rows.end.div_ceil(Self::ROWS),
            };
            blocks.for_bands(&mut self.highest, self.stride, 1, |block, highest| {
                fill(block << SHIFT, highest)
            });
        }
    }
}

impl Plane {
    fn new(grid: Grid) -> Self {
        Self {
            grid,
            samples: Strips::new(grid),
            fine: Maxima::new(grid),
            coarse: Maxima::new(grid),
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

    fn refresh(&mut self, region: Region, sample: impl Fn(usize, usize) -> u16 + Sync) {
        self.samples.refresh(region, sample);
        self.refresh_maxima(region);
    }

    fn refresh_maxima(&mut self, region: Region) {
        let Self {
            grid,
            samples,
            fine,
            coarse,
        } = self;
        fine.refresh(*grid, region, |first, highest| {
            let end = (first + Maxima::<3>::ROWS).min(grid.height());
            for (strip, highest) in (0..samples.count()).zip(highest.chunks_mut(OWN_COLUMNS / 4)) {
                let mut columns = [0; STRIP_WIDTH];
                for row in first as i64 - 1..=end as i64 {
                    columns
                        .iter_mut()
                        .zip(samples.strip(grid.row(row), strip))
                        .for_each(|(highest, &sample)| *highest = sample.max(*highest));
                }
                for (highest, block) in highest.iter_mut().zip(columns.windows(12).step_by(4)) {
                    *highest = block.iter().fold(0, |highest, &sample| sample.max(highest));
                }
            }
        });
        coarse.refresh(*grid, region, |first, highest| {
            let rows = (first..(first + Maxima::<6>::ROWS).min(grid.height())).step_by(8);
            for (block, highest) in highest.iter_mut().enumerate() {
                let columns =
                    (0..12).map(|step| grid.column((block * 32 + step * 8) as i64 - 1) as i32);
                let blocks = columns.flat_map(|column| rows.clone().map(move |row| (row, column)));
                *highest = blocks.fold(0, |highest, (row, column)| {
                    fine.at(row, column).max(highest)
                });
            }
        });
    }

    /// A sample of the next level.
    #[inline]
    fn coarser(&self, row: usize, column: usize) -> u16 {
        let ((left, across), (top, down)) = (self.grid.source(0, column), self.grid.source(1, row));
        let four = |offset: i64| {
            let [a, b, c, d, ..] = *self.samples.window(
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
        let mut grid = Grid {
            size: UVec2::new(map.width(), map.height()),
            edges: map.edges(),
        };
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
