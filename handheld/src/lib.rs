//! The game that the Game Boy Advance and the Odroid Go both run.
//!
//! **This crate has no public API.** It is published because the `skyridge` command needs it, and all of
//! it may change in any release. To draw terrain on a device of your own, use `skyridge_renderer::reduced`.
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
#[doc(hidden)]
pub mod host;
mod overlay;
mod pack;
mod shade;
mod strip;
mod world;

#[doc(hidden)]
pub use {
    buttons::Buttons,
    chart::Chart,
    dashboard::{BATTERY_BARS, Dashboard},
    device::{Device, Mode},
    game::{Game, View},
    overlay::{Glyph, Ink, Overlay},
    pack::{Pack, PackError},
    strip::{Strip, draw_glyph},
    world::{Planes, ROUGHNESS, SMOOTHING_PASSES},
};
