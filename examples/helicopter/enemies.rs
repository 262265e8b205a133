//! What stands in a base.

use skyridge::glam::{Vec2, Vec3};
use skyridge::renderer::{ModelInstance, Ray, Struck};
use skyridge::{Camera, Scene};

use crate::helicopter::Helicopter;
use crate::models::{DISH, GUNS, MUZZLE, Models, TURRET};

pub const SHELL_SPEED: f32 = 380.0;
/// How far a tank sees by day, and how much of that is left in the dark.
const SIGHT: f32 = 1000.0;
const NIGHT_SIGHT: f32 = 0.7;
const RELOAD_SECONDS: f32 = 2.2;
/// Metres and degrees a second.
const PATROL: [f32; 2] = [7.0, 9.0];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Mast,
    Tank,
    /// It takes its neighbours with it.
    Depot,
}

pub struct Enemy {
    pub kind: Kind,
    pub is_wrecked: bool,
    pub instance: ModelInstance,
    reload: f32,
}

impl Enemy {
    pub fn new(kind: Kind, models: Models, place: Vec2, heading: f32) -> Self {
        let (model, height) = match kind {
            Kind::Mast => (models.mast, 70.0),
            Kind::Tank => (models.tank, 11.0),
            Kind::Depot => (models.depot, 26.0),
        };
        let mut instance = ModelInstance::standing(model, place);
        (instance.height, instance.origin, instance.heading) =
            (Some(height), Some(Vec3::ZERO), heading);
        Self {
            kind,
            is_wrecked: false,
            instance,
            reload: heading.rem_euclid(RELOAD_SECONDS),
        }
    }

    pub fn points(&self) -> u32 {
        match self.kind {
            Kind::Mast => 300,
            Kind::Tank => 100,
            Kind::Depot => 50,
        }
    }

    pub fn middle(&self, scene: &Scene) -> Vec3 {
        let place = self.instance.position.truncate();
        place.extend(
            scene.heightmap().altitude_at(place).unwrap_or(0.0)
                + self.instance.height.unwrap_or(0.0) * 0.3,
        )
    }

    pub fn wreck(&mut self) {
        self.is_wrecked = true;
        (self.instance.tint, self.instance.glow) = ([70, 60, 54], 0.0);
        (self.instance.pitch, self.instance.roll) =
            (-12.0, if self.kind == Kind::Mast { 68.0 } else { 24.0 });
    }

    /// It is this one of the scene's instances. Tells from where and which way it fires, if it does.
    pub fn act(
        &mut self,
        scene: &Scene,
        index: usize,
        player: &Helicopter,
        (time, seconds): (f64, f32),
    ) -> Option<[Vec3; 2]> {
        if self.kind == Kind::Mast && !self.is_wrecked {
            self.instance
                .turn_part(DISH, (time * 70.0 % 360.0) as f32, 0.0, 0.0);
        }
        if self.kind != Kind::Tank || self.is_wrecked {
            return None;
        }
        self.patrol(scene, index, seconds);
        let from = scene.position_on(&self.instance, GUNS, MUZZLE, time)?;
        let (distance, daylight) = (
            from.distance(player.position),
            scene.light_at(player.position, time).light.y.min(1.0),
        );
        let to = player.position + player.velocity * (distance / SHELL_SPEED);
        let aim = Camera::new(self.middle(scene)).looking_at(to);
        self.instance
            .turn_part(TURRET, aim.heading - self.instance.heading, 0.0, 0.0);
        self.instance.turn_part(GUNS, 0.0, aim.pitch.max(-5.0), 0.0);
        self.reload -= seconds;
        if self.reload > 0.0 || distance > SIGHT * (NIGHT_SIGHT + (1.0 - NIGHT_SIGHT) * daylight) {
            return None;
        }
        self.reload = RELOAD_SECONDS;
        // A ridge hides the helicopter.
        let hit = scene
            .cast(&Ray::between(from, player.position).ignoring(index))
            .ok()?;
        hit.is_none_or(|hit| matches!(hit.struck, Struck::Instance { index: 0, .. }))
            .then(|| [from, (to - from).normalize_or(Vec3::Z)])
    }

    /// In a circle, as far as the ground is dry and gentle and nothing is in the way.
    fn patrol(&mut self, scene: &Scene, index: usize, seconds: f32) {
        let (instance, middle) = (&self.instance, self.middle(scene));
        let (place, way) = (instance.position.truncate(), instance.forward().truncate());
        let ahead = place + way * 16.0;
        let is_blocked = scene
            .cast(
                &Ray::new(middle, instance.forward())
                    .within(20.0)
                    .ignoring(index),
            )
            .is_ok_and(|hit| hit.is_some());
        if !is_blocked
            && scene.water_at(ahead).is_none()
            && scene.normal_at(ahead).is_some_and(|normal| normal.z > 0.88)
        {
            self.instance.position += (way * (PATROL[0] * seconds)).extend(0.0);
        }
        self.instance.heading += PATROL[1] * seconds;
        self.instance
            .lean_on(scene.normal_at(place).unwrap_or(Vec3::Z));
    }
}
