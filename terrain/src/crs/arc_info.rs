//! ArcInfo's old `.prj` file: lines of a keyword and its value, then a projection's parameters.

use super::geo_keys::{self as key, GeoKeys, Value};
use super::{system::Crs, wkt::letters_and_digits};

/// The EPSG codes of the geographic systems on ArcInfo's datums.
const DATUMS: [(&str, u16); 9] = [
    ("wgs84", 4326),
    ("wgs72", 4322),
    ("nad83", 4269),
    ("nad27", 4267),
    ("narc", 4269),
    ("nasc", 4267),
    ("eur", 4230),
    ("ed50", 4230),
    ("gda94", 4283),
];

/// The EPSG codes of its spheroids.
const SPHEROIDS: [(&str, u16); 9] = [
    ("wgs84", 7030),
    ("grs80", 7019),
    ("grs1980", 7019),
    ("clarke1866", 7008),
    ("int1909", 7022),
    ("international1909", 7022),
    ("airy", 7001),
    ("bessel", 7004),
    ("krasovsky", 7024),
];

/// Each projection's GeoTIFF method, and its parameters in order.
const PROJECTIONS: [(&str, u16, &str); 6] = [
    ("albers", 11, "lat_1 lat_2 lon_0 lat_0 x_0 y_0"),
    ("lambert", 8, "lat_1 lat_2 lon_0 lat_0 x_0 y_0"),
    ("lambertazimuthal", 10, "radius lon_0 lat_0 x_0 y_0"),
    ("transverse", 1, "k_0 lon_0 lat_0 x_0 y_0"),
    ("polar", 15, "lon_0 lat_0 x_0 y_0"),
    ("mercator", 7, "lon_0 lat_1 x_0 y_0"),
];

const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// A unit is a name, or how many of it make a metre.
fn metres_in(unit: &str) -> Option<f64> {
    match letters_and_digits(unit).as_str() {
        "meters" | "meter" | "metres" => Some(1.0),
        "feet" | "foot" => Some(US_SURVEY_FOOT),
        _ => Some(unit.parse::<f64>().ok()?.recip()).filter(|size| size.is_normal() && *size > 0.0),
    }
}

/// One number, or degrees, minutes and seconds.
fn parameter(line: &str) -> Option<f64> {
    let parts = line.split_whitespace().zip([1.0, 60.0, 3600.0]);
    let parts = parts.map(|(part, share)| Some(part.parse::<f64>().ok()?.abs() / share));
    let size: f64 = parts.sum::<Option<_>>()?;
    Some(if line.starts_with('-') { -size } else { size })
}

pub fn read(text: &str) -> Option<Crs> {
    let lines = text
        .split(['\n', '\r'])
        .filter_map(|line| line.split("/*").next());
    let lines: Vec<&str> = lines
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    let field = |name: &str| {
        let mut pairs = lines
            .iter()
            .filter_map(|line| line.split_once(char::is_whitespace));
        Some(
            pairs
                .find(|pair| pair.0.eq_ignore_ascii_case(name))?
                .1
                .trim(),
        )
    };
    let word = |name: &str| field(name).map(letters_and_digits).unwrap_or_default();
    let number = |name: &str| field(name)?.parse::<f64>().ok();
    let code = |name: &str, table: &[(&str, u16)]| {
        Some(
            table
                .iter()
                .find(|known| word(name).starts_with(known.0))?
                .1,
        )
    };
    let projection = letters_and_digits(field("projection")?);
    let is_geographic = projection == "geographic";
    let (datum, spheroid) = (code("datum", &DATUMS), code("spheroid", &SPHEROIDS));
    let mut keys = GeoKeys::of_codes(&[match (datum, spheroid) {
        (None, Some(spheroid)) => (key::ELLIPSOID, spheroid),
        _ => (key::GEOGRAPHIC_SYSTEM, datum.unwrap_or(4326)),
    }]);
    let mut set = |key: u16, value: Value| drop(keys.0.insert(key, value));
    let metres = field("units").and_then(metres_in).unwrap_or(1.0);
    if is_geographic {
        set(key::MODEL_TYPE, Value::Code(key::GEOGRAPHIC));
    } else {
        set(key::MODEL_TYPE, Value::Code(key::PROJECTED));
        set(key::PROJECTED_SYSTEM, Value::Code(key::USER_DEFINED));
        let unit = match metres {
            1.0 => key::METRE,
            US_SURVEY_FOOT => key::US_SURVEY_FOOT,
            _ => key::USER_DEFINED,
        };
        set(key::LINEAR_UNITS, Value::Code(unit));
        set(key::LINEAR_UNIT_SIZE, Value::Numbers(vec![metres]));
    }

    // EPSG numbers its conversions after the zones.
    let is_south = number("yshift").is_some_and(|shift| shift.abs() == 1e7);
    let conversion = match (projection.as_str(), number("zone"), number("fipszone")) {
        ("utm", Some(zone), _) if zone < 0.0 || is_south => Some(16_100.0 + zone.abs()),
        ("utm", Some(zone), _) => Some(16_000.0 + zone),
        ("stateplane", _, Some(zone)) if datum == Some(4267) => Some(10_000.0 + zone),
        ("stateplane", _, Some(zone)) => Some(10_030.0 + zone),
        _ => None,
    };
    if let Some(conversion) = conversion {
        set(key::CONVERSION, Value::Code(conversion as u16));
    } else if let Some((_, method, names)) = PROJECTIONS.iter().find(|known| known.0 == projection)
    {
        set(key::METHOD, Value::Code(*method));
        let listed = lines
            .iter()
            .skip_while(|line| !line.to_ascii_lowercase().starts_with("param"));
        for (name, line) in names.split(' ').zip(listed.skip(1)) {
            let unit = if matches!(name, "x_0" | "y_0") {
                metres
            } else {
                1.0
            };
            if let Some(place) = key::PARAMETERS.iter().position(|known| *known == name) {
                let value = Value::Numbers(vec![parameter(line)? / unit]);
                set(key::FIRST_PARAMETER + place as u16, value);
            }
        }
    }
    let mut crs = keys.into_crs();
    if is_geographic && word("units") == "ds" {
        crs.unit = 1.0 / 3600.0;
        crs.keys
            .0
            .insert(key::ANGULAR_UNITS, Value::Code(key::USER_DEFINED));
        crs.keys.0.insert(
            key::ANGULAR_UNITS + 1,
            Value::Numbers(vec![crs.unit.to_radians()]),
        );
    }
    crs.vertical_unit = field("zunits").and_then(metres_in);
    Some(crs)
}
