//! A software voxel-terrain renderer.
//!
//! A [`Stage`] is a world that is ready to be drawn. It opens a heightmap, an elevation file or a
//! world file, and a [`Renderer`] draws it into pixels that you own:
//!
//! ```
//! use skyridge::{Frame, Renderer, Stage};
//!
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! # let land = skyridge::terrain::Generator::new(Default::default(), 7).with_size(128).generate()?;
//! # land.write_png(std::fs::File::create("height.png")?)?;
//! let stage = Stage::open("height.png")?;
//! let (width, height) = (320, 180);
//! let mut pixels = vec![[0; 4]; (width * height) as usize];
//! let frame = Frame::new(&mut pixels, width, height);
//! Renderer::new().render(&stage.scene, &stage.camera(), 0.0, frame)?;
//! assert!(pixels.iter().all(|&[_, _, _, alpha]| alpha == 255));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Stage::tour`] moves the camera, [`Stage::pick`] goes from a pixel to the world and
//! [`Camera::project`] back, and [`Scene::edit`] reshapes the land between frames.
//!
//! There is one unit for everything, the metre for elevation data. From the heightmap's top-left
//! corner, x runs east, y south and z up. Angles are in degrees.
//!
//! Items that are hidden from these pages serve the `skyridge` command, and may change in any release.

#![warn(missing_debug_implementations)]

pub mod instruments;
mod stage;
mod tour;
pub mod world;

pub use {stage::Stage, tour::Tour};

pub use glam;
pub use skyridge_renderer as renderer;
pub use skyridge_renderer::{Camera, Frame, Renderer, Scene};
pub use skyridge_terrain as terrain;
pub use skyridge_textures as textures;
