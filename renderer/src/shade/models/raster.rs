//! Finds which triangle each pixel shows, and where in it.
//!
//! Small triangles are set up sixteen at a time. Large ones, and those that reach behind the eye, take Olano and Greer's
//! homogeneous edge functions, which need no clipping. Every edge is moved out by a sliver of a pixel, so that rounding
//! leaves no cracks, even where a corner lies on another triangle's edge.

use glam::{Affine3A, DVec3, Mat3, Vec3};

use super::blocks::List;
use crate::scene::models::shape::{GROUP, Packet, Shape, stretch_of, triangle_of};
use crate::scene::models::{ModelArt, texture::Mipmaps};
use crate::shade::viewport::{Viewport, transformed};
use crate::simd::*;

/// In pixels: how far edges are moved out, and the widest and tallest small triangle.
const SLIVER: f32 = 1.0 / 256.0;
const LARGE: [f32; 2] = [64.0, 1024.0];
/// A shadow map's keys are lowered by so many times their change from texel to texel, which counts up to a limit.
const SLOPE_BIAS: [f32; 2] = [1.5, 5.0];

/// The planes of a block of eight pixels by two rows. A shadow map has only the first.
pub(super) const KEY: usize = 0;
/// Twice the triangle's number from 1, and 1 more if it is seen from behind; or 0 for none.
pub(super) const TRIANGLE: usize = 1;
/// The weights of its second and third corner; in perspective, times the key.
pub(super) const WEIGHTS: [usize; 2] = [2, 3];

/// So many pairs of rows are filled at once, whether or not a triangle has them, which saves the processor many wrong guesses.
pub(super) const PAIRS_AT_ONCE: usize = 2;

/// So many packets are set up, with no branch between them, before they are filled.
const BATCH: usize = 4;

/// Pixels to draw into: columns of blocks, from the one that holds the first of `columns`.
pub(super) struct Target<'a, const PLANES: usize> {
    pub vectors: &'a mut [[List<1>; PLANES]],
    /// The blocks of a column, with room for [`PAIRS_AT_ONCE`] from the last on.
    pub stride: usize,
    pub first_row: usize,
    /// Each from the first to the one after the last. Rows count from `first_row`.
    pub columns: [usize; 2],
    pub rows: [usize; 2],
}

/// The holes in a mesh.
#[derive(Clone, Copy)]
pub(super) struct Cutout<'a> {
    pub texture: &'a Mipmaps,
    pub coordinates: &'a [u32],
    pub cutoff: u8,
}

pub(super) fn cutout_of(art: &ModelArt, mesh: usize, level: usize) -> Option<Cutout<'_>> {
    let (cutoff, own) = (
        art.model.meshes()[mesh].texture.as_ref()?.alpha_cutoff,
        &art.meshes[mesh],
    );
    let texture = own.textures[0]
        .as_deref()
        .filter(|texture| texture.least_alpha < cutoff)?;
    Some(Cutout {
        texture,
        coordinates: &own.levels[level].coordinates[0],
        cutoff,
    })
}

pub(super) struct Raster<'a, const PLANES: usize> {
    pub target: Target<'a, PLANES>,
    pub viewport: Viewport,
    pub shape: &'a Shape,
    /// To offsets from the eye.
    pub transform: Affine3A,
    pub is_two_sided: bool,
    /// Nothing is drawn with a key above this plane's: the factors of a pixel's column and row, and a constant.
    pub limit: Option<Vec3>,
    pub cutout: Option<Cutout<'a>>,
}

/// A lane for each triangle.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Setups {
    /// The three edges and the key, each with the factors of the columns and rows from the box's corner, and a constant.
    pub planes: [[[f32; WIDE]; 3]; 4],
    pub greatest_keys: [f32; WIDE],
    /// The first and the last column of blocks, and pair of rows.
    pub boxes: [[u32; WIDE]; 4],
    pub numbers: [u32; WIDE],
}

/// From a mesh's axes to pixels from the viewport's centre, times the depth in perspective; and to the depth.
#[derive(Clone, Copy)]
struct Projecting {
    matrix: Mat3,
    shift: Vec3,
    /// Where that centre lies in the target, whose pixels have their centres at whole numbers.
    centre: [f32; 2],
    /// The sign of the area of a triangle that shows its front.
    front: f32,
}

