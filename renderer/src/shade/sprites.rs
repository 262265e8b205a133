//! Lights the visible billboards, and blends them into the picture.

use glam::{Vec2, Vec3};

use super::sampler::{TexelPosition, Texels, weight_of};
use super::tile::{BAND, Band, Rays};
use super::{DepthBuffer, Shading};
use crate::SpriteId;
use crate::simd::{self, *};
use crate::view::View;

/// A billboard in the picture.
pub(super) struct ProjectedSprite {
    pub sprite: SpriteId,
    pub frame: u32,
    /// The middle of its bottom edge, and the unit vector toward its top.
    pub foot: Vec2,
    pub upward: Vec2,
    /// In pixels.
    pub size: Vec2,
    pub columns: [u16; 2],
    pub rows: [u16; 2],
    pub inverse_depth: f32,
    /// Land hides it only where that is nearer than this, so that the slope it stands on does not.
    pub occluding_inverse_depth: f32,
    /// From the eye to its middle.
    pub offset: Vec3,
    pub opacity: f32,
    pub brightness: f32,
    /// The fraction of the sun that it sees.
    pub sunlit: f32,
    /// An encoded colour c becomes `c * gain + lift`, as fractions of 65535.
    pub gain: [u16; 3],
    pub lift: [u16; 3],
}

pub(super) fn light(shading: &Shading, sprites: &mut [ProjectedSprite]) {
    simd::run(shading.view.simd, Lighting { shading, sprites });
}

struct Lighting<'a> {
    shading: &'a Shading<'a>,
    sprites: &'a mut [ProjectedSprite],
}

impl Kernel for Lighting<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        /// Light and haze are not linear in an encoded colour; the line that stands for them is exact at these two.
        const FITTED: [f32; 2] = [0.15, 0.7];
        let (air, lit) = (&self.shading.air, self.shading.light_on_land().is_some());
        for sprites in self.sprites.chunks_mut(LANES) {
            let mut parts = [[1.0; LANES]; 5];
            for (lane, sprite) in sprites.iter().enumerate() {
                for (part, value) in parts.iter_mut().zip([
                    sprite.offset.x,
                    sprite.offset.y,
                    sprite.offset.z,
                    sprite.sunlit,
                    sprite.brightness,
                ]) {
                    part[lane] = value;
                }
            }
            let offset = each!(c => Floats::load_array(simd, parts[c]));
            let sunlit = Floats::load_array(simd, parts[3]);
            let brightness = Floats::load_array(simd, parts[4]);
            let distance = length(offset);
            let direction = each!(c => offset[c] / distance);
            let (sky, haze) = (air.sky(direction), air.haze(distance, offset[2]));
            // Looking toward the sun, one sees the shaded side.
            let sun = dot(direction, air.toward_sun).mul_add(-0.17, 0.4) * sunlit;
            for channel in 0..3 {
                let light = if lit {
                    sun.mul_add(air.sunlight[channel], air.skylight[channel] * 0.9)
                } else {
                    splat(simd, 1.0)
                };
                let light = light * brightness * brightness;
                let dark = (light * (FITTED[0] * FITTED[0]))
                    .mix(sky[channel], haze[channel])
                    .sqrt();
                let bright = (light * (FITTED[1] * FITTED[1]))
                    .mix(sky[channel], haze[channel])
                    .sqrt();
                let gain = (bright - dark) * (1.0 / (FITTED[1] - FITTED[0]));
                let (gain, lift) = (
                    (gain.saturate() * 65535.0).to_int(),
                    (gain.mul_add(-FITTED[0], dark).saturate() * 65535.0).to_int(),
                );
                for (lane, sprite) in sprites.iter_mut().enumerate() {
                    (sprite.gain[channel], sprite.lift[channel]) =
                        (gain.to_array()[lane] as u16, lift.to_array()[lane] as u16);
                }
            }
            for (sprite, coverage) in sprites
                .iter_mut()
                .zip(air.far_fade_at(offset[0], offset[1]).to_array())
            {
                sprite.opacity *= coverage;
            }
        }
    }
}

/// Red, green and blue weights, laid out as [`Texels`] are.
#[inline(always)]
fn channel_weights<S: Simd>(simd: S, [red, green, blue]: [u16; 3]) -> [Shorts<S>; 2] {
    [
        Words::splat(simd, u32::from(red) | u32::from(blue) << 16).bitcast(),
        Words::splat(simd, green.into()).bitcast(),
    ]
}

