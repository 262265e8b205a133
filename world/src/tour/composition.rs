//! What a view would show, estimated from the coarse map without drawing it.

use glam::{Vec2, Vec3};

use super::coarse_map::CoarseMap;

const COLUMNS: u32 = 11;
const STEPS: u32 = 48;
/// Tangents of half the field of view, across and up a 16:9 picture.
const HALF_WIDTH: f32 = 0.84;
const HALF_HEIGHT: f32 = 0.47;
/// Ground that is steeper than this is more likely the rim of the data than a mountain.
const WALL: f32 = 1.5;

/// What a picture shows. Unless they say otherwise, the numbers are shares of its area.
#[derive(Default)]
pub(super) struct Composition {
    /// Ground so near that single cells show.
    pub blurred: f32,
    /// Nothing, under the land's near edge or between its far edge and the horizon.
    pub void: f32,
    pub water: f32,
    /// The upper half of the land's rise.
    pub peaks: f32,
    /// Slopes that face the eye, less sheer walls.
    pub slopes: f32,
    /// The share of the land ahead that is not hidden.
    pub depth: f32,
    /// The standard deviation of the altitudes shown, as a share of the land's rise.
    pub variety: f32,
    /// The area of the land, and its sums of altitudes and of their squares.
    moments: Vec3,
}

impl Composition {
    /// Of a picture whose middle lies in a direction over the ground, at a slope.
    pub fn new(land: &CoarseMap, eye: Vec3, forward: Vec2, slope: f32) -> Self {
        let mut composition = Self::default();
        for column in 0..COLUMNS {
            let across = ((column as f32 + 0.5) / COLUMNS as f32 * 2.0 - 1.0) * HALF_WIDTH;
            composition.march(land, eye, forward + forward.perp() * across, slope);
        }
        let means = composition.moments / composition.moments.x.max(1e-6);
        composition.variety = (means.z - means.y * means.y).max(0.0).sqrt();
        composition
    }

    fn march(&mut self, land: &CoarseMap, eye: Vec3, ray: Vec2, middle: f32) {
        const AREA: f32 = 1.0 / (COLUMNS as f32 * 2.0 * HALF_HEIGHT);
        let farthest =
            land.extent.length().min(land.reach * 2.0) * if land.wraps { 0.5 } else { 1.0 };
        let sharp_from = (land.cell * 90.0).min(land.extent.min_element() * 0.7);
        let (mut drawn, mut last) = (middle - HALF_HEIGHT, None::<(f32, f32)>);
        for step in 1..=STEPS {
            let ahead = farthest * (step as f32 / STEPS as f32).powi(2);
            let Some(level) = land.level(eye.truncate() + ray * ahead) else {
                continue;
            };
            let top = ((level - eye.z) / ahead).clamp(drawn, drawn.max(middle + HALF_HEIGHT));
            let area = (top - drawn) * AREA;
            drawn = top;
            let Some((last_ahead, last_level)) = last.replace((ahead, level)) else {
                self.void += 2.0 * area;
                continue;
            };
            let share = (level - land.low) / land.rise;
            let slope = (level - last_level) / (ahead - last_ahead);
            self.blurred += area * (1.0 - ahead / sharp_from).max(0.0);
            self.water += area * f32::from(land.water == Some(level));
            self.peaks += area * (share * 2.0 - 0.8).clamp(0.0, 1.0);
            self.slopes += area
                * if slope > WALL {
                    -1.0
                } else {
                    slope.clamp(0.0, 0.6)
                };
            self.depth += f32::from(area > 0.0 && share > 0.0) / (COLUMNS * STEPS) as f32;
            self.moments += area * Vec3::new(1.0, share, share * share);
        }
        self.void += (-drawn).max(0.0) * AREA * 0.5;
    }
}
