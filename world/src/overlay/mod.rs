//! What is drawn over the land with smooth edges: tracks, labels, and the instruments that go with them.

pub mod bearings;
pub mod fade;
pub mod follow;
pub mod labels;
pub mod lettering;
pub mod line;
pub mod paint;
pub mod route;
pub mod travel;

mod layers;

pub use layers::Overlays;
