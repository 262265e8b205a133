//! An endless flight that suits the land.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use skyridge_renderer::{Camera, Scene};
use skyridge_terrain::{Edges, Heightmap};

use super::route::{Route, spline};
use super::{coarse_map::CoarseMap, composition::Composition};

const KNOTS: usize = 1024;
pub(crate) const FOV: f32 = 80.0;
/// The time to fly as far as the land's mountains still look large.
const SECONDS_PER_REACH: f32 = 100.0;
const STEEPEST_BANK: f32 = 28.0;
/// The skyline is kept about this many degrees above the middle of the picture.
const SKYLINE: f32 = 11.0;

/// A flight along valleys and over lakes, toward peaks, that banks into its turns and repeats
/// without a seam. It stays above the ground and the water, as they were when it was planned.
///
/// ```
/// use {skyridge_renderer::Scene, skyridge_terrain::Generator, skyridge_world::Tour};
/// let land = Generator::new(Default::default(), 7).with_size(128).generate()?;
/// let scene = Scene::new(land);
/// let eye = Tour::new(&scene, 0.0).camera(12.5).position;
/// assert!(eye.z > scene.heightmap().altitude_at(eye.truncate()).unwrap());
/// # Ok::<(), skyridge_terrain::SizeError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tour {
    /// Evenly spaced over the ground.
    places: Vec<Vec3>,
    /// Pitch and roll, at each place.
    attitudes: Vec<Vec2>,
    drift: Vec2,
    /// The knot at time 0.
    first: usize,
    speed: f32,
    lap: f64,
    far: f32,
}

impl Tour {
    /// Plans a tour that also clears whatever stands up to `obstacles` high on the ground, such as trees.
    pub fn new(scene: &Scene, obstacles: f32) -> Self {
        let obstacles = Some(obstacles).filter(|height| height.is_finite());
        Self::over(scene.heightmap(), scene.water(), obstacles.unwrap_or(0.0))
    }

    pub(crate) fn over(map: &Heightmap, water: Option<f32>, obstacles: f32) -> Self {
        let land = CoarseMap::new(map, water);
        let route = Route::find(&land);
        let (track, step) = evenly_spaced(&route);
        let speed = land.reach / SECONDS_PER_REACH;
        let knots_in = |seconds: f32| ((seconds * speed / step) as usize).clamp(1, KNOTS / 16);
        let on_track = |knot: usize| track[knot % KNOTS] + route.drift * (knot / KNOTS) as f32;
        let toward = |knot: usize| (on_track(knot + 1) - on_track(knot)).normalize_or(Vec2::X);

        // Low enough for the peaks to tower, and high enough that single cells do not show.
        let clearance = (land.rise * 0.075).max(map.cell_size().max_element() * 8.0);
        let floors: Vec<f32> = track
            .par_iter()
            .map(|&place| highest_near(map, place, step * 2.0) + obstacles.max(0.0))
            .map(|top| top.max(water.unwrap_or(top)) + clearance)
            .collect();
        // Every floor that the blurs and the spline draw on has been raised to this one's height.
        let climb = knots_in(2.0);
        let raised = around(&floors, 2 * climb + 2, |near| near.fold(f32::MIN, f32::max));
        let altitudes = blurred(&raised, climb);

        let pitches: Vec<f32> = (0..KNOTS)
            .map(|knot| {
                let skyline = |aside: f32| {
                    let toward = Vec2::from_angle(aside).rotate(toward(knot));
                    land.skyline(track[knot], altitudes[knot], toward)
                };
                let highest = [-0.3, 0.0, 0.3].map(skyline).into_iter();
                (highest.fold(-1.0, f32::max).atan().to_degrees() - SKYLINE).clamp(-22.0, 4.0)
            })
            .collect();
        let rolls: Vec<f32> = (0..KNOTS)
            .map(|knot| {
                let turn_rate = toward(knot).angle_to(toward(knot + 1)).to_degrees() * speed / step;
                STEEPEST_BANK * (turn_rate / 9.0).tanh()
            })
            .collect();
        let pitches = blurred(&pitches, knots_in(2.5));
        let rolls = blurred(&rolls, knots_in(0.8));

        // It begins where its first seconds look best: open country, with water before peaks.
        let score = |knot: usize| {
            let slope = pitches[knot].to_radians().tan();
            let seen = Composition::new(
                &land,
                track[knot].extend(altitudes[knot]),
                toward(knot),
                slope,
            );
            seen.depth + 4.0 * seen.water.min(0.2) + 12.0 * seen.peaks.min(0.06)
                - seen.blurred
                - 4.0 * seen.void
                - rolls[knot].abs() / 100.0
        };
        let openings = (0..KNOTS).step_by(8).map(|knot| {
            (
                2.0 * score(knot) + score((knot + knots_in(4.0)) % KNOTS),
                knot,
            )
        });
        let first = openings
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(0, |best| best.1);
        let home = (track[first] / land.extent).floor() * land.extent;
        Self {
            places: (0..KNOTS)
                .map(|knot| (track[knot] - home).extend(altitudes[knot]))
                .collect(),
            attitudes: pitches.into_iter().zip(rolls).map(Vec2::from).collect(),
            drift: route.drift,
            first,
            speed,
            lap: f64::from(step * KNOTS as f32 / speed),
            far: far_for(map, Vec2::ZERO),
        }
    }

