//! Shades the columns of an orthographic picture: the surface cache's texels, under calm water and no air.

use super::tile::*;
use crate::air::{Daylight, PLAIN_SKY};
use crate::march::{Hit, Parallel};
use crate::scene::probe::Probe;
use crate::simd::*;
use crate::surface::{Located, PageTable, Pages, water_depth};

/// The share of the sky's light that water mirrors.
const SHEEN: f32 = 0.12;

/// A pixel's colour in the passes so far, as a sum of linear light, and its depth and its distance from the eye in the first.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    pub light: [f32; 3],
    pub depth: f32,
    pub distance: f32,
}

/// Draws a pass of some columns, which lie one after the other in `sums`.
pub(super) struct Job<'a> {
    pub rays: Parallel<'a>,
    pub pages: &'a Pages<'a>,
    pub table: &'a mut PageTable,
    pub first_column: usize,
    pub sums: &'a mut [Sum],
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        const BATCH: usize = TILE_HEIGHT * WIDE;
        let (
            Self {
                rays,
                pages,
                table,
                first_column,
                sums,
            },
            simd,
        ) = (self, simd.wide());
        let (view, height) = (rays.view, rays.view.projection.height);
        let (mut probe, mut hits, mut drawn) = (
            Probe::new(view.scene, view.access),
            vec![Hit::Sky; height],
            Vec::with_capacity(sums.len()),
        );
        let level = (rays.pixel.log2() as f32) + view.detail_bias + table.locator(pages).level_bias;
        let (mut located, mut texels) = (Located::new(simd), [Texels::zero(simd); TILE_HEIGHT]);
        let sheen = if view.plain {
            glam::Vec3::ZERO
        } else {
            Daylight::new(view.scene).skylight * SHEEN
        };
        let linear = |color: [u8; 4]| each!(c => (f32::from(color[c]) / 255.0).powi(2));
        for column in first_column..first_column + sums.len() / height {
            rays.march(column, &mut probe, &mut hits);
            for (top, hits) in (0..).step_by(BATCH).zip(hits.chunks(BATCH)) {
                let (mut lanes, mut points, mut wanted) = (
                    [[0.0; BATCH]; 3],
                    [[splat(simd, level); TILE_HEIGHT]; 3],
                    [Words::splat(simd, 0).bitcast(); _],
                );
                for (lane, hit) in hits.iter().enumerate() {
                    if let Hit::Ground(depth) = *hit {
                        let way = rays.origin(column, top + lane)
                            + view.projection.forward * f64::from(depth);
                        let way = rays.snapped((view.eye + way).truncate()) - view.eye.truncate();
                        (lanes[0][lane], lanes[1][lane], lanes[2][lane]) =
                            (way.x as f32, way.y as f32, 1.0);
                    }
                }
                for (vector, wanted) in wanted.iter_mut().enumerate() {
                    let [east, south, is_ground] =
                        each!(part => Floats::load_slice(simd, &lanes[part][vector * WIDE..]));
                    (points[0][vector], points[1][vector], *wanted) =
                        (east, south, is_ground.simd_gt(0.0));
                }
                table.locate(pages, &points, &wanted, &mut located);
                located.filter(pages, &mut texels);
                for (vector, &texels) in texels.iter().enumerate() {
                    let wet = water_depth(texels).linear_step(0.0, 0.12);
                    for (channel, lanes) in lanes.iter_mut().enumerate() {
                        wet.mul_add(
                            sheen[channel],
                            texels.channel(channel) * texels.channel(channel),
                        )
                        .store_slice(&mut lanes[vector * WIDE..]);
                    }
                }
                drawn.extend(hits.iter().enumerate().map(|(lane, &hit)| {
                    let (light, depth) = match hit {
                        Hit::Sky => (linear(PLAIN_SKY.to_le_bytes()), f32::INFINITY),
                        Hit::Earth(depth) => (linear(EARTH), depth),
                        Hit::Ground(depth) => (each!(c => lanes[c][lane]), depth),
                    };
                    Sum {
                        light,
                        depth,
                        distance: (rays.origin(column, top + lane).length_squared() as f32
                            + depth * depth)
                            .sqrt(),
                    }
                }));
            }
        }
        // Without room for its pages, the job is done again.
        if !table.is_short(pages) {
            for (sum, new) in sums.iter_mut().zip(drawn) {
                *sum = Sum {
                    light: each!(c => sum.light[c] + new.light[c]),
                    ..if sum.distance.is_nan() { new } else { *sum }
                };
            }
        }
    }
}
