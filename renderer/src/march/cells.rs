//! The profile of flat-topped cells, each a wall and a top.

use skyridge_terrain::Edges;

use super::horizon::{Horizon, NO_NEARNESS, Progress};
use super::walk::{Lanes, NEAREST, Profile, Stretch, Track, at};
use crate::scene::strips::{StoredCells, Strips};
use crate::scene::texels::TexelMap;
use crate::shade::air;
use crate::simd::*;
use crate::view::View;

/// Cells wider than this many pixels are cut exactly where a line passes from one column to the next.
const EXACT_CELL: f32 = 24.0;
/// Where rows are closer than this many pixels, every other one stands for two.
const CLOSEST_ROWS: f32 = 3.2;
/// Where the eye's own cell begins, in rows: so near that even a ray straight down meets its top, not its wall.
const AT_THE_EYE: f32 = 1e-12;
/// The alpha of sky. A span's first word is never 0.
pub(crate) const LEAST_CLEARNESS: u32 = 1;

/// A line's way across one cell.
#[derive(Clone, Copy)]
pub(super) struct Crossing<S: Simd> {
    /// Above the eye, under any water.
    bed: Floats<S>,
    /// Above the eye.
    top: Floats<S>,
    inverse_entry: Floats<S>,
    /// The slope up to which the cell covers the picture.
    slope: Floats<S>,
    /// Where the window is stored, and each line's cell in it.
    index: u32,
    within: Words<S>,
    /// The middle of the way, in columns and rows of the plane.
    column: Floats<S>,
    row: f32,
}

/// Turns a crossing into one or two spans.
pub(super) trait Record<S: Simd, const N: usize>: Copy {
    /// Finishes the span of a whole row, once it is known to show.
    #[inline(always)]
    fn complete(&self, _slot: usize, _step: usize, _horizon: &mut Horizon<S, N>) {}
    fn record(&self, crossing: Crossing<S>, horizon: &mut Horizon<S, N>);
}

/// What is drawn of the cells.
pub(super) trait Paint<'a, S: Simd, const N: usize>: Record<S, N> {
    fn new(view: &'a View<'a>, lanes: &Lanes<S>) -> Self;
    fn sky(&self) -> [u32; N];
    fn start_level(&mut self, _track: &Track<S>) {}

    #[inline(always)]
    fn whole_rows(
        &self,
        lanes: &Lanes<S>,
        track: &Track<S>,
        stretch: Stretch,
        stride: usize,
        horizon: &mut Horizon<S, N>,
    ) {
        let progress = whole_rows(*self, lanes, track, stretch, stride, horizon.for_run());
        horizon.take_up(progress);
    }
}

pub(super) struct Cells<S: Simd, P> {
    simd: S,
    paint: P,
    focal: f32,
    /// Texels of the colour map per row of cells, unless the two grids are the same.
    texels_per_row: Option<f32>,
}

impl<S: Simd, P> Cells<S, P> {
    /// Texels of the colour map per row, if a row has several.
    fn fine_colors(&self, track: &Track<S>) -> Option<f32> {
        self.texels_per_row
            .filter(|&texels| track.level == 0 && texels > 1.0)
    }

    /// Crosses part of a row, in which a line passes into the next column at most once.
    #[inline(always)]
    fn cross_exactly<'a, const N: usize>(
        &self,
        lanes: &Lanes<S>,
        track: &Track<S>,
        horizon: &mut Horizon<S, N>,
        row: usize,
        places: [f32; 2],
        middle_row: f32,
    ) where
        P: Paint<'a, S, N>,
    {
        let [from, to] = places;
        let first = track.first_column(from, to);
        let (column, moved) = track.column(first);
        let start = track.eye_fraction - first.wrapping_add(moved) as f32;
        let border = track
            .drift
            .mul_add(from, start)
            .max(track.drift.mul_add(to, start))
            .floor();
        let passing = ((border - start) / track.drift).max(from).min(to);
        let passing = track
            .drift
            .abs()
            .simd_le(0.0)
            .select(splat(self.simd, to), passing);
        let ends = [splat(self.simd, from), passing, splat(self.simd, to)];
        for part in 0..2 {
            let (entry, exit) = (ends[part], ends[part + 1]);
            // A part of no length takes the other one's cell.
            let middle = exit.simd_gt(entry).select(entry + exit, ends[0] + ends[2]) * 0.5;
            let way = Way {
                samples: track.plane.samples.cells(),
                index: track.plane.samples.index(row, column),
                column,
                within: track.drift.mul_add(middle, start),
                row: middle_row,
                inverses: [
                    1.0 / (entry * track.row_length),
                    1.0 / (exit * track.row_length),
                ],
                edge: Some([from * track.row_length, to * track.row_length]),
            };
            horizon.make_room();
            self.paint.record(way.crossing(lanes), horizon);
        }
    }
}

