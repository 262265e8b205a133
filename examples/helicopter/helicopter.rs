//! The player's machine, in metres, seconds and degrees.

use skyridge::glam::{Vec2, Vec3, uvec2, vec2};
use skyridge::renderer::{ModelId, ModelInstance, Ray};
use skyridge::{Camera, Stage};

use crate::models::{ROTOR, TAIL_ROTOR};

pub const FULL_LOAD: u32 = 24;
const TOP_SPEED: f32 = 130.0;
/// It keeps this high over the ground by itself, and is this wide for what it bumps into.
const CLEARANCE: f32 = 22.0;
const RADIUS: f32 = 7.0;
const CAMERA_DISTANCE: f32 = 40.0;

/// Each from -1 to 1.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Stick {
    pub forward: f32,
    pub right: f32,
    pub climb: f32,
    pub turn: f32,
    pub aim: f32,
    pub fire: bool,
}

pub struct Helicopter {
    pub position: Vec3,
    pub velocity: Vec3,
    pub heading: f32,
    /// From 1 down to 0.
    pub armor: f32,
    pub rockets: f32,
    aim: f32,
    /// To the right and forward, from -1 to 1.
    lean: Vec2,
    /// Degrees a second: to the right and upward.
    swing: Vec2,
}

impl Helicopter {
    pub fn over(pad: Vec3, heading: f32) -> Self {
        Self {
            position: pad + Vec3::Z * 40.0,
            velocity: Vec3::ZERO,
            heading,
            armor: 1.0,
            rockets: FULL_LOAD as f32,
            aim: -8.0,
            lean: Vec2::ZERO,
            swing: Vec2::ZERO,
        }
    }

    pub fn ahead(&self) -> Vec2 {
        Vec2::from_angle((self.heading - 90.0).to_radians())
    }

    /// Behind and above it. The middle of its picture is the sight.
    pub fn camera(&self, stage: &Stage) -> Camera {
        let mut camera =
            stage
                .camera()
                .with_fov(70.0)
                .with_look(self.heading, self.aim, self.lean.x * 4.0);
        camera.position =
            self.position - camera.ray(vec2(8.0, 7.0), uvec2(16, 9)) * CAMERA_DISTANCE;
        camera.position.z = camera
            .position
            .z
            .max(stage.surface_at(camera.position.truncate()).unwrap_or(0.0) + 5.0);
        camera
    }

    /// It is the scene's first instance.
    pub fn fly(&mut self, stage: &Stage, stick: Stick, seconds: f32) {
        let easing = |lag: f32| 1.0 - (-seconds / lag).exp();
        // A held key gathers pace and a released one stops at once, so that taps aim finely.
        let wish = vec2(stick.turn * 70.0, stick.aim * 35.0);
        self.swing = self
            .swing
            .lerp(wish, easing(if wish == Vec2::ZERO { 0.05 } else { 0.35 }));
        self.heading += self.swing.x * seconds;
        self.aim = (self.aim + self.swing.y * seconds).clamp(-60.0, 25.0);
        self.lean = self.lean.lerp(
            vec2((stick.turn + stick.right).clamp(-1.0, 1.0), stick.forward),
            easing(0.3),
        );

        let level = self.ahead() * stick.forward + self.ahead().perp() * stick.right * 0.6;
        self.velocity = self
            .velocity
            .lerp(level.extend(stick.climb * 0.5) * TOP_SPEED, easing(0.8));
        let way = Ray::between(self.position, self.position + self.velocity * seconds)
            .with_radius(RADIUS)
            .ignoring(0);
        if let Ok(Some(hit)) = stage.scene.cast(&way) {
            self.velocity -= hit.normal * self.velocity.dot(hit.normal).min(0.0);
        }
        self.position += self.velocity * seconds;
        let floor = stage.surface_at(self.position.truncate()).unwrap_or(0.0) + CLEARANCE;
        self.position.z = self.position.z.max(floor);
    }

    pub fn instance(&self, model: ModelId, time: f64) -> ModelInstance {
        let (mut instance, spin) = (
            ModelInstance::flying(model, self.position),
            (time * 1130.0 % 360.0) as f32,
        );
        (instance.heading, instance.pitch, instance.roll) = (
            self.heading + 10.0 * self.lean.x,
            -14.0 * self.lean.y,
            22.0 * self.lean.x,
        );
        instance.origin = Some(Vec3::Z * 2.0);
        instance.turn_part(ROTOR, spin, 0.0, 0.0);
        instance.turn_part(TAIL_ROTOR, 0.0, 2.0 * spin, 0.0);
        instance
    }
}
