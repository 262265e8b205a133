//! The lines that vertical planes through the eye make in the picture.
//!
//! They meet at the apex: the image of the point straight below or above the eye. The diagonals
//! through it cut the picture into up to four fans, in each of which the lines cross every row, or
//! every column, at even spacing. A fan calls those its rows, counts them as the rays rise, and
//! calls a place along one of them its column. For a level camera there is one fan, and its lines
//! are the picture's columns.

use std::ops::Range;

use glam::{DVec2, DVec3};

use crate::pinhole::Pinhole;
use crate::simd::LANES;

/// Packets in a bundle. Narrow bundles write the picture in runs too short for the processor's page
/// tables, and wide ones have more spans than its cache holds.
pub(super) const PACKETS: usize = 8;
/// Lines that are swept together.
pub(super) const BUNDLE_WIDTH: usize = PACKETS * LANES;

/// Where a fan lies from the apex.
#[derive(Clone, Copy)]
pub(super) struct Side {
    axis: usize,
    sign: f64,
}

pub(super) const SIDES: [Side; 4] = [
    Side {
        axis: 1,
        sign: -1.0,
    },
    Side { axis: 1, sign: 1.0 },
    Side {
        axis: 0,
        sign: -1.0,
    },
    Side { axis: 0, sign: 1.0 },
];

/// One vertical half plane, as the march sees it: the ray of row `r` is `first + rise * r`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub ground_direction: DVec2,
    pub first: DVec3,
    pub rise: DVec3,
}

/// A row's pixels, and the line through each: `first_line + column * lines_per_column`.
#[derive(Clone)]
struct Row {
    columns: [f64; 2],
    first_line: f64,
    lines_per_column: f64,
    spacing: f64,
}

#[derive(Default)]
pub(super) struct Fan {
    /// The lines are the picture's columns.
    pub upright: bool,
    /// From a pixel to the next of its row, and to that of the next row, in the picture's storage.
    pub column_step: usize,
    pub row_step: isize,
    first_pixel: usize,
    /// The ray of column 0 in row 0, and how it changes with the column and the row.
    first_ray: DVec3,
    per_column: DVec3,
    per_row: DVec3,
    /// The row farthest from the apex, where line n runs through column n.
    widest_row: f64,
    apex: DVec2,
    first_row: usize,
    rows: Vec<Row>,
    lines: Range<i64>,
}

/// Neighbouring lines, and the pixels that lie between them.
#[derive(Default)]
pub(super) struct Bundle {
    pub lines: Vec<Line>,
    pub row_count: usize,
    /// Of a rectangle, only the first.
    pub rows: Vec<Run>,
}

impl Bundle {
    /// Whether its pixels are a full bundle of whole columns of the picture.
    pub fn is_rectangle(&self) -> bool {
        self.rows.len() < self.row_count
    }
}

/// A bundle's pixels in one row.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub first_pixel: usize,
    pub count: usize,
    /// Where the first pixel lies among the bundle's lines.
    pub first_line: f32,
    pub lines_per_pixel: f32,
}

