//! GeoTIFF's keys (OGC 19-008r4).

use std::collections::BTreeMap;

pub const MODEL_TYPE: u16 = 1024;
pub const RASTER_TYPE: u16 = 1025;
pub const GEOGRAPHIC_SYSTEM: u16 = 2048;
pub const DATUM: u16 = 2050;
pub const PRIME_MERIDIAN: u16 = 2051;
pub const ANGULAR_UNITS: u16 = 2054;
pub const ELLIPSOID: u16 = 2056;
pub const SEMI_MAJOR_AXIS: u16 = 2057;
pub const SEMI_MINOR_AXIS: u16 = 2058;
pub const INVERSE_FLATTENING: u16 = 2059;
pub const PRIME_MERIDIAN_LONGITUDE: u16 = 2061;
pub const TO_WGS_84: u16 = 2062;
pub const PROJECTED_SYSTEM: u16 = 3072;
pub const PROJECTED_CITATION: u16 = 3073;
pub const CONVERSION: u16 = 3074;
pub const METHOD: u16 = 3075;
pub const LINEAR_UNITS: u16 = 3076;
pub const LINEAR_UNIT_SIZE: u16 = 3077;
pub const FIRST_PARAMETER: u16 = 3078;
pub const VERTICAL_SYSTEM: u16 = 4096;
pub const VERTICAL_UNITS: u16 = 4099;

pub const PROJECTED: u16 = 1;
pub const GEOGRAPHIC: u16 = 2;
pub const PIXEL_IS_AREA: u16 = 1;
pub const PIXEL_IS_POINT: u16 = 2;
pub const USER_DEFINED: u16 = 32_767;
pub const METRE: u16 = 9001;
pub const US_SURVEY_FOOT: u16 = 9003;

/// ArcGIS and GDAL put well-known text after these words where the keys cannot describe a system.
pub const WKT_FOLLOWS: &str = "ESRI PE String = ";

const DOUBLES_TAG: u16 = 34_736;
const ASCII_TAG: u16 = 34_737;

/// PROJ's names for the keys from [`FIRST_PARAMETER`] on.
pub const PARAMETERS: [&str; 19] = [
    "lat_1", "lat_2", "lon_0", "lat_0", "x_0", "y_0", "lon_0", "lat_0", "x_0", "y_0", "lon_0",
    "lat_0", "x_0", "y_0", "k_0", "k_0", "alpha", "lon_0", "gamma",
];

/// The values of [`METHOD`].
pub const METHODS: [(u16, &str); 25] = [
    (1, "transversemercator"),
    (3, "hotineobliquemercator"),
    (4, "laborde"),
    (5, "swissoblique"),
    (7, "mercator"),
    (8, "lambertconformalconic"),
    (9, "lambertconformalconic"),
    (10, "lambertazimuthalequalarea"),
    (11, "albers"),
    (12, "azimuthalequidistant"),
    (13, "equidistantconic"),
    (14, "stereographic"),
    (15, "polarstereographic"),
    (16, "obliquestereographic"),
    (17, "equirectangular"),
    (18, "cassini"),
    (19, "gnomonic"),
    (20, "miller"),
    (21, "orthographic"),
    (22, "polyconic"),
    (23, "robinson"),
    (24, "sinusoidal"),
    (26, "newzealandmapgrid"),
    (27, "transversemercatorsouthoriented"),
    (28, "cylindricalequalarea"),
];

/// GDAL's own value, for Hotine's second variant.
pub const OBLIQUE_MERCATOR: (u16, &str) = (9815, "obliquemercator");

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Code(u16),
    Numbers(Vec<f64>),
    Text(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GeoKeys(pub BTreeMap<u16, Value>);

impl GeoKeys {
    pub fn of_codes(codes: &[(u16, u16)]) -> Self {
        let keys = codes.iter().map(|&(key, code)| (key, Value::Code(code)));
        Self(keys.collect())
    }

    /// From the three tags that hold them.
    pub fn from_tags(directory: &[u16], numbers: &[f64], text: &str) -> Self {
        let entry = |&[key, tag, count, value]: &[u16; 4]| {
            let range = usize::from(value)..usize::from(value) + usize::from(count);
            let value = match tag {
                0 => Value::Code(value),
                DOUBLES_TAG if count <= 7 => Value::Numbers(numbers.get(range)?.into()),
                ASCII_TAG => {
                    let text = text.get(range.start..range.end.min(text.len()))?;
                    Value::Text(text.trim_end_matches('|').into())
                }
                _ => return None,
            };
            Some((key, value))
        };
        let entries = directory.as_chunks().0.iter().skip(1).take(64);
        Self(entries.filter_map(entry).collect())
    }

    pub fn to_tags(&self) -> (Vec<u16>, Vec<f64>, String) {
        let mut directory = vec![1, 1, 0, self.0.len() as u16];
        let (mut numbers, mut text) = (Vec::new(), String::new());
        for (&key, value) in &self.0 {
            let (tag, start, end) = match value {
                Value::Code(code) => (0, usize::from(*code), usize::from(*code) + 1),
                Value::Numbers(more) => {
                    numbers.extend(more);
                    (DOUBLES_TAG, numbers.len() - more.len(), numbers.len())
                }
                Value::Text(more) => {
                    let start = text.len();
                    text += &more.replace(|letter: char| !(' '..='~').contains(&letter), "_");
                    text.push('|');
                    (ASCII_TAG, start, text.len())
                }
            };
            directory.extend([key, tag, (end - start) as u16, start as u16]);
        }
        (directory, numbers, text)
    }

    /// A key's code, unless it is undefined or left to other keys.
    pub fn code(&self, key: u16) -> Option<u16> {
        match self.0.get(&key)? {
            &Value::Code(code @ 1..USER_DEFINED) => Some(code),
            _ => None,
        }
    }

    pub(super) fn numbers(&self, key: u16) -> Option<&[f64]> {
        match self.0.get(&key)? {
            Value::Numbers(numbers) if numbers.iter().all(|one| one.is_finite()) => Some(numbers),
            _ => None,
        }
    }

    pub(super) fn number(&self, key: u16) -> Option<f64> {
        self.numbers(key)?.first().copied()
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.values().filter_map(|value| match value {
            Value::Text(text) => Some(text.as_str()),
            _ => None,
        })
    }
}
