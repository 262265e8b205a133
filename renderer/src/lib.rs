//! A column raycaster for heightmaps.
//!
//! A [`Scene`] holds the land, its light, its sprites and its models. A [`Renderer`] draws what a [`Camera`] sees
//! of it into a [`Frame`], whose pixels the caller owns. [`hud`] and [`reduced`] need no feature
//! and no allocator. The rest needs the feature `in-memory`, or `std`, which adds the file formats.
//!
//! ```
//! use glam::vec3;
//! use skyridge_renderer::{Camera, Frame, Renderer, Scene};
//! use skyridge_terrain::Heightmap;
//!
//! let scene = Scene::new(Heightmap::from_fn(64, 64, |_, _| 0.0)?);
//! let camera = Camera::new(vec3(32.5, 32.5, 10.0)).with_look(0.0, -90.0, 0.0);
//! let (mut pixels, mut depth) = ([[0; 4]; 9], [0.0; 9]);
//! let frame = Frame::new(&mut pixels, 3, 3).with_depth(&mut depth);
//! Renderer::new().render(&scene, &camera, 0.0, frame)?;
//! assert!((depth[4] - 10.0).abs() < 0.01);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(feature = "in-memory"), no_std)]
#![warn(missing_debug_implementations)]

pub mod hud;
pub mod reduced;

#[cfg(feature = "in-memory")]
mod air;
#[cfg(feature = "in-memory")]
mod camera;
#[cfg(feature = "in-memory")]
mod clipmap;
#[cfg(feature = "in-memory")]
mod error;
#[cfg(feature = "in-memory")]
mod frame;
#[cfg(feature = "in-memory")]
mod inspect;
#[cfg(feature = "in-memory")]
mod march;
#[cfg(feature = "in-memory")]
mod paint;
#[cfg(feature = "in-memory")]
mod panorama;
#[cfg(feature = "in-memory")]
mod pinhole;
#[cfg(feature = "in-memory")]
mod planar;
#[cfg(feature = "in-memory")]
mod profile;
#[cfg(feature = "in-memory")]
mod render;
#[cfg(feature = "in-memory")]
mod resample;
#[cfg(feature = "in-memory")]
mod scene;
#[cfg(feature = "in-memory")]
mod shade;
#[cfg(feature = "in-memory")]
mod simd;
#[cfg(feature = "in-memory")]
mod style;
#[cfg(feature = "in-memory")]
mod surface;
#[cfg(feature = "in-memory")]
mod view;
#[cfg(feature = "in-memory")]
mod workers;

#[cfg(feature = "in-memory")]
pub use {
    camera::{Camera, Projection},
    error::Error,
    frame::Frame,
    glam,
    inspect::Illumination,
    profile::Profile,
    render::Renderer,
    scene::{
        Scene,
        clearing::Scattered,
        lamps::PointLight,
        light::Sun,
        materials::{Material, MaterialTextures, Materials},
        models::{ModelId, ModelInstance},
        noise::prepare_noise,
        playback::Playback,
        queries::Overview,
        ray::{Hit, Ray, Struck},
        sight::Sight,
        sky::{Atmosphere, Moon},
        sprites::{Billboard, Plants, Scatter, SpriteId},
    },
    simd::SimdLevel,
    style::Style,
};
