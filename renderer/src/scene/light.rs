//! The light map: each cell's normal (east, south), the fraction of the sun that it sees, and its exposure to the sky.
//!
//! Exposure is ambient occlusion (high on ridges, low in hollows) with broad noise added. It dims the sky
//! light, and it decides where forest and snow lie, which saves the shading a lookup for that noise.

use glam::{DVec2, I64Vec2, Vec3};

use super::ground::Ground;
use super::noise::{BUMPS, DEVIATION};
use super::region::{Patch, Region};
use super::relief::OPENNESS_REACH;
use super::texels::TexelMap;
use super::tiling::repeat_transform;
use crate::simd::Real;

/// The exposure of flat ground, and how much a standard deviation of the noise, and a unit of openness, add.
pub(crate) const PLANE_EXPOSURE: f32 = 0.68;
const EXPOSURE_DEVIATION: f32 = 0.055;
const OPENNESS_GAIN: f32 = 0.62;
/// The noise repeats after about this many cells.
const NOISE_CELLS: f32 = 440.0;
const NOISE_ROTATION: DVec2 = DVec2::new(0.92, 0.39);

const SUN_SHIFT: u32 = 16;
const SUN_BITS: u32 = 0xFF << SUN_SHIFT;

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

    /// The unit direction toward it.
    pub(crate) fn direction(self) -> Vec3 {
        let (sin, cos) = f64::from(self.elevation).to_radians().sin_cos();
        (self.bearing() * cos).extend(sin).as_vec3()
    }

    fn bearing(self) -> DVec2 {
        let (sin, cos) = f64::from(self.azimuth).to_radians().sin_cos();
        DVec2::new(sin, -cos)
    }
}

/// The fraction of the sun in a texel of the light map.
pub(crate) fn sunlight(texel: u32) -> f32 {
    f32::from((texel >> SUN_SHIFT) as u8) / 255.0
}

/// The exposure in a texel of the light map.
pub(crate) fn exposure(texel: u32) -> f32 {
    f32::from((texel >> 24) as u8) / 255.0
}

/// How much less exposed than a plane a place is, in standard deviations of the noise.
#[inline(always)]
pub(crate) fn shelter<T: Real>(exposure: T) -> T {
    (-exposure + PLANE_EXPOSURE) * (1.0 / EXPOSURE_DEVIATION)
}

/// From 0 to 1, as the nearest byte.
#[inline]
fn byte(unit: f32) -> u32 {
    // Adding 2^23 leaves the rounded value in the low bits, which vectorises where a cast does not.
    (unit.clamp(0.0, 1.0) * 255.0 + 8_388_608.0).to_bits() & 0xFF
}

pub(crate) fn bake(ground: &Ground, sun: Sun) -> TexelMap {
    let mut light = TexelMap::new(ground.light_grid());
    let all = light.grid().all();
    refresh(&mut light, ground, sun, all, u16::MAX);
    light
}

/// Follows a change of heights in a region, where no sample was or is above `peak`.
pub(crate) fn refresh(light: &mut TexelMap, ground: &Ground, sun: Sun, region: Region, peak: u16) {
    let noise = repeat_transform(light.grid().size.as_dvec2(), NOISE_CELLS, NOISE_ROTATION);
    let [per_column, per_row] =
        [noise.x_axis, noise.y_axis].map(|step| (step * 2_f64.powi(32)).as_i64vec2());
    let bumps = &*BUMPS;
    light.refresh(region.grown(OPENNESS_REACH as i64), |patch, mut rows| {
        let relief = ground.relief(&patch, OPENNESS_REACH);
        for row in patch.rows {
            let first = per_column * patch.columns.start as i64 + per_row * row as i64;
            let places = (0..patch.columns.len()).map(|column| first + per_column * column as i64);
            let noises: Vec<_> = places.map(|place| bumps.at(place.as_uvec2())[2]).collect();
            let shape = relief.normals(row).zip(relief.openness(row)).zip(noises);
            for (texel, ((normal, openness), noise)) in rows.row(row).iter_mut().zip(shape) {
                let noise = (f32::from(noise) - 128.0) / DEVIATION;
                let exposure =
                    PLANE_EXPOSURE + OPENNESS_GAIN * openness + EXPOSURE_DEVIATION * noise;
                let (east, south) = (byte(normal.x * 0.5 + 0.5), byte(normal.y * 0.5 + 0.5));
                *texel = (*texel & SUN_BITS) | east | south << 8 | byte(exposure) << 24;
            }
        }
    });
    let rays = ShadowSweep::new(ground, sun);
    rays.cast(light, rays.shadow_of(region, peak));
}

/// Follows a change of the sun or the water.
pub(crate) fn refresh_shadows(light: &mut TexelMap, ground: &Ground, sun: Sun) {
    ShadowSweep::new(ground, sun).cast(light, light.grid().all());
}

/// Parallel lines that run away from the sun, one cell apart, crossing the rows of a plane of heights.
///
/// Each carries the height of the shadows that the top and the bottom of the sun's disc cast;
/// between the two lies the penumbra. Lengths are in the samples' own unit, and a step goes to the next row.
struct ShadowSweep<'a> {
    ground: &'a Ground,
    axis: usize,
    /// Rows per step: 1 or -1.
    direction: i64,
    /// Columns per step.
    drift: f64,
    /// How far the shadow of the disc's top, and of its bottom, sinks per step.
    drops: [f32; 2],
    /// Extra penumbra, which hides the cells in shadows cast from close by.
    softness: f32,
}

impl<'a> ShadowSweep<'a> {
    /// In degrees. Far larger than the real sun, for soft edges.
    const DISC_RADIUS: f32 = 2.5;

