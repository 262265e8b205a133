//! The sky behind the land, in both styles.
//!
//! It is soft, and flattened toward the horizon, so a large frame works it out for every fourth
//! column only.

use glam::DVec2;

use super::air::PLAIN_SKY;
use super::clouds::CloudStage;
use super::sampler::{Texels, weight_of};
use super::tile::*;
use super::{Band, Shading};
use crate::Style;
use crate::simd::*;

/// Blends each pixel with the sky by its alpha, in which `clear` stands for no land at all.
#[inline(always)]
pub(super) fn behind_land<S: Simd>(simd: S, shading: &Shading, clear: u32, band: &mut Band) {
    let (view, lens) = (shading.view, &shading.view.lens);
    let spacing = match () {
        () if view.full_rate => 1,
        () if lens.right.z.abs() > 0.5 => 2,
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
        lens,
        DVec2::splat(0.5),
        DVec2::new(spacing as f64, 1.0),
    );
    let places = lane_numbers(simd) * (1.0 / spacing as f32);
    let (columns, share) = (places.whole(), weight_of(places - floats(places.whole())));
    let (mut clouds, mut directions, mut skies) =
        (CloudStage::new(simd), triples(simd), triples(simd));
    let mut colors = [[PLAIN_SKY; TILE_WIDTH + LANES]; TILE_HEIGHT];
    let everywhere = [splat(simd, 1.0); VECTORS];

    for (top, pixels) in (band.first_row..)
        .step_by(TILE_HEIGHT)
        .zip(band.pixels.chunks_mut(TILE_HEIGHT * lens.width))
    {
        for left in (0..lens.width).step_by(group) {
            let span = left..(left + group).min(lens.width);
            let opaque = |row: &[[u8; 4]]| {
                row[span.clone()]
                    .iter()
                    .fold(OPAQUE, |all, &pixel| all & u32::from_le_bytes(pixel))
                    == OPAQUE
            };
            if pixels.chunks(lens.width).all(opaque) {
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
                    clouds.cover(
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

            for (row, colors) in pixels.chunks_mut(lens.width).zip(&colors) {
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
                        [share ^ u16::MAX; 2],
                    );
                    sky.add(
                        Texels::from_pixels(window_words(window(first + 1), columns)),
                        [share; 2],
                    );
                    let land = load_pixels(simd, pixels);
                    let presence = (land >> 24).max(clear) - clear;
                    if presence.simd_eq(0).bits() != 0xFF {
                        let presence = (presence * (0xFFFF / (255 - clear))).doubled();
                        let behind = std::mem::replace(&mut sky, Texels::zero(simd));
                        sky.add(behind, [presence ^ u16::MAX; 2]);
                        sky.add(Texels::from_pixels(land), [presence; 2]);
                    }
                    store_pixels(sky.to_pixels() | OPAQUE, pixels);
                }
            }
        }
    }
}
