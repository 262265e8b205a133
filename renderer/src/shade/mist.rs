//! Mist over the land, with billows on its top.

use glam::DVec2;

use super::Shading;
use super::tile::*;
use crate::air::Mist;
use crate::planar::{Footprints, PlanarMapping, PlanarPoints};
use crate::scene::{noise::CLOUDS, tiling::repeat_transform};
use crate::simd::*;

/// In the land's rise: after how far the billows repeat, and how high a deviation of them is.
const REPEAT: [f32; 2] = [4.0, 0.9];
const BILLOW: [f32; 2] = [0.02, 0.007];
/// The slope that a deviation of each has.
const STEEPNESS: [f32; 2] = [0.13, 0.1];

/// Lays it over a tile's colours.
#[inline(never)]
pub(super) fn cover<S: Simd>(
    shading: &Shading,
    mist: Mist,
    tile: &Tile<S>,
    colors: &mut [Triple<S>; TILE_HEIGHT],
) {
    let (simd, view, air) = (tile.ahead[0].simd, shading.view, &shading.air);
    outlined!(simd, {
        let (mut offsets, mut footprints, mut places) =
            ([block(simd); 2], Footprints::new(simd), Places::new(simd));
        let (mut weights, rise) = (block(simd), air.light.rise);
        for (row, weight) in weights.iter_mut().enumerate() {
            let (ahead, up) = (tile.ahead[row], tile.ray(2, row));
            // Where a ray from above comes down to it, or else meets the land.
            let top = (mist.depth / up).min(ahead);
            let ahead = if mist.depth < 0.0 {
                top.simd_gt(0.0).select(top, ahead)
            } else {
                ahead
            };
            let is_near =
                (tile.offset(2, row).min(0.0) - mist.depth).simd_lt(4.0 * BILLOW[0] * rise);
            *weight = (tile.is_land[row] & is_near).keep(splat(simd, 1.0));
            (offsets[0][row], offsets[1][row]) =
                (tile.ray(0, row) * ahead, tile.ray(1, row) * ahead);
            footprints.log2[row] = (ahead * (3.0 / view.projection.focal as f32)).rough_log2();
        }
        if !footprints.measure(&weights) {
            return;
        }
        let (mut tops, mut facing, mut samples) = (
            [splat(simd, mist.depth); TILE_HEIGHT],
            block(simd),
            [Texels::zero(simd); _],
        );
        for (octave, turn) in [DVec2::new(0.94, 0.34), DVec2::new(0.6, -0.8)]
            .into_iter()
            .enumerate()
        {
            let size = REPEAT[octave] * rise;
            let mapping = PlanarMapping::new(
                &CLOUDS,
                repeat_transform(view.scene.ground.extent(), size, turn),
            );
            let origin = view.eye.truncate() + turn * (f64::from(rise) * 0.001 * view.time);
            mapping.sample(
                PlanarPoints {
                    origin,
                    offsets: offsets.each_ref(),
                },
                &footprints,
                &weights,
                &mut samples,
                &mut places,
            );
            for (row, sample) in samples.iter().enumerate() {
                let [east, south] = sample.slope(mapping.rotation * STEEPNESS[octave]);
                tops[row] = sample.noise(2).mul_add(BILLOW[octave] * rise, tops[row]);
                facing[row] = east.mul_add(
                    -air.toward_sun.x,
                    south.mul_add(-air.toward_sun.y, facing[row]),
                );
            }
        }
        // From inside, there is no top to see.
        let relief = (-mist.depth / (BILLOW[0] * rise)).clamp(0.0, 1.0);
        let (shade, sunlight) = (
            (air.skylight * 0.75 + air.horizon * 0.25) * WHITE,
            air.sunlight * (0.5 * WHITE),
        );
        for (row, color) in colors.iter_mut().enumerate() {
            let top = splat(simd, mist.depth).mix(tops[row], splat(simd, relief));
            let hidden =
                (1.0 - mist.clearness(
                    tile.ahead[row] * tile.length(row),
                    -tile.offset(2, row),
                    top,
                )) * weights[row];
            let sunlit = facing[row]
                .mul_add(relief * 0.8, air.toward_sun.z * 0.6 + 0.2)
                .saturate();
            *color =
                each!(c => color[c].mix(sunlit.mul_add(sunlight[c], shade[c]).min(WHITE), hidden));
        }
    })
}
