//! `skyridge info`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};
use skyridge::{
    glam::Vec2,
    terrain::{Edges, Reading},
    world::World,
};

use super::{
    output::print,
    world_flags::{self, WorldFlags},
};

#[derive(Args)]
#[command(after_help = "Examples:
  skyridge info N42E001.hgt
  skyridge info height.png --height-range 454,4810 --cell-size 92.7 --json")]
pub struct Info {
    /// A heightmap, an elevation file or a .toml world file [default: the built-in world]
    #[arg(value_name = "WORLD")]
    file: Option<PathBuf>,
    /// Print JSON, for scripts
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldFlags,
}

impl Info {
    pub fn run(self) -> Result<()> {
        let world = world_flags::load(&self.world.describe(self.file.as_deref())?)?;
        print(&if self.json {
            format!("{:#}\n", for_scripts(&world))
        } else {
            for_people(&world)
        })
    }
}

/// The latitude and longitude of the north-western and south-eastern corners.
fn corners(world: &World) -> Option<((f64, f64), (f64, f64))> {
    world
        .lat_lon_at(Vec2::ZERO)
        .zip(world.lat_lon_at(world.heightmap.extent()))
}

fn for_scripts(world: &World) -> Value {
    let map = &world.heightmap;
    // By way of text, so that 92.7 does not become 92.69999694824219.
    let number = |value: f32| value.to_string().parse::<f64>().ok();
    let (low, high) = map.sample_range().into_inner();
    let (reading, stored) = match world.reading {
        Reading::Picture { bits: 8 } => (
            "picture",
            Some(json!({"bits": 8, "min": low / 257, "max": high / 257})),
        ),
        Reading::Picture { bits } => (
            "picture",
            Some(json!({"bits": bits, "min": low, "max": high})),
        ),
        _ => ("elevation", None),
    };
    json!({
        "format": world.format,
        "read_as": reading,
        "width": map.width(),
        "height": map.height(),
        "min": number(*world.range.start()),
        "max": number(*world.range.end()),
        "stored": stored,
        "voids": world.voids,
        "cell_size": map.cell_size().to_array().map(number),
        "extent": map.extent().to_array().map(number),
        "edges": if map.edges() == Edges::Wrap { "wrap" } else { "clip" },
        "coordinates": world.georeference.as_ref().map(ToString::to_string),
        "bounds": corners(world).map(|((north, west), (south, east))| json!({"north": north, "south": south, "west": west, "east": east})),
        "colormap": world.color_map.as_ref().map(|picture| json!({
            "width": picture.width(), "height": picture.height(), "paletted": picture.palette().is_some(),
        })),
    })
}

fn for_people(world: &World) -> String {
    let map = &world.heightmap;
    let (reading, unit) = match world.reading {
        Reading::Picture { bits } => (format!("a picture of {bits} bits"), "units"),
        _ => ("elevation".into(), "m"),
    };
    let pair = |size: Vec2, unit: &str| format!("{} x {} {unit}", rounded(size.x), rounded(size.y));
    let (low, high) = world.range.clone().into_inner();
    let mut rows = vec![
        (
            "format",
            world.format.map_or("generated".into(), |format| {
                format!("{format}, read as {reading}")
            }),
        ),
        ("size", format!("{} x {} cells", map.width(), map.height())),
        ("cell size", pair(map.cell_size(), unit) + " (east, south)"),
        (
            "extent",
            if unit == "m" && map.extent().max_element() >= 1e4 {
                pair(map.extent() / 1e3, "km")
            } else {
                pair(map.extent(), unit)
            },
        ),
        (
            "heights",
            format!("{} to {} {unit}", rounded(low), rounded(high)),
        ),
        (
            "voids",
            match world.voids {
                0 => "none".into(),
                voids => format!(
                    "{voids} cells ({:.2}%)",
                    100.0 * voids as f64 / map.samples().len() as f64
                ),
            },
        ),
        (
            "edges",
            if map.edges() == Edges::Wrap {
                "wrap"
            } else {
                "clip"
            }
            .into(),
        ),
    ];
    rows.extend(
        world
            .georeference
            .as_ref()
            .map(|place| ("coordinates", place.to_string())),
    );
    if let Some(((north, west), (south, east))) = corners(world) {
        rows.push(("latitude", format!("{south:.4} to {north:.4}")));
        rows.push(("longitude", format!("{west:.4} to {east:.4}")));
    }
    if let Some(picture) = &world.color_map {
        let kind = if picture.palette().is_some() {
            "paletted"
        } else {
            "true colour"
        };
        rows.push((
            "colour map",
            format!("{} x {} pixels, {kind}", picture.width(), picture.height()),
        ));
    }
    rows.iter()
        .map(|(name, value)| format!("{name:<13}{value}\n"))
        .collect()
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
