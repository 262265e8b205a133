//! The light that falls on the land. It does not depend on the eye, so the surface cache may hold it.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, Vec3A};

use super::scattering::{Medium, OZONE, OZONE_FOR_SUNLIGHT, USUAL_DUST};
use crate::scene::{Scene, sky::MOONLIGHT_BELOW};

/// White land that faces a high sun is shown about this bright.
const DAYLIGHT_GAIN: f32 = 1.53;
/// As the light fails the eye makes up for this power of the loss, down to this much light.
const ADAPTATION: f32 = 0.68;
const DARKEST: f32 = 6e-5;
/// It also takes a part of the afternoon sun's yellow for white.
const WHITE_BALANCE: Vec3A = Vec3A::new(0.95, 1.0, 1.1);
/// Textures are brighter than true land, so the sky has to be too.
pub(super) const SKY_GAIN: f32 = 2.3;
const SKYLIGHT_GAIN: f32 = 2.1;
/// The night as it is seen, not as it is: the full moon's light, and that of the sky with no moon.
const MOONLIGHT: Vec3 = Vec3::new(0.13, 0.18, 0.3);
const STARLIGHT: Vec3 = Vec3::new(0.005, 0.011, 0.03);
/// In kilometres: the altitudes that stand for the lowest and highest land where units are unknown.
const NOMINAL_ALTITUDES: [f32; 2] = [0.3, 2.5];

/// Colours are linear light, as it is shown.
#[derive(Clone, Copy)]
pub(crate) struct Daylight {
    /// The sun's direction, or at night the moon's.
    pub toward_sun: Vec3,
    /// What that, and the whole sky, add to a white surface that faces them.
    pub sunlight: Vec3,
    pub skylight: Vec3,
    /// The sunlight is that of this altitude. It grows by `gain_upward` over the next `rise` world units.
    pub altitude: f32,
    pub rise: f32,
    pub gain_upward: Vec3,
    /// What colours that have their own light are multiplied by: 1 by day.
    pub unlit: Vec3,
    /// From 0 by day to 1 at night.
    pub night: f32,
    /// From the light above the air to what is shown.
    pub(super) gain: Vec3A,
}

pub(super) fn medium(scene: &Scene, dust: f32) -> Medium {
    let air = scene.atmosphere();
    Medium {
        gas: air.gas,
        ozone: OZONE,
        dust,
        dust_albedo: Vec3A::from_array(
            air.dust_color
                .map(|channel| (f32::from(channel) / 255.0).powi(2)),
        ),
    }
}

impl Daylight {
    pub fn new(scene: &Scene) -> Self {
        let (ground, air, sun) = (&scene.ground, scene.atmosphere(), scene.sun().direction());
        let (altitude, rise, medium) = (
            ground.initial_range.0,
            ground.height_scale(),
            medium(scene, USUAL_DUST * air.dust),
        );
        let kilometres = if air.is_in_metres {
            [altitude, altitude + rise].map(|metres| (metres / 1e3).clamp(0.2, 9.0))
        } else {
            NOMINAL_ALTITUDES
        };
        let beam = Medium {
            ozone: OZONE_FOR_SUNLIGHT,
            ..medium
        };
        let [low, high] = kilometres.map(|altitude| beam.transmittance(altitude, sun.z));

        // Four rays that each stand for a quarter of the light on level ground.
        let bearing = sun.truncate().normalize_or(Vec2::X);
        let rays =
            [(0.7, 0.3), (2.4, 0.45), (1.6, 0.75), (0.0, 0.95)].map(|(turn, up): (f32, f32)| {
                (Vec2::from_angle(turn).rotate(bearing) * (1.0 - up * up).sqrt()).extend(up)
            });
        let sky: Vec3A = rays
            .into_iter()
            .map(|ray| medium.radiance(kilometres[0], ray, sun, 8))
            .map(|light| (light.smooth + light.forward * 0.12) * (PI / 4.0))
            .sum();

        let brightness = (low.midpoint(high) * (0.22 + 0.85 * sun.z.max(0.0))
            + sky * SKYLIGHT_GAIN)
            .dot(Vec3A::new(0.3, 0.55, 0.15));
        let (exposure, adapted) = (
            scene.exposure().exp2(),
            (brightness + DARKEST).powf(-ADAPTATION) * 0.79,
        );
        let gain =
            Vec3A::ONE.lerp(WHITE_BALANCE, air.gas.min(1.0)) * (DAYLIGHT_GAIN * adapted * exposure);
        let night = ((MOONLIGHT_BELOW - scene.sun().elevation) / 5.0).clamp(0.0, 1.0);
        let moon = scene.moon();
        let moonlight =
            MOONLIGHT * (night * exposure * moon.lit * (moon.elevation / 5.0).clamp(0.0, 1.0));
        // Shadows are less blue than the sky, since clouds and land light them too.
        let skylight = Vec3::from(sky.lerp(Vec3A::splat(sky.y), 0.3) * gain * SKYLIGHT_GAIN)
            + STARLIGHT * (night * exposure)
            + moonlight * Vec3::new(0.07, 0.1, 0.14);
        let dusk = ((4.0 - scene.sun().elevation) / 8.0).clamp(0.0, 1.0);
        Self {
            toward_sun: scene.key_light().direction(),
            sunlight: Vec3::from(low * gain) + moonlight,
            skylight,
            altitude,
            rise,
            gain_upward: ((high - low) * gain).into(),
            unlit: Vec3::splat(exposure).lerp(
                (skylight + moonlight * 0.6).min(Vec3::splat(exposure)),
                dusk * (2.0 - dusk),
            ),
            night,
            gain,
        }
    }

    /// The sunlight halfway up the land, which is that of water, sprites and whatever else needs only one.
    pub fn middle_sunlight(&self) -> Vec3 {
        self.sunlight + self.gain_upward / 2.0
    }
}
