//! The sky above upright bundles, which is filled last and row by row. That is quicker than going on
//! up each strip, where every row is in another page of memory.

use std::ops::Range;

use rayon::prelude::*;

use crate::simd::prefetch_pixels;
use crate::workers::in_parallel;

const ROWS_PER_JOB: usize = 32;
/// How many pixels ahead memory is asked for. The processor's own guess stops at each page.
const LOOK_AHEAD: usize = 512;

/// A rectangle of the picture that a bundle left unwritten.
#[derive(Clone, Default)]
pub(super) struct OpenSky {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    pub value: u32,
}

pub(super) fn fill(skies: &[OpenSky], pixels: &mut [[u8; 4]], width: usize) {
    let rows = skies
        .iter()
        .map(|sky| sky.rows.clone())
        .filter(|rows| !rows.is_empty());
    let Some(rows) = rows.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) else {
        return;
    };
    let jobs = pixels[rows.start * width..rows.end * width].par_chunks_mut(ROWS_PER_JOB * width);
    in_parallel(jobs.enumerate(), |(job, pixels)| {
        for (row, pixels) in (rows.start + job * ROWS_PER_JOB..).zip(pixels.chunks_mut(width)) {
            for sky in skies.iter().filter(|sky| sky.rows.contains(&row)) {
                let ahead = sky.columns.start + LOOK_AHEAD;
                prefetch_pixels(pixels.as_ptr(), ahead, sky.columns.len());
                pixels[sky.columns.clone()].fill(sky.value.to_le_bytes());
            }
        }
    });
}
