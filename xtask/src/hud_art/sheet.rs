//! A paletted sheet of cells, drawn on with a square pen.

pub struct Sheet {
    pub width: u32,
    pub height: u32,
    pub indices: Vec<u8>,
    cell: [u32; 2],
}

/// A square pen, and where its 0, 0 is in a cell.
#[derive(Clone, Copy)]
pub struct Pen {
    pub size: u32,
    pub origin: [u32; 2],
    pub index: u8,
}

impl Sheet {
    pub fn new(cell: [u32; 2], columns: u32, cells: usize) -> Self {
        let width = cell[0] * columns;
        let height = cell[1] * (cells as u32).div_ceil(columns);
        Self {
            width,
            height,
            indices: vec![0; (width * height) as usize],
            cell,
        }
    }

    pub fn set(&mut self, cell: u32, x: u32, y: u32, index: u8) {
        let [width, height] = self.cell;
        assert!(x < width && y < height, "{x}, {y} is outside cell {cell}");
        let columns = self.width / width;
        self.indices
            [((cell / columns * height + y) * self.width + cell % columns * width + x) as usize] =
            index;
    }

    /// Strokes are separated by spaces. A stroke is a row of points, each an x and a y digit in base 36.
    pub fn stroke(&mut self, cell: u32, pen: Pen, strokes: &str) {
        for stroke in strokes.split_whitespace() {
            let points = points_of(stroke);
            for (&from, &to) in points.iter().zip(points[1..].iter().chain(points.last())) {
                // From the top down, so that a line and its mirror image round alike.
                let (from, to) = if from[1] <= to[1] {
                    (from, to)
                } else {
                    (to, from)
                };
                let steps = from[0].abs_diff(to[0]).max(from[1].abs_diff(to[1])).max(1);
                for step in 0..=steps {
                    let [x, y] = [0, 1].map(|axis| {
                        let moved =
                            (2 * step * from[axis].abs_diff(to[axis]) + steps - 1) / (2 * steps);
                        pen.origin[axis]
                            + if from[axis] < to[axis] {
                                from[axis] + moved
                            } else {
                                from[axis] - moved
                            }
                    });
                    for dot in 0..pen.size * pen.size {
                        self.set(cell, x + dot % pen.size, y + dot / pen.size, pen.index);
                    }
                }
            }
        }
    }
}

pub fn points_of(stroke: &str) -> Vec<[u32; 2]> {
    let digits: Vec<u32> = stroke
        .chars()
        .filter_map(|digit| digit.to_digit(36))
        .collect();
    let (points, []) = digits.as_chunks() else {
        panic!("{stroke} has half a point")
    };
    points.into()
}
