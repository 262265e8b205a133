//! Where on its planet a grid lies.

use std::fmt;

use glam::{DAffine2, DVec2, DVec3, Vec2};

use crate::crs::{Crs, Kind};
use crate::planet::{Planet, longitude_near};

/// A projection whose scale is this near to true is taken at its word, as surveyors take it.
const NEGLIGIBLE_SCALE_ERROR: f64 = 1e-3;

/// A grid's place in its file's coordinate system. Displayed, it names that system.
#[derive(Clone, Debug, PartialEq)]
pub struct Georeference {
    pub(crate) crs: Crs,
    /// From columns and rows, counted from the first cell's outer corner, to coordinates.
    pub(crate) transform: DAffine2,
    pub(crate) cells: DVec2,
}

/// The transform of a grid whose rows run from the north.
pub(crate) fn north_up(north_west: DVec2, step: DVec2) -> DAffine2 {
    DAffine2::from_cols(DVec2::X * step.x, DVec2::NEG_Y * step.y, north_west)
}

impl Georeference {
    /// In a file that does not name its system, tiny cells at coordinates that fit the globe are degrees, as
    /// is a grid that goes once round it.
    pub(crate) fn new(crs: Crs, transform: DAffine2, cells: DVec2) -> Self {
        let mut place = Self {
            crs,
            transform,
            cells,
        };
        if place.crs.kind == Kind::Unknown {
            let [first, last] = [DVec2::ZERO, DVec2::ONE].map(|share| place.coordinates_at(share));
            let (low, high, step) = (first.min(last), first.max(last), place.step());
            let width = high.x - low.x;
            let fits = low.x.abs() <= 360.0 && width <= 361.0 && high.y <= 90.5 && low.y >= -90.5;
            let at_origin = low.x == 0.0 && (high.y == 0.0 || low.y.abs() < 1e-9);
            if fits && !at_origin && (step.max_element() < 0.1 || (width - 360.0).abs() <= step.x) {
                let vertical_unit = place.crs.vertical_unit;
                place.crs = Crs::wgs_84();
                (place.crs.epsg, place.crs.vertical_unit) = (None, vertical_unit);
            }
        }
        place
    }

    /// The coordinate system's EPSG code, if the file gives one.
    pub fn epsg(&self) -> Option<u16> {
        self.crs.epsg
    }

    /// What it lies on, if the file places it on a planet.
    pub fn planet(&self) -> Option<Planet> {
        let shape = self.crs.ellipsoid;
        self.crs
            .is_placed()
            .then(|| Planet::new(shape.radius, shape.flattening))
    }

    /// Its columns and rows.
    pub fn cells(&self) -> glam::U64Vec2 {
        self.cells.as_u64vec2()
    }

    /// The part of it between two places, from 0 to 1 across it, north-up, with at most `most_cells` along a
    /// side. It has these very cells, or squares of 4, 16 and so on of them.
    #[must_use]
    pub fn region(&self, from: DVec2, to: DVec2, most_cells: u32) -> Self {
        let (first, end) = (
            (from.min(to) * self.cells + 1e-6).floor(),
            (from.max(to) * self.cells - 1e-6).ceil(),
        );
        let size = (end - first).max(DVec2::ONE);
        let step = (size.max_element() / f64::from(most_cells.max(1)))
            .log2()
            .ceil()
            .max(0.0)
            .exp2();
        let cells = (size / step).ceil();
        let mut transform =
            self.transform * DAffine2::from_scale_angle_translation(DVec2::splat(step), 0.0, first);
        if transform.matrix2.determinant() > 0.0 {
            transform *= DAffine2::from_scale_angle_translation(
                DVec2::new(1.0, -1.0),
                0.0,
                cells * DVec2::Y,
            );
        }
        Self {
            crs: self.crs.clone(),
            transform,
            cells,
        }
    }

    /// Another grid in the same system. `shares` takes its columns and rows to places from 0 to 1 across this one.
    #[must_use]
    pub fn regridded(&self, shares: DAffine2, cells: glam::UVec2) -> Self {
        Self {
            crs: self.crs.clone(),
            transform: self.transform * DAffine2::from_scale(self.cells) * shares,
            cells: cells.as_dvec2(),
        }
    }

    /// A cell's sides, in the units of the coordinates.
    pub(crate) fn step(&self) -> DVec2 {
        DVec2::new(
            self.transform.x_axis.length(),
            self.transform.y_axis.length(),
        )
    }

    /// A cell's two sides as they lie on the planet at a place, in metres.
    pub(crate) fn ground_axes(&self, share: DVec2) -> Option<[DVec3; 2]> {
        // Differences over a stretch that is long against rounding, and short against the planet.
        let stretch = match self.crs.kind {
            Kind::Geographic => 1e-3,
            _ => 1e-5 * self.crs.ellipsoid.radius,
        };
        let middle = self.coordinates_at(share);
        let side = |axis: DVec2| {
            let cells = stretch / self.crs.unit / axis.length();
            let end = |cells: f64| {
                Some(
                    self.crs
                        .ellipsoid
                        .geocentric(self.crs.lon_lat(middle + axis * cells)?),
                )
            };
            Some((end(cells)? - end(-cells)?) / (2.0 * cells))
        };
        Some([side(self.transform.x_axis)?, side(self.transform.y_axis)?])
    }

