//! Keeping a view: as a screenshot, as a row of a path, or as flags.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use skyridge::glam::{UVec2, Vec2, Vec3};
use skyridge::renderer::{Camera, Style};
use skyridge::world::{PictureFormat, Still};
use skyridge::{Stage, viewer::Viewer};

use crate::output::{Output, unused_name};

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

/// Writes a new file at the window's full resolution, without messages, and says so.
pub fn screenshot(viewer: &mut Viewer, size: UVec2) -> Result<String> {
    let (mut still, shot) = (Still::new(size, &viewer.renderer)?, viewer.shot());
    (viewer.stage).draw(&mut viewer.renderer, &shot, still.frame())?;
    let path = unused_name("skyridge-shot", "png");
    Output::writable(&path)?.write(|sink| Ok(still.encode(PictureFormat::Png, sink)?))?;
    Ok(format!("saved {}", path.display()))
}

/// A path file for `record`, which grows by a row at a time.
pub struct PathFile {
    path: PathBuf,
    rows: u32,
    time: f32,
    last: Camera,
}

/// Adds a row at the time when a cruising camera gets there, however long the pilot took, and says so.
/// If the file has gone, the next call begins another.
pub fn add_row(file: &mut Option<PathFile>, viewer: &Viewer) -> Result<String> {
    let last = viewer.shot().camera;
    let (at, look, is_geographic) = pose(&viewer.stage, &last);
    let (pose, columns) = (
        format!("{at},{look}\n"),
        if is_geographic { "lat,lon" } else { "x,y" },
    );
    let (path, rows, time) = if let Some(old) = file.take() {
        let leg = old.last.position.distance(last.position) / viewer.cruising_speed();
        let time = old.time + leg.max(SHORTEST_LEG);
        append(&old.path, &format!("{time:.1},{pose}"))
            .with_context(|| format!("cannot add to {}", old.path.display()))?;
        (old.path, old.rows + 1, time)
    } else {
        let path = unused_name("skyridge-path", "csv");
        let text = format!("time,{columns},altitude,heading,pitch,roll\n0,{pose}");
        Output::writable(&path)?.write_bytes(text.as_bytes())?;
        (path, 1, 0.0)
    };
    let notice = format!("saved row {rows} of {}", path.display());
    *file = Some(PathFile {
        path,
        rows,
        time,
        last,
    });
    Ok(notice)
}

/// Adds the whole row or none of it, since half of one would spoil the path.
fn append(path: &Path, row: &str) -> io::Result<()> {
    let mut file = OpenOptions::new().append(true).open(path)?;
    let length = file.metadata()?.len();
    file.write_all(row.as_bytes())
        .inspect_err(|_| drop(file.set_len(length)))
}
