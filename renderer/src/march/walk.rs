//! Carries eight lines over the land together.
//!
//! They step from one row of cells to the next, along the axis that they mostly follow. So their
//! samples are fixed to the land and do not swim as the eye moves, and all eight lie within one
//! short load. The level of detail rises before they drift further apart than that.

use glam::DVec2;
use skyridge_terrain::Edges;

use super::band::{Bands, Subdivision};
use super::fan::Line;
use super::horizon::{Horizon, PacketSpans, Queue};
use super::track::{GroundTrack, Packet, Segment};
use crate::simd::*;
use crate::view::View;

/// Columns from the first line to the last, at most: a window of eight, less what interpolating reads.
const WIDEST_SPREAD: f64 = 5.9;

/// Even in a frame of one pixel, a level lasts some rows.
const SHORTEST_FOCAL: f64 = 8.0;
/// Where a line starts, in rows. At 0 its slope would be infinite.
pub(super) const NEAREST: f32 = 1.0 / 1024.0;

/// Turns the rows that may be visible into spans.
pub(super) trait Surface<'a, S: Simd, const N: usize> {
    /// Added to a column before it is rounded down to the sample that a window starts with.
    const ROUNDING: f64;
    /// A level gives way to the next when its cells are this many pixels wide.
    const SMALLEST_CELL: f64;
    /// How many rows before and after its own a sample stands for.
    const REACH: [f32; 2];

    fn new(simd: S, view: &'a View<'a>, packet: &Packet<S>) -> Self;
    fn sky(&self) -> [Words<S>; N];
    fn start_level(&mut self, track: &GroundTrack<S>);
    /// Within so many rows of the eye, segments are [`Segment::subdivided`].
    fn subdivide_within(&self, track: &GroundTrack<S>) -> f32;
    fn sample(
        &mut self,
        packet: &Packet<S>,
        track: &GroundTrack<S>,
        segment: Segment,
        horizon: &mut Horizon<S, N>,
    );
}

/// Marches up to eight lines, and tells the pixel row from which they all show sky.
#[inline(always)]
pub(super) fn march_packet<'a, S: Simd, P: Surface<'a, S, N>, const N: usize>(
    simd: S,
    view: &'a View<'a>,
    lines: &[Line],
    spans: PacketSpans<N>,
    queue: &mut Queue,
) -> usize {
    let per_cell = view.levels()[0].cell_size.recip();
    let heading = |line: &Line| {
        let cells = line.ground_direction * per_cell;
        let axis = usize::from(cells.y.abs() > cells.x.abs());
        (axis, cells[axis].signum())
    };
    // Lines on both sides of a diagonal go in separate turns.
    let (mut waiting, mut land_rows) = ((1_u32 << lines.len()) - 1, 0);
    while waiting != 0 {
        let leader = lines[waiting.trailing_zeros() as usize];
        let (axis, sign) = heading(&leader);
        let (mut group, mut in_group) = ([leader; LANES], 0);
        for (lane, line) in lines
            .iter()
            .enumerate()
            .filter(|(_, line)| heading(line) == (axis, sign))
        {
            group[lane] = *line;
            in_group |= 1 << lane;
        }
        waiting &= !in_group;
        let active = Mask::from_bitmask(simd, in_group);
        let mut horizon = Horizon::new(simd, spans, queue, &group, active, axis, sign);
        let setup = PacketSetup::new(view, &group, axis, sign);
        let packet = setup.packet(simd, view);
        let mut surface = P::new(simd, view, &packet);

        // From outside a clipped map, there is sky below the foot of its side, which is at its lowest sample.
        let outside =
            packet.entry.simd_gt(setup.nearest as f32) & packet.entry.simd_lt(packet.exit);
        let foot =
            f32::from(*view.scene.ground.map.sample_range().start()) * packet.scale + packet.offset;
        horizon.raise(
            outside.select(
                packet.inverse_entry * foot - packet.bend * packet.entry,
                horizon.slope,
            ),
            surface.sky(),
        );
        walk(simd, view, &setup, &packet, &mut surface, &mut horizon);
        land_rows = land_rows.max(horizon.finish(surface.sky(), active));
    }
    land_rows
}

/// The lines' way over the ground, in double precision.
struct PacketSetup {
    axis: usize,
    sign: f64,
    nearest: f64,
    /// Sideways per unit of distance.
    drift: [f64; LANES],
    /// Where each line's land begins and ends.
    land: [(f64, f64); LANES],
}

