//! Bilinear scaling of the land to the window, before the instruments go over it at full sharpness.

use glam::UVec2;
use rayon::prelude::*;

type Pixel = [u8; 4];

/// Rows for one job.
const BAND: usize = 48;

/// Two neighbouring source pixels, and the second one's weight in 256ths.
#[derive(Clone, Copy)]
struct Tap {
    first: u32,
    second: u32,
    weight: u32,
}

fn tap(index: usize, from: u32, to: u32) -> Tap {
    let centre = (2 * index as u64 + 1) * 128 * u64::from(from) / u64::from(to);
    let place = centre.saturating_sub(128) as u32;
    Tap {
        first: place >> 8,
        second: ((place >> 8) + 1).min(from - 1),
        weight: place & 255,
    }
}

fn widen(source: &[Pixel], taps: &[Tap], row: &mut [Pixel]) {
    // With a spare byte after each channel, one multiplication weighs all four.
    const CHANNELS: u64 = 0x00ff_00ff_00ff_00ff;
    let spread = |index: u32| {
        let pixel = u64::from(u32::from_ne_bytes(source[index as usize]));
        (pixel | pixel << 24) & CHANNELS
    };
    for (pixel, tap) in row.iter_mut().zip(taps) {
        let weight = u64::from(tap.weight);
        let sum = spread(tap.first) * (256 - weight) + spread(tap.second) * weight;
        let mean = (sum + 0x0080_0080_0080_0080) >> 8 & CHANNELS;
        *pixel = ((mean | mean >> 24) as u32).to_ne_bytes();
    }
}

fn blend(upper: &[Pixel], lower: &[Pixel], weight: u16, row: &mut [Pixel]) {
    let pairs = upper.as_flattened().iter().zip(lower.as_flattened());
    for (byte, (&upper, &lower)) in row.as_flattened_mut().iter_mut().zip(pairs) {
        let sum = (u16::from(upper).wrapping_mul(256 - weight))
            .wrapping_add(u16::from(lower).wrapping_mul(weight));
        *byte = (sum.wrapping_add(128) >> 8) as u8;
    }
}

pub fn upscale(source: &[Pixel], from: UVec2, target: &mut [Pixel], to: UVec2) {
    let width = to.x as usize;
    let taps: Vec<Tap> = (0..width).map(|x| tap(x, from.x, to.x)).collect();
    let source_row = |y: u32| &source[(y * from.x) as usize..][..from.x as usize];
    let bands = target.par_chunks_mut(BAND * width).enumerate();
    bands.for_each_init(
        // Each source row is widened once, into the slot for its parity.
        || [(); 2].map(|()| (u32::MAX, vec![[0; 4]; width])),
        |widened, (band, rows)| {
            for (y, row) in (band * BAND..).zip(rows.chunks_mut(width)) {
                let tap = tap(y, from.y, to.y);
                let [upper, lower] = [tap.first, tap.second].map(|y| {
                    let slot = y as usize % 2;
                    let (held, pixels) = &mut widened[slot];
                    if std::mem::replace(held, y) != y {
                        widen(source_row(y), &taps, pixels);
                    }
                    slot
                });
                blend(&widened[upper].1, &widened[lower].1, tap.weight as u16, row);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use glam::uvec2;
    use image::{RgbaImage, imageops};

    use super::*;

    fn noise(size: UVec2) -> Vec<Pixel> {
        let pixel = |index: u32| (index + 1).wrapping_mul(0x9e37_79b9).to_le_bytes();
        let opaque = |[red, green, blue, _]: Pixel| [red, green, blue, 255];
        (0..size.x * size.y).map(pixel).map(opaque).collect()
    }

    fn upscaled(from: UVec2, to: UVec2) -> Vec<Pixel> {
        let mut target = vec![[0; 4]; (to.x * to.y) as usize];
        upscale(&noise(from), from, &mut target, to);
        target
    }

    #[test]
    fn enlarging_agrees_with_the_image_crate() {
        for (from, to) in [
            (uvec2(64, 36), uvec2(191, 107)),
            (uvec2(1, 1), uvec2(5, 3)),
            (uvec2(30, 100), uvec2(30, 101)),
        ] {
            let source = RgbaImage::from_raw(from.x, from.y, noise(from).concat()).unwrap();
            let expected = imageops::resize(&source, to.x, to.y, imageops::Triangle);
            for (ours, theirs) in upscaled(from, to).concat().iter().zip(expected.iter()) {
                assert!(ours.abs_diff(*theirs) <= 3, "{from} to {to}");
            }
        }
    }

    #[test]
    fn shrinking_to_a_third_takes_the_middle_pixel() {
        let from = uvec2(3, 3);
        assert_eq!(upscaled(from, UVec2::ONE), [noise(from)[4]]);
    }
}
