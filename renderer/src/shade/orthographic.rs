//! A picture of parallel rays: the land column by column, and then what stands on it.

use glam::DVec2;
use rayon::{iter::Either, prelude::*};

use super::band::Scratch;
use super::{Pass, Pipeline, Rounds, Shading, parallel, tile::BAND};
use super::{cloud_table::CloudTable, models::Sample, things::Things, viewport::Viewport};
use crate::march::Parallel;
use crate::profile::Stage;
use crate::surface::{Composer, Pages};
use crate::{Style, simd, view::View};

/// Models have no more samples than this.
const MOST_SAMPLES: usize = 16;

/// By how much of a pixel one of so many samples is moved. The first is not.
fn jitter(number: usize, count: usize) -> DVec2 {
    let spread = glam::dvec2(number as f64 / count as f64, number as f64 * 0.618_034);
    spread - spread.round()
}

impl Pipeline {
    /// Draws a whole orthographic picture, which has no roll and pixels of this width.
    pub fn draw_parallel(
        &mut self,
        frame: &View,
        style: Style,
        (pixel, samples): (f64, u32),
        pixels: &mut [[u8; 4]],
        mut depth: Option<&mut [f32]>,
    ) {
        const COLUMNS_PER_JOB: usize = 16;
        let (width, height) = (frame.projection.width, frame.projection.height);
        let mut sums = vec![
            parallel::Sum {
                distance: f32::NAN,
                ..Default::default()
            };
            pixels.len()
        ];
        let frame = &View {
            detail_bias: Pass::all(samples).fold(0.0, |_, pass| pass.detail_bias(pixels.len())),
            ..*frame
        };
        // The first goes through the pixels' centres, for their depths.
        let passes = Pass::all(samples).count();
        for number in 0..passes {
            let mut view = *frame;
            view.projection.centre += jitter(number, passes);
            let (view, composer) = (&view, &Composer::new(&view));
            self.surface.prepare(composer);
            self.done.clear();
            let mut rounds = Rounds {
                view,
                surface: &mut self.surface,
                composer: Some(composer),
                workers: &mut self.workers,
                done: &mut self.done,
            };
            let rays = Parallel {
                view,
                pixel,
                is_classic: style == Style::Classic,
            };
            let draw = |scratch: &mut Scratch,
                        pages: Option<&Pages>,
                        (job, sums): (usize, &mut [parallel::Sum])| {
                let (pages, table) = (pages.expect("there is a composer"), &mut scratch.table);
                simd::run(
                    view.simd,
                    parallel::Job {
                        rays,
                        pages,
                        table,
                        first_column: job * COLUMNS_PER_JOB,
                        sums,
                    },
                );
            };
            while !rounds.run(
                Stage::Land,
                sums.par_chunks_mut(COLUMNS_PER_JOB * height).enumerate(),
                draw,
            ) {}
        }
        let sum_of = |index: usize| sums[index % width * height + index / width];
        pixels
            .par_iter_mut()
            .enumerate()
            .for_each(|(index, pixel)| {
                let [red, green, blue] = sum_of(index)
                    .light
                    .map(|light| ((light / passes as f32).sqrt() * 255.0 + 0.5) as u8);
                *pixel = [red, green, blue, 255];
            });
        (depth
            .as_deref_mut()
            .unwrap_or_default()
            .par_iter_mut()
            .enumerate())
        .for_each(|(index, depth)| *depth = sum_of(index).distance);
        if !frame.plain && (frame.scene.has_models() || !frame.scene.sprites.is_empty()) {
            self.add_things(frame, samples, |index| sum_of(index).depth, pixels, depth);
        }
    }

    /// `land` is each pixel's depth.
    fn add_things(
        &mut self,
        frame: &View,
        samples: u32,
        land: impl Fn(usize) -> f32 + Sync,
        pixels: &mut [[u8; 4]],
        depth: Option<&mut [f32]>,
    ) {
        let (projection, count) = (&frame.projection, (samples as usize).min(MOST_SAMPLES));
        let deepest = (0..pixels.len())
            .into_par_iter()
            .map(&land)
            .filter(|depth| depth.is_finite())
            .reduce(|| 0.0, f32::max);
        let to_the_bottom = (frame.eye.z as f32 - frame.scene.ground.initial_range.0).abs();
        let base = 2.0 * deepest.max(to_the_bottom)
            + (4.0 * projection.reach().length() / projection.focal) as f32;

        let (view, clouds) = (
            &View {
                parallel: Some(base),
                ..*frame
            },
            CloudTable::default(),
        );
        let keys = self.inverse_depth.of_length(pixels.len());
        keys.par_iter_mut()
            .enumerate()
            .for_each(|(index, key)| *key = (base - land(index)).max(0.0).to_bits());

        let (shading, land) = (
            &Shading::new(view, *projection, Style::Smooth, &clouds),
            self.inverse_depth.rows(view, 0),
        );
        self.models.collect(view, None);
        self.sprites
            .collect(shading, &[], Some(land), (None, &self.models.seen));
        let sample = |number: usize| {
            let viewport = Viewport::new(view);
            Sample {
                viewport: Viewport {
                    centre: viewport.centre + jitter(number, count).as_vec2(),
                    ..viewport
                },
                land,
            }
        };
        let samples: Vec<_> = (0..count).rev().map(sample).collect();
        let things = Things {
            shading,
            models: &self.models.seen,
            sprites: &self.sprites,
            are_images: false,
            samples: &samples,
            land,
        };
        let bands = pixels.par_chunks_mut(BAND * projection.width).enumerate();
        let depths = match depth {
            Some(depth) => Either::Left(depth.par_chunks_mut(BAND * projection.width).map(Some)),
            None => Either::Right((0..bands.len()).into_par_iter().map(|_| None)),
        };
        self.workers.run(
            view,
            Stage::Models,
            bands.zip(depths),
            |scratch, ((index, pixels), depth)| {
                things.draw_over(
                    (index * BAND, projection.width),
                    pixels,
                    &mut scratch.room,
                    &mut scratch.canvas,
                    depth,
                );
            },
        );
    }
}
