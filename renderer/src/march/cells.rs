//! The surface of flat-topped cells, each a wall and a top.

use super::horizon::{Horizon, HorizonState};
use super::track::{GroundTrack, Packet, Segment, Windows, at};
use super::walk::{NEAREST, Surface};
use crate::scene::strips::{NEXT_STRIP, StoredCells};
use crate::simd::*;
use crate::view::View;

/// Cells wider than this many pixels are cut exactly where a line passes from one column to the next.
const EXACT_CELL: f32 = 24.0;
/// Where rows are closer than this many pixels, every other one stands for two.
const CLOSEST_ROWS: f32 = 3.2;
/// Where the eye's own cell begins, in rows: so near that even a ray straight down meets its top, not its wall.
const AT_THE_EYE: f32 = 1e-12;

/// A line's way across one cell.
#[derive(Clone, Copy)]
pub(super) struct Crossing<S: Simd> {
    /// Above the eye, under any water.
    pub bed: Floats<S>,
    /// Above the eye.
    pub top: Floats<S>,
    pub inverse_entry: Floats<S>,
    pub inverse_exit: Floats<S>,
    /// The slope up to which the cell covers the picture.
    pub slope: Floats<S>,
    /// Where the window is stored, and each line's cell in it.
    pub index: u32,
    pub within: Words<S>,
    /// The middle of the way, in columns and rows of the plane.
    pub column: Floats<S>,
    pub row: f32,
}

/// What is drawn of the cells.
pub(super) trait CellOutput<'a, S: Simd, const N: usize> {
    fn new(view: &'a View<'a>, packet: &Packet<S>) -> Self;
    fn sky(&self) -> [u32; N];
    fn start_level(&mut self, _track: &GroundTrack<S>) {}
    /// Turns a crossing into one or two spans.
    fn record(&self, crossing: Crossing<S>, horizon: &mut Horizon<S, N>);
    fn record_rows(&self, rows: WholeRows<S>, wanted: u64, horizon: &mut Horizon<S, N>);
}

pub(super) struct Cells<S: Simd, P> {
    simd: S,
    output: P,
    focal: f32,
    /// Texels of the colour map per row of cells, unless the two grids are the same.
    texels_per_row: Option<f32>,
}

impl<S: Simd, P> Cells<S, P> {
    /// Texels of the colour map per row, if a row has several.
    fn fine_colors(&self, track: &GroundTrack<S>) -> Option<f32> {
        self.texels_per_row
            .filter(|&texels| track.level == 0 && texels > 1.0)
    }

    /// Crosses part of a row, in which a line passes into the next column at most once.
    #[inline(always)]
    fn cross_exactly<'a, const N: usize>(
        &self,
        packet: &Packet<S>,
        track: &GroundTrack<S>,
        horizon: &mut Horizon<S, N>,
        row: usize,
        rows_from_eye: [f32; 2],
        middle_row: f32,
    ) where
        P: CellOutput<'a, S, N>,
    {
        horizon.prefetch_row();
        let [from, to] = rows_from_eye;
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
            let path = CellPath {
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
            self.output.record(path.crossing(packet), horizon);
        }
    }
}

struct CellPath<'a, S: Simd> {
    samples: StoredCells<'a, u16>,
    index: u32,
    column: i32,
    within: Floats<S>,
    row: f32,
    inverses: [Floats<S>; 2],
    /// The distances that it spans, if some line's land may begin or end there.
    edge: Option<[f32; 2]>,
}

impl<S: Simd> CellPath<'_, S> {
    #[inline(always)]
    fn crossing(self, packet: &Packet<S>) -> Crossing<S> {
        let ([mut entry, mut exit], mut within) = (self.inverses, self.within);
        if self.edge.is_some() {
            (entry, exit, within) = (
                packet.onto_land(entry),
                packet.onto_land(exit),
                within.max(0.0).min(7.5),
            );
        }
        let samples = window_shorts(self.samples.window(self.index), within.to_int());
        let mut bed = samples.mul_add(packet.scale, packet.offset);
        let mut top = bed.max(packet.water);
        if packet.curvature > 0.0 {
            let drop = packet.bend / (entry * exit);
            (bed, top) = (bed - drop, top - drop);
        }
        let mut slope = (top * entry).max(top * exit);
        if let Some([from, to]) = self.edge {
            slope = packet.only_land(slope, from, to);
        }
        Crossing {
            bed,
            top,
            inverse_entry: entry,
            inverse_exit: exit,
            slope,
            index: self.index,
            within: within.to_int(),
            column: within + self.column as f32,
            row: self.row,
        }
    }
}

