//! A grid as a list of points: x, y and the height on each line, in any order.

use glam::DVec2;

use super::Diagnostic;
use super::cells::Cells;
use super::dataset::Dataset;
use super::error::{Fault, quoted, refuse, reserve};
use super::input::{self, Input, parse_number};
use crate::{check_size, crs::letters_and_digits, georeference::north_up};

/// A grid of more cells than this needs a point in one of each hundred.
const SMALL_GRID: usize = 1 << 16;

/// How a header may begin the names of the three columns.
const NAMES: [&[&str]; 3] = [
    &["x", "lon", "east"],
    &["y", "lat", "north"],
    &["z", "alt", "ele", "h", "dem"],
];

const NOT_A_GRID: &str = "the points do not lie on a grid; interpolate one from them in a GIS";

/// A comma is decimal where something else stands between the numbers.
fn fields(line: &str) -> Vec<&str> {
    let words: Vec<_> = line
        .split([' ', '\t', ';', '|'])
        .map(|word| word.trim_matches([',', '"']))
        .filter(|word| !word.is_empty())
        .collect();
    match line.contains([';', '\t']) || words.len() >= 3 {
        true => words,
        false => line
            .split(',')
            .map(|word| word.trim_matches([' ', '"']))
            .collect(),
    }
}

fn points(text: &str) -> Result<Vec<(DVec2, f32)>, Fault> {
    let (mut points, mut columns) = (Vec::new(), [0, 1, 2]);
    let lines = text
        .lines()
        .flat_map(|line| line.split('\r'))
        .map(str::trim);
    for (number, line) in (1..)
        .zip(lines)
        .filter(|(_, line)| !line.starts_with(['#', '/']))
    {
        let fields = fields(line);
        let value = |column: usize| match *fields.get(column)? {
            "" => Some(f64::NAN),
            field => parse_number(field),
        };
        match columns.map(value) {
            _ if fields.iter().all(|field| field.is_empty()) => {}
            [Some(x), Some(y), Some(z)] if (x + y).is_finite() => {
                if points.try_reserve(1).is_err() {
                    refuse!(
                        "there is not enough memory for its points; convert it with `gdal_translate INPUT terrain.tif`"
                    );
                }
                points.push((DVec2::new(x, y), z as f32));
            }
            // A header or a title, unless it is a point with one bad number.
            given
                if points.is_empty()
                    && line.contains(char::is_alphabetic)
                    && given
                        .iter()
                        .flatten()
                        .filter(|value| value.is_finite())
                        .count()
                        < 2 =>
            {
                let named = |names: &[&str]| {
                    fields.iter().position(|field| {
                        names
                            .iter()
                            .any(|name| letters_and_digits(field).starts_with(name))
                    })
                };
                if let [Some(x), Some(y), Some(z)] = NAMES.map(named) {
                    columns = [x, y, z];
                }
            }
            _ => refuse!(
                "line {number}: expected x, y and a height, but found {}",
                quoted(line.as_bytes())
            ),
        }
    }
    Ok(points)
}

/// The first of evenly spaced positions, the step and their count. Some may be missing.
fn axis(mut positions: Vec<f64>) -> Result<(f64, f64, f64), Fault> {
    positions.sort_unstable_by(f64::total_cmp);
    positions.dedup();
    let gaps = || positions.windows(2).map(|pair| pair[1] - pair[0]);
    // Rounding may give one column several positions.
    let widest = gaps().fold(0.0, f64::max);
    let least = gaps()
        .filter(|&gap| gap > widest / 1e4)
        .fold(widest, f64::min);
    if least == 0.0 {
        refuse!("the points lie on one line, so they do not give the size of a cell");
    }
    let steps: f64 = gaps().map(|gap| (gap / least).round()).sum();
    let (first, step) = (
        positions[0],
        (positions[positions.len() - 1] - positions[0]) / steps,
    );
    let is_on_grid = |position: &f64| ((position - first) / step + 0.1).fract() < 0.2;
    if !positions.iter().all(is_on_grid) {
        refuse!("{NOT_A_GRID}");
    }
    Ok((first, step, steps + 1.0))
}

pub(super) fn open(file: Input) -> Result<Dataset, Fault> {
    let points = points(&input::read_text(file)?)?;
    if points.is_empty() {
        refuse!(UnknownFormat: "this is not an elevation file in a known format, and no line has x, y and a height; list one point on each line");
    }
    let (west, step_x, columns) = axis(points.iter().map(|point| point.0.x).collect())?;
    let (south, step_y, rows) = axis(points.iter().map(|point| point.0.y).collect())?;
    if columns * rows > SMALL_GRID.max(100 * points.len()) as f64
        || columns * rows > (points.len() as f64).powf(1.9).max(16.0)
    {
        refuse!("{NOT_A_GRID}");
    }
    let cells = check_size(columns as u64, rows as u64)?;
    let step = DVec2::new(step_x, step_y);
    let transform = north_up(
        DVec2::new(west, south) + step * DVec2::new(-0.5, rows - 0.5),
        step,
    );
    let mut dataset = Dataset::new("XYZ", (columns as u32, rows as u32), move |notes| {
        let mut values = reserve(cells)?;
        values.resize(cells, f32::NAN);
        let mut repeated = 0;
        for &(at, height) in &points {
            let cell = ((at - transform.translation) / step)
                .abs()
                .min(DVec2::new(columns, rows) - 1.0)
                .as_usizevec2();
            let old = std::mem::replace(&mut values[cell.y * columns as usize + cell.x], height);
            repeated += usize::from(!old.is_nan() && old != height);
        }
        if repeated > 0 {
            notes.push(Diagnostic::warning(
                format!("{repeated} cells have a second, different height, and the last counts"),
                None,
            ));
        }
        // A list that is whole but for the end of its last row or column.
        let last = points[points.len() - 1].0;
        let lines = [
            (
                columns,
                points.iter().filter(|point| point.0.y == last.y).count(),
            ),
            (
                rows,
                points.iter().filter(|point| point.0.x == last.x).count(),
            ),
        ];
        if lines.iter().any(|&(whole, given)| {
            given < whole as usize && cells + given == points.len() + whole as usize
        }) {
            let message = "its last row of points is not whole; if the file is cut off, save or download it again";
            notes.push(Diagnostic::warning(message, None));
        }
        Ok(Cells::Values(values))
    });
    dataset.metadata.transform = Some(transform);
    Ok(dataset)
}
