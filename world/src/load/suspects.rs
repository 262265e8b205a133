//! Warnings about a file whose land is too steep or too flat to be what was meant.

use glam::Vec2;
use skyridge_terrain::{HeightKind, Heightmap};

use super::world::World;
use crate::{Cause, Description, Diagnostic};

/// A median slope above this many degrees is a sign of the wrong cell size.
const STEEPEST_LIKELY: f32 = 60.0;

/// Land that rises less than this share of its width looks like a plain.
const LEAST_RELIEF: f32 = 0.01;

/// No mountain on Earth is higher, in metres.
const HIGHEST_SUMMIT: u16 = 9000;

pub(super) fn check(description: &Description, world: &mut World) {
    let Some(path) = description.terrain_name() else {
        return;
    };
    let is_scaled = description.height_range.is_some() || description.exaggeration.is_some();
    if let Some((message, cause)) = too_steep(world).or_else(|| too_flat(world, is_scaled)) {
        let message = format!("{}: {message}", path.display());
        world.diagnostics.push(Diagnostic::warning(message, cause));
    }
}

fn too_steep(world: &World) -> Option<(String, Option<Cause>)> {
    let (slope, cell) = (
        median_slope(&world.heightmap),
        world.heightmap.cell_size().x,
    );
    let message = format!(
        "half of the land is steeper than {slope:.0} degrees; if its cells are wider than {cell}, give their size"
    );
    (slope > STEEPEST_LIKELY).then_some((message, Some(Cause::SteepSlopes)))
}

fn too_flat(world: &World, is_scaled: bool) -> Option<(String, Option<Cause>)> {
    let (map, (low, high)) = (&world.heightmap, world.range.clone().into_inner());
    let (least, most) = map.sample_range().into_inner();
    let relief = (high - low) / map.extent().max_element();
    let (message, cause) = match world.height_kind {
        _ if low == high => (
            format!(
                "the land is flat, since every cell has the height {low}; check what was exported"
            ),
            None,
        ),
        _ if is_scaled => return None,
        // Values that stay so far below white are a sign in themselves.
        HeightKind::Picture { bits: 16 }
            if most <= HIGHEST_SUMMIT && relief < 3.0 * LEAST_RELIEF =>
        {
            (
                format!("the land is nearly flat (stored {least} to {most} of 65535)"),
                Some(Cause::LooksLikeMetres),
            )
        }
        _ if relief >= LEAST_RELIEF => return None,
        HeightKind::Picture { .. } if high - low < 8.0 => (
            format!("the land is nearly flat (from {low:.1} to {high:.1} of 255)"),
            Some(Cause::NearlyFlat),
        ),
        HeightKind::Elevation if high - low < 10.0 && relief < LEAST_RELIEF / 5.0 => (
            format!(
                "the land is nearly flat (from {low} to {high} m), as when heights are in kilometres or run from 0 to 1"
            ),
            Some(Cause::NearlyFlat),
        ),
        _ => return None,
    };
    Some((message, cause))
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
    let mut slopes: Vec<f32> = places(map.rows())
        .flat_map(|row| places(map.columns()).map(move |column| slope(column, row)))
        .collect();
    let middle = slopes.len() / 2;
    slopes
        .select_nth_unstable_by(middle, f32::total_cmp)
        .1
        .atan()
        .to_degrees()
}
