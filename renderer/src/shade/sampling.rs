//! Several samples for each pixel.
//!
//! A frame is drawn in passes, each moved a little. A pass marches up to four sub-rows for each row, which
//! costs far less than four passes, and shades the other three only in tiles with an outline.

use glam::DVec2;

use super::canvas::Canvas;
use super::tile::BAND;
use crate::Style;
use crate::simd::*;
use crate::surface::SurfaceCache;
use crate::view::View;

/// With fewer passes, textures and sprites would have too few samples.
const FEWEST_PASSES: u32 = 4;
pub(super) const MOST_SUB_ROWS: u32 = 4;

#[derive(Clone, Copy)]
pub(crate) struct Pass {
    number: u32,
    count: u32,
    sub_rows: u32,
}

impl Pass {
    /// Passes that take at least so many samples together.
    pub fn all(samples: u32) -> impl Iterator<Item = Self> {
        let sub_rows = samples.div_ceil(FEWEST_PASSES).min(MOST_SUB_ROWS);
        let count = samples.div_ceil(sub_rows);
        (0..count).map(move |number| Self {
            number,
            count,
            sub_rows,
        })
    }

    pub fn is_alone(self) -> bool {
        self.count == 1
    }

    pub(super) fn is_first(self) -> bool {
        self.number == 0
    }

    /// More passes resolve finer texels, as far as the surface cache can keep those from pass to pass.
    pub fn detail_bias(self, pixels: usize) -> f32 {
        /// For 1, 2, 4, 8 and more passes.
        const LEVELS: [f32; 5] = [0.0, 0.4, 0.8, 1.4, 2.0];
        -LEVELS[(self.count.ilog2() as usize).min(LEVELS.len() - 1)]
            .min(SurfaceCache::most_refinement(pixels))
    }

    /// The bytes that the stages keep for a frame of so many pixels.
    pub fn bytes(self, pixels: usize, style: Style) -> u64 {
        let (words, pages) = match style {
            Style::Smooth => (
                self.sub_rows,
                SurfaceCache::bytes(pixels, self.detail_bias(pixels)),
            ),
            // Edges and exact depths, and colours unless the frame holds them.
            Style::Classic => (2 * self.sub_rows + u32::from(!self.is_alone()), 0),
        };
        let sky_and_sums = if self.is_alone() { 0 } else { 4 };
        4 * u64::from(words + sky_and_sums) * pixels as u64 + pages
    }

    /// Over all passes, samples are spread evenly over a pixel, with no two in one row.
    pub fn view<'a>(self, view: &View<'a>) -> View<'a> {
        let Self {
            number,
            count,
            sub_rows,
        } = self;
        let golden = |number: u32| (f64::from(number + 1) * 0.618_033_988_749_895).fract();
        let rank = (0..count)
            .filter(|&other| golden(other) < golden(number))
            .count() as u32;
        let sub_row = rank % sub_rows;
        let down =
            (f64::from(sub_row) + (f64::from(rank) + 0.5) / f64::from(count)) / f64::from(sub_rows);
        let mut projection = view.projection;
        projection.centre -= DVec2::new((f64::from(number) + 0.5) / f64::from(count), down) - 0.5;
        View {
            projection,
            detail_bias: self.detail_bias(projection.width * projection.height),
            sub_rows: sub_rows as usize,
            sub_row: sub_row as usize,
            ..*view
        }
    }
}

/// What a band keeps from one pass to the next.
#[derive(Default)]
pub(super) struct Accumulator {
    /// The sky is smooth, so all passes share one. It is drawn for the columns of tiles in `has_sky`.
    pub sky: Canvas,
    pub has_sky: Vec<bool>,
    sums: Vec<[[f32; LANES]; 3]>,
}

impl Accumulator {
    /// Adds a pass. After the last, the canvas has the mean, and the result is true.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, pass: Pass, canvas: &mut Canvas) -> bool {
        self.sums
            .resize(canvas.stride * BAND / LANES, [[0.0; LANES]; 3]);
        let is_last = pass.number + 1 == pass.count;
        for (sums, pixels) in self.sums.iter_mut().zip(canvas.pixels.as_chunks_mut().0) {
            let mut light = decoded(Words::load_array(simd, *pixels));
            if !pass.is_first() {
                light = each!(c => light[c] + Floats::load_array(simd, sums[c]));
            }
            if is_last {
                *pixels = mean(light, pass.count as usize).to_array();
            } else {
                *sums = each!(c => light[c].to_array());
            }
        }
        is_last
    }
}

/// Linear light, which is the square of a stored channel.
#[inline(always)]
pub(super) fn decoded<S: Simd>(pixels: Words<S>) -> Triple<S> {
    let color = unpack_rgb(pixels);
    each!(c => color[c] * color[c])
}

/// The pixels for a sum of so many [`decoded`] ones.
#[inline(always)]
pub(super) fn mean<S: Simd>(sum: Triple<S>, count: usize) -> Words<S> {
    pack_rgb(each!(c => (sum[c] * (1.0 / count as i32 as f32)).sqrt() + 0.5))
}
