//! The stages of one band of rows, in order.

use super::canvas::Canvas;
use super::haze::Corners;
use super::land;
use super::march_buffer::{MarchBuffer, Marched};
use super::mirror::Mirror;
use super::sampling::{Accumulator, Pass};
use super::sky::Sky;
use super::survey::{Covers, survey};
use super::things::{Room, Things};
use super::tile::*;
use super::{Shading, classic, lamplight};
use crate::pinhole::Pinhole;
use crate::profile::Stage;
use crate::simd::*;
use crate::surface::{PageTable, Pages};

/// Whole rows of the frame.
pub(super) struct Band<'a> {
    pub first_row: usize,
    pub pixels: &'a mut [[u8; 4]],
    pub depth: Option<&'a mut [f32]>,
    pub accumulator: &'a mut Accumulator,
}

/// What the earlier stages have made.
pub(super) struct Sources<'a> {
    pub shading: &'a Shading<'a>,
    pub pass: Pass,
    pub inverse_depth: &'a MarchBuffer,
    pub exact_depth: &'a MarchBuffer,
    pub colors: &'a MarchBuffer,
    pub mirror: &'a Mirror,
    pub things: Things<'a>,
}

/// A thread's memory.
#[derive(Default)]
pub(super) struct Scratch {
    pub table: PageTable,
    pub canvas: Canvas,
    corners: Corners,
    /// For each column of tiles.
    covers: Vec<Covers>,
    wants_sky: Vec<bool>,
    sky: Sky,
    pub room: Room,
}

pub(super) struct Job<'a> {
    pub sources: &'a Sources<'a>,
    /// Only the smooth style has them.
    pub pages: Option<&'a Pages<'a>>,
    pub scratch: &'a mut Scratch,
    pub band: Band<'a>,
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self {
            sources,
            pages,
            scratch,
            mut band,
        } = self;
        let Scratch {
            table,
            canvas,
            corners,
            covers,
            wants_sky,
            sky,
            room,
        } = scratch;
        let (shading, view, pass) = (sources.shading, sources.shading.view, sources.pass);
        let (width, first_row) = (view.projection.width, band.first_row);
        canvas.begin(first_row, width);
        sources.things.models.prefetch(first_row);

        wants_sky.clear();
        if pages.is_some() {
            corners.set_up(simd, shading, first_row);
            survey(simd.wide(), view, sources.inverse_depth, corners, covers);
            wants_sky.extend(
                covers
                    .iter()
                    .map(|covers| covers.iter().any(|cover| cover.has_sky)),
            );
        } else {
            wants_sky.resize(width.div_ceil(TILE_WIDTH), true);
        }
        let timer = view.time(Stage::Sky);
        if pass.is_alone() {
            sky.draw(simd.wide(), shading, wants_sky, canvas);
        } else {
            let Accumulator {
                sky: kept, has_sky, ..
            } = &mut *band.accumulator;
            if pass.is_first() {
                kept.begin(first_row, width);
                has_sky.clear();
                has_sky.resize(wants_sky.len(), false);
            }
            for (wants, has) in wants_sky.iter_mut().zip(has_sky) {
                (*wants, *has) = (*wants && !*has, *wants || *has);
            }
            sky.draw(simd.wide(), shading, wants_sky, kept);
            canvas.pixels.copy_from_slice(&kept.pixels);
        }
        drop(timer);

        if let Some(pages) = pages {
            let inputs = land::Inputs {
                shading,
                inverse_depth: sources.inverse_depth,
                mirror: sources.mirror,
                pages,
                corners,
                output: band.pixels,
            };
            land::draw(simd.wide(), inputs, covers, table, canvas);
            if table.is_short(pages) {
                return;
            }
        } else {
            let samples = Some(sources.colors).filter(|_| !pass.is_alone());
            classic::draw(simd.wide(), shading, samples, band.pixels, canvas);
            if !view.lamps.is_empty() {
                lamplight::add(simd, shading, sources.things.land, canvas);
            }
        }
        if let Some(depth) = &mut band.depth {
            write_depth(
                simd,
                &view.projection,
                sources.exact_depth.rows(view, 0),
                first_row,
                depth,
            );
        }
        sources.things.draw(room, canvas, band.depth);

        let _timer = view.time(Stage::Output);
        if pass.is_alone() || band.accumulator.add(simd, pass, canvas) {
            canvas.copy_to(simd.wide(), band.pixels, width);
        }
    }
}

#[inline(always)]
fn write_depth<S: Simd>(
    simd: S,
    projection: &Pinhole,
    inverse_depth: Marched,
    first_row: usize,
    depth: &mut [f32],
) {
    let rays = Rays::new(simd, projection, 1.0);
    for (row, depth) in (first_row..).zip(depth.chunks_mut(projection.width)) {
        for (column, depth) in (0..).step_by(LANES).zip(depth.chunks_mut(LANES)) {
            let distances =
                length(rays.at(column, row)) / inverse_depth.load(simd, column, row).abs();
            store_some(distances.to_array(), depth);
        }
    }
}
