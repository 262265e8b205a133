//! A mesh's triangles, laid out for vectors: in packets of sixteen that lie close together, with spheres round them.

use glam::{Affine3A, Vec3, Vec4};

use crate::simd::{Aligned, AlignedWords, FRACTION_BITS, WIDE, each};

/// A group has so many packets.
pub(crate) const GROUP: usize = 64;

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
    pub packets: Vec<Aligned<Packet>>,
    /// The centres and the radii round sixteen packets.
    pub spheres: Vec<Aligned<[[f32; WIDE]; 4]>>,
    /// The cones round their normals: the unit axes, and the sines of half their angles, or over 1 if those are wider than right ones.
    pub cones: Vec<Aligned<[[f32; WIDE]; 4]>>,
    /// The sphere round each group.
    pub groups: Vec<Vec4>,
    pub bounds: [Vec3; 2],
    /// Of the sphere round the middle of those.
    pub radius: f32,
    /// For each triangle, its [`words_of`] normals and colours; only the first two if it is flat.
    pub corners: AlignedWords,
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
    let (first, size) = (transform.transform_point3a(low.into()), high - low);
    let [x, y, z] = [0, 1, 2].map(|axis| transform.matrix3.col(axis) * size[axis]);
    let (second, third, fourth) = (first + x, first + y, first + x + y);
    [
        first,
        second,
        third,
        fourth,
        first + z,
        second + z,
        third + z,
        fourth + z,
    ]
    .map(Vec3::from)
}