struct Way<'a, S: Simd> {
    samples: StoredCells<'a, u16>,
    index: u32,
    column: i32,
    within: Floats<S>,
    row: f32,
    inverses: [Floats<S>; 2],
    /// The distances that it spans, if some line's land may begin or end there.
    edge: Option<[f32; 2]>,
}

impl<S: Simd> Way<'_, S> {
    #[inline(always)]
    fn crossing(self, lanes: &Lanes<S>) -> Crossing<S> {
        let ([mut entry, mut exit], mut within) = (self.inverses, self.within);
        if self.edge.is_some() {
            (entry, exit, within) = (
                lanes.onto_land(entry),
                lanes.onto_land(exit),
                within.max(0.0).min(7.5),
            );
        }
        let [sample, _] = window_pairs(self.samples.window(self.index), within.whole());
        let bed = sample.mul_add(lanes.scale, lanes.offset);
        let top = bed.max(lanes.water);
        let mut slope = (top * entry).max(top * exit);
        if let Some([from, to]) = self.edge {
            slope = lanes.only_land(slope, from, to);
        }
        Crossing {
            bed,
            top,
            inverse_entry: entry,
            slope,
            index: self.index,
            within: within.whole(),
            column: within + self.column as f32,
            row: self.row,
        }
    }
}

impl<'a, S: Simd, P: Paint<'a, S, N>, const N: usize> Profile<'a, S, N> for Cells<S, P> {
    const ROUNDING: f64 = 0.5;
    const SMALLEST_CELL: f64 = CLOSEST_ROWS as f64 / 2.0;
    const REACH: [f32; 2] = [1.0, 0.5];

    #[inline(always)]
    fn new(simd: S, view: &'a View<'a>, lanes: &Lanes<S>) -> Self {
        let (texels, cells) = (
            view.colors().grid().size,
            view.scene.ground.heights.rows(0).grid.size,
        );
        let texels_per_row =
            (texels != cells).then(|| texels[lanes.axis] as f32 / cells[lanes.axis] as f32);
        Self {
            simd,
            paint: P::new(view, lanes),
            focal: view.lens.focal as f32,
            texels_per_row,
        }
    }

    #[inline(always)]
    fn sky(&self) -> [Words<S>; N] {
        let mut sky = [Words::splat(self.simd, 0); N];
        for (lanes, word) in sky.iter_mut().zip(self.paint.sky()) {
            *lanes = Words::splat(self.simd, word);
        }
        sky
    }

    #[inline(always)]
    fn start_level(&mut self, track: &Track<S>) {
        self.paint.start_level(track);
    }

    #[inline(always)]
    fn careful_within(&self, track: &Track<S>) -> f32 {
        let widest_cell = if self.fine_colors(track).is_some() {
            2.0 * CLOSEST_ROWS
        } else {
            EXACT_CELL
        };
        (self.focal / widest_cell).max(32.0)
    }

    #[inline(always)]
    fn sample(
        &mut self,
        lanes: &Lanes<S>,
        track: &Track<S>,
        stretch: Stretch,
        horizon: &mut Horizon<S, N>,
    ) {
        let direction = track.direction as isize;
        if stretch.careful {
            for index in 0..stretch.count {
                let (row, place) = (
                    stretch
                        .first_row
                        .wrapping_add_signed(index as isize * direction),
                    stretch.first_place + index as f32,
                );
                let pixels_per_row = self.focal / stretch.distance.max(place - 0.5).max(NEAREST);
                let wanted = self.fine_colors(track).map_or(1.0, |texels| {
                    texels
                        .min(pixels_per_row / CLOSEST_ROWS)
                        .max(pixels_per_row / EXACT_CELL)
                });
                let divisions = (wanted.min(256.0).ceil() as u32).next_power_of_two();
                let step = 1.0 / divisions as f32;
                for division in 0..divisions {
                    let offset = division as f32 * step - 0.5;
                    let places = [(place + offset).max(AT_THE_EYE), place + offset + step];
                    if places[1] > places[0] {
                        let middle_row =
                            row as f32 + 0.5 + (offset + step / 2.0) * direction as f32;
                        self.cross_exactly(lanes, track, horizon, row, places, middle_row);
                    }
                }
            }
            return;
        }

        let stride = if self.focal < CLOSEST_ROWS * stretch.distance {
            2
        } else {
            1
        };
        self.paint
            .whole_rows(lanes, track, stretch, stride, horizon);
    }
}

