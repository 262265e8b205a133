//! The first view of a world.

use skyridge_renderer::{Camera, Scene};

use super::Tour;

/// A view that shows the land well, whatever its scale.
pub(crate) fn viewpoint(_scene: &Scene, tour: &Tour) -> Camera {
    tour.camera(0.0)
}
