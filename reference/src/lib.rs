//! What Skyridge is measured against. It shares no code with the renderer.

pub mod exact;
pub mod odroid_go;
pub mod textbook;
pub mod triangles;

use glam::DVec3;

/// A pinhole camera. Angles are in degrees.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// East, south and altitude.
    pub eye: DVec3,
    /// Clockwise from north.
    pub heading: f64,
    /// Positive upward.
    pub pitch: f64,
    /// Positive with the right wing down.
    pub roll: f64,
    /// Horizontal field of view.
    pub fov: f64,
    /// How far the eye sees, measured horizontally.
    pub far: f64,
    /// Pixels across.
    pub width: usize,
    /// Pixels down.
    pub height: usize,
}

impl View {
    /// The unit ray through a point of the picture; pixel centres are at halves.
    pub fn ray(&self, column: f64, row: f64) -> DVec3 {
        let focal = self.width as f64 / 2.0 / (self.fov.to_radians() / 2.0).tan();
        let right = column - self.width as f64 / 2.0;
        let up = self.height as f64 / 2.0 - row;
        let (sin, cos) = self.roll.to_radians().sin_cos();
        let (right, up) = (right * cos + up * sin, up * cos - right * sin);
        let (sin, cos) = self.pitch.to_radians().sin_cos();
        let (ahead, up) = (focal * cos - up * sin, focal * sin + up * cos);
        let (sin, cos) = self.heading.to_radians().sin_cos();
        DVec3::new(ahead * sin + right * cos, right * sin - ahead * cos, up).normalize()
    }
}
