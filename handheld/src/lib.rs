//! The game that the Game Boy Advance and the Odroid Go both run.
//!
//! **This crate is the game itself, not a library to build on.** Its items are public for the devices and
//! the `skyridge` command, which ask for its exact version, and they change with the game. To draw
//! terrain on a device of your own, use `skyridge_renderer::reduced`.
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
mod scale;
mod shade;
mod strip;
mod world;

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
