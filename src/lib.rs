//! A software voxel-terrain renderer.
//!
//! A [`Stage`] is a world that is ready to be drawn. It opens a heightmap, an elevation file or a world file:
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! # let land = skyridge::terrain::Generator::new(Default::default(), 7).with_size(128).generate()?;
//! # land.write_png(std::fs::File::create("height.png")?)?;
//! let stage = skyridge::Stage::open("height.png")?;
//! let picture = stage.still(320, 180)?;
//! picture.save("view.png")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Renderer`] draws it into a [`Frame`] of pixels that you own. [`Stage::tour`] moves the camera,
//! [`Stage::pick`] goes from a pixel to the world and [`Camera::project`] back, and [`Scene::edit`] reshapes
//! the land between frames. A [`world::Film`] films it, and a [`viewer::Viewer`] flies it.
//!
//! There is one unit for everything, the metre for elevation data. From the heightmap's top-left
//! corner, x runs east, y south and z up. Angles are in degrees.
//!
//! A number that is not finite is never kept. A call that can fail refuses it, and any other ignores it.
//! Infinity is taken only where it means "no limit".

pub use glam;
pub use skyridge_renderer::{self as renderer, Camera, Frame, Renderer, Scene};
pub use skyridge_terrain as terrain;
pub use skyridge_textures as textures;
pub use skyridge_viewer as viewer;
pub use skyridge_world::{self as world, Stage, Tour, instruments};

#[cfg(all(doctest, feature = "window"))]
#[doc = include_str!("../docs/games.md")]
struct Guide;
