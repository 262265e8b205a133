//! Keeping a view: as a screenshot, as a row of a path, or as flags.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use skyridge::renderer::{Camera, Style};
use skyridge::world::{PictureFormat, Still};
use skyridge::{glam::UVec2, viewer::Viewer};

use crate::output::{Output, unused_name};

/// Two rows of a path are at least so many seconds apart.
const SHORTEST_LEG: f32 = 2.0;

/// Enough digits that a view comes back the same on land of any scale.
fn position(camera: &Camera) -> String {
    let [x, y, altitude] = camera.position.to_array();
    format!("{x},{y},{altitude}")
}

fn angles<const N: usize>(degrees: [f32; N]) -> String {
    // Adding zero turns -0 into 0.
    let rounded = degrees.map(|angle| ((angle * 100.0).round() / 100.0 + 0.0).to_string());
    rounded.join(",")
}

fn look(camera: &Camera) -> String {
    angles([camera.heading, camera.pitch, camera.roll])
}

/// The flags with which `render` shows the same view.
pub fn flags(viewer: &Viewer) -> String {
    let (camera, sun) = (&viewer.shot().camera, viewer.stage.scene.sun());
    let at = position(camera);
    let look = look(camera);
    let sun = angles([sun.azimuth, sun.elevation]);
    let is_classic = viewer.renderer.style == Style::Classic;
    let style = if is_classic { " --style classic" } else { "" };
    format!(
        "--at {at} --look {look} --fov {} --sun {sun}{style}",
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
    let pose = format!("{},{}\n", position(&last), look(&last));
    let (path, rows, time) = if let Some(old) = file.take() {
        let leg = old.last.position.distance(last.position) / viewer.cruising_speed();
        let time = old.time + leg.max(SHORTEST_LEG);
        append(&old.path, &format!("{time:.1},{pose}"))
            .with_context(|| format!("cannot add to {}", old.path.display()))?;
        (old.path, old.rows + 1, time)
    } else {
        let path = unused_name("skyridge-path", "csv");
        let text = format!("time,x,y,altitude,heading,pitch,roll\n0,{pose}");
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
