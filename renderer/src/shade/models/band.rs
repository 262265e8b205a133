//! The models of one band, with their shadows, in one sample or in the mean of several.

use std::sync::PoisonError;

use glam::Vec2;

use super::blocks::vectors_of;
use super::draw::{Draw, Whole};
use super::mesh::{MeshBuffer, Painting};
use super::painted::{BandKeys, Painted, Spare};
use super::shadows::{Casting, CastingBuffer};
use super::{ModelList, Sample};
use crate::shade::march_buffer::{MarchBuffer, Marched};
use crate::shade::sampling::{decoded, mean};
use crate::shade::{Shading, binned::bands_of, canvas::Canvas, tile::BAND, viewport::Viewport};
use crate::simd::{self, *};

/// A thread's memory.
#[derive(Default)]
pub(in crate::shade) struct ModelBuffer {
    /// The band's keys, in rows of `stride`: the land's, or negated, a model's.
    keys: MarchBuffer,
    stride: usize,
    mesh: Box<MeshBuffer>,
    spare: Vec<Painted>,
    order: Vec<u64>,
    casting: CastingBuffer,
    /// In several samples: the columns of vectors that models may reach; and for each of those vectors, the canvas as it
    /// was and the sum of light so far.
    used: Vec<usize>,
    kept: Vec<([u32; LANES], [[f32; LANES]; 3])>,
}

impl ModelList {
    /// Afterwards the buffer has the last sample's keys.
    // The page's small module leaves this function out by its name.
    #[inline(never)]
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
            mesh,
            spare,
            order,
            used,
            kept,
            casting,
        } = buffer;
        *stride = width.next_multiple_of(LANES);
        let keys = bytemuck::cast_slice_mut(keys.of_length(*stride * BAND));
        self.draws.in_band(first_row).clone_into(order);
        order.sort_unstable();
        let draws = order.iter().map(|&entry| self.draws.get(entry));
        for draw in draws.clone() {
            if let Some(Ok(whole)) = draw.whole.as_ref().map(|whole| whole.try_lock())
                && let Some((painted, range)) = whole.in_band(draw.number_of_band(first_row))
            {
                painted.prefetch(range);
            }
        }
        used.clear();
        used.extend(
            draws
                .clone()
                .filter(|_| samples.len() > 1)
                .flat_map(|draw| vectors_of(draw.columns)),
        );
        used.sort_unstable();
        used.dedup();
        for (number, Sample { viewport, land }) in samples.iter().enumerate() {
            simd::run(
                level,
                Copying {
                    land: *land,
                    keys: BandKeys {
                        keys,
                        stride: *stride,
                        first_row,
                    },
                },
            );
            if number == 0 {
                // The copy has brought the keys into the cache.
                simd::run(
                    level,
                    Casting {
                        shading,
                        sample: last,
                        shadows: &self.shadows,
                        buffer: casting,
                        lookups: &mut mesh.painter.lookups,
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
            simd::run(
                level,
                Meshes {
                    painting: Painting {
                        shading,
                        viewport,
                        shadows: &self.shadows,
                    },
                    draws: draws.clone(),
                    is_alone: samples.len() == 1,
                    keys: BandKeys {
                        keys,
                        stride: *stride,
                        first_row,
                    },
                    buffer: mesh,
                    spare: Spare {
                        own: spare,
                        shared: &self.spare,
                    },
                    canvas,
                },
            );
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

/// Starts a band's keys as the land's.
struct Copying<'a> {
    land: Marched<'a>,
    keys: BandKeys<'a>,
}

impl Kernel for Copying<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let BandKeys {
            keys,
            stride,
            first_row,
        } = self.keys;
        for (row, keys) in (first_row..).zip(keys.chunks_mut(stride)) {
            for (room, &land) in keys
                .as_chunks_mut::<LANES>()
                .0
                .iter_mut()
                .zip(self.land.row(row).as_chunks::<LANES>().0)
            {
                *room = Floats::load_array(simd, land).abs().to_array();
            }
        }
    }
}

/// One sample of a band's meshes.
struct Meshes<'a, I> {
    painting: Painting<'a>,
    draws: I,
    /// There is no other sample.
    is_alone: bool,
    keys: BandKeys<'a>,
    buffer: &'a mut MeshBuffer,
    spare: Spare<'a>,
    canvas: &'a mut Canvas,
}

impl<'a, I: Iterator<Item = &'a Draw> + Clone> Kernel for Meshes<'_, I> {
    #[inline(always)]
    fn run<S: Simd>(mut self, half: S) {
        while let Some(draw) = self.draws.next() {
            let Some(whole) = draw.whole.as_ref().filter(|_| self.is_alone) else {
                if !self.hides(half, draw) {
                    let (rows, mut painted) = (self.rows_of(draw), self.spare.take());
                    self.painting.paint(
                        half,
                        (draw, rows),
                        Some(&mut self.keys),
                        self.buffer,
                        &mut painted,
                    );
                    painted.lay(half, 0..painted.places.len(), &mut self.keys, self.canvas);
                    self.spare.give(painted);
                }
                continue;
            };
            // While another thread has it, this one paints those that come later.
            let mut later = self.draws.clone();
            let mut whole = loop {
                if let Ok(whole) = whole.try_lock() {
                    break whole;
                }
                let Some(draw) = later.next() else {
                    break whole.lock().unwrap_or_else(PoisonError::into_inner);
                };
                if let Some(Ok(mut whole)) = draw.whole.as_ref().map(|whole| whole.try_lock()) {
                    self.paint(half, draw, &mut whole);
                }
            };
            self.paint(half, draw, &mut whole);
            if let Some((painted, range)) = whole.in_band(draw.number_of_band(self.keys.first_row))
            {
                painted.lay(half, range, &mut self.keys, self.canvas);
            }
            whole.bands_done += 1;
            if whole.bands_done == bands_of(draw.rows).len() {
                std::mem::take(&mut *whole)
                    .painted
                    .into_iter()
                    .for_each(|painted| self.spare.give(painted));
            }
        }
    }
}

impl<I> Meshes<'_, I> {
    fn rows_of(&self, draw: &Draw) -> [usize; 2] {
        let first = self.keys.first_row;
        draw.rows
            .map(|row| usize::from(row).clamp(first, first + BAND))
    }

    #[inline(always)]
    fn hides<S: Simd>(&self, half: S, draw: &Draw) -> bool {
        self.keys
            .hides(half, draw.columns, self.rows_of(draw), draw.greatest_key)
    }

    /// Paints all of a mesh, unless that is done, or this band hides it.
    #[inline(never)]
    fn paint<S: Simd>(&mut self, half: S, draw: &Draw, whole: &mut Whole) {
        if whole.painted.is_none() && !outlined!(half, self.hides(half, draw)) {
            let painted = whole.painted.insert(self.spare.take());
            self.painting.paint(
                half,
                (draw, draw.rows.map(usize::from)),
                None,
                self.buffer,
                painted,
            );
            for (band, end) in bands_of(draw.rows).zip(&mut whole.starts[1..]) {
                *end = painted.end_of_band(band * BAND) as u16;
            }
        }
    }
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
