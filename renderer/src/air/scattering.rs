//! Light in a planet's air, after Hillaire's "A Scalable and Production Ready Sky and Atmosphere Rendering
//! Technique" (2020). Lengths are in kilometres, and the sun's irradiance above the air is 1.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::sync::LazyLock;

use glam::{FloatExt, Vec2, Vec3, Vec3A};

pub(super) const RADIUS: f32 = 6360.0;
const TOP: f32 = 80.0;
/// For each kilometre where they are thickest, over the whole bands of red, green and blue.
const RAYLEIGH: Vec3A = Vec3A::new(6.6e-3, 12.3e-3, 29.4e-3);
pub(super) const OZONE: Vec3A = Vec3A::new(1.75e-3, 1.5e-3, 0.0);
/// A low sun's own light is mostly the far red, which ozone lets through.
pub(super) const OZONE_FOR_SUNLIGHT: Vec3A = Vec3A::new(0.65e-3, 1.88e-3, 0.085e-3);
/// Dust on a clear day.
pub(super) const USUAL_DUST: f32 = 0.02;
/// Over these heights, gas and dust thin to 1/e.
const SCALE_HEIGHTS: Vec2 = Vec2::new(8.0, 1.2);
const OZONE_LAYER: [f32; 2] = [17.0, 33.0];
const GROUND_ALBEDO: f32 = 0.2;

#[derive(Clone, Copy)]
pub(super) struct Medium {
    /// 1 on Earth.
    pub gas: f32,
    /// Its extinction at altitude 0, and the share of that which it scatters.
    pub dust: f32,
    pub dust_albedo: Vec3A,
    pub ozone: Vec3A,
}

/// What comes along a ray.
#[derive(Default)]
pub(super) struct Radiance {
    /// All but what dust scatters straight from the sun.
    pub smooth: Vec3A,
    /// That, before its phase function.
    pub forward: Vec3A,
    /// What an even light of 1 would give.
    feedback: Vec3A,
}

/// Henyey and Greenstein's asymmetry of dust.
pub(super) const ASYMMETRY: f32 = 0.72;

/// How many scale heights of thickest air lie along a ray from so many up, by Schüler's approximation of Chapman's
/// function. It grows without bound where the ray meets the ground.
fn chapman(radius: f32, height: f32, cosine: f32) -> f32 {
    let grazing = (FRAC_PI_2 * (radius + height)).sqrt();
    let upward = grazing / ((grazing - 1.0) * cosine.abs() + 1.0) * (-height).exp();
    if cosine >= 0.0 {
        return upward;
    }
    let lowest = (1.0 - cosine * cosine).sqrt() * (radius + height);
    2.0 * (FRAC_PI_2 * lowest).sqrt() * (radius - lowest).min(30.0).exp() - upward
}

/// Where a ray from an altitude enters and leaves the sphere of another, if it meets that.
fn crossings(altitude: f32, cosine: f32, sphere: f32) -> Option<[f32; 2]> {
    let nearest = -(RADIUS + altitude) * cosine;
    let square = nearest * nearest + (sphere - altitude) * (2.0 * RADIUS + sphere + altitude);
    (square > 0.0)
        .then(|| [nearest - square.sqrt(), nearest + square.sqrt()].map(|along| along.max(0.0)))
}

impl Medium {
    pub const EARTH: Self = Self {
        gas: 1.0,
        dust: USUAL_DUST,
        dust_albedo: Vec3A::splat(0.9),
        ozone: OZONE,
    };

    /// Dust that has no weather to wash it out reaches as high as the gas.
    fn scale_heights(&self) -> Vec2 {
        Vec2::splat(SCALE_HEIGHTS.x).lerp(SCALE_HEIGHTS, self.gas.min(1.0))
    }

    /// The share of the sun that reaches an altitude, from a direction with this upward part.
    pub fn transmittance(&self, altitude: f32, cosine: f32) -> Vec3A {
        let [gas, dust] = self
            .scale_heights()
            .to_array()
            .map(|scale| scale * chapman(RADIUS / scale, altitude / scale, cosine));
        let [inner, outer] = OZONE_LAYER.map(|sphere| {
            crossings(altitude, cosine, sphere).map_or(0.0, |[near, far]| far - near)
        });
        let in_shadow = crossings(altitude, cosine, -4.0).is_some_and(|[near, _]| near > 0.0);
        let depth = (RAYLEIGH * gas + self.ozone * (outer - inner)) * self.gas + self.dust * dust;
        if in_shadow {
            Vec3A::ZERO
        } else {
            (-depth.min(Vec3A::splat(40.0))).exp()
        }
    }

    /// The light that the air sends to an eye at an altitude, from a unit direction.
    pub fn radiance(
        &self,
        altitude: f32,
        direction: Vec3,
        toward_sun: Vec3,
        steps: u32,
    ) -> Radiance {
        let cosine = direction.dot(toward_sun);
        self.march(
            altitude,
            direction,
            toward_sun,
            steps,
            (3.0 / (16.0 * PI) * (1.0 + cosine * cosine), Some(&MULTIPLE)),
        )
        .0
    }

