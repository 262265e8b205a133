//! Fits a map of any size into the handhelds' wrapping square.

use std::ops::{Add, Mul};

use glam::{FloatExt, Vec2, Vec3};
use skyridge_renderer::reduced::{Land, Plane, SIDE};
use skyridge_terrain::{Edges, Heightmap};

use super::{
    Note, Options,
    color::{ease, vector},
};

/// Cells on each side of a map that does not wrap, in which the land slopes down.
const MARGIN: usize = 20;

/// Unless told otherwise, the land is raised until its relief is so many cells or its slopes are on
/// average so steep, past which cells turn into spikes. Low land may get steeper than high land.
const GOOD_SHAPES: [(f32, f32); 2] = [(48.0, 0.62), (32.0, 0.85)];

/// A plain is not made into a mountain range.
const MOST_EXAGGERATION: f32 = 12.0;

/// The land at the device's size, not yet rounded.
pub struct Fitted {
    /// From 0 to 255. Under water they are negative.
    pub levels: Vec<f32>,
    pub colors: Option<Vec<Vec3>>,
    /// Cells beside the map, and above and below it.
    pub margins: [u32; 2],
    /// How many times the map lies side by side, and one above the other. One of the two is 1.
    pub repeats: [usize; 2],
    /// A cell's size in the world's units.
    pub cell_size: Vec2,
    pub levels_per_cell: f32,
    /// The altitude of level 0, and of each level above it, in the world's units.
    pub base_altitude: f32,
    pub units_per_level: f32,
}

impl Fitted {
    /// The altitude in cells of the ground or the water on it, between the cells too.
    pub fn surface(&self, at: Vec2) -> f32 {
        let (corner, within) = (at.floor().as_ivec2(), at - at.floor());
        let level = |right: i32, down: i32| {
            let [x, y] = [corner.x + right, corner.y + down].map(|part| usize::from(part as u8));
            self.levels[y * SIDE + x].max(0.0)
        };
        let row = |down| level(0, down).lerp(level(1, down), within.x);
        row(0).lerp(row(1), within.y) / self.levels_per_cell
    }

    /// Cells of rise for a cell to the east, and for one to the south.
    pub fn gradient(&self, at: Vec2) -> Vec2 {
        let along = |axis: Vec2| (self.surface(at + axis) - self.surface(at - axis)) / 2.0;
        Vec2::new(along(Vec2::X), along(Vec2::Y))
    }

    /// The slope in degrees, as it is without exaggeration.
    pub fn true_slope(&self, at: Vec2) -> f32 {
        (self.gradient(at) * self.levels_per_cell * self.units_per_level / self.cell_size)
            .length()
            .atan()
            .to_degrees()
    }

    /// Where a place of the world lies in the square.
    pub fn cell_of(&self, place: Vec2) -> Vec2 {
        (place / self.cell_size + Vec2::from(self.margins.map(|margin| margin as f32)))
            .rem_euclid(Vec2::splat(SIDE as f32))
    }

    /// Heights to shade the overhead map by, with the depth of the water, and the levels of the
    /// water and of the peak. They are low enough for slopes to differ in light.
    pub fn chart_relief(&self) -> (Box<Plane>, [u8; 2]) {
        const DEPTH: f32 = 24.0;
        const RELIEF: f32 = 128.0;
        let deepest = self.levels.iter().copied().fold(0.0, f32::min);
        let mut relief: Box<Plane> = bytemuck::zeroed_box();
        for (byte, &level) in relief.iter_mut().zip(&self.levels) {
            let share = if level < 0.0 {
                -DEPTH / deepest
            } else {
                RELIEF / 255.0
            };
            *byte = (DEPTH + level * share) as u8;
        }
        (relief, [DEPTH as u8, (DEPTH + RELIEF * 0.85) as u8])
    }
}

/// Where the map lies in the square, along one axis.
#[derive(Clone, Copy)]
struct Span {
    cells: usize,
    /// A wrapping map that is not square lies several times side by side.
    repeats: usize,
    wraps: bool,
}

