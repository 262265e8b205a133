//! A world, from its description to its pictures.
//!
//! A [`Description`] comes from a world file or from code, and a [`Stage`] is that world made ready.
//! [`Stage::draw`] draws one [`Shot`] of it, as each [`Still`] and each frame of a [`Film`] does.

#![warn(missing_debug_implementations)]

mod art;
pub mod built_in;
mod description;
mod error;
mod file;
mod film;
mod gps;
pub mod instruments;
mod landscape;
mod load;
mod memory;
mod models;
mod moment;
mod overlay;
mod path;
mod photo_sphere;
mod scenery;
mod stage;
mod still;
mod table;
mod tour;

pub use art::Art;
pub use description::{Description, StartingView, Target, TerrainSource};
pub use error::{Cause, Diagnostic, Error, Remark};
pub use film::{Film, FilmFormat, Motion};
pub use gps::{Places, Track};
pub use landscape::Landscape;
pub use load::{Source, World};
pub use models::ModelRule;
pub use moment::Moment;
pub use overlay::{fade::LiveLabels, follow::Follow};
pub use path::{CameraPath, Trajectory};
pub use scenery::{MaterialSettings, Placement, SpriteRule};
pub use skyridge_assets::WORLD as BUILT_IN_FILES;
pub use stage::{Shot, Sighting, Stage};
pub use still::{PictureFormat, Still};
pub use tour::Tour;
