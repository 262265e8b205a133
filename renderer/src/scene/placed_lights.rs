//! A scene's point lights, and the lamps that a frame makes of them.

use glam::Vec3;

use super::lamps::{Lamp, PointLight};
use super::{Scene, stream::Access};

/// By day the eye sees this share of their light.
const BY_DAY: f32 = 0.15;

impl Scene {
    /// Its point lights.
    pub fn lights(&self) -> &[PointLight] {
        &self.lights
    }

    /// The same, to add to, move or remove between frames. The land within range of one that changes is lit anew.
    pub fn lights_mut(&mut self) -> &mut Vec<PointLight> {
        &mut self.lights
    }

    /// Of a source's, only those within `far` of a position on its plane. `daylight` is 1 by day, times the exposure.
    pub(crate) fn lamps(
        &self,
        access: Option<&Access>,
        near: glam::DVec2,
        far: f64,
        daylight: impl FnOnce() -> f32,
    ) -> Vec<Lamp> {
        if self.lights.is_empty() {
            return Vec::new();
        }
        let exposure = self.exposure().exp2();
        let gain = 2.0 * (exposure - (1.0 - BY_DAY) * daylight());
        let lamp = |light: &PointLight| {
            let place = light.position.truncate().as_dvec2();
            let place = access.map_or(place, |access| access.local(place));
            if !(light.position.is_finite()
                && (1e-6..1e15).contains(&light.range)
                && (1e-6..1e6).contains(&light.brightness))
                || access.is_some() && place.distance(near) > far + f64::from(light.range)
            {
                return None;
            }
            let data = access.map_or_else(
                || self.heightmap().altitude_at(place.as_vec2()),
                |access| access.altitude(0, place),
            );
            let ground = data.map(|data| self.finest_altitude(access, place).unwrap_or(data));
            Some(Lamp {
                position: place.extend(
                    (light.position.z + ground.filter(|_| light.on_ground).unwrap_or(0.0)).into(),
                ),
                range: light.range,
                relief: ground.zip(data).map_or(0.0, |(ground, data)| ground - data),
                color: Vec3::from(
                    light
                        .color
                        .map(|channel| (f32::from(channel) / 255.0).powi(2)),
                ) * (gain * light.brightness),
            })
        };
        self.lights.iter().filter_map(lamp).collect()
    }
}
