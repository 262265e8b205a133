//! The classic style's land: the march's colours, faded into the sky by their alpha.

use super::Shading;
use super::canvas::Canvas;
use super::march_buffer::MarchBuffer;
use super::sampling::{decoded, mean};
use crate::air::SKY_ALPHA;
use crate::simd::*;

/// How many vectors ahead the colours are prefetched into the first cache, and into the second.
const LOOK_AHEAD: [usize; 2] = [8, 120];

/// Without `samples`, the march's colours are in the `output`, where the band goes in the end.
#[inline(never)]
pub(super) fn draw<S: Simd>(
    simd: S,
    shading: &Shading,
    samples: Option<&MarchBuffer>,
    output: &[[u8; 4]],
    canvas: &mut Canvas,
) {
    outlined!(simd, {
        let view = shading.view;
        // Only the night and the exposure change stored colours.
        let gain = Some(shading.air.light.unlit.sqrt())
            .filter(|&gain| gain != glam::Vec3::ONE && !view.plain && !view.shows_materials());
        let (width, first_row) = (view.projection.width, canvas.first_row);
        for ((row, pixels), output) in (first_row..)
            .zip(canvas.pixels.chunks_mut(canvas.stride))
            .zip(output.chunks(width))
        {
            let pixels = &mut pixels.as_chunks_mut::<WIDE>().0[..width.div_ceil(WIDE)];
            let Some(colors) = samples.filter(|_| view.sub_rows > 1) else {
                let land = samples.map_or(output, |colors| {
                    bytemuck::must_cast_slice(&colors.rows(view, 0).row(row)[..width])
                });
                let (whole, rest) = land.as_chunks::<WIDE>();
                for (pixels, land) in pixels.iter_mut().zip(whole) {
                    prefetch(land, LOOK_AHEAD[0]);
                    prefetch_l2(land, LOOK_AHEAD[1]);
                    over(Vector::load_array(simd, *land).bitcast(), *pixels, gain)
                        .store_slice(pixels);
                }
                if let Some(pixels) = pixels.get_mut(whole.len()) {
                    let mut land = [[0, 0, 0, SKY_ALPHA as u8]; WIDE];
                    land[..rest.len()].copy_from_slice(rest);
                    over(Vector::load_array(simd, land).bitcast(), *pixels, gain)
                        .store_slice(pixels);
                }
                continue;
            };
            for (vector, pixels) in pixels.iter_mut().enumerate() {
                let mut sum = [splat(simd, 0.0); 3];
                for sub_row in 0..view.sub_rows {
                    let land = colors.rows(view, sub_row).load(simd, vector * WIDE, row);
                    let light = decoded(over(land.bitcast(), *pixels, gain));
                    sum = each!(c => sum[c] + light[c]);
                }
                mean(sum, view.sub_rows).store_slice(pixels);
            }
        }
    })
}

#[inline(always)]
fn over<S: Simd>(mut land: Words<S>, sky: [u32; WIDE], gain: Option<glam::Vec3>) -> Words<S> {
    let (sky, alpha) = (Words::load_array(land.simd, sky), land >> 24);
    if !alpha.simd_eq(SKY_ALPHA).not().any_true() {
        return sky;
    }
    if let Some(gain) = gain {
        let color = unpack_rgb(land);
        land = pack_rgb(each!(c => color[c].mul_add(gain[c], 0.5).min(255.0)));
    }
    let weight = (alpha - SKY_ALPHA) * (i16::MAX as u32 / (255 - SKY_ALPHA));
    Texels::from_pixels(sky)
        .mix(Texels::from_pixels(land), weight.low_half_twice())
        .to_pixels(32)
}
