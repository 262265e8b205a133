//! A billboard in the picture: where its art lies, and the light on it.

use glam::{Vec2, Vec3};

use super::Shading;
use crate::air::hazed;
use crate::scene::sprites::Art;
use crate::simd::{self, *};
use crate::{SpriteId, Style};

pub(super) struct ProjectedSprite {
    pub sprite: SpriteId,
    pub frame: u32,
    pub layout: Layout,
    pub columns: [u16; 2],
    pub rows: [u16; 2],
    pub inverse_depth: f32,
    /// Land hides it only where that is nearer than this, so that the slope it stands on does not.
    pub occluding_inverse_depth: f32,
    /// From the eye to its middle.
    pub offset: Vec3,
    pub opacity: f32,
    pub tint: Vec3,
    pub glow: f32,
    /// It shows its art's crown.
    pub is_crown: bool,
    pub has_depth: bool,
    /// The fraction of the sun that it sees.
    pub sunlit: f32,
    /// From -1 to 1: how far the sun comes from its art's right.
    pub sidelight: f32,
    /// An encoded colour c becomes `c * gain + lift`, as a weight and a channel of [`Texels`].
    pub gain: [u16; 3],
    pub lift: [u16; 3],
}

/// The side away from the sun is up to so much darker, as an encoded colour.
pub(super) const SIDE_SHADE: f32 = 0.5;

/// How a billboard's art lies in the picture.
pub(super) struct Layout {
    /// The middle of its bottom edge.
    pub foot: Vec2,
    pub level: usize,
    /// What a pixel to the right, and one down, adds to a column and a row of the art, in 64ths of a texel.
    pub steps: [Vec2; 2],
    /// In the foot's row, the first column that shows and the one after the last; each with its change per row.
    pub sides: [Vec2; 2],
    /// Pixels for each texel, if those are so wide that the art's edge has to be sharpened.
    pub magnification: Option<Vec2>,
}

impl Layout {
    /// `upward` is the unit vector from its foot toward its top, and `size` is in pixels.
    #[inline]
    pub fn new(art: &Art, foot: Vec2, upward: Vec2, size: Vec2, is_supersampled: bool) -> Self {
        // The smallest level that still has about a texel for each pixel.
        let levels = &art.frames[0].levels;
        let shrinking =
            levels[0].grid.size.x as f32 / size.x * if is_supersampled { 0.65 } else { 1.35 };
        let level = ((shrinking as u32).max(1).ilog2() as usize).min(levels.len() - 1);
        let (per_pixel, steps) = (
            levels[level].grid.size.as_vec2() / size,
            (1 << FRACTION_BITS) as f32,
        );
        let (across, down) = (
            upward.perp() * (per_pixel.x * steps),
            upward * (-per_pixel.y * steps),
        );
        Self {
            foot,
            level,
            steps: [Vec2::new(across.x, down.x), Vec2::new(across.y, down.y)],
            sides: sides(foot, upward, size, art.outline, 0.75 / per_pixel.x),
            magnification: (per_pixel.min_element() < 0.5)
                .then(|| per_pixel.recip().max(Vec2::ONE)),
        }
    }
}

/// [`Layout::sides`] for an [`Art::outline`] that is widened by a margin.
#[inline]
fn sides(foot: Vec2, upward: Vec2, size: Vec2, [top, bottom]: [f32; 2], margin: f32) -> [Vec2; 2] {
    let whole_box = [Vec2::ZERO, Vec2::new(f32::from(u16::MAX), 0.0)];
    let rightward = upward.perp() * -upward.y.signum();
    let mut sides = whole_box;
    for (side, sign) in sides.iter_mut().zip([-1.0, 1.0]) {
        let corner = rightward * (sign * (bottom * size.x + margin));
        let edge = upward * size.y + rightward * (sign * (top - bottom) * size.x);
        // A side that lies nearly along the rows bounds nothing.
        if edge.y * upward.y.signum() <= 0.5 * edge.x.abs() {
            return whole_box;
        }
        let slope = edge.x / edge.y;
        *side = Vec2::new(foot.x + corner.x - corner.y * slope + 0.5, slope);
    }
    sides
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
        let (air, lit) = (&self.shading.air, self.shading.is_lit);
        for sprites in self.sprites.chunks_mut(LANES) {
            let mut parts = [[1.0; LANES]; 8];
            for (lane, sprite) in sprites.iter().enumerate() {
                // The other side makes up for the shade.
                let tint = sprite.tint * (1.0 + 0.5 * SIDE_SHADE * sprite.sidelight.abs());
                for (part, value) in parts.iter_mut().zip([
                    sprite.offset.x,
                    sprite.offset.y,
                    sprite.offset.z,
                    sprite.sunlit,
                    tint.x,
                    tint.y,
                    tint.z,
                    sprite.glow,
                ]) {
                    part[lane] = value;
                }
            }
            let offset = each!(c => Floats::load_array(simd, parts[c]));
            let sunlit = Floats::load_array(simd, parts[3]);
            let distance = length(offset);
            let direction = each!(c => offset[c] / distance);
            let (sky, clearness) = (
                air.sky(direction),
                air.along(distance, offset[2]).clearness(1.0),
            );
            // Looking toward the sun, one sees the shaded side.
            let sun = dot(direction, air.toward_sun).mul_add(-0.17, 0.4) * sunlit;
            let (view, mut lamplight) = (self.shading.view, [splat(simd, 0.0); 3]);
            for lamp in view.lamps {
                let place = view.offset_of(lamp, Vec3::ZERO);
                lamp.shine(each!(c => place[c] - offset[c]), None, &mut lamplight);
            }
            for (channel, sky) in sky.into_iter().enumerate() {
                let light = if lit {
                    sun.mul_add(air.sunlight[channel], air.skylight[channel] * 0.9)
                } else {
                    splat(simd, air.light.unlit[channel])
                };
                let tint = Floats::load_array(simd, parts[4 + channel]);
                let light = (light + lamplight[channel])
                    .mix(1.0, Floats::load_array(simd, parts[7]))
                    * tint
                    * tint;
                let (dark, bright) = (
                    light * (FITTED[0] * FITTED[0]),
                    light * (FITTED[1] * FITTED[1]),
                );
                // The classic style mixes its fog into encoded colours.
                let (dark, bright) = match self.shading.style {
                    Style::Classic => (
                        sky.sqrt().mix(dark.sqrt(), clearness),
                        sky.sqrt().mix(bright.sqrt(), clearness),
                    ),
                    _ => (
                        hazed(channel, dark, sky, clearness).sqrt(),
                        hazed(channel, bright, sky, clearness).sqrt(),
                    ),
                };
                let gain = (bright - dark) * (1.0 / (FITTED[1] - FITTED[0]));
                let (gain, lift) = (
                    (gain.saturate() * f32::from(i16::MAX)).to_int(),
                    (gain.mul_add(-FITTED[0], dark).saturate() * FULL_CHANNEL).to_int(),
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