    /// Also tells the share of the ground's light that comes through, and where that lies.
    fn march(
        &self,
        altitude: f32,
        direction: Vec3,
        toward_sun: Vec3,
        steps: u32,
        (phase, multiple): (f32, Option<&Multiple>),
    ) -> (Radiance, Vec3A) {
        let (mut sum, mut through) = (Radiance::default(), Vec3A::ONE);
        let [start, mut end] = crossings(altitude, direction.z, TOP).unwrap_or_default();
        let ground = crossings(altitude, direction.z, -0.05).filter(|[near, _]| *near > 0.0);
        end = ground.map_or(end, |[near, _]| near);
        // Steps are shortest where the ray is lowest, and at the eye.
        let lowest = (-(RADIUS + altitude) * direction.z).max(start).min(end);
        let before = if lowest > start {
            (steps / 2).max(1)
        } else {
            0
        };
        let place = |step: u32| match step.checked_sub(before) {
            Some(after) => {
                lowest + (end - lowest) * (after as f32 / (steps - before) as f32).powi(3)
            }
            None => start + (lowest - start) * (step as f32 / before as f32),
        };
        let sun_at = |along: f32| {
            let point = Vec3::Z * (RADIUS + altitude) + direction * along;
            (
                (point.length() - RADIUS).max(0.0),
                point.normalize().dot(toward_sun),
            )
        };
        for step in 0..steps {
            let (length, (height, sun)) = (
                place(step + 1) - place(step),
                sun_at(place(step).midpoint(place(step + 1))),
            );
            let Vec2 { x: gas, y: dust } =
                (-height / self.scale_heights()).exp() * Vec2::new(self.gas, self.dust);
            let ozone = (1.0 - (height - 25.0).abs() / 16.0).max(0.0) * self.gas;
            let extinction = RAYLEIGH * gas + self.ozone * ozone + (dust + 1e-9);
            let left = (-extinction * length).exp();
            let weight = through * (1.0 - left) / extinction;
            let (by_gas, by_dust, sunlight) = (
                RAYLEIGH * gas * weight,
                self.dust_albedo * dust * weight,
                self.transmittance(height, sun),
            );
            // The table is the Earth's, and so is its blue.
            let again = multiple.map_or(Vec3A::ZERO, |table| table.at(height, sun));
            let again = Vec3A::splat(again.y).lerp(again, self.gas.min(1.0));
            sum.smooth += by_gas * sunlight * phase + (by_gas + by_dust) * again;
            sum.forward += by_dust * sunlight;
            sum.feedback += by_gas + by_dust;
            through *= left;
        }
        let sun = sun_at(end).1;
        (
            sum,
            ground.map_or(Vec3A::ZERO, |_| {
                through * self.transmittance(0.0, sun) * (sun.max(0.0) * GROUND_ALBEDO / PI)
            }),
        )
    }
}

const ALTITUDES: usize = 6;
const SUNS: usize = 28;

/// The logarithm of the light that has been scattered more than once, by altitude and the sun's height.
struct Multiple([[Vec3A; SUNS]; ALTITUDES]);

static MULTIPLE: LazyLock<Multiple> = LazyLock::new(|| {
    const RAYS: u32 = 24;
    let entry = |row: usize, column: usize| {
        // The sun's height is finest round the horizon, where the light changes fastest.
        let (altitude, warped) = (
            0.1 + 2.0 * (row * row) as f32,
            column as f32 / (SUNS - 1) as f32 * 1.6 - 0.6,
        );
        let up = warped * warped.abs();
        let (mut light, mut feedback) = (Vec3A::ZERO, Vec3A::ZERO);
        for ray in 0..RAYS {
            let rise = 1.0 - (2 * ray + 1) as f32 / RAYS as f32;
            let direction = (Vec2::from_angle(ray as f32 * 0.618_034 * TAU)
                * (1.0 - rise * rise).sqrt())
            .extend(rise);
            let (sum, ground) = Medium::EARTH.march(
                altitude,
                direction,
                Vec3::new((1.0 - up * up).max(0.0).sqrt(), 0.0, up),
                10,
                (0.25 / PI, None),
            );
            light += (sum.smooth + sum.forward * (0.25 / PI) + ground) / RAYS as f32;
            feedback += sum.feedback / RAYS as f32;
        }
        (light / (1.0 - feedback) + 1e-12).ln()
    };
    Multiple(std::array::from_fn(|row| {
        std::array::from_fn(|column| entry(row, column))
    }))
});

impl Multiple {
    fn at(&self, altitude: f32, sun: f32) -> Vec3A {
        let warped = sun.abs().sqrt().copysign(sun);
        let [row, column] = [
            ((altitude / 2.0).sqrt(), ALTITUDES),
            (
                f32::inverse_lerp(-0.6, 1.0, warped) * (SUNS - 1) as f32,
                SUNS,
            ),
        ]
        .map(|(place, count)| place.clamp(0.0, count as f32 - 1.001));
        let along = |row: &[Vec3A; SUNS]| {
            row[column as usize].lerp(row[column as usize + 1], column.fract())
        };
        along(&self.0[row as usize])
            .lerp(along(&self.0[row as usize + 1]), row.fract())
            .exp()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_air_mass_is_kasten_and_youngs() {
        for (elevation, mass) in [(90_f32, 1.0), (30.0, 1.994), (10.0, 5.586), (0.0, 37.92)] {
            let ours = chapman(RADIUS / 8.0, 0.0, elevation.to_radians().sin());
            assert!((ours / mass - 1.0).abs() < 0.11, "{elevation}: {ours}");
        }
    }
}
