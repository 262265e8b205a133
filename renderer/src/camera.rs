//! The eye, and how its rays meet the picture.

use glam::{DVec2, DVec3, UVec2, Vec2, Vec3};

use crate::Error;

/// A pinhole camera with square pixels. Angles are in degrees, and apply in the order of the fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// East, south and altitude, in world units.
    pub position: Vec3,
    /// Clockwise from north.
    pub heading: f32,
    /// Positive upward.
    pub pitch: f32,
    /// Positive with the right wing down.
    pub roll: f32,
    /// The horizontal field of view, from 0.1 to 179.
    pub fov: f32,
    /// How far the eye sees, measured horizontally. The land fades out over the last third.
    pub far: f32,
    /// What rounding took from the position, east and south.
    remainder: Vec2,
}

impl Camera {
    /// A level camera that looks north, 90 degrees wide and 2,000 units far.
    pub fn new(position: Vec3) -> Self {
        Self {
            position,
            heading: 0.0,
            pitch: 0.0,
            roll: 0.0,
            fov: 90.0,
            far: 2000.0,
            remainder: Vec2::ZERO,
        }
    }

    /// The same camera at a position that may need more than single precision, as one 100 km from the origin does.
    #[must_use]
    pub fn with_exact_position(self, exact: DVec3) -> Self {
        let position = exact.as_vec3();
        let remainder = (exact - position.as_dvec3()).truncate().as_vec2();
        Self {
            position,
            remainder: if remainder.is_finite() {
                remainder
            } else {
                Vec2::ZERO
            },
            ..self
        }
    }

    /// The position, with what [`with_exact_position`](Self::with_exact_position) adds to it.
    pub fn exact_position(&self) -> DVec3 {
        self.position.as_dvec3() + self.remainder.as_dvec2().extend(0.0)
    }

    /// The same camera, turned.
    #[must_use]
    pub fn with_look(self, heading: f32, pitch: f32, roll: f32) -> Self {
        Self {
            heading,
            pitch,
            roll,
            ..self
        }
    }

    /// The same camera, turned so that a world position is in the middle of the picture. It keeps its roll,
    /// and also its heading for a position straight above or below.
    ///
    /// ```
    /// # use {glam::*, skyridge_renderer::Camera};
    /// let camera = Camera::new(vec3(0.0, 0.0, 10.0)).looking_at(vec3(10.0, 0.0, 0.0));
    /// assert_eq!((camera.heading, camera.pitch), (90.0, -45.0));
    /// ```
    #[must_use]
    pub fn looking_at(mut self, target: Vec3) -> Self {
        let offset = target.as_dvec3() - self.position.as_dvec3();
        if let Some(DVec3 { x, y, z }) = offset.try_normalize() {
            self.pitch = z.atan2(x.hypot(y)).to_degrees() as f32;
            if x != 0.0 || y != 0.0 {
                self.heading = x.atan2(-y).to_degrees().rem_euclid(360.0) as f32;
            }
        }
        self
    }

    /// The same camera, with another field of view.
    #[must_use]
    pub fn with_fov(self, fov: f32) -> Self {
        Self { fov, ..self }
    }

    /// The same camera, with another far distance.
    #[must_use]
    pub fn with_far(self, far: f32) -> Self {
        Self { far, ..self }
    }

    /// The unit direction through a point of a picture of this size. Pixel centres are at halves.
    pub fn ray(&self, point: Vec2, size: UVec2) -> Vec3 {
        Projection::new(self, size)
            .ray(point.as_dvec2())
            .normalize()
            .as_vec3()
    }

    /// Where a world position falls in a picture of this size, which may be outside it;
    /// `None` behind the camera.
    ///
    /// ```
    /// # use {glam::*, skyridge_renderer::Camera};
    /// let camera = Camera::new(Vec3::ZERO).with_look(90.0, 0.0, 0.0);
    /// let point = camera.project(vec3(10.0, 5.0, 0.0), uvec2(200, 100)).unwrap();
    /// assert!(point.distance(vec2(150.0, 50.0)) < 0.001);
    /// ```
    pub fn project(&self, position: Vec3, size: UVec2) -> Option<Vec2> {
        let offset = position.as_dvec3() - self.position.as_dvec3();
        Projection::new(self, size)
            .project(offset)
            .map(|point| point.as_vec2())
            .filter(|point| point.is_finite())
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let angles = Vec3::new(self.heading, self.pitch, self.roll);
        if !self.position.is_finite() || !angles.is_finite() {
            Err(Error(
                "the camera's position and angles must be finite".into(),
            ))
        } else if !(0.1..=179.0).contains(&self.fov) {
            Err(Error(format!(
                "the field of view is {}; it must be from 0.1 to 179 degrees",
                self.fov
            )))
        } else if !(self.far > 0.0 && self.far.is_finite()) {
            Err(Error(format!(
                "the far distance is {}; it must be positive and finite",
                self.far
            )))
        } else {
            Ok(())
        }
    }
}

/// A camera's axes over one picture.
///
/// Depth is distance along the forward axis. Its rays are one unit deep, so the point that a pixel shows
/// is `eye + ray / inverse_depth`. The march gives inverse depth because it is linear across the picture
/// of a plane, and 0 for sky.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Projection {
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

impl Projection {
    pub fn new(camera: &Camera, size: UVec2) -> Self {
        let sin_cos = |degrees: f32| (f64::from(degrees) % 360.0).to_radians().sin_cos();
        let (sin, cos) = sin_cos(camera.heading);
        let (ahead, right) = (DVec3::new(sin, -cos, 0.0), DVec3::new(cos, sin, 0.0));
        let (sin, cos) = sin_cos(camera.pitch);
        let (forward, down) = (ahead * cos + DVec3::Z * sin, ahead * sin - DVec3::Z * cos);
        let (sin, cos) = sin_cos(camera.roll);
        Self {
            forward,
            right: right * cos + down * sin,
            down: down * cos - right * sin,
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

    pub fn ray(&self, point: DVec2) -> DVec3 {
        let aside = (point - self.centre) / self.focal;
        self.forward + self.right * aside.x + self.down * aside.y
    }

    /// The corners of the box in the picture that holds a convex body, from the offsets of its own; if it shows at all.
    pub fn bounds(&self, corners: &[Vec3]) -> Option<[Vec2; 2]> {
        let to_camera = glam::Mat3::from_cols(
            self.right.as_vec3(),
            self.down.as_vec3(),
            self.forward.as_vec3(),
        )
        .transpose();
        let (mut low, mut high, places) = (
            Vec2::MAX,
            Vec2::MIN,
            corners.iter().map(|&corner| to_camera * corner),
        );
        let mut include = |place: Vec3| {
            let point = place.truncate() * (self.focal as f32 / place.z) + self.centre.as_vec2();
            (low, high) = (low.min(point), high.max(point));
        };
        for place in places.clone() {
            let near = place.abs().max_element() * 1e-4;
            if place.z > 0.0 {
                include(place);
                continue;
            }
            // What lies behind the eye is cut off just before it.
            for other in places.clone().filter(|other| other.z > near) {
                include(
                    place
                        .lerp(other, (near - place.z) / (other.z - place.z))
                        .with_z(near),
                );
            }
        }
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
