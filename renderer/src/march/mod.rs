//! The column raycaster.
//!
//! A vertical plane through the eye cuts the picture in a straight line, whatever the pitch and
//! roll. [`fan`] covers the picture with such lines. [`walk`] carries eight of them at a time over
//! the land, front to back, skipping what is hidden, while a surface ([`cells`] or [`bilinear`])
//! samples the rest. Each line records only where its spans start ([`horizon`]); [`sweep`] then
//! fills them in row by row, so the picture is written in runs and each pixel once.

mod band;
mod bilinear;
mod cell_output;
mod cells;
mod fan;
mod horizon;
mod open_sky;
mod prefetch;
mod sweep;
mod track;
mod walk;

use rayon::prelude::*;

use crate::simd::{self, *};
use crate::view::View;
use crate::workers::Workers;
use bilinear::Bilinear;
use cell_output::{CellColors, CellDepth};
use cells::Cells;
use fan::{Bundle, Fan};
use horizon::{Queue, Spans};
use open_sky::SkyRect;
use prefetch::RowPrefetcher;

/// What the march writes for each pixel.
#[derive(Clone, Copy)]
pub(crate) enum Output {
    /// The colour of flat-topped cells. Alpha is how clear of fog it is, down to 1 for sky.
    CellColor,
    /// The inverse depth of flat-topped cells.
    CellDepth,
    /// The inverse depth of the bilinear surface.
    BilinearDepth,
}

#[derive(Default)]
pub(crate) struct March {
    fan: Fan,
    workers: Workers<Scratch>,
    /// One for each bundle.
    skies: Vec<SkyRect>,
}

#[derive(Default)]
struct Scratch {
    bundle: Bundle,
    spans: Spans,
    queue: Queue,
    /// Of the bundle before. It only steers prefetching.
    last_land_rows: usize,
}

impl March {
    pub fn run(&mut self, view: &View, output: Output, pixels: &mut [[u8; 4]]) {
        if let Output::CellColor = output {
            // Built on first use, in parallel, which a worker must not start.
            view.scene.cell_colors();
        }
        // Fans may share the pixels of their borders, so they take turns.
        for side in fan::SIDES {
            self.fan.set_up(&view.projection, side);
            let fan = &self.fan;
            if fan.bundle_count() == 0 {
                continue;
            }
            let canvas = SharedPixels::new(pixels);
            self.skies.clear();
            self.skies.resize(fan.bundle_count(), SkyRect::default());
            self.workers.run(
                self.skies.par_iter_mut().enumerate(),
                |memory, (index, sky)| {
                    fan.bundle(index, &mut memory.bundle);
                    simd::run(
                        view.simd,
                        Job {
                            view,
                            fan,
                            output,
                            canvas: &canvas,
                            memory,
                            sky,
                        },
                    );
                },
            );
            open_sky::fill(&self.skies, pixels, view.projection.width);
        }
    }
}

struct Job<'a> {
    view: &'a View<'a>,
    fan: &'a Fan,
    output: Output,
    canvas: &'a SharedPixels<'a>,
    memory: &'a mut Scratch,
    sky: &'a mut SkyRect,
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        match self.output {
            Output::CellColor => self.draw::<S, Cells<S, CellColors<S>>, 1>(simd),
            Output::CellDepth => self.draw::<S, Cells<S, CellDepth>, 2>(simd),
            Output::BilinearDepth => self.draw::<S, Bilinear<S>, 2>(simd),
        }
    }
}

impl<'a> Job<'a> {
    #[inline(never)]
    fn draw<S: Simd, P: walk::Surface<'a, S, N>, const N: usize>(self, simd: S) {
        let Scratch {
            bundle,
            spans,
            queue,
            last_land_rows,
        } = self.memory;
        if bundle.rows.is_empty() {
            return;
        }
        let mut packets = spans.packets::<N>(bundle.row_count);
        queue.prefetcher = RowPrefetcher::new(self.canvas, self.fan, bundle, *last_land_rows);
        let mut land_rows = 0;
        for (lines, spans) in bundle.lines.chunks(LANES).zip(&mut packets) {
            let rows = outlined!(
                simd,
                walk::march_packet::<S, P, N>(simd, self.view, lines, spans, queue)
            );
            land_rows = land_rows.max(rows);
        }

        *last_land_rows = land_rows;
        *self.sky = outlined!(
            simd,
            sweep::bundle(simd, self.fan, bundle, packets, land_rows, self.canvas)
        );
    }
}
