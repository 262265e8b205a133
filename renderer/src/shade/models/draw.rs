//! What a frame lists of each instance.

use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Vec3};

use super::{
    lighting::Lighting,
    shadow_map::{Shaded, ShadowMap},
    sunlight::Sunlight,
    target::Projecting,
};
use crate::{ModelId, scene::models::shape::Shape};

/// A mesh in the picture.
pub(super) struct Draw {
    pub model: ModelId,
    pub mesh: usize,
    pub level: usize,
    /// In place of that level's shape.
    pub bent: Option<Arc<Shape>>,
    /// To offsets from the eye, or from its image under the water; and a sphere round it there.
    pub transform: Affine3A,
    pub middle: Vec3,
    pub radius: f32,
    pub projecting: Projecting,
    pub columns: [u16; 2],
    pub rows: [u16; 2],
    pub sunlight: Sunlight,
    pub tint: [u8; 3],
    pub glow: f32,
    /// The level above the eye of the water that mirrors it.
    pub water: Option<f32>,
    /// The first band that shows it works that out.
    pub lighting: OnceLock<Lighting>,
}

/// An instance's shadow in the picture.
pub(super) struct Shadow {
    pub map: Arc<ShadowMap>,
    /// From an offset from the eye to the map.
    pub lookup: Affine3A,
    /// The map's own, at hand.
    pub shaded: Shaded,
    pub columns: [u16; 2],
    pub rows: [u16; 2],
    pub sunlight: Sunlight,
    /// How strong it is on the land, and the offset of its middle there.
    pub on_land: f32,
    pub landing: Vec3,
    /// What the air leaves of `on_land`, which the first band works out.
    pub strength: OnceLock<f32>,
    /// From there to its ends.
    pub reach: f32,
    /// On the land it is so soft that every other row will do.
    pub is_coarse: bool,
}

impl Shadow {
    pub fn may_fall_on(&self, draw: &Draw) -> bool {
        let texels = self.lookup.matrix3.x_axis.length() * draw.radius;
        self.shaded
            .reaches(self.lookup.transform_point3(draw.middle), texels)
    }
}

/// One job's.
pub(super) struct Found<'a> {
    pub draws: &'a mut Vec<Draw>,
    pub shadows: &'a mut Vec<Shadow>,
}
