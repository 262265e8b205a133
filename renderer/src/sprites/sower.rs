//! Finds the places that fit a scattering rule, by trying seeded ones in turn.

use std::ops::Range;

use glam::{UVec2, Vec2};
use rayon::prelude::*;

use super::scatter::{Member, Scatter};
use crate::scene::materials::Materials;
use crate::scene::noise::hash;
use crate::scene::texels::TexelLevel;
use crate::scene::{Ground, Scene, light};
use crate::simd::prefetch;

/// Places that are tried for each billboard that is asked for.
const TRIES: usize = 24;
const TRIES_PER_JOB: u32 = 1 << 11;
/// Jobs that are done before it is seen whether there are enough places.
const JOBS_PER_ROUND: u32 = 32;

pub(super) struct Sower<'a> {
    rule: &'a Scatter,
    ground: &'a Ground,
    /// With the light map, if the rule keeps to the forest.
    forest: Option<(&'a Materials, &'a TexelLevel)>,
    extent: Vec2,
    rise: f32,
    shore: f32,
    least_normal: f32,
}

/// One place to try, and all that chance decides about it.
#[derive(Clone, Copy)]
struct Seed(u32);

impl Seed {
    const BITS: u32 = 24;

    fn bits(self, draw: u32) -> u32 {
        hash(self.0.wrapping_add(draw)) >> (u32::BITS - Self::BITS)
    }

    /// From 0 to 1.
    fn share(self, draw: u32) -> f32 {
        self.bits(draw) as i32 as f32 / (1 << Self::BITS) as f32
    }

    /// As shares of the map's width and height.
    fn place(self) -> Vec2 {
        Vec2::new(self.share(0), self.share(1))
    }

    /// The cell that its place lies in, of a grid over the map.
    fn cell(self, size: UVec2) -> UVec2 {
        let bits = UVec2::new(self.bits(0), self.bits(1));
        ((bits.as_u64vec2() * size.as_u64vec2()) >> Self::BITS).as_uvec2()
    }

    fn texel(self, level: &TexelLevel) -> u32 {
        let cell = self.cell(level.grid.size);
        level.texels[level.first() + cell.y as usize * level.stride + cell.x as usize]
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
            forest: materials.map(|materials| (materials, &scene.light().levels[0])),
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
        let seeds = tries.map(|number| Seed(hash(number ^ salt)));
        // In short loops without branches, the reads from all over the map overlap.
        let mut hopefuls: Vec<_> = match self.forest {
            Some((_, light)) => seeds.map(|seed| (seed, seed.texel(light))).collect(),
            None => seeds.map(|seed| (seed, 0)).collect(),
        };
        // Most places are too exposed at any altitude.
        let mut kept = 0;
        for index in 0..hopefuls.len() {
            let (seed, texel) = hopefuls[index];
            hopefuls[kept] = (seed, texel);
            kept += usize::from(self.is_wooded(seed, texel, f32::MIN));
        }
        let map = &self.ground.map;
        for (seed, _) in &hopefuls[..kept] {
            // The surface there lies between two rows of samples.
            let cell = seed.cell(UVec2::new(map.width(), 2 * map.height()));
            for row in [cell.y.saturating_sub(1) / 2, cell.y.div_ceil(2)] {
                prefetch(
                    map.samples().as_ptr(),
                    (row * map.width() + cell.x) as usize,
                );
            }
        }
        let altitude = |&(seed, _): &(Seed, u32)| map.altitude_at(seed.place() * self.extent);
        let altitudes: Vec<_> = hopefuls[..kept].iter().map(altitude).collect();
        let member =
            |(&(seed, texel), altitude): (_, Option<f32>)| self.member(seed, texel, altitude?);
        hopefuls.iter().zip(altitudes).filter_map(member).collect()
    }

    #[inline]
    fn is_wooded(&self, seed: Seed, texel: u32, altitude: f32) -> bool {
        self.forest.is_none_or(|(materials, _)| {
            materials.woodedness(light::shelter(texel), altitude, self.rise)
                > seed.least_woodedness()
        })
    }

    fn member(&self, seed: Seed, texel: u32, altitude: f32) -> Option<Member> {
        let (map, place) = (&self.ground.map, seed.place() * self.extent);
        let fits = altitude > self.shore
            && self.rule.altitudes.contains(&altitude)
            && self.is_wooded(seed, texel, altitude)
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
