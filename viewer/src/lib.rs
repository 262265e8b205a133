//! Flying over a world. It knows no window system and no clock: controls go in, and frames come out.
//!
//! For each frame, a front end calls [`Viewer::advance`], [`Viewer::draw`] and [`Viewer::presented`].
//! [`Viewer::next_change`] tells it how long it may sleep.

#![warn(missing_debug_implementations)]

mod flight;
mod land;
mod resolution;
mod rest;
mod upscale;
mod viewer;

pub use flight::Controls;
pub use viewer::{Command, Viewer};
