//! `skyridge info`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};
use skyridge::terrain::{Edges, HeightKind};
use skyridge::{
    glam::Vec2,
    world::{Source, World},
};

use crate::flags::{self, world::WorldFlags};
use crate::{messages::show, output::print};

#[derive(Args)]
#[command(after_help = "Examples:
  skyridge info N42E001.hgt
  skyridge info height.png --height-range 454,4810 --cell-size 92.7 --json")]
pub struct Info {
    /// A heightmap, elevation files or their folder, a tile pyramid or its address, or a .toml world file [default: the built-in world]
    #[arg(value_name = "WORLD")]
    files: Vec<PathBuf>,
    /// Print JSON, for scripts
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldFlags,
}

impl Info {
    pub fn run(self) -> Result<()> {
        let description = self.world.describe(&self.files)?;
        if description.is_streamed()
            && let Some(source) = description.open_source()?
        {
            show(&source.diagnostics);
            return print(&if self.json {
                format!("{:#}\n", source_for_scripts(&source))
            } else {
                source_for_people(&source)
            });
        }
        let world = flags::world::load(&description)?;
        print(&if self.json {
            format!("{:#}\n", for_scripts(&world))
        } else {
            for_people(&world)
        })
    }
}

/// South, north, west and east.
fn bounds(world: &World) -> Option<[f64; 4]> {
    world.georeference.as_ref()?.bounds()
}

fn edges(world: &World) -> &'static str {
    let wraps = world.heightmap.edges() == Edges::Wrap;
    if wraps { "wrap" } else { "clip" }
}

fn for_scripts(world: &World) -> Value {
    let map = &world.heightmap;
    // By way of text, so that 92.7 does not become 92.69999694824219.
    let number = |value: f32| value.to_string().parse::<f64>().ok();
    let (low, high) = map.sample_range().into_inner();
    let (reading, stored) = match world.height_kind {
        HeightKind::Picture { bits: 8 } => (
            "picture",
            Some(json!({"bits": 8, "min": low / 257, "max": high / 257})),
        ),
        HeightKind::Picture { bits } => (
            "picture",
            Some(json!({"bits": bits, "min": low, "max": high})),
        ),
        _ => ("elevation", None),
    };
    json!({
        "format": world.format,
        "read_as": reading,
        "width": map.columns(),
        "height": map.rows(),
        "min": number(*world.range.start()),
        "max": number(*world.range.end()),
        "stored": stored,
        "voids": world.voids,
        "cell_size": map.cell_size().to_array().map(number),
        "extent": map.extent().to_array().map(number),
        "edges": edges(world),
        "coordinates": world.georeference.as_ref().map(ToString::to_string),
        "bounds": bounds(world).map(sides),
        "colormap": world.color_map.as_ref().map(|picture| json!({
            "width": picture.width(), "height": picture.height(), "paletted": picture.palette().is_some(),
        })),
    })
}

fn for_people(world: &World) -> String {
    let map = &world.heightmap;
    let (reading, unit) = match world.height_kind {
        HeightKind::Picture { bits } => (format!("a picture of {bits} bits"), "units"),
        _ => ("elevation".into(), "m"),
    };
    let pair = |size: Vec2, unit: &str| format!("{} x {} {unit}", rounded(size.x), rounded(size.y));
    let (low, high) = world.range.clone().into_inner();
    let extent = map.extent();
    let share = 100.0 * world.voids as f64 / map.samples().len() as f64;
    let extent = match unit {
        "m" if extent.max_element() >= 1e4 => pair(extent / 1e3, "km"),
        _ => pair(extent, unit),
    };
    let voids = match world.voids {
        0 => "none".into(),
        voids => format!("{voids} cells ({share:.2}%)"),
    };
    let format = (world.format).map(|format| format!("{format}, read as {reading}"));
    let [low, high] = [low, high].map(rounded);
    let mut rows = vec![
        ("format", format.unwrap_or("generated".into())),
        ("size", format!("{} x {} cells", map.columns(), map.rows())),
        ("cell size", pair(map.cell_size(), unit) + " (east, south)"),
        ("extent", extent),
        ("heights", format!("{low} to {high} {unit}")),
        ("voids", voids),
        ("edges", edges(world).into()),
    ];
    rows.extend((world.georeference.iter()).map(|place| ("coordinates", place.to_string())));
    if let Some([south, north, west, east]) = bounds(world) {
        rows.push(("latitude", format!("{south:.4} to {north:.4}")));
        rows.push(("longitude", format!("{west:.4} to {east:.4}")));
    }
    if let Some(picture) = &world.color_map {
        let kind = picture.palette().map_or("true colour", |_| "paletted");
        let size = format!("{} x {} pixels", picture.width(), picture.height());
        rows.push(("colour map", format!("{size}, {kind}")));
    }
    table(&rows)
}

