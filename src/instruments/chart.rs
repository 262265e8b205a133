//! The terrain from above, shaded, at a few sizes.

use glam::Vec2;
use rayon::prelude::*;
use skyridge_terrain::{Edges, Heightmap};
use skyridge_textures::Picture;

use super::frame::Color;
use super::shapes::{between, mix};
use super::theme::{Ink, land_colors};

/// Of the largest sheet's longer side.
const SIDE: f32 = 1024.0;

#[derive(Clone, Debug)]
pub(super) struct Chart {
    /// Each has half the sides of the one before.
    sheets: Vec<Sheet>,
    pub(super) extent: Vec2,
    pub(super) wraps: bool,
}

/// The whole terrain in square pixels.
#[derive(Clone, Debug)]
pub(super) struct Sheet {
    pub(super) width: usize,
    pub(super) height: usize,
    pixels: Vec<Color>,
}

/// Two neighbours along one axis, and the weight of the second out of 256.
#[derive(Clone, Copy)]
pub(super) struct Tap(pub(super) usize, pub(super) usize, pub(super) u32);

impl Tap {
    /// At a place that is `share` of the way across `count` cells.
    pub(super) fn new(share: f32, count: usize, wraps: bool) -> Self {
        let place = (share * count as f32 - 0.5).clamp(-1e9, 1e9);
        let first = place.floor();
        let inside = |index: i64| if wraps { index.rem_euclid(count as i64) } else { index.clamp(0, count as i64 - 1) } as usize;
        Self(
            inside(first as i64),
            inside(first as i64 + 1),
            ((place - first) * 256.0) as u32,
        )
    }

    /// For each of `wanted` pixels. Where they skip cells anyway, each reads only one.
    fn spread(wanted: usize, count: usize, wraps: bool) -> Vec<Self> {
        let tap = |pixel| match Self::new((pixel as f32 + 0.5) / wanted as f32, count, wraps) {
            Self(first, ..) if count >= 4 * wanted => Self(first, first, 0),
            tap => tap,
        };
        (0..wanted).map(tap).collect()
    }
}

impl Chart {
    pub(super) fn new(
        terrain: &Heightmap,
        colors: Option<&Picture>,
        water_level: Option<f32>,
    ) -> Self {
        let (extent, wraps) = (terrain.extent(), terrain.edges() == Edges::Wrap);
        let [width, height] = (extent / extent.max_element() * SIDE)
            .to_array()
            .map(|side| (side.round() as usize).max(1));
        let heights = resample(terrain, width, height, wraps);
        let relief = Relief::new(terrain, &heights, width, colors.is_some(), water_level);
        let mut pixels = vec![[0; 4]; width * height];
        pixels
            .par_chunks_mut(width)
            .enumerate()
            .for_each(|(y, row)| {
                if let Some(picture) = colors {
                    let step = (u64::from(picture.width()) << 16) / width as u64;
                    let picture_y = ((2 * y + 1) * picture.height() as usize / (2 * height)) as u32;
                    for (pixel, x) in row.iter_mut().zip(0..) {
                        *pixel = picture.rgba(((x * step + step / 2) >> 16) as u32, picture_y);
                    }
                }
                let heights_at = |y: usize| &heights[y * width..][..width];
                relief.paint(
                    row,
                    heights_at(y.saturating_sub(1)),
                    heights_at(y),
                    heights_at((y + 1).min(height - 1)),
                );
            });
        let mut sheets = vec![Sheet {
            width,
            height,
            pixels,
        }];
        for level in 0..3 {
            sheets.push(sheets[level].halved());
        }
        Self {
            sheets,
            extent,
            wraps,
        }
    }

    /// The smallest sheet whose longer side has this many pixels, or else the largest.
    pub(super) fn sheet(&self, pixels: i32) -> &Sheet {
        let is_enough = |sheet: &&Sheet| sheet.width.max(sheet.height) as i32 >= pixels;
        self.sheets
            .iter()
            .rfind(is_enough)
            .unwrap_or(&self.sheets[0])
    }
}

impl Sheet {
    pub(super) fn row(&self, y: usize) -> &[Color] {
        &self.pixels[y * self.width..][..self.width]
    }

    fn halved(&self) -> Self {
        let (width, height) = (self.width.div_ceil(2), self.height.div_ceil(2));
        let mut pixels = Vec::with_capacity(width * height);
        for y in 0..height {
            let (upper, last) = self.row(2 * y).as_chunks::<2>();
            let lower = self
                .row((2 * y + 1).min(self.height - 1))
                .as_chunks::<2>()
                .0;
            let mean = |[left, right]: [Color; 2]| mix(left, right, 128);
            pixels.extend(
                upper
                    .iter()
                    .zip(lower)
                    .map(|(&upper, &lower)| mean([mean(upper), mean(lower)])),
            );
            pixels.extend(last);
        }
        Self {
            width,
            height,
            pixels,
        }
    }
}

