//! What a program places: billboards one by one, and rules that scatter them.

use std::ops::RangeInclusive;

use glam::{DVec2, Vec2, Vec3};

use crate::{Material, ModelId, Playback};

/// Art that a scene has taken in. In another scene it stands for other art, or for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SpriteId(pub(crate) u32);

/// An upright picture in the world that always faces the eye. On a wrapping map it repeats with the land.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Billboard {
    /// Its art.
    pub sprite: SpriteId,
    /// The middle of its bottom edge.
    pub position: Vec3,
    /// Whether its altitude counts from the ground, so that it follows edits.
    pub on_ground: bool,
    /// From its bottom edge to its top, in world units. The width follows from the art.
    pub height: f32,
    /// The time, in seconds, at which its animation is at its first frame.
    pub start_time: f64,
    /// It goes round its position on a level circle of this radius, clockwise from the north at its start time.
    pub circle_radius: f32,
    /// The seconds that a round takes.
    pub circle_period: f32,
    /// In degrees clockwise, about its middle.
    pub roll: f32,
    /// Its colours are multiplied by this.
    pub tint: [u8; 3],
    /// From 0 to 1, the default.
    pub opacity: f32,
    /// How far it shines by itself: from 0, the default, to 1, where it has its own colours in any light.
    pub glow: f32,
    /// Of its front, in degrees clockwise from north, for art with [several views](crate::Scene::add_sprite_views).
    pub heading: f32,
    /// What comes after the end of its animation.
    pub playback: Playback,
}

impl Billboard {
    /// One that stands on the ground.
    pub fn standing(sprite: SpriteId, place: Vec2, height: f32) -> Self {
        Self {
            on_ground: true,
            ..Self::flying(sprite, place.extend(0.0), height)
        }
    }

    /// One at an altitude of its own.
    pub fn flying(sprite: SpriteId, position: Vec3, height: f32) -> Self {
        Self {
            sprite,
            position,
            on_ground: false,
            height,
            start_time: 0.0,
            circle_radius: 0.0,
            circle_period: 60.0,
            roll: 0.0,
            tint: [255; 3],
            opacity: 1.0,
            glow: 0.0,
            heading: 0.0,
            playback: Playback::Loop,
        }
    }

    /// East and south of its position, at a time.
    pub(crate) fn circled(&self, time: f64) -> DVec2 {
        if self.circle_radius == 0.0 {
            return DVec2::ZERO;
        }
        let angle =
            (time - self.start_time) / f64::from(self.circle_period) * std::f64::consts::TAU;
        DVec2::from_angle(angle).rotate(DVec2::NEG_Y) * f64::from(self.circle_radius)
    }
}

/// A rule that stands billboards or models on the land. The same rule on the same land gives the same places.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scatter {
    /// Their art.
    pub sprite: SpriteId,
    /// How many, up to [`Self::MAX_COUNT`]. There are fewer where little land fits the rule.
    pub count: usize,
    /// Their usual height, in world units. Each is up to a third taller or shorter.
    pub height: f32,
    /// Chooses the places, so rules that differ only in their art need different seeds.
    pub seed: u32,
    /// The altitudes that they stand at.
    pub altitudes: RangeInclusive<f32>,
    /// The steepest slope that they stand on, in degrees.
    pub max_slope: f32,
    /// Whether they keep to the materials' forest.
    pub in_forest: bool,
    pub(crate) model: Option<ModelId>,
}

impl Scatter {
    /// The most billboards that one rule places.
    pub const MAX_COUNT: usize = 1_000_000;

    /// Billboards at any altitude, on slopes of up to 30 degrees.
    pub fn new(sprite: SpriteId, count: usize, height: f32) -> Self {
        Self {
            sprite,
            count,
            height,
            seed: 0,
            altitudes: f32::MIN..=f32::MAX,
            max_slope: 30.0,
            in_forest: false,
            model: None,
        }
    }

    /// The same for a model in place of a sprite. Each faces its own way.
    pub fn of_model(model: ModelId, count: usize, height: f32) -> Self {
        Self {
            model: Some(model),
            ..Self::new(SpriteId(u32::MAX), count, height)
        }
    }
}

/// Plants or stones that stand wherever a material lies, up to 110 times their height from the eye, and
/// with several samples twice as far.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plants {
    /// Each is one of these, or its mirror image.
    pub sprites: Vec<SpriteId>,
    /// Their usual height, in world units.
    pub height: f32,
    /// How far apart they stand, in world units. They are never closer than 0.3 of their height.
    pub spacing: f32,
    /// What they stand on.
    pub ground: Material,
    /// They take about the colour of this, so that they fade into the land.
    pub color: Material,
}

impl Plants {
    /// Ones that stand close together, in the colour of their ground.
    pub fn new(sprites: Vec<SpriteId>, height: f32, ground: Material) -> Self {
        Self {
            sprites,
            height,
            spacing: 0.4 * height,
            ground,
            color: ground,
        }
    }
}
