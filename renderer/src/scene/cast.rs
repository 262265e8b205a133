//! What a ray or a moving sphere meets first.

use glam::{DVec2, DVec3, UVec2, Vec2, Vec3};

use super::ray::{Hit, Ray, Struck};
use super::stream::{Access, Channel};
use super::{
    Scene, crags::Crags, lakes::SHORE_EXPOSURE, light, probe::Probe, queries, sweep::Sweep,
};
use crate::Error;
use skyridge_terrain::Edges;

/// A sphere is followed for at most so many steps over the land, which is taken to be no steeper than this.
const MOST_STEPS: usize = 100_000;
const STEEPEST: f64 = 4.0;

impl Scene {
    /// The first of land, water and models that a ray or a sphere meets. Sprites stop nothing. It waits for a source.
    ///
    /// ```
    /// # use {glam::*, skyridge_renderer::*, skyridge_terrain::Heightmap};
    /// let scene = Scene::new(Heightmap::from_fn(64, 64, |_, _| 5.0)?);
    /// let ball = Ray::new(vec3(30.0, 30.0, 20.0), Vec3::NEG_Z).with_radius(2.0);
    /// let hit = scene.cast(&ball)?.unwrap();
    /// assert!((hit.distance - 13.0).abs() < 0.01 && hit.struck == Struck::Land);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a number is not finite, the ray has no direction, its length or radius is negative, or a source fails.
    pub fn cast(&self, ray: &Ray) -> Result<Option<Hit>, Error> {
        if !(ray.origin.is_finite()
            && ray.direction.is_finite()
            && ray.time.is_finite()
            && ray.length >= 0.0
            && (0.0..1e15).contains(&ray.radius))
        {
            return Err(Error("a ray needs finite numbers, a direction, and a length and a radius that are not negative".into()));
        }
        let access = self.access(ray.origin.truncate().as_dvec2(), true);
        let water = self.water_hit(ray);
        let ground = self
            .ground_hit(
                access.as_ref(),
                ray,
                water.map_or(ray.length, |hit| hit.distance),
            )?
            .or(water);
        Ok(self
            .model_hit(ray, ground.map_or(ray.length, |hit| hit.distance))
            .or(ground))
    }

    /// The upward unit normal of the ground at a position. Unlike a heightmap's, it has no steps from cell to cell, so a
    /// vehicle does not jolt. It is `None` beside a clipped map, and waits for a source.
    pub fn normal_at(&self, position: Vec2) -> Option<Vec3> {
        let altitude = |place: DVec2| self.altitude_at(place).ok().flatten();
        let (place, crags) = (position.as_dvec2(), Crags::new(self, None));
        let (here, step) = (
            altitude(place)?,
            crags.map_or(self.heightmap().cell_size().as_dvec2(), |crags| {
                crags.cell_size(crags.levels)
            }) / 2.0,
        );
        let slope = [0, 1].map(|axis| {
            let sides =
                [1.0, -1.0].map(|side| altitude(place + DVec2::AXES[axis] * (side * step[axis])));
            (sides[0].unwrap_or(here) - sides[1].unwrap_or(here))
                / (step[axis] as f32 * sides.iter().flatten().count().max(1) as f32)
        });
        Some((-Vec2::from(slope)).extend(1.0).normalize())
    }

    /// The altitude of the water over a position: the flood, the sea or a lake; `None` where it is dry. It waits for a source.
    pub fn water_at(&self, position: Vec2) -> Option<f32> {
        let (place, ground) = (
            position.as_dvec2(),
            self.altitude_at(position.as_dvec2()).ok()??,
        );
        let access = self.access(place, true);
        let read = |access: &Access, channel: Channel| {
            let mut word = [0];
            access.read(
                channel,
                0,
                (
                    (access.local(place) / access.stream.cell_size)
                        .floor()
                        .as_i64vec2(),
                    UVec2::ONE,
                ),
                &mut word,
                1,
            );
            word[0]
        };
        let is_flooded = |&level: &f32| match &access {
            Some(access) if self.has_sea => {
                (ground - level).abs() < 0.05 && f32::from_bits(read(access, Channel::Bed)) < level
            }
            _ => ground < level,
        };
        let is_lake = || {
            let texel = access.as_ref().map_or_else(
                || self.light().nearest(place / self.ground.extent()),
                |access| read(access, Channel::Light),
            );
            light::exposure(texel) < SHORE_EXPOSURE
        };
        self.water()
            .filter(is_flooded)
            .or_else(|| (self.has_lakes() && is_lake()).then_some(ground))
    }

