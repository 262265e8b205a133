//! Where the rays that calm water mirrors meet the land. They are traced through the world, so they
//! also find land that is outside the picture.

use glam::{DVec3, Vec2};
use skyridge_terrain::Edges;

use crate::scene::heights::Plane;
use crate::scene::stream::Windows;
use crate::simd::*;
use crate::view::View;

/// Each sample of a ray is this many times as far from the water as the last, and one cell more.
const GROWTH: f32 = 1.16;

/// Enough for the longest view.
const STEPS: usize = 104;

/// Every ray takes the same steps, so that neighbours agree on what they pass.
#[derive(Clone, Copy)]
struct Step<'a> {
    beyond_water: f32,
    /// A level whose cells are about half a step wide.
    heights: &'a Plane,
    size: Vec2,
    level: usize,
}

pub(super) struct Trace<S: Simd> {
    /// Where the rays meet land, and how much of each does: near misses count in part.
    pub beyond_water: Floats<S>,
    pub covered: Floats<S>,
    /// Between these distances from the eye, they are clear of it.
    pub clear: [Floats<S>; 2],
}

pub(super) struct MirrorRays<'a> {
    steps: [Step<'a>; STEPS],
    /// For land from a source: its windows, and the eye with the water's altitude.
    windows: Option<(&'a Windows, DVec3)>,
    /// Turn offsets from the eye into fractions of the map's width and height.
    per_extent: Vec2,
    eye: Vec2,
    edges: Edges,
    /// A sample is `sample * scale + offset` above the water, and the highest is `summit` above it.
    scale: f32,
    offset: f32,
    summit: f32,
    far: f32,
    cell: f32,
    /// In radians.
    ray_width: f32,
}

impl<'a> MirrorRays<'a> {
    /// `level` is the water's height above the eye.
    pub fn new(view: &View<'a>, level: f32, ray_width: f32) -> Self {
        let (ground, map, far) = (&view.scene.ground, view.scene.heightmap(), view.far as f32);
        let (cell, water) = (map.cell_size().min_element(), view.eye.z as f32 + level);
        let mut next = (0.0, cell * 0.5);
        let steps = std::array::from_fn(|_| {
            let (last, beyond_water) = next;
            next = (beyond_water, beyond_water * GROWTH + cell);
            let level = (((beyond_water - last) / cell * 0.5) as u32).max(1).ilog2() as usize;
            let heights = ground.heights.rows(level);
            Step {
                beyond_water,
                heights,
                size: heights.grid.size.as_vec2(),
                level,
            }
        });
        // Over windows, lines are in metres from the eye.
        let (per_extent, eye) = match view.windows {
            Some(_) => (Vec2::ONE, Vec2::ZERO),
            None => (
                ground.extent().recip().as_vec2(),
                (view.eye.truncate() / ground.extent()).as_vec2(),
            ),
        };
        Self {
            steps,
            windows: view
                .windows
                .map(|windows| (windows, view.eye.with_z(water.into()))),
            per_extent,
            eye,
            edges: map.edges(),
            scale: map.scale(),
            offset: map.offset() - water,
            summit: view
                .windows
                .map_or(*map.altitude_range().end(), |windows| windows.summit)
                - water,
            far: view.windows.map_or(far, |windows| windows.far as f32),
            cell,
            ray_width,
        }
    }

    /// The same for water that lies so much higher.
    pub fn raised(&self, rise: f32) -> Self {
        let windows = self
            .windows
            .map(|(windows, eye)| (windows, eye + DVec3::Z * f64::from(rise)));
        Self {
            windows,
            offset: self.offset - rise,
            summit: self.summit - rise,
            ..*self
        }
    }

    /// Where a point, so far east and south of the eye, lies in the map, as fractions of its size.
    #[inline(always)]
    pub fn in_map<S: Simd>(&self, axis: usize, offset: Floats<S>) -> Floats<S> {
        self.wrapped(offset.mul_add(self.per_extent[axis], self.eye[axis]))
    }

    #[inline(always)]
    fn wrapped<S: Simd>(&self, fraction: Floats<S>) -> Floats<S> {
        match self.edges {
            Edges::Wrap => fraction - fraction.floor(),
            Edges::Clip => fraction.saturate(),
        }
    }

    /// `under` is where flatter rays were clear. These pass over them, so they need no samples there.
    #[inline(always)]
    pub fn trace<S: Simd>(
        &self,
        direction: Triple<S>,
        to_water: Floats<S>,
        under: Option<[Floats<S>; 2]>,
    ) -> Trace<S> {
        let zero = splat(to_water.simd, 0.0);
        let mut reach = (self.summit / direction[2]).min(self.far - to_water);
        let mut lines = [[zero; 2]; 2];
        for (axis, line) in lines.iter_mut().enumerate() {
            let step = direction[axis] * self.per_extent[axis];
            *line = [step, step.mul_add(to_water, self.eye[axis])];
            if self.edges == Edges::Clip {
                reach = (-line[1] / step).max((1.0 - line[1]) / step).min(reach);
            }
        }

        let (mut skipped, mut clear_until) = ([f32::MAX; 2], f32::MAX);
        if let Some([from, to]) = under {
            skipped = [
                (from - to_water).reduce_max(),
                (to - to_water).reduce_min() / GROWTH - self.cell,
            ];
        }
        // The samples before and after each ray meets land, and the first step at which any does.
        let (mut before, mut after, mut covered) = (
            Sample {
                beyond: zero,
                gap: zero,
            },
            Sample {
                beyond: zero,
                gap: zero,
            },
            zero,
        );
        let (mut last_beyond, mut last_gap, mut first_touch) = (0.0, zero, None);
        for step in &self.steps {
            let (beyond, searching) = (step.beyond_water, reach.simd_gt(last_beyond));
            if !searching.any_true() {
                break;
            }
            if last_beyond > skipped[0] && beyond < skipped[1] {
                last_beyond = beyond;
                continue;
            }
            let here = splat(zero.simd, beyond);
            let land = self.land(step, &lines, here);
            let (gap, width) = (
                direction[2].mul_sub(here, land),
                (to_water + beyond) * self.ray_width,
            );
            let touching = searching & gap.simd_lt(width * 0.5) & land.simd_gt(0.0);
            if touching.any_true() {
                clear_until = clear_until.min(last_beyond);
                first_touch = first_touch.or(Some(step));
                let fraction = (0.5 - gap / width).min(1.0);
                let better = touching & fraction.simd_gt(covered);
                before = before.replaced(
                    better,
                    Sample {
                        beyond: splat(zero.simd, last_beyond),
                        gap: last_gap,
                    },
                );
                after = after.replaced(better, Sample { beyond: here, gap });
                covered = better.select(fraction, covered);
                reach = covered.simd_lt(1.0).keep(reach);
            }
            (last_gap, last_beyond) = (gap.max(0.0), beyond);
        }

        // One more sample between the two keeps a steep shore from mirroring the water at its foot.
        let mut beyond_water = before.crossing(after);
        if let Some(step) = first_touch {
            let gap = direction[2].mul_sub(beyond_water, self.land(step, &lines, beyond_water));
            let (middle, is_inside) = (
                Sample {
                    beyond: beyond_water,
                    gap,
                },
                gap.simd_lt(0.0),
            );
            beyond_water = middle
                .replaced(is_inside, before)
                .crossing(after.replaced(is_inside, middle));
        }
        Trace {
            beyond_water,
            covered,
            clear: [to_water, to_water + clear_until],
        }
    }

    /// The land's height above the water, on a step's level. A line is at `[0] * beyond + [1]` in the map.
    #[inline(always)]
    fn land<S: Simd>(
        &self,
        step: &Step,
        lines: &[[Floats<S>; 2]; 2],
        beyond: Floats<S>,
    ) -> Floats<S> {
        let (east, south) = (
            lines[0][0].mul_add(beyond, lines[0][1]),
            lines[1][0].mul_add(beyond, lines[1][1]),
        );
        let (
            Step {
                mut heights,
                mut size,
                ..
            },
            mut place,
        ) = (*step, [east, south]);
        let (mut scale, mut offset) = (self.scale, self.offset);
        if let Some((windows, eye)) = self.windows {
            let farthest =
                f64::from(east.mul_add(east, south * south).reduce_max().sqrt()).min(windows.far);
            let reaching = |level: &usize| windows.windows[*level].reach >= farthest;
            let mut levels = (0..windows.levels.len()).filter(reaching);
            let number = levels
                .clone()
                .find(|&level| level >= step.level)
                .or(levels.next_back())
                .unwrap_or(0);
            let (window, level) = (windows.windows[number], &windows.levels[number]);
            (heights, size) = (&level.planes[1], level.planes[1].grid.size.as_vec2());
            let width = level.cell_size * size.as_dvec2();
            for (axis, place) in place.iter_mut().enumerate() {
                *place = place.mul_add(
                    width[axis].recip() as f32,
                    (eye[axis] / width[axis]).rem_euclid(1.0) as f32,
                );
            }
            // Half a step lower, since the sea itself is in these heights.
            (scale, offset) = (
                window.scale,
                (window.offset - eye.z) as f32 - window.scale / 2.0,
            );
        }
        let column = self.wrapped(place[0]).mul_add(size.x, -0.5);
        let row = self.wrapped(place[1]).mul_add(size.y, -0.5);
        let (left, top) = (column.floor(), row.floor());
        let upper = heights.samples.pairs(top.max(0.0).to_int(), left.to_int());
        let lower = heights
            .samples
            .pairs((top + 1.0).min(size.y - 1.0).to_int(), left.to_int());
        (upper[0].mix(upper[1], column - left))
            .mix(lower[0].mix(lower[1], column - left), row - top)
            .mul_add(scale, offset)
    }
}

/// A point on each ray, and how far it lies above the land.
#[derive(Clone, Copy)]
struct Sample<S: Simd> {
    beyond: Floats<S>,
    gap: Floats<S>,
}

impl<S: Simd> Sample<S> {
    #[inline(always)]
    fn replaced(self, lanes: Mask<S>, other: Self) -> Self {
        Self {
            beyond: lanes.select(other.beyond, self.beyond),
            gap: lanes.select(other.gap, self.gap),
        }
    }

    /// Where the rays enter the land on their way to later points; or those, where they only graze it.
    #[inline(always)]
    fn crossing(self, later: Self) -> Floats<S> {
        let between = self
            .beyond
            .mix(later.beyond, (self.gap / (self.gap - later.gap)).saturate());
        later.gap.simd_lt(0.0).select(between, later.beyond)
    }
}
