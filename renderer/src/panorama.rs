//! Cuts a panorama into pieces that a pinhole can draw.
//!
//! Up to 45 degrees from the level they are upright strips, so narrow that their columns are the panorama's own and
//! that neighbours agree on every level of detail. Nearer the poles they are wedges.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};
use std::ops::Range;

use glam::{DVec2, DVec3, UVec2, Vec2};
use rayon::prelude::*;

use crate::camera::{Lens, direction};
use crate::{pinhole::Pinhole, resample::Piece};

/// In pixels: how far a strip's outer columns may stray, the most that a piece has each way, and its border, which
/// the ripples of water reach into.
const STRAY: f64 = 0.1;
const LARGEST: [usize; 2] = [1024, 2048];
const BORDER: f64 = 6.0;
/// However few pixels a panorama has, a piece has at least so many to a radian.
const SHORTEST_FOCAL: f64 = 16.0;

pub(crate) struct Tile {
    columns: Range<usize>,
    rows: Range<usize>,
    pub pinhole: Pinhole,
}

/// The rows that lie between the poles.
pub(crate) fn rows_on_the_sphere(lens: &Lens) -> Range<usize> {
    row_at(lens, FRAC_PI_2)..row_at(lens, -FRAC_PI_2)
}

/// The first row that looks lower than this.
fn row_at(lens: &Lens, pitch: f64) -> usize {
    ((lens.centre.y + (lens.pitch - pitch) / lens.pixel).round() as usize)
        .min((2.0 * lens.centre.y) as usize)
}

/// Equal parts of a range.
fn parts(all: Range<usize>, longest: usize) -> impl Iterator<Item = Range<usize>> {
    let count = all.len().div_ceil(longest);
    (0..count).map(move |part| {
        all.start + all.len() * part / count..all.start + all.len() * (part + 1) / count
    })
}

pub(crate) fn tiles(lens: Lens) -> impl Iterator<Item = Tile> {
    let [top, high, low, bottom] =
        [FRAC_PI_2, FRAC_PI_4, -FRAC_PI_4, -FRAC_PI_2].map(|pitch| row_at(&lens, pitch));
    let strip = (2.0 * (3.0 * STRAY * lens.pixel).cbrt())
        .max(32.0 * lens.pixel)
        .min(0.4);
    let zones = [
        (top..high, FRAC_PI_4),
        (high..low, strip),
        (low..bottom, FRAC_PI_4),
    ];
    zones
        .into_iter()
        .enumerate()
        .flat_map(move |(zone, (rows, width))| {
            let (widest, width) = (
                ((width / lens.pixel) as usize).clamp(1, LARGEST[0]),
                (2.0 * lens.centre.x) as usize,
            );
            parts(rows, LARGEST[1]).flat_map(move |rows| {
                parts(0..width, widest)
                    .map(move |columns| Tile::new(&lens, columns, rows.clone(), zone == 1))
            })
        })
}

impl Tile {
    fn new(lens: &Lens, columns: Range<usize>, rows: Range<usize>, is_upright: bool) -> Self {
        let [from, to] = [[columns.start, rows.start], [columns.end, rows.end]]
            .map(|corner| DVec2::new(corner[0] as f64, corner[1] as f64));
        let aside = (from.midpoint(to) - lens.centre) * lens.pixel;
        let (heading, pitch) = (
            lens.heading + aside.x,
            if is_upright {
                0.0
            } else {
                lens.pitch - aside.y
            },
        );
        let (forward, right) = (
            direction(heading, pitch),
            direction(heading + FRAC_PI_2, 0.0),
        );
        let mut pinhole = Pinhole {
            forward,
            right,
            down: if is_upright {
                DVec3::NEG_Z
            } else {
                direction(heading, pitch - FRAC_PI_2)
            },
            focal: lens.pixel.recip().max(SHORTEST_FOCAL),
            centre: DVec2::ZERO,
            width: 0,
            height: 0,
        };
        let points = (0..25).map(|point| {
            from + 0.5
                + (to - from - 1.0) * DVec2::new(f64::from(point % 5), f64::from(point / 5)) / 4.0
        });
        let places = points.filter_map(|point| pinhole.project(lens.ray(point)[1]));
        let [low, high] = places.fold([DVec2::MAX, DVec2::MIN], |[low, high], place| {
            [low.min(place), high.max(place)]
        });
        // Round the middle column and the level, pixels fall on the panorama's own.
        let phase = DVec2::new(
            from.x.midpoint(to.x),
            lens.centre.y + lens.pitch / lens.pixel,
        )
        .fract_gl();
        pinhole.centre = (BORDER - low).ceil() + phase;
        [pinhole.width, pinhole.height] = (pinhole.centre + high + BORDER)
            .ceil()
            .as_usizevec2()
            .to_array();
        Self {
            columns,
            rows,
            pinhole,
        }
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.pinhole.width as u32, self.pinhole.height as u32)
    }

    /// Fills in its part of the panorama's pixels or depths.
    pub fn fill<T: Send>(
        &self,
        lens: &Lens,
        panorama: &mut [T],
        piece: &Piece,
        value: impl Fn(&Piece, Vec2) -> T + Sync,
    ) {
        let (width, pinhole) = ((2.0 * lens.centre.x) as usize, &self.pinhole);
        let in_camera = |way: DVec3| {
            DVec3::new(
                way.dot(pinhole.right) * pinhole.focal,
                way.dot(pinhole.down) * pinhole.focal,
                way.dot(pinhole.forward),
            )
            .as_vec3()
        };
        let level = |column: usize| {
            in_camera(direction(
                lens.heading + (column as f64 + 0.5 - lens.centre.x) * lens.pixel,
                0.0,
            ))
        };
        let (levels, up, centre): (Vec<_>, _, _) = (
            self.columns.clone().map(level).collect(),
            in_camera(DVec3::Z),
            pinhole.centre.as_vec2(),
        );
        let rows = panorama[self.rows.start * width..self.rows.end * width].par_chunks_mut(width);
        rows.zip(self.rows.clone())
            .with_min_len(16)
            .for_each(|(values, row)| {
                let (sin, cos) =
                    (lens.pitch - (row as f64 + 0.5 - lens.centre.y) * lens.pixel).sin_cos();
                for (own, &level) in values[self.columns.clone()].iter_mut().zip(&levels) {
                    let place = level * cos as f32 + up * sin as f32;
                    *own = value(piece, centre + place.truncate() / place.z);
                }
            });
    }
}
