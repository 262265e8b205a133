//! The tour's track over the ground: a closed spline, improved by simulated annealing.

use std::{
    f32::consts::TAU,
    ops::{Add, Mul},
};

use glam::Vec2;
use rayon::prelude::*;

use skyridge_terrain::noise::Rng;

use super::coarse_map::CoarseMap;

const POINTS: usize = 28;
const SAMPLES_PER_SPAN: usize = 4;
const ITERATIONS: u32 = 2400;

/// A uniform cubic B-spline between the middle two of four points. It never leaves their hull.
pub(super) fn spline<T: Add<Output = T> + Mul<f32, Output = T>>(points: [T; 4], t: f32) -> T {
    let ([a, b, c, d], s) = (points, 1.0 - t);
    let inner = |t: f32| (3.0 * t - 6.0) * t * t + 4.0;
    (a * (s * s * s) + b * inner(t) + c * inner(s) + d * (t * t * t)) * (1.0 / 6.0)
}

pub(super) struct Route {
    points: [Vec2; POINTS],
    /// How far from its start a lap ends: on a wrapping map, at the same place in another copy.
    pub drift: Vec2,
    /// The distance between points that keeps the lap at its length.
    spacing: f32,
}

impl Route {
    pub fn find(land: &CoarseMap) -> Self {
        let starts: Vec<Self> = if land.wraps {
            [(1.0, 1.0), (-1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)]
                .into_iter()
                .flat_map(|way| [0.0, 0.33, 0.67].map(|east| Self::across(land, east, way.into())))
                .collect()
        } else {
            [(0.27, 1.0), (0.27, -1.0), (0.2, 1.0), (0.2, -1.0)]
                .map(|(radius, turn)| Self::around(land, radius, turn))
                .into()
        };
        let tried = starts.into_par_iter().map(|mut route| {
            route.improve(land, ITERATIONS / 3, 0.7);
            (route.scores(land).iter().sum::<f32>(), route)
        });
        let tried: Vec<_> = tried.collect();
        let best = tried.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
        let mut route = best.expect("there are starts").1;
        route.improve(land, ITERATIONS, 0.5);
        route
    }

    fn across(land: &CoarseMap, east: f32, way: Vec2) -> Self {
        let (start, drift) = (land.extent * Vec2::X * east, land.extent * way);
        Self {
            points: std::array::from_fn(|index| start + drift * index as f32 / POINTS as f32),
            drift,
            spacing: drift.length() * 1.3 / POINTS as f32,
        }
    }

    fn around(land: &CoarseMap, radius: f32, turn: f32) -> Self {
        let on_ring = |index| Vec2::from_angle(turn * TAU * index as f32 / POINTS as f32) * radius;
        let points = std::array::from_fn(|index| (on_ring(index) + 0.5) * land.extent);
        Self {
            points,
            drift: Vec2::ZERO,
            spacing: TAU * radius * land.extent.length() * 0.7 / POINTS as f32,
        }
    }

    /// The place at a share of the lap, which may lie beyond it.
    pub fn at(&self, share: f32) -> Vec2 {
        let along = share * POINTS as f32;
        spline(self.span(along as usize), along.fract())
    }

    fn span(&self, first: usize) -> [Vec2; 4] {
        [0, 1, 2, 3].map(|next| {
            self.points[(first + next) % POINTS] + self.drift * ((first + next) / POINTS) as f32
        })
    }

    fn improve(&mut self, land: &CoarseMap, iterations: u32, step_size: f32) {
        let (mut rng, mut scores) = (Rng::new(iterations), self.scores(land));
        for iteration in 0..iterations {
            let index = iteration as usize % POINTS;
            let spans = [3, 2, 1, 0].map(|back| (index + POINTS - back) % POINTS);
            let old = self.points[index];
            let before: f32 = spans.iter().map(|&span| scores[span]).sum();
            let temperature = 1.0 - iteration as f32 / iterations as f32;
            let step = Vec2::new(rng.between(-1.0, 1.0), rng.between(-1.0, 1.0))
                * (0.1 + step_size * temperature);
            self.points[index] += step * self.spacing;
            if !land.wraps {
                self.points[index] =
                    self.points[index].clamp(land.extent * 0.06, land.extent * 0.94);
            }
            let after = spans.map(|span| self.score_of_span(land, span));
            if after.iter().sum::<f32>() < before - temperature * rng.between(0.0, 1.0) * 0.4 {
                self.points[index] = old;
            } else {
                for (span, score) in spans.into_iter().zip(after) {
                    scores[span] = score;
                }
            }
        }
    }

    fn scores(&self, land: &CoarseMap) -> [f32; POINTS] {
        std::array::from_fn(|span| self.score_of_span(land, span))
    }

    fn score_of_span(&self, land: &CoarseMap, first: usize) -> f32 {
        let points @ [a, b, c, d] = self.span(first);
        let legs = [b - a, c - b, d - c].map(|leg| leg / self.spacing);
        let scenery = (0..SAMPLES_PER_SPAN).map(|sample| {
            let t = sample as f32 / SAMPLES_PER_SPAN as f32;
            let toward = (legs[0] + legs[1]).lerp(legs[1] + legs[2], t);
            score(land, spline(points, t), toward.normalize_or(Vec2::X))
        });
        let bend = (legs[1].normalize_or_zero() - legs[0].normalize_or_zero()).length_squared();
        let strain = legs[1].length() - 1.0;
        scenery.sum::<f32>() - bend * (0.3 + 1.0 * bend) - 4.0 * strain * strain
    }
}

/// How good it is to fly over a place in a direction: low ground below and just ahead, peaks beyond.
fn score(land: &CoarseMap, place: Vec2, toward: Vec2) -> f32 {
    let ahead = |distance: f32, aside: f32| {
        land.share(place + (toward + toward.perp() * aside) * (distance * land.reach))
    };
    let here = land.share(place).unwrap_or(1.0);
    let near = ahead(0.05, 0.0).unwrap_or(1.0);
    let beyond = [(0.14, 0.0), (0.2, -0.35), (0.2, 0.35), (0.3, 0.0)];
    let peaks = beyond.map(|(distance, aside)| ahead(distance, aside).unwrap_or(-0.5));
    let over_water = if here == 0.0 { 0.3 } else { 0.0 };
    over_water + peaks.iter().sum::<f32>() * 0.3 - 2.0 * here - 0.5 * near
}
