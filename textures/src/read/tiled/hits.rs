//! Which cells block: from hit layers, and from tiles' collision shapes.

use super::grid::Grid;
use super::layers::Chunk;
use super::shape::Area;
use super::tileset::Set;

pub(super) struct Hits<'a> {
    pub grid: &'a Grid,
    pub cells: Vec<bool>,
}

impl Hits<'_> {
    /// Every cell that an area touches blocks. The area is in cells.
    pub fn block(&mut self, [start, end]: Area) {
        // An edge on a cell's border, give or take rounding, does not touch the cell beyond it.
        const SLACK: f64 = 1e-6;
        let [columns, rows] = [0, 1].map(|axis| {
            let end = ((end[axis] - SLACK).ceil() as usize).min(self.grid.size[axis] as usize);
            ((start[axis] + SLACK) as usize).min(end)..end
        });
        for row in rows {
            self.cells[row * self.grid.size[0] as usize..][columns.clone()].fill(true);
        }
    }

    /// Blocks an area in Tiled's columns and rows, moved by a layer's offset.
    fn block_moved(&mut self, area: Area, offset: [f64; 2]) {
        let shift = self.grid.offset_in_cells(offset);
        self.block(area.map(|point| {
            [0, 1].map(|axis| point[axis] + shift[axis] - self.grid.origin[axis] as f64)
        }));
    }

    pub fn add_tiles(&mut self, chunks: &[Chunk], offset: [f64; 2]) {
        for (place, _) in chunks.iter().flat_map(Chunk::tiles) {
            let start = place.map(|index| index as f64);
            self.block_moved([start, start.map(|index| index + 1.0)], offset);
        }
    }

    pub fn add_object(&mut self, area: Area, offset: [f64; 2]) {
        self.block_moved(area.map(|point| self.grid.object_in_cells(point)), offset);
    }

    /// Blocks what the collision shapes of a tile touch, as it is flipped and placed.
    pub fn add_shapes(&mut self, set: &Set, id: u32, flips: [bool; 3], place: [i64; 2]) {
        let Some((shapes, region)) = set.shapes.get(&id).zip(set.region(id)) else {
            return;
        };
        if !self.grid.is_orthogonal() {
            self.cells[(place[1] * self.grid.size[0] + place[0]) as usize] = true;
            return;
        }
        let [corner, size] = set.placement(id, flips[2], self.grid.cell);
        for shape in shapes {
            let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
                let from = axis ^ usize::from(flips[2]);
                let [low, high] = shape.map(|point| point[from] / f64::from(region.size[from]));
                let span = if flips[axis] {
                    [1.0 - high, 1.0 - low]
                } else {
                    [low, high]
                };
                span.map(|part| {
                    let pixels = corner[axis] as f64 + part * size[axis] as f64;
                    place[axis] as f64 + pixels / self.grid.cell[axis] as f64
                })
            });
            self.block([[left, top], [right, bottom]]);
        }
    }
}
