//! From the march to pixels.
//!
//! The picture is drawn in bands of rows, each by one thread from start to end: sky, land, water, models and
//! sprites. Land is drawn in tiles, one step at a time: short loops keep the vector units full, and a tile
//! skips the steps that none of its pixels need.

mod band;
mod binned;
mod canvas;
mod classic;
mod cloud_table;
mod clouds;
mod culler;
mod haze;
mod lamplight;
mod land;
mod locate;
mod march_buffer;
mod mirror;
mod mirror_rays;
mod mist;
mod models;
mod nearby;
mod night_sky;
mod orthographic;
mod parallel;
mod sampling;
mod screen;
mod shading;
mod sky;
mod sprite_finder;
mod sprite_list;
mod sprite_painter;
mod sprite_shadows;
mod sprites;
mod survey;
mod things;
mod tile;
mod viewport;
mod water;
mod water_plane;

use rayon::{iter::Either, prelude::*};

use crate::Style;
use crate::march::{March, Output};
use crate::profile::Stage;
use crate::simd;
use crate::surface::{Composer, Pages, Planting, SurfaceCache};
use crate::view::View;
use crate::workers::Workers;
use band::{Band, Scratch, Sources};
use march_buffer::MarchBuffer;
use mirror::Mirror;
use sampling::Accumulator;
pub(crate) use sampling::Pass;
use shading::Shading;
use tile::BAND;
pub(crate) use tile::EARTH;
use {cloud_table::CloudTable, models::Models, models::Sample, sprite_list::SpriteList};
use {things::Things, viewport::Viewport};

/// The stages of a frame, and the memory that they keep.
#[derive(Default)]
pub(crate) struct Pipeline {
    march: March,
    inverse_depth: MarchBuffer,
    /// The classic style's colours in several samples, and its exact inverse depth if a frame asks for depths.
    colors: MarchBuffer,
    cell_depth: MarchBuffer,
    surface: SurfaceCache,
    mirror: Mirror,
    sprites: SpriteList,
    models: Models,
    /// One for each of the scene's plants.
    plantings: Vec<Planting>,
    clouds: CloudTable,
    workers: Workers<Scratch>,
    /// One for each band.
    accumulators: Vec<Accumulator>,
    /// For each job of a stage.
    done: Vec<bool>,
    /// Whether [`Self::inverse_depth_at`] is to work in the classic style too.
    pub keeps_depth: bool,
    /// Those of the last pass.
    sub_rows: [usize; 2],
}

impl Pipeline {
    /// Works out what a scene's first frame needs: its light, its colours and the noise.
    pub fn prepare(view: &View, style: Style) {
        Shading::new(view, view.projection, style, &CloudTable::default());
        match style {
            Style::Smooth => _ = Composer::new(view),
            Style::Classic => _ = view.cell_colors(),
        }
    }

    /// The inverse depth of the land in a pixel of the last pass, whose picture was this wide.
    pub fn inverse_depth_at(&self, pixel: glam::USizeVec2, width: usize) -> f32 {
        self.inverse_depth
            .at((pixel.y * self.sub_rows[0] + self.sub_rows[1]) * width + pixel.x)
    }