/// The box round those corners.
pub(crate) fn box_round([low, high]: [Vec3; 2], transform: Affine3A) -> [Vec3; 2] {
    let (middle, half) = (
        transform.transform_point3(low.midpoint(high)),
        transform.matrix3.abs() * ((high - low) / 2.0),
    );
    [middle - half, middle + half]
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

/// The box round some packets. It takes four lanes at a time, since a skin needs it for each frame.
fn bounds_of(packets: &[Aligned<Packet>]) -> [Vec3; 2] {
    let mut bounds = [Vec3::MAX, Vec3::MIN];
    for axis in 0..3 {
        let (mut low, mut high) = (Vec4::MAX, Vec4::MIN);
        for corner in packets.iter().flat_map(|packet| &packet.0) {
            for &four in corner[axis].as_chunks().0 {
                (low, high) = (low.min(four.into()), high.max(four.into()));
            }
        }
        (bounds[0][axis], bounds[1][axis]) = (low.min_element(), high.max_element());
    }
    bounds
}

fn sphere_of(packets: &[Aligned<Packet>]) -> Vec4 {
    let [low, high] = bounds_of(packets);
    let (centre, mut squares) = (low.midpoint(high), Vec4::ZERO);
    for corner in packets.iter().flat_map(|packet| &packet.0) {
        for lane in (0..WIDE).step_by(4) {
            let [x, y, z] = each!(axis => Vec4::from_slice(&corner[axis][lane..]) - centre[axis]);
            squares = squares.max(x * x + y * y + z * z);
        }
    }
    centre.extend(squares.max_element().sqrt())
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

/// The side that shows. The axes are left-handed.
pub(super) fn normal_of([a, b, c]: [Vec3; 3]) -> Option<Vec3> {
    let normal = (c - a).as_dvec3().cross((b - a).as_dvec3());
    Some(normal.try_normalize()?.as_vec3())
}

fn cone_of(normals: &[Option<Vec3>]) -> Vec4 {
    let axis = normals.iter().flatten().sum::<Vec3>().normalize_or_zero();
    let cosine = normals
        .iter()
        .flatten()
        .fold(1.0, |least, normal| normal.dot(axis).min(least));
    axis.extend(if cosine > 0.0 {
        (1.001 - cosine * cosine).sqrt()
    } else {
        2.0
    })
}

/// Each corner's normal, as bytes round 127.5, and its colour.
pub(super) fn channels_of(
    corners: [Vertex; 3],
    face: Option<Vec3>,
    is_two_sided: bool,
) -> [[u8; 6]; 3] {
    let own = face.unwrap_or(Vec3::Z);
    let normals = each!(corner => corners[corner].normal.normalize_or(own));
    // Shading turns the normals of a triangle that is seen from behind, so they must be its front's.
    let side = if is_two_sided {
        own.dot(normals.iter().sum()).signum()
    } else {
        1.0
    };
    each!(corner => {
        let [x, y, z] = (normals[corner] * (side * 127.5) + 128.0)
            .as_u8vec3()
            .to_array();
        let [red, green, blue] = corners[corner].color;
        [x, y, z, red, green, blue]
    })
}

/// From a triangle's [`channels_of`].
///
/// The first corner has four bytes and two halves of a word. The change to each of the others has six halves, in the
/// order in which `Texels` take those apart.
fn words_of([own, second, third]: [[u8; 6]; 3]) -> [u32; 8] {
    let fixed = |channel: u8| i32::from(channel) << FRACTION_BITS;
    let word = |[low, high]: [i32; 2]| u32::from(low as u16) | u32::from(high as u16) << 16;
    let change = |other: u8, own: u8| {
        let change = fixed(other) - fixed(own);
        // A little short, so that rounding takes no channel below 0.
        change - 2 * change.signum()
    };
    let changes = |other: [u8; 6]| {
        each!(part => {
            let [low, high] = [[0, 2], [1, 3], [4, 5]][part];
            word([change(other[low], own[low]), change(other[high], own[high])])
        })
    };
    let ([a, b, c], [d, e, f]) = (changes(second), changes(third));
    let bytes = u32::from_le_bytes([own[0], own[1], own[2], own[3]]);
    [
        bytes,
        word([fixed(own[4]), fixed(own[5])]),
        a,
        b,
        c,
        d,
        e,
        f,
    ]
}

/// Sixteen to an entry, with a lane for each.
fn in_lanes(all: impl Iterator<Item = Vec4>) -> Vec<Aligned<[[f32; WIDE]; 4]>> {
    let mut entries = Vec::new();
    for (number, parts) in all.enumerate() {
        entries.resize(number / WIDE + 1, Aligned([[0.0; WIDE]; 4]));
        (0..4).for_each(|part| entries[number / WIDE].0[part][number % WIDE] = parts[part]);
    }
    entries
}

impl Shape {
    pub(super) fn new(
        triangles: impl ExactSizeIterator<Item = [Vertex; 3]>,
        is_two_sided: bool,
    ) -> Self {
        let (mut shape, count) = (Self::default(), triangles.len());
        let (mut faces, mut words) = (Vec::with_capacity(count), Vec::with_capacity(count));
        shape.packets.reserve_exact(count.div_ceil(WIDE));
        for (number, corners) in triangles.enumerate() {
            let positions = each!(corner => corners[corner].position);
            if number % WIDE == 0 {
                shape.packets.push(Aligned(
                    [positions[0].to_array().map(|value| [value; WIDE]); 3],
                ));
            }
            for (corner, position) in shape.packets[number / WIDE].0.iter_mut().zip(positions) {
                (0..3).for_each(|axis| corner[axis][number % WIDE] = position[axis]);
            }
            faces.push(normal_of(positions));
            words.push(words_of(channels_of(corners, faces[number], is_two_sided)));
        }
        shape.is_flat = words.iter().all(|words| words[2..] == [0; 6]);
        if shape.is_flat {
            shape.corners.resize(2 * count);
            for (room, words) in shape.corners.as_chunks_mut().0.iter_mut().zip(&words) {
                *room = [words[0], words[1]];
            }
        } else {
            shape.corners.resize(8 * count);
            shape.corners[..8 * count].copy_from_slice(words.as_flattened());
        }
        shape.spheres = in_lanes(shape.packets.chunks(1).map(sphere_of));
        shape.cones = in_lanes(faces.chunks(WIDE).map(cone_of));
        shape.groups = shape.packets.chunks(GROUP).map(sphere_of).collect();
        shape.bounds = bounds_of(&shape.packets);
        shape.radius = sphere_of(&shape.packets).w;
        shape
    }
}
