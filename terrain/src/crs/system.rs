//! A coordinate system, from an EPSG code or well-known text, and its way to longitudes and latitudes.

use std::{fmt, sync::Arc};

use glam::DVec2;
use proj4rs::{Proj, adaptors::transform_xy};

use super::datum::{Datum, Ellipsoid, degrees_in};
use super::epsg;
use super::geo_keys::{self as key, GeoKeys, Value};
use super::projection::Projection;
use super::wkt::{Node, letters_and_digits};

const PROJECTED: &[&str] = &["PROJCS", "PROJCRS", "PROJECTEDCRS"];
const GEOGRAPHIC: &[&str] = &[
    "GEOGCS",
    "GEOGCRS",
    "GEODCRS",
    "GEOGRAPHICCRS",
    "GEODETICCRS",
    "BASEGEOGCRS",
    "BASEGEODCRS",
];
const LOCAL: &[&str] = &["LOCAL_CS", "ENGCRS", "ENGINEERINGCRS"];
const VERTICAL: &[&str] = &["VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The file does not say.
    Unknown,
    Geographic,
    /// Lengths on a plane, which may or may not have a place on a planet.
    Projected,
}

#[derive(Clone)]
pub struct Crs {
    pub kind: Kind,
    /// Degrees or metres in a unit of the coordinates.
    pub unit: f64,
    /// Metres in a unit of height; below 0 for depths.
    pub vertical_unit: Option<f64>,
    pub epsg: Option<u16>,
    /// The one that [`lon_lat`](Self::lon_lat) lies on.
    pub ellipsoid: Ellipsoid,
    /// In PROJ's words; empty for a plane without a place.
    pub definition: String,
    /// What describes it in a GeoTIFF.
    pub keys: GeoKeys,
    /// The system itself, and its longitudes and latitudes. Plain degrees need neither.
    pub(super) projections: Option<Arc<[Proj; 2]>>,
}

impl Default for Crs {
    fn default() -> Self {
        Self {
            kind: Kind::Unknown,
            unit: 1.0,
            vertical_unit: None,
            epsg: None,
            ellipsoid: Ellipsoid::WGS_84,
            definition: String::new(),
            keys: GeoKeys::default(),
            projections: None,
        }
    }
}

impl Crs {
    fn new(kind: Kind, datum: &Datum, projection: &str, unit: f64) -> Self {
        let mut definition = format!("{projection} {}", datum.ellipsoid.definition());
        let ellipsoid = if datum.is_shifted() {
            Ellipsoid::WGS_84
        } else {
            datum.ellipsoid
        };
        let mut degrees = format!("+proj=longlat {}", ellipsoid.definition());
        if datum.prime_meridian != 0.0 {
            definition += &format!(" +pm={}", datum.prime_meridian);
        }
        if datum.is_shifted() {
            let shift: Vec<_> = datum.shift.iter().map(f64::to_string).collect();
            definition += &format!(" +towgs84={}", shift.join(","));
            degrees += " +towgs84=0,0,0";
        }
        let projections = match [&definition, &degrees].map(|text| Proj::from_proj_string(text)) {
            _ if definition == degrees => None,
            [Ok(own), Ok(degrees)] => Some(Arc::new([own, degrees])),
            _ => {
                definition.clear();
                None
            }
        };
        Self {
            kind,
            unit,
            ellipsoid,
            definition,
            projections,
            ..Self::default()
        }
    }

    pub(super) fn geographic(datum: &Datum, degrees: f64) -> Self {
        Self::new(Kind::Geographic, datum, "+proj=longlat", degrees)
    }

    pub(super) fn projected(datum: &Datum, projection: &Projection, metres: f64) -> Self {
        Self::new(
            Kind::Projected,
            datum,
            &projection.definition().unwrap_or_default(),
            metres,
        )
    }

    pub fn wgs_84() -> Self {
        Self::geographic(&Datum::WGS_84, 1.0).with_code(4326)
    }

    pub fn web_mercator() -> Self {
        Self::new(Kind::Projected, &Datum::WGS_84, "+proj=webmerc +over", 1.0).with_code(3857)
    }

    pub fn from_epsg(code: u16) -> Option<Self> {
        match code {
            // EPSG has withdrawn the second.
            3857 | 3785 => Some(Self::web_mercator()),
            _ if let Some(system) = epsg::system(code) => Self::from_tree(&system),
            _ => {
                let (datum, projection, metres) = epsg::withdrawn(code)?;
                Some(Self::new(Kind::Projected, &datum, &projection, metres).with_code(code))
            }
        }
    }

    pub(super) fn from_wkt(text: &str) -> Option<Self> {
        let root = Node::parse(text)?;
        let mut crs = Self::from_tree(&root)?;
        if crs.epsg.is_none() {
            // An export's heights are metres, whatever vertical system these had.
            let text = match root.find(VERTICAL) {
                Some(_) => &text[horizontal(&root)?.span.clone()],
                None => text,
            };
            let text: String = text.lines().map(str::trim).collect();
            crs.keys = GeoKeys::of_codes(&[(key::MODEL_TYPE, key::USER_DEFINED)]);
            let citation = Value::Text(format!("{}{text}", key::WKT_FOLLOWS));
            crs.keys.0.insert(key::PROJECTED_CITATION, citation);
        }
        Some(crs)
    }

