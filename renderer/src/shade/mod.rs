//! From inverse depth to pixels.
//!
//! The smooth style shades each pixel once, from its world position, so its cost follows the pixels
//! and not the march's samples. It works on tiles, one stage at a time: short loops keep the vector
//! units full, and a tile skips the levels, materials and stages that none of its pixels need.
//! Colours are linear light here, and are encoded by a square root.

mod checkerboard;
mod clouds;
mod depth_buffer;
mod ground;
mod land;
mod material_weights;
mod materials;
mod reflections;
mod sampler;
mod shading;
mod sky;
mod sprite_list;
mod sprites;
mod tile;
mod water;
mod water_plane;

use rayon::prelude::*;

use crate::Style;
use crate::air::SKY_ALPHA;
use crate::simd::{self, *};
use crate::workers::in_parallel;
pub(crate) use tile::EARTH;
use tile::{BAND, Band};
pub(crate) use {
    checkerboard::Checkerboard, depth_buffer::DepthBuffer, reflections::Reflections,
    shading::Shading, sprite_list::SpriteList,
};

impl Shading<'_> {
    /// Shades the smooth style's land.
    pub fn shade_land(
        &self,
        inverse_depth: &DepthBuffer,
        reflections: &Reflections,
        checkerboard: &mut Checkerboard,
    ) {
        let (colors, stride) = checkerboard.for_writing(&self.view.projection, self.view.full_rate);
        for (color, squares) in colors.enumerate() {
            let bands = squares.par_chunks_mut(BAND * stride).enumerate();
            in_parallel(bands, |(index, squares)| {
                simd::run(
                    self.view.simd,
                    land::Job {
                        shading: self,
                        inverse_depth,
                        reflections,
                        color,
                        first_row: index * BAND,
                        stride,
                        squares,
                    },
                );
            });
        }
    }

    /// Puts land, sky and sprites together. The classic style's land is in `pixels` already.
    pub fn finish(
        &self,
        inverse_depth: &DepthBuffer,
        checkerboard: &Checkerboard,
        sprites: &SpriteList,
        pixels: &mut [[u8; 4]],
        depth: Option<&mut [f32]>,
    ) {
        let length = BAND * self.view.projection.width;
        let draw = |index: usize, pixels: &mut [[u8; 4]], depth: Option<&mut [f32]>| {
            let band = Band {
                first_row: index * BAND,
                pixels,
                depth,
            };
            simd::run(
                self.view.simd,
                Job {
                    shading: self,
                    inverse_depth,
                    checkerboard,
                    sprites,
                    band,
                },
            );
        };
        let bands = pixels.par_chunks_mut(length).enumerate();
        match depth {
            Some(depth) => in_parallel(
                bands.zip(depth.par_chunks_mut(length)),
                |((index, pixels), depth)| draw(index, pixels, Some(depth)),
            ),
            None => in_parallel(bands, |(index, pixels)| draw(index, pixels, None)),
        }
    }
}

struct Job<'a> {
    shading: &'a Shading<'a>,
    inverse_depth: &'a DepthBuffer,
    checkerboard: &'a Checkerboard,
    sprites: &'a SpriteList,
    band: Band<'a>,
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        let view = self.shading.view;
        let smooth = self.shading.style == Style::Smooth;
        if smooth {
            self.checkerboard
                .assemble(simd, &view.projection, self.inverse_depth, &mut self.band);
        }
        if smooth || !view.plain {
            outlined!(
                simd,
                sky::behind_land(
                    simd,
                    self.shading,
                    if smooth { 0 } else { SKY_ALPHA },
                    &mut self.band
                )
            );
        }
        if let Some(depth) = &mut self.band.depth {
            self.inverse_depth
                .write_depth(simd, &view.projection, self.band.first_row, depth);
        }
        outlined!(
            simd,
            self.sprites
                .draw(simd, view, self.inverse_depth, &mut self.band)
        );
    }
}
