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
mod parallel;
mod prefetch;
mod sweep;
mod track;
mod walk;

use rayon::prelude::*;

use crate::profile::Stage;
use crate::simd::{self, *};
use crate::view::View;
use crate::workers::Workers;
use bilinear::Bilinear;
pub(crate) use bilinear::SMALLEST_CELL;
use cell_output::{CellColors, CellDepth, ColorsAndEdges};
use cells::Cells;
use fan::{Bundle, Fan};
use horizon::{Queue, Spans};
use open_sky::SkyRect;
pub(crate) use parallel::{Hit, Parallel};
use prefetch::RowPrefetcher;

/// Four bytes for each pixel.
type Plane<'a> = &'a mut [[u8; 4]];

/// What the march writes, and where.
pub(crate) enum Output<'a> {
    /// The colour of flat-topped cells. Alpha is how clear of fog it is, down to 1 for sky.
    CellColor(Plane<'a>),
    /// The same, and the inverse depth of each cell's far edge, which is enough to hide sprites.
    CellColorAndEdge([Plane<'a>; 2]),
    /// The inverse depth of flat-topped cells.
    CellDepth(Plane<'a>),
    /// The inverse depth of the bilinear surface.
    BilinearDepth(Plane<'a>),
}

/// An [`Output`] for threads to share.
enum Shared<'a> {
    CellColor([SharedPixels<'a>; 1]),
    CellColorAndEdge([SharedPixels<'a>; 2]),
    CellDepth([SharedPixels<'a>; 1]),
    BilinearDepth([SharedPixels<'a>; 1]),
}

impl<'a> Output<'a> {
    fn planes(&mut self) -> &mut [Plane<'a>] {
        match self {
            Self::CellColorAndEdge(planes) => planes,
            Self::CellColor(plane) | Self::CellDepth(plane) | Self::BilinearDepth(plane) => {
                std::slice::from_mut(plane)
            }
        }
    }

    fn share(&mut self) -> Shared<'_> {
        match self {
            Self::CellColor(plane) => Shared::CellColor([SharedPixels::new(plane)]),
            Self::CellColorAndEdge(planes) => {
                Shared::CellColorAndEdge(planes.each_mut().map(|plane| SharedPixels::new(plane)))
            }
            Self::CellDepth(plane) => Shared::CellDepth([SharedPixels::new(plane)]),
            Self::BilinearDepth(plane) => Shared::BilinearDepth([SharedPixels::new(plane)]),
        }
    }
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
    pub fn run(&mut self, view: &View, mut output: Output) {
        if let Output::CellColor(_) | Output::CellColorAndEdge(_) = output {
            // Built on first use, in parallel, which a worker must not start.
            view.cell_colors();
        }
        // Fans may share the pixels of their borders, so they take turns.
        for side in fan::SIDES {
            self.fan.set_up(&view.projection, side);
            let fan = &self.fan;
            if fan.bundle_count() == 0 {
                continue;
            }
            let shared = &output.share();
            self.skies.clear();
            self.skies.resize(fan.bundle_count(), SkyRect::default());
            self.workers.run(
                view,
                Stage::March,
                self.skies.par_iter_mut().enumerate(),
                |memory, (index, sky)| {
                    simd::run(
                        view.simd,
                        Job {
                            view,
                            fan,
                            index,
                            output: shared,
                            memory,
                            sky,
                        },
                    );
                },
            );
            for (plane, pixels) in output.planes().iter_mut().enumerate() {
                open_sky::fill(view, &self.skies, plane, pixels);
            }
        }
    }
}

struct Job<'a> {
    view: &'a View<'a>,
    fan: &'a Fan,
    index: usize,
    output: &'a Shared<'a>,
    memory: &'a mut Scratch,
    sky: &'a mut SkyRect,
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        self.fan.bundle(self.index, &mut self.memory.bundle);
        match self.output {
            Shared::CellColor(planes) => {
                self.draw::<S, Cells<S, CellColors<S>>, 1, 1>(simd, planes)
            }
            Shared::CellColorAndEdge(planes) => {
                self.draw::<S, Cells<S, ColorsAndEdges<S>>, 2, 2>(simd, planes)
            }
            Shared::CellDepth(planes) => self.draw::<S, Cells<S, CellDepth>, 2, 1>(simd, planes),
            Shared::BilinearDepth(planes) => self.draw::<S, Bilinear<S>, 2, 1>(simd, planes),
        }
    }
}

impl<'a> Job<'a> {
    #[inline(never)]
    fn draw<S: Simd, P: walk::Surface<'a, S, N>, const N: usize, const PLANES: usize>(
        self,
        simd: S,
        planes: &[SharedPixels; PLANES],
    ) {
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
        queue.prefetcher = RowPrefetcher::new(&planes[0], self.fan, bundle, *last_land_rows);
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
            sweep::bundle(simd, self.fan, bundle, packets, land_rows, planes)
        );
    }
}
