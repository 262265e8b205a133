//! A view as text: as flags, or as a row of a path. The web page uses this file too.

use skyridge::glam::{UVec2, Vec2, Vec3};
use skyridge::renderer::{Camera, Style};
use skyridge::{Stage, viewer::Viewer};

/// Two rows of a path are at least so many seconds apart.
const SHORTEST_LEG: f32 = 2.0;

/// A camera's position and its look, with enough digits that a view comes back the same on land of any scale; and
/// whether that position is a latitude and longitude.
fn pose(stage: &Stage, camera: &Camera) -> (String, String, bool) {
    let (Vec3 { x, y, z: altitude }, geographic) = (camera.position, stage.geographic_pose(camera));
    let (place, heading) = match geographic {
        Some((latitude, longitude, heading)) => (format!("{latitude:.7},{longitude:.7}"), heading),
        None => (format!("{x},{y}"), camera.heading),
    };
    (
        format!("{place},{altitude}"),
        angles([heading, camera.pitch, camera.roll]),
        geographic.is_some(),
    )
}

fn angles<const N: usize>(degrees: [f32; N]) -> String {
    // Adding zero turns -0 into 0.
    let rounded = degrees.map(|angle| ((angle * 100.0).round() / 100.0 + 0.0).to_string());
    rounded.join(",")
}

/// The place under a point of the window, as the flag that names it; `None` for the sky.
pub fn place_under(viewer: &Viewer, point: Vec2, size: UVec2) -> Option<String> {
    let place = viewer
        .stage
        .scene
        .pick(&viewer.shot().camera, point, size, false)
        .ok()??;
    Some(match viewer.stage.lat_lon_at(place.truncate()) {
        Some((latitude, longitude)) => format!(
            "--toward-latlon {latitude:.6},{longitude:.6},{:.1}",
            place.z
        ),
        None => format!(
            "--toward {},{},{}",
            place.x as f32, place.y as f32, place.z as f32
        ),
    })
}

/// The flags with which `render` shows the same view.
pub fn flags(viewer: &Viewer) -> String {
    let (camera, sun) = (&viewer.shot().camera, viewer.stage.scene.sun());
    let (at, look, is_geographic) = pose(&viewer.stage, camera);
    let flag = if is_geographic { "--at-latlon" } else { "--at" };
    let sun = angles([sun.azimuth, sun.elevation]);
    let is_classic = viewer.renderer.style == Style::Classic;
    let style = if is_classic { " --style classic" } else { "" };
    format!(
        "{flag} {at} --look {look} --fov {} --sun {sun}{style}",
        camera.fov
    )
}

/// The last row of a path for `record`.
#[derive(Clone, Copy)]
pub struct Row {
    /// From 1.
    pub number: u32,
    time: f32,
    camera: Camera,
}

/// The row after `last` and its text, at the time when a cruising camera gets there, however long the pilot took.
/// The first comes with the header.
pub fn next_row(last: Option<Row>, viewer: &Viewer) -> (Row, String) {
    let camera = viewer.shot().camera;
    let (at, look, is_geographic) = pose(&viewer.stage, &camera);
    let (number, time, start) = if let Some(last) = last {
        let leg = last.camera.position.distance(camera.position) / viewer.cruising_speed();
        let time = last.time + leg.max(SHORTEST_LEG);
        (last.number + 1, time, format!("{time:.1}"))
    } else {
        let columns = if is_geographic { "lat,lon" } else { "x,y" };
        let header = format!("time,{columns},altitude,heading,pitch,roll");
        (1, 0.0, format!("{header}\n0"))
    };
    let row = Row {
        number,
        time,
        camera,
    };
    (row, format!("{start},{at},{look}\n"))
}
