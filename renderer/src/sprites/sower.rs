//! Finds the places that fit a scattering rule, by trying seeded ones in turn.

use std::ops::Range;

use glam::Vec2;
use rayon::prelude::*;

use super::scatter::{Member, Scatter};
use crate::scene::materials::Materials;
use crate::scene::noise::hash;
use crate::scene::texels::TexelMap;
use crate::scene::{Ground, Scene, light};

/// Places that are tried for each billboard that is asked for.
const TRIES: usize = 24;
const TRIES_PER_JOB: u32 = 1 << 11;
/// Jobs that are done before it is seen whether there are enough places.
const JOBS_PER_ROUND: u32 = 32;

pub(super) struct Sower<'a> {
    rule: &'a Scatter,
    ground: &'a Ground,
    /// With the light map, if the rule keeps to the forest.
    forest: Option<(&'a Materials, &'a TexelMap)>,
    extent: Vec2,
    rise: f32,
    shore: f32,
    least_normal: f32,
}

/// One place to try, and all that chance decides about it.
#[derive(Clone, Copy)]
struct Seed(u32);

impl Seed {
    /// From 0 to 1.
    fn share(self, draw: u32) -> f32 {
        (hash(self.0.wrapping_add(draw)) >> 8) as f32 / (1 << 24) as f32
    }

    /// As shares of the map's width and height.
    fn place(self) -> Vec2 {
        Vec2::new(self.share(0), self.share(1))
    }

    /// How wooded its place must be. It varies, which frays the forest's edge.
    fn least_woodedness(self) -> f32 {
        self.share(2) * 0.4 - 0.2
    }
}

impl<'a> Sower<'a> {
    pub fn new(rule: &'a Scatter, scene: &'a Scene) -> Self {
        let (ground, rise) = (&scene.ground, scene.ground.rise());
        let materials = scene.materials().filter(|_| rule.in_forest);
        Self {
            rule,
            ground,
            forest: materials.map(|materials| (materials, scene.light())),
            extent: ground.map.extent(),
            rise,
            shore: ground.water.map_or(f32::MIN, |level| level + rise * 0.004),
            least_normal: rule.max_slope.to_radians().cos(),
        }
    }

    /// The first `count` that find a place, whatever the threads.
    pub fn sow(&self, count: usize) -> Vec<Member> {
        let (tries, mut members) = ((count * TRIES) as u32, Vec::new());
        for first in (0..tries).step_by((JOBS_PER_ROUND * TRIES_PER_JOB) as usize) {
            let jobs = (0..JOBS_PER_ROUND).into_par_iter().map(|job| {
                let start = first + job * TRIES_PER_JOB;
                self.try_places(start..tries.min(start + TRIES_PER_JOB))
            });
            members.extend(jobs.collect::<Vec<_>>().into_iter().flatten());
            if members.len() >= count {
                break;
            }
        }
        members.truncate(count);
        members
    }

    fn try_places(&self, tries: Range<u32>) -> Vec<Member> {
        let salt = hash(self.rule.seed);
        let seeds: Vec<_> = tries.map(|number| Seed(hash(number ^ salt))).collect();
        // In a short loop of their own, these reads from all over the map overlap.
        let texels: Vec<_> = match self.forest {
            Some((_, light)) => {
                let texel = |seed: &Seed| light.nearest(seed.place().as_dvec2());
                seeds.iter().map(texel).collect()
            }
            None => vec![0; seeds.len()],
        };
        let member = |(&seed, &texel)| self.member(seed, light::shelter(texel));
        seeds.iter().zip(&texels).filter_map(member).collect()
    }

    fn member(&self, seed: Seed, shelter: f32) -> Option<Member> {
        let is_wooded = |altitude: f32| {
            self.forest.is_none_or(|(materials, _)| {
                materials.woodedness(shelter, altitude, self.rise) > seed.least_woodedness()
            })
        };
        // Most places are too exposed at any altitude.
        if !is_wooded(f32::MIN) {
            return None;
        }
        let (map, place) = (&self.ground.map, seed.place() * self.extent);
        let altitude = map.altitude_at(place)?;
        let fits = altitude > self.shore
            && self.rule.altitudes.contains(&altitude)
            && is_wooded(altitude)
            && map.normal_at(place)?.z >= self.least_normal;
        fits.then(|| {
            let height = self.rule.height * (1.0 + (seed.share(3) - 0.5) * (2.0 / 3.0));
            // Each goes when it is some size between 3 and 10 pixels, so that a wood thins out and has no edge.
            Member {
                foot: place.extend(altitude),
                height,
                range: height / (3.0 + 7.0 * seed.share(4).sqrt()),
                quirk: seed.share(5),
            }
        })
    }
}
