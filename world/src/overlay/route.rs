//! A track, laid over the land once for all frames.

use glam::{DVec2, DVec3};

use crate::Error;
use crate::gps::{Fix, Track};

const MOST_POINTS: f64 = 60_000.0;
/// In metres: the step between points that is fine enough for any land, and a gap too short to show.
const FINEST_STEP: f64 = 2.0;
const SHORTEST_GAP: f64 = 50.0;
/// Gaps take no more than this share of the time that the rest takes.
const MOST_IN_GAPS: f64 = 0.12;
/// A recording is a flight if a third of it is so many metres above the ground.
const FLYING_HEIGHT: f32 = 250.0;
/// Rises of fewer metres than this are a receiver's noise.
const LEAST_CLIMB: f32 = 6.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    pub position: DVec3,
    /// Whether a line leads here from the point before.
    pub is_joined: bool,
    /// In metres and seconds from the start.
    pub distance: f32,
    pub climb: f32,
    pub time: Option<f32>,
    pub height: f32,
}

#[derive(Clone, Debug)]
pub struct Route {
    /// At least two, evenly spaced but in gaps.
    pub points: Vec<Point>,
    pub step: f64,
}

/// What a route needs to know of the land.
pub trait Ground {
    /// The world position of a fix, and whether the terrain covers it.
    fn locate(&self, fix: &Fix) -> Option<(DVec2, bool)>;
    /// The altitude of the ground or the water, as finely as matters from an altitude, or else at its finest.
    fn surface(&self, position: DVec2, from: Option<f64>) -> Result<Option<f32>, Error>;
    fn exaggeration(&self) -> f32;
}

/// Fills the gaps in a column by its neighbours, along the track.
fn filled(values: Vec<Option<f64>>) -> Option<Vec<f64>> {
    let known: Vec<(usize, f64)> = values
        .iter()
        .enumerate()
        .filter_map(|(index, value)| Some((index, (*value)?)))
        .collect();
    let (&(first, start), &(_, end)) = known.first().zip(known.last())?;
    let mut all = vec![start; first];
    for &[(from, low), (to, high)] in known.array_windows() {
        all.extend(
            (from..to).map(|index| low + (high - low) * (index - from) as f64 / (to - from) as f64),
        );
    }
    all.resize(values.len(), end);
    Some(all)
}

/// The median of each five, which takes out spikes and leaves slopes as they are.
fn despiked(values: Vec<f64>) -> Vec<f64> {
    let median = |index: usize| {
        let mut near = [0, 1, 2, 3, 4]
            .map(|offset| values[(index + offset).saturating_sub(2).min(values.len() - 1)]);
        near.sort_by(f64::total_cmp);
        if (values[index] - near[2]).abs() > 100.0 {
            near[2]
        } else {
            values[index]
        }
    };
    (0..values.len()).map(median).collect()
}

/// Land at 0 may only be missing, so it counts only where there is no other.
fn flies(track: &Track, ground: &impl Ground) -> Result<bool, Error> {
    let mut counts = [[0_u32; 2]; 2];
    for fix in track.fixes().step_by(track.points().div_ceil(60)) {
        let Some((height, (position, true))) = fix.height.zip(ground.locate(fix)) else {
            continue;
        };
        let altitude = height * ground.exaggeration();
        if let Some(surface) = ground.surface(position, Some(altitude.into()))? {
            counts[usize::from(surface.abs() < 1.0)]
                [usize::from(altitude - surface > FLYING_HEIGHT * ground.exaggeration())] += 1;
        }
    }
    let [low, high] = counts[usize::from(counts[0] == [0; 2])];
    Ok(2 * high > low)
}

