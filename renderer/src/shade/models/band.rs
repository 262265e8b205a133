//! The models of one band, with their shadows, in one sample or in the mean of several.

use glam::{Vec2, Vec3};

use super::blocks::{rows_in_band, vectors_of};
use super::fragments::{Fragments, Planes, STRIDE};
use super::painter::{self, Painter};
use super::raster::{self, RasterBuffer};
use super::shadow_map::ShadowLookups;
use super::shadows::{Casting, Shades};
use super::target::{Raster, Target, cutout_of};
use super::{ModelList, Sample, draw::Draw};
use crate::shade::march_buffer::{MarchBuffer, Marched};
use crate::shade::sampling::{decoded, mean};
use crate::shade::{Shading, canvas::Canvas, tile::BAND, viewport::Viewport};
use crate::simd::{self, *};

/// A thread's memory.
#[derive(Default)]
pub(in crate::shade) struct ModelBuffer {
    /// The band's keys, in rows of `stride`: the land's, or negated, a model's.
    keys: MarchBuffer,
    stride: usize,
    /// One mesh's. Between meshes their keys are 0.
    vectors: Vec<Planes>,
    raster: Box<RasterBuffer>,
    lookups: Box<ShadowLookups>,
    fragments: Box<Fragments>,
    order: Vec<u64>,
    shades: Shades,
    /// In several samples: the columns of vectors that models may reach; and for each of those vectors, the canvas as it
    /// was and the sum of light so far.
    used: Vec<usize>,
    kept: Vec<([u32; LANES], [[f32; LANES]; 3])>,
}

impl ModelList {
    /// Afterwards the buffer has the last sample's keys.
    pub fn draw(
        &self,
        shading: &Shading,
        samples: &[Sample],
        canvas: &mut Canvas,
        buffer: &mut ModelBuffer,
    ) {
        let (first_row, level, last) = (
            canvas.first_row,
            shading.view.simd,
            samples[samples.len() - 1],
        );

        let width = last.viewport.size.x as usize;
        let ModelBuffer {
            keys,
            stride,
            vectors,
            order,
            raster,
            lookups,
            fragments,
            used,
            kept,
            shades,
        } = buffer;
        *stride = width.next_multiple_of(LANES);
        let keys = bytemuck::cast_slice_mut(keys.of_length(*stride * BAND));
        self.draws.in_band(first_row).clone_into(order);
        order.sort_unstable();
        let draws = order.iter().map(|&entry| self.draws.get(entry));
        used.clear();
        used.extend(
            draws
                .clone()
                .filter(|_| samples.len() > 1)
                .flat_map(|draw| vectors_of(draw.columns)),
        );
        used.sort_unstable();
        used.dedup();
        let mut shadows = Vec::new();
        for (number, Sample { viewport, land }) in samples.iter().enumerate() {
            for (row, keys) in keys.chunks_mut(*stride).enumerate() {
                keys.copy_from_slice(&land.row(first_row + row)[..*stride]);
            }
            if number == 0 {
                // The copy has brought the keys into the cache.
                let shadows = self
                    .shadows
                    .in_band(first_row)
                    .iter()
                    .map(|&entry| self.shadows.get(entry));
                simd::run(
                    level,
                    Casting {
                        shading,
                        sample: last,
                        shadows,
                        shades,
                        lookups,
                        canvas,
                    },
                );
                kept.clear();
                kept.extend(
                    (0..BAND)
                        .flat_map(|row| used.iter().map(move |vector| (row, vector)))
                        .map(|(row, &vector)| {
                            (
                                canvas.pixels[row * canvas.stride..].as_chunks().0[vector],
                                [[0.0; LANES]; 3],
                            )
                        }),
                );
            }
            for draw in draws.clone() {
                let (art, rows) = (
                    &shading.view.scene.models.art[draw.model.0 as usize],
                    rows_in_band(draw.rows, first_row),
                );
                vectors.resize(
                    vectors.len().max(vectors_of(draw.columns).len() * STRIDE),
                    Default::default(),
                );
                let target = Target {
                    vectors,
                    stride: STRIDE,
                    first_row,
                    columns: draw.columns.map(usize::from),
                    rows,
                };
                let shape = draw
                    .bent
                    .as_deref()
                    .unwrap_or(&art.meshes[draw.mesh].levels[draw.level].shape);
                let cutout = cutout_of(art, draw.mesh, draw.level);
                simd::run(
                    level,
                    raster::Job(
                        &mut Raster {
                            target,
                            viewport,
                            shape,
                            projecting: &draw.projecting,
                            limit: limit(viewport, draw),
                            cutout,
                        },
                        raster,
                    ),
                );
                let touched = raster.touched[0]..raster.touched[1];
                if touched.is_empty() {
                    continue;
                }
                let columns =
                    [touched.start, touched.end].map(|vector| (vector * LANES).min(width) as u16);
                shadows.clear();
                shadows.extend(
                    self.shadows_in(first_row, columns)
                        .filter(|shadow| shadow.may_fall_on(draw)),
                );
                let lamps = shading.view.lamps_near(
                    draw.middle + Vec3::Z * (2.0 * draw.water.unwrap_or(0.0)),
                    draw.radius,
                );
                let painter = &Painter {
                    shading,
                    viewport,
                    draw,
                    shape,
                    shadows: &shadows,
                    lamps,
                };
                simd::run(
                    level,
                    painter::Job {
                        painter,
                        vectors,
                        touched,
                        lookups,
                        fragments,
                        keys,
                        stride: *stride,
                        canvas,
                    },
                );
            }
            if samples.len() > 1 {
                simd::run(
                    level,
                    Adding {
                        used,
                        kept,
                        canvas,
                        count: (number + 1 == samples.len()).then_some(samples.len()),
                    },
                );
            }
        }
    }
}

