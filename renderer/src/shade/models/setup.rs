//! From triangles to the planes of their edges and keys, sixteen at a time.
//!
//! Every edge is moved out by a sliver of a pixel, so that rounding leaves no cracks, even where a corner lies on another
//! triangle's edge.

use glam::Vec3;

use super::setups::{BATCH, CLASSES, SLIVER, SLOPE_BIAS, Setups};
use super::target::{Projecting, Raster};
use crate::scene::models::shape::{Packet, triangle_of};
use crate::shade::viewport::transformed;
use crate::simd::*;

/// In pixels: a triangle that is wider or taller is [large](super::setup_large).
const LARGE: [f32; 2] = [64.0, 1024.0];

/// For each corner of a packet's triangles: its column, its row and its key.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Projected(Packet);

impl Projected {
    /// The columns, the rows or the keys.
    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, part: usize) -> Triple<S> {
        each!(corner => Floats::load_array(simd, self.0[corner][part]))
    }
}

#[inline(always)]
fn places_of<S: Simd>(simd: S, projecting: &Projecting, packet: &Packet) -> [Triple<S>; 3] {
    each!(corner => transformed(projecting.matrix, projecting.shift, each!(c => Floats::load_array(simd, packet[corner][c]))))
}

/// Twice the signed area.
#[inline(always)]
fn area_of<S: Simd>(x: Triple<S>, y: Triple<S>) -> Floats<S> {
    (y[2] - y[0]) * (x[1] - x[0]) - (x[0] - x[2]) * (y[0] - y[1])
}

#[inline(always)]
fn range_of<S: Simd>([a, b, c]: Triple<S>) -> [Floats<S>; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}

