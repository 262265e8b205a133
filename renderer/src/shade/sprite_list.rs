//! The billboards that one frame shows, from the farthest to the nearest, with their shadows and their images in water.

use glam::{Mat3, Vec2, Vec3};
use rayon::prelude::*;

use super::Shading;
use super::canvas::Canvas;
use super::culler::{Culler, JOBS};
use super::march_buffer::Marched;
use super::mirror::Mirror;
use super::screen::Screen;
use super::sprite_painter::Painter;
use super::sprite_shadows::Shadow;
use super::sprites::{self, ProjectedSprite};
use super::tile::BAND;
use crate::Style;
use crate::profile::Stage;
use crate::simd::*;
use crate::surface::Planting;
use crate::view::View;
use crate::workers::in_parallel;

/// Things that each lie in some rows of a picture.
struct Binned<T> {
    by_job: [Vec<T>; JOBS],
    /// For each band, those that touch it: a key to sort by, and below it the index times [`JOBS`] plus the job.
    bands: Vec<Vec<u64>>,
}

impl<T> Default for Binned<T> {
    fn default() -> Self {
        Self {
            by_job: Default::default(),
            bands: Vec::new(),
        }
    }
}

impl<T> Binned<T> {
    fn bin(&mut self, height: usize, rows_and_key: impl Fn(&T) -> ([u16; 2], u32)) {
        self.bands
            .resize_with(height.div_ceil(BAND).max(self.bands.len()), Vec::new);
        self.bands.iter_mut().for_each(Vec::clear);
        for (job, things) in self.by_job.iter().enumerate() {
            for (index, ([top, bottom], key)) in things.iter().map(&rows_and_key).enumerate() {
                let entry = u64::from(key) << 32 | (index * JOBS + job) as u64;
                for band in
                    &mut self.bands[usize::from(top) / BAND..usize::from(bottom).div_ceil(BAND)]
                {
                    band.push(entry);
                }
            }
        }
    }

    fn in_band(&self, first_row: usize) -> &[u64] {
        self.bands.get(first_row / BAND).map_or(&[], Vec::as_slice)
    }

    #[inline(always)]
    fn get(&self, entry: u64) -> &T {
        &self.by_job[entry as usize % JOBS][entry as u32 as usize / JOBS]
    }
}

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
            let mut places = Places::new(Twice(simd));
            for &entry in self.shadows.in_band(canvas.first_row) {
                (self.shadows.get(entry)).draw(
                    Twice(simd),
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
        self.mirrored.by_job.iter().any(|images| !images.is_empty())
    }

    /// Without an inverse depth to test them against, there are none. The mirror is given only when it is new.
    pub fn collect(
        &mut self,
        shading: &Shading,
        plantings: &[Planting],
        inverse_depth: Option<Marched>,
        mirror: Option<&Mirror>,
    ) {
        let (view, projection) = (shading.view, &shading.view.projection);
        let to_camera = Mat3::from_cols(
            projection.right.as_vec3(),
            projection.down.as_vec3(),
            projection.forward.as_vec3(),
        )
        .transpose();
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
                        to_camera,
                        focal: projection.focal as f32,
                        centre: projection.centre.as_vec2(),
                        size: Vec2::new(projection.width as f32, projection.height as f32),
                        toward_sun: shading.air.toward_sun,
                        is_lit: shading.is_lit,
                        is_mirror: false,
                        is_supersampled: view.detail_bias < 0.0,
                        has_fine_detail: view.has_fine_detail(),
                        visible,
                    };
                    let mirror = mirror.map(|(mirror, levels)| {
                        let spacing = mirror.spacing as f32;
                        let image = Screen {
                            inverse_depth: mirror.inverse_depth.of_size(mirror.stride, mirror.rows),
                            to_camera: to_camera * Mat3::from_diagonal(Vec3::new(1.0, 1.0, -1.0)),
                            focal: screen.focal / spacing,
                            centre: shading.centred.centre.as_vec2() / spacing,
                            size: (screen.size / spacing).ceil(),
                            is_mirror: true,
                            visible: &mut *mirrored,
                            ..screen
                        };
                        (image, mirror, levels)
                    });
                    let shadows =
                        Some(shadows).filter(|_| shading.is_lit && shading.style == Style::Smooth);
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

/// Paints the images of billboards into a band of the mirror.
pub(super) struct ImageJob<'a> {
    pub list: &'a SpriteList,
    pub view: &'a View<'a>,
    pub inverse_depth: Marched<'a>,
    pub first_row: usize,
    pub texels: &'a mut [u32],
    pub order: &'a mut Vec<u64>,
    pub canvas: &'a mut Canvas,
}

impl Kernel for ImageJob<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (width, canvas) = (self.texels.len() / BAND, self.canvas);
        if self.list.mirrored.in_band(self.first_row).is_empty() {
            return;
        }
        canvas.begin(self.first_row, width);
        for (row, texels) in canvas
            .pixels
            .chunks_mut(canvas.stride)
            .zip(self.texels.chunks(width))
        {
            row[..width].copy_from_slice(texels);
        }
        self.list.mirrored.draw(
            simd,
            self.view,
            self.inverse_depth,
            self.order,
            canvas,
            None,
        );
        for (row, texels) in canvas
            .pixels
            .chunks(canvas.stride)
            .zip(self.texels.chunks_mut(width))
        {
            texels.copy_from_slice(&row[..width]);
        }
    }
}
