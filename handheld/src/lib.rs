//! The game that the Game Boy Advance and the Odroid Go both run.
//!
//! **This crate is the game itself, not a library to build on.** Its items are public for the devices and
//! the `skyridge` command, which ask for its exact version, and they change with the game. To draw
//! terrain on a device of your own, use `skyridge_renderer::reduced`.
//!
//! A device checks its [`Cartridge`], starts a [`Game`], and then for each frame passes it the
//! [`Buttons`], draws its [`View`] under its [`Overlay`] and plays its [`Sound`]. None of that needs an
//! allocator or floats. With the `std` feature, [`host`] makes packs, puts them into firmware and previews them.

#![cfg_attr(not(feature = "std"), no_std)]

mod aircraft;
mod buttons;
mod cartridge;
mod chart;
mod chase;
mod course;
mod dashboard;
mod device;
mod game;
#[cfg(feature = "std")]
pub mod host;
mod instruments;
mod menu;
mod object;
mod overlay;
mod pack;
mod record;
mod run;
mod saves;
mod scale;
mod shade;
mod sound;
mod start;
mod strip;
mod text;
mod world;

pub use {
    aircraft::Aircraft,
    buttons::Buttons,
    cartridge::{Cartridge, Directory},
    chart::Chart,
    dashboard::{BATTERY_BARS, Dashboard},
    device::{Device, Mode},
    game::{Game, Memory, View},
    object::{Figure, Object, Tint},
    overlay::{Glyph, Ink, Overlay},
    pack::{Pack, PackError},
    record::SAVE_WORDS,
    run::{Phase, Run},
    saves::{SAVE_SLOTS, SaveMemory},
    sound::{Hertz, Sound},
    strip::{Strip, draw_glyph},
    world::{ROUGHNESS, SMOOTHING_PASSES},
};