/// Every other bit, packed together.
fn even_bits(bits: u64) -> u64 {
    let masks = [
        0x3333_3333_3333_3333,
        0x0F0F_0F0F_0F0F_0F0F,
        0x00FF_00FF_00FF_00FF,
        0x0000_FFFF_0000_FFFF,
        0xFFFF_FFFF,
    ];
    (0..)
        .zip(masks)
        .fold(bits & 0x5555_5555_5555_5555, |bits, (round, mask)| {
            (bits | bits >> (1 << round)) & mask
        })
}

/// Crosses every row of a stretch, or every other one.
#[inline(never)]
fn whole_rows<S: Simd, const N: usize>(
    record: impl Record<S, N>,
    lanes: &Lanes<S>,
    track: &Track<S>,
    stretch: Stretch,
    stride: usize,
    horizon: Horizon<S, N>,
) -> Progress<S> {
    let simd = track.drift.simd;
    outlined!(simd, {
        let (record, lanes, mut horizon) = (record, *lanes, horizon);
        let (samples, drift) = (track.plane.samples.cells(), track.drift);
        let first = stretch.first_row & (stride - 1);
        let wanted = if stride == 1 {
            stretch.showing
        } else {
            even_bits(stretch.showing >> first)
        };
        track.find_windows(stretch, wanted, first, stride, horizon.windows());
        let (first_slot, mut steps) = (horizon.queued(), [0_u8; 64]);
        for step in set_bits(wanted) {
            steps[(horizon.queued() - first_slot) % 64] = step as u8;
            let windows = horizon.windows();
            samples.expect(at(&windows.onward, step));
            let way = Way {
                samples,
                index: at(&windows.indices, step),
                column: at(&windows.columns, step) as i32,
                within: drift.mul_add(at(&windows.places, step), at(&windows.starts, step)),
                row: stretch.first_row as i32 as f32
                    + 0.5
                    + ((first + step * stride) as i32 * track.direction) as f32,
                inverses: [
                    splat(simd, at(&windows.inverses[0], step)),
                    splat(simd, at(&windows.inverses[1], step)),
                ],
                edge: None,
            };
            record.record(way.crossing(&lanes), &mut horizon);
        }
        for (slot, step) in (first_slot..horizon.queued()).zip(steps) {
            record.complete(slot, step.into(), &mut horizon);
        }
        horizon.progress()
    })
}

#[derive(Clone, Copy)]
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
}

impl<S: Simd> Record<S, 2> for CellNearness {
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
    fn whole_rows(
        &self,
        lanes: &Lanes<S>,
        track: &Track<S>,
        stretch: Stretch,
        stride: usize,
        horizon: &mut Horizon<S, 1>,
    ) {
        let progress = match self.by_cell {
            Some(colors) if self.view.plain => {
                whole_rows(colors, lanes, track, stretch, stride, horizon.for_run())
            }
            _ => whole_rows(*self, lanes, track, stretch, stride, horizon.for_run()),
        };
        horizon.take_up(progress);
    }
}

/// Colours just as they are stored. Only those that show are fetched.
impl<S: Simd> Record<S, 1> for StoredCells<'_, u32> {
    #[inline(always)]
    fn record(&self, cell: Crossing<S>, horizon: &mut Horizon<S, 1>) {
        horizon.raise(cell.slope, [cell.within]);
    }

    #[inline(always)]
    fn complete(&self, slot: usize, step: usize, horizon: &mut Horizon<S, 1>) {
        let (simd, windows) = (horizon.slope.simd, horizon.windows());
        self.expect(at(&windows.onward, step));
        let window = self.window(at(&windows.indices, step));
        let word = horizon.first_word(slot);
        *word = window_words(window, Words::load_array(simd, *word)).to_array();
    }
}

impl<S: Simd> Record<S, 1> for CellColors<'_, S> {
    #[inline(always)]
    fn complete(&self, _: usize, step: usize, horizon: &mut Horizon<S, 1>) {
        if let Some(colors) = self.by_cell {
            colors.expect(at(&horizon.windows().onward, step));
        }
    }

    #[inline(always)]
    fn record(&self, cell: Crossing<S>, horizon: &mut Horizon<S, 1>) {
        let mut color = if let Some(colors) = self.by_cell {
            window_words(colors.window(cell.index), cell.within)
        } else {
            let across = cell.column * self.maps_per_column;
            let across = across.floor().mul_add(-self.wraps, across).unit() * self.texels_across;
            let row = (cell.row * self.texel_rows_per_row) as i32 as u32;
            gather(
                self.texels,
                across.whole() * self.strides[1] + row.wrapping_mul(self.strides[0]),
            )
        };
        if !self.view.plain {
            color = self.weathered(color, cell);
        }
        horizon.raise(cell.slope, [color]);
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