impl<const PLANES: usize> Raster<'_, PLANES> {
    #[inline(always)]
    pub fn set_up<S: Simd>(
        &self,
        simd: S,
        packets: &[usize],
        projected: &mut [Projected; BATCH],
        setups: &mut Setups,
    ) {
        self.project(simd, packets, projected);
        let large = self.set_up_small(simd, packets, projected, setups);
        for (number, (&index, large)) in packets
            .iter()
            .zip(large)
            .enumerate()
            .filter(|packet| packet.1.1 != 0)
        {
            // As the small ones were placed, or rounding would leave cracks between the two.
            let places = places_of(simd, self.projecting, &self.shape.packets[index]);
            let places = each!(corner => each!(c => places[corner][c].to_wide_array()));
            for lane in set_bits(large.into()) {
                let shows = self.set_up_large(
                    triangle_of(&places, lane),
                    WIDE * index + lane,
                    (setups, WIDE * number + lane),
                );
                setups.lanes[number] |= u16::from(shows) << lane;
            }
        }
    }

    #[inline(always)]
    fn project<S: Simd>(&self, simd: S, packets: &[usize], projected: &mut [Projected; BATCH]) {
        let (all, parallel) = (&self.shape.packets[..], self.viewport.parallel);
        let (own, centre) = (*self.projecting, self.centre());
        if let Some(base) = parallel {
            for (&index, projected) in packets.iter().zip(projected) {
                let places = places_of(simd, &own, &all[index]);
                let _ = each!(corner => {
                    let [x, y, depth] = places[corner];
                    let parts = [x + centre[0], y + centre[1], base - depth];
                    projected.0[corner] = each!(part => parts[part].to_wide_array());
                });
            }
            return;
        }
        for (&index, projected) in packets.iter().zip(projected) {
            let places = places_of(simd, &own, &all[index]);
            let _ = each!(corner => {
                let ([x, y, _], key) = (places[corner], 1.0 / places[corner][2]);
                let parts = [x.mul_add(key, centre[0]), y.mul_add(key, centre[1]), key];
                projected.0[corner] = each!(part => parts[part].to_wide_array());
            });
        }
    }

    /// Gives each packet's large triangles.
    #[inline(always)]
    fn set_up_small<S: Simd>(
        &self,
        simd: S,
        packets: &[usize],
        projected: &[Projected; BATCH],
        setups: &mut Setups,
    ) -> [u16; BATCH] {
        const BLOCK: [f32; 2] = [LANES as f32, 2.0];
        let (front, is_two_sided) = (self.projecting.front, self.projecting.sight.is_none());
        // A shadow map's rays are parallel.
        let is_parallel = PLANES == 1 || self.viewport.parallel.is_some();
        let bounds = [self.target.columns, self.target.rows]
            .map(|[first, end]| [first as i32 as f32, end as i32 as f32 - 1.0]);
        let (stride, limit) = (
            self.target.stride as i32 as f32,
            self.has_limit().then(|| self.limit_plane()),
        );
        let before = (self.target.columns[0] / LANES * self.target.stride) as u32;
        let (mut large, mut ranges) = ([0; BATCH], [[splat(simd, 1e9), splat(simd, -1.0)]; 2]);
        setups.lanes = [0; _];
        for (packet, (&index, projected)) in packets.iter().zip(projected).enumerate() {
            let (x, y) = (projected.get(simd, 0), projected.get(simd, 1));
            let facing = area_of(x, y) * front;
            let mut shows = if is_two_sided { facing.abs() } else { facing }.simd_gt(1e-6);
            let (mut boxes, mut is_small) = ([[facing; 2]; 2], [shows; 2]);
            for (axis, along) in [x, y].into_iter().enumerate() {
                let [least, most] = range_of(along);
                let first = (least + (1.0 - SLIVER)).floor().max(bounds[axis][0]);
                let last = (most + SLIVER).min(bounds[axis][1]);
                (shows, is_small[axis]) = (
                    shows & first.simd_le(last),
                    (most - least).simd_le(LARGE[axis]),
                );
                boxes[axis] = [
                    (first * BLOCK[axis].recip()).floor(),
                    (last * BLOCK[axis].recip()).floor(),
                ];
            }
            let [least, greatest] = range_of(projected.get(simd, 2));
            let mut small = shows & is_small[0] & is_small[1];
            let mut all = shows.bits();
            if !is_parallel {
                let ahead = least.simd_gt(0.0) & greatest.simd_lt(1e20);
                (small, all) = (
                    small & ahead,
                    ahead.select(shows, greatest.simd_gt(0.0)).bits(),
                );
            }
            (setups.lanes[packet], large[packet]) =
                (small.bits() as u16, (all & !small.bits()) as u16);
            for ([least, most], [first, last]) in ranges.iter_mut().zip(boxes) {
                (*least, *most) = (
                    small.select(first.min(*least), *least),
                    small.select(last.max(*most), *most),
                );
            }

            let [[left, right], [top, bottom]] = boxes;
            let (across, down) = (right - left, bottom - top);
            let class = across
                .min(CLASSES[0] as f32 - 1.0)
                .mul_add(CLASSES[1] as f32, down.min(CLASSES[1] as f32 - 1.0));
            let number = (lane_words(simd) << 1)
                + (facing.bitcast::<u32>() >> 31)
                + (2 + 2 * WIDE * index) as u32;
            setups.greatest_keys.set(packet, greatest);
            setups.numbers.set(packet, number.bitcast());
            setups.firsts.set(
                packet,
                (left.mul_add(stride, top).to_int() - before).bitcast(),
            );
            setups
                .sizes
                .set(packet, (across.to_int() | down.to_int() << 16).bitcast());
            setups.classes.set(packet, class.to_int().bitcast());
            self.set_planes(
                projected,
                [left * BLOCK[0], top * BLOCK[1]],
                (is_parallel, limit),
                (setups, packet),
            );
        }
        for (axis, [least, most]) in ranges.into_iter().enumerate() {
            setups.touch(
                axis,
                [
                    least.reduce_min() as i32 as usize,
                    (most.reduce_max() as i32 + 1) as usize,
                ],
            );
        }
        large
    }

    #[inline(always)]
    fn set_planes<S: Simd>(
        &self,
        projected: &Projected,
        corner: [Floats<S>; 2],
        (is_parallel, limit): (bool, Option<Vec3>),
        (setups, packet): (&mut Setups, usize),
    ) {
        let simd = corner[0].simd;
        let [x, y, keys] = each!(part => projected.get(simd, part));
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
        let mut key =
            each!(part => edges[1][part].mul_add(changes[0], edges[2][part] * changes[1]));
        key[2] = key[2] + keys[0];
        if PLANES == 1 {
            key[2] = (key[0].abs() + key[1].abs())
                .min(SLOPE_BIAS[1] / self.viewport.focal)
                .mul_add(-SLOPE_BIAS[0], key[2]);
        }
        let sliver = splat(simd, SLIVER).with_sign_of(area);
        let _ = each!(own => {
            let [per_column, per_row, constant] = edges[own];
            let edge = [per_column, per_row, (per_column.abs() + per_row.abs()).mul_add(sliver, constant)];
            let scale = if is_parallel { per_area } else { per_area * keys[own] };
            each!(part => setups.planes[own][part].set(packet, edge[part] * scale))
        });
        let _ = each!(part => setups.planes[3][part].set(packet, key[part]));
        if let Some(Vec3 { x, y, z }) = limit {
            let limit = [
                splat(simd, x),
                splat(simd, y),
                corner[0].mul_add(x, corner[1].mul_add(y, z)),
            ];
            let _ = each!(part => setups.planes[4][part].set(packet, limit[part] - key[part]));
        }
    }
}
