//! A way through the world, and what it meets.

use glam::{DVec3, Vec3};

use super::sweep::Sweep;
use crate::ModelId;

/// A straight way through the world, for a point or a sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub(super) origin: Vec3,
    pub(super) direction: Vec3,
    pub(super) length: f32,
    pub(super) radius: f32,
    pub(super) time: f64,
    pub(super) ignored: Option<usize>,
}

impl Ray {
    /// An endless one. The direction may have any length.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self {
            origin,
            direction: direction.as_dvec3().normalize_or(DVec3::NAN).as_vec3(),
            length: f32::INFINITY,
            radius: 0.0,
            time: 0.0,
            ignored: None,
        }
    }

    /// One that ends at a position. If that is its origin, it finds only what it touches there.
    pub fn between(from: Vec3, to: Vec3) -> Self {
        Self::new(from, if from == to { Vec3::NEG_Z } else { to - from }).within(from.distance(to))
    }

    /// The same, up to a distance.
    #[must_use]
    pub fn within(self, distance: f32) -> Self {
        Self {
            length: distance,
            ..self
        }
    }

    /// The same for a sphere whose centre goes along it.
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// The same, with the models' animations as they are at this time, and not at 0.
    #[must_use]
    pub fn at_time(self, time: f64) -> Self {
        Self { time, ..self }
    }

    /// The same, passing through one of the scene's instances: the one that fires it, say.
    #[must_use]
    pub fn ignoring(self, instance: usize) -> Self {
        Self {
            ignored: Some(instance),
            ..self
        }
    }

    pub(super) fn sweep(&self) -> Sweep {
        Sweep {
            direction: self.direction.as_dvec3().normalize(),
            radius: self.radius.into(),
        }
    }

    /// For one that goes so far, and touches a point there. `normal` is the surface's.
    pub(super) fn hit(&self, distance: f64, position: DVec3, normal: Vec3, struck: Struck) -> Hit {
        let outward =
            (self.origin.as_dvec3() + self.sweep().direction * distance - position).as_vec3();
        let normal = if self.radius > 0.0
            && outward.length() > self.radius / 2.0
            && (distance > 0.0 || outward.dot(normal) > 0.0)
        {
            outward.normalize()
        } else {
            normal
        };
        Hit {
            position: position.as_vec3(),
            distance: distance as f32,
            normal,
            struck,
        }
    }
}

/// What a ray has met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Struck {
    /// Dry ground, or a bed from under its water.
    Land,
    /// Its surface, from above.
    Water,
    /// A model that was placed.
    Instance {
        /// In [`Scene::instances`].
        index: usize,
        /// Of its model.
        part: usize,
    },
    /// A model that was scattered.
    Scattered {
        /// Which model it is.
        model: ModelId,
        /// Where it stands.
        foot: Vec3,
    },
}

/// Where a ray ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The point that it touches.
    pub position: Vec3,
    /// How far it has gone, or a sphere's centre has. It is 0 for one that starts in the ground, or touching a model.
    pub distance: f32,
    /// The unit direction in which the surface pushes back.
    pub normal: Vec3,
    /// What the surface is.
    pub struck: Struck,
}
