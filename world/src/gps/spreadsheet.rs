//! Places in CSV.

use anyhow::{Context, Result, ensure};

use super::contents::{Contents, Fix, number};
use crate::table;

const ADVICE: &str = "places have the header name,lat,lon or name,x,y, and a track is GPX, FIT, TCX, IGC, KML or GeoJSON";

pub fn read(text: &str) -> Result<Contents> {
    // What stands above the header, such as a title, is passed over.
    let is_header = |line: &str| {
        !table::is_remark(line)
            && line
                .split(table::separator_in(line))
                .any(|title| title.trim().trim_matches('"').eq_ignore_ascii_case("name"))
    };
    let (header, header_line) = (text.lines().zip(1..))
        .find(|line| is_header(line.0))
        .with_context(|| format!("there is no column `name`; {ADVICE}"))?;
    let mut records = table::records(text, table::separator_in(header)).filter(|record| {
        !record.as_ref().is_ok_and(|(line, cells)| {
            *line < header_line
                || cells.iter().all(str::is_empty)
                || cells.len() == 1 && table::is_remark(&cells[0])
        })
    });
    let titles: Vec<String> = records
        .next()
        .context("it has no header")??
        .1
        .iter()
        .map(table::title)
        .collect();
    let column = |names: &[&str]| {
        names
            .iter()
            .find_map(|name| titles.iter().position(|title| title == name))
    };
    let in_degrees = column(&["lat"]).zip(column(&["lon"]));
    let (first, second) = in_degrees
        .or(column(&["x"]).zip(column(&["y"])))
        .with_context(|| format!("there are no columns for the position; {ADVICE}"))?;
    let others = [
        &["name"][..],
        &["height", "ele", "elevation", "altitude"],
        &["prominence"],
    ]
    .map(column);

    let mut contents = Contents::default();
    contents.are_on_grid = in_degrees.is_none();
    for record in records {
        let (line, cells) = record?;
        let mut add = || {
            ensure!(
                cells.iter().skip(titles.len()).all(str::is_empty),
                "it has more values than the header; put quotes round a name or a number that has a comma"
            );
            let coordinate = |column: usize| {
                number(cells.get(column).unwrap_or_default())
                    .with_context(|| format!("`{}`", titles[column]))
            };
            let at = [coordinate(first)?, coordinate(second)?];
            in_degrees.map(|_| Fix::new(at[0], at[1])).transpose()?;
            let [name, height, prominence] = others.map(|column| {
                column
                    .and_then(|column| cells.get(column))
                    .unwrap_or_default()
            });
            contents.add_place(name, at, [height, prominence])
        };
        add().with_context(|| format!("line {line}"))?;
    }
    Ok(contents)
}
