//! What a flight needs to know of the land under it.

use glam::{DVec3, Vec2, vec2};
use skyridge_renderer::Scene;
use skyridge_terrain::{Edges, Heightmap};

/// Over a source, in metres: the speed near the ground, what is added for each metre above it, and the width of
/// the overhead map.
const LOWEST_CRUISE: f32 = 90.0;
const CRUISE_PER_HEIGHT: f32 = 0.4;
const MAP_WIDTH: f32 = 80e3;
/// Stands for a source's ground until that has been loaded. No dry land is lower.
const UNKNOWN_GROUND: f32 = -450.0;

/// What is flown over.
#[derive(Clone, Copy)]
pub struct Land<'a> {
    /// Of a source it tells only the size of a cell.
    pub map: &'a Heightmap,
    pub water: Option<f32>,
    /// The scene, if its land comes from a source.
    pub source: Option<&'a Scene>,
}

impl<'a> Land<'a> {
    pub fn of(scene: &'a Scene) -> Self {
        Self {
            map: scene.heightmap(),
            water: scene.water().filter(|_| !scene.has_sea()),
            source: scene.plane().map(|_| scene),
        }
    }

    fn cell(self) -> f32 {
        self.map.cell_size().element_sum() / 2.0
    }

    fn ground(self, eye: DVec3) -> Option<f32> {
        match self.source {
            Some(scene) => scene.ground_under(eye, false).ok()?,
            None => self.map.altitude_at(eye.truncate().as_vec2()),
        }
    }

    /// The altitude of the ground or the water. A clipped map's edge carries on, so that it is no wall to fly into.
    fn surface(self, mut eye: DVec3) -> f32 {
        if self.map.edges() == Edges::Clip {
            let inset = self.map.cell_size() / 4.0;
            eye = eye
                .truncate()
                .as_vec2()
                .clamp(inset, self.map.extent() - inset)
                .as_dvec2()
                .extend(eye.z);
        }
        let ground = self
            .ground(eye)
            .unwrap_or(self.source.map_or(self.map.offset(), |_| UNKNOWN_GROUND));
        self.water.map_or(ground, |water| ground.max(water))
    }

    /// World units a second: faster from higher up, where the land seems to pass more slowly.
    pub fn cruise(self, eye: DVec3) -> f32 {
        let (extent, height) = (
            self.map.extent().max_element(),
            eye.z as f32 - self.surface(eye),
        );
        match self.source {
            Some(_) => LOWEST_CRUISE + height.clamp(0.0, 1e6) * CRUISE_PER_HEIGHT,
            None => (extent / 30.0).min(self.cell() * 25.0) + height.clamp(0.0, extent) * 0.35,
        }
    }

    /// World units in a metre of the ground, which grow far from a planet's origin.
    pub fn scale(self, eye: DVec3) -> f64 {
        self.source
            .and_then(Scene::plane)
            .map_or(1.0, |plane| plane.scale_at(eye.truncate()))
    }

    /// Whether a point is in the ground.
    pub fn buries(self, eye: DVec3) -> bool {
        self.ground(eye)
            .is_some_and(|ground| eye.z <= ground.into())
    }

    /// The overhead map's offset, once it has been scrolled by so many of its widths.
    pub fn scrolled(self, offset: Vec2, widths: Vec2) -> Vec2 {
        let extent = self.map.extent();
        let offset = offset + widths * self.source.map_or(extent.max_element(), |_| MAP_WIDTH);
        match self.map.edges() {
            _ if self.source.is_some() => offset,
            Edges::Wrap => offset.rem_euclid(extent),
            Edges::Clip => offset.clamp(-extent / 2.0, extent / 2.0),
        }
    }

    /// The lowest that the eye may be: over both the smooth surface and the classic style's flat cell.
    pub fn floor(self, eye: DVec3) -> f32 {
        let (place, size) = (eye.truncate(), self.map.cell_size());
        let top = match self.source {
            Some(_) => self.surface(
                (((place / size.as_dvec2()).floor() + 0.5) * size.as_dvec2()).extend(eye.z),
            ),
            None => {
                let cell = (place.as_vec2() / size).floor().as_i64vec2();
                self.map.altitude_of(self.map.sample(cell.x, cell.y))
            }
        };
        let ground = self.surface(eye).max(top);
        ground + (self.cell() * 0.25).max(ground.abs() * 1e-6)
    }

    /// The altitude below which the eye is eased upward, early enough that it seldom meets the floor.
    pub fn clearance(self, eye: DVec3, velocity: Vec2) -> f32 {
        let cell = self.map.cell_size();
        let around = [cell, -cell, vec2(cell.x, -cell.y), vec2(-cell.x, cell.y)];
        let ahead = [Vec2::ZERO, velocity * 0.1, velocity * 0.2];
        let surfaces = (around.into_iter().chain(ahead))
            .map(|aside| self.surface(eye + aside.as_dvec2().extend(0.0)));
        surfaces.fold(f32::MIN, f32::max) + self.cell() * 1.5
    }
}
