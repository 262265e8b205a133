//! The terrain from above, shaded, at a few sizes.

use glam::Vec2;
use rayon::prelude::*;
use skyridge_renderer::Scene;
use skyridge_terrain::{Edges, Heightmap};
use skyridge_textures::Picture;

use super::{frame::Texel, relief::Relief};

/// The longer side of a whole map's largest sheet.
pub(super) const SIDE: f32 = 1024.0;
/// Rows that are shaded together, so that their heights stay in the cache.
const BAND: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Chart {
    /// Each has half the sides of the one before.
    sheets: Vec<Sheet>,
    relief: Relief,
    pub(super) extent: Vec2,
    pub(super) wraps: bool,
}

/// The whole terrain in square pixels.
#[derive(Clone, Debug)]
pub(super) struct Sheet {
    pub(super) width: usize,
    pub(super) height: usize,
    texels: Vec<Texel>,
}

/// Two neighbours along one axis, and the weight of the second out of 256.
#[derive(Clone, Copy)]
pub(super) struct Tap(pub(super) usize, pub(super) usize, pub(super) u32);

impl Tap {
    /// At a place that is `share` of the way across `count` cells.
    pub(super) fn new(share: f32, count: usize, wraps: bool) -> Self {
        let place = (share * count as f32 - 0.5).clamp(-1e9, 1e9);
        let (first, count) = (place.floor(), count as i64);
        let inside = |index: i64| if wraps { index.rem_euclid(count) } else { index.clamp(0, count - 1) } as usize;
        Self(
            inside(first as i64),
            inside(first as i64 + 1),
            ((place - first) * 256.0) as u32,
        )
    }

    /// For each of `wanted` pixels and one more at both ends. Where they skip most cells anyway, each reads one.
    fn spread(wanted: usize, count: usize, wraps: bool) -> Vec<Self> {
        let tap = |pixel| match Self::new((pixel as f32 - 0.5) / wanted as f32, count, wraps) {
            Self(first, ..) if count >= 4 * wanted => Self(first, first, 0),
            tap => tap,
        };
        (0..wanted + 2).map(tap).collect()
    }
}

impl Chart {
    pub(super) fn new(
        terrain: &Heightmap,
        colors: Option<&Picture>,
        water_level: Option<f32>,
        side: f32,
    ) -> Self {
        let (extent, wraps) = (terrain.extent(), terrain.edges() == Edges::Wrap);
        let [width, height] = (extent / extent.max_element() * side)
            .to_array()
            .map(|side| (side.round() as usize).max(1));
        let (relief, sheet) = (
            Relief::new(terrain, colors.is_some(), water_level, width),
            Sheet {
                width,
                height,
                texels: vec![0; width * height],
            },
        );
        let mut chart = Self {
            sheets: vec![sheet],
            relief,
            extent,
            wraps,
        };
        chart.paint(
            terrain,
            |_| true,
            |place| {
                let size = glam::uvec2(colors?.width(), colors?.height());
                let pixel = (place * size.as_vec2()).as_uvec2().min(size - 1);
                let [color @ .., _] = colors?.rgba(pixel.x, pixel.y);
                Some(color)
            },
        );
        chart
    }

    /// Follows a scene between two positions, or everywhere.
    pub(super) fn refresh(&mut self, scene: &Scene, mut edited: Option<[Vec2; 2]>) {
        let (terrain, extent) = (scene.heightmap(), self.extent);
        if edited.is_none() || self.relief.scaling != [terrain.offset(), terrain.scale()] {
            (self.relief, edited) = (
                Relief::new(
                    terrain,
                    self.relief.has_colors,
                    scene.water(),
                    self.sheets[0].width,
                ),
                None,
            );
        }
        // Filtering and shading reach a little beyond.
        let margin = 2.0 * (terrain.cell_size().y + extent.y / self.sheets[0].height as f32);
        let is_edited = |[top, bottom]: [f32; 2]| {
            edited.is_none_or(|[from, to]| {
                (bottom * extent.y + margin - from.y).rem_euclid(extent.y)
                    <= (bottom - top) * extent.y + to.y - from.y + 2.0 * margin
            })
        };
        self.paint(terrain, is_edited, |place| {
            scene.painted_color_at(place * extent)
        });
    }

