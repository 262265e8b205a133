//! A mesh's triangles, laid out for vectors: in packets of sixteen that lie close together, with spheres round them.

use glam::{Affine3A, BVec3, Vec3, Vec4};

use crate::simd::WIDE;

/// A group has so many packets.
pub(crate) const GROUP: usize = 64;
/// The words that a triangle has in [`Shape::corners`].
pub(crate) const CORNER_WORDS: u32 = 6;

/// For each corner and each axis, a lane for each triangle. Spare lanes have no area.
pub(crate) type Packet = [[[f32; WIDE]; 3]; 3];

/// A triangle's corner.
#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub position: Vec3,
    /// Zero stands for the triangle's.
    pub normal: Vec3,
    pub color: [u8; 3],
}

#[derive(Default)]
pub(crate) struct Shape {
    pub packets: Vec<Packet>,
    /// The centres and the radii round sixteen packets.
    pub spheres: Vec<[[f32; WIDE]; 4]>,
    /// The same for a group.
    pub groups: Vec<Vec4>,
    pub bounds: [Vec3; 2],
    /// For each triangle's corners: a normal, as bytes round 127.5, and a colour.
    pub corners: Vec<u32>,
    /// No triangle's corners differ in those.
    pub is_flat: bool,
}

pub(crate) fn box_of(points: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    points
        .into_iter()
        .fold([Vec3::MAX, Vec3::MIN], |[low, high], point| {
            [low.min(point), high.max(point)]
        })
}

pub(crate) fn corners_of([low, high]: [Vec3; 2], transform: Affine3A) -> [Vec3; 8] {
    std::array::from_fn(|bits| {
        transform.transform_point3(Vec3::select(
            BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0),
            high,
            low,
        ))
    })
}

/// At least by how much a transform lengthens anything, and no more than that unless it shears.
pub(crate) fn stretch_of(transform: Affine3A) -> f32 {
    let products = transform.matrix3.transpose() * transform.matrix3;
    (products.abs() * glam::Vec3A::ONE).max_element().sqrt()
}

pub(crate) fn triangle_of(packet: &Packet, lane: usize) -> [Vec3; 3] {
    packet
        .each_ref()
        .map(|corner| Vec3::new(corner[0][lane], corner[1][lane], corner[2][lane]))
}

fn points_of(packets: &[Packet]) -> impl Iterator<Item = Vec3> {
    packets
        .iter()
        .flat_map(|packet| (0..WIDE).flat_map(|lane| triangle_of(packet, lane)))
}

fn sphere_of(packets: &[Packet]) -> Vec4 {
    let [low, high] = box_of(points_of(packets));
    let centre = low.midpoint(high);
    centre.extend(
        points_of(packets)
            .map(|point| point.distance_squared(centre))
            .fold(0.0, f32::max)
            .sqrt(),
    )
}

/// Puts triangles in an order in which those of a packet, and those of a group, lie close together.
pub(super) fn sort<T>(triangles: &mut [(Vec3, T)]) {
    if triangles.len() > WIDE {
        let [low, high] = box_of(triangles.iter().map(|triangle| triangle.0));
        let (axis, half) = (
            (high - low).max_position(),
            triangles.len().next_power_of_two() / 2,
        );
        triangles.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (first, second) = triangles.split_at_mut(half);
        sort(first);
        sort(second);
    }
}

impl Shape {
    pub(super) fn new(triangles: impl Iterator<Item = [Vertex; 3]>, is_two_sided: bool) -> Self {
        let mut shape = Self {
            is_flat: true,
            ..Self::default()
        };
        for (number, corners) in triangles.enumerate() {
            let positions @ [a, b, c] = corners.map(|corner| corner.position);
            if number % WIDE == 0 {
                shape
                    .packets
                    .push([a.to_array().map(|value| [value; WIDE]); 3]);
            }
            for (corner, position) in shape.packets[number / WIDE].iter_mut().zip(positions) {
                (0..3).for_each(|axis| corner[axis][number % WIDE] = position[axis]);
            }
            // The axes are left-handed.
            let own = (c - a)
                .as_dvec3()
                .cross((b - a).as_dvec3())
                .normalize_or(glam::DVec3::Z)
                .as_vec3();
            let normals = corners.map(|corner| corner.normal.normalize_or(own));
            // Shading turns the normals of a triangle that is seen from behind, so they must be its front's.
            let side = if is_two_sided {
                own.dot(normals.iter().sum()).signum()
            } else {
                1.0
            };
            let words = [0, 1, 2].map(|corner| {
                let [red, green, blue] = corners[corner].color;
                [
                    (normals[corner] * (side * 127.5) + 128.0)
                        .as_u8vec3()
                        .extend(0)
                        .to_array(),
                    [red, green, blue, 0],
                ]
                .map(u32::from_le_bytes)
            });
            shape.is_flat &= words[0] == words[1] && words[0] == words[2];
            shape.corners.extend(words.as_flattened());
        }
        for packets in shape.packets.chunks(WIDE) {
            let mut spheres = [[0.0; WIDE]; 4];
            for (lane, sphere) in packets.chunks(1).map(sphere_of).enumerate() {
                (0..4).for_each(|part| spheres[part][lane] = sphere[part]);
            }
            shape.spheres.push(spheres);
        }
        shape.groups = shape.packets.chunks(GROUP).map(sphere_of).collect();
        shape.bounds = box_of(points_of(&shape.packets));
        shape
    }
}
