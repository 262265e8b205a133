//! Anti-aliased shapes, blended over a frame.

use std::sync::Arc;

use glam::{IVec2, UVec2, Vec2};
use rayon::prelude::*;
use skyridge_renderer::Projection;

/// So many rows are painted as one task.
pub const BAND: usize = 32;
pub const WHITE: [u8; 3] = [255; 3];
pub const SHADE: [u8; 3] = [14, 20, 30];

/// The pixels that stand for one of a 1920x1080 picture. Letters stay large enough to read.
pub fn scale(size: UVec2, projection: Projection) -> f32 {
    let own = size.min_element() as f32 / 1080.0;
    let most = if projection == Projection::Panorama {
        (size.x as f32 / 5400.0).max(1.0)
    } else {
        own
    };
    own.min(most).max(0.62)
}

#[inline(always)]
pub fn blend(pixel: &mut [u8; 4], [red, green, blue]: [u8; 3], opacity: u8) {
    if pixel[3] != 255 {
        return blend_over_transparent(pixel, [red, green, blue], opacity);
    }
    // Two channels at a time, in 256ths.
    let (over, [old, new]) = (
        u32::from(opacity) + u32::from(opacity >> 7),
        [*pixel, [red, green, blue, 255]].map(u32::from_le_bytes),
    );
    let mix = |shift: u32| {
        (new >> shift & 0x00FF_00FF) * over
            + (old >> shift & 0x00FF_00FF) * (256 - over)
            + 0x0080_0080
    };
    *pixel = (mix(0) >> 8 & 0x00FF_00FF | mix(8) & 0xFF00_FF00).to_le_bytes();
}

#[cold]
fn blend_over_transparent(pixel: &mut [u8; 4], color: [u8; 3], opacity: u8) {
    let (over, under) = (
        u32::from(opacity),
        u32::from(255 - opacity) * u32::from(pixel[3]) / 255,
    );
    if over > 0 {
        (0..3).for_each(|part| {
            pixel[part] = ((u32::from(color[part]) * over + u32::from(pixel[part]) * under)
                / (over + under)) as u8
        });
        pixel[3] = (over + under) as u8;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

impl Rect {
    pub fn new(min: Vec2, size: Vec2) -> Self {
        Self {
            min,
            max: min + size,
        }
    }

    pub fn round(middle: Vec2, radius: f32) -> Self {
        Self::new(middle - radius, Vec2::splat(2.0 * radius))
    }

    /// The room between two, which is negative where they overlap.
    pub fn gap(self, other: Self) -> f32 {
        (self.min - other.max)
            .max(other.min - self.max)
            .max_element()
    }
}

/// How much of each pixel a letter covers.
#[derive(Debug)]
pub struct Mask {
    pub corner: IVec2,
    pub size: IVec2,
    pub coverage: Vec<u8>,
}

#[derive(Debug)]
pub enum Shape {
    /// With corners of this radius.
    Rounded(Rect, f32),
    Letter(Arc<Mask>, IVec2),
}

/// Shapes, each with its colour and opacity, from the lowest up.
#[derive(Debug, Default)]
pub struct Drawing(Vec<(Shape, [u8; 3], f32)>);

impl Drawing {
    pub fn add(&mut self, shape: Shape, color: [u8; 3], opacity: f32) {
        self.0.push((shape, color, opacity));
    }

    pub fn rect(&mut self, rect: Rect, color: [u8; 3], opacity: f32) {
        self.add(Shape::Rounded(rect, 0.0), color, opacity);
    }

    pub fn disc(&mut self, middle: Vec2, radius: f32, color: [u8; 3], opacity: f32) {
        self.add(
            Shape::Rounded(Rect::round(middle, radius), radius),
            color,
            opacity,
        );
    }

    pub fn paint(&self, pixels: &mut [[u8; 4]], width: u32) {
        if self.0.is_empty() || width == 0 {
            return;
        }
        let width = width as usize;
        pixels
            .par_chunks_mut(width * BAND)
            .enumerate()
            .for_each(|(band, pixels)| {
                let first = IVec2::new(0, (band * BAND) as i32);
                let end = first + IVec2::new(width as i32, (pixels.len() / width) as i32);
                for (shape, color, opacity) in &self.0 {
                    let [min, max] = match shape {
                        Shape::Rounded(rect, _) => {
                            [rect.min.floor(), rect.max.ceil()].map(|corner| corner.as_ivec2())
                        }
                        Shape::Letter(mask, at) => [at + mask.corner, at + mask.corner + mask.size],
                    };
                    let (from, to) = (min.max(first), max.min(end));
                    for y in (from.y..to.y).filter(|_| from.x < to.x) {
                        let row = &mut pixels[(y - first.y) as usize * width..]
                            [from.x as usize..to.x as usize];
                        match shape {
                            Shape::Rounded(rect, radius) => paint_rounded(
                                row,
                                IVec2::new(from.x, y),
                                (*rect, *radius),
                                *color,
                                *opacity,
                            ),
                            Shape::Letter(mask, _) => {
                                let coverage = &mask.coverage
                                    [((y - min.y) * mask.size.x + from.x - min.x) as usize..];
                                for (pixel, &covered) in
                                    row.iter_mut().zip(coverage).filter(|pair| *pair.1 > 0)
                                {
                                    blend(pixel, *color, (f32::from(covered) * opacity) as u8);
                                }
                            }
                        }
                    }
                }
            });
    }
}

fn paint_rounded(
    row: &mut [[u8; 4]],
    start: IVec2,
    (rect, radius): (Rect, f32),
    color: [u8; 3],
    opacity: f32,
) {
    let opacity_at = |x: usize| {
        let corner = start.as_vec2() + Vec2::X * x as f32;
        let covered = ((corner + 1.0).min(rect.max) - corner.max(rect.min))
            .max(Vec2::ZERO)
            .element_product();
        let beyond = (rect.min + radius - corner - 0.5).max(corner + 0.5 - rect.max + radius);
        let rounding = if radius > 0.0 && beyond.min_element() > 0.0 {
            (radius + 0.5 - beyond.length()).max(0.0)
        } else {
            1.0
        };
        (covered.min(rounding) * opacity * 255.0) as u8
    };
    let (rim, count) = (radius as usize + 2, row.len());
    let inner = opacity_at(count / 2);
    for (x, pixel) in row.iter_mut().enumerate() {
        blend(
            pixel,
            color,
            if x < rim || x + rim >= count {
                opacity_at(x)
            } else {
                inner
            },
        );
    }
}