impl ProjectedSprite {
    #[inline(always)]
    pub fn draw<S: Simd>(
        &self,
        simd: S,
        view: &View,
        rays: &Rays<S>,
        inverse_depth: &DepthBuffer,
        band: &mut Band,
    ) {
        let levels =
            &view.scene.sprites.art[self.sprite.0 as usize].frames[self.frame as usize].levels;
        // The smallest level that still has about a texel for each pixel.
        let shrinking = levels[0].grid.size.x as f32 / self.size.x
            * 1.35
            * if view.detail_bias < 0.0 { 0.6 } else { 1.0 };
        let level = &levels[((shrinking as u32).max(1).ilog2() as usize).min(levels.len() - 1)];
        let texels = level.grid.size.as_vec2();
        let across = self.upward.perp() * (texels.x / self.size.x);
        let down = self.upward * (-texels.y / self.size.y);
        let gain = channel_weights(simd, self.gain);
        let lift = channel_weights(simd, self.lift);
        let opacity = weight_of(splat(simd, self.opacity));
        // A magnified texel would blur into the clear border; it keeps the billboard's straight edge instead.
        let sharpness = (self.size / texels).max(Vec2::ONE);

        let width = view.projection.width;
        let mut lookup = QuadGather::new(&level.texels, level.stride);
        let [top, bottom] = self.rows.map(usize::from);
        let [left, right] = self.columns.map(usize::from);
        for row in top.max(band.first_row)..bottom.min(band.first_row + BAND) {
            let start = (row - band.first_row) * width;
            let from_foot = Vec2::new(left as f32, row as f32) + 0.5 - self.foot;
            let mut u = lane_numbers(simd).mul_add(across.x, across.dot(from_foot));
            let mut v = lane_numbers(simd).mul_add(down.x, down.dot(from_foot) + texels.y / 2.0);
            for column in (left..right).step_by(LANES) {
                let place = TexelPosition::new(
                    bordered(u, texels.x, sharpness.x),
                    bordered(v, texels.y, sharpness.y),
                    level.stride,
                );
                (u, v) = (u + across.x * LANES as f32, v + down.x * LANES as f32);
                let shows = inverse_depth
                    .load(simd, column as isize, row as isize)
                    .simd_lt(self.occluding_inverse_depth);
                if !shows.any_true() {
                    continue;
                }
                let mut art = Texels::zero(simd);
                art.add_filtered(
                    &mut lookup,
                    place,
                    shows
                        .select(opacity.bitcast(), Words::splat(simd, 0))
                        .bitcast(),
                );

                let alpha = art.0[1].bitcast::<u32>() >> 16;
                if alpha.simd_eq(0).bits() == 0xFF {
                    continue;
                }
                let coverage = (alpha + (alpha >> 8)).low_half_twice();
                let pixels = &mut band.pixels[start + column..start + width];
                let mut blend = Texels::zero(simd);
                blend.add(
                    Texels::from_pixels(load_pixels(simd, pixels)),
                    [coverage ^ u16::MAX; 2],
                );
                blend.add(art, gain);
                blend.add(Texels([alpha.low_half_twice(); 2]), lift);
                store_pixels(blend.to_pixels() | OPAQUE, pixels);

                if let Some(depth) = &mut band.depth {
                    let distances = length(rays.at(column, row)) / self.inverse_depth;
                    for (lane, depth) in depth[start + column..start + width]
                        .iter_mut()
                        .take(LANES)
                        .enumerate()
                    {
                        if alpha.to_array()[lane] >= 0x8000 {
                            *depth = distances.to_array()[lane];
                        }
                    }
                }
            }
        }
    }
}

/// From texels off the middle to a place inside the clear border, which is reached `sharpness` times as fast.
#[inline(always)]
fn bordered<S: Simd>(off_middle: Floats<S>, texels: f32, sharpness: f32) -> Floats<S> {
    let beyond = (off_middle.abs() - texels / 2.0)
        .mul_add(sharpness, 0.5)
        .saturate();
    (off_middle.abs().min(texels / 2.0 - 0.5) + beyond).with_sign_of(off_middle)
        + (texels / 2.0 + 0.5)
}
