//! The eye, and the ways in which its rays may meet the picture.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, UVec2, Vec2, Vec3};

use crate::Error;

/// How the points of a picture stand for rays.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// A pinhole's.
    #[default]
    Perspective,
    /// Columns are headings and rows are pitches, each a pixel's share of the field of view, which may be up to 360.
    /// So a picture twice as wide as high holds the whole sphere. It has no roll, and is black beyond the poles.
    Panorama,
    /// Parallel rays from a plane through the eye, with so many world units across the picture. The land is flat
    /// and has no air, plants or crags.
    Orthographic(f32),
}

/// A camera with square pixels. Angles are in degrees, and apply in the order of the fields.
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
    /// The horizontal field of view, from 0.1 to 179, or in a panorama to 360.
    pub fov: f32,
    /// How far the eye sees, measured horizontally. The land fades out over the last third.
    pub far: f32,
    /// A pinhole's by default.
    pub projection: Projection,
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
            projection: Projection::Perspective,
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

    /// The same camera, with another projection.
    #[must_use]
    pub fn with_projection(self, projection: Projection) -> Self {
        Self { projection, ..self }
    }

    /// Forward, right and down.
    pub(crate) fn axes(&self) -> [DVec3; 3] {
        let sin_cos = |degrees: f32| (f64::from(degrees) % 360.0).to_radians().sin_cos();
        let (sin, cos) = sin_cos(self.heading);
        let (ahead, right) = (DVec3::new(sin, -cos, 0.0), DVec3::new(cos, sin, 0.0));
        let (sin, cos) = sin_cos(self.pitch);
        let (forward, down) = (ahead * cos + DVec3::Z * sin, ahead * sin - DVec3::Z * cos);
        let (sin, cos) = sin_cos(self.roll);
        [forward, right * cos + down * sin, down * cos - right * sin]
    }

    /// The unit direction through a point of a picture of this size. Pixel centres are at halves.
    pub fn ray(&self, point: Vec2, size: UVec2) -> Vec3 {
        Lens::new(self, size).ray(point.as_dvec2())[1].as_vec3()
    }

    /// Where that ray starts: at the eye, unless the projection is orthographic.
    pub fn ray_origin(&self, point: Vec2, size: UVec2) -> DVec3 {
        self.exact_position() + Lens::new(self, size).ray(point.as_dvec2())[0]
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
        Lens::new(self, size)
            .project(offset)
            .map(|point| point.as_vec2())
            .filter(|point| point.is_finite())
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let angles = Vec3::new(self.heading, self.pitch, self.roll);
        let widest = if self.projection == Projection::Perspective {
            179.0
        } else {
            360.0
        };
        if !self.position.is_finite() || !angles.is_finite() {
            Err(Error(
                "the camera's position and angles must be finite".into(),
            ))
        } else if let Projection::Orthographic(span) = self.projection
            && !(span > 0.0 && span <= 1e12)
        {
            Err(Error(format!(
                "the span is {span}; it must be above 0, and at most 1e12"
            )))
        } else if !(0.1..=widest).contains(&self.fov) {
            Err(Error(format!(
                "the field of view is {}; it must be from 0.1 to {widest} degrees",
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

/// A camera over one picture, in any projection.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lens {
    pub projection: Projection,
    pub axes: [DVec3; 3],
    /// In radians.
    pub heading: f64,
    pub pitch: f64,
    pub centre: DVec2,
    /// A pixel's width: one unit ahead, in radians, or in world units.
    pub pixel: f64,
}

/// The unit direction of a heading and a pitch in radians.
pub(crate) fn direction(heading: f64, pitch: f64) -> DVec3 {
    let ((east, north), (up, level)) = (heading.sin_cos(), pitch.sin_cos());
    DVec3::new(east * level, -north * level, up)
}

impl Lens {
    pub fn new(camera: &Camera, size: UVec2) -> Self {
        let fov = f64::from(camera.fov).to_radians();
        let width = match camera.projection {
            Projection::Perspective => 2.0 * (fov / 2.0).tan(),
            Projection::Panorama => fov,
            Projection::Orthographic(span) => span.into(),
        };
        let [heading, pitch] =
            [camera.heading, camera.pitch].map(|angle| (f64::from(angle) % 360.0).to_radians());
        Self {
            projection: camera.projection,
            axes: camera.axes(),
            heading,
            pitch,
            centre: size.as_dvec2() / 2.0,
            pixel: width / f64::from(size.x),
        }
    }

    /// From the eye to its start, and its unit direction.
    pub fn ray(&self, point: DVec2) -> [DVec3; 2] {
        let ([forward, right, down], aside) = (self.axes, (point - self.centre) * self.pixel);
        match self.projection {
            Projection::Perspective => [
                DVec3::ZERO,
                (forward + right * aside.x + down * aside.y).normalize(),
            ],
            Projection::Panorama => [
                DVec3::ZERO,
                direction(self.heading + aside.x, self.pitch - aside.y),
            ],
            Projection::Orthographic(_) => [right * aside.x + down * aside.y, forward],
        }
    }

    /// Where an offset from the eye falls in the picture, if it is ahead.
    pub fn project(&self, offset: DVec3) -> Option<DVec2> {
        let [ahead, right, down] = self.axes.map(|axis| axis.dot(offset));
        let aside = match self.projection {
            Projection::Perspective => (ahead > 0.0).then(|| DVec2::new(right, down) / ahead)?,
            Projection::Orthographic(_) => (ahead >= 0.0).then_some(DVec2::new(right, down))?,
            Projection::Panorama => {
                let turn = (offset.x.atan2(-offset.y) - self.heading + PI).rem_euclid(TAU) - PI;
                DVec2::new(
                    turn,
                    self.pitch - offset.z.atan2(offset.truncate().length()),
                )
            }
        };
        Some(self.centre + aside / self.pixel)
    }

    /// The width of a pixel at this distance, in world units.
    pub fn footprint(&self, distance: f64) -> f64 {
        if matches!(self.projection, Projection::Orthographic(_)) {
            self.pixel
        } else {
            self.pixel * distance
        }
    }
}
