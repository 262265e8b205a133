//! Models. A frame lists their meshes and their shadows once. Each band then lays the shadows on its land ([`shadows`]),
//! and for each mesh finds its nearest triangle in every pixel ([`raster`]) and shades that once where it shows ([`painter`]).

mod band;
mod blocks;
mod draw;
mod fill;
mod finder;
mod fragments;
mod lighting;
mod painter;
mod raster;
mod setup;
mod shadow_cache;
mod shadow_map;
mod shadows;
mod sunlight;
mod target;

use glam::Mat3;
use rayon::prelude::*;

use super::{binned::Binned, sprites::ProjectedSprite};
use super::{march_buffer::Marched, mirror::Mirror, viewport::Viewport};
use crate::profile::Stage;
use crate::scene::{horizon::SunAxes, probe::Probe};
use crate::simd::prefetch_whole;
use crate::surface::CloudShadows;
use crate::view::View;
use crate::workers::in_parallel;
pub(super) use band::ModelBuffer;
use draw::{Draw, Found, Shadow};
use finder::Finder;
use shadow_cache::ShadowMaps;

/// A viewport that is moved by a part of a pixel, and the land's keys in it.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub viewport: Viewport,
    pub land: Marched<'a>,
}

/// What a picture shows of the models: the frame, or its mirror.
#[derive(Default)]
pub(super) struct ModelList {
    draws: Binned<Draw>,
    shadows: Binned<Shadow>,
    shadow_maps: ShadowMaps,
    is_filled: bool,
}

impl ModelList {
    /// For all passes of a frame, from its view with their finest [`View::detail_bias`].
    pub fn collect(&mut self, view: &View) {
        self.fill(view, Viewport::new(view), &[None]);
    }

    pub fn collect_images(&mut self, view: &View, viewport: Viewport, mirror: &Mirror) {
        let levels = mirror
            .levels()
            .map(|level| level.map(|level| (mirror, level)));
        self.fill(view, viewport, &levels[..levels.iter().flatten().count()]);
    }

    fn fill(&mut self, view: &View, viewport: Viewport, mirrors: &[Option<(&Mirror, f32)>]) {
        let is_wanted = !view.plain && view.scene.has_models() && !mirrors.is_empty();
        if !std::mem::replace(&mut self.is_filled, is_wanted) && !is_wanted {
            return;
        }
        if is_wanted && view.scene.is_lit() && view.access.is_none() {
            // Built on first use, in parallel, which a worker must not start.
            view.scene.light();
        }
        self.shadow_maps.begin_frame(view.simd);
        let (sun, clouds) = (
            SunAxes::new(view.scene.key_light().direction()),
            CloudShadows::new(view.scene),
        );
        let jobs = self
            .draws
            .by_job
            .par_iter_mut()
            .zip(&mut self.shadows.by_job)
            .enumerate();
        in_parallel(view, Stage::ModelList, jobs, |(job, (draws, shadows))| {
            if job == 0 {
                self.shadow_maps.drop_stale();
            }
            draws.clear();
            shadows.clear();
            let (probe, found) = (
                Probe::new(view.scene, view.access),
                Found { draws, shadows },
            );
            let mut finder = Finder {
                view,
                viewport,
                mirror: None,
                sun,
                clouds,
                shadow_maps: &self.shadow_maps,
                probe,
                pose: Vec::new(),
                pieces: Vec::new(),
                shadow_buffer: None,
                turn: Mat3::from_rotation_z(view.turn as f32),
                found,
            };
            for &mirror in mirrors.iter().filter(|_| is_wanted) {
                finder.mirror = mirror;
                finder.find(job);
            }
        });
        // The nearest first, since it hides the most.
        self.draws.bin(viewport.size.y as usize, |draw| {
            (draw.rows, draw.middle.length().to_bits())
        });
        self.shadows.bin(viewport.size.y as usize, |shadow| {
            (shadow.rows, bytemuck::must_cast(shadow.columns))
        });
    }

    pub fn is_empty(&self) -> bool {
        !self.is_filled || self.draws.is_empty() && self.shadows.is_empty()
    }

    pub fn touch(&self, first_row: usize) -> bool {
        self.is_filled
            && !(self.draws.in_band(first_row).is_empty()
                && self.shadows.in_band(first_row).is_empty())
    }

    /// Starts loading what a band will need, which its land gives time to come.
    pub fn prefetch(&self, first_row: usize) {
        if self.is_filled {
            self.draws
                .in_band(first_row)
                .iter()
                .for_each(|&entry| prefetch_whole(self.draws.get(entry)));
            let shadows = self
                .shadows
                .in_band(first_row)
                .iter()
                .map(|&entry| self.shadows.get(entry));
            shadows.clone().for_each(prefetch_whole);
            shadows.for_each(|shadow| prefetch_whole(&*shadow.map));
        }
    }

    /// Takes the sun from those billboards that a model hides it from.
    pub fn shade(&self, sprites: &mut [ProjectedSprite]) {
        // The texels are far apart in memory, so they are all found before any is loaded.
        let mut texels = Vec::new();
        for (index, sprite) in sprites
            .iter()
            .enumerate()
            .filter(|sprite| sprite.1.sunlit > 0.0)
        {
            let column = sprite.columns[0].midpoint(sprite.columns[1]);
            for shadow in self.shadows_in(usize::from(sprite.rows[1] - 1), [column, column + 1]) {
                let point = shadow.lookup.transform_point3(sprite.offset);
                if shadow.shaded.reaches(point, 0.0) {
                    texels.push((index, shadow.map.nearest(point)));
                }
            }
        }
        for (index, texel) in texels {
            sprites[index].sunlit *= f32::from(!texel.shades());
        }
    }

    /// Those of a row's band that reach into some columns.
    fn shadows_in(&self, row: usize, [left, right]: [u16; 2]) -> impl Iterator<Item = &Shadow> {
        self.shadows.in_band(row).iter().filter_map(move |&entry| {
            // Their keys are their columns.
            let [first, end]: [u16; 2] = bytemuck::must_cast((entry >> 32) as u32);
            (first.max(left) < end.min(right)).then(|| self.shadows.get(entry))
        })
    }
}
