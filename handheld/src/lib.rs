//! The game that the Game Boy Advance and the Odroid Go both run.
//!
//! A device checks its [`Pack`], starts a [`Game`], and then for each frame passes it the
//! [`Buttons`] and draws its [`View`] under its [`Overlay`]. None of that needs an allocator or
//! floats. With the `std` feature, [`host`] makes packs, puts them into firmware and previews them.

#![cfg_attr(not(feature = "std"), no_std)]

mod buttons;
mod chart;
mod dashboard;
mod device;
mod flight;
mod game;
#[cfg(feature = "std")]
pub mod host;
mod overlay;
mod pack;
mod shade;
mod strip;
mod world;

pub use buttons::Buttons;
pub use chart::Chart;
pub use dashboard::{BATTERY_BARS, Dashboard};
pub use device::{Device, Mode};
pub use game::{Game, View};
pub use overlay::{Glyph, Ink, Overlay};
pub use pack::{Pack, PackError};
pub use strip::{Strip, draw_glyph};
pub use world::{Planes, ROUGHNESS, SMOOTHING_PASSES};