impl Fan {
    pub fn set_up(&mut self, projection: &Pinhole, side: Side) {
        self.upright = projection.forward.z == 0.0 && projection.right.z == 0.0;
        // A level camera's apex is infinitely far off; a very far one gives the same lines.
        let tilt = if projection.forward.z > 0.0 {
            projection.forward.z.max(1e-7)
        } else {
            projection.forward.z.min(-1e-7)
        };
        // Moving the whole picture a little keeps the apex off the centre of a pixel, which would have no line.
        let nudge = if self.upright {
            DVec2::ZERO
        } else {
            DVec2::new(0.003, 0.002)
        };
        let apex = projection.centre
            + nudge
            + DVec2::new(
                projection.right.z,
                projection.down.z / projection.down.length_squared(),
            ) * (projection.focal / tilt);

        let (along, across) = (side.axis, 1 - side.axis);
        let size = [projection.width, projection.height];
        let steps = [1, projection.width];
        let axes = [projection.right, projection.down];
        let rising = if tilt < 0.0 { side.sign } else { -side.sign };
        let mut corner = DVec2::splat(0.5);
        (self.first_pixel, self.row_step) = (0, steps[along] as isize);
        if rising < 0.0 {
            corner[along] = size[along] as f64 - 0.5;
            (self.first_pixel, self.row_step) = ((size[along] - 1) * steps[along], -self.row_step);
        }
        self.column_step = steps[across];
        self.first_ray = projection.ray(corner - nudge);
        (self.per_column, self.per_row) = (
            axes[across] / projection.focal,
            axes[along] * rising / projection.focal,
        );
        self.apex = DVec2::new(apex[across] - 0.5, (apex[along] - corner[along]) * rising);

        let apex = self.apex;
        let columns_of = |row: usize| {
            let reach = (row as f64 - apex.y) * rising * side.sign * (1.0 + 1e-12);
            let columns = round_up(apex.x - reach).min(size[across])
                ..round_up((apex.x + reach).next_up()).min(size[across]);
            (reach > 0.0 && !columns.is_empty()).then_some(columns)
        };
        self.rows.clear();
        self.lines = 0..0;
        // The reach changes steadily, so with none at either end there is none at all.
        if [0, size[along] - 1]
            .into_iter()
            .all(|row| columns_of(row).is_none())
        {
            return;
        }
        let mut used = (0..size[along]).filter(|&row| columns_of(row).is_some());
        let Some(first) = used.next() else { return };
        let last = used.next_back().unwrap_or(first);
        self.first_row = first;
        self.widest_row = if tilt < 0.0 { last } else { first } as f64;

        let (mut lowest, mut highest) = (f64::MAX, f64::MIN);
        let all_alike = self.upright && columns_of(first) == columns_of(last);
        for row in first..=if all_alike { first } else { last } {
            let (start, spacing) = self.lines_in_row(row as f64);
            let columns = columns_of(row).unwrap_or_default();
            let row = Row {
                columns: [columns.start as f64, columns.end as f64],
                first_line: -start / spacing,
                lines_per_column: 1.0 / spacing,
                spacing,
            };
            lowest = lowest.min(row.line_of(row.columns[0]));
            highest = highest.max(row.line_of(row.columns[1] - 1.0));
            self.rows.push(row);
        }
        self.rows.resize(last + 1 - first, self.rows[0].clone());
        let margin = f64::from(u8::from(!self.upright));
        self.lines = (lowest - margin).floor() as i64..(highest + margin).ceil() as i64 + 1;
    }

    /// The column of line 0 in a row, and the columns from line to line.
    fn lines_in_row(&self, row: f64) -> (f64, f64) {
        let narrowing = if self.upright {
            0.0
        } else {
            (self.widest_row - row) / (self.widest_row - self.apex.y)
        };
        (self.apex.x * narrowing, 1.0 - narrowing)
    }

    /// Slanted bundles share a line, since their pixels lie between lines.
    fn bundle_spacing(&self) -> usize {
        BUNDLE_WIDTH - usize::from(!self.upright)
    }

    pub fn bundle_count(&self) -> usize {
        ((self.lines.end - self.lines.start) as usize).div_ceil(self.bundle_spacing())
    }

