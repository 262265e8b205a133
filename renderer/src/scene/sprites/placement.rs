//! Finds the places that fit a scattering rule, by rejection sampling.

use std::ops::Range;

use glam::{UVec2, Vec2};
use rayon::prelude::*;
use skyridge_terrain::noise::hash;

use super::{Scatter, grid::Instance};
use crate::scene::texels::{TexelLevel, TexelMap};
use crate::scene::{ground::Ground, light, materials::ForestRule};
use crate::simd::fetch;

/// Places that are tried for each billboard that is asked for.
const TRIES: usize = 24;
const TRIES_PER_JOB: u32 = 1 << 11;
/// Jobs that are done before it is seen whether there are enough places.
const JOBS_PER_ROUND: u32 = 32;

pub(crate) struct Placer<'a> {
    rule: &'a Scatter,
    ground: &'a Ground,
    /// With the light map, if the rule keeps to the forest.
    forest: Option<(ForestRule, &'a TexelLevel)>,
    extent: Vec2,
    shore: f32,
    least_normal: f32,
}

/// One place to try. All its random numbers are hashes of this one.
#[derive(Clone, Copy)]
struct Candidate(u32);

impl Candidate {
    const BITS: u32 = 24;

    fn bits(self, draw: u32) -> u32 {
        hash(self.0.wrapping_add(draw)) >> (u32::BITS - Self::BITS)
    }

    /// From 0 to 1.
    fn fraction(self, draw: u32) -> f32 {
        self.bits(draw) as i32 as f32 / (1 << Self::BITS) as f32
    }

    /// As fractions of the map's width and height.
    fn place(self) -> Vec2 {
        Vec2::new(self.fraction(0), self.fraction(1))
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

    /// The forest density that it needs. This varies, so that the forest has a ragged edge.
    fn least_density(self) -> f32 {
        self.fraction(2) * 0.4 - 0.2
    }
}

impl<'a> Placer<'a> {
    pub fn new(
        rule: &'a Scatter,
        ground: &'a Ground,
        forest: Option<(ForestRule, &'a TexelMap)>,
    ) -> Self {
        Self {
            rule,
            ground,
            forest: forest.map(|(forest, light)| (forest, &light.levels[0])),
            extent: ground.map.extent(),
            shore: (ground.water).map_or(f32::MIN, |level| level + ground.height_scale() * 0.004),
            least_normal: rule.max_slope.clamp(0.0, 90.0).to_radians().cos(),
        }
    }

    /// The first candidates that fit, whatever the threads.
    pub fn place(&self) -> Vec<Instance> {
        let is_drawable = (1e-20..1e20).contains(&self.rule.height);
        let count = self.rule.count.min(Scatter::MAX_COUNT) * usize::from(is_drawable);
        let (tries, mut instances) = ((count * TRIES) as u32, Vec::new());
        for first in (0..tries).step_by((JOBS_PER_ROUND * TRIES_PER_JOB) as usize) {
            let jobs = (0..JOBS_PER_ROUND).into_par_iter().map(|job| {
                let start = first + job * TRIES_PER_JOB;
                self.try_places(start..tries.min(start + TRIES_PER_JOB))
            });
            for found in jobs.collect::<Vec<_>>() {
                instances.extend(found);
            }
            if instances.len() >= count {
                break;
            }
        }
        instances.truncate(count);
        instances
    }

    fn try_places(&self, tries: Range<u32>) -> Vec<Instance> {
        let salt = hash(self.rule.seed);
        let all = tries.map(|number| Candidate(hash(number ^ salt)));
        // In short loops without branches, the reads from all over the map overlap.
        let mut candidates: Vec<_> = match self.forest {
            Some((_, light)) => all
                .map(|candidate| (candidate, candidate.texel(light)))
                .collect(),
            None => all.map(|candidate| (candidate, 0)).collect(),
        };
        // Most places are too exposed at any altitude.
        let mut kept = 0;
        for index in 0..candidates.len() {
            let (candidate, texel) = candidates[index];
            candidates[kept] = (candidate, texel);
            kept += usize::from(self.is_wooded(candidate, texel, f32::MIN));
        }
        let map = &self.ground.map;
        for (candidate, _) in &candidates[..kept] {
            // The surface there lies between two rows of samples.
            let cell = candidate.cell(UVec2::new(map.width(), 2 * map.rows()));
            for row in [cell.y.saturating_sub(1) / 2, cell.y.div_ceil(2)] {
                let index = (row * map.width() + cell.x) as usize;
                map.samples().get(index).into_iter().for_each(fetch);
            }
        }
        let altitude =
            |&(candidate, _): &(Candidate, u32)| map.altitude_at(candidate.place() * self.extent);
        let altitudes: Vec<_> = candidates[..kept].iter().map(altitude).collect();
        let instance = |(&(candidate, texel), altitude): (_, Option<f32>)| {
            self.instance(candidate, texel, altitude?)
        };
        candidates
            .iter()
            .zip(altitudes)
            .filter_map(instance)
            .collect()
    }

    #[inline]
    fn is_wooded(&self, candidate: Candidate, texel: u32, altitude: f32) -> bool {
        self.forest.is_none_or(|(forest, _)| {
            forest.density(light::shelter(light::exposure(texel)), altitude)
                > candidate.least_density()
        })
    }

    fn instance(&self, candidate: Candidate, texel: u32, altitude: f32) -> Option<Instance> {
        let (map, place) = (&self.ground.map, candidate.place() * self.extent);
        let fits = altitude > self.shore
            && self.rule.altitudes.contains(&altitude)
            && self.is_wooded(candidate, texel, altitude)
            && map.normal_at(place)?.z >= self.least_normal;
        fits.then(|| {
            let height = self.rule.height * (1.0 + (candidate.fraction(3) - 0.5) * (2.0 / 3.0));
            // Each goes when it is some size between 3 and 10 pixels, so that a wood thins out and has no edge.
            Instance {
                foot: place.extend(altitude),
                height,
                range: height / (3.0 + 7.0 * candidate.fraction(4).sqrt()),
                variation: candidate.fraction(5),
            }
        })
    }
}
