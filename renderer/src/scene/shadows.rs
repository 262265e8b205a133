//! Casts the land's shadows into the light map.

use std::ops::Range;

use glam::{DVec2, I64Vec2};
use rayon::prelude::*;
use skyridge_terrain::Edges;

use super::ground::Ground;
use super::heights::Plane;
use super::region::{Patch, Region, stride_for};
use super::texels::{TexelMap, byte};
use crate::simd::autovectorized;

/// Where a texel of the light map holds its fraction of the sun.
pub(crate) const SUN_SHIFT: u32 = 16;
pub(crate) const SUN_BITS: u32 = 0xFF << SUN_SHIFT;
/// Steps that one job takes.
const CHUNK: usize = 64;
/// Below all land.
const NO_SHADOW: f32 = -1e30;

/// Parallel lines that run away from the sun, one cell apart, crossing the rows of a plane of heights.
///
/// Each carries the height of the shadows that the top and the bottom of the sun's disc cast;
/// between the two lies the penumbra. Lengths are in the samples' own unit, and a step goes to the next row.
pub(super) struct ShadowSweep<'a> {
    ground: &'a Ground,
    axis: usize,
    /// Rows per step: 1 or -1.
    direction: i64,
    /// Columns per step.
    drift: f64,
    /// How far the shadow of the disc's top, and of its bottom, sinks per step.
    drops: [f32; 2],
    /// Extra penumbra, which hides the cells in shadows cast from close by.
    softness: f32,
}

impl<'a> ShadowSweep<'a> {
    /// In degrees. Far larger than the real sun, for soft edges.
    const DISC_RADIUS: f32 = 2.5;

    /// For a sun in this direction over the ground, so many degrees up.
    pub fn new(ground: &'a Ground, bearing: DVec2, elevation: f32) -> Self {
        let away = -bearing / ground.heights.levels[ground.relief_filter.level].cell_size;
        let axis = usize::from(away.y.abs() > away.x.abs());
        let step_length = (1.0 / away[axis].abs()) as f32 / ground.map.scale();
        let centre = elevation.clamp(Self::DISC_RADIUS + 0.5, 89.0 - Self::DISC_RADIUS);
        Self {
            ground,
            axis,
            direction: away[axis].signum() as i64,
            drift: away[1 - axis] / away[axis].abs(),
            drops: [1.0, -1.0].map(|side| {
                step_length
                    * f64::from(centre + side * Self::DISC_RADIUS)
                        .to_radians()
                        .tan() as f32
            }),
            softness: step_length * 0.6,
        }
    }

    /// The most steps that the shadow of a sample this high can be long, if that is under the map's size.
    fn reach(&self, peak: u16) -> Option<i64> {
        let range = self.ground.map.sample_range();
        let steps =
            f32::from(peak.min(*range.end()).saturating_sub(*range.start())) / self.drops[1] + 2.0;
        (steps < self.ground.light_grid().size[self.axis] as f32).then(|| steps as i64 + 1)
    }

    /// The cells whose sunlight may depend on a region.
    pub fn shadow_of(&self, region: Region, peak: u16) -> Region {
        // Shadows longer than the map are cut short where a sweep starts, so only a whole sweep repeats them.
        let Some(reach) = self.reach(u16::MAX).and(self.reach(peak)) else {
            return self.ground.light_grid().all();
        };
        let mut length = I64Vec2::splat((reach as f64 * self.drift) as i64);
        length[self.axis] = reach * self.direction;
        Region {
            start: region.start + length.min(I64Vec2::ZERO),
            end: region.end + length.max(I64Vec2::ZERO),
        }
        .grown(4)
    }

    pub fn cast(&self, light: &mut TexelMap, region: Region) {
        for patch in light.grid().patches(region) {
            let (along, across) = match self.axis {
                0 => (patch.columns.clone(), patch.rows.clone()),
                _ => (patch.rows.clone(), patch.columns.clone()),
            };
            let stride = stride_for::<u8>(across.len() + 3);
            let fractions = self.sweep(
                &Patch {
                    columns: across,
                    rows: along,
                },
                stride,
            );
            light.write(&patch, |part, mut rows| {
                let with_sun = |texel: u32, fraction: u8| {
                    (texel & !SUN_BITS) | u32::from(fraction) << SUN_SHIFT
                };
                // Where the plane's rows are the map's columns, four of the map's rows are picked out at once.
                let mut fours = vec![0; part.columns.len()];
                for (number, row) in part.rows.enumerate() {
                    autovectorized(
                        #[inline(always)]
                        || {
                            let (texels, row) = (rows.row(row), row - patch.rows.start);
                            if self.axis == 1 {
                                for (texel, &fraction) in
                                    texels.iter_mut().zip(&fractions[row * stride..])
                                {
                                    *texel = with_sun(*texel, fraction);
                                }
                                return;
                            }
                            if number % 4 == 0 {
                                for (four, column) in
                                    fours.iter_mut().zip(fractions.chunks_exact(stride))
                                {
                                    *four = u32::from_le_bytes(
                                        *column[row..].first_chunk().expect("the stride has room"),
                                    );
                                }
                            }
                            for (texel, four) in texels.iter_mut().zip(&fours) {
                                *texel = with_sun(*texel, (four >> (number % 4 * 8)) as u8);
                            }
                        },
                    );
                }
            });
        }
        light.refresh_levels(region);
    }

