//! Where a moving sphere first touches a triangle or the land. A ray is a sphere of radius 0.

use glam::{DVec2, DVec3};

/// A sphere that starts at 0.
#[derive(Clone, Copy)]
pub(super) struct Sweep {
    /// A unit vector.
    pub direction: DVec3,
    pub radius: f64,
}

/// The first time from 0 on at which `start + velocity * time` is no longer than `radius`.
fn entering(start: DVec3, velocity: DVec3, radius: f64) -> Option<f64> {
    let (outside, closing) = (
        start.length_squared() - radius * radius,
        -start.dot(velocity),
    );
    if outside <= 0.0 {
        return Some(0.0);
    }
    let divisor = closing + (closing * closing - velocity.length_squared() * outside).sqrt();
    (divisor > 0.0).then(|| outside / divisor)
}

impl Sweep {
    /// Whether it may touch anything in a sphere within a distance.
    pub fn nears(self, centre: DVec3, radius: f64, distance: f64) -> bool {
        entering(-centre, self.direction, radius + self.radius).is_some_and(|time| time <= distance)
    }

    /// How far it goes to a triangle, from either side, and the point that it touches.
    pub fn triangle(self, corners @ [a, b, c]: [DVec3; 3]) -> Option<(f64, DVec3)> {
        let face = (b - a).cross(c - a).try_normalize().and_then(|normal| {
            let (height, sinking) = (-a.dot(normal), -self.direction.dot(normal));
            let time = if height.abs() <= self.radius {
                0.0
            } else {
                (height - self.radius.copysign(height)) / sinking
            };
            let point = self.direction * time - normal * (height - sinking * time);
            let is_inside = |[from, to]: [DVec3; 2]| {
                (to - from).cross(point - from).dot(normal) >= -1e-9 * from.distance_squared(to)
            };
            (time >= 0.0 && time.is_finite() && [[a, b], [b, c], [c, a]].into_iter().all(is_inside))
                .then_some((time, point))
        });
        if face.is_some() || self.radius == 0.0 {
            return face;
        }
        let edges = [[a, b], [b, c], [c, a]]
            .into_iter()
            .filter_map(|[from, to]| {
                let axis = (to - from).try_normalize()?;
                let time = entering(
                    (-from).reject_from_normalized(axis),
                    self.direction.reject_from_normalized(axis),
                    self.radius,
                )?;
                let along = (self.direction * time - from).dot(axis);
                (0.0..=from.distance(to))
                    .contains(&along)
                    .then_some((time, from + axis * along))
            });
        let corners = corners
            .into_iter()
            .filter_map(|corner| Some((entering(-corner, self.direction, self.radius)?, corner)));
        edges.chain(corners).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// How far a sphere could sink before it touched the ground, and where that would be. `ground` is smooth within a cell.
    pub fn clearance(
        self,
        centre: DVec3,
        cell: f64,
        ground: impl Fn(DVec2) -> Option<f64>,
    ) -> (f64, DVec3) {
        /// The most places that are tried each way from the middle, and how often the best is then moved by ever less.
        const MOST_STEPS: f64 = 16.0;
        const REFINEMENTS: usize = 8;
        let at = |aside: DVec2| {
            let (place, below) = (
                centre.truncate() + aside,
                self.radius * self.radius - aside.length_squared(),
            );
            let ground = (below >= 0.0).then(|| ground(place)).flatten()?;
            Some((centre.z - below.sqrt() - ground, place.extend(ground)))
        };
        let (mut reach, mut best) = (
            (2.0 * self.radius / cell).ceil().clamp(2.0, MOST_STEPS) as i32,
            (f64::INFINITY, centre),
        );
        let mut step = self.radius / f64::from(reach);
        for _ in 0..=REFINEMENTS {
            let middle = (best.1 - centre).truncate();
            let places = (-reach..=reach).flat_map(|y| {
                (-reach..=reach).map(move |x| middle + glam::ivec2(x, y).as_dvec2() * step)
            });
            best = places.filter_map(at).fold(
                best,
                |best, other| if other.0 < best.0 { other } else { best },
            );
            if best.0 > self.radius + cell {
                break;
            }
            (reach, step) = (1, step / 2.0);
        }
        best
    }
}
