//! The sky above upright bundles, which is filled last and row by row. That is quicker than going on
//! up each strip, where every row is in another page of memory.

use std::ops::Range;

use rayon::prelude::*;

use super::fan::BUNDLE_WIDTH;
use crate::profile::Stage;
use crate::simd::prefetch_pixels;
use crate::view::View;
use crate::workers::in_parallel;

const ROWS_PER_JOB: usize = 32;
/// How many pixels ahead memory is prefetched. The processor's own guess stops at each page.
const LOOK_AHEAD: usize = 512;

/// A rectangle of the picture that a bundle left unwritten.
#[derive(Clone, Default)]
pub(super) struct SkyRect {
    /// It is [`BUNDLE_WIDTH`] wide.
    pub first_column: usize,
    pub rows: Range<usize>,
    /// For each plane.
    pub values: [u32; 2],
}

pub(super) fn fill(view: &View, skies: &[SkyRect], plane: usize, pixels: &mut [[u8; 4]]) {
    let width = view.projection.width;
    let rows = skies
        .iter()
        .map(|sky| sky.rows.clone())
        .filter(|rows| !rows.is_empty());
    let Some(rows) = rows.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) else {
        return;
    };
    let jobs = pixels[rows.start * width..rows.end * width].par_chunks_mut(ROWS_PER_JOB * width);
    in_parallel(view, Stage::March, jobs.enumerate(), |(job, pixels)| {
        for (row, pixels) in (rows.start + job * ROWS_PER_JOB..).zip(pixels.chunks_mut(width)) {
            for sky in skies.iter().filter(|sky| sky.rows.contains(&row)) {
                let run = &mut pixels[sky.first_column..][..BUNDLE_WIDTH];
                prefetch_pixels(run.as_ptr(), LOOK_AHEAD, BUNDLE_WIDTH - 1);
                run.copy_from_slice(bytemuck::cast_slice(&[sky.values[plane]; BUNDLE_WIDTH]));
            }
        }
    });
}
