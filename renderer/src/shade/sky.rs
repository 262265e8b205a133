//! The sky behind the land, in both styles.
//!
//! It is soft, and flattened toward the horizon, so a large frame works it out for every fourth
//! column only.

use glam::DVec2;

use super::Shading;
use super::clouds::CloudStage;
use super::sampler::{Texels, weight_of};
use super::tile::*;
use crate::Style;
use crate::air::PLAIN_SKY;
use crate::simd::*;

/// Blends each pixel with the sky by its alpha, in which `clear` stands for no land at all.
#[inline(always)]
pub(super) fn behind_land<S: Simd>(simd: S, shading: &Shading, clear: u32, band: &mut Band) {
    let (view, projection) = (shading.view, &shading.view.projection);
    let spacing = match () {
        () if view.full_rate => 1,
        () if projection.right.z.abs() > 0.5 => 2,
        () => 4,
    };
    // The last pixels of a group lie between its last columns.
    let group = if spacing == 1 {
        TILE_WIDTH
    } else {
        ((TILE_WIDTH - 1) * spacing) / LANES * LANES
    };
    let rays = Rays::with_spacing(
        simd,
        projection,
        DVec2::splat(0.5),
        DVec2::new(spacing as f64, 1.0),
    );
    let places = lane_numbers(simd) * (1.0 / spacing as f32);
    let columns = places.to_int();
    let fraction = weight_of(places - to_float(places.to_int()));
    let (mut clouds, mut directions, mut skies) =
        (CloudStage::new(simd), triples(simd), triples(simd));
    let mut colors = [[PLAIN_SKY; TILE_WIDTH + LANES]; TILE_HEIGHT];
    let everywhere = [splat(simd, 1.0); VECTORS];

    for (top, pixels) in (band.first_row..)
        .step_by(TILE_HEIGHT)
        .zip(band.pixels.chunks_mut(TILE_HEIGHT * projection.width))
    {
        for left in (0..projection.width).step_by(group) {
            let span = left..(left + group).min(projection.width);
            let opaque = |row: &[[u8; 4]]| {
                row[span.clone()]
                    .iter()
                    .fold(OPAQUE, |all, &pixel| all & u32::from_le_bytes(pixel))
                    == OPAQUE
            };
            if pixels.chunks(projection.width).all(opaque) {
                continue;
            }
            if !view.plain {
                for vector in 0..VECTORS {
                    let (column, row) = corner_of(vector);
                    let ray = rays.at(left / spacing + column, top + row);
                    let scale = 1.0 / length(ray);
                    directions[vector] = each!(c => ray[c] * scale);
                    skies[vector] = shading.air.sky(directions[vector]);
                    if shading.style == Style::Smooth {
                        skies[vector] = shading.air.with_sun(skies[vector], directions[vector]);
                    }
                }
                if let Some(layer) = &shading.clouds {
                    clouds.composite(
                        layer,
                        &shading.air,
                        &directions,
                        &everywhere,
                        true,
                        &mut skies,
                    );
                }
                for (vector, &sky) in skies.iter().enumerate() {
                    let (column, row) = corner_of(vector);
                    (encode(sky, dither(simd, row)) | OPAQUE)
                        .store_slice(&mut colors[row][column..]);
                }
            }

            for (row, colors) in pixels.chunks_mut(projection.width).zip(&colors) {
                for (first, pixels) in (0..)
                    .step_by(LANES / spacing)
                    .zip(row[span.clone()].chunks_mut(LANES))
                {
                    let window = |first: usize| {
                        colors[first..]
                            .first_chunk()
                            .expect("rows have room to spare")
                    };
                    let mut sky = Texels::zero(simd);
                    sky.add(
                        Texels::from_pixels(window_words(window(first), columns)),
                        [fraction ^ u16::MAX; 2],
                    );
                    sky.add(
                        Texels::from_pixels(window_words(window(first + 1), columns)),
                        [fraction; 2],
                    );
                    let land = load_pixels(simd, pixels);
                    let coverage = (land >> 24).max(clear) - clear;
                    if coverage.simd_eq(0).bits() != 0xFF {
                        let coverage = (coverage * (0xFFFF / (255 - clear))).low_half_twice();
                        let behind = std::mem::replace(&mut sky, Texels::zero(simd));
                        sky.add(behind, [coverage ^ u16::MAX; 2]);
                        sky.add(Texels::from_pixels(land), [coverage; 2]);
                    }
                    store_pixels(sky.to_pixels() | OPAQUE, pixels);
                }
            }
        }
    }
}