    /// A cell's size along a row and down a column, in metres on the ground at the grid's centre.
    pub fn ground_cell_size(&self) -> Vec2 {
        let nominal = self.step() * self.crs.unit;
        let measured = self.ground_axes(DVec2::splat(0.5));
        let measured = measured.map(|axes| DVec2::from(axes.map(DVec3::length)));
        let differs = |size: &DVec2| {
            self.crs.is_web_mercator()
                || (*size / nominal - 1.0).abs().max_element() > NEGLIGIBLE_SCALE_ERROR
        };
        measured.filter(differs).unwrap_or(nominal).as_vec2()
    }

    /// Where a latitude and longitude lie, from 0 to 1 across the grid from its first corner.
    /// `None` if the file does not place the grid on a planet, or its projection cannot show the place.
    pub fn locate(&self, latitude: f64, longitude: f64) -> Option<DVec2> {
        // Some files count longitude from 0 to 360.
        let middle = self.coordinates_at(DVec2::splat(0.5));
        let longitude = longitude_near(longitude, self.crs.lon_lat(middle)?.x);
        let mut at = self.crs.coordinates(DVec2::new(longitude, latitude))?;
        if self.crs.kind == Kind::Geographic {
            let unit = self.crs.unit;
            at.x = longitude_near(at.x * unit, middle.x * unit) / unit;
        }
        Some(self.share_at(at))
    }

    /// The latitude and longitude of a place given as [`locate`](Self::locate) returns it. On Earth they are
    /// WGS 84's.
    pub fn lat_lon_at(&self, share: DVec2) -> Option<(f64, f64)> {
        let at = self.crs.lon_lat(self.coordinates_at(share))?;
        Some((at.y, at.x))
    }

    /// The latitudes and longitudes that the grid spans: south, north, west and east.
    pub fn bounds(&self) -> Option<[f64; 4]> {
        const STEPS: u32 = 32;
        let (latitude, middle) = self.lat_lon_at(DVec2::splat(0.5))?;
        let (mut low, mut high) = (DVec2::new(middle, latitude), DVec2::new(middle, latitude));
        let along = (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
        let rim = along.flat_map(|along| [[along, 0.0], [along, 1.0], [0.0, along], [1.0, along]]);
        for (latitude, mut longitude) in rim.filter_map(|share| self.lat_lon_at(share.into())) {
            if (longitude - middle).abs() > 181.0 {
                longitude = longitude_near(longitude, middle);
            }
            let at = DVec2::new(longitude, latitude);
            (low, high) = (low.min(at), high.max(at));
        }
        for pole in [-90.0, 90.0]
            .into_iter()
            .filter(|_| self.crs.kind == Kind::Projected)
        {
            if self
                .locate(pole, middle)
                .is_some_and(|at| (at - 0.5).abs().max_element() < 0.5)
            {
                let ends = [
                    DVec2::new(-180.0, low.y.min(pole)),
                    DVec2::new(180.0, high.y.max(pole)),
                ];
                [low, high] = ends;
            }
        }
        Some([low.y, high.y, low.x, high.x])
    }

    /// Where true north lies at a place, in degrees clockwise from the grid's top.
    pub fn north_at(&self, share: DVec2) -> Option<f32> {
        let [across, down] = self.ground_axes(share)?.map(|axis| axis.normalize().z);
        // Rounded, so that it is just 0 on a grid that is north-up.
        Some(((across.atan2(-down).to_degrees() * 1e4).round() / 1e4) as f32)
            .filter(|north| north.is_finite())
    }

    /// Where a place on this grid lies on another, both from 0 to 1 across them. `None` if their coordinate
    /// systems cannot be compared, or the other cannot show the place.
    pub fn locate_on(&self, other: &Self, share: DVec2) -> Option<DVec2> {
        let (ours, theirs) = (&self.crs, &other.crs);
        if ours.is_placed() && theirs.is_placed() {
            let (latitude, longitude) = self.lat_lon_at(share)?;
            let is_one_planet =
                (ours.ellipsoid.radius / theirs.ellipsoid.radius - 1.0).abs() < 0.01;
            return other.locate(latitude, longitude).filter(|_| is_one_planet);
        }
        self.shares_its_system(other)
            .then(|| other.share_at(self.coordinates_at(share)))
    }

    /// This grid's first and last corner, from 0 to 1 across `other`.
    /// `None` if the two files name different coordinate systems.
    pub fn corners_on(&self, other: &Self) -> Option<[DVec2; 2]> {
        self.shares_its_system(other).then(|| {
            [DVec2::ZERO, DVec2::ONE].map(|corner| other.share_at(self.coordinates_at(corner)))
        })
    }

    /// A grid that does not name its system is in any that has its units.
    fn shares_its_system(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.crs, &other.crs);
        let is_geographic = |crs: &Crs| crs.kind == Kind::Geographic;
        let is_named = |crs: &Crs| crs.epsg.is_some() || crs.is_placed() && !is_geographic(crs);
        match is_named(ours) && is_named(theirs) {
            true => ours == theirs && (ours.is_placed() || ours.epsg == theirs.epsg),
            false => {
                is_geographic(ours) == is_geographic(theirs)
                    && (ours.unit / theirs.unit - 1.0).abs() < 1e-9
            }
        }
    }

    fn coordinates_at(&self, share: DVec2) -> DVec2 {
        self.transform.transform_point2(share * self.cells)
    }

    fn share_at(&self, coordinates: DVec2) -> DVec2 {
        self.transform.matrix2.inverse() * (coordinates - self.transform.translation) / self.cells
    }
}

impl fmt::Display for Georeference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.crs.fmt(formatter)
    }
}
