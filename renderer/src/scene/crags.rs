//! Heights below the size of the data's cells, as a function of the place alone.
//!
//! Each level halves the cells of the last with a cubic, which rounds off the facets, and roughens steep ground by
//! amounts that cancel within each cell. So the data's cells keep their altitudes.

use glam::{DVec2, I64Vec2, UVec2};
use skyridge_terrain::{Edges, noise::hash};

use super::Scene;
use super::stream::{Access, Channel};

/// Cells are halved until they are about so many world units wide, but no more often than this.
const FINEST_CELL: f64 = 2.0;
pub(crate) const MOST_LEVELS: usize = 5;
/// Catmull and Rom's weights for a place a quarter of a cell before the third of five.
const CUBIC: [f32; 4] = [-3.0 / 128.0, 29.0 / 128.0, 111.0 / 128.0, -9.0 / 128.0];
/// As a share of a cell: how rough soil is, and what rock adds between these slopes.
const SOIL: f32 = 0.05;
const ROCK: f32 = 0.55;
const ROCK_SLOPES: [f32; 2] = [0.55, 1.05];
/// In world units. Wider cells are no rougher than these, which keeps within the error of a satellite's survey.
const WIDEST_ROUGH_CELL: f32 = 16.0;
/// A map with fewer along a side is a sketch, which a cubic would reshape.
const FEWEST_CELLS: u32 = 16;
/// They are followed for this many of the data's cells along a ray. Beyond that they are less than a pixel.
const SEEN_CELLS: f64 = 250.0;

#[derive(Clone, Copy)]
pub(crate) struct Crags<'a> {
    scene: &'a Scene,
    access: Option<&'a Access<'a>>,
    amount: f32,
    /// How often the data's cells are halved.
    pub levels: usize,
}

/// The altitudes of a rectangle of one level's cells.
pub(crate) struct Cells {
    corner: I64Vec2,
    size: UVec2,
    cell_size: DVec2,
    pub altitudes: Vec<f32>,
    /// As a share of a cell. It goes by the data's steepest slope nearby, so that crests are rough too.
    roughness: Vec<f32>,
    /// None of a source's blocks was stood in for.
    pub is_exact: bool,
}

impl Cells {
    /// Bilinear between them.
    pub fn altitude(&self, position: DVec2) -> f32 {
        let place = (position / self.cell_size - 0.5 - self.corner.as_dvec2())
            .clamp(DVec2::ZERO, self.size.as_dvec2() - 1.000_001);
        let (whole, within, width) = (
            place.as_usizevec2(),
            place.fract().as_vec2(),
            self.size.x as usize,
        );
        let [upper, lower] = [0, 1].map(|row| {
            let pair = &self.altitudes[(whole.y + row) * width + whole.x..];
            pair[0] + (pair[1] - pair[0]) * within.x
        });
        upper + (lower - upper) * within.y
    }
}

impl<'a> Crags<'a> {
    /// Those of a scene, if it has any. Scattered sprites stand on the data's own surface, so they rule them out.
    pub fn new(scene: &'a Scene, access: Option<&'a Access<'a>>) -> Option<Self> {
        let (amount, cell) = (
            scene.materials()?.crags * scene.detail(),
            scene.heightmap().cell_size(),
        );
        let has_room = access.is_some()
            || scene.heightmap().columns().min(scene.heightmap().rows()) >= FEWEST_CELLS;
        (amount > 0.0 && scene.sprites.scattered.is_empty() && has_room).then(|| Self {
            scene,
            access,
            amount,
            levels: ((f64::from(cell.max_element()) / FINEST_CELL).log2().round() as usize)
                .clamp(1, MOST_LEVELS),
        })
    }

    /// Level 0 is the data's.
    pub fn cell_size(&self, level: usize) -> DVec2 {
        let data = (self.access).map_or(self.scene.heightmap().cell_size().as_dvec2(), |access| {
            DVec2::splat(access.stream.cell_size)
        });
        data / f64::from(1_u32 << level)
    }

    /// The first level whose cells are no wider than this, or else the last.
    pub fn level_for(&self, width: f64) -> usize {
        ((self.cell_size(0).max_element() / width).log2().ceil() as usize).min(self.levels)
    }

    /// The cells of a level from which all between two positions can be interpolated.
    pub fn between(&self, level: usize, [from, to]: [DVec2; 2]) -> Cells {
        let cell = |position: DVec2| {
            (position / self.cell_size(level) - 0.5)
                .floor()
                .clamp(DVec2::splat(-1e15), DVec2::splat(1e15))
                .as_i64vec2()
        };
        self.cells(level, cell(from), (cell(to) - cell(from) + 2).as_uvec2())
    }

    /// `None` while a source is loading.
    pub fn altitude(&self, level: usize, position: DVec2) -> Option<f32> {
        let cells = self.between(level, [position; 2]);
        cells.is_exact.then(|| cells.altitude(position))
    }

