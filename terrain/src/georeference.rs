//! Where on Earth a grid lies.

use std::{f64::consts::FRAC_PI_2, fmt};

use glam::{DVec2, Vec2};

/// WGS 84's equatorial radius in metres, which is also that of Web Mercator's sphere.
const RADIUS: f64 = 6_378_137.0;

/// The square of WGS 84's eccentricity.
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

/// What a file's coordinates measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Units {
    Degrees,
    WebMercator,
    /// So many metres on the ground.
    Ground(f64),
}

/// A grid's place in its file's coordinate system. Displayed, it names that system.
#[derive(Clone, Debug, PartialEq)]
pub struct Georeference {
    pub(crate) units: Units,
    pub(crate) epsg: Option<u16>,
    /// The parameters of a projection that has no EPSG code; empty if the file gives none.
    pub(crate) parameters: Vec<(u16, f64)>,
    /// The outer corner of the first cell.
    pub(crate) north_west: DVec2,
    /// A cell's size; both parts are positive.
    pub(crate) step: DVec2,
    pub(crate) cells: DVec2,
}

impl Georeference {
    /// A grid in a file that does not name its coordinate system. Tiny cells at coordinates that fit
    /// the globe are degrees, as is a grid that goes once round it.
    pub(crate) fn unnamed(north_west: DVec2, step: DVec2, cells: DVec2) -> Self {
        let size = step * cells;
        let south = north_west.y - size.y;
        let fits = north_west.x.abs() <= 360.0
            && size.x <= 361.0
            && north_west.y <= 90.5
            && south >= -90.5;
        let at_origin = north_west.x == 0.0 && (north_west.y == 0.0 || south.abs() < 1e-9);
        let degrees =
            fits && !at_origin && (step.max_element() < 0.1 || (size.x - 360.0).abs() <= step.x);
        let units = if degrees {
            Units::Degrees
        } else {
            Units::Ground(1.0)
        };
        Self {
            units,
            epsg: None,
            parameters: Vec::new(),
            north_west,
            step,
            cells,
        }
    }

    /// The coordinate system's EPSG code, if the file gives one.
    pub fn epsg(&self) -> Option<u16> {
        self.epsg
    }

    /// A cell's size to the east and to the south, in metres on the ground at the grid's centre.
    pub fn ground_cell_size(&self) -> Vec2 {
        let latitude = self
            .lat_lon_at(DVec2::splat(0.5))
            .map_or(0.0, |(latitude, _)| latitude);
        let (sin, cos) = latitude.to_radians().sin_cos();
        let flattening = 1.0 - ECCENTRICITY_SQUARED * sin * sin;
        let per_radian =
            DVec2::new(cos, (1.0 - ECCENTRICITY_SQUARED) / flattening) * RADIUS / flattening.sqrt();
        let metres = match self.units {
            Units::Degrees => per_radian * 1_f64.to_radians(),
            Units::WebMercator => per_radian * DVec2::new(1.0, cos) / RADIUS,
            Units::Ground(metres) => DVec2::splat(metres),
        };
        (self.step * metres).as_vec2()
    }

    /// Where a latitude and longitude lie, from 0 to 1 across the grid from its north-western
    /// corner. `None` unless the grid is in degrees or Web Mercator.
    pub fn locate(&self, latitude: f64, longitude: f64) -> Option<DVec2> {
        let (_, middle) = self.lat_lon_at(DVec2::splat(0.5))?;
        // Some files count longitude from 0 to 360.
        let longitude = middle + (longitude - middle + 180.0).rem_euclid(360.0) - 180.0;
        Some(self.share_at(match self.units {
            Units::WebMercator => {
                DVec2::new(longitude.to_radians(), latitude.to_radians().tan().asinh()) * RADIUS
            }
            _ => DVec2::new(longitude, latitude),
        }))
    }

    /// The latitude and longitude of a place given as [`locate`](Self::locate) returns it.
    pub fn lat_lon_at(&self, share: DVec2) -> Option<(f64, f64)> {
        let at = self.coordinates_at(share);
        match self.units {
            Units::Degrees => Some((at.y, at.x)),
            Units::WebMercator => {
                let latitude = 2.0 * (at.y / RADIUS).exp().atan() - FRAC_PI_2;
                Some((latitude.to_degrees(), (at.x / RADIUS).to_degrees()))
            }
            Units::Ground(_) => None,
        }
    }

    /// This grid's north-western and south-eastern corners, from 0 to 1 across `other`.
    /// `None` if the two files name different coordinate systems.
    pub fn corners_on(&self, other: &Self) -> Option<[DVec2; 2]> {
        let named = |grid: &Self| grid.epsg.is_some() || !grid.parameters.is_empty();
        let same = match (self.units, other.units) {
            (Units::WebMercator, Units::WebMercator) => true,
            (ours, theirs) if !(named(self) && named(other)) => ours == theirs,
            _ => self.epsg == other.epsg && self.parameters == other.parameters,
        };
        same.then(|| {
            [DVec2::ZERO, DVec2::ONE].map(|corner| other.share_at(self.coordinates_at(corner)))
        })
    }

    fn coordinates_at(&self, share: DVec2) -> DVec2 {
        self.north_west + share * self.cells * self.step * DVec2::new(1.0, -1.0)
    }

    fn share_at(&self, coordinates: DVec2) -> DVec2 {
        (coordinates - self.north_west) * DVec2::new(1.0, -1.0) / (self.cells * self.step)
    }
}

impl fmt::Display for Georeference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self.units {
            Units::Degrees => "degrees",
            Units::WebMercator => "Web Mercator",
            Units::Ground(1.0) => "projected metres",
            Units::Ground(metres) if (metres - 0.3048).abs() < 1e-5 => "projected feet",
            Units::Ground(_) => "projected units",
        })?;
        self.epsg
            .map_or(Ok(()), |code| write!(formatter, " (EPSG:{code})"))
    }
}

/// Whether a coordinate system's description names Web Mercator, in EPSG's or Esri's words.
pub(crate) fn names_web_mercator(description: &str) -> bool {
    let words = description.to_lowercase().replace(['_', '-'], " ");
    [
        "pseudo mercator",
        "web mercator",
        "mercator auxiliary sphere",
        "popular visualisation",
    ]
    .iter()
    .any(|name| words.contains(name))
}
