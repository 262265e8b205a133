//! The panorama: a gradient, the sun and a layer of clouds, dithered to the device's colours.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3};
use skyridge_terrain::noise::Noise;

use super::Options;
use super::color::ease;
use super::palettes::{HAZE, rounded};
use crate::{Device, Mode};

const MID_SKY: Vec3 = Vec3::new(124.0, 174.0, 236.0);
const HIGH_SKY: Vec3 = Vec3::new(58.0, 116.0, 212.0);
const SUNLIGHT: Vec3 = Vec3::new(255.0, 246.0, 216.0);
const CLOUD_TOP: Vec3 = Vec3::new(255.0, 252.0, 246.0);
const CLOUD_BASE: Vec3 = Vec3::new(188.0, 198.0, 224.0);

/// The screen never shows the sky higher than about this tangent, so the sun is drawn no higher.
const HIGHEST_SUN: f32 = 0.22;

const DITHER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// `rise` is the tangent of the elevation.
fn color(bearing: f32, rise: f32, options: &Options) -> Vec3 {
    let [azimuth, elevation] = options.sun;
    if rise <= 0.0 {
        return HAZE;
    }
    let thickness = options.haze.clamp(0.25, 9.0).sqrt();
    let clear = HAZE.lerp(MID_SKY, 1.0 - (-rise * 7.0 / thickness).exp());
    let clear = clear.lerp(HIGH_SKY, ease(0.05, 0.6, rise / thickness));

    let aside = (bearing - azimuth.to_radians() + TAU / 2.0).rem_euclid(TAU) - TAU / 2.0;
    let from_sun = aside.hypot(rise - elevation.to_radians().tan().min(HIGHEST_SUN));
    let glow = 0.85 * (-from_sun * 7.0).exp() * ease(0.0, 0.06, rise);
    let clear = clear.lerp(SUNLIGHT, glow);

    let noise = Noise::new(1, UVec2::splat(64), 4, 0.55);
    let density = |rise: f32| 1.4 * noise.at(Vec2::from_angle(bearing) / (rise + 0.11) / 75.0);
    let (here, above) = (density(rise), density(rise + 0.014));
    let cloud = CLOUD_TOP.lerp(
        CLOUD_BASE,
        ease(-0.05, 0.3, above - here + 0.3 * (here - 0.3)),
    );
    let cover = ease(0.12, 0.45, here + 2.0 * (options.clouds - 0.4))
        * ease(0.0, 0.05, options.clouds)
        * ease(0.015, 0.13, rise)
        * 0.95;
    let clouded = clear.lerp(cloud.lerp(SUNLIGHT, glow), cover);
    clouded.lerp(
        Vec3::new(255.0, 255.0, 244.0),
        1.0 - ease(0.026, 0.05, from_sun),
    )
}

/// By columns, clockwise from north.
pub fn paint(device: Device, mode: &Mode, options: &Options) -> Vec<u16> {
    let [columns, rows] = mode.sky;
    let pixel = |pixel: usize| {
        let (column, row) = (pixel / rows, pixel % rows);
        let bearing = (column as f32 + 0.5) / columns as f32 * TAU;
        let rise =
            (mode.sky_horizon() as f32 - row as f32 - 0.5) / f32::from(mode.detail.focal()[1]);
        // Below the horizon the haze is plain, like the farthest land.
        let dither = (f32::from(DITHER[row % 4][column % 4]) - 7.5) / 16.0 * ease(0.0, 0.01, rise);
        rounded(device, color(bearing, rise, options), 0.5 + dither)
    };
    (0..columns * rows).map(pixel).collect()
}
