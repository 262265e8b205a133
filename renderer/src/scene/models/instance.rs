//! What a program places: a model, somewhere, in a pose.

use glam::{Affine3A, Mat3, Vec2, Vec3};

use crate::{Camera, Playback};

/// A model that a scene has taken in. In another scene it stands for another, or for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModelId(pub(crate) u32);

/// A model in the world. On a wrapping map it repeats with the land. One with a number that is not finite is left out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelInstance {
    /// What it looks like.
    pub model: ModelId,
    /// Where its origin is.
    pub position: Vec3,
    /// Whether its altitude counts from the ground, so that it follows edits.
    pub on_ground: bool,
    /// Of its front, in degrees clockwise from north.
    pub heading: f32,
    /// Positive with its front up.
    pub pitch: f32,
    /// Positive with its right side down.
    pub roll: f32,
    /// How high it is at rest, in world units. Without one, it has the model's own size.
    pub height: Option<f32>,
    /// The point of the model, in its own axes, that lies at the position and that it turns about. Without one, the middle of its base.
    pub origin: Option<Vec3>,
    /// Its colours are multiplied by this.
    pub tint: [u8; 3],
    /// How strongly those of its meshes glow that do; 1 by default.
    pub glow: f32,
    /// The index of the model's animation that it plays.
    pub animation: Option<usize>,
    /// The time, in seconds, at which that begins.
    pub start_time: f64,
    /// How fast that plays; 1 by default.
    pub speed: f32,
    /// What comes after its end.
    pub playback: Playback,
    pub(crate) motions: Vec<(usize, Affine3A)>,
}

/// For angles as a camera has them.
fn rotation(heading: f32, pitch: f32, roll: f32) -> Mat3 {
    let [forward, right, down] = Camera::new(Vec3::ZERO)
        .with_look(heading, pitch, roll)
        .axes();
    Mat3::from_cols(right.as_vec3(), -forward.as_vec3(), -down.as_vec3())
}

impl ModelInstance {
    /// One that stands on the ground and faces north.
    pub fn standing(model: ModelId, place: Vec2) -> Self {
        Self {
            on_ground: true,
            ..Self::flying(model, place.extend(0.0))
        }
    }

    /// One at an altitude of its own.
    pub fn flying(model: ModelId, position: Vec3) -> Self {
        Self {
            model,
            position,
            on_ground: false,
            heading: 0.0,
            pitch: 0.0,
            roll: 0.0,
            height: None,
            origin: None,
            tint: [255; 3],
            glow: 1.0,
            animation: None,
            start_time: 0.0,
            speed: 1.0,
            playback: Playback::Loop,
            motions: Vec::new(),
        }
    }

    /// The unit direction that its front faces.
    pub fn forward(&self) -> Vec3 {
        -self.rotation().y_axis
    }

    /// Sets its pitch and roll so that it lies on ground with this normal. It keeps its heading.
    pub fn lean_on(&mut self, normal: Vec3) {
        if let Some(normal) = normal.try_normalize() {
            self.pitch = normal
                .dot(rotation(self.heading, 0.0, 0.0).y_axis)
                .atan2(normal.z)
                .to_degrees();
            let axes = rotation(self.heading, self.pitch, 0.0);
            self.roll = normal
                .dot(axes.x_axis)
                .atan2(normal.dot(axes.z_axis))
                .to_degrees();
        }
    }

    /// Turns one of the model's parts about its pivot, by angles like the instance's own. They count from its place on its parent.
    pub fn turn_part(&mut self, part: usize, heading: f32, pitch: f32, roll: f32) {
        self.move_part(part, Affine3A::from_mat3(rotation(heading, pitch, roll)));
    }

    /// The same for any motion, in the model's axes and units. It replaces the part's last. A scale of 0 hides the part.
    pub fn move_part(&mut self, part: usize, motion: Affine3A) {
        if motion.is_finite() {
            self.motions.retain(|known| known.0 != part);
            self.motions.push((part, motion));
        }
    }

    pub(crate) fn rotation(&self) -> Mat3 {
        rotation(self.heading, self.pitch, self.roll)
    }
}
