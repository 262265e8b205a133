//! The shape of a planet, and how a survey's latitudes and longitudes lie on it.

use glam::{DVec2, DVec3};

use super::wkt::Node;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ellipsoid {
    /// At the equator, in metres.
    pub radius: f64,
    pub flattening: f64,
}

impl Ellipsoid {
    pub const WGS_84: Self = Self {
        radius: 6_378_137.0,
        flattening: 1.0 / 298.257_223_563,
    };

    /// An inverse flattening of 0 stands for a sphere.
    pub fn new(radius: f64, inverse_flattening: f64) -> Option<Self> {
        let flattening = Some(inverse_flattening.recip()).filter(|share| share.is_finite());
        let flattening = flattening.unwrap_or(0.0);
        ((1.0..1e9).contains(&radius) && (0.0..0.9).contains(&flattening))
            .then_some(Self { radius, flattening })
    }

    pub fn from_wkt(node: &Node) -> Option<Self> {
        Self::new(
            node.number(1)? * node.unit().unwrap_or(1.0),
            node.number(2)?,
        )
    }

    pub fn is_earth(self) -> bool {
        (self.radius / Self::WGS_84.radius - 1.0).abs() < 0.005
    }

    /// A place on the surface, from its longitude and latitude in degrees, in metres from the planet's centre.
    pub fn geocentric(self, lon_lat: DVec2) -> DVec3 {
        let (sin, cos) = lon_lat.y.to_radians().sin_cos();
        let squash = (1.0 - self.flattening).powi(2);
        let normal = self.radius / (cos * cos + squash * sin * sin).sqrt();
        (DVec2::from_angle(lon_lat.x.to_radians()) * cos).extend(squash * sin) * normal
    }

    /// In PROJ's words.
    pub fn definition(self) -> String {
        let polar = self.radius * (1.0 - self.flattening);
        format!("+a={} +b={polar}", self.radius)
    }
}

#[derive(Clone, Debug)]
pub struct Datum {
    pub ellipsoid: Ellipsoid,
    /// Degrees east of Greenwich.
    pub prime_meridian: f64,
    /// Helmert's 3 or 7 parameters to WGS 84; empty if they are not known.
    pub shift: Vec<f64>,
}

impl Datum {
    pub const WGS_84: Self = Self {
        ellipsoid: Ellipsoid::WGS_84,
        prime_meridian: 0.0,
        shift: Vec::new(),
    };

    /// From a geographic system, with only the shift that it gives itself.
    pub fn from_wkt(system: &Node) -> Self {
        let ellipsoid = system.find(&["SPHEROID", "ELLIPSOID"]);
        let ellipsoid = ellipsoid
            .and_then(Ellipsoid::from_wkt)
            .unwrap_or(Ellipsoid::WGS_84);
        let prime_meridian = system.child(&["PRIMEM"]).and_then(degrees_east);
        let given = system.find(&["TOWGS84"]);
        let shift = given.map(|node| (0..7).map_while(|index| node.number(index)).collect());
        Self {
            ellipsoid,
            prime_meridian: prime_meridian.unwrap_or(0.0),
            shift: shift.unwrap_or_default(),
        }
    }

    pub fn is_shifted(&self) -> bool {
        matches!(self.shift.len(), 3 | 7) && self.shift.iter().any(|&part| part != 0.0)
    }
}

/// A prime meridian's longitude.
pub fn degrees_east(meridian: &Node) -> Option<f64> {
    Some(meridian.number(1)? * meridian.unit().map_or(1.0, degrees_in))
}

/// The degrees in a unit of so many radians. Files round the degree's own size.
pub fn degrees_in(radians: f64) -> f64 {
    match radians.to_degrees() {
        0.9999..1.0001 => 1.0,
        degrees => degrees,
    }
}
