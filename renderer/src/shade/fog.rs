//! The classic style's sky gradient, and its fog.

use glam::DVec2;

use super::sampler::Texels;
use super::tile::{Rays, each, encode, length};
use super::{Band, Shading};
use crate::march::LEAST_CLEARNESS;
use crate::simd::*;

/// With this many pixels per unit ahead, the sky changes too little over a vector to show.
const FINE_FOCAL: f64 = 600.0;

/// Blends each pixel with the sky behind it, by the clearness that the march left in its alpha.
#[inline(always)]
pub(super) fn band<S: Simd>(simd: S, shading: &Shading, band: &mut Band) {
    let lens = &shading.view.lens;
    let coarse = lens.focal >= FINE_FOCAL;
    let spacing = if coarse { LANES } else { 1 };
    let rays = Rays::with_spacing(simd, lens, DVec2::new(spacing as f64, 1.0));
    for (row, pixels) in (band.first_row..).zip(band.pixels.chunks_mut(lens.width)) {
        for (column, pixels) in (0..).step_by(LANES).zip(pixels.chunks_mut(LANES * spacing)) {
            let ray = rays.at(column, row);
            let scale = 1.0 / length(ray);
            let skies = encode(
                shading.air.sky(each!(c => ray[c] * scale)),
                splat(simd, 0.5),
            );
            for (sky, pixels) in skies.to_array().into_iter().zip(pixels.chunks_mut(LANES)) {
                let (land, sky) = (
                    load_pixels(simd, pixels),
                    if coarse {
                        Words::splat(simd, sky)
                    } else {
                        skies
                    },
                );
                let clearness = (((land >> 24) - LEAST_CLEARNESS)
                    * (0xFFFF / (255 - LEAST_CLEARNESS)))
                    .doubled();
                let mut blend = Texels::zero(simd);
                blend.add(Texels::from_pixels(land), [clearness; 2]);
                blend.add(Texels::from_pixels(sky), [clearness ^ u16::MAX; 2]);
                store_pixels(blend.to_pixels() | OPAQUE, pixels);
            }
        }
    }
}
