//! GeoTIFF's and GDAL's tags.

use glam::{DAffine2, DVec2};
use tiff::{
    decoder::{IfdDecoder, ifd::Value},
    tags::Tag,
};

use crate::crs::Kind;
use crate::crs::geo_keys::{self as key, GeoKeys};
use crate::georeference::north_up;
use crate::import::error::{Fault, refuse};
use crate::import::input::parse_number;
use crate::import::metadata::{Metadata, parse_xml};

/// GDAL's XML, which holds a band's scale, offset and unit, and any other named item.
pub const GDAL_METADATA: Tag = Tag::Unknown(42_112);

fn doubles(tags: &mut IfdDecoder, tag: Tag) -> Result<Vec<f64>, Fault> {
    Ok(tags
        .find_tag(tag)?
        .map(Value::into_f64_vec)
        .transpose()?
        .unwrap_or_default())
}

/// Empty if the tag is missing. Its bytes are taken as they are, since citations come in many encodings.
fn text(tags: &mut IfdDecoder, tag: Tag) -> String {
    let count = tags
        .find_entry(tag)
        .map_or(0, |entry| entry.count().min(1 << 22));
    let mut bytes = vec![0; count as usize];
    let length = tags.find_tag_bytes(tag, &mut bytes, 0).ok().flatten();
    let letters = bytes
        .iter()
        .take(length.unwrap_or(0))
        .take_while(|&&byte| byte != 0);
    letters
        .map(|&byte| {
            if byte.is_ascii() {
                char::from(byte)
            } else {
                '_'
            }
        })
        .collect()
}

/// The metadata, and the item that Skyridge's own files have.
pub fn read(tags: &mut IfdDecoder) -> Result<(Metadata, Option<String>), Fault> {
    let directory = tags
        .find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?
        .unwrap_or_default();
    let keys = GeoKeys::from_tags(
        &directory,
        &doubles(tags, Tag::GeoDoubleParamsTag)?,
        &text(tags, Tag::GeoAsciiParamsTag),
    );
    let matrix = doubles(tags, Tag::ModelTransformationTag)?;
    let scale = doubles(tags, Tag::ModelPixelScaleTag)?;
    let ties = doubles(tags, Tag::ModelTiepointTag)?;
    let mut transform = match (&matrix[..], &scale[..], &ties[..]) {
        (_, &[east, south, ..], &[column, row, _, x, y, ..]) => Some(north_up(
            DVec2::new(x - column * east, y + row * south),
            DVec2::new(east, south),
        )),
        (&[a, c, _, x, b, d, _, y, ..], ..) => Some(DAffine2::from_cols_array(&[a, b, c, d, x, y])),
        (_, &[east, south, ..], _) => Some(north_up(DVec2::ZERO, DVec2::new(east, south))),
        (_, _, []) => None,
        _ => refuse!(
            "a grid that is placed by control points is not supported; make it north-up with `gdalwarp -r bilinear -dstalpha INPUT north-up.tif`"
        ),
    };
    if keys.code(key::RASTER_TYPE) == Some(key::PIXEL_IS_POINT) {
        transform =
            transform.map(|transform| transform * DAffine2::from_translation(DVec2::splat(-0.5)));
    }
    let crs = keys.into_crs();
    // As in GDAL, the third dimension counts only in a file that has a vertical system.
    let vertical = match (&scale[..], &ties[..]) {
        (&[_, _, scale], &[_, _, stored, _, _, z, ..])
            if scale != 0.0 && crs.vertical_unit.is_some() =>
        {
            Some((scale, z - stored * scale))
        }
        _ => None,
    };

    let xml = text(tags, GDAL_METADATA);
    let xml = parse_xml(&xml).ok();
    let item = |attribute: &str, value: &str| {
        let mut items = xml
            .as_ref()?
            .root_element()
            .children()
            .filter(|item| item.attribute("sample").is_none_or(|band| band == "0"));
        let item = items.find(|item| {
            item.attribute(attribute)
                .is_some_and(|given| given.eq_ignore_ascii_case(value))
        })?;
        Some(item.text()?.trim().to_owned())
    };
    let number = |role: &str| parse_number(&item("role", role)?);
    let (scale, offset) = match (number("scale"), number("offset")) {
        (None, None) => vertical.unzip(),
        given => given,
    };
    let metadata = Metadata {
        transform,
        crs: Some(crs).filter(|crs| crs.kind != Kind::Unknown || crs.vertical_unit.is_some()),
        nodata: parse_number(&text(tags, Tag::GdalNodata)),
        scale,
        offset,
        unit: item("role", "unittype").or_else(|| item("name", "units")),
    };
    Ok((metadata, item("name", super::saved::ITEM)))
}
