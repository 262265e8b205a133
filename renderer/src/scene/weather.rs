//! A scene's sun, moon, air and clouds.

use super::sky::{Atmosphere, Haze, MOONLIGHT_BELOW, Moon, Thickness};
use super::{Scene, light::Sun, revision::Revision};

impl Scene {
    /// Where the sun stands.
    pub fn sun(&self) -> Sun {
        self.sun
    }

    /// Moves the sun, and casts every shadow anew. Below the horizon it gives twilight, and then night.
    pub fn set_sun(&mut self, sun: Sun) {
        if sun.azimuth.is_finite() && sun.elevation.is_finite() && sun != self.sun {
            self.sun = Sun {
                elevation: sun.elevation.clamp(-90.0, 90.0),
                ..sun
            };
            self.refresh_shadows();
        }
    }

    /// Where the moon stands.
    pub fn moon(&self) -> Moon {
        self.moon.unwrap_or_else(|| Moon::opposite(self.sun))
    }

    /// Places the moon. Without a place it is nearly full, and rises as the sun sets.
    pub fn set_moon(&mut self, moon: Option<Moon>) {
        if moon.is_none_or(|moon| (moon.azimuth + moon.elevation + moon.lit).is_finite())
            && moon != self.moon
        {
            self.moon = moon.map(|moon| {
                Moon::new(
                    moon.azimuth,
                    moon.elevation.clamp(-90.0, 90.0),
                    moon.lit.clamp(0.0, 1.0),
                )
            });
            self.refresh_shadows();
        }
    }

    /// What casts the shadows. A sun that has just set still reaches the summits.
    pub(crate) fn key_light(&self) -> Sun {
        let light = if self.sun.elevation < MOONLIGHT_BELOW {
            self.moon().place()
        } else {
            self.sun
        };
        Sun::new(light.azimuth, light.elevation.max(0.01))
    }

    /// How thick the air is, as [`set_haze`](Self::set_haze) has it.
    pub fn haze(&self) -> f32 {
        match self.thickness {
            Thickness::Haze(haze) => haze,
            _ => self.haze_profile().density * self.ground.distance_scale(),
        }
    }

    /// Sets how thick the air is, from 0 for none up to 1,000. At 1 it half hides land one map away. That is the
    /// default, unless the [`Atmosphere`] is in metres.
    pub fn set_haze(&mut self, haze: f32) {
        if haze.is_finite() {
            self.thickness = Thickness::Haze(haze.clamp(0.0, 1000.0));
        }
    }

    /// The same by the distance at which land is all but lost.
    pub fn set_visibility(&mut self, distance: f32) {
        if distance.is_finite() {
            self.thickness = Thickness::Visibility(distance.max(1e-6));
        }
    }

    pub(crate) fn haze_profile(&self) -> Haze {
        Haze::new(self.thickness, self.atmosphere, &self.ground)
    }

    /// The altitude up to which mist fills the valleys, if there is any.
    pub fn mist(&self) -> Option<f32> {
        self.mist
    }

    /// Sets that. Only the smooth style has it.
    pub fn set_mist(&mut self, altitude: Option<f32>) {
        if altitude.is_none_or(f32::is_finite) {
            self.mist = altitude;
        }
    }

    /// What the air is made of.
    pub fn atmosphere(&self) -> Atmosphere {
        self.atmosphere
    }

    /// Sets what the air is made of, with up to 100 times the Earth's gas or dust.
    pub fn set_atmosphere(&mut self, air: Atmosphere) {
        if (air.gas + air.dust).is_finite() && air != self.atmosphere {
            self.atmosphere = Atmosphere {
                gas: air.gas.clamp(0.0, 100.0),
                dust: air.dust.clamp(0.0, 100.0),
                ..air
            };
            self.revision = Revision::new();
        }
    }

    /// By how many stops the picture is brighter than the automatic exposure makes it.
    pub fn exposure(&self) -> f32 {
        self.exposure
    }

    /// Sets that, from -16 to 16.
    pub fn set_exposure(&mut self, stops: f32) {
        if stops.is_finite() && stops != self.exposure {
            (self.exposure, self.revision) = (stops.clamp(-16.0, 16.0), Revision::new());
        }
    }

    /// The fraction of the sky that clouds cover.
    pub fn clouds(&self) -> f32 {
        self.clouds
    }

    /// Sets the fraction of the sky that clouds cover, from 0 to 1. With any detail, they cast shadows on land that is lit.
    pub fn set_clouds(&mut self, cover: f32) {
        if cover.is_finite() && cover != self.clouds {
            (self.clouds, self.revision) = (cover.clamp(0.0, 1.0), Revision::new());
        }
    }
}
