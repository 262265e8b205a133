//! From triangles to the planes of their edges and keys.
//!
//! Small triangles are set up sixteen at a time. Large ones, and those that reach behind the eye, take Olano and Greer's
//! homogeneous edge functions, which need no clipping. Every edge is moved out by a sliver of a pixel, so that rounding
//! leaves no cracks, even where a corner lies on another triangle's edge.

use glam::{DVec3, Vec3};

use super::target::{Projecting, Raster};
use crate::scene::models::shape::{Packet, triangle_of};
use crate::shade::viewport::transformed;
use crate::simd::*;

/// In pixels: how far edges are moved out, and the widest and tallest small triangle.
const SLIVER: f32 = 1.0 / 256.0;
const LARGE: [f32; 2] = [64.0, 1024.0];
/// A shadow map's keys are lowered by so many times their change from texel to texel, which counts up to a limit.
const SLOPE_BIAS: [f32; 2] = [1.5, 5.0];

/// For each corner of a packet's triangles: its column, its row and its key.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Projected(Packet);

/// A step fills [`PAIRS_AT_ONCE`](super::target::PAIRS_AT_ONCE) blocks. Most triangles need no more than two across and two down, and a packet takes
/// all of those in one loop, whose end is the processor's one wrong guess.
#[derive(Default)]
#[repr(C)]
pub(super) struct Steps {
    /// The target's first block for each triangle's first step, the one under it, and the same in the next column.
    pub firsts: [[u32; WIDE]; 4],
    /// A bit for each of those that is taken.
    pub few: u64,
    /// The triangles that need more.
    pub many: u32,
}

/// A lane for each triangle of a packet.
#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Setups {
    /// The three edges, the key, and how far that is within a limit: each with the factors of the columns and rows from the
    /// box's corner, and a constant.
    pub planes: [[[f32; WIDE]; 3]; 5],
    pub greatest_keys: [f32; WIDE],
    /// The first and the last column of blocks, and pair of rows.
    pub boxes: [[f32; WIDE]; 4],
    pub numbers: [u32; WIDE],
    pub steps: Steps,
    /// Those that may cover a pixel, and the large ones among them.
    pub lanes: u32,
    large: u32,
}

#[inline(always)]
fn places_of<S: Simd>(simd: S, projecting: &Projecting, packet: &Packet) -> [Triple<S>; 3] {
    each!(corner => transformed(projecting.matrix, projecting.shift, each!(c => Floats::load_array(simd, packet[corner][c]))))
}

impl Projected {
    /// The columns, the rows or the keys.
    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, part: usize) -> Triple<S> {
        each!(corner => Floats::load_array(simd, self.0[corner][part]))
    }
}

/// Twice the signed area.
#[inline(always)]
fn area_of<S: Simd>(x: Triple<S>, y: Triple<S>) -> Floats<S> {
    (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])
}

#[inline(always)]
fn range_of<S: Simd>([a, b, c]: Triple<S>) -> [Floats<S>; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}

