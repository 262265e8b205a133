//! The renderer's own textures: bumps for the ground, clouds and ripples.
//!
//! Each holds a slope to the right and downward, with 128 for level, and then two values.

use std::sync::LazyLock;

use glam::UVec2;
use skyridge_terrain::noise::Noise;

use super::tiling::Tiling;

const SHIFT: u32 = 8;
const SIDE: u32 = 1 << SHIFT;

/// The values are a rough height, and a very smooth one.
pub(crate) static BUMPS: LazyLock<Tiling> = LazyLock::new(|| {
    let crags = Field::fractal(1, 8..=128, 0.56, |noise| 0.55 * noise - noise.abs());
    let heights = Field::fractal(2, 4..=128, 0.68, |noise| noise);
    texture(
        &crags,
        &heights,
        &Field::fractal(3, 4..=8, 0.4, |noise| noise),
    )
});

/// The values are the density of heaped clouds, and that of wisps.
pub(crate) static CLOUDS: LazyLock<Tiling> = LazyLock::new(|| {
    let cumulus = |finest| Field::fractal(4, 4..=finest, 0.65, |noise| noise + 0.5 * noise.abs());
    texture(
        &cumulus(32),
        &cumulus(64),
        &Field::fractal(5, 8..=128, 0.62, f32::abs),
    )
});

/// The density, in deviations, at which cloud begins in a sky with this share covered.
pub(crate) fn cloud_threshold(cover: f32) -> f32 {
    2.1 - 4.3 * cover
}

pub(crate) static RIPPLES: LazyLock<Tiling> = LazyLock::new(|| {
    let waves = Field::fractal(6, 8..=64, 0.5, |noise| noise);
    texture(&waves, &waves, &waves)
});

/// Makes the noise textures of ground, clouds and ripples now, which the first smooth frame would otherwise
/// wait for. A program may call it beside its own loading.
pub fn prepare_noise() {
    for texture in [&BUMPS, &CLOUDS, &RIPPLES] {
        LazyLock::force(texture);
    }
}

/// Values that repeat, with a mean of 0 and a standard deviation of 1.
struct Field(Vec<f32>);

impl Field {
    #[inline(never)]
    fn standardised(mut values: Vec<f32>) -> Self {
        let count = values.len() as f32;
        let mean = values.iter().sum::<f32>() / count;
        let deviation = (values
            .iter()
            .map(|value| (value - mean) * (value - mean))
            .sum::<f32>()
            / count)
            .sqrt();
        values
            .iter_mut()
            .for_each(|value| *value = (*value - mean) / deviation);
        Self(values)
    }

    /// Octaves of gradient noise, with so many cells across, each `gain` times as strong as the last.
    fn fractal(
        seed: u32,
        cells: std::ops::RangeInclusive<u32>,
        gain: f32,
        shape: impl Fn(f32) -> f32,
    ) -> Self {
        let octaves = (cells.end() / cells.start()).ilog2() + 1;
        let noise = Noise::new(seed, UVec2::splat(*cells.start()), octaves, gain);
        Self::standardised(noise.texture(SIDE as u16, shape))
    }

    #[inline(never)]
    fn slopes(&self, step: UVec2) -> Self {
        let at = |place: UVec2| self.0[(place.y % SIDE * SIDE + place.x % SIDE) as usize];
        let places = (0..SIDE * SIDE).map(|index| UVec2::new(index % SIDE, index / SIDE) + SIDE);
        Self::standardised(
            places
                .map(|place| at(place + step) - at(place - step))
                .collect(),
        )
    }
}

/// Steps of a byte per standard deviation.
pub(crate) const DEVIATION: f32 = 40.0;

fn texture(surface: &Field, first: &Field, second: &Field) -> Tiling {
    let fields = [
        &surface.slopes(UVec2::X),
        &surface.slopes(UVec2::Y),
        first,
        second,
    ];
    let [tiling] = Tiling::together([UVec2::splat(SHIFT)], |_, UVec2 { x: u, y: v }| {
        u32::from_le_bytes(
            fields.map(|field| (field.0[(v * SIDE + u) as usize] * DEVIATION + 128.5) as u8),
        )
    });
    tiling
}
