//! The computer's side: making a pack of any world, putting it into firmware, and previewing it.

mod art;
mod color;
mod error;
mod firmware;
mod fit;
mod fw;
mod options;
mod packed;
mod paint;
mod palettes;
mod screen;
mod sky;

pub use art::Art;
pub use error::FirmwareError;
pub use firmware::Firmware;
pub use options::{Note, Options};
pub use packed::Packed;
pub use screen::screen;
