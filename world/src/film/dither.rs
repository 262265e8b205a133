//! One palette for a whole film, and a dither that stands still, so that nothing flickers.

use glam::Vec3;
use rayon::prelude::*;
use skyridge_textures::Palette;

const COLORS: usize = 256;
/// Entries for small things in colours of their own, such as a red balloon.
const RARE_COLORS: usize = 32;
const REFINEMENTS: usize = 4;
/// How much the eye minds an error in red, green and blue.
const WEIGHTS: Vec3 = Vec3::new(0.8, 1.0, 0.65);

pub struct Dither {
    colors: Vec<[u8; 3]>,
    weighted: Vec<Vec3>,
    /// For each colour of 6 bits a channel that has come up, the two entries that mix to it best.
    pairs: Vec<Option<[u8; 2]>>,
}

fn weighted([red, green, blue]: [u8; 3]) -> Vec3 {
    Vec3::new(red.into(), green.into(), blue.into()) * WEIGHTS
}

/// The index with the least error.
fn best(errors: impl Iterator<Item = f32>) -> usize {
    let least = errors.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
    least.map_or(0, |(index, _)| index)
}

fn nearest(entries: &[Vec3], color: Vec3) -> usize {
    best(entries.iter().map(|entry| entry.distance_squared(color)))
}

/// How far along the way from one entry to another a colour lies, from 0 to 1.
fn mix(from: Vec3, to: Vec3, color: Vec3) -> f32 {
    ((color - from).dot(to - from) / from.distance_squared(to).max(1e-3)).clamp(0.0, 1.0)
}

impl Dither {
    pub fn for_pixels(pixels: &[[u8; 3]]) -> Self {
        let first_guess = Palette::quantized(pixels, COLORS - RARE_COLORS);
        let mut colors = first_guess.colors().to_vec();
        add_rare_colors(&mut colors, pixels);
        // Each entry moves to the middle of the pixels that chose it.
        for _ in 0..REFINEMENTS {
            let entries: Vec<Vec3> = colors.iter().copied().map(weighted).collect();
            let choose =
                |&[r, g, b]: &[u8; 3]| (nearest(&entries, weighted([r, g, b])), [r, g, b, 1]);
            let mut sums = [[0_u32; 4]; COLORS];
            for (entry, pixel) in pixels.par_iter().map(choose).collect::<Vec<_>>() {
                sums[entry] =
                    std::array::from_fn(|part| sums[entry][part] + u32::from(pixel[part]));
            }
            for (color, [sum @ .., count]) in colors.iter_mut().zip(sums) {
                if count > 0 {
                    *color = sum.map(|sum| ((sum + count / 2) / count) as u8);
                }
            }
        }
        Self {
            weighted: colors.iter().copied().map(weighted).collect(),
            colors,
            pairs: vec![None; 1 << 18],
        }
    }

    pub fn palette(&self) -> &[u8] {
        self.colors.as_flattened()
    }

    pub fn apply(&mut self, pixels: &[[u8; 4]], width: usize, indices: &mut [u8]) {
        let entries = &self.weighted;
        for (y, (pixels, indices)) in pixels
            .chunks(width)
            .zip(indices.chunks_mut(width))
            .enumerate()
        {
            for (x, (&[r, g, b, _], index)) in pixels.iter().zip(indices).enumerate() {
                let cell =
                    usize::from(r >> 2) << 12 | usize::from(g >> 2) << 6 | usize::from(b >> 2);
                let pair = *self.pairs[cell].get_or_insert_with(|| {
                    pair(entries, weighted([r, g, b].map(|part| part & !3 | 2)))
                });
                let [from, to] = pair.map(|entry| entries[usize::from(entry)]);
                *index = pair[usize::from(mix(from, to, weighted([r, g, b])) > threshold(x, y))];
            }
        }
    }
}

/// Fills the palette, each time with the pixel that it serves worst.
fn add_rare_colors(colors: &mut Vec<[u8; 3]>, pixels: &[[u8; 3]]) {
    let mut errors = vec![f32::MAX; pixels.len()];
    for entry in 0..COLORS {
        if entry == colors.len() {
            colors.push(pixels[best(errors.iter().map(|error| -error))]);
        }
        let color = weighted(colors[entry]);
        for (error, &pixel) in errors.iter_mut().zip(pixels) {
            *error = error.min(weighted(pixel).distance_squared(color));
        }
    }
}

fn pair(entries: &[Vec3], color: Vec3) -> [u8; 2] {
    let first = nearest(entries, color);
    let from = entries[first];
    let error = |&to: &Vec3| {
        let share = mix(from, to, color);
        // A mix of distant colours is right on average, and shows as speckle, even where it is slight.
        let speckle = (share * (1.0 - share) + 0.02) * from.distance_squared(to);
        from.lerp(to, share).distance_squared(color) + 0.2 * speckle
    };
    [first as u8, best(entries.iter().map(error)) as u8]
}

/// Bayer's matrix, from 0 to 1.
fn threshold(x: usize, y: usize) -> f32 {
    const RANKS: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
    (f32::from(RANKS[y % 4][x % 4]) + 0.5) / 16.0
}