fn resample(terrain: &Heightmap, width: usize, height: usize, wraps: bool) -> Vec<u16> {
    let stride = terrain.width() as usize;
    let columns = Tap::spread(width, stride, wraps);
    let rows = Tap::spread(height, terrain.height() as usize, wraps);
    let lerp = |from: u32, to: u32, weight: u32| (from * (256 - weight) + to * weight) >> 8;
    let mut heights = vec![0; width * height];
    heights
        .par_chunks_mut(width)
        .zip(rows)
        .for_each(|(row, Tap(upper, lower, down))| {
            let [upper, lower] = [upper, lower].map(|y| &terrain.samples()[y * stride..][..stride]);
            for (sample, &Tap(left, right, across)) in row.iter_mut().zip(&columns) {
                let along = |row: &[u16]| lerp(row[left].into(), row[right].into(), across);
                *sample = if down == 0 {
                    along(upper)
                } else {
                    lerp(along(upper), along(lower), down)
                } as u16;
            }
        });
    heights
}

/// How samples become colours.
struct Relief {
    /// By a sample's top bits.
    tints: Vec<Color>,
    water_sample: f32,
    /// Light for each step of the slope toward the north-west.
    contrast: f32,
    has_color_map: bool,
}

impl Relief {
    const TINT_SHIFT: u32 = 4;

    fn new(
        terrain: &Heightmap,
        heights: &[u16],
        width: usize,
        has_color_map: bool,
        water_level: Option<f32>,
    ) -> Self {
        let (lowest, highest) = terrain.sample_range().into_inner();
        let (lowest, highest) = (f32::from(lowest), f32::from(highest));
        let water_sample =
            water_level.map_or(-1.0, |level| (level - terrain.offset()) / terrain.scale());
        let shore = water_sample.max(lowest);
        let land = land_colors();
        let tint = |step: u32| {
            let sample = (step << Self::TINT_SHIFT) as f32;
            if sample < water_sample {
                let depth = (shore - sample) / (shore - lowest).max(1.0);
                return between(
                    Ink::ShallowWater.solid(),
                    Ink::DeepWater.solid(),
                    depth.sqrt(),
                );
            }
            let place = ((sample - shore) / (highest - shore).max(1.0) * 1.15).clamp(0.0, 1.0)
                * (land.len() - 1) as f32;
            let [from, to] = [0, 1]
                .map(|next| land[(place as usize + next).min(land.len() - 1)])
                .map(|[red, green, blue]| [red, green, blue, 255]);
            between(from, to, place.fract())
        };

        // The light follows the terrain's own mean slope, so plains and mountains both show their shape.
        let steps = heights
            .iter()
            .zip(heights.iter().skip(width + 1))
            .step_by(61)
            .map(|(&from, &to)| u64::from(from.abs_diff(to)));
        let mean_step = steps.sum::<u64>() as f32 * 61.0 / heights.len() as f32;
        // Most colour maps are shaded already.
        let strength = if has_color_map { 0.04 } else { 0.13 };
        Self {
            tints: (0..1 << (16 - Self::TINT_SHIFT)).map(tint).collect(),
            water_sample,
            contrast: strength / mean_step.max(0.5),
            has_color_map,
        }
    }

    fn paint(&self, row: &mut [Color], north: &[u16], here: &[u16], south: &[u16]) {
        let last = row.len() - 1;
        for (x, pixel) in row.iter_mut().enumerate() {
            let step = here[x] >> Self::TINT_SHIFT;
            let tint = self.tints[usize::from(step)];
            if f32::from(step << Self::TINT_SHIFT) < self.water_sample {
                *pixel = tint;
                continue;
            }
            let color = if self.has_color_map {
                [pixel[0], pixel[1], pixel[2], 255]
            } else {
                tint
            };
            let rise = i32::from(here[(x + 1).min(last)]) - i32::from(here[x.saturating_sub(1)])
                + i32::from(south[x])
                - i32::from(north[x]);
            let light = rise as f32 * self.contrast;
            let (toward, most) = if light > 0.0 {
                ([255, 250, 232, 255], 120.0)
            } else {
                ([14, 24, 48, 255], 230.0)
            };
            *pixel = mix(
                color,
                toward,
                (most * light.abs() / (0.7 + light.abs())) as i32 as u32,
            );
        }
    }
}
