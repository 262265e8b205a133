//! The chart's colours: by height or from the colour map, lit from the north-west.

use glam::Vec2;
use skyridge_terrain::{Heightmap, hypsometric_tint};

use super::{frame::Texel, shapes::mix};

/// Samples that differ only below this bit share a tint.
const TINT_SHIFT: u32 = 4;
const TINTS: usize = 1 << (16 - TINT_SHIFT);
// The tints between these two are the beach's, which would blur the shore.
const SHALLOWEST: f32 = 0.02;
const LOWEST_LAND: f32 = 0.03;
const SUNLIGHT: Texel = Texel::from_le_bytes([255, 250, 232, 255]);
const SHADOW: Texel = Texel::from_le_bytes([14, 24, 48, 255]);

#[derive(Clone, Debug)]
pub(super) struct Relief {
    tints: [Texel; TINTS],
    /// The lowest sample that is not under water.
    shore: i32,
    /// Light for each step of a slope.
    contrast: f32,
    /// The offset and the scale of the samples.
    pub(super) scaling: [f32; 2],
    pub(super) has_colors: bool,
}

impl Relief {
    pub(super) fn new(
        terrain: &Heightmap,
        has_colors: bool,
        water_level: Option<f32>,
        width: usize,
    ) -> Self {
        let (lowest, highest) = terrain.sample_range().into_inner();
        let (lowest, highest) = (f32::from(lowest), f32::from(highest));
        let water = water_level.map_or(0.0, |level| (level - terrain.offset()) / terrain.scale());
        let shore = if water > lowest {
            (water.min(65536.0) as u32).next_multiple_of(1 << TINT_SHIFT) as f32
        } else {
            0.0
        };
        let foot = shore.max(lowest);
        let tint = |step: usize| {
            let sample = (step << TINT_SHIFT) as f32;
            let height = if sample < shore {
                -SHALLOWEST - ((shore - sample) / (shore - lowest)).sqrt()
            } else {
                LOWEST_LAND + (sample - foot).max(0.0) / (highest - foot).max(1.0)
            };
            hypsometric_tint(height).as_u8vec3().extend(255).to_array()
        };
        // Most colour maps are shaded already.
        let strength = if has_colors { 0.04 } else { 0.13 };
        Self {
            tints: std::array::from_fn(|step| Texel::from_le_bytes(tint(step))),
            shore: shore as i32,
            // By the terrain's own slopes, so that plains and mountains both show their shape.
            contrast: strength / mean_step(terrain, width).max(0.5),
            scaling: [terrain.offset(), terrain.scale()],
            has_colors,
        }
    }

    /// Each row of heights has one more at both ends than the row that is painted. `color_at` is asked for each dry column.
    pub(super) fn paint(
        &self,
        row: &mut [Texel],
        color_at: impl Fn(usize) -> Option<[u8; 3]>,
        [north, here, south]: [&[u16]; 3],
    ) {
        let width = row.len();
        let [north, south, west, middle, east] =
            [&north[1..], &south[1..], here, &here[1..], &here[2..]]
                .map(|heights| &heights[..width]);
        for (texel, sample) in row.iter_mut().zip(middle) {
            *texel = self.tints[usize::from(sample >> TINT_SHIFT)];
        }
        for (x, (texel, _)) in row
            .iter_mut()
            .zip(middle)
            .enumerate()
            .filter(|(_, (_, sample))| i32::from(**sample) >= self.shore)
        {
            if let Some([red, green, blue]) = color_at(x) {
                *texel = Texel::from_le_bytes([red, green, blue, u8::MAX]);
            }
        }
        for x in 0..width {
            let rise =
                i32::from(east[x]) - i32::from(west[x]) + i32::from(south[x]) - i32::from(north[x]);
            let light = if i32::from(middle[x]) < self.shore {
                0
            } else {
                rise.abs()
            } as f32
                * self.contrast;
            let (toward, most) = if rise > 0 {
                (SUNLIGHT, 120.0)
            } else {
                (SHADOW, 230.0)
            };
            // Adding 2^23 leaves the whole number in the low bits; unlike `as`, that is one vector instruction.
            let weight = (most * light / (0.7 + light) + 8_388_608.0).to_bits() & 0xFF;
            row[x] = mix(row[x], toward, weight);
        }
    }
}

/// The mean difference between diagonal neighbours on a sheet of this width, in samples.
fn mean_step(terrain: &Heightmap, width: usize) -> f32 {
    const PROBES: u32 = 41;
    let (extent, pixel) = (terrain.extent(), terrain.extent().x / width as f32);
    let step = |probe: u32| {
        let place = (Vec2::new((probe % PROBES) as f32, (probe / PROBES) as f32) + 0.3)
            / PROBES as f32
            * extent;
        Some((terrain.altitude_at(place)? - terrain.altitude_at(place + pixel)?).abs())
    };
    (0..PROBES * PROBES).filter_map(step).sum::<f32>() / terrain.scale() / (PROBES * PROBES) as f32
}