    fn from_tree(root: &Node) -> Option<Self> {
        let system = horizontal(root)?;
        let base = system.child(GEOGRAPHIC).unwrap_or(system);
        let mut datum = epsg::datum(base);
        let degrees = base.unit().map_or(1.0, degrees_in);
        let crs = if GEOGRAPHIC.contains(&system.keyword.as_str()) {
            Self::geographic(&datum, degrees)
        } else if names_web_mercator(&system.name()) {
            Self::web_mercator()
        } else {
            let metres = system.unit().unwrap_or(1.0);
            let conversion = system.child(&["CONVERSION"]).unwrap_or(system);
            let mut projection = Projection::from_wkt(conversion, degrees, metres);
            projection.directions = system.directions();
            if datum.shift.is_empty() {
                datum.shift = system.epsg().and_then(epsg::shift).unwrap_or_default();
            }
            Self::projected(&datum, &projection, metres)
        };
        let crs = system.epsg().into_iter().fold(crs, Self::with_code);
        Some(Self {
            vertical_unit: vertical_unit(root),
            ..crs
        })
    }

    fn with_code(self, code: u16) -> Self {
        let keys = GeoKeys::of_codes(&match self.kind {
            Kind::Geographic => [
                (key::MODEL_TYPE, key::GEOGRAPHIC),
                (key::GEOGRAPHIC_SYSTEM, code),
            ],
            _ => [
                (key::MODEL_TYPE, key::PROJECTED),
                (key::PROJECTED_SYSTEM, code),
            ],
        });
        Self {
            epsg: Some(code),
            keys,
            ..self
        }
    }

    /// Whether it has longitudes and latitudes.
    pub fn is_placed(&self) -> bool {
        !self.definition.is_empty()
    }

    pub fn is_web_mercator(&self) -> bool {
        self.definition.starts_with("+proj=webmerc")
    }

    pub fn is_in_feet(&self) -> bool {
        self.kind == Kind::Projected && (self.unit - 0.3048).abs() < 1e-4
    }

    /// What PROJ's numbers are multiplied by to give degrees or metres.
    fn per_proj_unit(&self) -> f64 {
        if self.kind == Kind::Geographic {
            1_f64.to_degrees()
        } else {
            1.0
        }
    }

    /// The longitude and latitude of coordinates, in degrees: on WGS 84 wherever the datum's shift is known.
    pub fn lon_lat(&self, at: DVec2) -> Option<DVec2> {
        let Some([own, degrees]) = self.projections.as_deref() else {
            return self.is_placed().then_some(at * self.unit);
        };
        Some(transform(own, degrees, at * self.unit / self.per_proj_unit())? * 1_f64.to_degrees())
    }

    /// The other way.
    pub fn coordinates(&self, lon_lat: DVec2) -> Option<DVec2> {
        let Some([own, degrees]) = self.projections.as_deref() else {
            return self.is_placed().then_some(lon_lat / self.unit);
        };
        Some(
            transform(degrees, own, lon_lat * 1_f64.to_radians())? * self.per_proj_unit()
                / self.unit,
        )
    }
}

fn horizontal(root: &Node) -> Option<&Node> {
    [PROJECTED, GEOGRAPHIC, LOCAL]
        .into_iter()
        .find_map(|keywords| root.find(keywords))
}

fn transform(from: &Proj, to: &Proj, at: DVec2) -> Option<DVec2> {
    let at = Some(at).filter(|at| at.abs().cmplt(DVec2::splat(1e12)).all())?;
    Some(DVec2::from(transform_xy(from, to, at.x, at.y).ok()?)).filter(|at| at.is_finite())
}

/// Metres in a unit of the heights in a vertical or compound system.
pub(super) fn vertical_unit(root: &Node) -> Option<f64> {
    let system = root.find(VERTICAL)?;
    let says_down = |node: &Node| node.name() == "direction" && node.number(1) == Some(-1.0);
    let is_depth = system.directions() == "d" || system.all(&["PARAMETER"]).any(says_down);
    Some(system.unit()? * if is_depth { -1.0 } else { 1.0 })
}

/// Its first descriptions give an ordinary Mercator projection, so only the name tells.
pub(super) fn names_web_mercator(description: &str) -> bool {
    let words = letters_and_digits(description);
    [
        "pseudomercator",
        "webmercator",
        "mercatorauxiliarysphere",
        "popularvisualisation",
    ]
    .iter()
    .any(|name| words.contains(name))
}

/// Coordinates mean the same in both.
impl PartialEq for Crs {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, self.unit, &self.definition) == (other.kind, other.unit, &other.definition)
    }
}

impl fmt::Debug for Crs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self}: {}", self.definition)
    }
}

impl fmt::Display for Crs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match (self.kind, self.unit) {
            (Kind::Geographic, 1.0) => "degrees",
            (Kind::Geographic, _) => "angles",
            _ if self.is_web_mercator() => "Web Mercator",
            (_, 1.0) => "projected metres",
            _ if self.is_in_feet() => "projected feet",
            _ => "projected units",
        })?;
        if !self.ellipsoid.is_earth() {
            write!(
                formatter,
                " on a planet of radius {:.0} km",
                self.ellipsoid.radius / 1e3
            )?;
        }
        self.epsg
            .map_or(Ok(()), |code| write!(formatter, " (EPSG:{code})"))
    }
}