impl<const PLANES: usize> Raster<'_, PLANES> {
    /// Sets up those packets that may cover a pixel, and gives a bit for each.
    #[inline(always)]
    pub fn set_up<S: Simd>(
        &self,
        simd: S,
        packets: &[usize],
        projected: &mut [Projected],
        setups: &mut [Setups],
    ) -> u64 {
        let (all, parallel) = (&self.shape.packets[..], self.viewport.parallel);
        let (own, centre, mut kept, mut large) = (*self.projecting, self.centre(), 0, 0);
        for (&index, projected) in packets.iter().zip(&mut *projected) {
            let places = places_of(simd, &own, &all[index]);
            let depths = each!(corner => places[corner][2]);
            let (scales, keys) = match parallel {
                Some(base) => (
                    [splat(simd, 1.0); 3],
                    each!(corner => base - depths[corner]),
                ),
                None => (
                    each!(corner => 1.0 / depths[corner]),
                    each!(corner => 1.0 / depths[corner]),
                ),
            };
            let _ = each!(corner => {
                let ([x, y, _], scale) = (places[corner], scales[corner]);
                let parts = [x.mul_add(scale, centre[0]), y.mul_add(scale, centre[1]), keys[corner]];
                projected.0[corner] = each!(part => parts[part].to_wide_array());
            });
        }
        let bounds = [self.target.columns, self.target.rows]
            .map(|[first, end]| [first as i32 as f32, end as i32 as f32 - 1.0]);
        let front = own.sight.map(|_| own.front);
        for (number, (projected, setups)) in projected
            .iter()
            .zip(&mut *setups)
            .enumerate()
            .take(packets.len())
        {
            cull(simd, projected, (bounds, front, parallel.is_some()), setups);
            kept |= u64::from(setups.lanes != 0) << number;
            large |= u64::from(setups.large != 0) << number;
        }
        let most_slope = (PLANES == 1).then_some(SLOPE_BIAS[1] / self.viewport.focal);
        for number in set_bits(kept) {
            let first = (2 + 2 * WIDE * packets[number]) as u32;
            set_up_small(
                simd,
                &projected[number],
                (first, own.front),
                (parallel.is_some(), most_slope),
                &mut setups[number],
            );
        }
        for number in set_bits(large) {
            let (index, setups) = (packets[number], &mut setups[number]);
            // As the small ones were placed, or rounding would leave cracks between the two.
            let places = places_of(simd, &own, &all[index]);
            let places = each!(corner => each!(c => places[corner][c].to_wide_array()));
            for lane in set_bits(setups.large.into()) {
                let shows = self.set_up_large(triangle_of(&places, lane), (index, lane), setups);
                setups.lanes = setups.lanes & !(1 << lane) | u32::from(shows) << lane;
            }
        }
        kept
    }

    #[inline(never)]
    fn set_up_large(
        &self,
        places: [Vec3; 3],
        (index, lane): (usize, usize),
        setups: &mut Setups,
    ) -> bool {
        let (parallel, projecting) = (self.viewport.parallel, self.projecting);
        let corners = places.map(|place| {
            let depth = parallel.map_or(f64::from(place.z), |_| 1.0);
            (place.truncate().as_dvec2() + self.centre().as_dvec2() * depth).extend(depth)
        });
        let edges = each!(own => corners[(own + 1) % 3].cross(corners[(own + 2) % 3]));
        let volume = edges[0].dot(corners[0]);
        let is_behind = volume * f64::from(projecting.front) < 0.0;
        if !volume.is_normal() || is_behind && projecting.sight.is_some() {
            return false;
        }
        let edges = edges.map(|edge| edge / volume);
        let mut key: DVec3 = (0..3)
            .map(|own| edges[own] * parallel.map_or(1.0, |base| (base - places[own].z).into()))
            .sum();
        if PLANES == 1 {
            key.z -= f64::from(SLOPE_BIAS[0])
                * (key.x.abs() + key.y.abs()).min((SLOPE_BIAS[1] / self.viewport.focal).into());
        }
        let edges = edges
            .map(|edge| edge.with_z(edge.z + (edge.x.abs() + edge.y.abs()) * f64::from(SLIVER)));
        let mut ends = [self.target.columns, self.target.rows]
            .map(|[first, end]| [first as f64, end as f64 - 1.0]);
        let is_ahead = corners.iter().all(|corner| corner.z > 0.0);
        for axis in [1, 0] {
            if is_ahead {
                let along = corners.map(|corner| corner[axis] / corner.z);
                ends[axis][0] = ends[axis][0]
                    .max((along[0].min(along[1]).min(along[2]) - f64::from(SLIVER)).ceil());
                ends[axis][1] = ends[axis][1]
                    .min((along[0].max(along[1]).max(along[2]) + f64::from(SLIVER)).floor());
            }
            for edge in edges {
                let most = edge.z
                    + (edge[1 - axis] * ends[1 - axis][0]).max(edge[1 - axis] * ends[1 - axis][1]);
                match -most / edge[axis] {
                    zero if edge[axis] > 0.0 => ends[axis][0] = ends[axis][0].max(zero.ceil()),
                    zero if edge[axis] < 0.0 => ends[axis][1] = ends[axis][1].min(zero.floor()),
                    _ => {}
                }
            }
            if ends[axis][0] > ends[axis][1] {
                return false;
            }
        }
        let bounds = [
            ends[0][0] as u32 / LANES as u32,
            ends[0][1] as u32 / LANES as u32,
            ends[1][0] as u32 / 2,
            ends[1][1] as u32 / 2,
        ];
        let corner = DVec3::new(
            f64::from(bounds[0] * LANES as u32),
            f64::from(2 * bounds[2]),
            1.0,
        );
        for (number, plane) in edges.into_iter().chain([key]).enumerate() {
            let plane = plane.with_z(plane.dot(corner)).as_vec3();
            if !plane.is_finite() {
                return false;
            }
            (0..3).for_each(|part| setups.planes[number][part][lane] = plane[part]);
            setups.boxes[number][lane] = bounds[number] as f32;
        }
        if !is_ahead {
            setups.greatest_keys[lane] = f32::MAX;
        }
        setups.numbers[lane] = (2 + 2 * (WIDE * index + lane)) as u32 + u32::from(is_behind);
        true
    }
}

