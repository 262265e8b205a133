//! The shapes of objects, and the boxes around them.

use super::element::Element;
use crate::Error;

/// The top left and the bottom right of a rectangle.
pub(super) type Area = [[f64; 2]; 2];

pub(super) fn is_upright_rectangle(object: &Element) -> Result<bool, Error> {
    let shapes = ["ellipse", "capsule", "point", "polygon", "polyline", "text"];
    Ok(object.number("rotation")?.unwrap_or(0.0) == 0.0
        && object.get("gid").is_none()
        && !shapes.iter().any(|shape| object.child(shape).is_some()))
}

/// The box around an object.
pub(super) fn bounds(object: &Element) -> Result<Area, Error> {
    let [x, y] = object.pair(["x", "y"], 0.0)?;
    let [width, height] = object.pair(["width", "height"], 0.0)?;
    let mut points = vec![[0.0, 0.0], [width, 0.0], [0.0, height], [width, height]];
    if let Some(line) = object.child("polygon").or(object.child("polyline")) {
        let point = |text: &str| {
            let (x, y) = text.split_once(',')?;
            Some([x.parse().ok()?, y.parse().ok()?])
        };
        let listed = line.get("points").unwrap_or_default().split_whitespace();
        points = listed
            .map(point)
            .collect::<Option<_>>()
            .ok_or_else(|| line.wrong("points"))?;
    }
    let (sine, cosine) = object
        .number("rotation")?
        .unwrap_or(0_f64)
        .to_radians()
        .sin_cos();
    let mut area = [[f64::INFINITY; 2], [f64::NEG_INFINITY; 2]];
    for [across, down] in points {
        let point = [
            x + across * cosine - down * sine,
            y + across * sine + down * cosine,
        ];
        for axis in 0..2 {
            area[0][axis] = area[0][axis].min(point[axis]);
            area[1][axis] = area[1][axis].max(point[axis]);
        }
    }
    Ok(area)
}
