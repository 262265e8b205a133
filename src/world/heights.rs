//! A description's terrain, in world units.

use std::ops::RangeInclusive;

use glam::Vec2;
use skyridge_terrain::{Algorithm, Generator, Heightmap, Reading, alpine, import};

use super::{Description, Error, Given, Remark, TerrainSource, World, memory};

/// Sizes and heights stay well inside what single precision can square and divide.
const LARGEST: f32 = 1e9;
const SMALLEST: f32 = 1e-6;

/// A median slope above this many degrees is a sign of the wrong cell size.
const STEEPEST_LIKELY: f32 = 60.0;

pub(super) fn is_usable(size: f32) -> bool {
    (SMALLEST..=LARGEST).contains(&size)
}

pub(super) fn check_settings(description: &Description) -> Result<(), Error> {
    let fault = match *description {
        Description {
            cell_size: Some(size),
            ..
        } if !(is_usable(size.x) && is_usable(size.y)) => {
            "the cell size must be from 0.000001 to 1e9"
        }
        Description {
            exaggeration: Some(factor),
            ..
        } if !is_usable(factor) => "the exaggeration must be from 0.000001 to 1e9",
        Description {
            height_range: Some(ref range),
            ..
        } if !(is_usable(range.end() - range.start()) && range.start().abs() <= LARGEST) => {
            "the height range must run from a lower altitude to a higher one, within 1e9"
        }
        _ => return Ok(()),
    };
    Err(Error::Setting(fault.into()))
}

pub(super) fn load(description: &Description) -> Result<World, Error> {
    let mut world = match &description.terrain {
        TerrainSource::Alpine { seed } => {
            memory::check_for_generator(&Generator::new(Algorithm::Alpine, *seed))?;
            generated(alpine(*seed), Reading::Elevation)
        }
        TerrainSource::Generated(generator) => {
            memory::check_for_generator(generator)?;
            generated(generator.generate()?, Reading::Picture { bits: 16 })
        }
        TerrainSource::File(path) => {
            let file = import(path, &description.import)
                .map_err(|error| description.located(error.into(), Given::File(path.clone())))?;
            let name = path.display();
            if description.import.encoding.is_some()
                && description.cell_size.is_none()
                && file.georeference.is_none()
            {
                let error = Error::Setting(format!(
                    "{name}: --encoding needs --cell-size, the metres across a pixel; for a 256-pixel web tile that is 156543 * cos(latitude) / 2^zoom"
                ));
                return Err(
                    description.located(error, Given::Encoding(description.import.encoding))
                );
            }
            let notes = file
                .notes
                .iter()
                .map(|note| Remark::Note(format!("{name}: {note}")));
            let warnings = file
                .warnings
                .iter()
                .map(|warning| Remark::Warning(format!("{name}: {warning}")));
            World {
                remarks: notes.chain(warnings).collect(),
                heightmap: file.heightmap,
                color_map: None,
                format: Some(file.format),
                reading: file.reading,
                range: file.range,
                voids: file.voids,
                georeference: file.georeference,
            }
        }
    };

    let (lowest, highest) = world.range.clone().into_inner();
    let (black, white) = match world.reading {
        Reading::Picture { .. } => (0.0, 255.0),
        _ if highest > lowest => (f64::from(lowest), f64::from(highest)),
        _ => (f64::from(lowest), f64::from(lowest) + 1.0),
    };
    let (low, high) = description
        .height_range
        .clone()
        .map(RangeInclusive::into_inner)
        .map_or((black, white), |(low, high)| (low.into(), high.into()));
    let (stretch, factor) = (
        (high - low) / (white - black),
        f64::from(description.exaggeration.unwrap_or(1.0)),
    );
    let altitude = |old: f32| ((low + (f64::from(old) - black) * stretch) * factor) as f32;
    world.range = altitude(lowest)..=altitude(highest);
    let map = world.heightmap;
    let (offset, scale) = (
        altitude(map.offset()),
        (f64::from(map.scale()) * stretch * factor) as f32,
    );
    if !(scale.is_normal() && offset.abs().max(scale * 65_535.0) <= 1e3 * LARGEST) {
        let (low, high) = world.range.into_inner();
        let error = Error::Setting(format!(
            "heights from {low:e} to {high:e} cannot be drawn; change --height-range or --exaggerate"
        ));
        let given = Given::Heights(description.height_range.clone(), description.exaggeration);
        return Err(description.located(error, given));
    }
    let cell_size = description.cell_size.unwrap_or(map.cell_size());
    let edges = description.edges.unwrap_or(map.edges());
    world.heightmap = map
        .with_offset_and_scale(offset, scale)
        .with_cell_size(cell_size)
        .with_edges(edges);
    Ok(world)
}

fn generated(heightmap: Heightmap, reading: Reading) -> World {
    World {
        range: heightmap.altitude_range(),
        heightmap,
        color_map: None,
        format: None,
        reading,
        voids: 0,
        georeference: None,
        remarks: Vec::new(),
    }
}

/// Warns of a file that makes a bed of nails.
pub(super) fn check_slopes(description: &Description, world: &mut World) {
    let Some(path) = description.terrain_file() else {
        return;
    };
    let slope = median_slope(&world.heightmap);
    if slope > STEEPEST_LIKELY {
        world.remarks.push(Remark::Warning(format!(
            "{}: half of the land is steeper than {slope:.0} degrees; if its cells are wider than {}, give --cell-size",
            path.display(),
            world.heightmap.cell_size().x
        )));
    }
}

/// In degrees, from up to 256 x 256 places.
fn median_slope(map: &Heightmap) -> f32 {
    let places =
        |cells: u32| (0..i64::from(cells - 1).max(1)).step_by(cells.div_ceil(256) as usize);
    let slope = |column: i64, row: i64| {
        let rise = |east, south| {
            f32::from(
                map.sample(column + east, row + south)
                    .abs_diff(map.sample(column, row)),
            )
        };
        (Vec2::new(rise(1, 0), rise(0, 1)) * map.scale() / map.cell_size()).length()
    };
    let mut slopes: Vec<f32> = places(map.height())
        .flat_map(|row| places(map.width()).map(move |column| slope(column, row)))
        .collect();
    let middle = slopes.len() / 2;
    slopes
        .select_nth_unstable_by(middle, f32::total_cmp)
        .1
        .atan()
        .to_degrees()
}
