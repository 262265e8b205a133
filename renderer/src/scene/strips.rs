//! A grid stored for the march: in narrow strips that overlap, so that a walk down the rows reads
//! memory in order and any eight neighbours are one load.

use std::ops::Range;

use super::region::{Grid, Patch, Region};
use crate::simd::*;

const COLUMN_SHIFT: u32 = 5;
const ROW_SHIFT: u32 = 6;
/// A strip has this many columns of its own, and repeats the first of the next strip's.
pub(crate) const OWN_COLUMNS: usize = 1 << COLUMN_SHIFT;
pub(crate) const STRIP_WIDTH: usize = OWN_COLUMNS + WINDOW;
/// Strips are cut into bands of this many rows, so that threads can fill them.
const BAND_ROWS: usize = 1 << ROW_SHIFT;

/// From an index to the same place in the next strip.
pub(crate) const NEXT_STRIP: i32 = (BAND_ROWS * STRIP_WIDTH) as i32;

/// The first strip starts at column -1, and the last one goes on past the end: no read has to wrap.
#[cfg_attr(test, derive(PartialEq))]
pub(crate) struct Strips<T> {
    pub grid: Grid,
    count: usize,
    cells: Vec<T>,
}

impl<T: Copy + Default + Send + Sync> Strips<T> {
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            count: grid.width() / OWN_COLUMNS + 1,
            cells: vec![T::default(); Self::bytes(grid) / size_of::<T>()],
        }
    }

    pub fn bytes(grid: Grid) -> usize {
        let row = (grid.width() / OWN_COLUMNS + 1) * STRIP_WIDTH * size_of::<T>();
        row * grid.height().next_multiple_of(BAND_ROWS)
    }

    #[inline(always)]
    fn start_of(&self, row: usize, strip: usize) -> usize {
        (((row >> ROW_SHIFT) * self.count + strip) * BAND_ROWS + row % BAND_ROWS) * STRIP_WIDTH
    }

    /// Where a cell is stored, in any grid of this size. The column is from -1 to the last.
    #[inline(always)]
    pub fn index(&self, row: usize, column: i32) -> u32 {
        let column = (column + 1) as u32 as usize;
        (self.start_of(row, column / OWN_COLUMNS) + column % OWN_COLUMNS) as u32
    }

    #[inline(always)]
    pub fn layout(&self) -> Layout {
        Layout {
            strips: self.count as u32,
        }
    }

    #[inline(always)]
    pub fn cells(&self) -> StoredCells<'_, T> {
        StoredCells(&self.cells)
    }

    pub fn strip(&self, row: usize, strip: usize) -> &[T; STRIP_WIDTH] {
        self.cells[self.start_of(row, strip)..]
            .first_chunk()
            .expect("strips are whole")
    }

    #[inline]
    pub fn at(&self, row: usize, column: usize) -> T {
        self.cells[self.index(row, column as i32) as usize]
    }

    /// Fills `out` with the cells of a row from any column on.
    #[inline(always)]
    pub fn read(&self, row: i64, column: i64, out: &mut [f32])
    where
        f32: From<T>,
    {
        let (row, mut done) = (self.grid.row(row), 0);
        while done < out.len() {
            let wanted = column + done as i64;
            let inside = self.grid.column(wanted);
            let beyond =
                inside as i64 != wanted && self.grid.edges == skyridge_terrain::Edges::Clip;
            let index = self.index(row, inside as i32) as usize;
            // A whole strip is a loop of known length.
            if let (Some(out), false, 0) = (
                out[done..].first_chunk_mut::<OWN_COLUMNS>(),
                beyond,
                (inside + 1) % OWN_COLUMNS,
            ) {
                let cells: &[T; OWN_COLUMNS] =
                    self.cells[index..].first_chunk().expect("strips are whole");
                for rows in [-2, 2] {
                    prefetch(
                        cells.as_ptr().wrapping_offset(rows * STRIP_WIDTH as isize),
                        0,
                    );
                    prefetch(
                        cells.as_ptr().wrapping_offset(rows * STRIP_WIDTH as isize),
                        OWN_COLUMNS - 1,
                    );
                }
                out.iter_mut()
                    .zip(cells)
                    .for_each(|(out, &cell)| *out = cell.into());
                done += OWN_COLUMNS;
                continue;
            }
            let count = if beyond {
                1
            } else {
                OWN_COLUMNS - (inside + 1) % OWN_COLUMNS
            };
            let cells = &self.cells[index..][..count];
            out[done..]
                .iter_mut()
                .zip(cells)
                .for_each(|(out, &cell)| *out = cell.into());
            done += count;
        }
    }

    /// The strips and rows that hold a region's cells, or copies of them.
    pub fn covering(
        &self,
        mut region: Region,
    ) -> impl Iterator<Item = (Range<usize>, Range<usize>)> + use<T> {
        (region.start.x, region.end.x) = (region.start.x - STRIP_WIDTH as i64, region.end.x + 1);
        self.grid.patches(region).map(|Patch { columns, rows }| {
            let strips = columns.start / OWN_COLUMNS..columns.end / OWN_COLUMNS + 1;
            (strips, rows)
        })
    }

    /// Refills a region, and every copy of its cells, from a function of row and column.
    pub fn refresh(&mut self, region: Region, cell: impl Fn(usize, usize) -> T + Sync) {
        let (grid, count) = (self.grid, self.count);
        for (strips, rows) in self.covering(region) {
            let bands = Patch {
                columns: 0..strips.len() * OWN_COLUMNS * rows.len().min(BAND_ROWS),
                rows: rows.start / BAND_ROWS..rows.end.div_ceil(BAND_ROWS),
            };
            let fill = |band: usize, cells: &mut [T]| {
                for strip in strips.clone() {
                    let columns: [usize; STRIP_WIDTH] = std::array::from_fn(|offset| {
                        grid.column((strip * OWN_COLUMNS + offset) as i64 - 1)
                    });
                    let is_stale = |&column: &usize| grid.has_column(region, column);
                    let (Some(first), Some(last)) = (
                        columns.iter().position(is_stale),
                        columns.iter().rposition(is_stale),
                    ) else {
                        continue;
                    };
                    let rows =
                        rows.start.max(band * BAND_ROWS)..rows.end.min((band + 1) * BAND_ROWS);
                    let cells = &mut cells[strip * BAND_ROWS * STRIP_WIDTH + first..];
                    fill_strip(cells, rows, &columns[first..=last], &cell);
                }
            };
            bands.for_bands(&mut self.cells, count * BAND_ROWS * STRIP_WIDTH, 1, fill);
        }
    }
}

