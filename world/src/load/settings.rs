//! Refusing numbers that cannot be drawn.

use skyridge_system as system;

use crate::{Description, Error, Placement, SpriteRule, Target};

// Sizes and heights stay well inside what single precision can square and divide.
pub const LARGEST: f64 = 1e9;
pub const SMALLEST: f64 = 1e-6;
/// In a whole world, so that a short file cannot ask for all the memory there is.
pub const MOST_SPRITES: usize = 4_000_000;

const REFRACTIONS: std::ops::RangeInclusive<f64> = -5.0..=0.990_001;

fn is_size(size: f32) -> bool {
    (SMALLEST as f32..=LARGEST as f32).contains(&size)
}

/// It is not named in the message, since it may hold a key.
fn lacks_its_scheme(path: &std::path::Path) -> bool {
    path.to_string_lossy().contains("{z}")
        && crate::description::address_in(path).is_none()
        && !system::exists(path)
}

fn is_usable(rule: &SpriteRule) -> bool {
    is_size(rule.height)
        && match &rule.placement {
            Placement::Standing(place) => place.is_finite(),
            Placement::Flying(position) => position.is_finite(),
            Placement::Scattered {
                altitudes,
                max_slope,
                ..
            } => !altitudes.is_empty() && max_slope.is_finite(),
            Placement::AlongTour { .. } => true,
        }
}

pub(crate) fn check(world: &Description) -> Result<(), Error> {
    let (view, lines) = (&world.view, &world.materials);
    let finite =
        |numbers: &[Option<f32>]| numbers.iter().flatten().all(|number| number.is_finite());
    let range = world.height_range.clone().unwrap_or(0.0..=1.0);
    let sprites = world.placements().map(Placement::count);
    let fault = if !world
        .cell_size
        .is_none_or(|size| is_size(size.x) && is_size(size.y))
    {
        "the cell size must be from 0.000001 to 1e9"
    } else if !world.exaggeration.is_none_or(is_size) {
        "the exaggeration must be from 0.000001 to 1e9"
    } else if !(is_size(range.end() - range.start()) && range.start().abs() <= LARGEST as f32) {
        "the height range must run from a lower altitude to a higher one, within 1e9"
    } else if !finite(&[
        world.water,
        world.haze,
        world.clouds,
        world.sun.map(|sun| sun.azimuth + sun.elevation),
    ]) {
        "the water, the haze, the clouds and the sun must be finite numbers"
    } else if !finite(&[
        lines.tree_line,
        lines.snow_line,
        lines.rock_slope,
        lines.texture_size,
    ]) {
        "the materials' lines, slope and size must be finite numbers"
    } else if !(finite(&[view.fov, view.far])
        && view.at.is_none_or(|at| at.is_finite())
        && finite(&view.look.unwrap_or_default().map(Some))
        && finite(
            &view
                .at_lat_lon
                .unwrap_or_default()
                .map(|number| Some(number as f32)),
        ))
    {
        "the starting view must have finite numbers"
    } else if matches!(view.projection, skyridge_renderer::Projection::Orthographic(span) if span != 0.0 && !is_size(span))
    {
        "the span must be from 0.000001 to 1e9"
    } else if view.toward.is_some_and(
        |(Target::Position(place, altitude) | Target::LatLon(place, altitude))| {
            !finite(
                &[Some(place[0]), Some(place[1]), altitude]
                    .map(|number| number.map(|number| number as f32)),
            )
        },
    ) {
        "the place to look toward must have finite numbers"
    } else if world
        .refraction
        .is_some_and(|refraction| !REFRACTIONS.contains(&refraction.into()))
    {
        "the refraction must be from -5 to 0.99"
    } else if world.region.is_some_and(|[a, b]| {
        !(0..2).all(|axis| (f64::MIN_POSITIVE..=LARGEST).contains(&(a[axis] - b[axis]).abs()))
    }) {
        "a region's two corners must have finite numbers, and differ both ways"
    } else if [world.terrain_name(), world.color_map.as_deref()]
        .into_iter()
        .flatten()
        .any(lacks_its_scheme)
    {
        "an address with {z} must begin with http:// or https://"
    } else if !world.visibility.is_none_or(is_size)
        || !finite(&[world.mist, world.exposure, world.detail])
    {
        "the visibility must be from 0.000001 to 1e9, and the mist, the exposure and the detail finite numbers"
    } else if !world.sprites.iter().all(is_usable) {
        "a sprite's height must be from 0.000001 to 1e9, and its place must have finite numbers"
    } else if !world.models.iter().all(is_usable_model) {
        "a model's height must be from 0.000001 to 1e9, its place and its angles must have finite numbers, and it cannot go along the tour"
    } else if sprites.fold(0, usize::saturating_add) > MOST_SPRITES {
        &format!("the world has over {MOST_SPRITES} sprites, which is the limit")
    } else {
        return Ok(());
    };
    Err(Error::Setting(fault.into()))
}

fn is_usable_model(rule: &crate::ModelRule) -> bool {
    let as_sprite = SpriteRule::new(
        rule.art.clone(),
        rule.height.unwrap_or(1.0),
        rule.placement.clone(),
    );
    is_usable(&as_sprite)
        && rule.look.iter().all(|angle| angle.is_finite())
        && !matches!(rule.placement, Placement::AlongTour { .. })
}