impl<const PLANES: usize> Kernel for Raster<'_, PLANES> {
    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        let simd = simd.wide();
        let Viewport {
            to_camera,
            focal,
            centre,
            parallel,
            ..
        } = self.viewport;
        let scaled = Mat3::from_diagonal(Vec3::new(focal, focal, 1.0)) * to_camera;
        let matrix = scaled * Mat3::from(self.transform.matrix3);
        let projecting = Projecting {
            matrix,
            shift: scaled * Vec3::from(self.transform.translation),
            centre: [
                centre.x - 0.5,
                centre.y - 0.5 - self.target.first_row as f32,
            ],
            front: matrix.as_dmat3().determinant().signum() as f32,
        };
        // The four planes round the target, for spheres in the mesh's axes.
        let (stretch, mut sides) = (stretch_of(self.transform), [(Vec3::ZERO, 0.0); 4]);
        for (side, plane) in sides.iter_mut().enumerate() {
            let (axis, sign) = (side / 2, [1.0, -1.0][side % 2]);
            let edge = [self.target.columns, self.target.rows][axis][side % 2] as f32
                - 0.5
                - projecting.centre[axis];
            let (tilt, constant) = if parallel.is_some() {
                (0.0, edge)
            } else {
                (edge, 0.0)
            };
            let (normal, scale) = (
                Vec3::AXES[axis] - Vec3::Z * tilt,
                sign / (stretch * (focal * focal + tilt * tilt).sqrt()),
            );
            *plane = (
                matrix.transpose() * normal * scale,
                (projecting.shift.dot(normal) - constant) * scale,
            );
        }
        let (shape, mut batch) = (self.shape, <[(Setups, u32); BATCH]>::default());
        for (group, sphere) in shape.groups.iter().enumerate() {
            if sides
                .iter()
                .any(|side| side.0.dot(sphere.truncate()) + side.1 < -sphere.w)
            {
                continue;
            }
            let (first, mut inside) = (group * GROUP, 0);
            for (vector, spheres) in shape.spheres[first / WIDE..]
                .iter()
                .take(GROUP / WIDE)
                .enumerate()
            {
                let (centres, mut least) = (
                    each!(c => Floats::load_array(simd, spheres[c])),
                    splat(simd, f32::MAX),
                );
                for side in sides {
                    least = least.min(dot(centres, side.0) + side.1);
                }
                inside |= u64::from(
                    (least + Floats::load_array(simd, spheres[3]))
                        .simd_ge(0.0)
                        .bits(),
                ) << (vector * WIDE);
            }
            inside &= u64::MAX >> GROUP.saturating_sub(shape.packets.len() - first);
            while inside != 0 {
                let mut count = 0;
                for (bit, (setups, lanes)) in set_bits(inside).zip(&mut batch) {
                    *lanes = self.set_up(
                        simd,
                        &projecting,
                        (first + bit, &shape.packets[first + bit]),
                        setups,
                    );
                    (inside, count) = (inside & (inside - 1), count + 1);
                }
                for (setups, lanes) in &batch[..count] {
                    if self.limit.is_some() || self.cutout.is_some() {
                        self.fill_with_holes(simd, setups, *lanes);
                    } else {
                        self.fill::<_, false>(simd, setups, *lanes);
                    }
                }
            }
        }
    }
}

