//! One ray per pixel, intersected with every cell that it crosses, in double precision.

use glam::{DVec2, DVec3, I64Vec2};
use rayon::prelude::*;
use skyridge_terrain::{Edges, Heightmap};

use crate::View;

/// How samples become ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// Each cell is a flat-topped column.
    Cells,
    /// Bilinear between the samples, level in the outer half cell of a clipped map.
    Bilinear,
}

/// The straight distance to what each pixel shows, in rows from the top; infinity for sky.
///
/// A clipped map is a slab whose sides reach down to its lowest sample.
pub fn depths(map: &Heightmap, surface: Surface, view: &View) -> Vec<f32> {
    let ray = |column: f64, row: f64| [view.eye, view.ray(column, row)];
    depths_along(map, surface, view, ray)
}

/// The same for any projection. `ray` gives the start and the unit direction for a point of the picture.
pub fn depths_along(
    map: &Heightmap,
    surface: Surface,
    view: &View,
    ray: impl Fn(f64, f64) -> [DVec3; 2] + Sync,
) -> Vec<f32> {
    let ground = Ground::new(map, surface);
    (0..view.width * view.height)
        .into_par_iter()
        .map(|pixel| {
            let [start, way] = ray(
                (pixel % view.width) as f64 + 0.5,
                (pixel / view.width) as f64 + 0.5,
            );
            ground
                .hit(start, way, view.far)
                .map_or(f32::INFINITY, |depth| {
                    (start + way * depth).distance(view.eye) as f32
                })
        })
        .collect()
}

/// How two depth pictures differ.
#[derive(Clone, Copy, Debug, Default)]
pub struct Difference {
    /// Pixels in the picture.
    pub pixels: usize,
    /// Pixels that show terrain in the exact picture.
    pub terrain: usize,
    /// Pixels whose depth is off by more than the tolerance, or that are sky in one picture only.
    pub off: usize,
}

/// Compares depths with exact ones; `tolerance` is a share of the exact depth.
pub fn compare(depths: &[f32], exact: &[f32], tolerance: f32) -> Difference {
    assert_eq!(depths.len(), exact.len());
    let agrees = |(&depth, &exact): (&f32, &f32)| {
        depth == exact || (exact.is_finite() && (depth - exact).abs() <= tolerance * exact)
    };
    Difference {
        pixels: exact.len(),
        terrain: exact.iter().filter(|depth| depth.is_finite()).count(),
        off: depths
            .iter()
            .zip(exact)
            .filter(|&pair| !agrees(pair))
            .count(),
    }
}

struct Ground<'a> {
    map: &'a Heightmap,
    surface: Surface,
    size: I64Vec2,
    lowest: f64,
    highest: f64,
    /// For each block, the highest sample within a block and a cell of it. Rays above that stride on.
    ceilings: Vec<f64>,
}

/// Cells along a block's side.
const BLOCK: i64 = 8;

impl<'a> Ground<'a> {
    fn new(map: &'a Heightmap, surface: Surface) -> Self {
        let samples = || map.samples().iter().map(|&sample| altitude(map, sample));
        let mut ground = Self {
            map,
            surface,
            ceilings: Vec::new(),
            size: I64Vec2::new(map.width().into(), map.rows().into()),
            lowest: samples().fold(f64::MAX, f64::min),
            highest: samples().fold(f64::MIN, f64::max),
        };
        let blocks = ground.size / BLOCK + 1;
        let ceiling = |block: i64| {
            let corner = I64Vec2::new(block % blocks.x, block / blocks.x) * BLOCK - BLOCK - 2;
            let side = 3 * BLOCK + 4;
            (0..side * side)
                .map(|cell| ground.at(corner + I64Vec2::new(cell % side, cell / side)))
                .fold(f64::MIN, f64::max)
        };
        ground.ceilings = (0..blocks.x * blocks.y).map(ceiling).collect();
        ground
    }

