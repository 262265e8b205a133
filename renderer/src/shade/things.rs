//! What stands on the land, in one band: models, and then billboards.

use super::march_buffer::Marched;
use super::models::{ModelBuffer, ModelList, Sample};
use super::{Shading, canvas::Canvas, sprite_list::SpriteList, tile::BAND};
use crate::profile::Stage;
use crate::simd::{self, *};

/// A thread's memory.
#[derive(Default)]
pub(super) struct Room {
    models: ModelBuffer,
    sprite_order: Vec<u64>,
}

#[derive(Clone, Copy)]
pub(super) struct Things<'a> {
    pub shading: &'a Shading<'a>,
    pub models: &'a ModelList,
    pub sprites: &'a SpriteList,
    /// They go into the water's mirror.
    pub are_images: bool,
    /// For the models. The last is the one that depths and billboards go by.
    pub samples: &'a [Sample<'a>],
    /// What hides the billboards.
    pub land: Marched<'a>,
}

impl Things<'_> {
    fn has_sprites(&self, first_row: usize) -> bool {
        if self.are_images {
            self.sprites.images_touch(first_row)
        } else {
            self.sprites.touch(first_row)
        }
    }

    pub fn draw(self, room: &mut Room, canvas: &mut Canvas, mut depth: Option<&mut [f32]>) {
        let (view, first_row, mut land) = (self.shading.view, canvas.first_row, self.land);
        if let Some(last) = self.samples.last().filter(|_| self.models.touch(first_row)) {
            let _timer = view.time(Stage::Models);
            self.models
                .draw(self.shading, self.samples, canvas, &mut room.models);
            depth
                .iter_mut()
                .for_each(|depth| room.models.write_depth(&last.viewport, first_row, depth));
            land = room.models.keys(first_row);
        }
        if self.has_sprites(first_row) {
            let _timer = view.time(if self.are_images {
                Stage::Mirror
            } else {
                Stage::Sprites
            });
            simd::run(
                view.simd,
                SpriteJob {
                    things: Things { land, ..self },
                    order: &mut room.sprite_order,
                    canvas,
                    depth,
                },
            );
        }
    }

    /// The same over a band of finished pixels in rows of this width, which keep their alpha where nothing is drawn.
    pub fn draw_over(
        self,
        (first_row, width): (usize, usize),
        pixels: &mut [[u8; 4]],
        room: &mut Room,
        canvas: &mut Canvas,
        depth: Option<&mut [f32]>,
    ) {
        if !self.models.touch(first_row) && !self.has_sprites(first_row) {
            return;
        }
        // In the frame, the canvas's alpha is for shadows.
        let opaque = if self.are_images { 0 } else { OPAQUE };
        canvas.begin(first_row, width);
        for (row, pixels) in canvas
            .pixels
            .chunks_mut(canvas.stride)
            .zip(pixels.chunks(width))
            .take(BAND)
        {
            row.iter_mut()
                .zip(pixels)
                .for_each(|(word, &pixel)| *word = u32::from_le_bytes(pixel) & !opaque);
        }
        self.draw(room, canvas, depth);
        for (row, pixels) in canvas
            .pixels
            .chunks(canvas.stride)
            .zip(pixels.chunks_mut(width))
        {
            row.iter()
                .zip(pixels)
                .for_each(|(&word, pixel)| *pixel = (word | opaque).to_le_bytes());
        }
    }
}

struct SpriteJob<'a> {
    things: Things<'a>,
    order: &'a mut Vec<u64>,
    canvas: &'a mut Canvas,
    depth: Option<&'a mut [f32]>,
}

impl Kernel for SpriteJob<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Things {
            shading,
            sprites,
            land,
            are_images,
            ..
        } = self.things;
        if are_images {
            sprites.draw_images(simd, shading.view, land, self.order, self.canvas);
        } else {
            sprites.draw(simd, shading, land, self.order, self.canvas, self.depth);
        }
    }
}
