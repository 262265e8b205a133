//! GeoJSON (RFC 7946): its lines and its points.

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::contents::{Contents, Fix, seconds};

pub fn read(text: &str) -> Result<Contents> {
    let mut contents = Contents::default();
    add(
        &mut contents,
        &serde_json::from_str(text).context("it is not JSON")?,
        &Value::Null,
    )?;
    Ok(contents)
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn fix_of(position: &Value) -> Result<Fix> {
    let [Some(longitude), Some(latitude), height] = [0, 1, 2].map(|index| position[index].as_f64())
    else {
        bail!("a position needs a longitude and a latitude");
    };
    Ok(Fix::new(latitude, longitude)?.with(height, None))
}

/// The first of these properties that has text or a number, in any letter case.
fn property(properties: &Value, keys: &[&str]) -> Option<String> {
    keys.iter().find_map(|key| {
        match properties
            .as_object()?
            .iter()
            .find(|entry| entry.0.eq_ignore_ascii_case(key))?
            .1
        {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        }
    })
}

fn add(contents: &mut Contents, object: &Value, properties: &Value) -> Result<()> {
    let coordinates = &object["coordinates"];
    // Converters from GPX keep the times in either.
    let times = properties
        .get("coordTimes")
        .unwrap_or(&properties["coordinateProperties"]["times"]);
    match object["type"].as_str() {
        Some("Feature") => add(contents, &object["geometry"], &object["properties"]),
        Some("LineString") => add_line(contents, coordinates, times),
        Some("MultiLineString") => (items(coordinates).iter().enumerate())
            .try_for_each(|(index, line)| add_line(contents, line, &times[index])),
        Some("Point") => add_point(contents, coordinates, properties),
        Some("MultiPoint") => items(coordinates)
            .iter()
            .try_for_each(|point| add_point(contents, point, properties)),
        _ => [object, &object["features"], &object["geometries"]]
            .into_iter()
            .flat_map(items)
            .try_for_each(|member| add(contents, member, properties)),
    }
}

fn add_line(contents: &mut Contents, line: &Value, times: &Value) -> Result<()> {
    contents.begin_line();
    (items(line).iter().enumerate()).try_for_each(|(index, position)| {
        contents.add_fix(Fix {
            time: times[index].as_str().and_then(seconds),
            ..fix_of(position)?
        })
    })
}

fn add_point(contents: &mut Contents, position: &Value, properties: &Value) -> Result<()> {
    let fix = fix_of(position)?;
    let own_height = fix
        .height
        .filter(|&height| height != 0.0)
        .map(|height| height.to_string());
    let [name, height, prominence] = [
        property(properties, &["name", "title"]),
        property(properties, &["height", "ele", "elevation"]).or(own_height),
        property(properties, &["prominence"]),
    ]
    .map(Option::unwrap_or_default);
    contents.add_place(&name, [fix.latitude, fix.longitude], [&height, &prominence])
}
