//! The window, flown with real keys on a real X server, and checked by what is on the screen.

#![cfg(all(feature = "window", target_os = "linux"))]

mod desktop;
mod flying;
mod picture;
mod wayland;
mod worlds;
