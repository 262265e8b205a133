//! From nearness to pixels.
//!
//! The smooth style shades each pixel once, from its world position, so its cost follows the pixels
//! and not the march's samples. It works on tiles, one stage at a time: short loops keep the vector
//! units full, and a tile skips the levels, materials and stages that none of its pixels need.
//! Colours are linear light here, and are encoded by a square root.

pub(crate) mod air;
mod checker;
mod clouds;
mod cover;

mod ground;
mod land;
mod nearness;
mod reflections;
pub(crate) mod sampler;
mod sky;
pub(crate) mod tile;
mod water;

use rayon::prelude::*;

use crate::Style;
use crate::march::LEAST_CLEARNESS;
use crate::scene::texels::TexelMap;
use crate::simd::{self, *};
use crate::sprites::SpriteList;
use crate::view::View;
use crate::workers::in_parallel;
use air::Air;
pub(crate) use checker::Checker;
use clouds::Clouds;
use cover::Cover;
pub(crate) use nearness::Nearness;
pub(crate) use reflections::Reflections;
use water::Water;

/// The inside of the ground.
pub(crate) const EARTH: [u8; 4] = [46, 38, 32, 255];
/// Rows that one job shades.
pub(crate) const BAND: usize = 16;

/// What the stages need, worked out once a frame.
pub(crate) struct Shading<'a> {
    pub view: &'a View<'a>,
    pub air: Air,
    style: Style,
    /// The colours under any materials.
    colors: Option<&'a TexelMap>,
    /// The light map, if light or materials need it.
    light: Option<&'a TexelMap>,
    lit: bool,
    cover: Option<Cover<'a>>,
    clouds: Option<Clouds>,
    water: Option<Water>,
}

/// Whole rows of the frame.
pub(crate) struct Band<'a> {
    pub first_row: usize,
    pub pixels: &'a mut [[u8; 4]],
    pub depth: Option<&'a mut [f32]>,
}

impl<'a> Shading<'a> {
    pub fn new(view: &'a View<'a>, style: Style) -> Self {
        let scene = view.scene;
        let rich = style == Style::Smooth && !view.plain;
        let cover = scene
            .materials()
            .filter(|_| rich)
            .map(|materials| Cover::new(view, materials));
        let lit = rich && scene.is_lit();
        Self {
            view,
            air: Air::new(view),
            style,
            colors: (scene.has_color_map() || cover.is_none()).then(|| scene.colors()),
            light: (lit || cover.is_some()).then(|| scene.light()),
            lit,
            cover,
            clouds: (rich && scene.clouds() > 0.0).then(|| Clouds::new(view)),
            water: view
                .water
                .filter(|_| rich)
                .map(|level| Water::new(view, level)),
        }
    }

    /// The light map, if the land is lit by it.
    pub fn light_on_land(&self) -> Option<&'a TexelMap> {
        self.light.filter(|_| self.lit)
    }

    /// Shades the smooth style's land.
    pub fn shade_land(
        &self,
        nearness: &Nearness,
        reflections: &Reflections,
        checker: &mut Checker,
    ) {
        let (colors, stride) = checker.for_writing(&self.view.lens, self.view.full_rate);
        for (color, squares) in colors.enumerate() {
            let bands = squares.par_chunks_mut(BAND * stride).enumerate();
            in_parallel(bands, |(index, squares)| {
                simd::run(
                    self.view.simd,
                    land::Job {
                        shading: self,
                        nearness,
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
        nearness: &Nearness,
        checker: &Checker,
        sprites: &SpriteList,
        pixels: &mut [[u8; 4]],
        depth: Option<&mut [f32]>,
    ) {
        let length = BAND * self.view.lens.width;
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
                    nearness,
                    checker,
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
    nearness: &'a Nearness,
    checker: &'a Checker,
    sprites: &'a SpriteList,
    band: Band<'a>,
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        let view = self.shading.view;
        let smooth = self.shading.style == Style::Smooth;
        if smooth {
            self.checker
                .assemble(simd, &view.lens, self.nearness, &mut self.band);
        }
        if smooth || !view.plain {
            outlined!(
                simd,
                sky::behind_land(
                    simd,
                    self.shading,
                    if smooth { 0 } else { LEAST_CLEARNESS },
                    &mut self.band
                )
            );
        }
        if let Some(depth) = &mut self.band.depth {
            self.nearness
                .write_depth(simd, &view.lens, self.band.first_row, depth);
        }
        outlined!(
            simd,
            self.sprites.draw(simd, view, self.nearness, &mut self.band)
        );
    }
}
