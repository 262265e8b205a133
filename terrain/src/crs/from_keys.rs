//! The coordinate system that GeoTIFF's keys describe.

use super::datum::{Datum, Ellipsoid, degrees_east, degrees_in};
use super::geo_keys::{self as key, GeoKeys};
use super::system::{Crs, Kind, names_web_mercator, vertical_unit};
use super::{epsg, projection::Projection};

impl GeoKeys {
    /// Metres or radians in a unit that a key names, or whose size the next key gives.
    fn unit(&self, keyword: &str, key: u16) -> Option<f64> {
        match self.code(key) {
            Some(code) => epsg::part(keyword, code)?.number(1),
            None => self.number(key + 1).filter(|&size| size > 0.0),
        }
    }

    /// The datum, and the degrees in its unit.
    fn datum(&self) -> (Datum, f64) {
        // Each classic datum has the code of its geographic system, plus 2000.
        let by_datum = || {
            self.code(key::DATUM)?
                .checked_sub(2000)
                .filter(|code| (4000..5000).contains(code))
        };
        let known = self
            .code(key::GEOGRAPHIC_SYSTEM)
            .or_else(by_datum)
            .and_then(epsg::system);
        let known = known.as_ref().and_then(|root| root.children.first());
        let mut datum = known.map_or(Datum::WGS_84, epsg::datum);
        let unit = self
            .unit("ANGLEUNIT", key::ANGULAR_UNITS)
            .or_else(|| known?.unit());
        let degrees = unit.map_or(1.0, degrees_in);
        let own = || {
            let radius = self.number(key::SEMI_MAJOR_AXIS)?;
            let polar = self.number(key::SEMI_MINOR_AXIS).unwrap_or(radius);
            let inverse = self.number(key::INVERSE_FLATTENING);
            Ellipsoid::new(radius, inverse.unwrap_or(radius / (radius - polar)))
        };
        let named = || Ellipsoid::from_wkt(&epsg::part("ELLIPSOID", self.code(key::ELLIPSOID)?)?);
        if known.is_none() {
            datum.ellipsoid = own().or_else(named).unwrap_or(datum.ellipsoid);
        }
        if self.code(key::GEOGRAPHIC_SYSTEM).is_none() {
            let own = self
                .number(key::PRIME_MERIDIAN_LONGITUDE)
                .map(|east| east * degrees);
            let named = || degrees_east(&epsg::part("PRIMEM", self.code(key::PRIME_MERIDIAN)?)?);
            datum.prime_meridian = own.or_else(named).unwrap_or(datum.prime_meridian);
        }
        datum.shift = self.numbers(key::TO_WGS_84).map_or(datum.shift, Vec::from);
        (datum, degrees)
    }

    fn projection(&self, metres: f64) -> Projection {
        let mut methods = key::METHODS.iter().chain([&key::OBLIQUE_MERCATOR]);
        let Some(method) = methods.find(|method| Some(method.0) == self.code(key::METHOD)) else {
            let named = self
                .code(key::CONVERSION)
                .and_then(|code| epsg::part("CONVERSION", code));
            return Projection::from_wkt(&named.unwrap_or_default(), 1.0, 1.0);
        };
        let parameter = |(key, name): (u16, &'static str)| {
            let unit = if matches!(name, "x_0" | "y_0") {
                metres
            } else {
                1.0
            };
            Some((name, self.number(key)? * unit))
        };
        Projection {
            method: method.1.into(),
            parameters: (key::FIRST_PARAMETER..)
                .zip(key::PARAMETERS)
                .filter_map(parameter)
                .collect(),
            directions: String::new(),
        }
    }

    fn horizontal(&self) -> Crs {
        let (model, code) = (self.code(key::MODEL_TYPE), self.code(key::PROJECTED_SYSTEM));
        let metres = self.unit("LENGTHUNIT", key::LINEAR_UNITS);
        let written = self
            .texts()
            .find_map(|text| text.split_once(key::WKT_FOLLOWS));
        if model == Some(key::GEOGRAPHIC) {
            let (datum, degrees) = self.datum();
            return Crs {
                epsg: self.code(key::GEOGRAPHIC_SYSTEM),
                ..Crs::geographic(&datum, degrees)
            };
        }
        if let Some(known) = code.and_then(Crs::from_epsg) {
            let unit = metres
                .filter(|_| known.kind == Kind::Projected)
                .unwrap_or(known.unit);
            return Crs { unit, ..known };
        }
        if let Some(written) = written.and_then(|(_, text)| Crs::from_wkt(text)) {
            return written;
        }
        if self.texts().any(names_web_mercator) {
            return Crs::web_mercator();
        }
        if model != Some(key::PROJECTED) && metres.is_none() {
            return Crs::default();
        }
        let metres = metres.unwrap_or(1.0);
        Crs {
            epsg: code,
            ..Crs::projected(&self.datum().0, &self.projection(metres), metres)
        }
    }

    pub fn into_crs(mut self) -> Crs {
        let crs = self.horizontal();
        let named = self.code(key::VERTICAL_SYSTEM).and_then(epsg::system);
        let named = named.as_ref().and_then(vertical_unit).or(crs.vertical_unit);
        let own = self.unit("LENGTHUNIT", key::VERTICAL_UNITS);
        let vertical_unit = own
            .map(|metres| metres.copysign(named.unwrap_or(1.0)))
            .or(named);
        self.0
            .retain(|&key, _| key != key::RASTER_TYPE && key < key::VERTICAL_SYSTEM);
        Crs {
            vertical_unit,
            keys: self,
            ..crs
        }
    }
}