impl PacketSetup {
    fn new(view: &View, lines: &[Line; LANES], axis: usize, sign: f64) -> Self {
        let map = &view.scene.ground.map;
        let nearest = f64::from(NEAREST) * f64::from(map.cell_size()[axis]);
        let steps = lines.map(|line| line.ground_direction / line.ground_direction[axis].abs());
        let far = view.windows.map_or(view.far, |windows| windows.far);
        let land = steps.map(|step| {
            let (mut entry, mut exit) = (nearest, far / step.length());
            if map.edges() == Edges::Clip {
                let step = DVec2::select(step.cmpeq(DVec2::ZERO), DVec2::splat(1e-30), step);
                let near = -view.eye.truncate() / step;
                let far = (map.extent().as_dvec2() - view.eye.truncate()) / step;
                (entry, exit) = (
                    entry.max(near.min(far).max_element()),
                    exit.min(near.max(far).min_element()),
                );
            }
            if entry < exit {
                (entry, exit)
            } else {
                (f64::from(f32::MAX), nearest / 2.0)
            }
        });
        Self {
            axis,
            sign,
            nearest,
            drift: steps.map(|step| step[1 - axis]),
            land,
        }
    }

    #[inline(always)]
    fn packet<S: Simd>(&self, simd: S, view: &View) -> Packet<S> {
        let map = &view.scene.ground.map;
        let drift = Floats::load_array(simd, self.drift.map(|drift| drift as f32));
        let entry = Floats::load_array(simd, self.land.map(|land| land.0 as f32));
        let exit = Floats::load_array(simd, self.land.map(|land| land.1 as f32));
        let (has_land, forward) = (entry.simd_lt(exit), view.projection.forward.as_vec3());
        Packet {
            axis: self.axis,
            depth: [
                drift.mul_add(
                    forward[1 - self.axis],
                    forward[self.axis] * self.sign as f32,
                ),
                splat(simd, forward.z),
            ],
            ground_per_distance: drift.mul_add(drift, 1.0).sqrt(),
            entry,
            exit: has_land.select(exit, splat(simd, f32::MIN)),
            inverse_entry: entry
                .simd_gt(self.nearest as f32)
                .select(1.0 / entry, splat(simd, 1e20)),
            inverse_exit: has_land.select(1.0 / exit, splat(simd, 0.0)),
            scale: map.scale(),
            offset: (f64::from(map.offset()) - view.eye.z) as f32,
            bend: drift.mul_add(drift, 1.0) * view.curvature,
            curvature: if view.curvature > 0.0 {
                drift.mul_add(drift, 1.0).reduce_min() * view.curvature
            } else {
                0.0
            },
            water: view
                .flood()
                .map_or(f32::MIN, |level| (f64::from(level) - view.eye.z) as f32),
        }
    }
}

fn extremes(values: [f64; LANES]) -> (f64, f64) {
    values
        .iter()
        .fold((f64::MAX, f64::MIN), |(least, most), &value| {
            (least.min(value), most.max(value))
        })
}