    fn plane(&self) -> &Plane {
        &self.ground.heights.levels[self.ground.relief_filter.level].planes[self.axis]
    }

    /// At a step, line n is at column `n + step * drift`. This is the whole part of that shift.
    fn shift(&self, step: i64) -> i64 {
        (step as f64 * self.drift).floor() as i64
    }

    /// The lines on either side of some columns, at any of these steps.
    fn lines(&self, columns: &Range<usize>, steps: Range<i64>) -> Range<i64> {
        let (first, last) = (self.shift(steps.start), self.shift(steps.end - 1));
        columns.start as i64 - 1 - first.max(last)..columns.end as i64 - first.min(last)
    }

    /// Those of some lines that stand for them all during these steps.
    ///
    /// Along a thin map, most lines repeat others: they have wrapped round, or run beside it at the height of its edge.
    fn distinct_lines(&self, lines: &Range<i64>, steps: Range<i64>) -> Range<i64> {
        let grid = self.plane().grid;
        if grid.edges == Edges::Wrap {
            // Several times round a very narrow map, since short runs are slow to add.
            let period = CHUNK.next_multiple_of(grid.width()) as i64;
            return lines.start..lines.end.min(lines.start + period);
        }
        let over_map = self.lines(&(0..grid.width()), steps);
        let [first, last] =
            [over_map.start, over_map.end - 1].map(|line| line.clamp(lines.start, lines.end - 1));
        first..last + 1
    }

    /// The fraction of the sun in each cell of a patch of the plane, in rows so far apart.
    ///
    /// A line's shadow is a running maximum. So each chunk of steps first finds the shadows that it casts
    /// itself, and then begins again under those of the chunks before it.
    fn sweep(&self, patch: &Patch, stride: usize) -> Vec<u8> {
        let steps_of = |rows: Range<usize>| {
            let ends = [rows.start, rows.end - 1].map(|row| row as i64 * self.direction);
            ends[0].min(ends[1])..ends[0].max(ends[1]) + 1
        };
        let (steps, all) = (
            steps_of(patch.rows.clone()),
            steps_of(0..self.plane().grid.height()),
        );
        let reach = self.reach(u16::MAX);
        let mut start = steps.start - reach.unwrap_or(all.end - all.start);
        if self.ground.map.edges() == Edges::Clip {
            start = start.max(all.start - 1);
        }

        let mut fractions = vec![0; stride * patch.rows.len()];
        let mut chunks: Vec<_> = (patch
            .rows
            .clone()
            .step_by(CHUNK)
            .zip(fractions.chunks_mut(CHUNK * stride)))
        .map(|(row, fractions)| (steps_of(row..row + fractions.len() / stride), fractions))
        .collect();
        chunks.sort_unstable_by_key(|chunk| chunk.0.start);
        let before = (start..steps.start)
            .step_by(CHUNK)
            .map(|step| step..steps.start.min(step + CHUNK as i64));
        let casters: Vec<_> = before
            .chain(
                chunks[..chunks.len() - 1]
                    .iter()
                    .map(|chunk| chunk.0.clone()),
            )
            .collect();
        let cast: Vec<_> = (casters.into_par_iter())
            .map(|caster| {
                let last = reach.map_or(steps.end, |reach| steps.end.min(caster.end + reach));
                let lines = self.lines(
                    &patch.columns,
                    caster.end.max(steps.start)..last.max(steps.start + 1),
                );
                let mut shadows = Shadows::none(self.distinct_lines(&lines, caster.clone()));
                for step in caster.clone() {
                    shadows.advance::<false>(self, step);
                }
                Cast {
                    end: caster.end,
                    lines,
                    shadows,
                }
            })
            .collect();

        chunks.into_par_iter().for_each(|(steps, fractions)| {
            let mut shadows = Shadows::none(self.lines(&patch.columns, steps.clone()));
            for cast in cast.iter().filter(|cast| cast.end <= steps.start) {
                shadows.add(cast, self.ground.map.edges());
            }
            for step in steps.clone() {
                let between = shadows.advance::<true>(self, step);
                let seen = &shadows.seen[(self.lines(&patch.columns, step..step + 1).start
                    - shadows.lines.start) as usize..];
                let row = if self.direction > 0 {
                    step - steps.start
                } else {
                    steps.end - 1 - step
                };
                let fractions = &mut fractions[row as usize * stride..][..patch.columns.len()];
                autovectorized(
                    #[inline(always)]
                    || {
                        for ((fraction, left), right) in
                            fractions.iter_mut().zip(seen).zip(&seen[1..])
                        {
                            *fraction = byte(right + (left - right) * between) as u8;
                        }
                    },
                );
            }
        });
        fractions
    }
}

