//! What elevation data leaves unsaid: how high trees and snow lie, and how the air bends light.

use skyridge_renderer::Materials;
use skyridge_terrain::{HeightKind, source::Planet};

use crate::{Description, World};

/// Land that rises less than this, in metres, and whose latitude is unknown, gets no snow.
const LEAST_SNOWY_RISE: f32 = 1000.0;

/// Land that rises less than this, in metres, is a plain, and gets no snow at any latitude.
const HIGHEST_PLAIN_RISE: f32 = 200.0;

/// How far above the last trees snow begins at most, in metres.
const HIGHEST_SNOW_LINE: f32 = 2300.0;

/// In metres. At that size a tree of the forest's texture is 15 m wide.
const WIDEST_TEXTURE: f32 = 200.0;

pub(super) fn is_measured(world: &World) -> bool {
    world.format.is_some() && world.height_kind == HeightKind::Elevation
}

/// Lines for land that is too large to be measured, which go by its latitude alone.
pub(super) fn fit_to_source(
    materials: &mut Materials,
    latitude: Option<f64>,
    cell_size: f32,
    exaggeration: f32,
) {
    let trees = latitude.map_or(1300.0, tree_line_at);
    materials.tree_line = trees * exaggeration;
    materials.snow_line = latitude.map_or(2100.0, |_| snow_line_over(trees)) * exaggeration;
    materials.rock_slope = (38_f32.to_radians().tan() * exaggeration)
        .atan()
        .to_degrees();
    materials.texture_size = (8.0 * cell_size).clamp(48.0, WIDEST_TEXTURE);
}

/// Roughly, trees end at 4,000 m in the tropics, and 110 m lower for each degree beyond 28.
fn tree_line_at(latitude: f64) -> f32 {
    (4000.0 - 110.0 * (latitude.abs() as f32 - 28.0)).clamp(0.0, 4000.0)
}

fn snow_line_over(trees: f32) -> f32 {
    trees + (0.42 * trees).clamp(600.0, 1300.0)
}

/// Moves the lines most of the way to where they are in nature.
pub(super) fn make_natural(materials: &mut Materials, world: &World, exaggeration: f32) {
    if let Some(trees) = natural_tree_line(world).filter(|_| is_measured(world)) {
        materials.tree_line = materials.tree_line.midpoint(trees * exaggeration);
        materials.snow_line = materials
            .snow_line
            .max(0.4 * materials.snow_line + 0.6 * snow_line_over(trees) * exaggeration);
        materials.texture_size = materials
            .texture_size
            .min(WIDEST_TEXTURE.max(world.heightmap.cell_size().x));
    }
}

fn natural_tree_line(world: &World) -> Option<f32> {
    Some(tree_line_at(
        world.lat_lon_at(world.heightmap.extent() / 2.0)?.0,
    ))
}

/// Whether these are high mountains whose very valleys lie above the trees, as around K2.
pub(super) fn is_barren(world: &World, exaggeration: f32) -> bool {
    let [low, high] = [world.range.start(), world.range.end()].map(|end| end / exaggeration);
    is_measured(world)
        && natural_tree_line(world)
            .is_some_and(|trees| low > trees && high > trees + HIGHEST_SNOW_LINE)
}

/// Keeps the lines, which scale to the land, from putting snow on a warm island or forest on K2.
pub(super) fn fit_to_latitude(materials: &mut Materials, world: &World, exaggeration: f32) {
    if let Some(trees) = natural_tree_line(world).filter(|_| is_measured(world)) {
        let within =
            |line: f32, low: f32, high: f32| line.clamp(low * exaggeration, high * exaggeration);
        materials.tree_line = within(materials.tree_line, 0.6 * trees, trees + 700.0);
        materials.snow_line = within(materials.snow_line, 0.9 * trees, trees + HIGHEST_SNOW_LINE);
    }
}

/// Puts the snow line out of reach of land that is to have no snow.
pub(super) fn keep_snow_off_low_relief(
    materials: &mut Materials,
    world: &World,
    exaggeration: f32,
) {
    let (low, high) = world.range.clone().into_inner();
    let (rise, extent) = (high - low, world.heightmap.extent().max_element());
    let is_low = rise < LEAST_SNOWY_RISE * exaggeration;
    let is_snowless = if !is_measured(world) {
        // The units are unknown, so the rise is held against the cells and the map.
        let few_cells = 4.0 * world.heightmap.cell_size().max_element();
        is_low && rise < few_cells.clamp(extent / 256.0, extent / 16.0)
    } else if natural_tree_line(world).is_some() {
        rise < HIGHEST_PLAIN_RISE * exaggeration || materials.snow_line > high + rise
    } else {
        is_low
    };
    if is_snowless {
        // Snow frays out below its line, by a share of the rise or, on flat land, of the map's width.
        materials.snow_line = high + rise.max(extent).max(high.abs() * 1e-3);
    }
}

pub(super) fn with_given_lines(mut materials: Materials, description: &Description) -> Materials {
    let lines = &description.materials;
    materials.tree_line = lines.tree_line.unwrap_or(materials.tree_line);
    materials.snow_line = lines.snow_line.unwrap_or(materials.snow_line);
    materials.rock_slope = lines.rock_slope.unwrap_or(materials.rock_slope);
    materials.texture_size = lines.texture_size.unwrap_or(materials.texture_size);
    materials
}

/// The coefficient of refraction that surveyors take for the Earth's air.
const EARTHS_REFRACTION: f32 = 0.13;

/// The radius by which a planet's land seems to curve, if it is to.
pub(super) fn apparent_radius(
    planet: Planet,
    latitude: f64,
    description: &Description,
) -> Option<f64> {
    let refraction = description.refraction.unwrap_or(if planet.is_earth() {
        EARTHS_REFRACTION
    } else {
        0.0
    });
    // Exaggerated land hides as much as it would by its true heights.
    let shrinking = (1.0 - refraction) * description.exaggeration.unwrap_or(1.0);
    (!description.flat).then(|| planet.radius_at(latitude) / f64::from(shrinking))
}
