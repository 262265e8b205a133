//! A coarse copy of the land, for choosing routes and viewpoints at a cost that no map's size changes.

use glam::{IVec2, Vec2, Vec3};
use skyridge_terrain::{Edges, Heightmap};

const SIDE: i32 = 128;

pub(crate) struct CoarseMap {
    /// Of the ground, or of the water over it.
    levels: Vec<f32>,
    pub extent: Vec2,
    /// The mean side of the map's own cells.
    pub cell: f32,
    pub wraps: bool,
    pub water: Option<f32>,
    pub low: f32,
    /// From the lowest level to the highest, and never 0.
    pub rise: f32,
    /// How far off this land's mountains still look like mountains.
    pub reach: f32,
}

impl CoarseMap {
    pub fn new(map: &Heightmap, water: Option<f32>) -> Self {
        let extent = map.extent();
        let level = |index| {
            let ground = map.altitude_at(Self::centre(index) * extent);
            ground.unwrap_or(0.0).max(water.unwrap_or(f32::MIN))
        };
        let levels: Vec<f32> = (0..SIDE * SIDE).map(level).collect();
        let low = levels.iter().copied().fold(f32::MAX, f32::min);
        let high = levels.iter().copied().fold(f32::MIN, f32::max);
        let span = extent.element_product().sqrt();
        let rise = (high - low).max(span / 200.0);
        Self {
            levels,
            extent,
            cell: map.cell_size().element_sum() / 2.0,
            water,
            wraps: map.edges() == Edges::Wrap,
            low,
            rise,
            reach: (rise * 10.0).clamp(span / 4.0, span),
        }
    }

    fn centre(index: i32) -> Vec2 {
        (IVec2::new(index % SIDE, index / SIDE).as_vec2() + 0.5) / SIDE as f32
    }

    /// The altitude of the ground or the water; `None` beyond a clipped map.
    pub fn level(&self, place: Vec2) -> Option<f32> {
        // Rounded down without `floor`, which is a call unless a build asks for SSE 4.
        let place = place / self.extent * SIDE as f32;
        let whole = place.as_ivec2();
        let cell = whole.wrapping_sub(place.cmplt(whole.as_vec2()).into());
        let inside = cell & (SIDE - 1);
        (self.wraps || inside == cell).then(|| self.levels[(inside.y * SIDE + inside.x) as usize])
    }

    /// The same, from 0 at the lowest level to 1 at the highest.
    pub fn share(&self, place: Vec2) -> Option<f32> {
        Some((self.level(place)? - self.low) / self.rise)
    }

    /// The highest place, or on a level top the one nearest the middle. The rim counts for less,
    /// since a mountain there is cut in half.
    pub fn summit(&self) -> Vec3 {
        let score = |index: i32| {
            let outward = (Self::centre(index) * 2.0 - 1.0).abs().max_element();
            (self.levels[index as usize] - self.low) / self.rise
                - 0.25 * outward.powi(8)
                - 0.01 * outward
        };
        let best = (0..SIDE * SIDE).max_by(|&a, &b| score(a).total_cmp(&score(b)));
        let best = best.unwrap_or(0);
        (Self::centre(best) * self.extent).extend(self.levels[best as usize])
    }

    /// The tangent of the skyline's angle above the horizontal.
    pub fn skyline(&self, eye: Vec2, altitude: f32, toward: Vec2) -> f32 {
        let slope = |step: i32| {
            let distance = self.reach * (step * step + 8) as f32 / 400.0;
            Some((self.level(eye + toward * distance)? - altitude) / distance)
        };
        (1..=28).filter_map(slope).fold(-1.0, f32::max)
    }
}
