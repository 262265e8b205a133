//! What is recorded of flat-topped cells: their colour, or their nearness.

use skyridge_terrain::Edges;

use super::cells::{Crossing, Paint, WholeRows};
use super::horizon::{Horizon, NO_NEARNESS, Steps};
use super::track::{Lanes, Track, Windows};
use crate::scene::strips::{StoredCells, Strips};
use crate::scene::texels::TexelMap;
use crate::shade::air;
use crate::simd::*;
use crate::view::View;

/// The alpha of sky. A span's first word is never 0.
pub(crate) const LEAST_CLEARNESS: u32 = 1;

pub(super) struct CellNearness;

impl<'a, S: Simd> Paint<'a, S, 2> for CellNearness {
    #[inline(always)]
    fn new(_: &'a View<'a>, _: &Lanes<S>) -> Self {
        Self
    }

    #[inline(always)]
    fn sky(&self) -> [u32; 2] {
        NO_NEARNESS
    }

    #[inline(always)]
    fn record_rows(&self, rows: WholeRows<S>, wanted: u64, horizon: &mut Horizon<S, 2>) {
        for step in set_bits(wanted) {
            self.record(rows.first_crossing(horizon.windows(), step), horizon);
        }
    }

    #[inline(always)]
    fn record(&self, cell: Crossing<S>, horizon: &mut Horizon<S, 2>) {
        let zero = splat(cell.top.simd, 0.0);
        horizon.raise(
            (cell.top * cell.inverse_entry).min(cell.slope),
            horizon.nearness(cell.inverse_entry, zero),
        );
        horizon.raise(
            cell.slope,
            horizon.nearness(zero, 1.0 / cell.top.min(-1e-20)),
        );
    }
}

#[derive(Clone, Copy)]
pub(super) struct CellColors<'a, S: Simd> {
    view: &'a View<'a>,
    colors: &'a TexelMap,
    axis: usize,
    stretch: Floats<S>,
    /// 1 where the map repeats, else 0.
    wraps: f32,
    /// The colours of this level's cells, unless it takes them from the colour map.
    by_cell: Option<StoredCells<'a, u32>>,
    /// The level of the colour map in use, from its first cell on.
    texels: &'a [u32],
    maps_per_column: f32,
    texels_across: f32,
    texel_rows_per_row: f32,
    /// From a texel to the next along the lines, and across them.
    strides: [u32; 2],
}

impl<'a, S: Simd> Paint<'a, S, 1> for CellColors<'a, S> {
    #[inline(always)]
    fn new(view: &'a View<'a>, lanes: &Lanes<S>) -> Self {
        let colors = view.colors();
        Self {
            view,
            colors,
            axis: lanes.axis,
            stretch: lanes.stretch,
            wraps: f32::from(colors.grid().edges == Edges::Wrap),
            by_cell: None,
            texels: &[],
            maps_per_column: 0.0,
            texels_across: 0.0,
            texel_rows_per_row: 0.0,
            strides: [0; 2],
        }
    }

    #[inline(always)]
    fn sky(&self) -> [u32; 1] {
        [if self.view.plain {
            air::PLAIN_SKY
        } else {
            LEAST_CLEARNESS << 24
        }]
    }

    #[inline(always)]
    fn start_level(&mut self, track: &Track<S>) {
        let (cells, axis) = (track.plane.grid.size, self.axis);
        self.by_cell = self
            .view
            .scene
            .cell_colors()
            .plane(track.level, axis)
            .map(Strips::cells);
        let level = self.colors.level_for(
            self.view.scene.ground.heights.rows(track.level).grid,
            track.level,
        );
        self.texels = &level.texels[level.first()..];
        self.maps_per_column = 1.0 / cells.x as f32;
        self.texels_across = level.grid.size[1 - axis] as f32;
        self.texel_rows_per_row = level.grid.size[axis] as f32 / cells.y as f32;
        self.strides = if axis == 0 {
            [1, level.stride as u32]
        } else {
            [level.stride as u32, 1]
        };
    }

    #[inline(always)]
    fn record(&self, cell: Crossing<S>, horizon: &mut Horizon<S, 1>) {
        horizon.raise(cell.slope, [self.color(cell)]);
    }

    #[inline(always)]
    fn record_rows(&self, rows: WholeRows<S>, wanted: u64, horizon: &mut Horizon<S, 1>) {
        match self.by_cell {
            Some(colors) if self.view.plain => horizon.raise_steps(wanted, (rows, colors)),
            _ => horizon.raise_steps(wanted, (rows, *self)),
        }
    }
}

