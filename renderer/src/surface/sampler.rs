//! Filtered lookups in the pages, each lane at its own level.

#![allow(unsafe_code)]

use std::ops::{Add, BitAnd, BitOr, Shl, Shr};

use glam::{DVec2, IVec2};
use skyridge_terrain::Edges;

use super::cache::Pages;
use super::grid::{LEVELS, PAGE_SHIFT, PAGE_SIDE, PAGE_STRIDE};
use super::maps::Workspace;
use crate::simd::*;

/// The table covers a square of `1 << TABLE_SHIFT` pages, which repeats over the land and for every level.
const TABLE_SHIFT: u32 = 7;
const ENTRIES: usize = 1 << (2 * TABLE_SHIFT);
/// Each level lies `1 << LEVEL_SHIFT` rows further down the table.
const LEVEL_SHIFT: u32 = 3;
/// No page has this tag.
const EMPTY: u32 = u32::MAX;
/// The bits of a place below those that count pages.
pub(super) const IN_PAGE: u32 = FRACTION_BITS + PAGE_SHIFT;

/// A thread's direct-mapped table of the pages that it has used lately.
#[derive(Default)]
pub(crate) struct PageTable {
    round: u64,
    epoch: u64,
    /// A tag, and the index of the page's first texel.
    entries: Vec<[u32; 2]>,
    workspace: Box<Workspace>,
    is_short: bool,
    locator: Locator,
}

impl PageTable {
    /// Whether the cache has run out of room in this round. Samples since then are wrong.
    pub fn is_short(&self, pages: &Pages) -> bool {
        self.is_short && self.round == pages.round
    }

    fn begin(&mut self, pages: &Pages) {
        let (grid, view) = (&pages.composer.grid, pages.composer.view);
        let eye = view.eye.truncate() + grid.false_origin;
        let coarsest_cell = view.access.map(|access| {
            access
                .stream
                .cell_size_at(access.stream.level_for(view.coarsest_cell()))
        });
        let scale = f64::from(1 << FRACTION_BITS) / grid.texel_size(0);
        // Counting from a whole place near the eye keeps the precision of the offsets.
        let near = match grid.edges {
            Edges::Wrap => eye,
            Edges::Clip => eye.clamp(DVec2::ZERO, grid.extent),
        };
        let anchor = (near * scale).as_uvec2();
        self.locator = Locator {
            scale: scale.as_vec2().into(),
            shift: (eye * scale - anchor.as_dvec2()).as_vec2().into(),
            anchor: anchor.into(),
            level_bias: 0.5 - grid.finest_footprint(),
            coarsest: coarsest_cell
                .map_or(f32::MAX, |cell| {
                    (cell / grid.texel_size(0).x).log2().round() as f32
                })
                .min((LEVELS - 1) as f32),
        };
        if self.epoch != pages.epoch || self.is_short {
            self.entries.clear();
            self.entries.resize(ENTRIES, [EMPTY, 0]);
        }
        (self.round, self.epoch, self.is_short) = (pages.round, pages.epoch, false);
    }

    /// What turns offsets from the eye into places.
    #[inline(always)]
    pub fn locator(&mut self, pages: &Pages) -> Locator {
        if self.round != pages.round {
            self.begin(pages);
        }
        self.locator
    }

    /// Finds the texels at offsets east and south of the eye. Each lane takes the whole part of its level,
    /// which changes too fast here for a blend to show. Lanes that are not `wanted` get zeros.
    #[inline(never)]
    pub fn locate<S: Simd, const N: usize>(
        &mut self,
        pages: &Pages,
        [east, south, levels]: &[[Floats<S>; N]; 3],
        wanted: &[Mask<S>; N],
        located: &mut Located<S, N>,
    ) {
        let (simd, locator) = (wanted[0].simd, self.locator(pages));
        outlined!(simd, {
            let mut requests = [[Words::splat(simd, 0); 3]; N];
            for (row, request) in requests.iter_mut().enumerate() {
                let level = levels[row].max(0.0).min(locator.coarsest).to_int();
                *request = [
                    locator.place(0, east[row], level),
                    locator.place(1, south[row], level),
                    level,
                ];
            }
            located.coarser_weight = 0.0;
            // SAFETY: the pages are words. Only those that `firsts` has found are looked up, and the first.
            let mut lookups = unsafe { pages.texels.lookups(PAGE_STRIDE, &mut located.places[0]) };
            for (row, &request @ [x, y, _]) in requests.iter().enumerate() {
                let column = (x >> FRACTION_BITS) & (PAGE_SIDE as u32 - 1);
                let down = (y >> FRACTION_BITS) & (PAGE_SIDE as u32 - 1);
                let in_page = column + down + (down << PAGE_SHIFT);
                let indices = self.firsts(pages, request, wanted[row]) + in_page;
                lookups.set(row, wanted[row].keep(indices), x, y);
            }
            for row in 0..N {
                lookups.prefetch(row);
            }
        })
    }

