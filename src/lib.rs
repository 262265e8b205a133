//! A software voxel-terrain renderer.

pub mod instruments;
mod stage;
mod tour;
pub mod world;

pub use {stage::Stage, tour::Tour};

pub use glam;
pub use skyridge_renderer as renderer;
pub use skyridge_terrain as terrain;
pub use skyridge_textures as textures;
