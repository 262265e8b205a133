//! The shape of the ground around each cell: its normal, and how open it lies to the sky.

use glam::{Vec2, Vec3};
use skyridge_terrain::Heightmap;

use super::heights::{Heights, Plane};
use super::region::{Grid, Patch};

/// How far, in cells, a height bears on normals and on openness.
pub(crate) const NORMAL_REACH: usize = 3;
pub(crate) const OPENNESS_REACH: usize = 24;
/// How a scene's heights are turned into normals.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ReliefFilter {
    /// The level of detail that light and colour are worked out on.
    pub level: usize,
    /// Heights come in steps so large that gentle slopes would be lit as stairs.
    terraced: bool,
}

impl ReliefFilter {
    /// Huge maps are lit at half resolution, which keeps a scene under 12 bytes a cell.
    pub fn level_for(map: &Heightmap) -> usize {
        usize::from(map.samples().len() > 1 << 25)
    }

    pub fn new(map: &Heightmap) -> Self {
        let level = Self::level_for(map);
        let rows = map
            .samples()
            .chunks(map.width() as usize)
            .step_by(map.rows().div_ceil(64) as usize);
        let steps = rows
            .flat_map(|row| row.windows(2))
            .map(|pair| pair[0].abs_diff(pair[1]));
        let smallest = steps.filter(|&step| step > 0).min().unwrap_or(0);
        Self {
            level,
            terraced: f32::from(smallest) * map.scale() > 0.12 * map.cell_size().min_element(),
        }
    }

    pub fn grid(self, heights: &Heights) -> Grid {
        heights.rows(self.level).grid
    }

    /// The heights of a patch, and of `margin` cells around it.
    pub fn relief(
        self,
        map: &Heightmap,
        heights: &Heights,
        patch: &Patch,
        margin: usize,
    ) -> Relief {
        let plane: &Plane = heights.rows(self.level);
        let stride = patch.columns.len() + 2 * margin;
        let mut samples = vec![0.0; stride * (patch.rows.len() + 2 * margin)];
        let start = |index: usize| index as i64 - margin as i64;
        for (row, out) in (start(patch.rows.start)..).zip(samples.chunks_mut(stride)) {
            plane.samples.read(row, start(patch.columns.start), out);
        }
        let cell_size = heights.levels[self.level].cell_size.as_vec2() / map.scale();
        Relief {
            samples,
            stride,
            margin,
            cell_size,
            terraced: self.terraced,
            patch: patch.clone(),
        }
    }
}

/// Heights around a patch. Lengths are in steps of a sample.
pub(crate) struct Relief {
    samples: Vec<f32>,
    stride: usize,
    margin: usize,
    cell_size: Vec2,
    terraced: bool,
    patch: Patch,
}

impl Relief {
    /// The patch's samples of a row of the grid, moved by some cells.
    pub fn row(&self, row: usize, east: isize, south: isize) -> &[f32] {
        let row = (row - self.patch.rows.start + self.margin).wrapping_add_signed(south);
        &self.samples[row * self.stride + self.margin.wrapping_add_signed(east)..]
            [..self.patch.columns.len()]
    }

    #[inline(never)]
    pub fn normals(&self, row: usize) -> impl Iterator<Item = Vec3> + use<> {
        // Smoothing across a difference, and the weights of differences over 2, 4 and 6 cells.
        let (across, along): (&[f32], &[f32]) = match self.terraced {
            true => (
                &[0.06, 0.13, 0.19, 0.24, 0.19, 0.13, 0.06],
                &[0.08, 0.105, 0.07],
            ),
            false => (&[0.125, 0.75, 0.125], &[0.5]),
        };
        let [east, south] = [0, 1].map(|axis| {
            let mut slopes = vec![0.0; self.patch.columns.len()];
            for (aside, across) in (-(across.len() as isize / 2)..).zip(across) {
                for (reach, along) in (1..).zip(along) {
                    let weight = across * along / self.cell_size[axis];
                    let at = |reach: isize| {
                        if axis == 0 {
                            self.row(row, reach, aside)
                        } else {
                            self.row(row, aside, reach)
                        }
                    };
                    for ((slope, after), before) in slopes.iter_mut().zip(at(reach)).zip(at(-reach))
                    {
                        *slope += (after - before) * weight;
                    }
                }
            }
            slopes
        });
        east.into_iter().zip(south).map(|(east, south)| {
            // `normalize` has a branch, which would keep callers' loops from vectorising.
            let normal = Vec3::new(-east, -south, 1.0);
            normal * normal.length_recip()
        })
    }

    /// By how high the horizon stands in eight directions: 0 on a plane, less in hollows, more on ridges.
    #[inline(never)]
    pub fn openness(&self, row: usize) -> Vec<f32> {
        let distances: &[isize] = if self.terraced {
            &[6, 12, OPENNESS_REACH as isize]
        } else {
            &[2, 5, 12, OPENNESS_REACH as isize]
        };
        openness(
            |east, south| self.row(row, east, south),
            distances,
            self.cell_size,
        )
    }
}

/// The same from a row of heights that can be moved by so many cells east and south, at these distances in cells.
#[inline]
pub(crate) fn openness<'a>(
    row: impl Fn(isize, isize) -> &'a [f32],
    distances: &[isize],
    cell_size: Vec2,
) -> Vec<f32> {
    const DIRECTIONS: [(isize, isize); 8] = [
        (1, 0),
        (1, 1),
        (0, 1),
        (-1, 1),
        (-1, 0),
        (-1, -1),
        (0, -1),
        (1, -1),
    ];
    let here = row(0, 0);
    let mut openness = vec![0.0; here.len()];
    let mut steepest = vec![0.0_f32; here.len()];
    for (east, south) in DIRECTIONS {
        steepest.fill(f32::MIN);
        for &distance in distances {
            let run = 1.0
                / ((Vec2::new(east as f32, south as f32) * cell_size).length() * distance as f32);
            let there = row(east * distance, south * distance);
            for ((steepest, there), here) in steepest.iter_mut().zip(there).zip(here) {
                let slope = (there - here) * run;
                *steepest = if slope > *steepest { slope } else { *steepest };
            }
        }
        for (openness, slope) in openness.iter_mut().zip(&steepest) {
            *openness -= slope / (1.0 + slope.abs()) * (1.5 / DIRECTIONS.len() as f32);
        }
    }
    openness
}
