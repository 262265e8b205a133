//! The sky, in both styles. It is soft, so a large frame works it out on a grid and interpolates.

use std::ops::Range;

use glam::DVec2;

use super::Shading;
use super::canvas::Canvas;
use super::clouds::CloudStage;
use super::tile::*;
use crate::Style;
use crate::air::PLAIN_SKY;
use crate::simd::*;

/// The grid's points are at most this many radians apart, across and down; for a clear sky without a
/// sun, and for one with clouds, which are flattened toward the horizon.
const CLEAR_SPACING: [f64; 2] = [1.0 / 75.0, 1.0 / 75.0];
const CLOUDY_SPACING: [f64; 2] = [1.0 / 150.0, 1.0 / 300.0];
/// The sine of the angle up to which they are, as far as a single sample shows.
const FLATTENED: f64 = 0.07;

#[derive(Default)]
pub(super) struct Sky {
    /// The grid's pixels in a band.
    points: AlignedWords,
    /// A row of them on its way to the full width.
    rows: [AlignedWords; 2],
    /// The column and row of each vector of points that is needed.
    wanted: Vec<(usize, usize)>,
}

/// Pixels from one point to the next, across and down: 1, 2, 4 or 8.
fn spacing(shading: &Shading, first_row: usize) -> [usize; 2] {
    let (view, projection) = (shading.view, &shading.centred);
    let size = DVec2::new(projection.width as f64, projection.height as f64);
    let sun = projection.project(view.scene.sun().direction().as_dvec3());
    let sees_sun = sun.is_some_and(|point| (point / size - 0.5).abs().max_element() < 0.6);
    let mut angles = if shading.style == Style::Classic && !sees_sun {
        CLEAR_SPACING
    } else {
        CLOUDY_SPACING
    };
    let is_high = |column: f64| {
        projection
            .ray(DVec2::new(column, (first_row + BAND) as f64))
            .normalize()
            .z
            > FLATTENED
    };
    if view.detail_bias == 0.0 && projection.down.z < -0.5 && is_high(0.0) && is_high(size.x) {
        angles[1] = angles[0];
    }
    if projection.right.z.abs() > 0.5 {
        angles[0] = angles[1];
    }
    let focal = projection.focal.min(1000.0) * 2.8_f64.powf(view.detail_bias.into());
    angles.map(|angle| 1 << ((angle * focal) as usize).clamp(1, LANES).ilog2())
}

impl Sky {
    /// Fills the columns of tiles that are `wanted`.
    #[inline(never)]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        shading: &Shading,
        wanted: &[bool],
        canvas: &mut Canvas,
    ) {
        let [across, down] = spacing(shading, canvas.first_row);
        let (stride, rows) = (
            (canvas.stride / across).next_multiple_of(WIDE) + 2 * WIDE,
            BAND / down + 1,
        );
        self.points.resize(stride * rows);
        self.rows
            .iter_mut()
            .for_each(|row| row.resize(stride * across));
        let mut end = 0;
        for tiles in wanted.chunk_by(bool::eq) {
            let columns = end..end + tiles.len() * TILE_WIDTH;
            end = columns.end;
            if !tiles[0] {
                continue;
            }
            if shading.view.plain {
                canvas
                    .pixels
                    .chunks_mut(canvas.stride)
                    .for_each(|row| row[columns.clone()].fill(PLAIN_SKY));
                continue;
            }
            let vectors = (columns.len() / across + 1).div_ceil(WIDE);
            self.wanted.clear();
            for column in (0..vectors).map(|vector| vector * WIDE) {
                self.wanted.extend((0..rows).map(|row| (column, row)));
            }
            outlined!(simd, {
                let first = DVec2::new(columns.start as f64, canvas.first_row as f64) + 0.5;
                let rays = Rays::with_spacing(
                    simd,
                    &shading.centred,
                    first,
                    DVec2::new(across as f64, down as f64),
                );
                self.shade_points(simd, shading, rays, stride);
                self.interpolate(simd, [across, down], stride, columns.clone(), canvas);
            });
            shading.night_sky.draw(&shading.centred, columns, canvas);
        }
    }

    #[inline(always)]
    fn shade_points<S: Simd>(&mut self, simd: S, shading: &Shading, rays: Rays<S>, stride: usize) {
        let (mut clouds, mut directions, mut skies) =
            (CloudStage::new(simd), triples(simd), triples(simd));
        for batch in self.wanted.chunks(TILE_HEIGHT) {
            let mut active = block(simd);
            for (vector, &(column, row)) in batch.iter().enumerate() {
                let ray = rays.at(column, row);
                let scale = 1.0 / length(ray);
                (directions[vector], active[vector]) =
                    (each!(c => ray[c] * scale), splat(simd, 1.0));
            }
            for (sky, &direction) in skies.iter_mut().zip(&directions) {
                *sky = shading.air.sky(direction);
                *sky = shading.air.with_sun(*sky, direction);
            }
            if let Some(layer) = &shading.clouds {
                clouds.composite(layer, &shading.air, &directions, &active, true, &mut skies);
            }
            for (&sky, &(column, row)) in skies.iter().zip(batch) {
                encode(sky)
                    .to_pixels(dither(simd, row))
                    .store_slice(&mut self.points[row * stride + column..]);
            }
        }
    }

    /// Puts the mean of each two pixels between them, again and again.
    #[inline(always)]
    fn interpolate<S: Simd>(
        &mut self,
        simd: S,
        [across, down]: [usize; 2],
        stride: usize,
        columns: Range<usize>,
        canvas: &mut Canvas,
    ) {
        let [full, spare] = &mut self.rows;
        // From the foot up, so that each row of points is there for those above it.
        for (point_row, points) in self.points.chunks(stride).enumerate().rev() {
            let (mut count, top) = (columns.len() / across + 1, point_row * down);
            full[..count].copy_from_slice(&points[..count]);
            while count <= columns.len() {
                for (first, doubled) in (0..count)
                    .step_by(WIDE)
                    .zip(spare.as_chunks_mut::<{ 2 * WIDE }>().0)
                {
                    let here = Words::load_slice(simd, &full[first..]);
                    let [left, right] =
                        here.zip(here.average_bytes(Words::load_slice(simd, &full[first + 1..])));
                    left.store_slice(doubled);
                    right.store_slice(&mut doubled[WIDE..]);
                }
                std::mem::swap(full, spare);
                count = 2 * count - 1;
            }
            let start = |row: usize| row * canvas.stride + columns.start;
            canvas.pixels[start(top)..][..columns.len()].copy_from_slice(&full[..columns.len()]);
            for half in (0..down.ilog2())
                .rev()
                .map(|shift| 1 << shift)
                .filter(|_| top < BAND)
            {
                for row in (top + half..top + down).step_by(2 * half) {
                    let (above, rest) = canvas.pixels.split_at_mut(start(row));
                    let (middle, below) = rest.split_at_mut(half * canvas.stride);
                    let (above, below) = (
                        above[start(row - half)..].as_chunks::<WIDE>().0,
                        below.as_chunks::<WIDE>().0,
                    );
                    for ((middle, &above), &below) in middle[..columns.len()]
                        .as_chunks_mut::<WIDE>()
                        .0
                        .iter_mut()
                        .zip(above)
                        .zip(below)
                    {
                        Words::load_array(simd, above)
                            .average_bytes(Words::load_array(simd, below))
                            .store_slice(middle);
                    }
                }
            }
        }
    }
}
