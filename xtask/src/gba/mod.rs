//! Builds the Game Boy Advance ROM, and runs it in mGBA.

mod console;
mod libretro;
mod rom;
pub mod speed;
#[cfg(test)]
mod tests;

pub use console::Console;
pub use rom::{Rom, build};
