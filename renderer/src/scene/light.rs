//! The light map: each cell's normal (east, south), the fraction of the sun that it sees, and its exposure to the sky.
//!
//! Exposure is ambient occlusion (high on ridges, low in hollows) with broad noise added. It dims the sky
//! light, and it decides where forest and snow lie, which saves the shading a lookup for that noise.

use glam::{DVec2, Vec3};

use super::ground::Ground;
use super::lakes;
use super::noise::{BUMPS, DEVIATION};
use super::region::Region;
use super::relief::OPENNESS_REACH;
use super::shadows::{SUN_BITS, SUN_SHIFT, ShadowSweep};
use super::texels::{TexelMap, byte};
use super::tiling::repeat_transform;
use crate::simd::*;

/// The exposure of flat ground, and how much a standard deviation of the noise, and a unit of openness, add.
pub(crate) const PLANE_EXPOSURE: f32 = 0.68;
const EXPOSURE_DEVIATION: f32 = 0.055;
pub(crate) const OPENNESS_GAIN: f32 = 0.62;
/// The noise repeats after about this many cells.
const NOISE_CELLS: f32 = 440.0;
pub(crate) const NOISE_ROTATION: DVec2 = DVec2::new(0.92, 0.39);

/// Where the sun stands, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sun {
    /// Clockwise from north.
    pub azimuth: f32,
    /// Above the horizon, from -90 to 90.
    pub elevation: f32,
}

impl Default for Sun {
    /// An afternoon sun, low enough to show the relief.
    fn default() -> Self {
        Self {
            azimuth: 250.0,
            elevation: 26.0,
        }
    }
}

impl Sun {
    /// A sun so many degrees clockwise from north, and above the horizon.
    pub const fn new(azimuth: f32, elevation: f32) -> Self {
        Self { azimuth, elevation }
    }

    /// The unit direction toward it: east, south and up.
    pub fn direction(self) -> Vec3 {
        let (sin, cos) = f64::from(self.elevation).to_radians().sin_cos();
        (self.bearing() * cos).extend(sin).as_vec3()
    }

    pub(crate) fn bearing(self) -> DVec2 {
        let (sin, cos) = f64::from(self.azimuth).to_radians().sin_cos();
        DVec2::new(sin, -cos)
    }
}

/// The fraction of the sun in a texel of the light map.
pub(crate) fn sunlight(texel: u32) -> f32 {
    f32::from((texel >> SUN_SHIFT) as u8) / 255.0
}

/// The same in the cells at fractions of the map's width and height, from 0 to 1.
#[inline(always)]
pub(crate) fn sunlight_at<S: Simd>(light: &TexelMap, [east, south]: [Floats<S>; 2]) -> Floats<S> {
    let (level, size) = (&light.levels[0], light.grid().size.as_vec2());
    let cells = (south * size.y).to_int() * level.stride as u32 + (east * size.x).to_int();
    to_float((gather(&level.texels, cells + level.first() as u32) >> SUN_SHIFT) & 255)
        * (1.0 / 255.0)
}

/// The exposure in a texel of the light map.
pub(crate) fn exposure(texel: u32) -> f32 {
    f32::from((texel >> 24) as u8) / 255.0
}

/// `noise` is in standard deviations.
#[inline]
pub(crate) fn exposure_of(openness: f32, noise: f32) -> f32 {
    PLANE_EXPOSURE + OPENNESS_GAIN * openness + EXPOSURE_DEVIATION * noise
}

/// How much less exposed than a plane a place is, in standard deviations of the noise.
#[inline(always)]
pub(crate) fn shelter<T: Real>(exposure: T) -> T {
    (-exposure + PLANE_EXPOSURE) * (1.0 / EXPOSURE_DEVIATION)
}

pub(crate) fn bake(ground: &Ground, sun: Sun) -> TexelMap {
    let mut light = TexelMap::new(ground.light_grid());
    let all = light.grid().all();
    refresh(&mut light, ground, sun, all, u16::MAX);
    light
}

/// Follows a change of heights in a region, where no sample was or is above `peak`. Tells where shadows may have moved.
pub(crate) fn refresh(
    light: &mut TexelMap,
    ground: &Ground,
    sun: Sun,
    region: Region,
    peak: u16,
) -> Region {
    let noise = repeat_transform(light.grid().size.as_dvec2(), NOISE_CELLS, NOISE_ROTATION);
    let [per_column, per_row] =
        [noise.x_axis, noise.y_axis].map(|step| (step * 2_f64.powi(32)).as_i64vec2());
    let bumps = &*BUMPS;
    light.refresh(region.grown(OPENNESS_REACH as i64), |patch, mut rows| {
        let relief = ground.relief(&patch, OPENNESS_REACH);
        for row in patch.rows.clone() {
            never_inlined(|| {
                let first = per_column * patch.columns.start as i64 + per_row * row as i64;
                let places =
                    (0..patch.columns.len()).map(|column| first + per_column * column as i64);
                let noises: Vec<_> = places.map(|place| bumps.at(place.as_uvec2())[2]).collect();
                let shape = relief.normals(row).zip(relief.openness(row)).zip(noises);
                let first = row * ground.map.columns() as usize + patch.columns.start;
                for ((cell, texel), ((normal, openness), noise)) in
                    (first..).zip(rows.row(row)).zip(shape)
                {
                    let noise = (f32::from(noise) - 128.0) / DEVIATION;
                    let exposure = exposure_of(openness, noise);
                    let exposure = (ground.lakes.as_ref()).map_or(exposure, |lakes| {
                        lakes::marked(exposure, lakes.counts[cell])
                    });
                    let (east, south) = (byte(normal.x * 0.5 + 0.5), byte(normal.y * 0.5 + 0.5));
                    *texel = (*texel & SUN_BITS) | east | south << 8 | byte(exposure) << 24;
                }
            });
        }
    });
    let rays = ShadowSweep::new(ground, sun.bearing(), sun.elevation);
    let shadows = rays.shadow_of(region, peak);
    rays.cast(light, shadows);
    shadows
}

/// Follows a change of the sun or the water.
pub(crate) fn refresh_shadows(light: &mut TexelMap, ground: &Ground, sun: Sun) {
    ShadowSweep::new(ground, sun.bearing(), sun.elevation).cast(light, light.grid().all());
}