/// A browser optimises a function only for its later calls, so each strip of a band is one.
#[inline(never)]
fn fill_strip<T>(
    cells: &mut [T],
    rows: std::ops::Range<usize>,
    columns: &[usize],
    cell: impl Fn(usize, usize) -> T,
) {
    for row in rows {
        for (out, &column) in cells[row % BAND_ROWS * STRIP_WIDTH..]
            .iter_mut()
            .zip(columns)
        {
            *out = cell(row, column);
        }
    }
}

/// Where [`Strips`] of some size store their cells.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    strips: u32,
}

impl Layout {
    /// As [`Strips::index`], for each lane.
    #[inline(always)]
    pub fn indices<S: Simd>(self, rows: Words<S>, columns: Words<S>) -> Words<S> {
        let columns = columns + 1;
        let strips = (rows >> ROW_SHIFT) * self.strips + (columns >> COLUMN_SHIFT);
        ((strips << ROW_SHIFT) + (rows & (BAND_ROWS as u32 - 1))) * STRIP_WIDTH as u32
            + (columns & (OWN_COLUMNS as u32 - 1))
    }
}

/// The cells of [`Strips`], by index.
#[derive(Clone, Copy)]
pub(crate) struct StoredCells<'a, T>(&'a [T]);

impl<'a, T> StoredCells<'a, T> {
    /// Eight cells of a row, from an index on.
    #[inline(always)]
    pub fn window(self, index: u32) -> &'a [T; WINDOW] {
        window_at(self.0, index as usize)
    }

    /// Prefetches the cell at an offset from an index.
    #[inline(always)]
    pub fn prefetch(self, index: u32, offset: i32) {
        prefetch(
            self.0.as_ptr().wrapping_offset(offset as isize),
            index as usize,
        );
    }
}

impl Strips<u16> {
    /// For each lane, a sample and the next of its row. Columns are from -1 to the last.
    #[inline(always)]
    pub fn pairs<S: Simd>(&self, rows: Words<S>, columns: Words<S>) -> [Floats<S>; 2] {
        gather_short_pairs(&self.cells, self.layout().indices(rows, columns))
    }
}