impl Route {
    /// `None` if none of it lies on the terrain. Only a flight is drawn beyond that.
    pub fn new(track: &Track, ground: &impl Ground) -> Result<Option<Self>, Error> {
        let heights =
            filled(track.fixes().map(|fix| fix.height.map(f64::from)).collect()).map(despiked);
        let times = filled(track.fixes().map(|fix| fix.time).collect());
        let is_flight = heights.is_some() && (track.is_flight || flies(track, ground)?);
        let (mut corners, mut is_on_terrain, mut index, mut distance) =
            (Vec::<Point>::new(), false, 0, 0.0);
        for segment in &track.segments {
            let mut is_joined = false;
            for (fix, before) in segment.iter().zip([&segment[0]].into_iter().chain(segment)) {
                distance += fix.distance_to(before);
                let place = ground
                    .locate(fix)
                    .inspect(|place| is_on_terrain |= place.1)
                    .filter(|place| place.1 || is_flight);
                corners.extend(place.map(|(position, _)| {
                    Point {
                        position: position.extend(0.0),
                        is_joined,
                        distance: distance as f32,
                        climb: 0.0,
                        time: times.as_ref().map(|times| (times[index] - times[0]) as f32),
                        height: heights
                            .as_ref()
                            .map_or(0.0, |heights| heights[index] as f32),
                    }
                }));
                (is_joined, index) = (place.is_some(), index + 1);
            }
        }
        let Some(mut route) = Self::evenly(&corners).filter(|_| is_on_terrain) else {
            return Ok(None);
        };
        let (mut last, mut climb, mut level) = (0.0, 0.0, None::<f32>);
        for point in &mut route.points {
            let own = is_flight.then_some(point.height * ground.exaggeration());
            let surface = ground.surface(point.position.truncate(), own.map(f64::from))?;
            last = [own, surface]
                .into_iter()
                .flatten()
                .reduce(f32::max)
                .unwrap_or(last);
            point.position.z = last.into();
            if heights.is_none() {
                point.height = last / ground.exaggeration();
            }
            let level = level.get_or_insert(point.height);
            if !point.is_joined || (point.height - *level).abs() >= LEAST_CLIMB {
                climb += if point.is_joined {
                    (point.height - *level).max(0.0)
                } else {
                    0.0
                };
                *level = point.height;
            }
            point.climb = climb;
        }
        Ok(Some(route))
    }

    fn evenly(corners: &[Point]) -> Option<Self> {
        let span = |[from, to]: &[Point; 2]| from.position.distance(to.position);
        let is_gap = |ends: &[Point; 2]| !ends[1].is_joined && span(ends) >= SHORTEST_GAP;
        let [gaps, travelled] = [true, false].map(|kind| {
            corners
                .array_windows()
                .filter(|ends| is_gap(ends) == kind)
                .map(span)
                .sum::<f64>()
        });
        // The marker hurries over the gaps.
        let leg = |ends: &[Point; 2]| {
            span(ends)
                * if is_gap(ends) {
                    (MOST_IN_GAPS * travelled / gaps).min(1.0)
                } else {
                    1.0
                }
        };
        let length = Some(corners.array_windows().map(leg).sum::<f64>())
            .filter(|&length| length > 0.0 && length.is_finite())?;
        let count = (length / FINEST_STEP).ceil().min(MOST_POINTS);
        let (step, mut points, mut start) = (
            length / count,
            vec![Point {
                is_joined: false,
                ..corners[0]
            }],
            0.0,
        );
        let mut follows_gap = false;
        for ends @ [from, to] in corners.array_windows() {
            let end = start + leg(ends);
            follows_gap |= is_gap(ends);
            while points.len() as f64 * step <= end + 1e-6 * step {
                let share = ((points.len() as f64 * step - start) / (end - start)).min(1.0);
                let mix = |from: f32, to: f32| from + (to - from) * share as f32;
                points.push(Point {
                    position: from.position.lerp(to.position, share),
                    is_joined: !is_gap(ends) && !std::mem::take(&mut follows_gap),
                    distance: mix(from.distance, to.distance),
                    climb: 0.0,
                    time: from.time.zip(to.time).map(|(from, to)| mix(from, to)),
                    height: mix(from.height, to.height),
                });
            }
            start = end;
        }
        (points.len() > 1).then_some(Self { points, step })
    }

    /// The last point that a share of the way has passed, and the position there.
    pub fn at(&self, share: f64) -> (usize, DVec3) {
        let along = share.clamp(0.0, 1.0) * (self.points.len() - 1) as f64;
        let index = (along as usize).min(self.points.len() - 1);
        let next = self.points[(index + 1).min(self.points.len() - 1)];
        (
            index,
            self.points[index]
                .position
                .lerp(next.position, along - index as f64),
        )
    }

    /// A few hundred of its positions, with both ends.
    pub fn outline(&self) -> impl Iterator<Item = DVec3> {
        (0..=400).map(|step| self.at(f64::from(step) / 400.0).1)
    }
}
