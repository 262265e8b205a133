//! Random numbers, noise that repeats, and a canvas to dab paint on.

use glam::{IVec2, Vec2, Vec3, Vec4, ivec2};
use skyridge_terrain::noise::{Noise, Rng, hash};

/// A number from 0 to 1 that depends only on its arguments.
fn chance(seed: u32, cell: IVec2) -> f32 {
    (hash(hash(hash(seed) ^ cell.x as u32) ^ cell.y as u32) >> 8) as f32 / (1 << 24) as f32
}

pub fn in_disc(rng: &mut Rng) -> Vec2 {
    Vec2::from_angle(rng.between(0.0, std::f32::consts::TAU)) * rng.between(0.0, 1.0).sqrt()
}

/// Noise from about -1 to 1 that repeats with `place` from 0 to 1, starting with so many cells.
pub fn noise(seed: u32, place: Vec2, cells: IVec2, octaves: u32, gain: f32) -> f32 {
    Noise::new(seed, cells.as_uvec2(), octaves, gain).at(place) * 1.6
}

/// The nearest of some scattered points, in cells.
pub struct Nearest {
    pub offset: Vec2,
    /// How much farther the second nearest is.
    pub margin: f32,
    /// From 0 to 1, the same all over the point's patch.
    pub variation: f32,
}

pub fn nearest(seed: u32, place: Vec2, cells: IVec2) -> Nearest {
    let place = place * cells.as_vec2();
    let mut points: Vec<_> = (0..9)
        .map(|index| {
            let cell = place.floor().as_ivec2() + ivec2(index % 3 - 1, index / 3 - 1);
            let [x, y, variation] =
                [0, 1, 2].map(|draw| chance(seed * 16 + draw, cell.rem_euclid(cells)));
            (place - cell.as_vec2() - Vec2::new(x, y), variation)
        })
        .collect();
    points.sort_by(|a, b| a.0.length().total_cmp(&b.0.length()));
    Nearest {
        offset: points[0].0,
        margin: points[1].0.length() - points[0].0.length(),
        variation: points[0].1,
    }
}

pub fn step(value: f32, from: f32, to: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// A clear picture that is painted at several times its size, for smooth edges.
pub struct Canvas {
    pub size: IVec2,
    points: Vec<Vec4>,
}

impl Canvas {
    const FINE: i32 = 4;

    pub fn new(width: i32, height: i32) -> Self {
        Self {
            size: ivec2(width, height),
            points: vec![Vec4::ZERO; (width * height * Self::FINE.pow(2)) as usize],
        }
    }

    /// Paints the points between two corners for which `color` gives one.
    pub fn fill(&mut self, from: Vec2, to: Vec2, color: impl Fn(Vec2) -> Option<Vec3>) {
        let size = self.size * Self::FINE;
        let [from, to] = [from, to + 1.0].map(|corner| {
            (corner * Self::FINE as f32)
                .as_ivec2()
                .clamp(IVec2::ZERO, size)
        });
        for (x, y) in (from.y..to.y).flat_map(|y| (from.x..to.x).map(move |x| (x, y))) {
            if let Some(color) = color((ivec2(x, y).as_vec2() + 0.5) / Self::FINE as f32) {
                self.points[(y * size.x + x) as usize] = color.extend(1.0);
            }
        }
    }

    /// A line that tapers from one radius to another.
    pub fn stroke(&mut self, from: Vec2, to: Vec2, radii: [f32; 2], color: Vec3) {
        let reach = radii[0].max(radii[1]);
        self.fill(from.min(to) - reach, from.max(to) + reach, |point| {
            let along = ((point - from).dot(to - from) / from.distance_squared(to).max(1e-6))
                .clamp(0.0, 1.0);
            (point.distance(from.lerp(to, along)) <= radii[0] + (radii[1] - radii[0]) * along)
                .then_some(color)
        });
    }

    pub fn pixels(&self) -> Vec<[u8; 4]> {
        let pixel = |index: i32| {
            let corner = ivec2(index % self.size.x, index / self.size.x) * Self::FINE;
            let points = (0..Self::FINE.pow(2))
                .map(|point| corner + ivec2(point % Self::FINE, point / Self::FINE));
            let sum: Vec4 = points
                .map(|point| self.points[(point.y * self.size.x * Self::FINE + point.x) as usize])
                .sum();
            (sum.truncate() / sum.w.max(1.0))
                .extend(sum.w * 255.0 / Self::FINE.pow(2) as f32)
                .to_array()
                .map(|channel| channel as u8)
        };
        (0..self.size.element_product()).map(pixel).collect()
    }
}
