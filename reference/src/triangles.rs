//! Rays and points against triangles, one by one and in double precision.

use glam::DVec3;

/// How far a unit ray goes to the nearest triangle, from either side; or infinity. It is Möller and Trumbore's test.
pub fn first_hit(triangles: &[[DVec3; 3]], origin: DVec3, direction: DVec3) -> f64 {
    let hit = |&[a, b, c]: &[DVec3; 3]| {
        let (first, second, start) = (b - a, c - a, origin - a);
        let (across, along) = (direction.cross(second), start.cross(first));
        let [u, v, distance] = [start.dot(across), direction.dot(along), second.dot(along)]
            .map(|part| part / first.dot(across));
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
    };
    triangles
        .iter()
        .filter_map(hit)
        .fold(f64::INFINITY, f64::min)
}

/// From a point to the nearest of them.
pub fn distance(triangles: &[[DVec3; 3]], point: DVec3) -> f64 {
    let to_edge = |[from, to]: [DVec3; 2]| {
        point.distance(from.lerp(
            to,
            ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0),
        ))
    };
    let to_triangle = |&triangle: &[DVec3; 3]| {
        let [a, b, c] = triangle;
        let normal = (b - a).cross(c - a).normalize();
        let to_face =
            first_hit(&[triangle], point, normal).min(first_hit(&[triangle], point, -normal));
        [[a, b], [b, c], [c, a]]
            .map(to_edge)
            .into_iter()
            .fold(to_face, f64::min)
    };
    triangles
        .iter()
        .map(to_triangle)
        .fold(f64::INFINITY, f64::min)
}