    fn new(ground: &'a Ground, sun: Sun) -> Self {
        let away = -sun.bearing() / ground.heights.levels[ground.relief_filter.level].cell_size;
        let axis = usize::from(away.y.abs() > away.x.abs());
        let step_length = (1.0 / away[axis].abs()) as f32 / ground.map.scale();
        let centre = sun
            .elevation
            .clamp(Self::DISC_RADIUS + 0.5, 89.0 - Self::DISC_RADIUS);
        Self {
            ground,
            axis,
            direction: away[axis].signum() as i64,
            drift: away[1 - axis] / away[axis].abs(),
            drops: [1.0, -1.0].map(|side| {
                step_length
                    * f64::from(centre + side * Self::DISC_RADIUS)
                        .to_radians()
                        .tan() as f32
            }),
            softness: step_length * 0.6,
        }
    }

    /// The most steps that the shadow of a sample this high can be long, if that is under the map's size.
    fn reach(&self, peak: u16) -> Option<i64> {
        let range = self.ground.map.sample_range();
        let steps =
            f32::from(peak.min(*range.end()).saturating_sub(*range.start())) / self.drops[1] + 2.0;
        (steps < self.ground.light_grid().size[self.axis] as f32).then(|| steps as i64 + 1)
    }

    /// The cells whose sunlight may depend on a region.
    fn shadow_of(&self, region: Region, peak: u16) -> Region {
        // Shadows longer than the map are cut short where a sweep starts, so only a whole sweep repeats them.
        let Some(reach) = self.reach(u16::MAX).and(self.reach(peak)) else {
            return self.ground.light_grid().all();
        };
        let mut length = I64Vec2::splat((reach as f64 * self.drift) as i64);
        length[self.axis] = reach * self.direction;
        Region {
            start: region.start + length.min(I64Vec2::ZERO),
            end: region.end + length.max(I64Vec2::ZERO),
        }
        .grown(4)
    }

    fn cast(&self, light: &mut TexelMap, region: Region) {
        for patch in light.grid().patches(region) {
            let (along, across) = match self.axis {
                0 => (patch.columns.clone(), patch.rows.clone()),
                _ => (patch.rows.clone(), patch.columns.clone()),
            };
            let fractions = self.sweep(&Patch {
                columns: across.clone(),
                rows: along,
            });
            let strides = if self.axis == 0 {
                (across.len(), 1)
            } else {
                (1, across.len())
            };
            light.write(&patch, |part, mut rows| {
                for row in part.rows {
                    let fractions = fractions[(row - patch.rows.start) * strides.1..]
                        .iter()
                        .step_by(strides.0);
                    for (texel, &fraction) in rows.row(row).iter_mut().zip(fractions) {
                        *texel = (*texel & !SUN_BITS) | u32::from(fraction) << SUN_SHIFT;
                    }
                }
            });
        }
        light.refresh_levels(region);
    }

    /// The fraction of the sun in each cell of a patch of the plane.
    fn sweep(&self, patch: &Patch) -> Vec<u8> {
        let (map, width) = (&self.ground.map, patch.columns.len());
        let plane = &self.ground.heights.levels[self.ground.relief_filter.level].planes[self.axis];
        let water = self
            .ground
            .water
            .map_or(0.0, |level| (level - map.offset()) / map.scale());
        let steps_of = |first: usize, last: usize| {
            let ends = [first, last].map(|row| row as i64 * self.direction);
            (ends[0].min(ends[1]), ends[0].max(ends[1]))
        };
        let (first, last) = steps_of(patch.rows.start, patch.rows.end - 1);
        let mut start = first - self.reach(u16::MAX).unwrap_or(plane.grid.size.y.into());
        if map.edges() == skyridge_terrain::Edges::Clip {
            start = start.max(steps_of(0, plane.grid.height() - 1).0 - 1);
        }

        // At a step, line n is at column n + step * drift.
        let shift = |step: i64| (step as f64 * self.drift).floor() as i64;
        let first_line = patch.columns.start as i64 - 1 - shift(first).max(shift(last));
        let lines = width + 1 + shift(first).abs_diff(shift(last)) as usize;
        let [mut tops, mut bottoms, mut seen] = [(); 3].map(|()| vec![-1e30_f32; lines]);
        let (mut samples, mut fractions) =
            (vec![0.0; lines + 1], vec![0; width * patch.rows.len()]);
        for step in start..=last {
            let row = step * self.direction;
            let between = (step as f64 * self.drift - shift(step) as f64) as f32;
            plane
                .samples
                .read(row, first_line + shift(step), &mut samples);
            // Raising the land by what the shadows have sunk so far saves lowering each of them.
            let [top_rise, bottom_rise] = self.drops.map(|drop| drop * step as f32);
            let heights = samples
                .iter()
                .zip(&samples[1..])
                .map(|(left, right)| left + (right - left) * between);
            for (((height, top), bottom), seen) in
                heights.zip(&mut tops).zip(&mut bottoms).zip(&mut seen)
            {
                let larger = |a: f32, b: f32| if a > b { a } else { b };
                let height = larger(height, water);
                let over_top = larger(height + top_rise - *top + self.softness, f32::MIN_POSITIVE);
                *seen = over_top / (over_top + larger(*bottom - (height + bottom_rise), 0.0));
                (*top, *bottom) = (
                    larger(*top, height + top_rise),
                    larger(*bottom, height + bottom_rise),
                );
            }
            if step >= first {
                let seen =
                    &seen[(patch.columns.start as i64 - 1 - shift(step) - first_line) as usize..];
                let fractions =
                    &mut fractions[(row as usize - patch.rows.start) * width..][..width];
                for ((fraction, left), right) in fractions.iter_mut().zip(seen).zip(&seen[1..]) {
                    *fraction = byte(right + (left - right) * between) as u8;
                }
            }
        }
        fractions
    }
}
