//! Finding what has been scattered, and clearing it away.

use glam::{Vec2, Vec3};

use super::Scene;
use crate::{ModelId, SpriteId};

/// A tree, or anything else that a rule has stood on the land.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scattered {
    /// Its foot. On a wrapping map it is the repeat that is nearest to where it was looked for.
    pub position: Vec3,
    /// In world units.
    pub height: f32,
    /// Its art, if it is a billboard.
    pub sprite: Option<SpriteId>,
    /// Its model, if it is one.
    pub model: Option<ModelId>,
}

pub(crate) fn is_circle(centre: Vec2, radius: f32) -> bool {
    centre.is_finite() && radius >= 0.0
}

impl Scene {
    /// What [`scatter`](Self::scatter) has stood within a circle.
    pub fn scattered_within(&self, centre: Vec2, radius: f32) -> Vec<Scattered> {
        let grids = self
            .sprites
            .scattered
            .iter()
            .filter(|_| is_circle(centre, radius));
        let found = grids.flat_map(|grid| {
            let sprite = Some(grid.sprite).filter(|_| grid.model.is_none());
            grid.within(&self.ground, centre, radius)
                .map(move |instance| Scattered {
                    position: instance.foot,
                    height: instance.height,
                    sprite,
                    model: grid.model,
                })
        });
        found.collect()
    }

    /// Takes those away, and tells how many they were.
    pub fn remove_scattered(&mut self, centre: Vec2, radius: f32) -> usize {
        let grids = self
            .sprites
            .scattered
            .iter_mut()
            .filter(|_| is_circle(centre, radius));
        grids
            .map(|grid| grid.remove(&self.ground, centre, radius))
            .sum()
    }

    /// The same for good: later rules stand nothing in the circle either, and it has no [plants](Self::set_plants).
    pub fn keep_clear(&mut self, centre: Vec2, radius: f32) -> usize {
        if is_circle(centre, radius) && !self.sprites.clearings.contains(&(centre, radius)) {
            self.sprites.clearings.push((centre, radius));
        }
        self.remove_scattered(centre, radius)
    }
}
