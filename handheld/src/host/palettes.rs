//! The colours of ground, light and air.

use glam::Vec3;
use skyridge_renderer::reduced::FOG_LEVELS;
use skyridge_terrain::hypsometric_tint;

use super::color::{bytes, ease};
use crate::Device;
use crate::shade::{LEVEL_LIGHT, SHADED_WATER, SUNNY_WATER};

pub const SAND: Vec3 = Vec3::new(214.0, 198.0, 146.0);
pub const MEADOW: Vec3 = Vec3::new(122.0, 164.0, 66.0);
pub const FOREST: Vec3 = Vec3::new(58.0, 116.0, 60.0);
pub const HEATH: Vec3 = Vec3::new(146.0, 146.0, 82.0);
pub const EARTH: Vec3 = Vec3::new(138.0, 120.0, 100.0);
pub const ROCK: Vec3 = Vec3::new(146.0, 138.0, 134.0);
pub const SNOW: Vec3 = Vec3::new(240.0, 242.0, 248.0);

/// The sky at the horizon, into which the land fades.
pub const HAZE: Vec3 = Vec3::new(200.0, 216.0, 236.0);

/// Nearer air is bluer.
const AIR: Vec3 = Vec3::new(136.0, 168.0, 220.0);

/// `depth` runs from 0 at the shore to 1.
pub fn water(depth: f32) -> Vec3 {
    let shallows =
        Vec3::new(112.0, 196.0, 192.0).lerp(Vec3::new(48.0, 140.0, 184.0), ease(-0.1, 0.35, depth));
    shallows.lerp(Vec3::new(30.0, 88.0, 160.0), ease(0.15, 1.0, depth))
}

/// A surface under warm sun and blue sky. Both are 1 on open, level ground.
pub fn lit(surface: Vec3, sun: f32, sky: f32) -> Vec3 {
    let light = Vec3::new(0.24, 0.33, 0.56) * sky + Vec3::new(0.76, 0.64, 0.38) * sun;
    (surface * light.powf(1.0 / 2.0)).min(Vec3::splat(255.0))
}

/// The materials that [`shade`](crate::shade) numbers from 2, each at 16 strengths of light.
fn materials(surfaces: [Vec3; 14]) -> [Vec3; 256] {
    std::array::from_fn(|index| {
        let low = (index % 16) as f32;
        match (index / 16) as u8 {
            SUNNY_WATER => water(low / 15.0),
            SHADED_WATER => lit(water(low / 15.0), 0.6, 1.0),
            material => {
                let sun = (low - 2.0).max(0.0) / (LEVEL_LIGHT - 2) as f32;
                lit(
                    surfaces[usize::from(material) - 2],
                    sun.powf(1.15) * 0.92,
                    0.8 + low.min(2.0) / 10.0,
                )
            }
        }
    })
}

/// The colours of generated worlds.
pub fn generated() -> [Vec3; 256] {
    materials([
        SAND,
        MEADOW,
        MEADOW.lerp(FOREST, 0.35),
        MEADOW.lerp(FOREST, 0.7),
        FOREST.lerp(HEATH, 0.15),
        FOREST.lerp(HEATH, 0.65),
        HEATH.lerp(EARTH, 0.6),
        EARTH.lerp(ROCK, 0.7),
        ROCK.lerp(SNOW, 0.45),
        SNOW * 0.93,
        FOREST.lerp(EARTH, 0.3),
        FOREST.lerp(EARTH, 0.7),
        ROCK,
        ROCK.lerp(SNOW, 0.7),
    ])
}

/// The same indices on the overhead map: blue, green and white, by height alone.
pub fn chart() -> [Vec3; 256] {
    // They skip the tint's sand and rock, which would be muddy on a dim screen.
    let heights = [
        0.03, 0.08, 0.19, 0.3, 0.41, 0.47, 0.52, 0.73, 0.76, 0.85, 0.17, 0.41, 0.74, 0.9,
    ];
    materials(heights.map(hypsometric_tint))
}

/// A device cuts colours short. A `threshold` of a half rounds them instead, and one that varies dithers.
pub fn rounded(device: Device, color: Vec3, threshold: f32) -> u16 {
    let steps = match device {
        Device::Gba => Vec3::splat(31.0),
        Device::OdroidGo => Vec3::new(31.0, 63.0, 31.0),
    };
    let levels = (color / 255.0 * steps + threshold)
        .floor()
        .clamp(Vec3::ZERO, steps);
    device.pixel(bytes(levels * 256.0 / (steps + 1.0)))
}

/// Each colour at each depth of fog.
pub fn fog_ramps(device: Device, colors: &[Vec3; 256], haze: f32) -> Vec<u16> {
    let ramp =
        |level: usize| {
            // The Game Boy Advance sees twice as far, and its nearer bands need more fog to show depth.
            let distance = (level as f32 / (FOG_LEVELS - 1) as f32)
                .powf(if device == Device::Gba { 0.75 } else { 1.0 });
            let air = AIR.lerp(HAZE, distance.powi(2));
            let clearness = 1.0 - (ease(0.0, 1.0, distance) * 0.3 + distance * 0.7) * 0.97;
            // However clear the air, the land fades away where it ends. Thick air shows in the nearest band too.
            let thickness = (1.0
                - (clearness * 0.97_f32.powf((haze - 1.0).clamp(0.0, 1.0))).powf(haze))
            .max(0.97 * ease(0.7, 1.0, distance));
            colors.map(|color| rounded(device, color.lerp(air, thickness), 0.5))
        };
    (0..FOG_LEVELS).flat_map(ramp).collect()
}
