//! A column raycaster for heightmaps.

#![cfg_attr(not(feature = "std"), no_std)]

pub mod hud;
pub mod reduced;
