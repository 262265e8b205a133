//! The first view of a world.

use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;
use skyridge_renderer::{Camera, Scene};
use skyridge_terrain::Heightmap;

use super::flight::{FOV, Tour, heading_of, highest_near};
use super::{coarse_map::CoarseMap, composition::Composition};

/// Eyes are tried on a grid of this side.
const PLACES: u32 = 28;
/// The tangent by which the summit stands above the middle of the picture.
const SKYLINE: f32 = 0.22;
/// A map with fewer cells along a side has no room for a landscape.
const FEWEST_CELLS: f32 = 200.0;

/// A view that shows the land well, whatever its scale.
pub(crate) fn viewpoint(map: &Heightmap, scene: &Scene, tour: Option<&Tour>) -> Camera {
    let land = CoarseMap::new(map, scene.water());
    let sun = Vec2::from_angle((scene.sun().azimuth - 90.0).to_radians());
    let side = land.extent.element_product().sqrt();
    if let Some(tour) = tour.filter(|_| land.wraps) {
        // In a still, a bank looks like a crooked horizon.
        let start = tour.camera(0.0);
        return start.with_look(start.heading, start.pitch, 0.0);
    }
    let is_landscape =
        side > land.cell * FEWEST_CELLS && (land.cell * 7.0..side / 4.0).contains(&land.rise);
    let mut camera = if is_landscape {
        portrait(&land, sun)
    } else {
        whole(&land, sun)
    };
    if map.altitude_at(camera.position.truncate()).is_some() {
        let below = highest_near(map, camera.position.truncate(), land.cell);
        camera.position.z = camera.position.z.max(below + land.cell);
    }
    camera
}

/// The same camera, turned to the summit.
pub(crate) fn facing_the_land(map: &Heightmap, water: Option<f32>, camera: Camera) -> Camera {
    let land = CoarseMap::new(map, water);
    let mut offset = land.summit() - camera.position;
    if land.wraps {
        offset -= ((offset.truncate() / land.extent).round() * land.extent).extend(0.0);
    }
    let pitch = offset.z.atan2(offset.truncate().length()) - SKYLINE;
    camera.with_look(
        heading_of(offset.truncate()),
        pitch.to_degrees().max(-90.0),
        0.0,
    )
}

/// Light from the side, and a little from behind the eye, models the slopes best.
fn lighting(forward: Vec2, sun: Vec2) -> f32 {
    -(forward.dot(sun) + 0.25).powi(2)
}

/// All of the land, as a model on a table, as large as it fits.
fn whole(land: &CoarseMap, sun: Vec2) -> Camera {
    const PICTURE: UVec2 = UVec2::new(160, 90);
    // The map's rim may be cut off, and so may a sea or a cut-out.
    let places = (0..144).map(|index| {
        (Vec2::new((index % 12) as f32, (index / 12) as f32) * 0.07 + 0.115) * land.extent
    });
    let all: Vec<Vec3> = places
        .map(|place| place.extend(land.level(place).unwrap_or(land.low)))
        .collect();
    let mut outline: Vec<Vec3> = all
        .iter()
        .copied()
        .filter(|point| point.z > land.low)
        .collect();
    if outline.len() < 12 {
        outline = all;
    }
    let summit = land.summit();
    outline.push(summit);
    let centre = outline.iter().sum::<Vec3>().truncate() / outline.len() as f32;
    let size = land.extent.extend(land.rise).length();

    let coverage = |camera: &Camera| {
        let (mut from, mut to) = (Vec2::ONE, Vec2::ZERO);
        for &point in &outline {
            let share = camera.project(point, PICTURE)? / PICTURE.as_vec2();
            (from, to) = (from.min(share), to.max(share));
            if from.min_element() < 0.07 || to.max_element() > 0.97 {
                return None;
            }
        }
        Some((to - from).element_product())
    };
    let views = (0..12).flat_map(|turn| {
        let forward = Vec2::from_angle((15.0 + 30.0 * turn as f32).to_radians());
        let uphill = ((summit.truncate() - centre) / land.extent).normalize_or_zero();
        let appeal = 1.0 + 0.3 * forward.dot(uphill) + 0.4 * lighting(forward, sun);
        (0..24 * 24).filter_map(move |index| {
            let back = 0.25 * 1.1_f32.powi(index % 24);
            let up = 0.06 * 1.13_f32.powi(index / 24);
            let eye = (centre - forward * back * size).extend(land.low + up * size);
            let camera = Camera::new(eye)
                .with_look(heading_of(forward), -20.0, 0.0)
                .with_fov(FOV);
            (eye.z > summit.z).then_some((coverage(&camera)? * appeal, camera))
        })
    });
    let from_above = Camera::new(centre.extend(summit.z + size))
        .with_look(0.0, -90.0, 0.0)
        .with_fov(FOV);
    views
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(from_above, |best| best.1)
}

/// The summit in the distance, with as much relief and as little of the map's edge as there can be.
fn portrait(land: &CoarseMap, sun: Vec2) -> Camera {
    let (summit, unit) = (land.summit(), land.rise.max(land.cell * 18.0));
    let eyes = (0..PLACES * PLACES).into_par_iter().flat_map_iter(|index| {
        let place = Vec2::new((index % PLACES) as f32, (index / PLACES) as f32) + 0.5;
        let place = place / PLACES as f32 * land.extent;
        let ground = land.level(place).unwrap_or(land.low);
        [0.3, 0.45, 0.7, 1.1].map(|height| place.extend(ground + unit * height))
    });
    let views: Vec<_> = eyes
        .flat_map_iter(|eye| [-0.2, 0.2].map(|aside| view(land, eye, summit, aside, sun)))
        .collect();
    let best = views.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
    best.expect("there are eyes").1
}

/// The score of the view from an eye with the summit a little to one side, and its camera.
fn view(land: &CoarseMap, eye: Vec3, summit: Vec3, aside: f32, sun: Vec2) -> (f32, Camera) {
    let to_summit = summit - eye;
    let distance = to_summit.truncate().length().max(land.cell);
    let forward = Vec2::from_angle(aside).rotate(to_summit.truncate().normalize_or(Vec2::X));
    let summit_slope = to_summit.z / distance;
    // The horizon stays in the picture.
    let middle = (summit_slope.max(-0.08) - SKYLINE).min(0.1);
    let hidden = (1..24).any(|step| {
        let point = eye + to_summit * (step as f32 / 26.0);
        land.level(point.truncate())
            .is_some_and(|level| level > point.z)
    });
    let stature = ((summit.z - land.low) / distance).min(0.3);
    let seen = Composition::new(land, eye, forward, middle);
    let score = 2.0 * seen.variety
        + 2.0 * stature
        + 0.8 * seen.depth
        + 0.8 * seen.peaks.min(0.15)
        + 1.0 * seen.slopes
        + 1.5 * summit_slope.min(0.04)
        + 1.5 * seen.water.min(0.15)
        + 0.25 * lighting(forward, sun)
        - 0.6 * f32::from(hidden)
        - 1.8 * seen.blurred
        - 4.0 * seen.void;
    let camera = Camera::new(eye).with_look(heading_of(forward), middle.atan().to_degrees(), 0.0);
    (score, camera.with_fov(FOV))
}