    /// No pixel is in two bundles: one ends, in each row, by the very sum with which the next starts.
    #[inline(always)]
    pub fn bundle(&self, index: usize, bundle: &mut Bundle) {
        let [first_line, next_line] = [index, index + 1]
            .map(|index| self.lines.start + (index * self.bundle_spacing()) as i64);

        bundle.lines.clear();
        let columns =
            |row: &Row| [first_line, next_line].map(|line| row.first_column_from(line as f64));
        let has_pixels = |row: &Row| matches!(columns(row), [start, end] if start < end);
        let skipped = self
            .rows
            .iter()
            .position(has_pixels)
            .unwrap_or(self.rows.len());
        let (first_row, mut rows) = (self.first_row + skipped, &self.rows[skipped..]);
        bundle.row_count = rows.iter().rposition(has_pixels).map_or(0, |last| last + 1);
        let is_rectangle =
            |row: &Row| matches!(columns(row), [start, end] if end - start == BUNDLE_WIDTH);
        rows = &rows[..if self.upright && rows.first().is_some_and(is_rectangle) {
            1
        } else {
            bundle.row_count
        }];
        bundle.rows.resize(rows.len(), Run::default());
        let mut row_start = self
            .first_pixel
            .wrapping_add_signed(first_row as isize * self.row_step);
        for (run, row) in bundle.rows.iter_mut().zip(rows) {
            let [start, end] = [
                row.first_column_from(first_line as f64),
                row.first_column_from(next_line as f64),
            ];
            *run = Run {
                first_pixel: row_start + start * self.column_step,
                count: end - start,
                first_line: (row.line_of(f64::from(start as i32)) - first_line as f64) as f32,
                lines_per_pixel: row.lines_per_column as f32,
            };
            row_start = row_start.wrapping_add_signed(self.row_step);
        }

        let ray = |line: i64, row: f64| {
            let (start, spacing) = self.lines_in_row(row);
            self.first_ray + self.per_column * (start + spacing * line as f64) + self.per_row * row
        };
        bundle
            .lines
            .extend((first_line..self.lines.end).take(BUNDLE_WIDTH).map(|line| {
                let first = ray(line, first_row as f64);
                Line {
                    ground_direction: ray(line, self.widest_row).truncate(),
                    first,
                    rise: ray(line, first_row as f64 + 1.0) - first,
                }
            }));
    }
}

impl Row {
    #[inline(always)]
    fn line_of(&self, column: f64) -> f64 {
        self.first_line + column * self.lines_per_column
    }

    /// The row's first column that is on or after a line.
    #[inline(always)]
    fn first_column_from(&self, line: f64) -> usize {
        let ([start, end], column) = (self.columns, (line - self.first_line) * self.spacing);
        let column = if column > start { column } else { start };
        // Adding 2^52 leaves the whole number in the low bits, without the checks of a cast.
        ((if column < end { column } else { end }).ceil() + (1_u64 << 52) as f64).to_bits() as u32
            as usize
    }
}

/// Rounds up to a column, without the call that `ceil` is on older processors.
fn round_up(column: f64) -> usize {
    let whole = column as i32;
    whole
        .saturating_add(i32::from(f64::from(whole) < column))
        .max(0) as usize
}

#[cfg(test)]
mod tests {
    use glam::{UVec2, Vec3};
    use proptest::prelude::*;

    use super::*;
    use crate::Camera;

    fn angle() -> impl Strategy<Value = f32> {
        prop_oneof![
            -180.0_f32..180.0,
            (-4..=4).prop_map(|eighth| eighth as f32 * 45.0)
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        /// The sweep's unchecked writes rest on this.
        #[test]
        fn bundles_share_no_pixel_and_miss_none(pitch in angle(), roll in angle(), fov in 0.1_f32..179.0, width in 1_u32..200, height in 1_u32..200) {
            let camera = Camera::new(Vec3::ZERO).with_look(10.0, pitch, roll).with_fov(fov);
            let projection = Pinhole::new(&camera, UVec2::new(width, height));
            let (mut fan, mut bundle) = (Fan::default(), Bundle::default());
            let mut owners = vec![None; projection.width * projection.height];
            for (number, side) in SIDES.into_iter().enumerate() {
                fan.set_up(&projection, side);
                for index in 0..fan.bundle_count() {
                    fan.bundle(index, &mut bundle);
                    for row in 0..bundle.row_count {
                        let below = |first: Run| Run { first_pixel: first.first_pixel.wrapping_add_signed(row as isize * fan.row_step), ..first };
                        let run = if bundle.is_rectangle() { below(bundle.rows[0]) } else { bundle.rows[row] };
                        prop_assert!(run.count <= BUNDLE_WIDTH);
                        for pixel in 0..run.count {
                            let before = owners[run.first_pixel + pixel * fan.column_step].replace(number);
                            prop_assert_ne!(before, Some(number));
                        }
                    }
                }
            }
            prop_assert!(owners.iter().all(Option::is_some));
        }
    }
}
