//! What is recorded of flat-topped cells: their colour, their inverse depth, or both.

use skyridge_terrain::Edges;

use super::cells::{CellOutput, Crossing, WholeRows};
use super::horizon::{Horizon, SKY_SPAN, Steps};
use super::track::{GroundTrack, Packet, Windows, at};
use crate::air::{self, SKY_ALPHA};
use crate::scene::strips::{StoredCells, Strips};
use crate::scene::texels::TexelMap;
use crate::simd::*;
use crate::view::View;

pub(super) struct CellDepth;

impl<'a, S: Simd> CellOutput<'a, S, 2> for CellDepth {
    #[inline(always)]
    fn new(_: &'a View<'a>, _: &Packet<S>) -> Self {
        Self
    }

    #[inline(always)]
    fn sky(&self) -> [u32; 2] {
        SKY_SPAN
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
            horizon.inverse_depth(cell.inverse_entry, zero),
        );
        horizon.raise(
            cell.slope,
            horizon.inverse_depth(zero, 1.0 / cell.top.min(-1e-20)),
        );
    }
}

#[derive(Clone, Copy)]
pub(super) struct CellColors<'a, S: Simd> {
    view: &'a View<'a>,
    colors: &'a TexelMap,
    /// They show the water already.
    has_own_water: bool,
    axis: usize,
    ground_per_distance: Floats<S>,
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

impl<'a, S: Simd> CellOutput<'a, S, 1> for CellColors<'a, S> {
    #[inline(always)]
    fn new(view: &'a View<'a>, packet: &Packet<S>) -> Self {
        let colors = view.colors();
        Self {
            view,
            colors,
            has_own_water: view.shows_materials(),
            axis: packet.axis,
            ground_per_distance: packet.ground_per_distance,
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
            SKY_ALPHA << 24
        }]
    }

    #[inline(always)]
    fn start_level(&mut self, track: &GroundTrack<S>) {
        let (cells, axis) = (track.plane.grid.size, self.axis);
        let scene = self.view.scene;
        let level = match self
            .view
            .windows
            .and_then(|windows| windows.colors(track.level))
        {
            Some(window) => window,
            None => {
                self.by_cell = self
                    .view
                    .cell_colors()
                    .plane(track.level, axis)
                    .map(Strips::cells);
                self.colors
                    .level_for(scene.ground.heights.rows(track.level).grid, track.level)
            }
        };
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

/// A cell's colour, and the inverse depth of the far edge of its top.
#[derive(Clone, Copy)]
pub(super) struct ColorsAndEdges<'a, S: Simd> {
    colors: CellColors<'a, S>,
    /// As [`Packet::depth`].
    depth: [Floats<S>; 2],
}

impl<S: Simd> ColorsAndEdges<'_, S> {
    #[inline(always)]
    fn edge(&self, cell: Crossing<S>) -> Words<S> {
        let per_distance = (cell.top * cell.inverse_exit).mul_add(self.depth[1], self.depth[0]);
        (cell.inverse_exit / per_distance.max(1e-6)).bitcast()
    }
}

impl<'a, S: Simd> CellOutput<'a, S, 2> for ColorsAndEdges<'a, S> {
    #[inline(always)]
    fn new(view: &'a View<'a>, packet: &Packet<S>) -> Self {
        Self {
            colors: CellColors::new(view, packet),
            depth: packet.depth,
        }
    }

    #[inline(always)]
    fn sky(&self) -> [u32; 2] {
        [self.colors.sky()[0], 0]
    }

    #[inline(always)]
    fn start_level(&mut self, track: &GroundTrack<S>) {
        self.colors.start_level(track);
    }

    #[inline(always)]
    fn record(&self, cell: Crossing<S>, horizon: &mut Horizon<S, 2>) {
        horizon.raise(cell.slope, [self.colors.color(cell), self.edge(cell)]);
    }

    #[inline(always)]
    fn record_rows(&self, rows: WholeRows<S>, wanted: u64, horizon: &mut Horizon<S, 2>) {
        horizon.raise_steps(wanted, (rows, *self));
    }
}

impl<S: Simd> Steps<S, 2> for (WholeRows<'_, S>, ColorsAndEdges<'_, S>) {
    #[inline(always)]
    fn slope(&self, windows: &Windows, step: usize) -> (Floats<S>, Words<S>) {
        (self.0, self.1.colors).slope(windows, step)
    }

    #[inline(always)]
    fn span(&self, windows: &Windows, step: usize, within: Words<S>) -> [Words<S>; 2] {
        let [color] = (self.0, self.1.colors).span(windows, step, within);
        [
            color,
            self.1.edge(Crossing {
                within,
                ..self.0.crossing(windows, step)
            }),
        ]
    }

    #[inline(always)]
    fn touch(&self, windows: &Windows, step: usize) {
        (self.0, self.1.colors).touch(windows, step);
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
            colors.prefetch(cell.index, LANES as i32 / 4);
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
            colors.prefetch(
                cell.index,
                LANES as i32 / 2 + PIXELS_PER_CACHE_LINE as i32 * self.0.lateral_sign,
            );
        }
        [self.1.color(cell)]
    }

    #[inline(always)]
    fn touch(&self, windows: &Windows, step: usize) {
        let index = at(&windows.indices, step);
        touch(self.0.samples.window(index));
        if let Some(colors) = self.1.by_cell() {
            touch(colors.window(index));
        }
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
            let across =
                across.floor().mul_add(-self.wraps, across).saturate() * self.texels_across;
            let row = (cell.row * self.texel_rows_per_row) as i32 as u32;
            gather(
                self.texels,
                across.to_int() * self.strides[1] + row.wrapping_mul(self.strides[0]),
            )
        };
        if self.view.plain {
            color
        } else {
            self.with_water_and_fog(color, cell)
        }
    }
}

impl<S: Simd> CellColors<'_, S> {
    /// Puts water over a colour, and how clear of fog it is into its alpha.
    #[inline(always)]
    fn with_water_and_fog(&self, mut color: Words<S>, cell: Crossing<S>) -> Words<S> {
        const DEEP_WATER: [f32; 3] = [24.0, 72.0, 118.0];
        let flooded = cell.top.simd_gt(cell.bed);
        if !self.has_own_water && flooded.any_true() {
            let depth = (cell.top - cell.bed).linear_step(
                -self.view.half_opaque_depth,
                self.view.half_opaque_depth * 2.0,
            );
            let [red, green, blue] = unpack_rgb(color);
            let water = [
                red.mix(DEEP_WATER[0], depth),
                green.mix(DEEP_WATER[1], depth),
                blue.mix(DEEP_WATER[2], depth),
            ];
            color = flooded.select(pack_rgb(water), color);
        }
        let range = self.ground_per_distance / cell.inverse_entry;
        let transmittance = air::transmittance(range * self.view.haze_density)
            * air::far_fade(range, self.view.far as f32);
        let alpha = transmittance
            .mul_add((255 - SKY_ALPHA) as f32, SKY_ALPHA as f32 + 0.5)
            .to_int()
            << 24;
        (color & !OPAQUE) | alpha
    }
}
