//! What the instruments show.

use std::time::Duration;

use glam::Vec3;

/// What the instruments show. Start from [`FlightData::default`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FlightData {
    /// East, south and altitude, in world units.
    pub position: Vec3,
    /// Degrees clockwise from north.
    pub heading: f32,
    /// Degrees, positive upward.
    pub pitch: f32,
    /// Degrees, positive with the right wing down.
    pub roll: f32,
    /// In world units; none where there is no ground below.
    pub height_above_ground: Option<f32>,
    /// World units a second.
    pub speed: f32,
    /// How long a frame takes. Without it that gauge is left out, as it must be from a repeatable film.
    pub frame_time: Option<Duration>,
    /// Seconds, for what is animated.
    pub time: f64,
    /// The camera's latitude and longitude, on land that has a place on its planet.
    pub lat_lon: Option<(f64, f64)>,
    /// The heading at which the compass shows north.
    pub north: f32,
    /// Whether world units are known to be metres.
    pub is_in_metres: bool,
    /// The share of a stage's first track that has been gone. The stage then shows that journey.
    pub progress: Option<f64>,
    /// The field of view of a panorama. A stage then shows a compass scale.
    pub panorama: Option<f32>,
}