fn table(rows: &[(&str, String)]) -> String {
    rows.iter()
        .map(|(name, value)| format!("{name:<13}{value}\n"))
        .collect()
}

fn sides([south, north, west, east]: [f64; 4]) -> Value {
    json!({"north": north, "south": south, "west": west, "east": east})
}

fn source_for_scripts(source: &Source) -> Value {
    let coverage = source.coverage.as_ref();
    json!({
        "format": source.format,
        "read_as": "elevation",
        "width": coverage.map(|coverage| coverage.grid.cells().x),
        "height": coverage.map(|coverage| coverage.grid.cells().y),
        "cell_size": coverage.map(|coverage| coverage.grid.ground_cell_size().to_array()),
        "coordinates": coverage.map(|coverage| coverage.grid.to_string()),
        "bounds": coverage.and_then(|coverage| coverage.bounds).map(sides),
        "gaps": Vec::from_iter(coverage.iter().flat_map(|coverage| &coverage.gaps).copied().map(sides)),
        "parts": coverage.map_or(&[][..], |coverage| &coverage.parts),
        "attribution": source.attribution,
    })
}

fn source_for_people(source: &Source) -> String {
    const MOST_GAPS: usize = 12;
    let mut rows = vec![("format", source.format.to_owned())];
    let Some(coverage) = &source.coverage else {
        rows.push((
            "extent",
            if source.heights.planet().is_some() {
                "whatever the server has"
            } else {
                "no edge"
            }
            .into(),
        ));
        rows.extend(source.attribution.clone().map(|whose| ("data from", whose)));
        return table(&rows);
    };
    rows.extend(
        (coverage.parts.iter().enumerate())
            .map(|(line, part)| (if line == 0 { "parts" } else { "" }, part.clone())),
    );
    let (cells, cell_size) = (coverage.grid.cells(), coverage.grid.ground_cell_size());
    let kilometres = cell_size * cells.as_vec2() / 1e3;
    rows.push((
        "cell size",
        format!(
            "{} x {} m (east, south), at the finest",
            rounded(cell_size.x),
            rounded(cell_size.y)
        ),
    ));
    rows.push((
        "extent",
        format!("{} x {} km", rounded(kilometres.x), rounded(kilometres.y)),
    ));
    if let Some([south, north, west, east]) = coverage.bounds {
        rows.push(("latitude", format!("{south:.4} to {north:.4}")));
        rows.push(("longitude", format!("{west:.4} to {east:.4}")));
    }
    let gap = |&[south, north, west, east]: &[f64; 4]| {
        format!("latitude {south:.2} to {north:.2}, longitude {west:.2} to {east:.2}")
    };
    let mut gaps: Vec<_> = coverage.gaps.iter().take(MOST_GAPS).map(gap).collect();
    match coverage.gaps.len() {
        0 if source.format == "mosaic" && coverage.bounds.is_some() => gaps.push("none".into()),
        ..=MOST_GAPS => {}
        count => gaps.push(format!(
            "and {} more, which --json lists",
            count - MOST_GAPS
        )),
    }
    rows.extend(
        gaps.into_iter()
            .enumerate()
            .map(|(line, gap)| (if line == 0 { "gaps" } else { "" }, gap)),
    );
    rows.extend(source.attribution.clone().map(|whose| ("data from", whose)));
    table(&rows)
}

/// To two decimals, or three digits of a small number, without trailing zeros.
fn rounded(value: f32) -> String {
    let decimals = if value == 0.0 {
        2
    } else {
        (2 - value.abs().log10().floor() as i32).max(2) as usize
    };
    format!("{value:.decimals$}")
        .trim_end_matches('0')
        .trim_end_matches('.')
        .into()
}