    /// Draws one pass. `pixels` are written by the last. Models are listed for the finest [`View::detail_bias`] of all.
    pub fn draw(
        &mut self,
        frame: &View,
        style: Style,
        (pass, finest_bias): (Pass, f32),
        pixels: &mut [[u8; 4]],
        mut depth: Option<&mut [f32]>,
    ) {
        let view = &pass.view(frame);
        let with_sprites = !view.plain && !view.scene.sprites.is_empty()
            || style == Style::Smooth && !view.plants().is_empty();
        let Self {
            march,
            inverse_depth,
            colors,
            cell_depth,
            surface,
            mirror,
            sprites,
            models,
            plantings,
            clouds,
            workers,
            accumulators,
            done,
            keeps_depth,
            sub_rows,
        } = self;
        *sub_rows = [view.sub_rows, view.sub_row];
        let (marched, needs_depth) = (&view.for_march(), *keeps_depth || !view.lamps.is_empty());
        // With one sample the frame itself holds the march's colours, which spares memory a whole picture.
        let cells = match style {
            Style::Classic if !pass.is_alone() => colors.for_writing(view),
            _ => &mut *pixels,
        };
        match style {
            Style::Smooth => march.run(
                marched,
                Output::BilinearDepth(inverse_depth.for_writing(view)),
            ),
            Style::Classic if view.plain && pass.is_alone() && depth.is_none() && !*keeps_depth => {
                return march.run(marched, Output::CellColor(cells));
            }
            Style::Classic if with_sprites || needs_depth => {
                march.run(
                    marched,
                    Output::CellColorAndEdge([cells, inverse_depth.for_writing(view)]),
                );
            }
            Style::Classic => march.run(marched, Output::CellColor(cells)),
        }
        if pass.is_first() && style == Style::Smooth && !view.plain {
            clouds.update(
                view,
                view.open_water().is_some() || view.lakes().next().is_some(),
            );
        }
        let shading = &Shading::new(view, frame.projection, style, clouds);
        let composer = (style == Style::Smooth).then(|| Composer::new(view));
        if let Some(composer) = &composer {
            surface.prepare(composer);
        }
        done.clear();
        let mut rounds = Rounds {
            view,
            surface,
            composer: composer.as_ref(),
            workers,
            done,
        };
        if let (Some(water), true) = (&shading.water, pass.is_first()) {
            let inverse_depth = inverse_depth.rows(view, view.sub_row);
            let tracer = mirror.set_up(shading, water, inverse_depth);
            let trace = |scratch: &mut Scratch, pages: Option<&Pages>, rows: mirror::Rows| {
                tracer.trace(
                    rows,
                    pages.expect("only the smooth style has a mirror"),
                    &mut scratch.table,
                );
            };
            while !rounds.run(Stage::Mirror, mirror.rows(), trace) {}
        }
        let plants = composer
            .iter()
            .flat_map(|composer| view.plants().iter().map(move |plants| (composer, plants)));
        let count = plants.clone().count();
        plantings.resize_with(count.max(plantings.len()), Planting::default);
        for (number, ((composer, plants), planting)) in (0..).zip(plants.zip(&mut *plantings)) {
            planting.update(composer, (number, plants));
        }
        let new_mirror = (shading.water.is_some() && pass.is_first()).then(|| {
            (
                &*mirror,
                Viewport::new(view).mirrored(shading.centred.centre, mirror.spacing),
            )
        });
        if pass.is_first() {
            models.collect(
                &View {
                    detail_bias: finest_bias,
                    ..*frame
                },
                new_mirror,
            );
        }
        let (models, model_images) = (&models.seen, &models.images);
        sprites.collect(
            shading,
            &plantings[..count],
            with_sprites.then(|| inverse_depth.rows(view, view.sub_row)),
            (new_mirror.map(|mirror| mirror.0), models),
        );
        if let Some((_, viewport)) = new_mirror {
            let width = mirror.stride;
            if sprites.has_images() || !model_images.is_empty() {
                let (bands, land) = mirror.bands();
                let things = Things {
                    shading,
                    models: model_images,
                    sprites,
                    are_images: true,
                    samples: &[Sample { viewport, land }],
                    land,
                };
                rounds.workers.run(
                    view,
                    Stage::Mirror,
                    bands.enumerate(),
                    |scratch, (index, texels)| {
                        things.draw_over(
                            (index * BAND, width),
                            bytemuck::cast_slice_mut(texels),
                            &mut scratch.room,
                            &mut scratch.canvas,
                            None,
                        );
                    },
                );
            }
        }

        let mut exact_depth = &*inverse_depth;
        if style == Style::Classic && (depth.is_some() || !models.is_empty()) {
            march.run(marched, Output::CellDepth(cell_depth.for_writing(view)));
            exact_depth = cell_depth;
        }
        // Without sprites, models or depths, the classic march has left nothing to test against, and `colors` is not read.
        let land = match style {
            _ if !models.is_empty() => exact_depth,
            Style::Classic if !with_sprites && !needs_depth => &*colors,
            _ => &*inverse_depth,
        };
        let sample = |number: usize| {
            let (sub_row, mut viewport) = (
                (view.sub_row + 1 + number) % view.sub_rows,
                Viewport::new(view),
            );
            viewport.centre.y -= (sub_row as f32 - view.sub_row as f32) / view.sub_rows as f32;
            Sample {
                viewport,
                land: land.rows(view, sub_row),
            }
        };
        let samples: [_; sampling::MOST_SUB_ROWS as usize] = std::array::from_fn(sample);
        let things = Things {
            shading,
            models,
            sprites,
            are_images: false,
            samples: &samples[..view.sub_rows],
            land: land.rows(view, view.sub_row),
        };
        let length = BAND * view.projection.width;
        accumulators.resize_with(pixels.len().div_ceil(length), Accumulator::default);
        let sources = &Sources {
            shading,
            pass,
            inverse_depth,
            exact_depth,
            colors,
            mirror,
            things,
        };
        loop {
            let bands = pixels
                .par_chunks_mut(length)
                .zip(&mut *accumulators)
                .enumerate();
            let depths = match &mut depth {
                Some(depth) => Either::Left(depth.par_chunks_mut(length).map(Some)),
                None => Either::Right((0..bands.len()).into_par_iter().map(|_| None)),
            };
            let is_done = rounds.run(
                Stage::Land,
                bands.zip(depths),
                |scratch, pages, ((index, (pixels, accumulator)), depth)| {
                    let band = Band {
                        first_row: index * BAND,
                        pixels,
                        depth,
                        accumulator,
                    };
                    simd::run(
                        view.simd,
                        band::Job {
                            sources,
                            pages,
                            scratch,
                            band,
                        },
                    );
                },
            );
            if is_done {
                break;
            }
        }
    }
}

/// Runs a stage that may read the surface cache. Jobs for which that had no room are done again in another round.
struct Rounds<'a> {
    view: &'a View<'a>,
    surface: &'a mut SurfaceCache,
    composer: Option<&'a Composer<'a>>,
    workers: &'a mut Workers<Scratch>,
    done: &'a mut Vec<bool>,
}

impl Rounds<'_> {
    /// Does the jobs that are not done yet, and tells whether they all are now.
    fn run<J: IndexedParallelIterator>(
        &mut self,
        stage: Stage,
        jobs: J,
        work: impl Fn(&mut Scratch, Option<&Pages>, J::Item) + Sync,
    ) -> bool {
        self.done.resize(jobs.len(), false);
        let left = |done: &[bool]| done.iter().filter(|&&done| !done).count();
        let (before, pages) = (
            left(self.done),
            self.composer.map(|composer| self.surface.share(composer)),
        );
        let is_short = |scratch: &Scratch| {
            pages
                .as_ref()
                .is_some_and(|pages| scratch.table.is_short(pages))
        };
        self.workers.run(
            self.view,
            stage,
            jobs.zip(self.done.par_iter_mut()),
            |scratch, (job, done)| {
                if !*done && !is_short(scratch) {
                    work(scratch, pages.as_ref(), job);
                    *done = !is_short(scratch);
                }
            },
        );
        match left(self.done) {
            0 => self.done.clear(),
            after if after == before => self.surface.grow(),
            _ => {}
        }
        self.done.is_empty()
    }
}