/// Finds the triangles' boxes within the first and last column and row, and which of them may cover a pixel.
#[inline(always)]
fn cull<S: Simd>(
    simd: S,
    projected: &Projected,
    (bounds, front, is_parallel): ([[f32; 2]; 2], Option<f32>, bool),
    setups: &mut Setups,
) {
    let (x, y) = (projected.get(simd, 0), projected.get(simd, 1));
    let area = area_of(x, y);
    let mut shows = match front {
        Some(front) => area * front,
        None => area.abs(),
    }
    .simd_gt(1e-6);
    let mut excess = [area; 2];
    for (axis, (along, per_pixel)) in [(x, 1.0 / LANES as f32), (y, 0.5)].into_iter().enumerate() {
        let [least, most] = range_of(along);
        let first = (least + (1.0 - SLIVER)).floor().max(bounds[axis][0]);
        let last = (most + SLIVER).min(bounds[axis][1]);
        shows = shows & first.simd_le(last);
        excess[axis] = most - least - LARGE[axis];
        setups.boxes[2 * axis] = (first * per_pixel).floor().to_wide_array();
        setups.boxes[2 * axis + 1] = (last * per_pixel).floor().to_wide_array();
    }
    let (shows, large) = (shows.bits(), excess[0].max(excess[1]).simd_gt(0.0).bits());
    let [least, greatest] = range_of(projected.get(simd, 2));
    setups.greatest_keys = greatest.to_wide_array();
    let (ahead, near) = match is_parallel {
        true => (u32::MAX, 0),
        false => (
            (least.simd_gt(0.0) & greatest.simd_lt(1e20)).bits(),
            greatest.simd_gt(0.0).bits(),
        ),
    };
    (setups.lanes, setups.large) = (
        shows & ahead | near & !ahead,
        shows & large & ahead | near & !ahead,
    );
}

/// `first` is the number of the first triangle's front. Keys are lowered if a `most_slope` counts for that.
#[inline(always)]
fn set_up_small<S: Simd>(
    simd: S,
    projected: &Projected,
    (first, front): (u32, f32),
    (is_parallel, most_slope): (bool, Option<f32>),
    setups: &mut Setups,
) {
    let [x, y, keys] = each!(part => projected.get(simd, part));
    let corner = [
        Floats::load_array(simd, setups.boxes[0]) * LANES as f32,
        Floats::load_array(simd, setups.boxes[2]) * 2.0,
    ];
    let area = area_of(x, y);
    let per_area = 1.0 / area;
    // Each is the area that a pixel makes with two corners.
    let edges = each!(own => {
        let (from, to) = ((own + 1) % 3, (own + 2) % 3);
        let (per_column, per_row) = (y[from] - y[to], x[to] - x[from]);
        [per_column, per_row, per_column.mul_add(corner[0] - x[from], per_row * (corner[1] - y[from]))]
    });
    let changes = [
        (keys[1] - keys[0]) * per_area,
        (keys[2] - keys[0]) * per_area,
    ];
    let mut key = each!(part => edges[1][part].mul_add(changes[0], edges[2][part] * changes[1]));
    key[2] = key[2] + keys[0];
    if let Some(most_slope) = most_slope {
        key[2] = (key[0].abs() + key[1].abs())
            .min(most_slope)
            .mul_add(-SLOPE_BIAS[0], key[2]);
    }
    let sliver = splat(simd, SLIVER).with_sign_of(area);
    let _ = each!(own => {
        let [per_column, per_row, constant] = edges[own];
        let edge = [per_column, per_row, (per_column.abs() + per_row.abs()).mul_add(sliver, constant)];
        let scale = if is_parallel { per_area } else { per_area * keys[own] };
        setups.planes[own] = each!(part => (edge[part] * scale).to_wide_array());
    });
    setups.planes[3] = each!(part => key[part].to_wide_array());
    let is_behind = (area * front).bitcast::<u32>() >> 31;
    setups.numbers = ((lane_words(simd) << 1) + is_behind + first).to_wide_array();
}
