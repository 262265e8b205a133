//! Finds the points that a tile's pixels show, and their texels in the surface cache.

use super::Shading;
use super::haze::{Corners, RAY_LENGTH};
use super::march_buffer::{Around, Marched};
use super::tile::*;
use crate::simd::*;
use crate::surface::{PageTable, Pages, Patch};

/// Added to the logarithm of a pixel's footprint, to choose its level of pages.
const SOFTNESS: f32 = 0.3;
/// Slanting ground is foreshortened one way only. The footprint grows by this power of that, up to a limit.
const SLANT_EXPONENT: f32 = 0.6;
const MOST_SLANT_LEVELS: f32 = 2.7;
/// Texels lie on the map, so a cliff that faces the eye stretches them. It takes up to so much finer ones.
const CLIFF_LEVELS: f32 = -1.0;
/// Those take more pages, so they are never finer than the usual ones of a frame with this many pixels.
const CLIFF_PIXELS: f32 = 2e6;

/// A tile takes one level if its columns ask for ones that differ by no more than this.
const MOST_SPREAD: f32 = 1.0;

pub(super) struct LocateStage<'a, S: Simd> {
    simd: S,
    shading: &'a Shading<'a>,
    pages: &'a Pages<'a>,
    table: &'a mut PageTable,
    /// A pixel's level, if it faces the eye one unit ahead.
    level_bias: f32,
    /// How much of a step up the picture is a step over the map, at an unchanged depth.
    looking_down: f32,
    least_slant: f32,
    /// East, south and level.
    points: [Block<S>; 3],
}

