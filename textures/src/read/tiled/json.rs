//! TMJ, TSJ and TJ files to the elements that TMX has for the same things.

use serde_json::{Map, Value};

use super::element::{Element, too_deep};
use crate::Error;

type Object = Map<String, Value>;

pub(super) fn parse(bytes: &[u8], root: &str, format: &str) -> Result<Element, Error> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let object: Object = serde_json::from_str(&text).map_err(|cause| {
        if cause.to_string().starts_with("recursion limit") {
            return too_deep();
        }
        Error::damaged(format, cause)
    })?;
    // Older files do not say what they are.
    let name = object.get("type").and_then(Value::as_str).unwrap_or(root);
    Ok(element(name, &object))
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        // Some exporters write 16.0 for 16.
        Value::Number(number) => Some(number.as_f64()?.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}

/// An element with some of an object's values, each as `(attribute, key)`.
fn part(name: &str, object: &Object, keys: &[(&str, &str)]) -> Element {
    let attribute = |&(name, key): &(&str, &str)| Some((name.into(), scalar(object.get(key)?)?));
    Element {
        name: name.into(),
        attributes: keys.iter().filter_map(attribute).collect(),
        ..Element::default()
    }
}

fn cells(data: Option<&Value>) -> String {
    match data {
        Some(Value::Array(cells)) => cells
            .iter()
            .map(|cell| scalar(cell).unwrap_or("?".into()) + ",")
            .collect(),
        Some(Value::String(base64)) => base64.clone(),
        _ => String::new(),
    }
}

fn objects(list: &Value) -> impl Iterator<Item = &Object> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_object)
}

fn layer(object: &Object) -> Element {
    match object.get("type").and_then(Value::as_str) {
        Some(kind @ ("group" | "objectgroup" | "imagelayer")) => element(kind, object),
        _ => {
            let keys = [("encoding", "encoding"), ("compression", "compression")];
            let mut data = part("data", object, &keys);
            data.text = cells(object.get("data"));
            let chunk = |chunk| Element {
                text: cells(Object::get(chunk, "data")),
                ..element("chunk", chunk)
            };
            data.children.extend(
                object
                    .get("chunks")
                    .into_iter()
                    .flat_map(objects)
                    .map(chunk),
            );
            Element {
                children: vec![data],
                ..element("layer", object)
            }
        }
    }
}

fn element(name: &str, object: &Object) -> Element {
    let mut made = part(name, object, &[]);
    for (key, value) in object {
        let each = |name| objects(value).map(move |object| element(name, object));
        let children = &mut made.children;
        match (key.as_str(), value) {
            ("data", _) => {}
            ("layers", _) => children.extend(objects(value).map(layer)),
            ("tilesets", _) => children.extend(each("tileset")),
            ("objects", _) => children.extend(each("object")),
            // Before Tiled 1.2, tiles were listed by their ids.
            ("tiles", Value::Object(tiles)) => {
                children.extend(tiles.iter().filter_map(|(id, tile)| {
                    let mut tile = element("tile", tile.as_object()?);
                    tile.attributes.push(("id".into(), id.clone()));
                    Some(tile)
                }))
            }
            ("tiles", _) => children.extend(each("tile")),
            ("image", _) => {
                let keys = [
                    ("source", "image"),
                    ("width", "imagewidth"),
                    ("height", "imageheight"),
                    ("trans", "transparentcolor"),
                ];
                children.push(part("image", object, &keys));
            }
            ("animation", _) => children.push(Element {
                children: each("frame").collect(),
                ..part(key, object, &[])
            }),
            ("polygon" | "polyline", _) => {
                let point =
                    |point: &Object| Some(format!("{},{} ", point.get("x")?, point.get("y")?));
                let points = objects(value).filter_map(point).collect();
                children.push(Element {
                    attributes: vec![("points".into(), points)],
                    ..part(key, object, &[])
                });
            }
            ("ellipse" | "point" | "capsule", Value::Bool(true)) => {
                children.push(part(key, object, &[]))
            }
            ("tileoffset" | "objectgroup" | "object" | "text", Value::Object(inner)) => {
                children.push(element(key, inner));
            }
            _ => made
                .attributes
                .extend(scalar(value).map(|value| (key.clone(), value))),
        }
    }
    made
}
