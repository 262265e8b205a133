//! What a source is asked for.

#[cfg(feature = "std")]
use std::sync::Arc;

use glam::{DVec2, I64Vec2, UVec2};

use super::MapPlane;
#[cfg(feature = "std")]
use crate::Georeference;

#[derive(Clone, Debug)]
enum Layout {
    Plane(MapPlane),
    /// A file's grid, and how many of its cells make one.
    #[cfg(feature = "std")]
    Grid(Arc<Georeference>, f64),
}

/// A rectangle of cells. Places in it count in cells, so the centres of cells are at halves.
#[derive(Clone, Debug)]
pub struct Area {
    layout: Layout,
    cell_size: f64,
    corner: I64Vec2,
    size: UVec2,
}

impl Area {
    /// Square cells on a plane, whose origin is the north-western corner of the cell (0, 0).
    pub fn new(plane: MapPlane, cell_size: f64, corner: I64Vec2, size: UVec2) -> Self {
        Self {
            layout: Layout::Plane(plane),
            cell_size,
            corner,
            size,
        }
    }

    /// All cells of a file's grid, each cut into so many a side.
    #[cfg(feature = "std")]
    pub fn of_grid(grid: &Georeference, divisions: u32) -> Self {
        let divisions = f64::from(divisions.max(1));
        Self {
            layout: Layout::Grid(grid.clone().into(), divisions.recip()),
            cell_size: f64::from(grid.ground_cell_size().min_element()) / divisions,
            corner: I64Vec2::ZERO,
            size: (grid.cells * divisions).as_uvec2(),
        }
    }

    /// Another rectangle of the same cells.
    #[must_use]
    pub fn at(&self, corner: I64Vec2, size: UVec2) -> Self {
        Self {
            corner,
            size,
            ..self.clone()
        }
    }

    /// The north-western cell.
    pub fn corner(&self) -> I64Vec2 {
        self.corner
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// In metres.
    pub fn cell_size(&self) -> f64 {
        self.cell_size
    }

    /// The cells' centres, in rows from the north.
    pub fn centres(&self) -> impl Iterator<Item = DVec2> + use<> {
        let (first, size) = (self.corner.as_dvec2() + 0.5, self.size);
        (0..size.y).flat_map(move |row| {
            (0..size.x).map(move |column| first + UVec2::new(column, row).as_dvec2())
        })
    }

    /// Metres east and south, for a source without a planet.
    pub fn position(&self, cell: DVec2) -> DVec2 {
        match &self.layout {
            Layout::Plane(plane) if plane.planet().is_none() => {
                plane.origin() + cell * self.cell_size
            }
            Layout::Plane(_) => cell * self.cell_size,
            #[cfg(feature = "std")]
            Layout::Grid(grid, step) => {
                grid.transform.transform_point2(cell * *step)
                    * DVec2::new(1.0, -1.0)
                    * grid.crs.unit
            }
        }
    }

    /// The latitude and longitude, for a source with a planet.
    pub fn lat_lon(&self, cell: DVec2) -> Option<(f64, f64)> {
        match &self.layout {
            Layout::Plane(plane) => plane.lat_lon_at(cell * self.cell_size),
            #[cfg(feature = "std")]
            Layout::Grid(grid, step) => grid.lat_lon_at(cell * *step / grid.cells),
        }
    }

    pub(super) fn cells(&self) -> usize {
        self.size.as_usizevec2().element_product()
    }

    /// A latitude and longitude that all rectangles of these cells share, to choose a level of detail by.
    #[cfg(feature = "std")]
    pub(super) fn reference(&self) -> (f64, f64) {
        match &self.layout {
            Layout::Plane(plane) => (plane.origin().y, plane.origin().x),
            Layout::Grid(grid, _) => grid.lat_lon_at(DVec2::splat(0.5)).unwrap_or_default(),
        }
    }

    #[cfg(feature = "std")]
    pub(super) fn grown(&self, cells: u32) -> Self {
        self.at(self.corner - i64::from(cells), self.size + 2 * cells)
    }

    /// The cells of twice the size from which these can be interpolated.
    #[must_use]
    pub fn coarser(&self) -> Self {
        let corner = (self.corner - 1) >> 1_i32;
        let last = (self.corner + self.size.as_i64vec2()) >> 1_i32;
        Self {
            layout: match &self.layout {
                Layout::Plane(plane) => Layout::Plane(*plane),
                #[cfg(feature = "std")]
                Layout::Grid(grid, step) => Layout::Grid(grid.clone(), step * 2.0),
            },
            cell_size: self.cell_size * 2.0,
            corner,
            size: (last - corner + 1).as_uvec2(),
        }
    }

    /// Interpolates these cells from the values of [`coarser`](Self::coarser).
    pub fn upsample(&self, coarse: &[f32]) -> Vec<f32> {
        let (width, odd) = (
            self.coarser().size.x as usize,
            ((self.corner - 1) & 1).as_usizevec2(),
        );
        let mix =
            |pair: [f32; 2], place: usize| pair[0] + (pair[1] - pair[0]) * [0.25, 0.75][place % 2];
        let mut fine = Vec::with_capacity(self.cells());
        for y in odd.y..odd.y + self.size.y as usize {
            let rows = coarse[y / 2 * width..]
                .iter()
                .zip(&coarse[(y / 2 + 1) * width..][..width]);
            let row: Vec<f32> = rows
                .map(|(&upper, &lower)| mix([upper, lower], y))
                .collect();
            fine.extend(
                (odd.x..odd.x + self.size.x as usize).map(|x| mix([row[x / 2], row[x / 2 + 1]], x)),
            );
        }
        fine
    }
}
