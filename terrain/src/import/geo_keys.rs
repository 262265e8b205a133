//! GeoTIFF's tags, and the keys that one of them holds (OGC 19-008r4).

use std::{
    collections::BTreeMap,
    io::{Read, Seek},
};

use glam::DVec2;
use tiff::{
    decoder::{Decoder, ifd::Value},
    tags::Tag,
};

use super::error::{Fault, refuse};
use crate::{
    Georeference,
    georeference::{Units, names_web_mercator},
};

pub const MODEL_TYPE: u16 = 1024;
pub const RASTER_TYPE: u16 = 1025;
pub const GEOGRAPHIC_SYSTEM: u16 = 2048;
const ANGULAR_UNITS: u16 = 2054;
pub const PROJECTED_SYSTEM: u16 = 3072;
const PROJECTION_PARAMETERS: std::ops::RangeInclusive<u16> = 3074..=3095;
pub const LINEAR_UNITS: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
pub const VERTICAL_UNITS: u16 = 4099;

pub const PROJECTED: u16 = 1;
pub const GEOGRAPHIC: u16 = 2;
pub const PIXEL_IS_AREA: u16 = 1;
const PIXEL_IS_POINT: u16 = 2;
const USER_DEFINED: u16 = 32_767;
pub const METRE: u16 = 9001;
const DEGREES: [u16; 2] = [9102, 9122];
const WEB_MERCATOR: [u16; 2] = [3857, 3785];

/// EPSG's codes for the metre, foot, US survey foot and kilometre.
const METRES_IN: [(u16, f64); 4] = [
    (METRE, 1.0),
    (9002, 0.3048),
    (9003, 1200.0 / 3937.0),
    (9036, 1000.0),
];

pub fn code_of(units: Units) -> u16 {
    METRES_IN
        .iter()
        .find(|&&(_, metres)| units == Units::Ground(metres))
        .map_or(METRE, |&(code, _)| code)
}

/// What a TIFF says of its place.
#[derive(Default)]
pub(super) struct Placement {
    pub georeference: Option<Georeference>,
    /// The file's first row is its southernmost.
    pub south_first: bool,
    /// Metres in a unit of height.
    pub vertical_unit: Option<f64>,
}

impl Placement {
    pub fn read(decoder: &mut Decoder<impl Read + Seek>) -> Result<Self, Fault> {
        let (width, height) = decoder.dimensions()?;
        let cells = DVec2::new(width.into(), height.into());
        let matrix = doubles(decoder, Tag::ModelTransformationTag)?;
        let scale = doubles(decoder, Tag::ModelPixelScaleTag)?;
        let ties = doubles(decoder, Tag::ModelTiepointTag)?;
        // `step` is to the east and to the south, and may be negative.
        let (mut corner, step) = match (&matrix[..], &scale[..], &ties[..]) {
            (_, &[east, south, ..], &[column, row, _, x, y, ..]) => (
                DVec2::new(x - column * east, y + row * south),
                DVec2::new(east, south),
            ),
            (&[east, 0.0, _, x, 0.0, north, _, y, ..], ..) => {
                (DVec2::new(x, y), DVec2::new(east, -north))
            }
            (_, &[east, south, ..], _) => (DVec2::ZERO, DVec2::new(east, south)),
            ([], _, []) => return Ok(Self::default()),
            _ => refuse!(
                "a grid that is rotated, or placed by control points, is not supported; make it north-up with `gdalwarp INPUT north-up.tif`"
            ),
        };
        if !(corner.is_finite() && step.is_finite() && step.x > 0.0 && step.y != 0.0) {
            refuse!(
                "cells of {} x {} are not supported; make the grid north-up with `gdalwarp INPUT north-up.tif`",
                step.x,
                step.y
            );
        }

        let keys = read_keys(decoder)?;
        let code = |key: u16| keys.get(&key).map(|&value| value as u16);
        let metres_in = |key: u16| {
            METRES_IN
                .iter()
                .find(|unit| Some(unit.0) == code(key))
                .map(|unit| unit.1)
        };
        if code(RASTER_TYPE) == Some(PIXEL_IS_POINT) {
            corner += step * DVec2::new(-0.5, 0.5);
        }
        corner.y = corner.y.max(corner.y - step.y * cells.y);
        let mut place = Georeference::unnamed(corner, step.abs(), cells);
        let named = |key: u16| code(key).filter(|code| (1..USER_DEFINED).contains(code));
        let citations = text(decoder, Tag::GeoAsciiParamsTag);
        if code(MODEL_TYPE) == Some(GEOGRAPHIC) {
            if code(ANGULAR_UNITS).is_some_and(|units| !DEGREES.contains(&units)) {
                refuse!(
                    "angles that are not degrees are not supported; convert it with `gdalwarp -t_srs EPSG:4326 INPUT degrees.tif`"
                );
            }
            (place.units, place.epsg) = (Units::Degrees, named(GEOGRAPHIC_SYSTEM));
        } else if named(PROJECTED_SYSTEM).is_some_and(|code| WEB_MERCATOR.contains(&code))
            || names_web_mercator(&citations)
        {
            (place.units, place.epsg) = (Units::WebMercator, Some(WEB_MERCATOR[0]));
        } else if code(MODEL_TYPE) == Some(PROJECTED) || code(LINEAR_UNITS).is_some() {
            let metres = metres_in(LINEAR_UNITS).or(keys.get(&LINEAR_UNIT_SIZE).copied());
            (place.units, place.epsg) = (
                Units::Ground(metres.unwrap_or(1.0)),
                named(PROJECTED_SYSTEM),
            );
            if place.epsg.is_none() && code(MODEL_TYPE).is_some() {
                place.parameters = keys
                    .range(PROJECTION_PARAMETERS)
                    .map(|(&key, &value)| (key, value))
                    .collect();
            }
        }
        Ok(Self {
            georeference: Some(place),
            south_first: step.y < 0.0,
            vertical_unit: metres_in(VERTICAL_UNITS),
        })
    }
}

/// The keys whose value is a code or a number.
fn read_keys(decoder: &mut Decoder<impl Read + Seek>) -> Result<BTreeMap<u16, f64>, Fault> {
    let directory = decoder
        .find_tag_unsigned_vec::<u16>(Tag::GeoKeyDirectoryTag)?
        .unwrap_or_default();
    let numbers = doubles(decoder, Tag::GeoDoubleParamsTag)?;
    let entries = directory.as_chunks().0.iter().skip(1);
    Ok(entries
        .filter_map(|&[key, tag, _, value]| match tag {
            0 => Some((key, value.into())),
            _ if tag == Tag::GeoDoubleParamsTag.to_u16() => {
                Some((key, *numbers.get(usize::from(value))?))
            }
            _ => None,
        })
        .collect())
}

fn doubles(decoder: &mut Decoder<impl Read + Seek>, tag: Tag) -> Result<Vec<f64>, Fault> {
    Ok(decoder
        .find_tag(tag)?
        .map(Value::into_f64_vec)
        .transpose()?
        .unwrap_or_default())
}

/// Empty if the tag is missing or is not text.
pub(super) fn text(decoder: &mut Decoder<impl Read + Seek>, tag: Tag) -> String {
    decoder.get_tag_ascii_string(tag).unwrap_or_default()
}
