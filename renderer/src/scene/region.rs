//! Rectangles of cells. Everything prepared is built by refreshing one, so that an edit and a full
//! build cannot differ.

use std::ops::Range;

use glam::{I64Vec2, UVec2};
use rayon::prelude::*;
use skyridge_terrain::{Edges, Heightmap};

/// Cells from `start` up to `end`, which may reach beyond a grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Region {
    pub start: I64Vec2,
    pub end: I64Vec2,
}

/// The size of a grid, and what lies beyond it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grid {
    pub size: UVec2,
    pub edges: Edges,
}

/// The cells of a region that lie in one piece inside a grid.
#[derive(Clone, Debug)]
pub(crate) struct Patch {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Region {
    pub fn grown(self, cells: i64) -> Self {
        Self {
            start: self.start - cells,
            end: self.end + cells,
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
        }
    }

    pub fn transposed(self) -> Self {
        Self {
            start: I64Vec2::new(self.start.y, self.start.x),
            end: I64Vec2::new(self.end.y, self.end.x),
        }
    }

    /// The cells of another grid over the same land that touch these.
    pub fn regridded(self, from: Grid, to: Grid) -> Self {
        let (from, to) = (from.size.as_i64vec2(), to.size.as_i64vec2());
        Self {
            start: (self.start * to).div_euclid(from),
            end: (self.end * to + from - 1).div_euclid(from),
        }
    }
}

impl From<&Patch> for Region {
    fn from(Patch { columns, rows }: &Patch) -> Self {
        Self {
            start: I64Vec2::new(columns.start as i64, rows.start as i64),
            end: I64Vec2::new(columns.end as i64, rows.end as i64),
        }
    }
}

impl Grid {
    pub fn of(map: &Heightmap) -> Self {
        Self {
            size: UVec2::new(map.columns(), map.rows()),
            edges: map.edges(),
        }
    }

    /// This grid and each coarser level of detail, down to one cell.
    pub fn levels(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |grid| {
            (grid.size != UVec2::ONE).then(|| grid.halved())
        })
    }

    pub fn width(self) -> usize {
        self.size.x as usize
    }

    pub fn height(self) -> usize {
        self.size.y as usize
    }

    pub fn all(self) -> Region {
        Region {
            start: I64Vec2::ZERO,
            end: self.size.as_i64vec2(),
        }
    }

    pub fn transposed(self) -> Self {
        Self {
            size: UVec2::new(self.size.y, self.size.x),
            ..self
        }
    }

    /// The next level of detail. Odd sides round up, so its cells are a little under twice the size.
    pub fn halved(self) -> Self {
        Self {
            size: (self.size + 1) / 2,
            ..self
        }
    }

    #[inline]
    pub fn column(self, column: i64) -> usize {
        self.inside(column, self.size.x.into())
    }

    #[inline]
    pub fn row(self, row: i64) -> usize {
        self.inside(row, self.size.y.into())
    }

    #[inline]
    fn inside(self, index: i64, count: i64) -> usize {
        (match self.edges {
            _ if (0..count).contains(&index) => index,
            // The usual sizes need no division, which is slow on older processors.
            Edges::Wrap if count & (count - 1) == 0 => index & (count - 1),
            Edges::Wrap => index.rem_euclid(count),
            Edges::Clip => index.clamp(0, count - 1),
        }) as usize
    }

    /// Whether a region covers a column of the grid.
    #[inline]
    pub fn has_column(self, region: Region, column: usize) -> bool {
        let (from_start, width) = (column as i64 - region.start.x, self.size.x.into());
        let covered = 0..region.end.x - region.start.x;
        covered.contains(&from_start)
            || self.edges == Edges::Wrap && covered.contains(&from_start.rem_euclid(width))
    }

    /// Up to four pieces, since a region may cross both seams.
    pub fn patches(self, region: Region) -> impl Iterator<Item = Patch> {
        let pieces = move |axis: usize| {
            let start = region.start[axis];
            let end = region.end[axis];
            let count = i64::from(self.size[axis]);
            let (start, end) = match self.edges {
                Edges::Wrap if end - start < count => (
                    start.rem_euclid(count),
                    start.rem_euclid(count) + end - start,
                ),
                Edges::Wrap => (0, count),
                Edges::Clip => (start.max(0), end.min(count)),
            };
            [start..end.min(count), 0..end - count]
                .into_iter()
                .filter(|piece| !piece.is_empty())
                .map(|piece| piece.start as usize..piece.end as usize)
        };
        pieces(1).flat_map(move |rows| {
            pieces(0).map(move |columns| Patch {
                columns,
                rows: rows.clone(),
            })
        })
    }

    /// For a cell of the halved grid, the cell of this one before its centre and the fraction of the next.
    #[inline]
    pub fn source(self, axis: usize, coarse: usize) -> (usize, f32) {
        let count = self.size[axis];
        if count.is_multiple_of(2) {
            return (coarse * 2, 0.5);
        }
        let place = (coarse as f64 + 0.5) * f64::from(count) / f64::from(count.div_ceil(2)) - 0.5;
        (place as usize, place.fract() as f32)
    }
}

impl Patch {
    /// Hands out the patch's rows of `cells` in bands, with each band's first row; in parallel where that pays.
    pub fn for_bands<T: Send>(
        &self,
        cells: &mut [T],
        stride: usize,
        band: usize,
        fill: impl Fn(usize, &mut [T]) + Sync,
    ) {
        const CELLS_PER_JOB: usize = 1 << 13;
        cells[self.rows.start * stride..self.rows.end * stride]
            .par_chunks_mut(stride * band)
            .enumerate()
            .with_min_len(CELLS_PER_JOB.div_ceil(self.columns.len() * band))
            .for_each(|(index, rows)| fill(self.rows.start + index * band, rows));
    }
}

/// A row length of at least `entries` that is an odd number of cache lines, so that a walk down a
/// column uses the whole cache.
pub(crate) fn stride_for<T>(entries: usize) -> usize {
    let line = 64 / size_of::<T>();
    (entries.div_ceil(line) | 1) * line
}
