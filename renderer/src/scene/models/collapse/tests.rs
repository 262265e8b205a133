use std::collections::HashSet;
use std::f32::consts::TAU;

use glam::{DVec3, UVec2, Vec2, uvec2, vec3};
use proptest::prelude::*;
use skyridge_reference::triangles::distance;

use super::*;

/// Those cells of a grid that `has`, with each vertex's position and normal from its place.
fn grid(cells: UVec2, has: impl Fn(UVec2) -> bool, at: impl Fn(Vec2) -> [Vec3; 2]) -> Mesh {
    let side = cells.x + 1;
    let places = (0..side * (cells.y + 1)).map(|index| uvec2(index % side, index / side));
    let triangles = (places.clone().zip(0..))
        .filter(|&(place, _)| place.cmplt(cells).all() && has(place))
        .flat_map(|(_, first)| {
            [
                [first, first + 1, first + side + 1],
                [first, first + side + 1, first + side],
            ]
        });
    let vertices: Vec<_> = places.map(|place| at(place.as_vec2())).collect();
    let mut mesh = Mesh::new(
        vertices.iter().map(|vertex| vertex[0]).collect(),
        triangles.collect(),
        [255; 3],
    );
    mesh.normals = vertices.iter().map(|vertex| vertex[1]).collect();
    mesh
}

fn flat(place: Vec2) -> [Vec3; 2] {
    [place.extend(0.0), Vec3::Z]
}

fn torus(cells: UVec2, thickness: f32) -> Mesh {
    grid(
        cells,
        |_| true,
        |place| {
            let angles = (place / cells.as_vec2()).fract() * TAU;
            let spoke = Vec2::from_angle(angles.x).extend(0.0);
            let normal = spoke * angles.y.cos() + Vec3::Z * angles.y.sin();
            [spoke + normal * thickness, normal]
        },
    )
}

fn corners(triangles: &[[u32; 3]], positions: &[Vec3]) -> Vec<[Vec3; 3]> {
    (triangles.iter())
        .map(|triangle| triangle.map(|vertex| positions[vertex as usize]))
        .filter(|&[a, b, c]| a != b && b != c && c != a)
        .collect()
}

fn thinned(mesh: &Mesh, tolerance: f32) -> Vec<[Vec3; 3]> {
    let collapsed = Collapser::new(mesh).collapse(tolerance);
    corners(&collapsed.triangles, &collapsed.positions)
}

fn area(triangles: &[[Vec3; 3]]) -> f32 {
    triangles
        .iter()
        .map(|&corners| area_of(corners).length() / 2.0)
        .sum()
}

#[test]
fn a_smooth_mesh_gets_thin_and_stays_closed_and_within_the_tolerance() {
    let mesh = torus(uvec2(64, 32), 0.5);
    for (tolerance, most) in [(0.02, 2000), (0.05, 1000), (0.1, 600)] {
        let left = thinned(&mesh, tolerance);
        assert!(left.len() < most, "{} at {tolerance}", left.len());
        let exact: Vec<[DVec3; 3]> = left.iter().map(|own| own.map(DVec3::from)).collect();
        for position in mesh.positions.iter().step_by(3) {
            let off = distance(&exact, position.as_dvec3());
            assert!(off <= tolerance.into(), "{off} at {tolerance}");
        }
        let edges: HashSet<_> = (left.iter())
            .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]].map(|edge| edge.map(bits)))
            .collect();
        assert!(edges.iter().all(|&[from, to]| edges.contains(&[to, from])));
    }
}

#[test]
fn a_flat_mesh_keeps_its_outline_and_does_not_fold() {
    let mesh = grid(uvec2(12, 12), |cell| cell.min_element() < 4, flat);
    let left = thinned(&mesh, 0.1);
    assert!(left.len() < mesh.triangles.len() / 4, "{}", left.len());
    assert!(left.iter().all(|&corners| area_of(corners).z > 0.0));
    assert_eq!(area(&left), 80.0);
}

#[test]
fn wires_and_leaves_do_not_wither() {
    let leaves = grid(uvec2(20, 20), |cell| cell % 2 == UVec2::ZERO, flat);
    for mesh in [torus(uvec2(64, 4), 0.01), leaves] {
        let share = area(&thinned(&mesh, 2.0)) / area(&corners(&mesh.triangles, &mesh.positions));
        assert!(share > 0.85, "{share}");
    }
}

#[test]
fn facets_stay() {
    let mut mesh = torus(uvec2(24, 12), 0.5);
    mesh.normals.clear();
    assert_eq!(thinned(&mesh, 0.5).len(), mesh.triangles.len());
}

#[test]
fn a_spot_of_colour_stays_as_small_as_it_was() {
    let mut mesh = grid(uvec2(12, 12), |_| true, flat);
    let spot = vec3(6.0, 6.0, 0.0);
    mesh.colors = (mesh.positions.iter())
        .map(|&position| [255 * u8::from(position == spot); 3])
        .collect();
    let mut left = thinned(&mesh, 0.1);
    assert!(left.len() < mesh.triangles.len() / 2, "{}", left.len());
    left.retain(|corners| corners.contains(&spot));
    assert_eq!(area(&left), 3.0);
}

proptest! {
    #[test]
    fn any_triangles_only_move_to_points_of_their_own(
        points in prop::collection::vec(prop::array::uniform3(-2_i8..3), 12),
        triangles in prop::collection::vec(prop::array::uniform3(0_u32..12), 0..60),
        scale in prop::sample::select(&[1e-30_f32, 1.0, 1e14]),
        tolerance in 0_f32..9.0,
    ) {
        let positions = points.iter().map(|point| Vec3::from(point.map(f32::from)) * scale);
        let mut mesh = Mesh::new(positions.collect(), triangles, [255; 3]);
        mesh.normals = vec![Vec3::Z; 12];
        let left = thinned(&mesh, tolerance * scale);
        prop_assert!(left.len() <= mesh.triangles.len());
        prop_assert!(left.iter().flatten().all(|point| mesh.positions.contains(point)));
    }
}
