//! The billboards that one frame shows, from the farthest to the nearest, with their shadows and their images in water.

use rayon::prelude::*;

use super::Shading;
use super::canvas::Canvas;
use super::march_buffer::Marched;
use super::mirror::Mirror;
use super::screen::Screen;
use super::sprite_painter::Painter;
use super::sprite_shadows::Shadow;
use super::sprites::{self, ProjectedSprite};
use super::{binned::Binned, culler::Culler, models::ModelList, viewport::Viewport};
use crate::Style;
use crate::profile::Stage;
use crate::simd::*;
use crate::surface::Planting;
use crate::view::View;
use crate::workers::in_parallel;

#[derive(Default)]
pub(super) struct SpriteList {
    visible: Binned<ProjectedSprite>,
    mirrored: Binned<ProjectedSprite>,
    shadows: Binned<Shadow>,
}

impl Binned<ProjectedSprite> {
    /// `order` is room for sorting them.
    #[inline(never)]
    fn draw<S: Simd>(
        &self,
        simd: S,
        view: &View,
        inverse_depth: Marched,
        order: &mut Vec<u64>,
        canvas: &mut Canvas,
        depth: Option<&mut [f32]>,
    ) {
        self.in_band(canvas.first_row).clone_into(order);
        order.sort_unstable();
        outlined!(simd, {
            let mut painter = Painter::new(simd, view, inverse_depth, canvas, depth);
            for (number, &entry) in order.iter().enumerate() {
                // They are in order of depth, which is no order of memory.
                let coming = self.get(*order.get(number + 4).unwrap_or(&entry));
                prefetch_pixels(
                    std::ptr::from_ref(coming).cast(),
                    0,
                    size_of::<ProjectedSprite>() / 4,
                );
                painter.draw(self.get(entry));
            }
        })
    }
}

impl SpriteList {
    pub fn touch(&self, first_row: usize) -> bool {
        !(self.visible.in_band(first_row).is_empty() && self.shadows.in_band(first_row).is_empty())
    }

    /// Draws a band's shadows, and then its billboards.
    #[inline(never)]
    pub fn draw<S: Simd>(
        &self,
        simd: S,
        shading: &Shading,
        inverse_depth: Marched,
        order: &mut Vec<u64>,
        canvas: &mut Canvas,
        depth: Option<&mut [f32]>,
    ) {
        outlined!(simd, {
            let mut places = Places::new(simd.wide());
            for &entry in self.shadows.in_band(canvas.first_row) {
                (self.shadows.get(entry)).draw(
                    simd.wide(),
                    shading,
                    inverse_depth,
                    &mut places,
                    canvas,
                );
            }
        });
        self.visible
            .draw(simd, shading.view, inverse_depth, order, canvas, depth);
    }

    pub fn has_images(&self) -> bool {
        !self.mirrored.is_empty()
    }

    pub fn images_touch(&self, first_row: usize) -> bool {
        !self.mirrored.in_band(first_row).is_empty()
    }

    /// Draws them into a band of the mirror.
    #[inline(always)]
    pub fn draw_images<S: Simd>(
        &self,
        simd: S,
        view: &View,
        inverse_depth: Marched,
        order: &mut Vec<u64>,
        canvas: &mut Canvas,
    ) {
        self.mirrored
            .draw(simd, view, inverse_depth, order, canvas, None);
    }

    /// Without an inverse depth to test them against, there are none. The mirror is given only when it is new.
    pub fn collect(
        &mut self,
        shading: &Shading,
        plantings: &[Planting],
        inverse_depth: Option<Marched>,
        (mirror, models): (Option<&Mirror>, &ModelList),
    ) {
        let (view, projection) = (shading.view, &shading.view.projection);
        let viewport = Viewport::new(view);
        let mirror = mirror
            .map(|mirror| (mirror, mirror.levels()))
            .filter(|mirror| mirror.1[0].is_some());
        let Self {
            visible,
            mirrored,
            shadows,
        } = self;
        (visible.by_job.iter_mut().chain(&mut mirrored.by_job)).for_each(Vec::clear);
        shadows.by_job.iter_mut().for_each(Vec::clear);
        let jobs = (visible
            .by_job
            .par_iter_mut()
            .zip(&mut mirrored.by_job)
            .zip(&mut shadows.by_job))
        .enumerate();
        if let Some(inverse_depth) = inverse_depth {
            in_parallel(
                view,
                Stage::SpriteList,
                jobs,
                |(job, ((visible, mirrored), shadows))| {
                    let screen = Screen {
                        inverse_depth,
                        viewport,
                        near_fade: view.scene.sprites.near_fade,
                        toward_sun: shading.air.toward_sun,
                        is_lit: shading.is_lit,
                        is_mirror: false,
                        is_supersampled: view.detail_bias < 0.0,
                        has_fine_detail: view.has_fine_detail(),
                        visible,
                    };
                    let mirror = mirror.map(|(mirror, levels)| {
                        let image = Screen {
                            inverse_depth: mirror.inverse_depth.of_size(mirror.stride, mirror.rows),
                            viewport: viewport.mirrored(shading.centred.centre, mirror.spacing),
                            is_mirror: true,
                            visible: &mut *mirrored,
                            ..screen
                        };
                        (image, mirror, levels)
                    });
                    let shadows = Some(shadows).filter(|_| {
                        shading.is_lit && shading.style == Style::Smooth && view.parallel.is_none()
                    });
                    let mut culler = Culler {
                        shading,
                        view,
                        job,
                        screen,
                        mirror,
                        shadows,
                    };
                    culler.find_placed();
                    view.scene
                        .sprites
                        .scattered
                        .iter()
                        .for_each(|grid| culler.find_scattered(grid));
                    (view.plants().iter().zip(plantings))
                        .for_each(|(plants, planting)| culler.find_plants(plants, planting));
                    if !models.is_empty() {
                        models.shade(&viewport, culler.screen.visible);
                    }
                    sprites::light(shading, culler.screen.visible);
                    sprites::light(shading, mirrored);
                },
            );
        }
        for list in [visible, mirrored] {
            list.bin(projection.height, |sprite| {
                (sprite.rows, sprite.inverse_depth.to_bits())
            });
        }
        shadows.bin(projection.height, |shadow| (shadow.rows, 0));
    }
}
