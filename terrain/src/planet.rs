//! A planet's figure, and longitudes on it.

/// An ellipsoid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Planet {
    /// At the equator, in metres.
    pub radius: f64,
    /// The share by which the radius at the poles is shorter.
    pub flattening: f64,
}

impl Planet {
    /// WGS 84.
    pub const EARTH: Self = Self::new(6_378_137.0, 1.0 / 298.257_223_563);

    /// A planet of this radius at the equator, in metres.
    pub const fn new(radius: f64, flattening: f64) -> Self {
        Self { radius, flattening }
    }

    /// Whether it is one of the figures that the Earth has been given.
    pub fn is_earth(self) -> bool {
        (self.radius / Self::EARTH.radius - 1.0).abs() < 0.005
    }

    /// The radius of the sphere that fits it best at a latitude.
    pub fn radius_at(self, latitude: f64) -> f64 {
        let sine = self.eccentricity() * latitude.to_radians().sin();
        self.radius * (1.0 - self.flattening) / (1.0 - sine * sine)
    }

    pub(crate) fn eccentricity(self) -> f64 {
        (self.flattening * (2.0 - self.flattening)).sqrt()
    }

    /// The isometric latitude, from the sine of the geodetic one.
    pub(crate) fn isometric(self, sine: f64) -> f64 {
        sine.atanh() - self.eccentricity() * (self.eccentricity() * sine).atanh()
    }
}

/// The same longitude, within half a turn of another.
pub(crate) fn longitude_near(longitude: f64, other: f64) -> f64 {
    longitude - ((longitude - other) / 360.0).round() * 360.0
}