impl<const PLANES: usize> Raster<'_, PLANES> {
    /// Tells which of a packet's triangles may cover a pixel.
    #[inline(always)]
    fn set_up<S: Simd>(
        &self,
        simd: S,
        projecting: &Projecting,
        (index, packet): (usize, &Packet),
        setups: &mut Setups,
    ) -> u32 {
        let places = each!(corner => transformed(projecting.matrix, projecting.shift, each!(c => Floats::load_array(simd, packet[corner][c]))));
        let (scales, keys) = match self.viewport.parallel {
            Some(base) => (
                [splat(simd, 1.0); 3],
                each!(corner => base - places[corner][2]),
            ),
            None => {
                let inverses = each!(corner => 1.0 / places[corner][2]);
                (inverses, inverses)
            }
        };
        let x = each!(corner => places[corner][0].mul_add(scales[corner], projecting.centre[0]));
        let y = each!(corner => places[corner][1].mul_add(scales[corner], projecting.centre[1]));
        let area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
        let (mut shows, mut is_large) = (
            if self.is_two_sided {
                area.abs()
            } else {
                area * projecting.front
            }
            .simd_gt(1e-6),
            Words::splat(simd, 0).bitcast(),
        );
        let mut ends = [[area; 2]; 2];
        for (axis, (along, [first, end])) in [(x, self.target.columns), (y, self.target.rows)]
            .into_iter()
            .enumerate()
        {
            let (least, most) = (
                along[0].min(along[1]).min(along[2]),
                along[0].max(along[1]).max(along[2]),
            );
            ends[axis] = [
                (least + (1.0 - SLIVER)).floor().max(first as i32 as f32),
                (most + SLIVER).floor().min(end as i32 as f32 - 1.0),
            ];
            shows = shows & ends[axis][0].simd_le(ends[axis][1]);
            is_large = is_large | (most - least).simd_gt(LARGE[axis]);
        }
        let ahead = each!(corner => scales[corner].simd_gt(0.0) & scales[corner].simd_lt(1e20));
        let (is_ahead, is_near) = (
            ahead[0] & ahead[1] & ahead[2],
            ahead[0] | ahead[1] | ahead[2],
        );
        let (mut lanes, large) = (
            (shows & is_ahead).bits(),
            (is_ahead.select(shows & is_large, is_near)).bits(),
        );

        let (left, top) = (
            (ends[0][0] * (1.0 / LANES as f32)).floor(),
            (ends[1][0] * 0.5).floor(),
        );
        let (corner, per_area) = ([left * LANES as f32, top + top], 1.0 / area);
        let edges = each!(own => {
            let (from, to) = ((own + 1) % 3, (own + 2) % 3);
            let (per_column, per_row) = ((y[from] - y[to]) * per_area, (x[to] - x[from]) * per_area);
            [per_column, per_row, per_column.mul_add(corner[0] - x[from], per_row * (corner[1] - y[from]))]
        });
        let mut key = each!(part => edges[1][part].mul_add(keys[1] - keys[0], edges[2][part] * (keys[2] - keys[0])));
        key[2] = key[2] + keys[0];
        if PLANES == 1 {
            key[2] = (key[0].abs() + key[1].abs())
                .min(SLOPE_BIAS[1] / self.viewport.focal)
                .mul_add(-SLOPE_BIAS[0], key[2]);
        }
        for (own, [per_column, per_row, constant]) in edges.into_iter().enumerate() {
            let edge = [
                per_column,
                per_row,
                (per_column.abs() + per_row.abs()).mul_add(SLIVER, constant),
            ];
            setups.planes[own] = each!(part => (edge[part] * scales[own]).to_wide_array());
        }
        setups.planes[3] = each!(part => key[part].to_wide_array());
        setups.greatest_keys = keys[0].max(keys[1]).max(keys[2]).to_wide_array();
        setups.boxes = [
            left.to_int().to_wide_array(),
            (ends[0][1].to_int() >> LANES.ilog2()).to_wide_array(),
            top.to_int().to_wide_array(),
            (ends[1][1].to_int() >> 1).to_wide_array(),
        ];
        let is_behind = (area * projecting.front).bitcast::<u32>() >> 31;
        setups.numbers =
            ((lane_numbers(simd).to_int() << 1) + is_behind + (2 + 2 * WIDE * index) as u32)
                .to_wide_array();
        if large != 0 {
            let mut stored = [[[0.0; WIDE]; 3]; 3];
            for (stored, place) in stored.iter_mut().zip(places) {
                *stored = each!(c => place[c].to_wide_array());
            }
            for lane in set_bits(large.into()) {
                let shows = self.set_up_large(
                    projecting,
                    triangle_of(&stored, lane),
                    (index, lane),
                    setups,
                );
                lanes = lanes & !(1 << lane) | u32::from(shows) << lane;
            }
        }
        lanes
    }

    #[inline(never)]
    fn set_up_large(
        &self,
        projecting: &Projecting,
        places: [Vec3; 3],
        (index, lane): (usize, usize),
        setups: &mut Setups,
    ) -> bool {
        let parallel = self.viewport.parallel;
        let corners = places.map(|place| {
            let depth = parallel.map_or(f64::from(place.z), |_| 1.0);
            (place.truncate().as_dvec2() + glam::Vec2::from(projecting.centre).as_dvec2() * depth)
                .extend(depth)
        });
        let edges = each!(own => corners[(own + 1) % 3].cross(corners[(own + 2) % 3]));
        let volume = edges[0].dot(corners[0]);
        let is_behind = volume * f64::from(projecting.front) < 0.0;
        if !volume.is_normal() || is_behind && !self.is_two_sided {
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
            (0..3).for_each(|part| setups.planes[number][part][lane] = plane[part]);
            setups.boxes[number][lane] = bounds[number];
        }
        if !is_ahead {
            setups.greatest_keys[lane] = f32::MAX;
        }
        setups.numbers[lane] = (2 + 2 * (WIDE * index + lane)) as u32 + u32::from(is_behind);
        true
    }
}
