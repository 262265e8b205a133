//! Models. A frame lists their meshes and their shadows once. Each band then lays the shadows on its land ([`shadows`]),
//! and for each mesh finds its nearest triangle in every pixel ([`raster`]) and shades that once ([`painter`]).

mod band;
mod blocks;
mod draw;
mod fill;
mod finder;
mod fragments;
mod lighting;
mod mesh;
mod painted;
mod painter;
mod raster;
mod setup;
mod setup_large;
mod setups;
mod shades;
mod shadow_cache;
mod shadow_map;
mod shadows;
mod sunlight;
mod target;

use std::sync::Mutex;

use glam::Mat3;
use rayon::prelude::*;

use super::{binned::Binned, sprites::ProjectedSprite};
use super::{march_buffer::Marched, mirror::Mirror, tile::BAND, viewport::Viewport};
use crate::profile::Stage;
use crate::scene::{horizon::SunAxes, probe::Probe};
use crate::simd::prefetch_whole;
use crate::surface::CloudShadows;
use crate::view::View;
use crate::workers::Workers;
pub(super) use band::ModelBuffer;
use draw::{Draw, Found, Shadow};
use finder::{Finder, FinderBuffer, Images};
use painted::Painted;
use shadow_cache::ShadowMaps;

/// A viewport that is moved by a part of a pixel, and the land's keys in it.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub viewport: Viewport,
    pub land: Marched<'a>,
}

/// What a frame shows of the models.
#[derive(Default)]
pub(super) struct Models {
    pub seen: ModelList,
    /// In the water's mirror.
    pub images: ModelList,
    shadow_maps: ShadowMaps,
    workers: Workers<FinderBuffer>,
}

#[derive(Default)]
pub(super) struct ModelList {
    draws: Binned<Draw>,
    shadows: Binned<Shadow>,
    is_filled: bool,
    /// What one thread has too many of. It takes away meshes that another has painted.
    spare: Mutex<Vec<Painted>>,
}

impl Models {
    /// For all passes of a frame, from its view with their finest [`View::detail_bias`].
    pub fn collect(&mut self, view: &View, mirror: Option<(&Mirror, Viewport)>) {
        let (is_wanted, viewport) = (!view.plain && view.scene.has_models(), Viewport::new(view));
        self.images.is_filled = is_wanted;
        if !std::mem::replace(&mut self.seen.is_filled, is_wanted) && !is_wanted {
            return;
        }
        if is_wanted && view.scene.is_lit() && view.access.is_none() {
            // Built on first use, in parallel, which a worker must not start.
            view.scene.light();
        }
        let mut new_maps =
            Vec::from_iter(self.workers.iter_mut().map(|buffer| &mut buffer.new_maps));
        self.shadow_maps.begin_frame(view.simd, &mut new_maps);
        let levels = Vec::from_iter(mirror.iter().flat_map(|mirror| mirror.0.levels()).flatten());
        let (sun, clouds) = (
            SunAxes::new(view.scene.key_light().direction()),
            CloudShadows::new(view.scene),
        );
        let jobs = (self.seen.draws.by_job.par_iter_mut())
            .zip(&mut self.seen.shadows.by_job)
            .zip(&mut self.images.draws.by_job);
        self.workers.run(
            view,
            Stage::ModelList,
            jobs.enumerate(),
            |buffer, (job, ((draws, shadows), images))| {
                draws.clear();
                shadows.clear();
                images.clear();
                let mut finder = Finder {
                    view,
                    viewport,
                    images: mirror.map(|(mirror, viewport)| Images {
                        mirror,
                        viewport,
                        levels: &levels,
                    }),
                    sun,
                    clouds,
                    shadow_maps: &self.shadow_maps,
                    probe: Probe::new(view.scene, view.access),
                    buffer,
                    turn: Mat3::from_rotation_z(view.turn as f32),
                    found: Found {
                        draws,
                        shadows,
                        images,
                    },
                };
                if is_wanted {
                    finder.find(job);
                }
            },
        );
        self.seen.bin(&viewport);
        self.images.bin(&viewport);
    }
}

impl ModelList {
    fn bin(&mut self, viewport: &Viewport) {
        let height = viewport.size.y as usize;
        self.draws.limit_whole(viewport.size.x as usize * height);
        // The nearest first, since it hides the most.
        self.draws
            .bin(height, |draw| (draw.rows, draw.middle.length().to_bits()));
        self.shadows.bin_by_columns(height);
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
    pub fn shade(&self, viewport: &Viewport, sprites: &mut [ProjectedSprite]) {
        // The texels are far apart in memory, so they are all found before any is loaded.
        let mut texels = Vec::new();
        for (index, sprite) in sprites
            .iter()
            .enumerate()
            .filter(|sprite| sprite.1.sunlit > 0.0)
        {
            let column = sprite.columns[0].midpoint(sprite.columns[1]);
            let (band, place) = (
                usize::from(sprite.rows[1] - 1) / BAND,
                viewport.to_camera * sprite.offset,
            );
            self.shadows.within(band, [column, column + 1], |entry| {
                let shadow = self.shadows.get(entry);
                let point = shadow.lookup.transform_point3(place);
                if shadow.shaded.reaches(point, 0.0) {
                    texels.push((index, shadow.map.nearest(point)));
                }
            });
        }
        for (index, texel) in texels {
            sprites[index].sunlit *= f32::from(!texel.shades());
        }
    }
}
