//! Sets up large triangles, and those that reach behind the eye, by Olano and Greer's homogeneous edge functions, which need
//! no clipping.

use glam::{DVec3, Vec3};

use super::blocks::ACROSS;
use super::setups::{LAST_CLASS, SLIVER, SLOPE_BIAS, Setups};
use super::target::Raster;
use crate::simd::each;

impl<const PACROSS: usize> Raster<'_, PACROSS> {
    /// For one of the mesh's triangles and its place in the batch. Tells whether it may cover a pixel.
    #[inline(never)]
    pub fn set_up_large(
        &self,
        places: [Vec3; 3],
        index: usize,
        (setups, triangle): (&mut Setups, usize),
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
        if PACROSS == 1 {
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
        let [[left, right], [top, bottom]] =
            [(0, ACROSS), (1, 2)].map(|(axis, step)| ends[axis].map(|end| end as usize / step));
        let corner = DVec3::new((left * ACROSS) as f64, (2 * top) as f64, 1.0);
        let within = self.limit_plane().as_dvec3() - key;
        for (plane, lists) in edges
            .into_iter()
            .chain([key, within])
            .zip(&mut setups.planes)
        {
            let plane = plane.with_z(plane.dot(corner)).as_vec3();
            if !plane.is_finite() {
                return false;
            }
            (0..3).for_each(|part| *lists.0[part].lane_mut(triangle) = plane[part]);
        }
        if !is_ahead {
            *setups.greatest_keys.lane_mut(triangle) = f32::MAX;
        }
        for (list, word) in [
            (&mut setups.numbers, 2 + 2 * index + usize::from(is_behind)),
            (
                &mut setups.firsts,
                (left - self.target.columns[0] / ACROSS) * self.target.stride + top,
            ),
            (&mut setups.sizes, (right - left) | (bottom - top) << 16),
            (&mut setups.classes, LAST_CLASS),
        ] {
            *list.lane_mut(triangle) = f32::from_bits(word as u32);
        }
        setups.touch(0, [left, right + 1]);
        setups.touch(1, [top, bottom + 1]);
        true
    }
}
