//! The billboards near enough to be considered: placed, scattered and planted.

use glam::Vec3;

use super::screen::{Candidate, Kind};
use super::{binned::JOBS, culler::Culler, nearby};
use crate::Playback;
use crate::SpriteId;
use crate::scene::sprites::{Instance, Plants, ScatterGrid};
use crate::surface::Planting;

/// Plants fade out between so many of their heights from the eye, which is never inside one.
const CLEARING: [f32; 2] = [1.9, 1.5];
/// How far beside the picture one may stand, in its heights, and still cast a shadow in it.
const SHADOW_REACH: f32 = 2.0;

/// Scattered ones wait in batches of so many, while their light and the depths that may hide them come from memory.
const BATCH: usize = 24;

impl Culler<'_> {
    pub fn find_plants(&mut self, plants: &Plants, planting: &Planting) {
        let (view, arts) = (self.view, &self.view.scene.sprites.art);
        let color = view
            .scene
            .materials()
            .map_or(Vec3::ONE, |materials| materials.color(plants.color));
        for square in planting.in_sight().skip(self.job).step_by(JOBS) {
            let corner = (square.corner.extend(0.0) - view.eye).as_vec3();
            let (middle, radius) = (corner + square.bounds.0, square.bounds.1);
            if square.plants.is_empty()
                || !self
                    .screen
                    .viewport
                    .may_see(view.lowered(middle), radius + SHADOW_REACH * plants.height)
            {
                continue;
            }
            let least_range = (middle.length() - radius) / planting.longest_range;
            for plant in square
                .plants
                .iter()
                .take_while(|plant| plant.range > least_range)
            {
                let offset = corner + plant.foot;
                let distance = offset.length();
                let opacity = (4.0 - 4.0 * distance / (plant.range * planting.longest_range))
                    .min(self.screen.near_fade.map_or(
                        (distance / plants.height - CLEARING[1]) / (CLEARING[0] - CLEARING[1]),
                        |_| 1.0,
                    ))
                    .min(1.0);
                if opacity > 0.0 {
                    let (sprite, is_flipped) = plant.sprite(plants);
                    let tint = color / arts[sprite.0 as usize].color.max(Vec3::ONE);
                    let variety =
                        Vec3::new(0.88, 0.9, 0.92) + Vec3::new(0.42, 0.32, 0.16) * plant.variation;
                    self.consider(Candidate {
                        opacity,
                        tint: tint.midpoint(Vec3::splat(tint.y)) * variety,
                        is_flipped,
                        casts_shadow: !plant.is_in_thicket,
                        ..Candidate::new(
                            sprite,
                            Kind::Plant(plant.sunlit),
                            offset,
                            plant.height,
                            view.time,
                        )
                    });
                }
            }
        }
    }

    pub fn find_placed(&mut self) {
        let (view, arts) = (self.view, &self.view.scene.sprites.art);
        for billboard in view
            .scene
            .sprites
            .placed
            .iter()
            .skip(self.job)
            .step_by(JOBS)
        {
            let (foot, height) = (
                billboard.position.as_dvec3() + billboard.circled(view.time).extend(0.0),
                billboard.height,
            );
            let is_finite = foot.is_finite()
                && (height
                    + billboard.roll
                    + billboard.opacity
                    + billboard.glow
                    + billboard.heading)
                    .is_finite();
            let Some(art) = arts
                .get(billboard.sprite.0 as usize)
                .filter(|_| is_finite && height > 0.0 && billboard.opacity > 0.0)
            else {
                continue;
            };
            let kind = if billboard.on_ground {
                Kind::Standing
            } else {
                Kind::Flying
            };
            for (offset, relief) in nearby::repeats(
                view,
                foot,
                billboard.on_ground,
                height * art.aspect.max(1.0),
            ) {
                let side = ((-offset.x).atan2(offset.y) - view.turn as f32).to_degrees()
                    - billboard.heading;
                let number = (side / 360.0 * art.views.len() as f32)
                    .round()
                    .rem_euclid(art.views.len() as f32) as usize;
                let sprite = art
                    .views
                    .get(number)
                    .map_or(billboard.sprite, |&view| SpriteId(view));
                let since = view.time - billboard.start_time;
                let Some(seconds) = (match billboard.playback {
                    // The art loops in milliseconds, where a frame's start is exact.
                    Playback::Loop => Some(since),
                    playback => playback.seconds(since, arts[sprite.0 as usize].duration()),
                }) else {
                    continue;
                };
                self.consider(Candidate {
                    opacity: billboard.opacity.min(1.0),
                    tint: Vec3::from(billboard.tint.map(f32::from)) / 255.0,
                    roll: billboard.roll.to_radians(),
                    glow: billboard.glow.clamp(0.0, 1.0),
                    relief,
                    ..Candidate::new(sprite, kind, offset, height, seconds)
                });
            }
        }
    }

    pub fn find_scattered(&mut self, grid: &ScatterGrid) {
        let (view, viewport) = (self.view, self.screen.viewport);
        let Some(art) = view
            .scene
            .sprites
            .art
            .get(grid.sprite.0 as usize)
            .filter(|_| grid.model.is_none())
        else {
            return;
        };
        let overhang = grid.tallest * art.aspect.max(SHADOW_REACH);
        let per_extent = view.scene.ground.extent().recip();
        let (mut batch, mut count) = ([(Vec3::ZERO, [0.0; 3]); BATCH], 0);
        nearby::scattered(
            view,
            grid,
            (self.job, overhang),
            |offset, radius| viewport.may_see(offset, radius),
            |&Instance {
                 height, variation, ..
             },
             offset,
             opacity| {
                self.screen.prefetch_top(view.lowered(offset), height);
                if let Some(light) = self.shading.light {
                    light.prefetch_nearest(
                        (view.eye.truncate() + offset.truncate().as_dvec2()) * per_extent,
                    );
                }
                (batch[count], count) = ((offset, [height, variation, opacity]), count + 1);
                if count == BATCH {
                    self.consider_scattered(grid.sprite, &batch[..std::mem::take(&mut count)]);
                }
            },
        );
        self.consider_scattered(grid.sprite, &batch[..count]);
    }

    /// Each with its offset from the eye, its height, its variation and its opacity.
    fn consider_scattered(&mut self, sprite: SpriteId, batch: &[(Vec3, [f32; 3])]) {
        for &(offset, [height, variation, opacity]) in batch {
            let seconds = self.view.time + f64::from(variation) * 97.0;
            self.consider(Candidate {
                opacity,
                tint: Vec3::splat(0.82 + 0.3 * variation),
                ..Candidate::new(sprite, Kind::Scattered, offset, height, seconds)
            });
        }
    }
}