/// The shadows that a chunk of steps casts.
struct Cast {
    /// The step after the chunk.
    end: i64,
    /// The lines on which they may reach the patch.
    lines: Range<i64>,
    /// On the distinct ones among those lines.
    shadows: Shadows,
}

/// The heights of the two shadows on some lines. Raising the land by what they have sunk so far saves lowering them.
struct Shadows {
    lines: Range<i64>,
    tops: Vec<f32>,
    bottoms: Vec<f32>,
    /// The fraction of the sun that each line saw at the last step.
    seen: Vec<f32>,
    samples: Vec<f32>,
}

#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

impl Shadows {
    fn none(lines: Range<i64>) -> Self {
        let none = vec![NO_SHADOW; (lines.end - lines.start) as usize];
        Self {
            lines,
            samples: vec![0.0; none.len() + 1],
            tops: none.clone(),
            bottoms: none.clone(),
            seen: none,
        }
    }

    #[inline(never)]
    fn add(&mut self, cast: &Cast, edges: Edges) {
        let (other, end) = (&cast.shadows, self.lines.end.min(cast.lines.end));
        let (mut line, count) = (
            self.lines.start.max(cast.lines.start),
            other.tops.len() as i64,
        );
        while line < end {
            let index = line - other.lines.start;
            // A run of lines takes the shadows of as many others, or all those of the outermost.
            let (index, length, is_beside) = match edges {
                Edges::Clip if index < 0 => (0, -index, true),
                Edges::Clip if index >= count => (count - 1, end - line, true),
                _ => (index % count, count - index % count, false),
            };
            let (index, length) = (index as usize, length.min(end - line));
            for (heights, cast) in [
                (&mut self.tops, &other.tops),
                (&mut self.bottoms, &other.bottoms),
            ] {
                let heights = &mut heights[(line - self.lines.start) as usize..][..length as usize];
                if is_beside {
                    let cast = cast[index];
                    heights
                        .iter_mut()
                        .for_each(|height| *height = larger(*height, cast));
                } else {
                    for (height, &cast) in heights.iter_mut().zip(&cast[index..]) {
                        *height = larger(*height, cast);
                    }
                }
            }
            line += length;
        }
    }

    /// Takes a step, and tells the fraction of a column by which the lines are shifted there.
    #[inline(never)]
    fn advance<const SEES: bool>(&mut self, sweep: &ShadowSweep, step: i64) -> f32 {
        let (map, shift) = (&sweep.ground.map, sweep.shift(step));
        let water = (sweep.ground.water).map_or(0.0, |level| (level - map.offset()) / map.scale());
        let between = (step as f64 * sweep.drift - shift as f64) as f32;
        let ([top_rise, bottom_rise], softness) =
            (sweep.drops.map(|drop| drop * step as f32), sweep.softness);
        (sweep.plane().samples).read(
            step * sweep.direction,
            self.lines.start + shift,
            &mut self.samples,
        );
        let shadows = self
            .tops
            .iter_mut()
            .zip(&mut self.bottoms)
            .zip(&mut self.seen);
        autovectorized(
            #[inline(always)]
            || {
                for (((top, bottom), seen), (left, right)) in
                    shadows.zip(self.samples.iter().zip(&self.samples[1..]))
                {
                    let height = larger(left + (right - left) * between, water);
                    if SEES {
                        let over_top =
                            larger(height + top_rise - *top + softness, f32::MIN_POSITIVE);
                        *seen =
                            over_top / (over_top + larger(*bottom - (height + bottom_rise), 0.0));
                    }
                    (*top, *bottom) = (
                        larger(*top, height + top_rise),
                        larger(*bottom, height + bottom_rise),
                    );
                }
            },
        );
        between
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use skyridge_terrain::Heightmap;

    use super::*;
    use crate::Scene;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_distinct_lines_cast_what_all_lines_do(
            size in [1_u32..150, 1_u32..150],
            wraps: bool,
            bearing in 0.0..std::f64::consts::TAU,
            step in -200_i64..200,
            (first, count) in (-500_i64..300, 1_i64..700),
        ) {
            let rough = (0..size[0] * size[1]).map(|cell| (cell.wrapping_mul(0x9E37_79B9) >> 16) as u16);
            let edges = if wraps { Edges::Wrap } else { Edges::Clip };
            let scene = Scene::new(Heightmap::new(size[0], size[1], rough.collect())?.with_edges(edges));
            let sweep = ShadowSweep::new(&scene.ground, DVec2::from_angle(bearing), 5.0);
            let (lines, steps) = (first..first + count, step..step + CHUNK as i64);
            let [all, shadows] = [lines.clone(), sweep.distinct_lines(&lines, steps.clone())].map(|lines| {
                let mut shadows = Shadows::none(lines);
                for step in steps.clone() {
                    shadows.advance::<false>(&sweep, step);
                }
                shadows
            });
            prop_assert!(shadows.tops.len() <= sweep.plane().grid.width() + CHUNK + 1);
            let mut added = Shadows::none(lines.clone());
            added.add(&Cast { end: steps.end, lines, shadows }, edges);
            prop_assert!(added.tops == all.tops && added.bottoms == all.bottoms);
        }
    }
}
