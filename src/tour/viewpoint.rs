//! The first view of a world.

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use skyridge_renderer::{Camera, Scene};

use super::{FOV, Tour, heading_of, highest_near, survey::Survey};

/// Eyes are tried on a grid of this side, over the map and a rim around it.
const PLACES: u32 = 20;
const COLUMNS: u32 = 13;
const STEPS: u32 = 56;
/// Tangents of half the field of view, across and up a 16:9 picture.
const HALF_WIDTH: f32 = 0.84;
const HALF_HEIGHT: f32 = 0.47;
/// The tangent by which the highest point of the skyline stands above the middle of the picture.
const SKYLINE: f32 = 0.22;

/// A view that shows the land well, whatever its scale.
///
/// Endless land is seen from its tour. A map with edges is a place, and gets a portrait: its summit in
/// the distance, with as much relief and as little of the edge as there can be.
pub(crate) fn viewpoint(scene: &Scene, tour: &Tour) -> Camera {
    let map = scene.heightmap();
    let land = Survey::new(map, scene.water());
    if land.wraps {
        return tour.camera(0.0);
    }
    let judge = Judge {
        summit: land.summit(),
        cell: map.cell_size().element_sum() / 2.0,
        sun: Vec2::from_angle((scene.sun().azimuth - 90.0).to_radians()),
        land: &land,
    };
    let unit = land.rise.max(judge.cell * 12.0);
    let eyes = (0..PLACES * PLACES).into_par_iter().flat_map_iter(|index| {
        let share =
            (Vec2::new((index % PLACES) as f32, (index / PLACES) as f32) + 0.5) / PLACES as f32;
        let place = (share * 1.2 - 0.1) * land.extent;
        let ground = land.level(place).unwrap_or(land.low);
        [0.2, 0.35, 0.55, 0.8, 1.2, 1.8].map(|height| place.extend(ground + unit * height))
    });
    let views = eyes.flat_map_iter(|eye| [-0.25, 0.0, 0.25].map(|aside| judge.view(eye, aside)));
    let views: Vec<_> = views.collect();
    let best = views.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
    let mut camera = best.expect("there are eyes").1;
    let below = highest_near(map, camera.position.truncate(), judge.cell);
    camera.position.z = camera.position.z.max(below + judge.cell);
    camera.with_fov(FOV)
}

struct Judge<'a> {
    land: &'a Survey,
    summit: Vec3,
    cell: f32,
    /// Toward the sun.
    sun: Vec2,
}

/// What the columns of a picture show, each part weighed by its height in the picture.
#[derive(Default)]
struct Tally {
    land: f32,
    /// Land so near that single cells show.
    blurred: f32,
    /// Nothing, under the land's near edge or between its far edge and the horizon.
    void: f32,
    /// The sum of the shares of the land's rise, and of their squares.
    altitudes: (f32, f32),
    /// Samples that can be seen at all.
    seen: f32,
    steep: f32,
}

impl Judge<'_> {
    /// The view from an eye with the summit a little to one side, and its worth.
    fn view(&self, eye: Vec3, aside: f32) -> (f32, Camera) {
        let to_summit = self.summit - eye;
        let distance = to_summit.truncate().length().max(self.cell);
        let bearing = to_summit.truncate().normalize_or(Vec2::X);
        let forward = Vec2::from_angle(aside).rotate(bearing);
        let summit_slope = to_summit.z / distance;
        // The horizon stays in the picture.
        let middle = (summit_slope.max(-0.08) - SKYLINE).min(0.1);

        let mut tally = Tally::default();
        for column in 0..COLUMNS {
            let across = ((column as f32 + 0.5) / COLUMNS as f32 * 2.0 - 1.0) * HALF_WIDTH;
            self.look_along(eye, forward + forward.perp() * across, middle, &mut tally);
        }
        let in_the_way = (1..24).filter(|&step| {
            let point = eye + to_summit * (step as f32 / 26.0);
            self.land
                .level(point.truncate())
                .is_some_and(|level| level > point.z)
        });
        let hidden = in_the_way.count().min(1) as f32;

        let whole = COLUMNS as f32 * 2.0 * HALF_HEIGHT;
        let covered = tally.land.max(1e-6);
        let spread = (tally.altitudes.1 / covered - (tally.altitudes.0 / covered).powi(2))
            .max(0.0)
            .sqrt();
        let stature = ((self.summit.z - self.land.low) / distance).min(0.35);
        // Light from the side, and a little from behind, models the slopes.
        let light = -(forward.dot(self.sun) + 0.25).powi(2);
        let worth = 2.5 * spread + 2.0 * stature + 0.25 * light - 0.6 * hidden
            + 1.2 * tally.seen / (COLUMNS * STEPS) as f32
            + 1.5 * summit_slope.min(0.04)
            + (0.6 * tally.steep - 1.6 * tally.blurred - 4.0 * tally.void) / whole;
        let camera =
            Camera::new(eye).with_look(heading_of(forward), middle.atan().to_degrees(), 0.0);
        (worth, camera)
    }

    /// Marches one column of a picture whose middle is at a slope.
    fn look_along(&self, eye: Vec3, ray: Vec2, middle: f32, tally: &mut Tally) {
        let (mut drawn, mut last) = (middle - HALF_HEIGHT, None::<(f32, f32)>);
        for step in 1..=STEPS {
            let ahead = self.land.extent.length() * (step as f32 / STEPS as f32).powi(2);
            let Some(level) = self.land.level(eye.truncate() + ray * ahead) else {
                continue;
            };
            let slope = ((level - eye.z) / ahead).min(middle + HALF_HEIGHT);
            let height = (slope - drawn).max(0.0);
            drawn += height;
            let Some((last_ahead, last_level)) = last.replace((ahead, level)) else {
                tally.void += 1.5 * height;
                continue;
            };
            let share = (level - self.land.low) / self.land.rise;
            tally.land += height;
            tally.blurred += height * (1.0 - ahead / (self.cell * 70.0)).max(0.0);
            tally.altitudes.0 += height * share;
            tally.altitudes.1 += height * share * share;
            tally.seen += f32::from(height > 0.0 && share > 0.0);
            tally.steep += height * ((level - last_level) / (ahead - last_ahead)).clamp(0.0, 0.6);
        }
        tally.void += (-drawn).max(0.0) * 0.6;
    }
}