/// Water mirrors nothing that is under it, and parallel rays start at depth 0.
fn limit(viewport: &Viewport, draw: &Draw) -> Option<Vec3> {
    if let Some(water) = draw.water {
        let up = viewport.to_camera.z_axis / -water;
        let per_pixel = up.truncate() / viewport.focal;
        return Some(per_pixel.extend(up.z + per_pixel.dot(Vec2::splat(0.5) - viewport.centre)));
    }
    viewport
        .parallel
        .filter(|_| (viewport.to_camera * draw.middle).z < draw.radius)
        .map(|base| Vec3::Z * base)
}

impl ModelBuffer {
    /// For billboards to be tested against.
    pub fn keys(&self, first_row: usize) -> Marched<'_> {
        self.keys.of_band(self.stride, first_row)
    }

    /// Puts the models' distances over the land's.
    pub fn write_depth(&self, viewport: &Viewport, first_row: usize, depth: &mut [f32]) {
        for (row, depth) in (first_row..).zip(depth.chunks_mut(viewport.size.x as usize)) {
            for (column, (depth, &key)) in depth
                .iter_mut()
                .zip(self.keys(first_row).row(row))
                .enumerate()
                .filter(|pixel| *pixel.1.1 < 0.0)
            {
                let ahead = viewport.parallel.map_or(-1.0 / key, |base| base + key);
                let aside = (Vec2::new(column as f32, row as f32) + 0.5 - viewport.centre)
                    / viewport.scale(ahead);
                *depth = aside.extend(ahead).length();
            }
        }
    }
}

/// Adds a sample, and leaves the canvas as it was before; or with a `count`, as the mean of so many.
struct Adding<'a> {
    used: &'a [usize],
    kept: &'a mut [([u32; LANES], [[f32; LANES]; 3])],
    canvas: &'a mut Canvas,
    count: Option<usize>,
}

impl Kernel for Adding<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        for (pixels, kept) in self
            .canvas
            .pixels
            .chunks_mut(self.canvas.stride)
            .zip(self.kept.chunks_mut(self.used.len().max(1)))
        {
            for ((before, sums), &vector) in kept.iter_mut().zip(self.used) {
                let pixels = &mut pixels.as_chunks_mut::<LANES>().0[vector];
                let drawn = Words::load_array(simd, *pixels);
                let light = decoded(drawn);
                let sum = each!(c => light[c] + Floats::load_array(simd, sums[c]));
                *sums = each!(c => sum[c].to_array());
                *pixels = match self.count {
                    Some(count) => (mean(sum, count) | (drawn & OPAQUE)).to_array(),
                    None => *before,
                };
            }
        }
    }
}