impl<'a, S: Simd, P: CellOutput<'a, S, N>, const N: usize> Surface<'a, S, N> for Cells<S, P> {
    const ROUNDING: f64 = 0.5;
    const SMALLEST_CELL: f64 = CLOSEST_ROWS as f64 / 2.0;
    const REACH: [f32; 2] = [1.0, 0.5];

    #[inline(always)]
    fn new(simd: S, view: &'a View<'a>, packet: &Packet<S>) -> Self {
        let texels = view.colors().grid().size;
        let cells = view.scene.ground.heights.rows(0).grid.size;
        let texels_per_row =
            (texels != cells).then(|| texels[packet.axis] as f32 / cells[packet.axis] as f32);
        Self {
            simd,
            output: P::new(view, packet),
            focal: view.projection.focal as f32,
            texels_per_row,
        }
    }

    #[inline(always)]
    fn sky(&self) -> [Words<S>; N] {
        let mut sky = [Words::splat(self.simd, 0); N];
        for (packet, word) in sky.iter_mut().zip(self.output.sky()) {
            *packet = Words::splat(self.simd, word);
        }
        sky
    }

    #[inline(always)]
    fn start_level(&mut self, track: &GroundTrack<S>) {
        self.output.start_level(track);
    }

    #[inline(always)]
    fn subdivide_within(&self, track: &GroundTrack<S>) -> f32 {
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
        packet: &Packet<S>,
        track: &GroundTrack<S>,
        segment: Segment,
        horizon: &mut Horizon<S, N>,
    ) {
        let direction = track.direction as isize;
        if segment.subdivided {
            for index in 0..segment.count {
                let row = segment
                    .first_row
                    .wrapping_add_signed(index as isize * direction);
                let rows_from_eye = segment.first_rows_from_eye + index as f32;
                let pixels_per_row =
                    self.focal / segment.distance.max(rows_from_eye - 0.5).max(NEAREST);
                let wanted = self.fine_colors(track).map_or(1.0, |texels| {
                    texels
                        .min(pixels_per_row / CLOSEST_ROWS)
                        .max(pixels_per_row / EXACT_CELL)
                });
                let divisions = (wanted.min(256.0).ceil() as u32).next_power_of_two();
                let step = 1.0 / divisions as f32;
                for division in 0..divisions {
                    let offset = division as f32 * step - 0.5;
                    let rows_from_eye = [
                        (rows_from_eye + offset).max(AT_THE_EYE),
                        rows_from_eye + offset + step,
                    ];
                    if rows_from_eye[1] > rows_from_eye[0] {
                        let middle_row =
                            row as f32 + 0.5 + (offset + step / 2.0) * direction as f32;
                        self.cross_exactly(packet, track, horizon, row, rows_from_eye, middle_row);
                    }
                }
            }
            return;
        }

        let stride = if self.focal < CLOSEST_ROWS * segment.distance {
            2
        } else {
            1
        };
        let state = whole_rows(
            &self.output,
            packet,
            track,
            segment,
            stride,
            horizon.reborrow(),
        );
        horizon.restore(state);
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

/// Every row of a segment, or every other one, as steps.
#[derive(Clone, Copy)]
pub(super) struct WholeRows<'a, S: Simd> {
    packet: Packet<S>,
    pub samples: StoredCells<'a, u16>,
    drift: Floats<S>,
    /// As [`GroundTrack::lateral_sign`].
    pub lateral_sign: i32,
    /// The middle of the first step's row, and rows per step.
    first_row: f32,
    rows_per_step: f32,
}

impl<S: Simd> WholeRows<'_, S> {
    #[inline(always)]
    pub fn crossing(&self, windows: &Windows, step: usize) -> Crossing<S> {
        let simd = self.drift.simd;
        let path = CellPath {
            samples: self.samples,
            index: at(&windows.indices, step),
            column: at(&windows.columns, step) as i32,
            within: self
                .drift
                .mul_add(at(&windows.rows_from_eye, step), at(&windows.starts, step)),
            row: self.first_row + self.rows_per_step * step as i32 as f32,
            inverses: [
                splat(simd, at(&windows.inverses[0], step)),
                splat(simd, at(&windows.inverses[1], step)),
            ],
            edge: None,
        };
        path.crossing(&self.packet)
    }

    /// A step's crossing. Later lines will need the samples beside it, so they are prefetched now.
    #[inline(always)]
    pub fn first_crossing(&self, windows: &Windows, step: usize) -> Crossing<S> {
        let cell = self.crossing(windows, step);
        self.samples
            .prefetch(cell.index, self.lateral_sign * NEXT_STRIP);
        cell
    }
}

#[inline(never)]
fn whole_rows<'a, S: Simd, const N: usize>(
    output: &impl CellOutput<'a, S, N>,
    packet: &Packet<S>,
    track: &GroundTrack<S>,
    segment: Segment,
    stride: usize,
    horizon: Horizon<S, N>,
) -> HorizonState<S> {
    outlined!(track.drift.simd, {
        let (mut horizon, first) = (horizon, segment.first_row & (stride - 1));
        let wanted = if stride == 1 {
            segment.visible
        } else {
            even_bits(segment.visible >> first)
        };
        track.find_windows(segment, wanted, first, stride, horizon.windows());
        let rows = WholeRows {
            packet: *packet,
            samples: track.plane.samples.cells(),
            drift: track.drift,
            lateral_sign: track.lateral_sign,
            first_row: (segment.first_row as i32 + first as i32 * track.direction) as f32 + 0.5,
            rows_per_step: (stride as i32 * track.direction) as f32,
        };
        output.record_rows(rows, wanted, &mut horizon);
        horizon.state()
    })
}
