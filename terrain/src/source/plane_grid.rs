//! A map plane as a coordinate system that other programs know.

use glam::DVec2;

use super::plane::MapPlane;
use crate::crs::geo_keys::{self as key, GeoKeys, Value};
use crate::georeference::{Georeference, north_up};
use crate::planet::Planet;

impl MapPlane {
    /// One cell, a metre wide, whose first corner is the origin; `None` without a planet.
    pub fn grid(self) -> Option<Georeference> {
        const OBLIQUE_STEREOGRAPHIC: u16 = 16;
        const WGS_84: u16 = 4326;
        const DEGREE: u16 = 9102;
        let planet = self.planet()?;
        let mut keys = GeoKeys::of_codes(&[
            (key::MODEL_TYPE, key::PROJECTED),
            (key::GEOGRAPHIC_SYSTEM, WGS_84),
            (key::PROJECTED_SYSTEM, key::USER_DEFINED),
            (key::CONVERSION, key::USER_DEFINED),
            (key::METHOD, OBLIQUE_STEREOGRAPHIC),
            (key::LINEAR_UNITS, key::METRE),
        ]);
        // The origin's longitude and latitude, the false easting and northing, and the scale.
        let mut numbers = vec![
            (3080, self.origin().x),
            (3081, self.origin().y),
            (3082, 0.0),
            (3083, 0.0),
            (3092, 1.0),
        ];
        if planet != Planet::EARTH {
            keys.0.extend(
                [key::GEOGRAPHIC_SYSTEM, key::DATUM, key::ELLIPSOID]
                    .map(|key| (key, Value::Code(key::USER_DEFINED))),
            );
            keys.0.insert(key::ANGULAR_UNITS, Value::Code(DEGREE));
            numbers.extend([
                (key::SEMI_MAJOR_AXIS, planet.radius),
                (
                    key::SEMI_MINOR_AXIS,
                    planet.radius * (1.0 - planet.flattening),
                ),
            ]);
        }
        keys.0.extend(
            numbers
                .into_iter()
                .map(|(key, number)| (key, Value::Numbers(vec![number]))),
        );
        Some(Georeference::new(
            keys.into_crs(),
            north_up(DVec2::ZERO, DVec2::ONE),
            DVec2::ONE,
        ))
    }
}
