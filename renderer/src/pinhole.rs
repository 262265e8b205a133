//! How the rays of a perspective camera meet the picture.

use glam::{DVec2, DVec3, Mat3, UVec2, Vec2, Vec3};

use crate::Camera;

/// The box round a convex body as it is projected. What lies behind the eye is cut off just before it.
pub(crate) fn box_ahead(
    corners: &[Vec3],
    to_camera: Mat3,
    project: impl Fn(Vec3) -> Vec2,
) -> [Vec2; 2] {
    let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
    let places = corners.iter().map(|&corner| to_camera * corner);
    let mut include = |place: Vec3| {
        let point = project(place);
        (low, high) = (low.min(point), high.max(point));
    };
    for place in places.clone() {
        if place.z > 0.0 {
            include(place);
            continue;
        }
        let near = place.abs().max_element() * 1e-4;
        for other in places.clone().filter(|other| other.z > near) {
            let share = (near - place.z) / (other.z - place.z);
            include(place.lerp(other, share).with_z(near));
        }
    }
    [low, high]
}

/// A camera's axes over one picture.
///
/// Depth is distance along the forward axis. Its rays are one unit deep, so the point that a pixel shows
/// is `eye + ray / inverse_depth`. The march gives inverse depth because it is linear across the picture
/// of a plane, and 0 for sky.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pinhole {
    pub forward: DVec3,
    pub right: DVec3,
    /// Shorter than 1 where the march has several rows for a pixel.
    pub down: DVec3,
    /// The focal length, in pixels.
    pub focal: f64,
    /// Where the forward axis meets the picture.
    pub centre: DVec2,
    pub width: usize,
    pub height: usize,
}

impl Pinhole {
    pub fn new(camera: &Camera, size: UVec2) -> Self {
        let [forward, right, down] = camera.axes();
        Self {
            forward,
            right,
            down,
            focal: f64::from(size.x) / 2.0 / (f64::from(camera.fov) / 2.0).to_radians().tan(),
            centre: size.as_dvec2() / 2.0,
            width: size.x as usize,
            height: size.y as usize,
        }
    }

    /// The same, turned clockwise by so many radians.
    pub fn turned(self, angle: f64) -> Self {
        let [forward, right, down] =
            [self.forward, self.right, self.down].map(|axis| axis.rotate_z(angle));
        Self {
            forward,
            right,
            down,
            ..self
        }
    }

    /// How far the picture reaches to either side of the forward axis, in pixels.
    pub fn reach(&self) -> DVec2 {
        self.centre
            .max(DVec2::new(self.width as f64, self.height as f64) - self.centre)
    }

    pub fn ray(&self, point: DVec2) -> DVec3 {
        let aside = (point - self.centre) / self.focal;
        self.forward + self.right * aside.x + self.down * aside.y
    }

    /// From the world to right, down and ahead.
    pub fn world_to_camera(&self) -> Mat3 {
        Mat3::from_cols(
            self.right.as_vec3(),
            self.down.as_vec3(),
            self.forward.as_vec3(),
        )
        .transpose()
    }

    /// The corners of the box in the picture that holds a convex body, from the offsets of its own; if it shows at all.
    pub fn bounds(&self, corners: &[Vec3]) -> Option<[Vec2; 2]> {
        let [low, high] = box_ahead(corners, self.world_to_camera(), |place| {
            place.truncate() * (self.focal as f32 / place.z) + self.centre.as_vec2()
        });
        let (low, high) = (
            low.max(Vec2::ZERO),
            high.min(Vec2::new(self.width as f32, self.height as f32)),
        );
        low.cmple(high).all().then_some([low, high])
    }

    /// Where an offset from the eye falls in the picture, if it is ahead.
    pub fn project(&self, offset: DVec3) -> Option<DVec2> {
        let ahead = offset.dot(self.forward);
        let aside = DVec2::new(offset.dot(self.right), offset.dot(self.down));
        (ahead > 0.0).then(|| self.centre + aside * (self.focal / ahead))
    }
}
