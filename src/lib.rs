//! A software voxel-terrain renderer.

pub mod instruments;
pub mod world;

pub use glam;
pub use skyridge_renderer as renderer;
pub use skyridge_terrain as terrain;
pub use skyridge_textures as textures;
