//! The `[[sprites]]` of a world file.

use skyridge_renderer::Scatter;

use super::{
    Files, LARGEST_ART,
    table::{Entry, POSITIVE, Result, Table},
};
use crate::world::scenery::{Placing, SpriteRule};

/// In a whole world, so that a short file cannot ask for all the memory there is.
const MOST_SPRITES: usize = 4_000_000;

pub(super) fn rules(tables: &[Table], files: &mut Files) -> Result<Vec<SpriteRule>> {
    let mut total = 0;
    let read = |(&table, number): (&Table, u32)| {
        let rule = rule(table, number, files)?;
        total += match rule.placing {
            Placing::Standing(_) | Placing::Flying(_) => 1,
            Placing::Scattered { count, .. } => count,
            Placing::AlongTour { count, flock } => count * flock,
        };
        if total > MOST_SPRITES {
            return Err(table.mistake(format!(
                "with these the world has over {MOST_SPRITES} sprites, which is the limit"
            )));
        }
        Ok(rule)
    };
    tables.iter().zip(1..).map(read).collect()
}

fn rule(table: Table, number: u32, files: &mut Files) -> Result<SpriteRule> {
    let frame_size = table.read("frame_size", |entry| entry.size(LARGEST_ART))?;
    if frame_size.is_none() {
        table.refuse(&["frame_ms"], "is for a sheet of frames; add `frame_size`")?;
    }
    let frame_ms = table.whole("frame_ms", 1..=60_000)?.unwrap_or(100);
    Ok(SpriteRule {
        art: files.art(table.need("file", "\"spruce.bmp\"")?)?,
        color_key: table.read("color_key", color)?,
        frames: frame_size.map(|size| (size, frame_ms)),
        height: table.need("height", "30")?.number(POSITIVE)? as f32,
        seed: table.whole("seed", 0..=u32::MAX)?.unwrap_or(number),
        placing: placing(table)?,
    })
}

fn color(entry: Entry) -> Result<[u8; 3]> {
    let digits = entry.text()?.trim_start_matches('#');
    match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
        Ok([_, color @ ..]) if digits.len() == 6 && !digits.starts_with('+') => Ok(color),
        _ => Err(entry.mistake("must be a colour such as \"#ff00ff\"")),
    }
}

fn placing(table: Table) -> Result<Placing> {
    let scatter = table.whole("scatter", 0..=Scatter::MAX_COUNT as u32)?;
    let along_tour = table.whole("along_tour", 0..=1000)?;
    let placing = match (table.get("at"), scatter, along_tour) {
        (Some(at), None, None) => {
            table.refuse(&["seed"], "goes only with `scatter` or `along_tour`")?;
            let shape = "[x, y] on the ground, or [x, y, altitude]";
            match at.items().map(|items| items.len()) {
                Some(2) => Placing::Standing(at.numbers::<2>(shape)?.into()),
                _ => Placing::Flying(at.numbers::<3>(shape)?.into()),
            }
        }
        (None, Some(count), None) => {
            let altitudes = table.read("altitudes", Entry::rising)?;
            Placing::Scattered {
                count: count as usize,
                altitudes: altitudes.unwrap_or(f32::MIN..=f32::MAX),
                max_slope: table.number("max_slope", 0.0..=90.0)?.unwrap_or(30.0),
                in_forest: table.read("in_forest", Entry::switch)?.unwrap_or(false),
            }
        }
        (None, None, Some(count)) => Placing::AlongTour {
            count: count as usize,
            flock: table.whole("flock", 1..=100)?.unwrap_or(1) as usize,
        },
        _ => {
            return Err(
                table.mistake("a sprite needs exactly one of `at`, `scatter` and `along_tour`")
            );
        }
    };
    if scatter.is_none() {
        table.refuse(
            &["altitudes", "max_slope", "in_forest"],
            "goes only with `scatter`",
        )?;
    }
    if along_tour.is_none() {
        table.refuse(&["flock"], "goes only with `along_tour`")?;
    }
    Ok(placing)
}
