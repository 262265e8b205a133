//! A description's terrain, in world units.

use std::{ops::RangeInclusive, path::Path};

use skyridge_terrain::Cause::{DegreesAssumed, LatitudeUnknown, UnitUnknown};
use skyridge_terrain::{
    Algorithm, Generator, HeightKind, Import, ImportError, alpine, import, import_bytes,
};

use super::{Source, region, settings::LARGEST, world::World};
use crate::description::Setting;
use crate::error::{CELL_SIZE_MISSING, HEIGHTS_OUT_OF_RANGE};
use crate::{Cause, Description, Diagnostic, Error, TerrainSource, memory};

pub(super) fn load(description: &Description, source: Option<&Source>) -> Result<World, Error> {
    let options = &description.import;
    let mut black_and_white = None;
    let mut imported = |path: &Path, file: Result<Import, ImportError>| {
        black_and_white = file
            .as_ref()
            .ok()
            .and_then(|file| file.black_and_white.clone());
        imported(description, path, file)
    };
    let mut world = match &description.terrain {
        _ if let Some(source) = source => region::load(description, source)?,
        TerrainSource::Mosaic(_) | TerrainSource::Earth | TerrainSource::Endless { .. } => {
            unreachable!("these are sources")
        }
        TerrainSource::Alpine { seed } => {
            memory::check(Generator::new(Algorithm::Alpine, *seed).bytes_needed()?)?;
            World::new(alpine(*seed), HeightKind::Elevation)
        }
        TerrainSource::Generated(generator) => {
            memory::check(generator.bytes_needed()?)?;
            World::new(generator.generate()?, HeightKind::Picture { bits: 16 })
        }
        TerrainSource::Heightmap(map) => {
            memory::check(size_of_val(map.samples()) as u64)?;
            World::new(map.clone(), HeightKind::Elevation)
        }
        TerrainSource::File(path) => imported(path, import(path, options))?,
        TerrainSource::Bytes(name, bytes) => imported(name, import_bytes(name, bytes, options))?,
    };

    let (lowest, highest) = world.range.clone().into_inner();
    let (black, white) = match world.height_kind {
        HeightKind::Picture { .. } => (0.0, 255.0),
        _ if let Some(ends) = black_and_white.filter(|_| description.height_range.is_some()) => {
            (f64::from(*ends.start()), f64::from(*ends.end()))
        }
        _ if highest > lowest => (f64::from(lowest), f64::from(highest)),
        _ => (f64::from(lowest), f64::from(lowest) + 1.0),
    };
    let (low, high) = description
        .height_range
        .clone()
        .map(RangeInclusive::into_inner)
        .map_or((black, white), |(low, high)| (low.into(), high.into()));
    let gain = (high - low) / (white - black);
    let factor = f64::from(description.exaggeration.unwrap_or(1.0));
    let altitude = |old: f32| ((low + (f64::from(old) - black) * gain) * factor) as f32;
    world.range = altitude(lowest)..=altitude(highest);
    let map = world.heightmap;
    let offset = altitude(map.offset());
    let scale = (f64::from(map.scale()) * gain * factor) as f32;
    if !(scale.is_normal() && offset.abs().max(scale * 65_535.0) <= 1e3 * LARGEST as f32) {
        let (low, high) = world.range.into_inner();
        let error = Error::Setting(format!(
            "heights from {low:e} to {high:e} cannot be drawn; {HEIGHTS_OUT_OF_RANGE}"
        ));
        let given = Setting::Heights(description.height_range.clone(), description.exaggeration);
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

fn imported(
    description: &Description,
    path: &Path,
    file: Result<Import, ImportError>,
) -> Result<World, Error> {
    let file =
        file.map_err(|error| description.located(error.into(), Setting::File(path.into())))?;
    let (name, encoding) = (path.display(), description.import.encoding);
    if encoding.is_some() && description.cell_size.is_none() && file.georeference.is_none() {
        let error = Error::Setting(format!(
            "{name}: {CELL_SIZE_MISSING}, the metres across a pixel; for a 256-pixel web tile that is 156543 * cos(latitude) / 2^zoom"
        ));
        return Err(description.located(error, Setting::Encoding(encoding)));
    }
    let mut world = World::new(file.heightmap, file.height_kind);
    (world.format, world.georeference) = (Some(file.format), file.georeference);
    (world.range, world.voids) = (file.range, file.voids);
    for found in file.diagnostics {
        let (message, cause) = (format!("{name}: {}", found.message), found.cause);
        let mut diagnostic = Diagnostic::note(message, cause.map(Cause::Import));
        // Once its advice has been followed, a warning is only a note.
        diagnostic.is_warning = match found.cause {
            _ if !found.is_warning => false,
            Some(UnitUnknown) => description.exaggeration.is_none(),
            Some(LatitudeUnknown | DegreesAssumed) => description.cell_size.is_none(),
            _ => true,
        };
        world.diagnostics.push(diagnostic);
    }
    Ok(world)
}
