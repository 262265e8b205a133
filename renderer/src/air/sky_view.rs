//! The clear sky as one eye sees it. In place of Hillaire's table it is a polynomial through a few marched rays,
//! which has no bands and needs no lookups.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, Vec3A};

use super::daylight::{Daylight, SKY_GAIN};
use super::scattering::{ASYMMETRY, Medium, RADIUS};
use crate::simd::*;

const TERMS: usize = 7;
const STEPS: u32 = 14;
/// The sine of the height above the horizon at which half of the terms have been spent, seen from the ground; and
/// the sine of the dip from which that is half as much.
const BAND: f32 = 0.14;
const NARROWING_DIP: f32 = 0.06;
/// The night's own glow at the horizon and the zenith, as multiples of its light on the land.
const NIGHT_GLOW: [f32; 2] = [1.0, 0.3];

/// Three bands of colour make the far haze yellower than it is.
const COOLING: Vec3A = Vec3A::new(0.88, 1.02, 1.04);

/// Each term's factor in red, green and blue, from the highest power on.
type Polynomial = [[f32; 3]; TERMS];

#[derive(Clone, Copy)]
pub(super) struct SkyView {
    /// Square roots of light: the factors of the powers 0 to 2 of the cosine of the bearing from the sun; and
    /// what dust scatters forward.
    polynomials: [Polynomial; 4],
    sun: Vec3,
    bearing: Vec2,
    dip: f32,
    band: f32,
    /// A quarter turn from the sun.
    pub horizon: Vec3,
}

/// Chebyshev and Lobatto's, from -1 to 1.
fn node(number: usize) -> f32 {
    -(number as f32 * PI / (TERMS - 1) as f32).cos()
}

/// The polynomial through a value at each node, by way of Newton's divided differences.
fn through(mut values: [Vec3A; TERMS]) -> Polynomial {
    let nodes: [f32; TERMS] = std::array::from_fn(node);
    for order in 1..TERMS {
        for last in (order..TERMS).rev() {
            values[last] = (values[last] - values[last - 1]) / (nodes[last] - nodes[last - order]);
        }
    }
    for first in (0..TERMS - 1).rev() {
        for power in first..TERMS - 1 {
            values[power] -= values[power + 1] * nodes[first];
        }
    }
    values.reverse();
    values.map(Into::into)
}

impl SkyView {
    /// For an eye so many kilometres up, whose horizon is drawn at the sine `dip` below the level.
    pub fn new(medium: &Medium, light: &Daylight, sun: Vec3, altitude: f32, dip: f32) -> Self {
        let (band, level) = (
            BAND / (1.0 + (dip / NARROWING_DIP).powi(2)),
            sun.truncate().length(),
        );
        let own_dip = (altitude * (2.0 * RADIUS + altitude)).sqrt() / (RADIUS + altitude);
        let gain = light.gain * Vec3A::ONE.lerp(COOLING, medium.gas.min(1.0)) * (PI * SKY_GAIN);
        let columns: [[Vec3A; 4]; TERMS] = std::array::from_fn(|number| {
            let warped = (node(number) + 1.0) / 2.0;
            let height = warped * band / (1.0 + band - warped);
            let up = (height * (1.0 + own_dip) - own_dip).min(1.0);
            let glow = Vec3A::from(light.skylight)
                * (light.night
                    * medium.gas.min(1.0)
                    * (NIGHT_GLOW[0] + (NIGHT_GLOW[1] - NIGHT_GLOW[0]) * warped));
            let rays = [Vec2::X, Vec2::Y, Vec2::NEG_X].map(|bearing| {
                medium.radiance(
                    altitude,
                    (bearing * (1.0 - up * up).sqrt()).extend(up),
                    Vec3::new(level, 0.0, sun.z),
                    STEPS,
                )
            });
            // Away from the sun, dust's phase function is nearly level, and twilight has the planet's shadow there.
            let least = |cosine: f32| {
                0.25 / PI * (1.0 - ASYMMETRY * ASYMMETRY)
                    / (1.0 + ASYMMETRY * ASYMMETRY - 2.0 * ASYMMETRY * cosine).powf(1.5)
            };
            let [toward, side, away] = rays
                .each_ref()
                .map(|ray| ((ray.smooth + ray.forward * least(0.0)) * gain + glow).sqrt());
            [
                side,
                (toward - away) / 2.0,
                (toward + away) / 2.0 - side,
                (rays[0].forward * gain * (0.25 / PI * (1.0 - ASYMMETRY * ASYMMETRY))).sqrt(),
            ]
        });
        let horizon = columns[1][0] * columns[1][0];
        Self {
            polynomials: std::array::from_fn(|part| through(columns.map(|column| column[part]))),
            sun,
            bearing: sun.truncate().normalize_or(Vec2::X),
            dip: dip.min(1.0),
            band,
            horizon: (horizon / horizon.max_element().max(0.85) * 0.85).into(),
        }
    }

    /// In a unit direction, on the tone curve. Below the horizon it is the colour of haze.
    #[inline(always)]
    pub fn light<S: Simd>(&self, direction: Triple<S>) -> Triple<S> {
        let [east, south, up] = direction;
        let height = (up + self.dip) * (1.0 / (1.0 + self.dip));
        let height = height.max(height * (-1.2 * self.band));
        let warped = (height * (2.0 + 2.0 * self.band) / (height + self.band) - 1.0).min(1.0);
        let turn = east.mul_add(self.bearing.x, south * self.bearing.y)
            / east.mul_add(east, south.mul_add(south, 1e-9)).sqrt();
        let apart = dot(direction, self.sun).mul_add(-2.0 * ASYMMETRY, 1.0 + ASYMMETRY * ASYMMETRY);
        let phase =
            (1.0 / (apart * apart.sqrt()) - (1.0 + ASYMMETRY * ASYMMETRY).powf(-1.5)).max(0.0);
        toned(each!(c => {
            let mut parts = [warped; 4];
            for (part, polynomial) in parts.iter_mut().zip(&self.polynomials) {
                *part = warped.mul_add(polynomial[0][c], polynomial[1][c]);
                for term in &polynomial[2..] {
                    *part = part.mul_add(warped, term[c]);
                }
            }
            let smooth = parts[2].mul_add(turn, parts[1]).mul_add(turn, parts[0]);
            (parts[3] * parts[3]).mul_add(phase, smooth * smooth)
        }))
    }
}

/// Light up to half of white is shown as it is, and the rest is pressed into the other half. It keeps its hue, and
/// pales as it gets brighter.
#[inline(always)]
fn toned<S: Simd>(light: Triple<S>) -> Triple<S> {
    let most = light[0].max(light[1]).max(light[2]).max(0.5);
    let inverse = 1.0 / most;
    let shown = inverse.mul_add(-0.25, 1.0);
    let (gain, paleness) = (
        shown * inverse,
        (shown - 0.5) * (shown - 0.5) * (shown - 0.5) * 5.0,
    );
    each!(c => (light[c] * gain).mix(shown, paleness))
}