impl Span {
    /// For each of the span's cells, the source's samples and their weights.
    fn weights(self, samples: usize) -> Vec<Vec<(usize, f32)>> {
        let stride = (samples * self.repeats) as f64 / self.cells as f64;
        // A box when shrinking. When enlarging, a box of one sample is linear interpolation.
        let half = stride.max(1.0) / 2.0;
        let cell = |cell: usize| {
            let center = (cell as f64 + 0.5) * stride;
            let (from, to) = (center - half, center + half);
            let sample = |sample: i64| {
                let overlap = to.min(sample as f64 + 1.0) - from.max(sample as f64);
                let inside = if self.wraps {
                    sample.rem_euclid(samples as i64)
                } else {
                    sample.clamp(0, samples as i64 - 1)
                };
                (inside as usize, (overlap / (2.0 * half)) as f32)
            };
            (from.floor() as i64..to.ceil() as i64)
                .map(sample)
                .collect()
        };
        (0..self.cells).map(cell).collect()
    }

    /// The map's cell nearest to one of the square's, and how far away it is.
    fn nearest(self, cell: usize) -> (usize, usize) {
        let first = (SIDE - self.cells) / 2;
        let inside = cell.clamp(first, first + self.cells - 1);
        (inside - first, inside.abs_diff(cell))
    }
}

trait Value: Copy + Default + Add<Output = Self> + Mul<f32, Output = Self> {}
impl Value for f32 {}
impl Value for Vec3 {}

/// The whole square, with each cell's distance from the map. Beyond the map, its edge is carried
/// outward and blurred, so that it leaves no streaks.
fn resample<T: Value>(
    spans: [Span; 2],
    size: [u32; 2],
    source: impl Fn(usize, usize) -> T,
) -> Vec<(T, f32)> {
    let [across, down] = [0, 1].map(|axis| spans[axis].weights(size[axis] as usize));
    let mean = |weights: &[(usize, f32)], value: &dyn Fn(usize) -> T| {
        let parts = weights
            .iter()
            .map(|&(sample, weight)| value(sample) * weight);
        parts.fold(T::default(), T::add)
    };
    let narrowed: Vec<Vec<T>> = (0..size[1] as usize)
        .map(|y| {
            across
                .iter()
                .map(|weights| mean(weights, &|x| source(x, y)))
                .collect()
        })
        .collect();
    let map: Vec<Vec<T>> = (down.iter())
        .map(|weights| {
            (0..across.len())
                .map(|x| mean(weights, &|y| narrowed[y][x]))
                .collect()
        })
        .collect();

    let cell = |cell: usize| {
        let ((x, beyond_x), (y, beyond_y)) =
            (spans[0].nearest(cell % SIDE), spans[1].nearest(cell / SIDE));
        let along = |at: usize, reach: usize, cells: usize| {
            let reach = (reach / 2).min(MARGIN / 2);
            at.saturating_sub(reach)..(at + reach + 1).min(cells)
        };
        let columns = along(x, beyond_y, across.len());
        let rows = along(y, beyond_x, down.len());
        let share = 1.0 / (columns.len() * rows.len()) as f32;
        let block = map[rows].iter().flat_map(|row| &row[columns.clone()]);
        let value = block.fold(T::default(), |sum, &value| sum + value * share);
        (value, (beyond_x as f32).hypot(beyond_y as f32))
    };
    (0..SIDE * SIDE).map(cell).collect()
}

/// The spans, and a cell's width in the world's units.
fn lay_out(map: &Heightmap, notes: &mut Vec<Note>) -> ([Span; 2], f32) {
    let extent = [
        map.width() as f32 * map.cell_size().x,
        map.rows() as f32 * map.cell_size().y,
    ];
    let (longest, wraps) = (extent[0].max(extent[1]), map.edges() == Edges::Wrap);
    let room = if wraps { SIDE } else { SIDE - 2 * MARGIN };
    let spans = extent.map(|extent| {
        let share = extent / longest;
        let (mut cells, mut repeats) = (((room as f32 * share).round() as usize).max(1), 1);
        if wraps {
            (cells, repeats) = (SIDE, (share.recip().round() as usize).clamp(1, SIDE));
            let stretch = (share * repeats as f32).recip();
            if (stretch - 1.0).abs() > 0.02 {
                notes.push(Note::Squared(stretch));
            }
        }
        Span {
            cells,
            repeats,
            wraps,
        }
    });
    (spans, longest / room as f32)
}

