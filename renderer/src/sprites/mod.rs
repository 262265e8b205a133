//! Billboards in the world: their art, where they stand, and how they are drawn.

mod art;
mod draw;
mod scatter;
mod sower;
mod visible;

use glam::{Vec2, Vec3};
use skyridge_textures::Sprite;

use crate::scene::Ground;

use crate::scene::region::Region;
use art::Art;
pub(crate) use scatter::Grove;
pub use scatter::Scatter;
pub(crate) use visible::SpriteList;

/// Art that a scene has taken in. In another scene it stands for other art, or for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SpriteId(u32);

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
        }
    }
}

#[derive(Default)]
pub(crate) struct Sprites {
    pub placed: Vec<Billboard>,
    art: Vec<Art>,
    groves: Vec<Grove>,
}

impl Sprites {
    pub fn is_empty(&self) -> bool {
        self.placed.is_empty() && self.groves.is_empty()
    }

    pub fn add_art(&mut self, sprite: &Sprite) -> SpriteId {
        self.art.push(Art::new(sprite));
        SpriteId(self.art.len() as u32 - 1)
    }

    /// Tells how many billboards it has.
    pub fn add_grove(&mut self, grove: Grove) -> usize {
        let count = grove.members.len();
        if count > 0 {
            self.groves.push(grove);
        }
        count
    }

    /// Puts the scattered billboards of a region back on the ground.
    pub fn settle(&mut self, ground: &Ground, region: Region) {
        self.groves
            .iter_mut()
            .for_each(|grove| grove.settle(ground, region));
    }
}
