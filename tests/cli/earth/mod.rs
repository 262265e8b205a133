//! Mosaics, tile pyramids and the round Earth.

mod flights;
pub mod geodesics;
pub mod land;
mod mosaics;
mod network;
mod places;
mod pyramids;
mod round;
mod server;
