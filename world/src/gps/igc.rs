//! The flight logs of gliders: the FAI's IGC format, whose `B` records are the fixes.

use anyhow::{Context, Result};

use super::contents::{Contents, Fix};

pub fn is_igc(text: &str) -> bool {
    text.split(['\n', '\r'])
        .take(1000)
        .any(|line| fix_of(line).is_some())
}

/// `B`, the time, the latitude, the longitude, `A` for a fix in three dimensions, then the heights by pressure and by GPS.
fn fix_of(line: &str) -> Option<Fix> {
    let record = line.trim().strip_prefix(['B', 'b'])?;
    let field = |from: usize, to: usize| record.get(from..to)?.parse::<i32>().ok().map(f64::from);
    let angle = |from: usize, end: usize, signs: [&str; 2]| {
        let sign = signs.iter().position(|sign| {
            record
                .get(end..=end)
                .is_some_and(|letter| letter.eq_ignore_ascii_case(sign))
        })?;
        Some((field(from, end - 5)? + field(end - 5, end)? / 60_000.0) * [1.0, -1.0][sign])
    };
    let time = field(0, 2)? * 3600.0 + field(2, 4)? * 60.0 + field(4, 6)?;
    let by_gps = field(29, 34).filter(|_| {
        record
            .get(23..24)
            .is_some_and(|letter| letter.eq_ignore_ascii_case("A"))
    });
    let height = [by_gps, field(24, 29)]
        .into_iter()
        .flatten()
        .find(|&height| height != 0.0);
    Some(
        Fix::new(angle(6, 13, ["N", "S"])?, angle(14, 22, ["E", "W"])?)
            .ok()?
            .with(height, Some(time)),
    )
}

pub fn read(text: &str) -> Result<Contents> {
    const DAY: f64 = 86_400.0;
    let (mut contents, mut last, mut damaged) = (Contents::default(), None::<f64>, 0);
    contents.is_flight = true;
    for line in text
        .split(['\n', '\r'])
        .filter(|line| line.starts_with(['B', 'b']))
    {
        let Some(fix) = fix_of(line) else {
            damaged += 1;
            continue;
        };
        // The clock starts again at midnight.
        let time = fix.time.context("a fix has no time")?;
        last = Some(time + last.map_or(0.0, |last| ((last - time) / DAY).round() * DAY));
        contents.add_fix(Fix { time: last, ..fix })?;
    }
    contents
        .warnings
        .extend((damaged > 0).then(|| format!("{damaged} damaged fixes are left out")));
    Ok(contents)
}
