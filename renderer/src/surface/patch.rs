//! Lookups for pixels that lie close together on the land.
//!
//! On each level they fall in two by two pages. Those are found once and held in a vector, from which
//! each lane takes its own; that is a third of the work of asking the table for each.

#![allow(unsafe_code)]

use super::cache::Pages;
use super::grid::{LEVELS, PAGE_SIDE, PAGE_STRIDE};
use super::sampler::{IN_PAGE, Located, PageTable};
use crate::planar::LEVEL_BLEND;
use crate::simd::*;

/// How far, in 64ths of a texel, the middle rows may lie outside the first and the last.
const BULGE: i32 = 1 << FRACTION_BITS;
/// Stands for a page that was not expected to be needed.
const ABSENT: u32 = 1 << 31;

/// `N` rows of pixels that all show land.
pub(crate) struct Patch<'a, S: Simd, const N: usize> {
    /// East and south: the first row's rays, and their change per row.
    pub rays: [(Floats<S>, f32); 2],
    /// Each pixel's depth.
    pub ahead: &'a [Floats<S>; N],
    /// Near a whole number, the levels on either side are blended.
    pub level: f32,
}

impl PageTable {
    /// As [`Self::locate`], for a patch. If it is too widely spread, the result is false and `located` must be set anew.
    #[inline(always)]
    pub fn locate_patch<S: Simd, const N: usize>(
        &mut self,
        pages: &Pages,
        patch: Patch<S, N>,
        located: &mut Located<S, N>,
    ) -> bool {
        let level = (patch.level - LEVEL_BLEND / 2.0)
            .max(0.0)
            .min(self.locator(pages).coarsest.min((LEVELS - 2) as f32));
        let finer = level as u32;
        located.coarser_weight = (level - finer as f32 - (1.0 - LEVEL_BLEND)) / LEVEL_BLEND;
        let mut reaches = [[0.0; 2]; 2];
        for (reach, (first, per_row)) in reaches.iter_mut().zip(patch.rays) {
            let ends = [
                first * patch.ahead[0],
                (first + per_row * (N - 1) as f32) * patch.ahead[N - 1],
            ];
            *reach = [
                ends[0].min(ends[1]).reduce_min(),
                ends[0].max(ends[1]).reduce_max(),
            ];
        }
        for (level, places) in (finer..)
            .zip(&mut located.places)
            .take(1 + usize::from(located.coarser_weight > 0.0))
        {
            if !self.locate_level(pages, &patch, reaches, level, places) {
                return false;
            }
        }
        true
    }

    /// `reaches` are the least and the most offset to the east, and to the south.
    #[inline(always)]
    fn locate_level<S: Simd, const N: usize>(
        &mut self,
        pages: &Pages,
        patch: &Patch<S, N>,
        reaches: [[f32; 2]; 2],
        level: u32,
        places: &mut Places<S, N>,
    ) -> bool {
        let (simd, locator) = (patch.ahead[0].simd, self.locator(pages));
        let shrinking = f32::from_bits(1_f32.to_bits() - (level << (f32::MANTISSA_DIGITS - 1)));
        let (mut first_page, mut more_pages, mut axes) =
            ([0; 2], [0; 2], [(patch.ahead[0], 0.0, 0.0, 0); 2]);
        for axis in 0..2 {
            let (scale, anchor) = (
                locator.scale[axis] * shrinking,
                (locator.anchor[axis] >> level) as i32,
            );
            let shift = locator.shift[axis] * shrinking - (1 << (FRACTION_BITS - 1)) as f32;
            let [least, most] =
                reaches[axis].map(|offset| ((offset * scale + shift) as i32).wrapping_add(anchor));
            first_page[axis] = least.wrapping_sub(BULGE) >> IN_PAGE;
            more_pages[axis] = ((most.wrapping_add(BULGE) >> IN_PAGE) - first_page[axis]) as u32;
            let from_page = anchor.wrapping_sub(first_page[axis] << IN_PAGE) as u32;
            axes[axis] = (
                patch.rays[axis].0 * scale,
                patch.rays[axis].1 * scale,
                shift,
                from_page,
            );
        }
        if more_pages[0] | more_pages[1] > 1 {
            return false;
        }
        let mut firsts = Words::splat(simd, ABSENT);
        for row in 0..more_pages[1] + 1 {
            for column in 0..more_pages[0] + 1 {
                let page = glam::IVec2::from(first_page) + glam::uvec2(column, row).as_ivec2();
                // A lane adds its column and row in the two by two pages, not in its own.
                let first = self
                    .first(pages, level, page)
                    .wrapping_sub((column + row * PAGE_STRIDE as u32) * PAGE_SIDE as u32);
                let is_its_lane = (lane_numbers(simd).to_int() & 3).simd_eq(column + 2 * row);
                firsts = is_its_lane.select(Words::splat(simd, first), firsts);
            }
        }

        // SAFETY: the pages are words. They are read only if every place lies in a page that has been found.
        let mut lookups = unsafe { pages.texels.lookups(PAGE_STRIDE, places) };
        let (mut spread, mut absent) = (Words::splat(simd, 0), Words::splat(simd, 0));
        for (row, &ahead) in patch.ahead.iter().enumerate() {
            let mut place = [spread; 2];
            for (place, (ray, per_row, shift, from_page)) in place.iter_mut().zip(&mut axes) {
                *place = ray.mul_add(ahead, *shift).to_int() + *from_page;
                *ray = *ray + *per_row;
            }
            let [x, y] = place;
            let in_pages = (y >> FRACTION_BITS) * PAGE_STRIDE as u32 + (x >> FRACTION_BITS);
            let indices = firsts.permute((x >> IN_PAGE) | ((y >> IN_PAGE) << 1)) + in_pages;
            (spread, absent) = (spread | x | y, absent | indices);
            lookups.set(row, indices, x, y);
        }
        for row in 0..N {
            lookups.prefetch(row);
        }
        !((spread >> (IN_PAGE + 1)) | (absent & ABSENT))
            .simd_eq(0)
            .not()
            .any_true()
    }
}
