//! Reading a path as people and spreadsheets write it.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;

use crate::table::{self, is_remark, records, title};

const LARGEST_NUMBER: f64 = 1e12;
/// Rows that are closer in time than this would make the camera's speed overflow.
const SHORTEST_STEP: f64 = 1e-9;
pub const HEADER: &str = "time,x,y,altitude,heading,pitch,roll";

#[derive(Clone, Debug)]
pub struct Sheet {
    /// At least one, at rising times.
    pub rows: Vec<Row>,
    /// The first two values are latitude and longitude.
    pub in_degrees: bool,
    /// The third value counts from the ground.
    pub above_ground: bool,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub line: usize,
    pub time: f64,
    pub values: [f64; 6],
}

pub fn file(path: &Path) -> Result<Sheet> {
    let bytes = table::read(path, 32, "a path")?;
    ensure!(
        !bytes.contains(&0),
        "it is not UTF-8 text; save it as \"CSV UTF-8\""
    );
    // Only columns that are passed over, such as notes, can hold more than ASCII.
    parse(&table::tidied(&String::from_utf8_lossy(&bytes)))
}

fn parse(text: &str) -> Result<Sheet> {
    let filled = || {
        text.lines()
            .zip(1..)
            .filter(|(line, _)| !is_remark(line) && line.contains(char::is_alphanumeric))
    };
    // What stands above the header, such as a title, is passed over.
    let names_columns = |(line, _): &(&str, usize)| {
        let line = line.to_lowercase();
        HEADER
            .split(',')
            .filter(|name| name.len() > 1 && line.contains(name))
            .count()
            >= 3
    };
    let header = filled().find(names_columns).or_else(|| filled().next());
    let (header, header_line) =
        header.with_context(|| format!("it is empty; a path begins with the line {HEADER}"))?;
    let separator = table::separator_in(header);
    let mut records = records(text, separator).filter(|record| {
        !record.as_ref().is_ok_and(|(line, cells)| {
            *line < header_line || is_remark(&cells[0]) || cells.iter().all(str::is_empty)
        })
    });

    let (line, titles) = records.next().context("it has no header")??;
    let columns = Columns::new(&titles).with_context(|| format!("line {line}"))?;
    let (mut rows, mut marks) = (Vec::<Row>::new(), Marks::default());
    for record in records {
        let (line, cells) = record?;
        let [time, values @ ..] = columns
            .numbers(&cells, line, &mut marks)
            .with_context(|| format!("line {line}"))?;
        rows.push(Row { line, time, values });
    }
    marks.check(separator)?;
    ensure!(
        !rows.is_empty(),
        "it has a header and no rows; add a row for each place that the camera passes"
    );
    if let Some([last, row]) = rows
        .array_windows()
        .find(|[last, row]| row.time - last.time < SHORTEST_STEP)
    {
        bail!(
            "line {}: time {} does not come after {}; sort the rows by time, and give each its own",
            row.line,
            row.time,
            last.time
        );
    }
    Ok(Sheet {
        rows,
        in_degrees: columns.names[1] == "lat",
        above_ground: columns.names[3] == "above_ground",
    })
}

/// Time and the six values of a row: what each is called, and where it stands.
struct Columns {
    names: [&'static str; 7],
    places: [usize; 7],
    count: usize,
}

impl Columns {
    fn new(header: &StringRecord) -> Result<Self> {
        let titles: Vec<String> = header.iter().map(title).collect();
        let has = |name: &str| titles.iter().any(|title| title == name);
        let mut names = ["time", "x", "y", "altitude", "heading", "pitch", "roll"];
        for (usual, other, column) in [
            ("x", "lat", 1),
            ("y", "lon", 2),
            ("altitude", "above_ground", 3),
        ] {
            ensure!(
                !(has(usual) && has(other)),
                "the columns `{usual}` and `{other}` both place the camera; remove one"
            );
            if has(other) || (other == "lon" && has("lat")) {
                names[column] = other;
            }
        }
        ensure!(
            names[2] == "y" || names[1] == "lat",
            "there is a column `lon` but none named `lat`; add it"
        );
        ensure!(
            names.iter().any(|name| has(name)),
            "this is not a path's header; begin the file with the line {HEADER}"
        );
        let mut places = [0; 7];
        for (name, place) in names.iter().zip(&mut places) {
            let mut found = (0..titles.len()).filter(|&index| titles[index] == *name);
            *place = found.next().with_context(|| {
                format!("there is no column `{name}`; the header is {HEADER}, in any order")
            })?;
            ensure!(
                found.next().is_none(),
                "there are two columns named `{name}`; remove one"
            );
        }
        let count = titles
            .iter()
            .rposition(|title| !title.is_empty())
            .map_or(0, |last| last + 1);
        Ok(Self {
            names,
            places,
            count,
        })
    }

    fn numbers(&self, cells: &StringRecord, line: usize, marks: &mut Marks) -> Result<[f64; 7]> {
        ensure!(
            cells.iter().skip(self.count).all(str::is_empty),
            "it has more values than the header's {}; if commas mark decimals, put semicolons between the columns",
            self.count
        );
        let mut numbers = [0.0; 7];
        for ((name, &place), number) in self.names.iter().zip(&self.places).zip(&mut numbers) {
            let cell = cells.get(place).unwrap_or_default();
            ensure!(
                !cell.is_empty(),
                "`{name}` is empty; give every row all its numbers"
            );
            let shown: String = cell.chars().take(30).collect();
            let parsed = cell.replace(',', ".").replace('−', "-").parse::<f64>().ok();
            *number = parsed.with_context(|| format!("`{name}` is {shown:?}, which is not a plain number; leave out units and thousands separators"))?;
            ensure!(
                number.abs() <= LARGEST_NUMBER,
                "`{name}` is {shown}; it must be a finite number, within {LARGEST_NUMBER:e}"
            );
            marks.note(cell, line);
        }
        Ok(numbers)
    }
}

/// How a file uses points and commas inside its numbers.
#[derive(Default)]
struct Marks([Option<Mark>; 2]);

struct Mark {
    line: usize,
    first: String,
    /// Every number with this mark looks like 1,234.
    may_group_thousands: bool,
}

impl Marks {
    const KINDS: [char; 2] = ['.', ','];

    fn note(&mut self, cell: &str, line: usize) {
        for (kind, mark) in Self::KINDS.into_iter().zip(&mut self.0) {
            let Some((whole, rest)) = cell.trim_start_matches(['-', '+', '−']).split_once(kind)
            else {
                continue;
            };
            let mark = mark.get_or_insert_with(|| Mark {
                line,
                first: cell.into(),
                may_group_thousands: true,
            });
            mark.may_group_thousands &=
                (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3;
        }
    }

    fn check(&self, separator: char) -> Result<()> {
        let doubtful = match &self.0 {
            [Some(point), Some(comma)] => bail!(
                "line {}: {} has a comma, but {} on line {} has a point; use one decimal mark, and no thousands separators",
                comma.line,
                comma.first,
                point.first,
                point.line
            ),
            // Spreadsheets put semicolons between the columns where the comma marks decimals.
            [Some(point), None] if separator == ';' => point,
            [None, Some(comma)] if separator != ';' => comma,
            _ => return Ok(()),
        };
        ensure!(
            !doubtful.may_group_thousands,
            "line {}: {} may have decimals or a thousands separator; leave such separators out, or write one more decimal",
            doubtful.line,
            doubtful.first
        );
        Ok(())
    }
}
