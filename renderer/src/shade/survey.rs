//! A first look at a band's inverse depths, which tells how each tile has to be shaded.

use super::haze::{Corners, RAY_LENGTH};
use super::march_buffer::MarchBuffer;
use super::tile::*;
use crate::air::FADE_START;
use crate::simd::*;
use crate::view::View;

/// Sub-rows whose inverse depths differ by more than this fraction show different surfaces.
const OUTLINE: f32 = 0.02;
/// A slant is the change of depth from pixel to pixel, in widths of a pixel. Ground with this much from row
/// to row has texels well over a pixel wide, if it has not that much and [`SIDEWAYS_SLANT`] more along a row.
const LEAST_SLANT: f32 = 0.8;
const SIDEWAYS_SLANT: f32 = 0.5;
/// Ground with more slant than this seldom fits in a few pages.
const COMPACT_SLANT: f32 = 20.0;

/// How many columns ahead the depths are prefetched.
const LOOK_AHEAD: usize = 16 * TILE_WIDTH;

/// A band's tiles in one column.
pub(super) type Covers = [Cover; BAND / TILE_HEIGHT];

#[inline(never)]
pub(super) fn survey<S: Simd>(
    simd: S,
    view: &View,
    inverse_depth: &MarchBuffer,
    corners: &Corners,
    covers: &mut Vec<Covers>,
) {
    outlined!(simd, {
        let (width, zero) = (view.projection.width, splat(simd, 0.0));
        covers.clear();
        covers.resize(width.div_ceil(TILE_WIDTH), Covers::default());
        let focal = view.projection.focal as f32;
        let fading = 1.0 / (view.far as f32 * FADE_START);
        // Several samples resolve finer texels.
        let least_change = LEAST_SLANT * 3_f32.powf(-view.detail_bias) / focal;
        let tops = (corners.first_row..view.projection.height).step_by(TILE_HEIGHT);
        for (strip, top) in tops.take(BAND / TILE_HEIGHT).enumerate() {
            let rows_of = |sub_row: usize| -> [&[f32]; TILE_HEIGHT] {
                let rows = inverse_depth.rows(view, sub_row);
                std::array::from_fn(|row| &rows.row(top + row)[..width + TILE_WIDTH])
            };
            let own = rows_of(view.sub_row);
            for (left, covers) in (0..width).step_by(TILE_WIDTH).zip(&mut *covers) {
                let (mut least, mut most, mut across) = (splat(simd, f32::MAX), zero, zero);
                for row in own {
                    prefetch(row.as_ptr(), left + LOOK_AHEAD);
                    let row = &row[left..left + TILE_WIDTH + 1];
                    let here = Floats::load_slice(simd, row);
                    (least, most) = (least.min(here), most.max(here));
                    across = across.max((Floats::load_slice(simd, &row[1..]) - here).abs());
                }
                let [a, b, c, d] = corners.of_tiles(RAY_LENGTH, left, top, 1);
                let has_sky = least
                    .simd_le(splat(simd, a).max(b).max(c).max(d) * fading)
                    .any_true();
                let down = (most - least) * (1.0 / (TILE_HEIGHT - 1) as f32);
                let is_detailed = down
                    .simd_lt((most * least_change).max(across - most * (SIDEWAYS_SLANT / focal)))
                    .any_true();
                covers[strip] = Cover {
                    has_land: most.simd_gt(0.0).any_true(),
                    has_sky,
                    has_outline: false,
                    is_compact: !(down * focal).simd_ge(most * COMPACT_SLANT).any_true()
                        & !least.simd_le(0.0).any_true(),
                    is_stretched: !is_detailed & !has_sky & (left + TILE_WIDTH < width),
                };
            }

            for other in (0..view.sub_rows)
                .filter(|&sub_row| sub_row != view.sub_row)
                .map(rows_of)
            {
                for (left, covers) in (0..width).step_by(TILE_WIDTH).zip(&mut *covers) {
                    let mut gap = zero;
                    for (row, own) in other.iter().zip(own) {
                        prefetch(row.as_ptr(), left + LOOK_AHEAD);
                        let (here, own) = (
                            Floats::load_slice(simd, &row[left..]),
                            Floats::load_slice(simd, &own[left..]),
                        );
                        gap = gap.max(own.mul_add(-OUTLINE, (here - own).abs()));
                    }
                    if gap.simd_gt(0.0).any_true() {
                        covers[strip] = Cover {
                            has_land: true,
                            has_sky: true,
                            has_outline: true,
                            ..Cover::default()
                        };
                    }
                }
            }
        }
    })
}
