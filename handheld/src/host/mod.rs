//! The computer's side: making a pack of any world, putting packs into firmware, and playing them.

mod art;
mod color;
mod error;
mod esp_image;
mod firmware;
mod fit;
mod fw;
mod handheld;
mod options;
mod packed;
mod paint;
mod palettes;
mod pilot;
mod scenery;
mod screen;
mod sky;
mod version_1;

pub use art::Art;
pub use error::FirmwareError;
pub use esp_image::{EspImage, Segment};
pub use firmware::Firmware;
pub use handheld::{Handheld, Saves, TO_FREE_FLIGHT, TO_TIMED_RUN};
pub use options::{Materials, Note, Options, Place, SpriteRule};
pub use packed::Packed;
pub use pilot::pilot;
pub use screen::screen;