    pub(crate) fn moved(mut self, by: Vec2) -> Self {
        self.places
            .iter_mut()
            .for_each(|place| *place += by.extend(0.0));
        self
    }

    /// The camera so many seconds into the tour.
    ///
    /// On a wrapping map each lap ends in another copy of the land, and the next begins back at the start.
    pub fn camera(&self, time: f64) -> Camera {
        let time = if time.is_finite() { time } else { 0.0 };
        let along = (time / self.lap).rem_euclid(1.0) * KNOTS as f64;
        let (knot, t) = (along as usize + self.first, along.fract() as f32);
        let knots = [0, 1, 2, 3].map(|next| knot + next);
        let places = knots.map(|knot| {
            self.places[knot % KNOTS] + (self.drift * (knot / KNOTS) as f32).extend(0.0)
        });
        let [a, b, c, d] = places.map(Vec3::xy);
        let toward = (b - a).lerp(c - b, 0.5 + t / 2.0);
        let toward = toward.lerp((c - b).lerp(d - c, t / 2.0), t);
        let attitude = spline(knots.map(|knot| self.attitudes[knot % KNOTS]), t);
        Camera::new(spline(places, t))
            .with_look(heading_of(toward), attitude.x, attitude.y)
            .with_fov(FOV)
            .with_far(self.far)
    }

    /// The speed over the ground, in world units a second.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// The seconds after which the tour repeats.
    pub fn lap(&self) -> f64 {
        self.lap
    }
}

/// A far distance at which a clipped map's farthest corner is not yet faded, from this place or any on the map.
pub(crate) fn far_for(map: &Heightmap, eye: Vec2) -> f32 {
    let extent = map.extent();
    match map.edges() {
        Edges::Wrap => 1.5 * extent.max_element(),
        Edges::Clip => 1.5 * eye.abs().max((extent - eye).abs()).max(extent).length(),
    }
}

/// Degrees clockwise from north.
pub(super) fn heading_of(toward: Vec2) -> f32 {
    toward.x.atan2(-toward.y).to_degrees().rem_euclid(360.0)
}

/// The highest altitude of any cell that shapes the ground within a distance of a place.
pub(crate) fn highest_near(map: &Heightmap, place: Vec2, distance: f32) -> f32 {
    let cell = (place / map.cell_size()).floor().as_i64vec2();
    let cells = (distance / map.cell_size() + 2.0).min(map.extent() / map.cell_size());
    let (from, to) = (cell - cells.as_i64vec2(), cell + cells.as_i64vec2());
    let samples = (from.y..=to.y).flat_map(|row| (from.x..=to.x).map(move |x| map.sample(x, row)));
    map.altitude_of(samples.max().unwrap_or(0))
}

/// The knots of a route, and the distance from each to the next.
fn evenly_spaced(route: &Route) -> (Vec<Vec2>, f32) {
    const FINE: usize = 4 * KNOTS;
    let fine: Vec<Vec2> = (0..=FINE)
        .map(|index| route.at(index as f32 / FINE as f32))
        .collect();
    let mut distances = vec![0.0];
    for pair in fine.windows(2) {
        distances.push(distances[distances.len() - 1] + f64::from(pair[0].distance(pair[1])));
    }
    let step = distances[FINE] / KNOTS as f64;
    let knot = |knot: usize| {
        let wanted = knot as f64 * step;
        let next = distances.partition_point(|&distance| distance <= wanted);
        let within = (wanted - distances[next - 1]) / (distances[next] - distances[next - 1]);
        route.at(((next - 1) as f32 + within as f32) / FINE as f32)
    };
    ((0..KNOTS).map(knot).collect(), step as f32)
}

/// Sums up the neighbourhood of each value of a ring.
fn around(
    ring: &[f32],
    radius: usize,
    sum_up: impl Fn(&mut dyn Iterator<Item = f32>) -> f32,
) -> Vec<f32> {
    let near = |knot: usize| (0..=2 * radius).map(move |next| knot + KNOTS + next - radius);
    (0..KNOTS)
        .map(|knot| sum_up(&mut near(knot).map(|knot| ring[knot % KNOTS])))
        .collect()
}

/// Twice the mean over a radius, so it draws on twice that radius.
fn blurred(ring: &[f32], radius: usize) -> Vec<f32> {
    let mean = |near: &mut dyn Iterator<Item = f32>| {
        (near.map(f64::from).sum::<f64>() / (2 * radius + 1) as f64) as f32
    };
    around(&around(ring, radius, mean), radius, mean)
}
