//! The part of the ground that a picture can show.

use std::f64::consts::PI;

use glam::{DVec2, I64Vec2};

use crate::scene::stream::SIDE;
use crate::view::View;

/// The march and its maxima read this many cells beside the land that they draw.
const MARGIN: f64 = 24.0;

pub(crate) struct Sector {
    pub eye: DVec2,
    pub ahead: DVec2,
    /// In radians to either side of `ahead`.
    pub spread: f64,
    /// How steeply the highest ray climbs, and the lowest.
    pub top_slope: f64,
    pub bottom_slope: f64,
}

impl Sector {
    /// For the picture with a border of so many pixels.
    pub fn new(view: &View, border: f64) -> Self {
        let projection = &view.projection;
        let size = DVec2::new(projection.width as f64, projection.height as f64);
        let holds = |direction: glam::DVec3| {
            projection.project(direction).is_some_and(|point| {
                ((point - size / 2.0).abs() - size / 2.0).max_element() <= border
            })
        };
        let shares = (0..=16)
            .flat_map(|step| [0.0, 1.0].map(|side| DVec2::new(f64::from(step) / 16.0, side)));
        let rim = shares.flat_map(|share| [share, DVec2::new(share.y, share.x)]);
        let rays = rim.map(|share| projection.ray(share * (size + 2.0 * border) - border));
        let ahead = projection.forward.truncate().normalize_or(DVec2::X);
        let (spread, top, bottom) =
            rays.fold((0_f64, -1_f64, 1_f64), |(spread, top, bottom), ray| {
                let up = ray.normalize().z;
                (
                    spread.max(ahead.angle_to(ray.truncate()).abs()),
                    top.max(up),
                    bottom.min(up),
                )
            });
        let [sees_zenith, sees_nadir] = [glam::DVec3::Z, glam::DVec3::NEG_Z].map(holds);
        Self {
            eye: view.eye.truncate(),
            ahead,
            spread: if sees_zenith || sees_nadir {
                PI
            } else {
                spread
            },
            bottom_slope: if sees_nadir {
                f64::MIN
            } else {
                (bottom.asin() - 0.02).max(-1.5).tan()
            },
            // The rim's highest point may lie between those tried.
            top_slope: if sees_zenith {
                f64::MAX
            } else {
                (top.asin() + 0.02).min(1.5).tan()
            },
        }
    }

    /// The blocks of cells this wide that reach into it within a distance, nearest first, each with its least distance.
    pub fn blocks(&self, cell_size: DVec2, distance: f64) -> Vec<(I64Vec2, f64)> {
        let (width, margin) = (SIDE as f64 * cell_size, MARGIN * cell_size.min_element());
        let radius = width.length() / 2.0 + margin;
        let [first, last] = [-1.0, 1.0].map(|side| {
            ((self.eye + side * (distance + margin)) / width)
                .floor()
                .as_i64vec2()
        });
        let places =
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| I64Vec2::new(x, y)));
        let reaching = places.filter_map(|place| {
            let middle = (place.as_dvec2() + 0.5) * width - self.eye;
            let nearest = (middle.abs() - width / 2.0).max(DVec2::ZERO).length();
            let is_ahead = || {
                middle.length() <= radius
                    || self.ahead.angle_to(middle).abs()
                        <= self.spread + (radius / middle.length()).asin()
            };
            (nearest <= distance + margin && is_ahead()).then_some((place, nearest))
        });
        let mut blocks: Vec<_> = reaching.collect();
        blocks.sort_by(|a, b| a.1.total_cmp(&b.1));
        blocks
    }
}