    /// Paints the bands that are wanted, by their ends as shares of the height. `color_at` takes shares of both sides.
    fn paint(
        &mut self,
        terrain: &Heightmap,
        is_wanted: impl Fn([f32; 2]) -> bool + Sync,
        color_at: impl Fn(Vec2) -> Option<[u8; 3]> + Sync,
    ) {
        let Sheet {
            width,
            height,
            ref mut texels,
        } = self.sheets[0];
        let relief = &self.relief;
        let columns = Tap::spread(width, terrain.columns() as usize, self.wraps);
        let rows = Tap::spread(height, terrain.rows() as usize, self.wraps);
        let bands = texels.par_chunks_mut(BAND * width).enumerate();
        bands
            .filter(|(band, _)| {
                is_wanted([*band, band + 1].map(|edge| (edge * BAND) as f32 / height as f32))
            })
            .for_each(|(band, texels)| {
                let heights = resample(
                    terrain,
                    &columns,
                    &rows[BAND * band..][..texels.len() / width + 2],
                );
                let heights: Vec<&[u16]> = heights.chunks(columns.len()).collect();
                for ((row, &around), y) in texels
                    .chunks_mut(width)
                    .zip(heights.array_windows())
                    .zip(BAND * band..)
                {
                    relief.paint(
                        row,
                        |x| {
                            color_at(
                                (Vec2::new(x as f32, y as f32) + 0.5)
                                    / Vec2::new(width as f32, height as f32),
                            )
                        },
                        around,
                    );
                }
            });
        self.sheets.truncate(1);
        for level in 0..3 {
            self.sheets.push(self.sheets[level].halved());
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
    pub(super) fn row(&self, y: usize) -> &[Texel] {
        &self.texels[y * self.width..][..self.width]
    }

    fn halved(&self) -> Self {
        let (width, height) = (self.width.div_ceil(2), self.height.div_ceil(2));
        let mean = |[left, right]: [Texel; 2]| (left & right) + ((left ^ right) >> 1 & 0x7F7F_7F7F);
        let mut texels = Vec::with_capacity(width * height);
        for y in 0..height {
            let (upper, last) = self.row(2 * y).as_chunks();
            let (lower, _) = self.row((2 * y + 1).min(self.height - 1)).as_chunks();
            texels.extend(
                upper
                    .iter()
                    .zip(lower)
                    .map(|(&upper, &lower)| mean([mean(upper), mean(lower)])),
            );
            texels.extend(last);
        }
        Self {
            width,
            height,
            texels,
        }
    }
}

fn resample(terrain: &Heightmap, columns: &[Tap], rows: &[Tap]) -> Vec<u16> {
    let stride = terrain.columns() as usize;
    let lerp = |from: u16, to: u16, weight: u32| {
        ((u32::from(from) * (256 - weight) + u32::from(to) * weight) >> 8) as u16
    };
    let is_exact = columns.iter().all(|tap| tap.2 == 0);
    let (mut heights, mut between) = (Vec::with_capacity(columns.len() * rows.len()), Vec::new());
    for &Tap(upper, lower, down) in rows {
        let [mut row, lower] = [upper, lower].map(|y| &terrain.samples()[y * stride..][..stride]);
        if down != 0 {
            between.clear();
            between.extend(
                row.iter()
                    .zip(lower)
                    .map(|(&upper, &lower)| lerp(upper, lower, down)),
            );
            row = &between;
        }
        if is_exact {
            heights.extend(columns.iter().map(|tap| row[tap.0]));
        } else {
            heights.extend(
                columns
                    .iter()
                    .map(|&Tap(left, right, across)| lerp(row[left], row[right], across)),
            );
        }
    }
    heights
}