    /// A flood's. Seas and lakes are part of the land's surface.
    fn water_hit(&self, ray: &Ray) -> Option<Hit> {
        let level = self
            .water()
            .filter(|&level| !self.has_sea && ray.origin.z >= level)?;
        let above = f64::from(ray.origin.z) - f64::from(level + ray.radius);
        let distance = if above <= 0.0 {
            0.0
        } else {
            above / -ray.sweep().direction.z
        };
        let position =
            (ray.origin.as_dvec3() + ray.sweep().direction * distance).with_z(level.into());
        let is_over_land = (0.0..=ray.length.min(f32::MAX).into()).contains(&distance)
            && self
                .heightmap()
                .altitude_at(position.truncate().as_vec2())
                .is_some();
        is_over_land.then(|| ray.hit(distance, position, Vec3::Z, Struck::Water))
    }

    fn ground_hit(
        &self,
        access: Option<&Access>,
        ray: &Ray,
        farthest: f32,
    ) -> Result<Option<Hit>, Error> {
        let (sweep, crags, origin) = (ray.sweep(), Crags::new(self, access), ray.origin.as_dvec3());
        let lowest = origin - DVec3::Z * sweep.radius;
        let level_at = |along: f64| {
            access.map_or(0, |access| {
                access.stream.level_for(along * queries::CELL_PER_DISTANCE)
            })
        };
        // A sphere gets no further than its lowest point does.
        let mut touch = (self.trace(
            (access, crags),
            [lowest, sweep.direction],
            0.0,
            farthest.min(f32::MAX).into(),
            level_at,
        )?)
        .filter(|found| found.0 <= farthest.into());
        if sweep.radius > 0.0 {
            touch = self
                .sphere_touch(
                    (access, crags),
                    origin,
                    sweep,
                    touch.map_or(farthest.into(), |found| found.0),
                )
                .or(touch);
            access.map_or(Ok(()), Access::check)?;
        }
        Ok(touch.map(|(distance, position)| {
            let place = position.truncate().as_vec2();
            let is_wet = self.water_at(place).is_some_and(|level| {
                (level - position.z as f32).abs() < 0.05 && ray.origin.z >= level
            });
            let (normal, struck) = if is_wet {
                (None, Struck::Water)
            } else {
                (self.normal_at(place), Struck::Land)
            };
            ray.hit(distance, position, normal.unwrap_or(Vec3::Z), struck)
        }))
    }

    fn sphere_touch(
        &self,
        (access, crags): (Option<&Access>, Option<Crags>),
        origin: DVec3,
        sweep: Sweep,
        farthest: f64,
    ) -> Option<(f64, DVec3)> {
        let probe = std::cell::RefCell::new(Probe::new(self, access));
        let (cell, summit) = (probe.borrow().level_for(0.0).1, probe.borrow().range()[1]);
        let clearance = |along: f64| {
            let centre = origin + sweep.direction * along;
            let local = access.map_or(centre, |access| {
                access.local(centre.truncate()).extend(centre.z)
            });
            let data = |place: DVec2| probe.borrow_mut().altitude(0, place).map(f64::from);
            let (mut found, mut width) = (sweep.clearance(local, cell, data), cell);
            if let Some(crags) = crags.filter(|_| found.0 < cell) {
                let level = crags.level_for(sweep.radius / 16.0);
                let cells = crags.between(
                    level,
                    [-sweep.radius, sweep.radius].map(|side| local.truncate() + side),
                );
                width = crags.cell_size(level).min_element();
                found = sweep.clearance(local, width, |place| {
                    data(place).map(|_| cells.altitude(place).into())
                });
            }
            (found.0, found.1 + (centre - local), width)
        };
        let (mut near, mut far) = (0.0, 0.0);
        let is_beside = |place: DVec2| {
            self.heightmap().edges() == Edges::Clip
                && (place.clamp(DVec2::ZERO, self.ground.extent()) - place)
                    .dot(sweep.direction.truncate())
                    < -sweep.radius
        };
        for _ in 0..MOST_STEPS {
            let ((above, _, width), centre) = (clearance(far), origin + sweep.direction * far);
            if above <= 0.0 {
                for _ in 0..24 {
                    let middle = f64::midpoint(near, far);
                    *(if clearance(middle).0 > 0.0 {
                        &mut near
                    } else {
                        &mut far
                    }) = middle;
                }
                return Some((near, clearance(far).1));
            }
            let over_all = centre.z - sweep.radius - summit - cell;
            if far >= farthest
                || over_all > 0.0 && sweep.direction.z >= 0.0
                || is_beside(centre.truncate())
            {
                break;
            }
            let least = (sweep.radius / 4.0).max(width / 8.0);
            (near, far) = (
                far,
                (far + if above.is_finite() {
                    above / (1.0 + STEEPEST)
                } else {
                    cell
                }
                .max(least)
                .max(over_all))
                .min(farthest),
            );
        }
        None
    }
}