/// Where whole rows take their colours from.
trait ColorSource<S: Simd> {
    /// The colours, if they are stored as the heights are.
    fn by_cell(&self) -> Option<StoredCells<'_, u32>>;
    fn color(&self, cell: Crossing<S>) -> Words<S>;
}

impl<S: Simd, C: ColorSource<S>> Steps<S, 1> for (WholeRows<'_, S>, C) {
    #[inline(always)]
    fn slope(&self, windows: &Windows, step: usize) -> (Floats<S>, Words<S>) {
        let cell = self.0.first_crossing(windows, step);
        // Asked for now, they are there if the step turns out to show.
        if let Some(colors) = self.1.by_cell() {
            colors.expect(cell.index, LANES as i32 / 4);
        }
        (cell.slope, cell.within)
    }

    #[inline(always)]
    fn span(&self, windows: &Windows, step: usize, within: Words<S>) -> [Words<S>; 1] {
        let cell = Crossing {
            within,
            ..self.0.crossing(windows, step)
        };
        // What shows to these lines mostly shows to the next ones too.
        if let Some(colors) = self.1.by_cell() {
            colors.expect(
                cell.index,
                LANES as i32 / 2 + PIXELS_A_CACHE_LINE as i32 * self.0.onward,
            );
        }
        [self.1.color(cell)]
    }
}

/// Colours just as they are stored.
impl<S: Simd> ColorSource<S> for StoredCells<'_, u32> {
    #[inline(always)]
    fn by_cell(&self) -> Option<StoredCells<'_, u32>> {
        Some(*self)
    }

    #[inline(always)]
    fn color(&self, cell: Crossing<S>) -> Words<S> {
        window_words(self.window(cell.index), cell.within)
    }
}

impl<S: Simd> ColorSource<S> for CellColors<'_, S> {
    #[inline(always)]
    fn by_cell(&self) -> Option<StoredCells<'_, u32>> {
        self.by_cell
    }

    #[inline(always)]
    fn color(&self, cell: Crossing<S>) -> Words<S> {
        let color = if let Some(colors) = self.by_cell {
            colors.color(cell)
        } else {
            let across = cell.column * self.maps_per_column;
            let across = across.floor().mul_add(-self.wraps, across).unit() * self.texels_across;
            let row = (cell.row * self.texel_rows_per_row) as i32 as u32;
            gather(
                self.texels,
                across.whole() * self.strides[1] + row.wrapping_mul(self.strides[0]),
            )
        };
        if self.view.plain {
            color
        } else {
            self.weathered(color, cell)
        }
    }
}

impl<S: Simd> CellColors<'_, S> {
    /// Puts water over a colour, and how clear of fog it is into its alpha.
    #[inline(always)]
    fn weathered(&self, mut color: Words<S>, cell: Crossing<S>) -> Words<S> {
        const DEEP_WATER: [f32; 3] = [24.0, 72.0, 118.0];
        let flooded = cell.top.simd_gt(cell.bed);
        if flooded.any_true() {
            let depth =
                (cell.top - cell.bed).ramp(-self.view.murky_depth, self.view.murky_depth * 2.0);
            let [red, green, blue] = unpack_rgb(color);
            let water = [
                red.mix(DEEP_WATER[0], depth),
                green.mix(DEEP_WATER[1], depth),
                blue.mix(DEEP_WATER[2], depth),
            ];
            color = flooded.select(pack_rgb(water), color);
        }
        let range = self.stretch / cell.inverse_entry;
        let clearness = air::clearness(range * self.view.haze_density)
            * air::short_of_far(range, self.view.far as f32);
        let alpha = clearness
            .mul_add((255 - LEAST_CLEARNESS) as f32, LEAST_CLEARNESS as f32 + 0.5)
            .whole()
            << 24;
        (color & !OPAQUE) | alpha
    }
}
