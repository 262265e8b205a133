//! Builds the Odroid Go's firmware, and runs it in an emulator.

mod assembly;
mod console;
mod debian;
pub mod espup;
mod link;
pub mod speed;
#[cfg(test)]
mod tests;

pub use debian::lint;
pub use link::{BUILT, build};
