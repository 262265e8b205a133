//! From a projection's name and parameters, in any dialect, to PROJ's.

use std::collections::BTreeMap;

use super::{datum::degrees_in, wkt::Node};

/// Part of a method's name, and PROJ's name for it. The first that fits counts.
const METHODS: [(&str, &str); 37] = [
    ("pseudomercator", "webmerc"),
    ("auxiliarysphere", "webmerc"),
    ("zoned", ""),
    ("transversemercator", "tmerc"),
    ("gausskruger", "tmerc"),
    ("swissoblique", "somerc"),
    ("laborde", "labrd"),
    ("obliquemercator", "omerc"),
    ("rectifiedskew", "omerc"),
    ("mercator", "merc"),
    ("conformalconic", "lcc"),
    ("conicconformal", "lcc"),
    ("albers", "aea"),
    ("azimuthalequalarea", "laea"),
    ("azimuthalequidistant", "aeqd"),
    ("equidistantconic", "eqdc"),
    ("obliquestereographic", "sterea"),
    ("doublestereographic", "sterea"),
    ("stereographic", "stere"),
    ("equirectangular", "eqc"),
    ("equidistantcylindrical", "eqc"),
    ("platecarree", "eqc"),
    ("cylindricalequalarea", "cea"),
    ("behrmann", "cea"),
    ("cassini", "cass"),
    ("polyconic", "poly"),
    ("sinusoidal", "sinu"),
    ("mollweide", "moll"),
    ("robinson", "robin"),
    ("miller", "mill"),
    ("orthographic", "ortho"),
    ("gnomonic", "gnom"),
    ("equalearth", "eqearth"),
    ("krovak", "krovak"),
    ("newzealandmapgrid", "nzmg"),
    ("colombiaurban", "col_urban"),
    ("planocartesiano", "col_urban"),
];

/// Part of a parameter's name, and PROJ's name for it. The first that fits counts.
const PARAMETERS: [(&str, &str); 14] = [
    ("easting", "x_0"),
    ("northing", "y_0"),
    ("height", "h_0"),
    ("scalefactor", "k_0"),
    ("colatitude", "alpha"),
    ("azimuth", "alpha"),
    ("rectified", "gamma"),
    ("planerotation", "gamma"),
    ("parallel2", "lat_2"),
    ("2ndstandard", "lat_2"),
    ("parallel", "lat_1"),
    ("latitude", "lat_0"),
    ("longitude", "lon_0"),
    ("meridian", "lon_0"),
];

#[derive(Clone, Debug, Default)]
pub struct Projection {
    /// Its letters and digits, in lower case.
    pub method: String,
    /// By PROJ's names, in degrees and metres.
    pub parameters: BTreeMap<&'static str, f64>,
    /// Where the axes point, as [`Node::directions`] gives it.
    pub directions: String,
}

impl Projection {
    /// From the node that lists the parameters. Those without a unit are in so many degrees or metres.
    pub fn from_wkt(node: &Node, degrees: f64, metres: f64) -> Self {
        let parameter = |parameter: &Node| {
            let name = parameter.name();
            let key = PARAMETERS.iter().find(|known| name.contains(known.0))?.1;
            let unit = match key {
                "x_0" | "y_0" | "h_0" => parameter.unit().unwrap_or(metres),
                "k_0" => parameter.unit().unwrap_or(1.0),
                _ => parameter.unit().map_or(degrees, degrees_in),
            };
            Some((key, parameter.number(1)? * unit))
        };
        let method = node.child(&["PROJECTION", "METHOD"]);
        Self {
            method: method.map(Node::name).unwrap_or_default(),
            parameters: node.all(&["PARAMETER"]).filter_map(parameter).collect(),
            directions: String::new(),
        }
    }

    /// In PROJ's words; `None` for a method that it does not have.
    pub fn definition(&self) -> Option<String> {
        let says = |words: &str| self.method.contains(words);
        let mut name = METHODS.iter().find(|known| says(known.0))?.1;
        let (mut values, mut flags) = (self.parameters.clone(), String::new());
        let given = |key: &str| self.parameters.get(key).copied();
        let mut rename = |old: &str, new: &'static str| {
            values.remove(old).map(|value| values.insert(new, value));
        };
        match name {
            "" => return None,
            "omerc" if given("alpha") == Some(90.0) && !self.counts_from_equator() => {
                name = "somerc"
            }
            "omerc" => {
                rename("lon_0", "lonc");
                flags += if self.counts_from_equator() {
                    " +no_uoff"
                } else {
                    ""
                };
            }
            "labrd" => rename("alpha", "azi"),
            "cea" if says("behrmann") => drop(values.insert("lat_ts", 30.0)),
            // Esri turns the plane for the variant whose axes point east and north.
            "krovak" if given("gamma") == Some(0.0) && self.directions.is_empty() => {
                flags += " +axis=swu"
            }
            "merc" | "eqc" | "cea" => rename("lat_1", "lat_ts"),
            "lcc" => {
                values
                    .entry("lat_1")
                    .or_insert(given("lat_0").unwrap_or(0.0));
            }
            "stere" if says("polar") || says("pole") => {
                let true_at = values.remove("lat_1").or(given("lat_0"))?;
                values.extend([("lat_0", 90_f64.copysign(true_at)), ("lat_ts", true_at)]);
            }
            _ => {}
        }
        // A map of these may run on across the 180th meridian.
        if matches!(name, "webmerc" | "merc" | "eqc" | "cea" | "mill") {
            flags += " +over";
        }
        flags += match self.directions.as_str() {
            "sw" => " +axis=swu",
            "wn" | "nw" => " +axis=wnu",
            _ if self.directions == "ws" || says("southorient") => " +axis=wsu",
            _ => "",
        };
        let values = values.iter().map(|(key, value)| format!(" +{key}={value}"));
        Some(format!("+proj={name}{}{flags}", values.collect::<String>()))
    }

    /// Hotine's oblique Mercator has its false origin there, or else at its centre.
    fn counts_from_equator(&self) -> bool {
        let method = self.method.as_str();
        method == "hotineobliquemercator"
            || method.ends_with("varianta")
            || method.ends_with("origin")
    }
}
