//! The plane on which a round planet is drawn.

use glam::{DVec2, DVec3};

use crate::planet::{Planet, longitude_near};

/// Metres east and south of an origin.
///
/// On a planet it is the oblique stereographic projection, by way of Gauss's conformal sphere. Angles are true
/// everywhere, and lengths within 0.05% up to 280 km from the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapPlane {
    planet: Option<Planet>,
    /// Longitude and latitude; or without a planet, metres from the origin of [`MapPlane::FLAT`].
    origin: DVec2,
}

/// Gauss's sphere, which fits an ellipsoid best round one latitude.
struct Sphere {
    radius: f64,
    /// Its longitudes and isometric latitudes change so many times as fast as the ellipsoid's.
    rate: f64,
    shift: f64,
    /// Up and north at the origin, which lies on its prime meridian.
    up: DVec3,
    north: DVec3,
}

impl Sphere {
    fn new(planet: Planet, latitude: f64) -> Self {
        let ((sin, cos), square) = (
            latitude.to_radians().sin_cos(),
            planet.eccentricity().powi(2),
        );
        let rate = (1.0 + square * cos.powi(4) / (1.0 - square)).sqrt();
        let (sine, cosine) = (sin / rate, (1.0 - (sin / rate).powi(2)).sqrt());
        Self {
            radius: planet.radius_at(latitude),
            rate,
            shift: sine.atanh() - rate * planet.isometric(sin),
            up: DVec3::new(cosine, 0.0, sine),
            north: DVec3::new(-sine, 0.0, cosine),
        }
    }
}

impl MapPlane {
    /// A plane without a planet.
    pub const FLAT: Self = Self {
        planet: None,
        origin: DVec2::ZERO,
    };

    /// The plane that touches a planet at a latitude and longitude.
    pub fn touching(planet: Planet, latitude: f64, longitude: f64) -> Self {
        let origin = DVec2::new(
            longitude_near(longitude, 0.0),
            latitude.clamp(-89.99, 89.99),
        );
        Self {
            planet: Some(planet),
            origin,
        }
    }

    /// What it touches.
    pub fn planet(self) -> Option<Planet> {
        self.planet
    }

    /// The plane whose origin is at a position on this one.
    #[must_use]
    pub fn moved_to(self, position: DVec2) -> Self {
        match self.planet.zip(self.lat_lon_at(position)) {
            _ if position == DVec2::ZERO => self,
            Some((planet, (latitude, longitude))) => Self::touching(planet, latitude, longitude),
            None => Self {
                origin: self.origin + position,
                ..self
            },
        }
    }

    /// Where a position on this plane lies on another of the same planet.
    pub fn position_on(self, other: Self, position: DVec2) -> DVec2 {
        if self == other {
            return position;
        }
        let place = self.lat_lon_at(position);
        let there = place.and_then(|(latitude, longitude)| other.position_at(latitude, longitude));
        there.unwrap_or(self.origin - other.origin + position)
    }

    /// The position of a latitude and longitude; `None` without a planet, and just opposite the origin.
    pub fn position_at(self, latitude: f64, longitude: f64) -> Option<DVec2> {
        let (planet, sphere) = (self.planet?, Sphere::new(self.planet?, self.origin.y));
        let isometric = sphere.rate * planet.isometric(latitude.to_radians().sin()) + sphere.shift;
        let east =
            (longitude_near(longitude, self.origin.x) - self.origin.x).to_radians() * sphere.rate;
        let point = (DVec2::from_angle(east) / isometric.cosh()).extend(isometric.tanh());
        let scale = 2.0 * sphere.radius / (1.0 + point.dot(sphere.up));
        Some(DVec2::new(point.y, -point.dot(sphere.north)) * scale)
            .filter(|at| at.is_finite() && latitude.abs() <= 90.0)
    }

    /// The latitude and longitude of a position. The longitude is within half a turn of the origin's.
    pub fn lat_lon_at(self, position: DVec2) -> Option<(f64, f64)> {
        let (planet, sphere) = (self.planet?, Sphere::new(self.planet?, self.origin.y));
        let at = position / (2.0 * sphere.radius);
        let point =
            sphere.up * (1.0 - at.length_squared()) + (DVec3::Y * at.x - sphere.north * at.y) * 2.0;
        let isometric =
            ((point.z / point.truncate().length()).asinh() - sphere.shift) / sphere.rate;
        // The series from the conformal latitude, in the third flattening (Karney 2011).
        let (conformal, n) = (
            isometric.sinh().atan(),
            planet.flattening / (2.0 - planet.flattening),
        );
        let factors = [
            n * (2.0 + n * (-2.0 / 3.0 + n * (-2.0 + n * 116.0 / 45.0))),
            n * n * (7.0 / 3.0 + n * (-8.0 / 5.0 - n * 227.0 / 45.0)),
            n * n * n * (56.0 / 15.0 - n * 136.0 / 35.0),
            n * n * n * n * 4279.0 / 630.0,
        ];
        let twice = DVec2::from_angle(2.0 * conformal);
        let series = factors.iter().rfold(DVec2::ZERO, |sum, &factor| {
            twice.rotate(sum + DVec2::X * factor)
        });
        let east = point.y.atan2(point.x).to_degrees() / sphere.rate;
        Some(((conformal + series.y).to_degrees(), self.origin.x + east))
    }

    /// Where true north lies at a position, in degrees clockwise from the plane's own.
    pub fn north_at(self, position: DVec2) -> f32 {
        let north = || {
            let (latitude, longitude) = self.lat_lon_at(position)?;
            let [south, north] = [-1e-5, 1e-5]
                .map(|step: f64| self.position_at((latitude + step).clamp(-90.0, 90.0), longitude));
            Some(north? - south?)
        };
        north().map_or(0.0, |north| north.x.atan2(-north.y).to_degrees() as f32)
    }

    /// The plane's units in a metre of the ground at a position.
    pub fn scale_at(self, position: DVec2) -> f64 {
        let diameter = self.planet.map_or(f64::INFINITY, |planet| {
            2.0 * planet.radius_at(self.origin.y)
        });
        1.0 + (position / diameter).length_squared()
    }

    pub(super) fn origin(self) -> DVec2 {
        self.origin
    }
}