    fn inside(&self, cell: I64Vec2) -> I64Vec2 {
        match self.map.edges() {
            _ if cell.cmpge(I64Vec2::ZERO).all() && cell.cmplt(self.size).all() => cell,
            Edges::Wrap => cell.rem_euclid(self.size),
            Edges::Clip => cell.clamp(I64Vec2::ZERO, self.size - 1),
        }
    }

    fn at(&self, cell: I64Vec2) -> f64 {
        let cell = self.inside(cell);
        altitude(
            self.map,
            self.map.samples()[(cell.y * self.size.x + cell.x) as usize],
        )
    }

    fn hit(&self, eye: DVec3, ray: DVec3, far: f64) -> Option<f64> {
        let cell_size = self.map.cell_size().as_dvec2();
        let (mut origin, direction) = (eye.truncate() / cell_size, ray.truncate() / cell_size);
        let (mut from, mut to) = (0.0_f64, far / ray.truncate().length());
        let mut keep_between = |origin: f64, direction: f64, low: f64, high: f64| {
            let (a, b) = ((low - origin) / direction, (high - origin) / direction);
            (from, to) = (from.max(a.min(b)), to.min(a.max(b)));
        };
        let margin = 1e-9 * (1.0 + self.highest.abs().max(self.lowest.abs()));
        keep_between(eye.z, ray.z, self.lowest - margin, self.highest + margin);
        if self.map.edges() == Edges::Clip {
            keep_between(origin.x, direction.x, 0.0, self.size.x as f64);
            keep_between(origin.y, direction.y, 0.0, self.size.y as f64);
        }
        if self.surface == Surface::Bilinear {
            origin -= 0.5;
        }

        let mut cell = (origin + direction * from).floor().as_i64vec2();
        let forward = DVec2::select(direction.cmpgt(DVec2::ZERO), DVec2::ONE, DVec2::ZERO);
        let stride = BLOCK as f64 / direction.abs().max_element();
        while from < to {
            let block = self.inside(cell) / BLOCK;
            if eye.z + (ray.z * from).min(ray.z * (from + stride))
                > self.ceilings[(block.y * (self.size.x / BLOCK + 1) + block.x) as usize]
            {
                from += stride;
                cell = (origin + direction * from).floor().as_i64vec2();
                continue;
            }
            let local = origin - cell.as_dvec2();
            let exits = DVec2::select(
                direction.cmpeq(DVec2::ZERO),
                DVec2::INFINITY,
                (forward - local) / direction,
            );
            let exit = exits.min_element().min(to).max(from);
            let entry = (local + direction * from).extend(eye.z + ray.z * from);
            match self.hit_in_cell(cell, entry, direction.extend(ray.z)) {
                Some(within) if from + within <= exit => return Some(from + within),
                _ => {}
            }
            let axis = usize::from(exits.y < exits.x);
            cell[axis] += direction[axis].signum() as i64;
            from = exit;
        }
        None
    }

    /// How far after `entry` the ray first meets this cell's surface, were that endless.
    fn hit_in_cell(&self, cell: I64Vec2, entry: DVec3, direction: DVec3) -> Option<f64> {
        let corner = self.at(cell);
        let (east, south, twist) = match self.surface {
            Surface::Cells => (0.0, 0.0, 0.0),
            Surface::Bilinear => {
                let east = self.at(cell + I64Vec2::X) - corner;
                let south = self.at(cell + I64Vec2::Y) - corner;
                (east, south, self.at(cell + 1) - corner - east - south)
            }
        };
        // The ground's height above the ray is a*t² + b*t + c.
        let a = twist * direction.x * direction.y;
        let b = (east + twist * entry.y) * direction.x + (south + twist * entry.x) * direction.y
            - direction.z;
        let c = corner + east * entry.x + south * entry.y + twist * entry.x * entry.y - entry.z;
        if c >= 0.0 {
            return Some(0.0);
        }
        // The smaller positive root, in the form that also holds for a = 0.
        let divisor = b + (b * b - 4.0 * a * c).sqrt();
        (divisor > 0.0).then(|| -2.0 * c / divisor)
    }
}

fn altitude(map: &Heightmap, sample: u16) -> f64 {
    f64::from(map.offset()) + f64::from(map.scale()) * f64::from(sample)
}
