//! A column raycaster for heightmaps.
//!
//! A [`Scene`] holds the land, its light and its sprites. A [`Renderer`] draws what a [`Camera`] sees
//! of it into a [`Frame`], whose pixels the caller owns. [`hud`] and [`reduced`] also work without
//! the `std` feature, and need no allocator.
//!
//! ```
//! use glam::vec3;
//! use skyridge_renderer::{Camera, Frame, Renderer, Scene};
//! use skyridge_terrain::Heightmap;
//!
//! let scene = Scene::new(Heightmap::new(64, 64, vec![0; 64 * 64])?);
//! let camera = Camera::new(vec3(32.5, 32.5, 10.0)).with_look(0.0, -90.0, 0.0);
//! let (mut pixels, mut depth) = ([[0; 4]; 9], [0.0; 9]);
//! let frame = Frame::new(&mut pixels, 3, 3).with_depth(&mut depth);
//! Renderer::new().render(&scene, &camera, 0.0, frame)?;
//! assert!((depth[4] - 10.0).abs() < 0.01);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(feature = "std"), no_std)]
#![warn(missing_debug_implementations)]

pub mod hud;
pub mod reduced;

#[cfg(feature = "std")]
mod camera;
#[cfg(feature = "std")]
mod debug;
#[cfg(feature = "std")]
mod frame;
#[cfg(feature = "std")]
mod march;
#[cfg(feature = "std")]
mod render;
#[cfg(feature = "std")]
mod scene;
#[cfg(feature = "std")]
mod shade;
#[cfg(feature = "std")]
mod simd;
#[cfg(feature = "std")]
mod sprites;
#[cfg(feature = "std")]
mod view;
#[cfg(feature = "std")]
mod workers;

#[cfg(feature = "std")]
pub use {
    camera::Camera,
    frame::Frame,
    glam,
    render::{Renderer, Style},
    scene::{
        Scene,
        light::Sun,
        materials::{MaterialTextures, Materials},
    },
    simd::SimdLevel,
    sprites::{Billboard, Scatter, SpriteId},
};

#[cfg(feature = "std")]
#[doc(hidden)]
pub use scene::noise::prepare_noise;

/// A camera, a frame or a setting that cannot be drawn, and why.
#[cfg(feature = "std")]
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);
