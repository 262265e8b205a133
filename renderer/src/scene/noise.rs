//! The renderer's own textures: bumps for the ground, clouds and ripples.
//!
//! Each holds a slope to the right and downward, with 128 for level, and then two values.

use std::sync::LazyLock;

use glam::{UVec2, Vec2};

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
    let heaps = |finest| Field::fractal(4, 4..=finest, 0.56, |noise| noise + 0.35 * noise.abs());
    texture(
        &heaps(32),
        &heaps(64),
        &Field::fractal(5, 8..=128, 0.62, f32::abs),
    )
});

pub(crate) static RIPPLES: LazyLock<Tiling> = LazyLock::new(|| {
    let waves = Field::fractal(6, 8..=64, 0.5, |noise| noise);
    texture(&waves, &waves, &waves)
});

/// Makes the renderer's own textures now, which the first smooth frame would otherwise wait for.
pub fn prepare_noise() {
    for texture in [&BUMPS, &CLOUDS, &RIPPLES] {
        LazyLock::force(texture);
    }
}

/// A well-mixed hash.
pub(crate) fn hash(mut value: u32) -> u32 {
    value = (value ^ (value >> 16)).wrapping_mul(0x7FEB_352D);
    value = (value ^ (value >> 15)).wrapping_mul(0x846C_A68B);
    value ^ (value >> 16)
}

/// Values that repeat, with a mean of 0 and a standard deviation of 1.
struct Field(Vec<f32>);

impl Field {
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
        let mut values = vec![0.0; (SIDE * SIDE) as usize];
        let mut strength = 1.0;
        for octave in cells.start().ilog2()..=cells.end().ilog2() {
            let (cells, salt) = (1 << octave, hash(seed * 16 + octave));
            let signed = |bits: u32| f32::from(bits as i16) / 32768.0;
            let gradients: Vec<_> = (0..cells * cells)
                .map(|cell| hash(cell ^ salt))
                .map(|bits| Vec2::new(signed(bits), signed(bits >> 16)).normalize_or(Vec2::X))
                .collect();
            // Octaves are shifted apart, so that their grids do not line up.
            let shift = UVec2::new(salt % SIDE, (salt >> 8) % SIDE);
            // Along one axis: the cells before and after a texel, its place between them, and that eased.
            let between = |texel: u32| {
                let place = texel * cells + cells / 2;
                let within = (place % SIDE) as f32 / SIDE as f32;
                let ends = [0, 1].map(|next| ((place / SIDE + next) % cells) as usize);
                (ends, within, within * within * (3.0 - 2.0 * within))
            };
            let columns: Vec<_> = (shift.x..shift.x + SIDE).map(between).collect();
            for (row, values) in (shift.y..).zip(values.chunks_mut(SIDE as usize)) {
                let (rows, y, ease_y) = between(row);
                let [upper, lower] = rows.map(|row| &gradients[row * cells as usize..]);
                for (value, &([left, right], x, ease_x)) in values.iter_mut().zip(&columns) {
                    let along = |gradients: &[Vec2], y: f32| {
                        let first = gradients[left].dot(Vec2::new(x, y));
                        first + (gradients[right].dot(Vec2::new(x - 1.0, y)) - first) * ease_x
                    };
                    let (top, bottom) = (along(upper, y), along(lower, y - 1.0));
                    *value += shape(top + (bottom - top) * ease_y) * strength;
                }
            }
            strength *= gain;
        }
        Self::standardised(values)
    }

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
    Tiling::new(UVec2::splat(SHIFT), |u, v| {
        u32::from_le_bytes(
            fields.map(|field| (field.0[(v * SIDE + u) as usize] * DEVIATION + 128.5) as u8),
        )
    })
}
