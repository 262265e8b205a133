//! Textures from pictures: resampling, quantising and mipmaps.

use image::{RgbaImage, imageops};

use super::quantize::{nearest_indices, quantize};
use super::{limits::Limit, picture};
use crate::{Error, Picture, Pixels, Texture};

impl Texture<'static> {
    /// Decodes a picture of up to 4,096 a side, as [`Texture::from_picture`] takes it.
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_picture(&picture::decode(bytes, Limit::Art)?, &mut Vec::new())
    }

    /// A texture with all its mipmaps. A paletted picture whose sides are powers of two is kept as it
    /// is. Any other is resampled and quantised, and `notes` gets a line for each change.
    pub fn from_picture(picture: &Picture, notes: &mut Vec<String>) -> Result<Self, Error> {
        let size = [picture.width(), picture.height()];
        Limit::Art.check(size[0], size[1])?;
        let [width, height] = size.map(nearest_power_of_two);
        let mut pixels = picture.to_rgba();
        if size != [width, height] {
            notes.push(format!(
                "a texture's sides are powers of two, so {}x{} was resampled to {width}x{height}",
                size[0], size[1]
            ));
            pixels = resample(pixels, size, [width, height]);
        }
        let (mut indices, palette) = match picture.pixels() {
            Pixels::Indexed(indices, palette) if size == [width, height] => {
                (indices.clone(), palette.clone())
            }
            Pixels::Indexed(_, palette) => (nearest_indices(&pixels, palette), palette.clone()),
            Pixels::Rgba(_) => quantize(&pixels, notes),
        };

        // Each level comes from the true colours of the one before, so rounding to the palette does not add up.
        let level_count = width.max(height).ilog2() + 1;
        for level in 0..level_count - 1 {
            pixels = halve(&pixels, (width as usize >> level).max(1));
            indices.extend(nearest_indices(&pixels, &palette));
        }
        Ok(Self {
            width_shift: width.ilog2(),
            height_shift: height.ilog2(),
            level_count,
            indices: indices.into(),
            palette,
        })
    }
}

fn nearest_power_of_two(side: u32) -> u32 {
    let above = side.next_power_of_two();
    if 2 * side * side < above * above {
        above / 2
    } else {
        above
    }
}

fn resample(mut pixels: Vec<[u8; 4]>, from: [u32; 2], to: [u32; 2]) -> Vec<[u8; 4]> {
    // Premultiplied, so that the colour of transparent pixels does not bleed into their neighbours.
    for [color @ .., alpha] in &mut pixels {
        *color = color.map(|channel| (u32::from(channel) * u32::from(*alpha) / 255) as u8);
    }
    let image = RgbaImage::from_raw(from[0], from[1], pixels.into_flattened())
        .expect("the pixels are a picture's");
    let resized = imageops::resize(&image, to[0], to[1], imageops::FilterType::Triangle);
    let mut pixels: Vec<[u8; 4]> = resized.as_chunks().0.to_vec();
    for [color @ .., alpha] in &mut pixels {
        *color = color
            .map(|channel| (u32::from(channel) * 255 / u32::from(*alpha).max(1)).min(255) as u8);
    }
    pixels
}

/// Means of 2x2 blocks, weighted by alpha. A side of 1 stays 1.
fn halve(pixels: &[[u8; 4]], width: usize) -> Vec<[u8; 4]> {
    let mut half = Vec::with_capacity(pixels.len() / 2);
    for rows in pixels.chunks(2 * width) {
        halve_rows([&rows[..width], &rows[rows.len() - width..]], &mut half);
    }
    half
}

#[inline(never)]
fn halve_rows([upper, lower]: [&[[u8; 4]]; 2], half: &mut Vec<[u8; 4]>) {
    for (upper, lower) in upper.chunks(2).zip(lower.chunks(2)) {
        let (mut sums, mut weight) = ([0; 3], 0);
        for &[red, green, blue, alpha] in upper.iter().chain(lower) {
            let weighted = |channel: u8| u32::from(channel) * u32::from(alpha);
            sums = [
                sums[0] + weighted(red),
                sums[1] + weighted(green),
                sums[2] + weighted(blue),
            ];
            weight += u32::from(alpha);
        }
        let mean = |sum: u32| ((sum + weight / 2) / weight.max(1)) as u8;
        let alpha = weight.div_ceil(2 * upper.len() as u32) as u8;
        half.push([mean(sums[0]), mean(sums[1]), mean(sums[2]), alpha]);
    }
}