#[inline(always)]
fn walk<'a, S: Simd, P: Surface<'a, S, N>, const N: usize>(
    simd: S,
    view: &'a View<'a>,
    setup: &PacketSetup,
    packet: &Packet<S>,
    surface: &mut P,
    horizon: &mut Horizon<S, N>,
) {
    let (ground, axis) = (&view.scene.ground, setup.axis);
    let (summit, summit_height) = match view.windows {
        Some(windows) => (
            u16::MAX,
            (f64::from(windows.summit) + 1.0 - view.eye.z) as f32,
        ),
        None => {
            let summit = *ground.map.sample_range().end();
            (summit, f32::from(summit) * packet.scale + packet.offset)
        }
    };
    // Made-up heights stand a little above the data's.
    let crags = view.close_levels().last().map_or(0.0, |level| {
        level.0.cell_size.max_element() as f32 * (1.0 + view.scene.detail())
    });
    let summit_height = (summit_height + crags).max(packet.water);
    let above_summit = f64::from(-summit_height).max(0.0);
    let (least_drift, most_drift) = extremes(setup.drift);
    let (first_entry, last_entry) = extremes(setup.land.map(|land| land.0));
    let (first_exit, last_exit) = extremes(setup.land.map(|land| land.1));
    let ground_per_distance = (least_drift * least_drift + 1.0).sqrt();
    let [before, after] = P::REACH;
    // Where a summit below the eye stands highest. A flat cell sinks a little less than its middle.
    let least_curvature = packet.curvature * 0.9;
    let horizon_at = (summit_height.abs() / least_curvature).sqrt().min(f32::MAX);

    // The distance up to which the lines are done.
    let (mut done, mut continues) = (first_entry, false);
    let mut started = false;
    let (data, mut packet) = (*packet, *packet);
    let close = view
        .close_levels()
        .map(|(level, window)| (0, level, Some(window)));
    let levels = view
        .levels()
        .iter()
        .enumerate()
        .map(|(number, level)| (number, level, None));
    for (number, level, close) in close.chain(levels) {
        let (row_length, column_width) = (level.cell_size[axis], level.cell_size[1 - axis]);
        let max_range = level.cell_size.min_element() * view.projection.focal.max(SHORTEST_FOCAL)
            / P::SMALLEST_CELL;
        let mut max_distance = (max_range * max_range - above_summit * above_summit)
            .max(0.0)
            .sqrt()
            / ground_per_distance;
        (packet.scale, packet.offset) = (data.scale, data.offset);
        if let Some(window) = close {
            let reach = view.close_cells(view.detail_bias) * level.cell_size.min_element();
            max_distance = reach.min(window.reach) / ground_per_distance;
            (packet.scale, packet.offset) = (window.scale, (window.offset - view.eye.z) as f32);
        } else if let Some(windows) = view.windows {
            let window = windows.windows[number];
            max_distance = if window.reach < windows.far {
                window.reach / ground_per_distance
            } else {
                f64::MAX
            };
            (packet.scale, packet.offset) = (window.scale, (window.offset - view.eye.z) as f32);
        }
        let packet = &packet;
        let level_end = max_distance.min(WIDEST_SPREAD * column_width / (most_drift - least_drift));
        if done >= last_exit {
            return;
        }
        if level_end <= done {
            continue;
        }

        let plane = &level.planes[axis];
        let eye_column = view.eye[1 - axis] / column_width - 0.5 + P::ROUNDING;
        let to_columns = row_length / column_width;
        let track = GroundTrack {
            level: number,
            plane,
            row_length: row_length as f32,
            direction: setup.sign as i32,
            drift: Floats::load_array(simd, setup.drift.map(|drift| (drift * to_columns) as f32)),
            least_drift: (least_drift * to_columns) as f32,
            most_drift: (most_drift * to_columns) as f32,
            eye_fraction: (eye_column - eye_column.floor()) as f32,
            eye_column: eye_column.floor() as i32,
            width: plane.grid.size.x as f32,
            reach: after,
            per_width: 1.0 / plane.grid.size.x as f32,
            wrap_offset: if plane.grid.edges == Edges::Wrap {
                -(plane.grid.size.x as f32)
            } else {
                0.0
            },
            lateral_sign: if setup.drift[LANES - 1] < setup.drift[0] {
                -1
            } else {
                1
            },
        };
        surface.start_level(&track);

        let eye_step = setup.sign * (view.eye[axis] / row_length - 0.5);
        let step_at = |distance: f64| (eye_step + distance / row_length).floor() as i64;
        let from_outside = !started && done > setup.nearest;
        started = true;
        let mut bands = Bands {
            step: step_at(done - f64::from(after) * row_length) + i64::from(!from_outside),
            last_step: step_at(level_end).min(step_at(last_exit + f64::from(before) * row_length)),
            eye_step,
            reach: P::REACH,
            summit: close.map_or(summit, |_| u16::MAX).into(),
        };
        let subdivision = Subdivision {
            within: surface.subdivide_within(&track),
            inside_map: [last_entry, first_exit].map(|distance| (distance / row_length) as f32),
        };

        let mut coming = bands.next(&track);
        while let Some(band) = coming {
            // The lowest horizon of the lines that can still show something.
            let near = (band.rows_from_eye - before) * track.row_length;
            let open = horizon.slope.simd_lt(horizon.top) & packet.exit.simd_gt(near);
            let lowest = open
                .select(horizon.slope, splat(simd, f32::MAX))
                .reduce_min();
            let steepest_at = if summit_height > 0.0 {
                near.max(0.0)
            } else {
                horizon_at.max(near).min(last_exit as f32)
            };
            if summit_height <= (lowest + least_curvature * steepest_at) * steepest_at
                || lowest == f32::MAX
            {
                return;
            }
            horizon.prefetch_row();
            let mut visible = band.visible(packet, &track, &subdivision, lowest, continues);
            // The next band's maxima come from memory while this one is sampled.
            coming = bands.next(&track);
            for segment in &mut visible {
                surface.sample(packet, &track, segment, horizon);
            }
            continues = visible.reached_the_end();
        }
        done = done.max(
            ((bands.step - 1) as f64 - eye_step + f64::from(after)) * f64::from(track.row_length),
        );
    }
}
