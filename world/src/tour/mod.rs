//! Where the camera goes when nobody steers it: the tour, and the first view.

mod coarse_map;
mod composition;
mod flight;
mod route;
mod viewpoint;

pub use flight::Tour;
pub(crate) use flight::{FOV, far_for, highest_near};
pub(crate) use viewpoint::{facing_the_land, viewpoint};
