//! What is over the land: the air, the moon, and how brightly it is all shown.

use super::{ground::Ground, light::Sun};

/// In degrees. With the sun lower than this no summit is lit, and the moon casts the shadows.
pub(crate) const MOONLIGHT_BELOW: f32 = -4.0;
/// In metres: how far off the Earth's usual air half hides land at sea level, and over what height it thins.
const USUAL_HAZE: f32 = 75_000.0;
const HAZE_HEIGHT: f32 = 2500.0;
/// So much haze leaves a fortieth of the land's light.
const ALL_BUT_LOST: f32 = 7.0;

/// What the air is made of. The default is the Earth's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Atmosphere {
    /// How much gas there is, which makes the sky blue: 1 on Earth.
    pub gas: f32,
    /// How much dust and damp: 1 on a clear day.
    pub dust: f32,
    /// The colour of that.
    pub dust_color: [u8; 3],
    /// Whether world units are metres. The air then goes by true distances and altitudes, not by the map's size.
    pub is_in_metres: bool,
}

impl Default for Atmosphere {
    fn default() -> Self {
        Self {
            gas: 1.0,
            dust: 1.0,
            dust_color: [242; 3],
            is_in_metres: false,
        }
    }
}

/// Where the moon stands, in degrees as for the [`Sun`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moon {
    /// Clockwise from north.
    pub azimuth: f32,
    /// Above the horizon.
    pub elevation: f32,
    /// The share of its disc that is lit.
    pub lit: f32,
}

impl Moon {
    /// A moon so many degrees clockwise from north and above the horizon, with this share lit.
    pub const fn new(azimuth: f32, elevation: f32, lit: f32) -> Self {
        Self {
            azimuth,
            elevation,
            lit,
        }
    }

    /// One that is nearly full, and rises as the sun sets.
    pub(super) fn opposite(sun: Sun) -> Self {
        Self::new(sun.azimuth + 160.0, (-2.0 * sun.elevation).min(32.0), 0.96)
    }

    pub(crate) fn place(self) -> Sun {
        Sun::new(self.azimuth, self.elevation)
    }
}

/// How the thickness of the air was given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Thickness {
    Usual,
    Haze(f32),
    Visibility(f32),
}

pub(crate) struct Haze {
    /// For each world unit, at the altitude `floor` and below.
    pub density: f32,
    pub floor: f32,
    pub scale_height: f32,
    /// In the sky, as [`Atmosphere::dust`].
    pub dust: f32,
}

impl Haze {
    pub(super) fn new(thickness: Thickness, air: Atmosphere, ground: &Ground) -> Self {
        let (lowest, rise) = (
            ground.water.unwrap_or(ground.initial_range.0),
            ground.height_scale(),
        );
        let (usual, per_map) = (
            0.45 * air.gas + 0.55 * air.dust,
            ground.distance_scale().recip(),
        );
        let (density, floor, scale_height) = match thickness {
            Thickness::Usual if air.is_in_metres => {
                (usual / USUAL_HAZE, lowest.min(0.0), HAZE_HEIGHT)
            }
            Thickness::Usual => (usual * per_map, lowest, rise),
            Thickness::Haze(haze) => (haze * per_map, lowest, rise),
            // It is to hold from any place on the land.
            Thickness::Visibility(distance) => (ALL_BUT_LOST / distance, lowest + 1.5 * rise, rise),
        };
        let thickened = match thickness {
            Thickness::Usual => 1.0,
            Thickness::Haze(haze) => haze,
            Thickness::Visibility(_) if air.is_in_metres => density * USUAL_HAZE / 2.0,
            Thickness::Visibility(_) => density / per_map,
        };
        Self {
            density,
            floor,
            scale_height,
            dust: air.dust * thickened.clamp(0.3, 16.0),
        }
    }
}
