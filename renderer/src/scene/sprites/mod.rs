//! Billboards in the world: their art, and where they stand.

mod art;
mod billboard;
mod grid;
mod placement;

use skyridge_textures::Sprite;

use super::{ground::Ground, region::Region};
pub use billboard::{Billboard, Plants, Scatter, SpriteId};
pub(crate) use {
    art::Art,
    grid::{Instance, ScatterGrid},
    placement::Placer,
};

#[derive(Default)]
pub(crate) struct Sprites {
    pub placed: Vec<Billboard>,
    pub art: Vec<Art>,
    pub scattered: Vec<ScatterGrid>,
    pub plants: Vec<Plants>,
    /// The centres and radii of circles in which nothing is scattered or planted.
    pub clearings: Vec<(glam::Vec2, f32)>,
    pub near_fade: Option<f32>,
}

impl Sprites {
    pub fn is_empty(&self) -> bool {
        self.placed.is_empty() && self.scattered.iter().all(|grid| grid.model.is_some())
    }

    pub fn add_art(&mut self, sprite: &Sprite) -> SpriteId {
        self.art.push(Art::new(sprite));
        SpriteId(self.art.len() as u32 - 1)
    }

    pub fn add_retimed_art(&mut self, sprite: SpriteId, frame_ms: u32) -> SpriteId {
        let Some(art) = self.art.get(sprite.0 as usize) else {
            return sprite;
        };
        let mut art = art.retimed(frame_ms);
        for view in &mut art.views {
            self.art.push(self.art[*view as usize].retimed(frame_ms));
            *view = self.art.len() as u32 - 1;
        }
        self.art.push(art);
        SpriteId(self.art.len() as u32 - 1)
    }

    pub fn add_views(&mut self, views: &[SpriteId]) -> Option<SpriteId> {
        let numbers = views
            .iter()
            .map(|view| self.art.get(view.0 as usize).map(|_| view.0))
            .collect::<Option<_>>()?;
        self.art
            .push(self.art[views.first()?.0 as usize].with_views(numbers));
        Some(SpriteId(self.art.len() as u32 - 1))
    }

    /// Tells how many billboards it has.
    pub fn add_scattered(&mut self, grid: ScatterGrid) -> usize {
        let count = grid.instances.len();
        if count > 0 {
            self.scattered.push(grid);
        }
        count
    }

    /// Puts the scattered billboards of a region back on the ground.
    pub fn drop_to_ground(&mut self, ground: &Ground, region: Region) {
        self.scattered
            .iter_mut()
            .for_each(|grid| grid.drop_to_ground(ground, region));
    }
}