impl<'a, S: Simd> LocateStage<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        shading: &'a Shading<'a>,
        pages: &'a Pages<'a>,
        table: &'a mut PageTable,
    ) -> Self {
        let (view, locator) = (shading.view, table.locator(pages));
        let pixels = (view.projection.width * view.projection.height) as f32;
        let footprint = view.detail_bias - view.projection.focal.log2() as f32 + SOFTNESS;
        Self {
            simd,
            shading,
            pages,
            table,
            level_bias: footprint + locator.level_bias,
            looking_down: view.projection.forward.z.abs() as f32 * 1.2,
            least_slant: ((pixels / CLIFF_PIXELS).log2() / 2.0).clamp(CLIFF_LEVELS, 0.0),
            points: [block(simd); 3],
        }
    }

    /// Fills in all but the texels of a tile that has its place in the picture.
    #[inline(never)]
    pub fn locate(
        &mut self,
        tile: &mut Tile<S>,
        rays: &Rays<S>,
        corners: &Corners,
        inverse_depth: Marched,
    ) {
        outlined!(self.simd, {
            tile.rays = (
                rays.at(tile.left >> (tile.column_step - 1), tile.top),
                rays.per_row,
            );
            tile.lengths = corners.down_tile(RAY_LENGTH, tile);
            let around = inverse_depth.around(tile.left, tile.top);
            self.find_depths(tile, &around);
            if !(tile.cover.is_compact && self.locate_compact(tile, &around)) {
                self.locate_each(tile, &around);
            }
        })
    }

    /// The inverse depths that are shaded in a row of [`Around`].
    #[inline(always)]
    fn shaded(&self, tile: &Tile<S>, around: &Around, row: usize) -> Floats<S> {
        let first = Floats::load_slice(self.simd, &around[row][1..]);
        if tile.column_step == 1 {
            first
        } else {
            first.even_lanes(Floats::load_slice(
                self.simd,
                &around[row][1 + TILE_WIDTH..],
            ))
        }
    }

    /// Also finds how clear the air is.
    #[inline(always)]
    fn find_depths(&mut self, tile: &mut Tile<S>, around: &Around) {
        for row in 0..TILE_HEIGHT {
            let here = self.shaded(tile, around, row + 1);
            tile.is_land[row] = here.simd_gt(0.0);
            tile.ahead[row] = tile.is_land[row].keep(1.0 / here);
        }
        let air = &self.shading.air;
        let mut ray = air
            .along(tile.length(TILE_HEIGHT / 2), tile.rays.0[2])
            .without_mist();
        let step = air
            .along(tile.lengths[1], splat(self.simd, tile.rays.1.z))
            .thinning_change;
        for (clearness, &ahead) in tile.clearness.iter_mut().zip(&tile.ahead) {
            *clearness = ray.clearness(ahead);
            ray.thinning_change = ray.thinning_change + step;
        }
    }

    /// What slant adds to the level of two rows of [`Around`], whose inverse depth changes so much per row.
    #[inline(always)]
    fn slant(
        &self,
        tile: &Tile<S>,
        around: &Around,
        row: usize,
        nearer: Floats<S>,
        mut change: Floats<S>,
    ) -> Floats<S> {
        if tile.column_step == 1 {
            let here = Floats::load_slice(self.simd, &around[row][1..]);
            let left = (Floats::load_slice(self.simd, around[row]) - here).abs();
            change = change
                .max(left.min((Floats::load_slice(self.simd, &around[row][2..]) - here).abs()));
        }
        // The ground that a pixel covers along the view, against that across it; both times `nearer`.
        let along = change * self.shading.view.projection.focal as f32;
        let slanted = along.mul_add(0.8, nearer * 0.5).max(nearer);
        let steep = along.mul_add(1.3, nearer * self.looking_down);
        // The difference of their bits is nearly the logarithm of their ratio.
        let slant = to_float(slanted.min(steep).bitcast::<u32>() - nearer.bitcast::<u32>())
            * (1.0 / (1 << (f32::MANTISSA_DIGITS - 1)) as f32);
        (slant * SLANT_EXPONENT)
            .min(slant)
            .max(self.least_slant)
            .min(MOST_SLANT_LEVELS)
    }

    /// Takes one level for all of it, if the tile lies in a few pages.
    #[inline(always)]
    fn locate_compact(&mut self, tile: &mut Tile<S>, around: &Around) -> bool {
        const MIDDLE: usize = TILE_HEIGHT / 2;
        let (upper, lower) = (
            self.shaded(tile, around, MIDDLE),
            self.shaded(tile, around, MIDDLE + 1),
        );
        let change = (self.shaded(tile, around, 1) - upper)
            .abs()
            .min((self.shaded(tile, around, TILE_HEIGHT) - lower).abs());
        let slant = self.slant(
            tile,
            around,
            MIDDLE,
            upper,
            change * (1.0 / (MIDDLE - 1) as f32),
        );
        let levels = slant - upper.rough_log2();
        let (least, most) = (levels.reduce_min(), levels.reduce_max());
        if most - least > MOST_SPREAD {
            return false;
        }
        let Tile {
            rays,
            ahead,
            located,
            ..
        } = tile;
        let patch = Patch {
            rays: [(rays.0[0], rays.1.x), (rays.0[1], rays.1.y)],
            ahead,
            level: (least + most) / 2.0 + self.level_bias,
        };
        self.table.locate_patch(self.pages, patch, located)
    }

    /// Takes each pixel's own level.
    #[inline(always)]
    fn locate_each(&mut self, tile: &mut Tile<S>, around: &Around) {
        for upper in (0..TILE_HEIGHT).step_by(2) {
            let pair = [
                self.shaded(tile, around, upper + 1),
                self.shaded(tile, around, upper + 2),
            ];
            // Of two neighbours, the one that differs less is on the same surface.
            let change = (self.shaded(tile, around, upper) - pair[0])
                .abs()
                .min((self.shaded(tile, around, upper + 3) - pair[1]).abs());
            let slant =
                self.slant(tile, around, upper + 1, pair[0].max(pair[1]), change) + self.level_bias;
            for (row, here) in (upper..).zip(pair) {
                self.points[2][row] = slant - here.rough_log2();
                (self.points[0][row], self.points[1][row]) =
                    (tile.offset(0, row), tile.offset(1, row));
            }
        }
        self.table
            .locate(self.pages, &self.points, &tile.is_land, &mut tile.located);
    }
}
