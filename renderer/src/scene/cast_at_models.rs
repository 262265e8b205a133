//! The model that a ray or a moving sphere meets first.

use glam::{Affine3A, DVec2, DVec3, Vec3, Vec4};
use skyridge_terrain::Edges;

use super::models::shape::{GROUP, Shape, stretch_of, triangle_of};
use super::ray::{Hit, Ray, Struck};
use super::{Scene, sweep::Sweep};
use crate::{ModelInstance, simd::WIDE};

/// On a wrapping map, models are looked for up to so many maps away.
const MOST_REPEATS: f64 = 2.0;

impl Scene {
    /// The first model that it meets within a distance.
    pub(crate) fn model_hit(&self, ray: &Ray, farthest: f32) -> Option<Hit> {
        let (sweep, extent, mut pose) = (ray.sweep(), self.ground.extent(), Vec::new());
        let wraps = self.heightmap().edges() == Edges::Wrap && self.stream.is_none();
        let (mut farthest, mut found) = (
            f64::from(farthest).min(if wraps {
                MOST_REPEATS * extent.max_element()
            } else {
                1e15
            }),
            None,
        );
        let way = (sweep.direction * farthest).truncate();
        let mut try_instance = |instance: &ModelInstance, struck: &dyn Fn(usize) -> Struck| {
            let art = self.models.art.get(instance.model.0 as usize)?;
            let (placing, [low, high]) = (
                art.placing(instance)?,
                art.pose(instance, ray.time, &mut pose),
            );
            let (middle, radius) = (
                placing.transform_point3(low.midpoint(high)).as_dvec3(),
                f64::from(stretch_of(placing) * low.distance(high) / 2.0),
            );
            let (apart, reach) = (
                instance.position.as_dvec3() - ray.origin.as_dvec3(),
                radius + middle.length() + sweep.radius,
            );
            let repeats = [way.min(DVec2::ZERO) - reach, way.max(DVec2::ZERO) + reach]
                .map(|end| (end - apart.truncate()) / extent);
            let [first, last] = if wraps {
                [
                    repeats[0].ceil(),
                    repeats[1].floor().min(repeats[0].ceil() + 8.0),
                ]
            } else {
                [DVec2::ZERO; 2]
            }
            .map(|end| end.as_i64vec2());
            for shift in (first.y..=last.y).flat_map(|row| {
                (first.x..=last.x).map(move |column| glam::i64vec2(column, row).as_dvec2() * extent)
            }) {
                // From above first, which needs no ground.
                let (centre, level) = (
                    apart.truncate() + shift + middle.truncate(),
                    sweep.direction.truncate(),
                );
                if centre.distance(
                    level
                        * (centre.dot(level) / level.length_squared().max(1e-30))
                            .clamp(0.0, farthest),
                ) > radius + sweep.radius
                {
                    continue;
                }
                let foot = (apart.truncate() + shift)
                    .extend(f64::from(self.foot_of(instance).z) - f64::from(ray.origin.z));
                if !sweep.nears(foot + middle, radius, farthest) {
                    continue;
                }
                for piece in art.pieces(&pose) {
                    if let Some((distance, point, normal)) = touch(
                        art.shape(&piece, 0.0).1,
                        (foot, placing * piece.transform),
                        sweep,
                        farthest,
                    ) {
                        (farthest, found) = (
                            distance,
                            Some(ray.hit(
                                distance,
                                ray.origin.as_dvec3() + point,
                                normal.as_vec3(),
                                struck(piece.part),
                            )),
                        );
                    }
                }
            }
            Some(())
        };
        for (index, instance) in self
            .models
            .placed
            .iter()
            .enumerate()
            .filter(|placed| Some(placed.0) != ray.ignored)
        {
            try_instance(instance, &|part| Struck::Instance { index, part });
        }
        for grid in &self.sprites.scattered {
            let Some((model, art)) = grid
                .model
                .and_then(|model| Some((model, self.models.art.get(model.0 as usize)?)))
            else {
                continue;
            };
            let reach =
                art.scale(Some(grid.tallest)) * art.bounds[0].distance(art.bounds[1]) + ray.radius;
            let (origin, across) = (
                ray.origin.truncate().as_dvec2(),
                way.normalize_or_zero().perp(),
            );
            let way = way.clamp_length_max(
                (origin - extent / 2.0).length() + MOST_REPEATS * extent.length(),
            );
            for scattered in grid.within(
                &self.ground,
                (origin + way / 2.0).as_vec2(),
                way.length() as f32 / 2.0 + reach,
            ) {
                if wraps
                    || (scattered.foot.truncate().as_dvec2() - origin)
                        .dot(across)
                        .abs()
                        <= reach.into()
                {
                    let mut instance = ModelInstance::flying(model, scattered.foot);
                    (instance.heading, instance.height) =
                        (scattered.heading(), Some(scattered.height));
                    try_instance(&instance, &|_| Struck::Scattered {
                        model,
                        foot: scattered.foot,
                    });
                }
            }
        }
        found
    }
}

/// The distance, the point and the normal at which a sweep first touches some triangles, which lie round a foot.
fn touch(
    shape: &Shape,
    (foot, transform): (DVec3, Affine3A),
    sweep: Sweep,
    mut farthest: f64,
) -> Option<(f64, DVec3, DVec3)> {
    let (stretch, mut found) = (stretch_of(transform) * 1.001, None);
    let placed = |point: Vec3| foot + transform.transform_point3(point).as_dvec3();
    let nears = |sphere: Vec4, farthest: f64| {
        sweep.nears(
            placed(sphere.truncate()),
            (sphere.w * stretch).into(),
            farthest,
        )
    };
    for (group, &sphere) in shape.groups.iter().enumerate() {
        if !nears(sphere, farthest) {
            continue;
        }
        for (index, packet) in shape
            .packets
            .iter()
            .enumerate()
            .skip(group * GROUP)
            .take(GROUP)
        {
            if !nears(
                shape.spheres[index / WIDE]
                    .map(|part| part[index % WIDE])
                    .into(),
                farthest,
            ) {
                continue;
            }
            for corners @ [a, b, c] in (0..WIDE).map(|lane| triangle_of(packet, lane).map(placed)) {
                if let Some((distance, point)) =
                    sweep.triangle(corners).filter(|touch| touch.0 <= farthest)
                {
                    let normal = (b - a).cross(c - a).normalize_or(-sweep.direction);
                    (farthest, found) = (
                        distance,
                        Some((distance, point, normal * -normal.dot(a).signum())),
                    );
                }
            }
        }
    }
    found
}