    /// An altitude that is above the data's surface, raised to be as far above these, up to a clearance.
    pub fn lifted(&self, point: glam::DVec3, clearance: f64) -> f64 {
        if self.access.is_some_and(|access| {
            access
                .ground_under(point)
                .is_some_and(|(level, _)| level > 0)
        }) {
            return point.z;
        }
        let ground = |level: usize| self.altitude(level, point.truncate()).map(f64::from);
        let is_near =
            |data: &f64| (0.0..self.cell_size(0).max_element()).contains(&(point.z - data));
        (ground(0).filter(is_near))
            .and_then(|data| Some(ground(self.levels)? + (point.z - data).min(clearance)))
            .map_or(point.z, |least| least.max(point.z))
    }

    /// How far along a ray they are first met; or else, as an error, up to where it is clear of them.
    pub fn first_hit(&self, at: impl Fn(f64) -> glam::DVec3, farthest: f64) -> Result<f64, f64> {
        let cell = self.cell_size(0).min_element();
        let step = |along: f64| {
            (along / SEEN_CELLS / 2.0).max(self.cell_size(self.levels).min_element() / 2.0)
        };
        let clearance = |level: usize, along: f64| {
            let (point, map) = (at(along), self.scene.heightmap());
            let is_on_land =
                map.edges() == Edges::Wrap || map.altitude_at(point.truncate().as_vec2()).is_some();
            let ground = self
                .altitude(level, point.truncate())
                .filter(|_| is_on_land);
            ground.map_or(cell, |ground| point.z - f64::from(ground))
        };
        let fine = |along: f64| clearance(self.level_for(2.0 * step(along)), along);
        let (mut near, mut far, end) = (0.0, 0.0, farthest.min(SEEN_CELLS * cell));
        loop {
            let above = clearance(0, far);
            if above < cell && fine(far) <= 0.0 {
                break;
            } else if far >= end {
                return Err(end);
            }
            (near, far) = (
                far,
                (far + step(far).max((above - cell).min(cell) / 2.0)).min(end),
            );
        }
        for _ in 0..20 {
            let middle = near.midpoint(far);
            *(if fine(middle) > 0.0 {
                &mut near
            } else {
                &mut far
            }) = middle;
        }
        Ok(far)
    }

    pub fn cells(&self, level: usize, corner: I64Vec2, size: UVec2) -> Cells {
        self.made(level, corner, size, false)
    }

    fn made(&self, level: usize, corner: I64Vec2, size: UVec2, with_roughness: bool) -> Cells {
        let count = size.element_product() as usize;
        let mut cells = Cells {
            corner,
            size,
            cell_size: self.cell_size(level),
            altitudes: vec![0.0; count],
            roughness: vec![0.0; if with_roughness { count } else { 0 }],
            is_exact: true,
        };
        if level > 0 {
            let (first, last) = (
                (corner >> 1_i32) - 2,
                ((corner + size.as_i64vec2() - 1) >> 1_i32) + 2,
            );
            let coarse = self.made(level - 1, first, (last - first + 1).as_uvec2(), true);
            self.divide(level, &coarse, &mut cells);
        } else if with_roughness {
            let (around, width) = (self.made(0, corner - 2, size + 4, false), size.x as usize);
            let per_cell = cells.cell_size.recip().as_vec2();
            for (y, (altitudes, roughness)) in (cells
                .altitudes
                .chunks_mut(width)
                .zip(cells.roughness.chunks_mut(width)))
            .enumerate()
            {
                let shifted = |east: usize, south: usize| {
                    &around.altitudes[(y + south) * (width + 4) + east..][..width]
                };
                let [across, down] = [
                    [0, 1, 2, 3, 4].map(|east| shifted(east, 2)),
                    [0, 1, 2, 3, 4].map(|south| shifted(2, south)),
                ];
                altitudes.copy_from_slice(across[2]);
                for (x, roughness) in roughness.iter_mut().enumerate() {
                    let steepest = |line: &[&[f32]; 5]| {
                        -(0..4).fold(0.0, |most, step| {
                            least(most, -(line[step + 1][x] - line[step][x]).abs())
                        })
                    };
                    let slope =
                        (glam::vec2(steepest(&across), steepest(&down)) * per_cell).length();
                    let rock = ((slope - ROCK_SLOPES[0]) / (ROCK_SLOPES[1] - ROCK_SLOPES[0]))
                        .clamp(0.0, 1.0);
                    *roughness =
                        self.amount * (SOIL * least(slope * 5.0, 1.0) + ROCK * rock * rock);
                }
            }
            cells.is_exact = around.is_exact;
        } else if let Some(access) = self.access {
            let words = bytemuck::cast_slice_mut(&mut cells.altitudes);
            cells.is_exact =
                access.read(Channel::Surface, 0, (corner, size), words, size.x as usize);
        } else {
            let map = self.scene.heightmap();
            for (row, altitudes) in (corner.y..).zip(cells.altitudes.chunks_mut(size.x as usize)) {
                for (column, altitude) in (corner.x..).zip(altitudes) {
                    *altitude = map.altitude_of(map.sample(column, row));
                }
            }
        }
        cells
    }

