//! Where a map's cells are in its picture, for each orientation.

use super::element::Element;
use crate::Error;
use crate::error::refuse;

pub(super) const MAX_SIDE: i64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Orientation {
    Orthogonal,
    Isometric,
    /// Staggered maps are hexagonal ones whose straight sides have no length.
    Staggered {
        /// 0 where every other column is shifted, 1 where every other row is.
        axis: usize,
        /// Whether the even (0) or odd (1) ones are.
        parity: i64,
        side: i64,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Grid {
    pub orientation: Orientation,
    /// Tiled's word for the orientation.
    pub name: &'static str,
    /// Tiled's column and row of the first cell, which an infinite map can have anywhere.
    pub origin: [i64; 2],
    pub size: [i64; 2],
    pub cell: [i64; 2],
    /// Whether columns, and rows, are drawn from the last to the first.
    pub is_reversed: [bool; 2],
}

impl Grid {
    /// `bounds` is the origin and the size of what an infinite map holds.
    pub fn read(map: &Element, bounds: Option<[[i64; 2]; 2]>) -> Result<Self, Error> {
        let staggered = |side: u16| Orientation::Staggered {
            axis: (map.get("staggeraxis") != Some("x")).into(),
            parity: (map.get("staggerindex") != Some("even")).into(),
            side: side.into(),
        };
        let (name, orientation) = match map.get("orientation") {
            Some("orthogonal") => ("orthogonal", Orientation::Orthogonal),
            Some("oblique") => ("oblique", Orientation::Orthogonal),
            Some("isometric") => ("isometric", Orientation::Isometric),
            Some("staggered") => ("staggered", staggered(0)),
            Some("hexagonal") => (
                "hexagonal",
                staggered(map.number("hexsidelength")?.unwrap_or(0)),
            ),
            _ => return Err(map.wrong("orientation")),
        };
        let [origin, size] = match bounds {
            Some(bounds) => bounds,
            None => [[0; 2], [map.required("width")?, map.required("height")?]],
        };
        let cell = [map.required("tilewidth")?, map.required("tileheight")?];
        if !size
            .iter()
            .chain(&cell)
            .all(|side| (1..=MAX_SIDE).contains(side))
        {
            refuse!(
                "the map is {}x{} cells of {}x{}, and the limits for both are 1 to 4,096 a side",
                size[0],
                size[1],
                cell[0],
                cell[1]
            );
        }
        let order = map.get("renderorder").unwrap_or_default();
        Ok(Self {
            orientation,
            name,
            origin,
            size,
            cell,
            is_reversed: [order.starts_with("left"), order.ends_with("up")],
        })
    }

    pub fn is_orthogonal(&self) -> bool {
        self.orientation == Orientation::Orthogonal
    }

    pub fn cell_count(&self) -> usize {
        (self.size[0] * self.size[1]) as usize
    }

    /// The column and row of a cell, from its offset in a layer.
    pub fn place(&self, offset: usize) -> [i64; 2] {
        [offset as i64 % self.size[0], offset as i64 / self.size[0]]
    }

    /// The box around a cell. Tiled rounds a staggered one down to even sides.
    pub fn cell_box(&self) -> [i64; 2] {
        match self.orientation {
            Orientation::Staggered { .. } => self.cell.map(|side| (side & !1).max(1)),
            _ => self.cell,
        }
    }

    /// Pixels from one column, and one row, to the next.
    fn pitch(&self) -> [i64; 2] {
        let mut pitch = self.cell_box();
        if let Orientation::Staggered { axis, side, .. } = self.orientation {
            pitch[axis] = ((pitch[axis] - side) / 2 + side).max(1);
        }
        pitch
    }

    /// The top left of the box around a cell.
    pub fn corner(&self, place: [i64; 2]) -> [i64; 2] {
        let ([column, row], [width, height]) = (place, self.pitch());
        let mut corner = [column * width, row * height];
        match self.orientation {
            Orientation::Orthogonal => {}
            Orientation::Isometric => {
                corner = [
                    (column - row + self.size[1] - 1) * width / 2,
                    (column + row) * height / 2,
                ];
            }
            Orientation::Staggered { axis, parity, .. } if place[axis] & 1 == parity => {
                corner[1 - axis] += self.cell_box()[1 - axis] / 2;
            }
            Orientation::Staggered { .. } => {}
        }
        corner
    }

    /// The columns and rows of cells that cover the map's picture.
    pub fn covering_size(&self) -> [i64; 2] {
        let [columns, rows] = self.size;
        // The furthest cells are in the last two columns or rows, or at an isometric map's corner.
        let places = [
            [columns - 1, 0],
            [columns - 1, rows - 1],
            [columns - 2, rows - 1],
            [columns - 1, rows - 2],
        ];
        let corners = places.map(|place| self.corner(place.map(|index| index.max(0))));
        [0, 1].map(|axis| {
            let last = corners
                .iter()
                .fold(0, |last, corner| corner[axis].max(last));
            (last + self.cell_box()[axis] + self.cell[axis] - 1) / self.cell[axis]
        })
    }

    /// An object's position or size, in cells. On an isometric map both axes count in a cell's height.
    pub fn object_in_cells(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [width, height] = self.pitch().map(|side| side as f64);
        match self.orientation {
            Orientation::Isometric => [x / height, y / height],
            _ => [x / width, y / height],
        }
    }

    /// A layer's offset, which is in pixels of the picture, in cells.
    pub fn offset_in_cells(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [width, height] = self.pitch().map(|side| side as f64);
        match self.orientation {
            Orientation::Isometric => [y / height + x / width, y / height - x / width],
            _ => [x / width, y / height],
        }
    }
}