/// The mean rise from one of the map's cells to the next, leaving out the sea and the lowest plain.
fn mean_slope(ground: &[(f32, f32)], base: f32) -> f32 {
    let inside =
        (0..SIDE * (SIDE - 1)).filter(|&cell| ground[cell].1 == 0.0 && ground[cell].0 > base);
    let slopes = inside.map(|cell| {
        let [east, south] = [1, SIDE].map(|next| ground[cell + next].0 - ground[cell].0);
        east.hypot(south)
    });
    slopes.clone().sum::<f32>() / slopes.count() as f32
}

/// How many cells the relief rises, from how many it truly does.
fn exaggerate(relief: f32, slope: f32, asked: Option<f32>, notes: &mut Vec<Note>) -> f32 {
    let factors =
        GOOD_SHAPES.map(|(good_relief, good_slope)| (good_relief / relief).min(good_slope / slope));
    let automatic = factors[0].max(factors[1]).min(MOST_EXAGGERATION);
    let factor = asked.unwrap_or(if automatic > 1.1 { automatic } else { 1.0 });
    if asked.is_none() && factor > 1.0 {
        notes.push(Note::Raised(factor));
    }
    let most = 255.0 / Land::MIN_LEVELS_PER_CELL.floor() as f32;
    if relief * factor > most * 1.01 {
        notes.push(Note::Lowered(relief * factor / most));
    }
    (relief * factor).min(most)
}

pub fn fit(map: &Heightmap, options: &Options, notes: &mut Vec<Note>) -> Fitted {
    let (spans, cell_width) = lay_out(map, notes);
    let (samples, width) = (map.samples(), map.width() as usize);
    // From the first sample, so that level ground comes out exactly level.
    let datum = f32::from(samples[0]);
    let ground = resample(spans, [map.width(), map.rows()], |x, y| {
        (f32::from(samples[y * width + x]) - datum) * map.scale()
    });
    let datum = map.offset() + datum * map.scale();
    let water = options.water.map(|water| water - datum);

    let heights = || ground.iter().map(|&(height, _)| height);
    let lowest = heights().fold(f32::MAX, f32::min);
    let highest = heights().fold(f32::MIN, f32::max);
    let base = water.map_or(lowest, |water| water.max(lowest));
    let relief = (highest - base).max(0.0) / cell_width;
    let (mut levels_per_cell, mut units_per_level) = (4.0, cell_width / 4.0);
    if relief > 0.0 {
        let slope = mean_slope(&ground, base) / cell_width;
        let shown = exaggerate(relief, slope, options.exaggeration, notes);
        levels_per_cell = (255.0 / shown).min(Land::MAX_LEVELS_PER_CELL.floor() as f32);
        units_per_level = (highest - base) / (shown * levels_per_cell);
    }

    let slope_down = |&(height, beyond): &(f32, f32)| {
        (height.lerp(lowest, ease(-4.0, MARGIN as f32, beyond) * beyond.min(1.0)) - base)
            / units_per_level
    };
    let colors = options.colors.map(|picture| {
        let colors = resample(spans, [picture.width(), picture.height()], |x, y| {
            let [color @ .., _] = picture.rgba(x as u32, y as u32);
            vector(color)
        });
        // The plain between two copies of the map takes one colour, which leaves no seam.
        let outside = || colors.iter().filter(|(_, beyond)| *beyond > 0.0);
        let plain =
            outside().map(|(color, _)| color).sum::<Vec3>() / outside().count().max(1) as f32;
        let fade =
            |&(color, beyond): &(Vec3, f32)| color.lerp(plain, ease(0.0, MARGIN as f32, beyond));
        colors.iter().map(fade).collect()
    });
    Fitted {
        levels: ground.iter().map(slope_down).collect(),
        colors,
        repeats: spans.map(|span| span.repeats),
        margins: spans.map(|span| (SIDE - span.cells) as u32 / 2),
        cell_size: map.extent()
            * Vec2::from(spans.map(|span| span.repeats as f32 / span.cells as f32)),
        levels_per_cell,
        base_altitude: datum + base,
        units_per_level,
    }
}