    /// `coarse` has two cells more on every side than those that hold `fine`.
    fn divide(&self, level: usize, coarse: &Cells, fine: &mut Cells) {
        let (stride, map) = (coarse.size.x as usize, self.scene.heightmap());
        let (width, water) = (stride - 4, self.scene.water().unwrap_or(f32::MIN));
        let cubic = |side: usize, [a, b, c, d, e]: [f32; 5]| {
            let four = if side == 0 {
                [a, b, c, d]
            } else {
                [e, d, c, b]
            };
            four[0] * CUBIC[0] + four[1] * CUBIC[1] + four[2] * CUBIC[2] + four[3] * CUBIC[3]
        };
        let across = [0, 1].map(|side| {
            let mut halves = Vec::with_capacity(coarse.altitudes.len());
            for row in coarse.altitudes.chunks(stride) {
                halves.extend(row.array_windows().map(|&five| cubic(side, five)));
            }
            halves
        });
        let key = |axis: usize, cell: usize| {
            let (index, count) = (
                coarse.corner[axis] + cell as i64 + 2,
                [map.columns(), map.rows()][axis],
            );
            let repeats = map.edges() == Edges::Wrap && self.access.is_none();
            (if repeats {
                index.rem_euclid(i64::from(count) << (level - 1))
            } else {
                index
            }) as u32
        };
        let columns: Vec<_> = (0..width).map(|column| key(0, column)).collect();
        let cell = (fine.cell_size.min_element() as f32).min(WIDEST_ROUGH_CELL);
        let (skipped, size) = (
            (fine.corner & 1_i64).as_usizevec2(),
            fine.size.as_usizevec2(),
        );
        let (mut roughness, mut bits, mut halved) =
            (vec![0.0; width], vec![0; width], vec![[0.0; 2]; width]);
        for row in 0..coarse.size.y as usize - 4 {
            let shifted = |east: usize, south: usize| {
                &coarse.altitudes[(row + 1 + south) * stride + 1 + east..][..width]
            };
            let ([west, here, east], [north, south]) = (
                [0, 1, 2].map(|east| shifted(east, 1)),
                [0, 2].map(|south| shifted(1, south)),
            );
            let salt = hash(key(1, row).wrapping_mul(8) + level as u32);
            let inherited = &coarse.roughness[(row + 2) * stride + 2..][..width];
            for x in 0..width {
                // A cell that is level with a neighbour each way may be the edge of a lake, and stays level.
                let step = |before: f32, after: f32| {
                    least((here[x] - before).abs(), (after - here[x]).abs())
                };
                let unevenness = 10.0 * (step(west[x], east[x]) + step(north[x], south[x]));
                roughness[x] = least(
                    least(cell * inherited[x], unevenness),
                    (here[x] - water).abs() / 2.0,
                );
                bits[x] = hash(salt ^ columns[x]);
            }
            for down in 0..2 {
                let Some(y) = (2 * row + down)
                    .checked_sub(skipped.y)
                    .filter(|&y| y < size.y)
                else {
                    continue;
                };
                for (side, across) in across.iter().enumerate() {
                    let [a, b, c, d, e] =
                        [0, 1, 2, 3, 4].map(|offset| &across[(row + offset) * width..][..width]);
                    let [beside, beyond, diagonal] =
                        [(2 * side, 1), (1, 2 * down), (2 * side, 2 * down)]
                            .map(|(east, south)| shifted(east, south));
                    let [sideways, downward] = [side, down].map(|half| half as f32 * 2.0 - 1.0);
                    for x in 0..width {
                        let random =
                            |byte: u32| (bits[x] >> (8 * byte) & 255) as i32 as f32 / 255.0 - 0.5;
                        let noise =
                            sideways * random(0) + downward * (random(1) + sideways * random(2));
                        let (smooth, floor) = (
                            cubic(down, [a[x], b[x], c[x], d[x], e[x]]),
                            least(least(here[x], beside[x]), least(beyond[x], diagonal[x])),
                        );
                        halved[x][side] = -least(-smooth, -floor) + noise * roughness[x];
                    }
                }
                fine.altitudes[y * size.x..][..size.x]
                    .copy_from_slice(&halved.as_flattened()[skipped.x..][..size.x]);
                for (x, roughness) in fine
                    .roughness
                    .iter_mut()
                    .skip(y * size.x)
                    .take(size.x)
                    .enumerate()
                {
                    *roughness = inherited[(x + skipped.x) / 2];
                }
            }
        }
        fine.is_exact = coarse.is_exact;
    }
}

/// Unlike `f32::min`, it is one vector instruction.
#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
