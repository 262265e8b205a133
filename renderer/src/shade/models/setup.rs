//! From triangles to the planes of their edges and keys, a vector of them at a time.
//!
//! Every edge is moved out by a sliver of a pixel, so that rounding leaves no cracks, even where a corner lies on another
//! triangle's edge.

use glam::Vec3;

use super::blocks::{ACROSS, Triples};
use super::setups::{BATCH, Bits, CLASSES, SLIVER, SLOPE_BIAS, Setups, TRIANGLES, VECTORS};
use super::target::{Projecting, Raster};
use crate::shade::viewport::transformed;
use crate::simd::*;

/// In pixels: a triangle that is wider or taller is [large](super::setup_large).
const LARGE: [f32; 2] = [64.0, 1024.0];

/// A batch's triangles.
#[derive(Default)]
pub(super) struct Projected {
    /// The column, the row and the key of each corner.
    corners: [Triples<VECTORS>; 3],
}

impl Projected {
    /// The columns, the rows and the keys.
    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, vector: usize) -> [Triple<S>; 3] {
        each!(part => each!(corner => self.corners[corner].0[part].get(simd, vector)))
    }
}

/// Of one corner of a packet's triangles, from a lane on.
#[inline(always)]
fn places_of<S: Simd>(
    simd: S,
    projecting: &Projecting,
    corner: &[[f32; WIDE]; 3],
    lane: usize,
) -> Triple<S> {
    transformed(
        projecting.matrix,
        projecting.shift,
        each!(c => Floats::load_slice(simd, &corner[c][lane..])),
    )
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
        projected: &mut Projected,
        setups: &mut Setups,
    ) {
        // A shadow map's rays are parallel.
        let large = if PLANES == 1 || self.viewport.parallel.is_some() {
            self.project::<S, true>(simd, packets, projected);
            self.set_up_small::<S, true>(simd, packets, projected, setups)
        } else {
            self.project::<S, false>(simd, packets, projected);
            self.set_up_small::<S, false>(simd, packets, projected, setups)
        };
        large.for_each(
            #[inline(always)]
            |triangle| {
                let (index, lane) = (packets[triangle / WIDE], triangle % WIDE);
                // As the small ones were placed, or rounding would leave cracks between the two.
                let corners = each!(corner => {
                    let places = places_of(simd, self.projecting, &self.shape.packets[index][corner], lane / S::LANES * S::LANES);
                    let mut lanes = [0.0; WIDE];
                    Vec3::from(each!(c => {
                        places[c].store_slice(&mut lanes);
                        lanes[lane % S::LANES]
                    }))
                });
                let shows = self.set_up_large(corners, WIDE * index + lane, (setups, triangle));
                setups.shown.add(triangle, shows.into());
            },
        );
    }

    #[inline(always)]
    fn project<S: Simd, const IS_PARALLEL: bool>(
        &self,
        simd: S,
        packets: &[usize],
        projected: &mut Projected,
    ) {
        let (all, base) = (
            &self.shape.packets[..],
            self.viewport.parallel.unwrap_or(0.0),
        );
        let (own, centre) = (*self.projecting, self.centre());
        for (number, &index) in (0..BATCH).zip(packets) {
            for (corner, projected) in all[index].iter().zip(&mut projected.corners) {
                for lane in (0..WIDE).step_by(S::LANES) {
                    let [x, y, depth] = places_of(simd, &own, corner, lane);
                    let key = 1.0 / depth;
                    let parts = match IS_PARALLEL {
                        true => [x + centre[0], y + centre[1], base - depth],
                        false => [x.mul_add(key, centre[0]), y.mul_add(key, centre[1]), key],
                    };
                    projected.set((number * WIDE + lane) / S::LANES, parts);
                }
            }
        }
    }

    /// Gives the large triangles.
    #[inline(always)]
    fn set_up_small<S: Simd, const IS_PARALLEL: bool>(
        &self,
        simd: S,
        packets: &[usize],
        projected: &Projected,
        setups: &mut Setups,
    ) -> Bits {
        const BLOCK: [f32; 2] = [ACROSS as f32, 2.0];
        let (front, is_two_sided) = (self.projecting.front, self.projecting.sight.is_none());
        let bounds = [self.target.columns, self.target.rows]
            .map(|[first, end]| [first as i32 as f32, end as i32 as f32 - 1.0]);
        let (stride, limit) = (
            self.target.stride as i32 as f32,
            self.has_limit().then(|| self.limit_plane()),
        );
        let before = (self.target.columns[0] / ACROSS * self.target.stride) as u32;
        let (mut large, mut ranges) = (Bits::default(), [[splat(simd, 1e9), splat(simd, -1.0)]; 2]);
        setups.shown = Bits::default();
        let mut used = 0;
        for vector in 0..packets.len().min(BATCH) * WIDE / S::LANES {
            let [x, y, keys] = projected.get(simd, vector);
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
            let [least, greatest] = range_of(keys);
            let mut small = shows & is_small[0] & is_small[1];
            let mut all = shows.bits();
            if !IS_PARALLEL {
                let ahead = least.simd_gt(0.0) & greatest.simd_lt(1e20);
                (small, all) = (
                    small & ahead,
                    ahead.select(shows, greatest.simd_gt(0.0)).bits(),
                );
            }
            setups.shown.add(vector * S::LANES, small.bits());
            used |= u64::from(small.any_true()) << vector;
            large.add(vector * S::LANES, all & !small.bits());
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
                + (2 + 2 * (WIDE * packets[vector * S::LANES / WIDE] + vector * S::LANES % WIDE))
                    as u32;
            setups.greatest_keys.set(vector, greatest);
            setups.numbers.set(vector, number.bitcast());
            setups.firsts.set(
                vector,
                (left.mul_add(stride, top).to_int() - before).bitcast(),
            );
            setups
                .sizes
                .set(vector, (across.to_int() | down.to_int() << 16).bitcast());
            setups.classes.set(vector, class.to_int().bitcast());
            setups.corners[0].set(vector, left * BLOCK[0]);
            setups.corners[1].set(vector, top * BLOCK[1]);
        }
        for vector in set_bits(used).map(|vector| vector % (TRIANGLES / S::LANES)) {
            self.set_planes::<S, IS_PARALLEL>(simd, projected, limit, (setups, vector));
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
    fn set_planes<S: Simd, const IS_PARALLEL: bool>(
        &self,
        simd: S,
        projected: &Projected,
        limit: Option<Vec3>,
        (setups, vector): (&mut Setups, usize),
    ) {
        let corner = [
            setups.corners[0].get(simd, vector),
            setups.corners[1].get(simd, vector),
        ];
        let [x, y, keys] = projected.get(simd, vector);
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
            let scale = if IS_PARALLEL { per_area } else { per_area * keys[own] };
            setups.planes[own].set(vector, each!(part => edge[part] * scale))
        });
        setups.planes[3].set(vector, key);
        if let Some(Vec3 { x, y, z }) = limit {
            let limit = [
                splat(simd, x),
                splat(simd, y),
                corner[0].mul_add(x, corner[1].mul_add(y, z)),
            ];
            setups.planes[4].set(vector, each!(part => limit[part] - key[part]));
        }
    }
}
