//! One frame, from the march to the sprites.

use std::fmt;

use glam::DVec2;
use rayon::prelude::*;

use crate::camera::Projection;
use crate::march::{March, Output};
use crate::shade::{self, Checkerboard, DepthBuffer, Reflections, SpriteList};
use crate::view::View;
use crate::{Camera, Error, Frame, Scene, SimdLevel, Style};

/// Draws frames, and keeps its working memory from one to the next.
///
/// It uses the current `rayon` thread pool. A picture depends only on the scene, the camera, the
/// time and the fields below: never on the threads, or on what was drawn before.
pub struct Renderer {
    /// What the land looks like.
    pub style: Style,
    /// Terrain alone, in its stored colours under a flat sky.
    pub plain: bool,
    /// Samples per pixel, from 1 to 256. Each takes as long as a frame.
    pub samples: u32,
    /// The vector instructions to use.
    pub simd: SimdLevel,
    march: March,
    inverse_depth: DepthBuffer,
    reflections: Reflections,
    checkerboard: Checkerboard,
    sprites: SpriteList,
    /// For each pixel, the sum of its samples in linear light, which is the square of a stored channel.
    sums: Vec<[u32; 3]>,
}

impl Default for Renderer {
    fn default() -> Self {
        Self::new()
    }
}

impl Renderer {
    /// The most samples that a pixel may have.
    pub const MAX_SAMPLES: u32 = 256;

    /// A renderer of the smooth style, with one sample per pixel.
    pub fn new() -> Self {
        Self {
            style: Style::default(),
            plain: false,
            samples: 1,
            simd: SimdLevel::default(),
            march: March::default(),
            inverse_depth: DepthBuffer::default(),
            reflections: Reflections::default(),
            checkerboard: Checkerboard::default(),
            sprites: SpriteList::default(),
            sums: Vec::new(),
        }
    }

    /// Draws what the camera sees `time` seconds after clouds, ripples and sprites began to move.
    ///
    /// From inside the ground, the picture is dark earth at depth 0. From under water, the water is left out.
    ///
    /// # Errors
    /// If a number is not finite or out of its range, or a buffer does not have the frame's size.
    pub fn render(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        time: f64,
        frame: Frame,
    ) -> Result<(), Error> {
        camera.check()?;
        if !time.is_finite() {
            return Err(Error("the time must be finite".into()));
        }
        if !(1..=Self::MAX_SAMPLES).contains(&self.samples) {
            return Err(Error(format!(
                "{} samples per pixel; there must be from 1 to {}",
                self.samples,
                Self::MAX_SAMPLES
            )));
        }
        let projection = Projection::new(camera, frame.size());
        let mut view = View::new(scene, camera, projection, time, self.simd, self.plain);
        frame.draw_rgba(|pixels, depth| {
            if view.is_buried(self.style == Style::Smooth) {
                pixels.fill(shade::EARTH);
                depth.unwrap_or_default().fill(0.0);
                return Ok(());
            }
            if self.samples == 1 || depth.is_some() {
                self.draw(&view, pixels, depth);
            }
            if self.samples > 1 {
                self.draw_supersampled(&mut view, pixels);
            }
            Ok(())
        })
    }

    fn draw(&mut self, view: &View, pixels: &mut [[u8; 4]], depth: Option<&mut [f32]>) {
        let with_sprites = !view.plain && !view.scene.sprites.is_empty();
        let shading = shade::Shading::new(view, self.style);
        match self.style {
            Style::Smooth => self.march.run(
                view,
                Output::BilinearDepth,
                self.inverse_depth.for_writing(&view.projection),
            ),
            Style::Classic => {
                self.march.run(view, Output::CellColor, pixels);
                if with_sprites || depth.is_some() {
                    self.march.run(
                        view,
                        Output::CellDepth,
                        self.inverse_depth.for_writing(&view.projection),
                    );
                } else if view.plain {
                    return;
                }
            }
        }
        let Self {
            inverse_depth,
            reflections,
            checkerboard,
            sprites,
            style,
            ..
        } = self;
        let shade_land = || {
            if *style == Style::Smooth {
                reflections.trace(&shading, inverse_depth);
                shading.shade_land(inverse_depth, reflections, checkerboard);
            }
        };
        rayon::join(
            || sprites.collect(&shading, inverse_depth, with_sprites),
            shade_land,
        );
        shading.finish(inverse_depth, checkerboard, sprites, pixels, depth);
    }

    fn draw_supersampled(&mut self, view: &mut View, pixels: &mut [[u8; 4]]) {
        const CHUNK: usize = 1 << 14;
        let count = self.samples;
        self.sums.clear();
        self.sums.resize(pixels.len(), [0; 3]);
        view.detail_bias = -(count.ilog2() as f32 * 0.35).min(1.4);
        view.full_rate = true;
        let centre = view.projection.centre;
        for offset in sample_offsets(count) {
            view.projection.centre = centre + offset;
            self.draw(view, pixels, None);
            self.sums
                .par_iter_mut()
                .zip(&*pixels)
                .with_min_len(CHUNK)
                .for_each(|(sums, pixel)| {
                    sums.iter_mut()
                        .zip(pixel)
                        .for_each(|(sum, &channel)| *sum += u32::from(channel).pow(2));
                });
        }
        pixels
            .par_iter_mut()
            .zip(&self.sums)
            .with_min_len(CHUNK)
            .for_each(|(pixel, sums)| {
                pixel.iter_mut().zip(sums).for_each(|(channel, &sum)| {
                    *channel = ((sum as f32 / count as f32).sqrt() + 0.5) as u8
                });
            });
    }
}

/// Points spread evenly over a pixel, around its centre, with no two in one row or column.
fn sample_offsets(count: u32) -> impl Iterator<Item = DVec2> {
    let golden = |index: u32| (f64::from(index) * 0.618_033_988_749_895).fract();
    (0..count).map(move |index| {
        let rank = (0..count)
            .filter(|&other| golden(other) < golden(index))
            .count();
        (DVec2::new(index.into(), rank as f64) + 0.5) / f64::from(count) - 0.5
    })
}

/// A derived `Debug` would print megabytes.
impl fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Renderer")
            .field("style", &self.style)
            .field("plain", &self.plain)
            .field("samples", &self.samples)
            .field("simd", &format_args!("{}", self.simd))
            .finish_non_exhaustive()
    }
}