    /// The index of the first texel of each wanted lane's page.
    #[inline(always)]
    fn firsts<S: Simd>(
        &mut self,
        pages: &Pages,
        [x, y, level]: [Words<S>; 3],
        wanted: Mask<S>,
    ) -> Words<S> {
        let [entries, tags] = entry_and_tag(x >> IN_PAGE, y >> IN_PAGE, level);
        let [found, firsts] = gather_pairs(self.entries.as_flattened(), entries << 1);
        let missing = wanted & found.simd_eq(tags).not();
        if !missing.any_true() {
            return firsts;
        }
        let mut lanes = [[0; WIDE]; 4];
        for (lanes, words) in lanes.iter_mut().zip([x, y, level, firsts]) {
            words.store_slice(lanes);
        }
        let [x, y, levels, firsts] = &mut lanes;
        for lane in set_bits(missing.bits().into()).map(|lane| lane % WIDE) {
            firsts[lane] = self.first(
                pages,
                levels[lane],
                IVec2::new(x[lane] as i32, y[lane] as i32) >> IN_PAGE,
            );
        }
        Words::load_slice(level.simd, firsts)
    }

    /// The index of a page's first texel. The page is composed if it is missing.
    #[inline(always)]
    pub(super) fn first(&mut self, pages: &Pages, level: u32, place: IVec2) -> u32 {
        let [x, y] = place
            .as_uvec2()
            .to_array()
            .map(|pages| pages & (u32::MAX >> IN_PAGE));
        let [entry, tag] = entry_and_tag(x, y, level);
        match self.entries[entry as usize] {
            [found, first] if found == tag => first,
            _ => self.fill(pages, [entry, tag], level, place),
        }
    }

    #[inline(never)]
    fn fill(&mut self, pages: &Pages, [entry, tag]: [u32; 2], level: u32, place: IVec2) -> u32 {
        let first = pages.find(pages.composer.grid.key(level, place), &mut self.workspace);
        self.is_short |= first.is_none();
        self.entries[entry as usize] = [tag, first.unwrap_or(0)];
        first.unwrap_or(0)
    }
}

/// For a page's column, row and level, or one in each lane. Together they tell apart all pages within
/// 2^24 texels of the eye, which is as far as offsets are exact.
#[inline(always)]
fn entry_and_tag<T>(x: T, y: T, level: T) -> [T; 2]
where
    T: Copy
        + Add<Output = T>
        + BitOr<Output = T>
        + BitAnd<u32, Output = T>
        + Shl<u32, Output = T>
        + Shr<u32, Output = T>,
{
    const LEVEL_BITS: u32 = LEVELS.ilog2();
    const PLACE_BITS: u32 = 13;
    let entry = ((y + (level << LEVEL_SHIFT)) << TABLE_SHIFT) | (x & ((1 << TABLE_SHIFT) - 1));
    let east = (x >> (TABLE_SHIFT - LEVEL_BITS)) & (((1 << PLACE_BITS) - 1) << LEVEL_BITS);
    [
        entry & (ENTRIES as u32 - 1),
        ((y >> TABLE_SHIFT) << (u32::BITS - PLACE_BITS)) | east | level,
    ]
}

/// The places of `N` vectors of lanes in the pages.
pub(crate) struct Located<S: Simd, const N: usize> {
    /// On a level, and on the next coarser one if that has any weight.
    pub(super) places: [Places<S, N>; 2],
    pub(super) coarser_weight: f32,
}

impl<S: Simd, const N: usize> Located<S, N> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            places: [Places::new(simd), Places::new(simd)],
            coarser_weight: 0.0,
        }
    }

    /// The surface at the places that were last located, in this round of the pages.
    #[inline(always)]
    pub fn filter(&mut self, pages: &Pages, samples: &mut [Texels<S>; N]) {
        let [finer, coarser] = &mut self.places;
        // SAFETY: the pages are words, and the places lie in composed ones or the first.
        let (finer, coarser) = unsafe {
            (
                pages.texels.lookups(PAGE_STRIDE, finer),
                pages.texels.lookups(PAGE_STRIDE, coarser),
            )
        };
        for (row, texels) in samples.iter_mut().enumerate() {
            *texels = finer.filtered(row);
        }
        if self.coarser_weight > 0.0 {
            let weight = weight_of(splat(samples[0].0[0].simd, self.coarser_weight));
            for (row, texels) in samples.iter_mut().enumerate() {
                *texels = texels.mix(coarser.filtered(row), weight);
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Locator {
    /// An offset from the eye is `offset * scale + shift` from the anchor, in 64ths of the finest texel.
    pub(super) scale: [f32; 2],
    pub(super) shift: [f32; 2],
    pub(super) anchor: [u32; 2],
    /// Turns the base-2 logarithm of a footprint into a level, and a half.
    pub level_bias: f32,
    /// The last level that is used.
    pub(super) coarsest: f32,
}

impl Locator {
    /// In 64ths of a level's texel from the centre of the map's first.
    #[inline(always)]
    fn place<S: Simd>(&self, axis: usize, offset: Floats<S>, level: Words<S>) -> Words<S> {
        let shrinking =
            Words::splat(level.simd, 1_f32.to_bits()) - (level << (f32::MANTISSA_DIGITS - 1));
        let (from_anchor, half_texel) = (
            offset.mul_add(self.scale[axis], self.shift[axis]),
            (1 << (FRACTION_BITS - 1)) as f32,
        );
        from_anchor
            .mul_add(shrinking.bitcast::<f32>(), -half_texel)
            .to_int()
            + (Words::splat(level.simd, self.anchor[axis]) >> level)
    }
}
