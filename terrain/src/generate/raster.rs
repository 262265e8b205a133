//! The shape of a grid, and the ways from each cell to those around it.

use glam::Vec2;

use crate::{Edges, parallel};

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

pub(super) const ROWS_PER_JOB: usize = 32;

/// The shape of a grid.
#[derive(Clone, Copy, Debug)]
pub(super) struct Raster {
    pub width: usize,
    pub height: usize,
    pub cell_size: Vec2,
    pub edges: Edges,
}

impl Raster {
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
    pub fn inside(self, index: isize, count: usize) -> usize {
        match self.edges {
            _ if (index as usize) < count => index as usize,
            Edges::Wrap => index.rem_euclid(count as isize) as usize,
            Edges::Clip => index.clamp(0, count as isize - 1) as usize,
        }
    }

    /// From a cell's index to those of its [`NEIGHBOURS`], away from the rim.
    #[inline]
    fn steps(self) -> [isize; 8] {
        NEIGHBOURS.map(|(east, south)| south * self.width as isize + east)
    }

    fn neighbour(self, x: usize, y: usize, (east, south): (isize, isize)) -> usize {
        self.inside(y as isize + south, self.height) * self.width
            + self.inside(x as isize + east, self.width)
    }

    #[inline]
    pub fn neighbours(self, cell: usize) -> [usize; 8] {
        let y = (cell as u32 / self.width as u32) as usize;
        let x = cell - y * self.width;
        if (1..self.width - 1).contains(&x) && (1..self.height - 1).contains(&y) {
            self.steps().map(|step| cell.wrapping_add_signed(step))
        } else {
            NEIGHBOURS.map(|way| self.neighbour(x, y, way))
        }
    }

    /// Finds the cell that each one's direction leads to: one of its [`NEIGHBOURS`], or after those itself.
    pub fn find_ends(self, directions: &[u8], ends: &mut [u32]) {
        let mut steps = [0; 256];
        steps[..8].copy_from_slice(&self.steps());
        self.by_rows(ends, |y, row| {
            let first = y * self.width;
            let directions = &directions[first..][..self.width];
            for ((end, &direction), cell) in row.iter_mut().zip(directions).zip(first..) {
                *end = cell.wrapping_add_signed(steps[usize::from(direction)]) as u32;
            }
            let is_rim = y == 0 || y + 1 == self.height;
            for x in (0..self.width).step_by(if is_rim { 1 } else { self.width.max(2) - 1 }) {
                if let Some(&way) = NEIGHBOURS.get(usize::from(directions[x])) {
                    row[x] = self.neighbour(x, y, way) as u32;
                }
            }
        })
    }

    /// Hands out the rows of a layer, each with its number.
    fn by_rows<T: Send>(self, layer: &mut [T], work: impl Fn(usize, &mut [T]) + Sync) {
        parallel::in_runs(layer, ROWS_PER_JOB * self.width, &|first, rows| {
            for (y, row) in (first / self.width..).zip(rows.chunks_mut(self.width)) {
                work(y, row);
            }
        });
    }

    /// Values for each row, from its number.
    pub fn fill_rows(self, fill: impl Fn(usize, &mut [f32]) + Sync) -> Vec<f32> {
        let mut values = vec![0.0; self.width * self.height];
        self.by_rows(&mut values, fill);
        values
    }

    /// A value for each cell, from its column and row.
    pub fn fill(self, value: impl Fn(usize, usize) -> f32 + Sync) -> Vec<f32> {
        self.fill_rows(|y, row| {
            for (x, cell) in row.iter_mut().enumerate() {
                *cell = value(x, y);
            }
        })
    }
}
