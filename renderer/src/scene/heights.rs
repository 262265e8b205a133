//! Heights as the march reads them: at every level of detail, by rows and by columns, with maxima.

use glam::{DVec2, UVec2};
use skyridge_terrain::Heightmap;

use super::region::{Grid, Patch, Region, stride_for};
use crate::simd::LANES;

/// Enough for one cell of the last level to be wider than any view.
const LEVELS: usize = 40;
/// Copies of the cells beyond each end of a row, so that no read has to wrap.
const BEFORE: usize = 1;
const AFTER: usize = 16;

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
    stride: usize,
    samples: Vec<u16>,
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
        let stride = (grid.width() + BEFORE).div_ceil(Self::SPACING);
        Self {
            stride,
            highest: vec![0; stride * grid.height().div_ceil(Self::ROWS)],
        }
    }

    /// `column` is from -1 to the last.
    #[inline(always)]
    pub fn at(&self, row: usize, column: i32) -> u16 {
        self.highest
            [(row >> SHIFT) * self.stride + (column + BEFORE as i32) as usize / Self::SPACING]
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
        let stride = stride_for::<u16>(BEFORE + grid.width() + AFTER);
        Self {
            grid,
            stride,
            samples: vec![0; stride * grid.height()],
            fine: Maxima::new(grid),
            coarse: Maxima::new(grid),
        }
    }

    /// Eight samples from a column on, which is from -1 to the last.
    #[inline(always)]
    pub fn window(&self, row: usize, column: i32) -> &[u16; LANES] {
        let start = row * self.stride + (column + BEFORE as i32) as usize;
        self.samples[start..]
            .first_chunk()
            .expect("rows are padded")
    }

    pub fn row(&self, row: i64) -> &[u16] {
        &self.padded_row(row)[BEFORE..][..self.grid.width()]
    }

    /// Fills `out` with the samples of a row from any column on.
    pub fn read(&self, row: i64, column: i64, out: &mut [f32]) {
        let samples = self.row(row);
        let mut done = 0;
        while done < out.len() {
            let at = column + done as i64;
            let start = self.grid.column(at);
            let beyond = start as i64 != at && self.grid.edges == skyridge_terrain::Edges::Clip;
            let run = if beyond {
                &samples[start..=start]
            } else {
                &samples[start..]
            };
            out[done..]
                .iter_mut()
                .zip(run)
                .for_each(|(out, &sample)| *out = sample.into());
            done += run.len();
        }
    }

    pub fn highest(&self, region: Region) -> u16 {
        let rows = self.grid.patches(region).flat_map(|patch| {
            patch
                .rows
                .map(move |row| &self.row(row as i64)[patch.columns.clone()])
        });
        rows.flatten().copied().max().unwrap_or(0)
    }

    /// Every sample with its padding, the distance between rows, and the index of the first cell.
    pub fn storage(&self) -> (&[u16], usize, usize) {
        (&self.samples, self.stride, BEFORE)
    }

    fn padded_row(&self, row: i64) -> &[u16] {
        &self.samples[self.grid.row(row) * self.stride..][..self.stride]
    }

    /// `fill` gets a patch, the first row of a band, and the band's padded rows.
    fn refresh(&mut self, region: Region, band: usize, fill: impl Fn(&Patch, usize, Band) + Sync) {
        let (grid, stride) = (self.grid, self.stride);
        for patch in grid.patches(region) {
            patch.for_bands(&mut self.samples, stride, band, |first, rows| {
                fill(
                    &patch,
                    first,
                    Band {
                        rows: &mut *rows,
                        stride,
                    },
                );
                for row in rows.chunks_mut(stride) {
                    for index in (0..BEFORE).chain(BEFORE + grid.width()..stride) {
                        row[index] = row[BEFORE + grid.column(index as i64 - BEFORE as i64)];
                    }
                }
            });
        }
        self.refresh_maxima(region);
    }

    fn refresh_maxima(&mut self, region: Region) {
        let Self {
            grid,
            stride,
            samples,
            fine,
            coarse,
        } = self;
        fine.refresh(*grid, region, |first, highest| {
            let mut columns = vec![0; *stride];
            let end = (first + Maxima::<3>::ROWS).min(grid.height());
            for row in first as i64 - 1..=end as i64 {
                let row = &samples[grid.row(row) * *stride..][..*stride];
                columns
                    .iter_mut()
                    .zip(row)
                    .for_each(|(highest, &sample)| *highest = sample.max(*highest));
            }
            for (highest, block) in highest.iter_mut().zip(columns.windows(12).step_by(4)) {
                *highest = block.iter().fold(0, |highest, &sample| sample.max(highest));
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

    fn refresh_from_finer(&mut self, finer: &Self, region: Region) {
        self.refresh(region, 1, |patch, row, mut band| {
            let (top, down) = finer.grid.source(1, row);
            let rows = [-1, 0, 1, 2].map(|offset| finer.padded_row(top as i64 + offset));
            for (column, sample) in patch
                .columns
                .clone()
                .zip(&mut band.row(0)[patch.columns.clone()])
            {
                let (left, across) = finer.grid.source(0, column);
                let around = rows.map(|row| *row[left..].first_chunk().expect("rows are padded"));
                *sample = coarser_sample(around, across, down);
            }
        });
    }

    fn refresh_from_transposed(&mut self, other: &Self, region: Region) {
        self.refresh(region, 32, |patch, first, mut band| {
            let count = band.rows.len() / band.stride;
            for column in patch.columns.clone() {
                for (row, &sample) in other.row(column as i64)[first..][..count]
                    .iter()
                    .enumerate()
                {
                    band.row(row)[column] = sample;
                }
            }
        });
    }
}

struct Band<'a> {
    rows: &'a mut [u16],
    stride: usize,
}

impl Band<'_> {
    fn row(&mut self, row: usize) -> &mut [u16] {
        &mut self.rows[row * self.stride + BEFORE..]
    }
}

/// The mean of the middle four of 4x4 samples, raised by as much as one of them stands out from its
/// neighbours. A plain mean would sink thin peaks, and a maximum would lift every slope.
#[inline]
fn coarser_sample(around: [[u16; 4]; 4], across: f32, down: f32) -> u16 {
    let at = |column: usize, row: usize| f32::from(around[row][column]);
    let (mut highest, mut prominence) = (0.0_f32, 0.0_f32);
    for (column, row) in [(1, 1), (2, 1), (1, 2), (2, 2)] {
        let neighbours =
            at(column - 1, row) + at(column + 1, row) + at(column, row - 1) + at(column, row + 1);
        highest = highest.max(at(column, row));
        prominence = prominence.max(at(column, row) - neighbours / 4.0);
    }
    let mean_of = |row| at(1, row) + (at(2, row) - at(1, row)) * across;
    let mean = mean_of(1) + (mean_of(2) - mean_of(1)) * down;
    ((mean + prominence).min(highest) + 0.5) as u16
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
                rows.refresh_from_finer(finer, region);
            } else {
                rows.refresh(region, 1, |patch, row, mut band| {
                    let samples = &map.samples()[row * map.width() as usize..];
                    band.row(0)[patch.columns.clone()]
                        .copy_from_slice(&samples[patch.columns.clone()]);
                });
            }
            columns.refresh_from_transposed(rows, region.transposed());
            finer = Some(rows);
        }
    }
}
