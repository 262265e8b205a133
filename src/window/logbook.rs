//! What the pilot takes home: screenshots, rows of a path, and views as flags.

use std::{
    fs::OpenOptions,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use skyridge::{
    glam::UVec2,
    renderer::{Camera, Sun},
};

use crate::cli::{
    output::{Output, unused_name},
    picture_file::PictureFormat,
};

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
pub fn flags(camera: &Camera, sun: Sun) -> String {
    format!(
        "--at {} --look {} --fov {} --sun {}",
        position(camera),
        look(camera),
        camera.fov,
        angles([sun.azimuth, sun.elevation])
    )
}

fn write_new(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    Output::new(path, [""; 0])?.write(|sink| write(sink))
}

/// Writes a new file, and gives its name.
pub fn screenshot(pixels: &[[u8; 4]], size: UVec2) -> Result<PathBuf> {
    let path = unused_name("skyridge-shot", "png");
    write_new(&path, |sink| PictureFormat::Png.encode(pixels, size, sink))?;
    Ok(path)
}

/// A path file for `record`, which grows by a row at a time.
pub struct Route {
    pub path: PathBuf,
    pub rows: u32,
    time: f32,
    last: Camera,
}

impl Route {
    /// Starts a new file.
    pub fn begin(camera: &Camera) -> Result<Self> {
        let path = unused_name("skyridge-path", "csv");
        let row = format!("0,{},{}", position(camera), look(camera));
        write_new(&path, |sink| {
            Ok(writeln!(
                sink,
                "time,x,y,altitude,heading,pitch,roll\n{row}"
            )?)
        })?;
        Ok(Self {
            path,
            rows: 1,
            time: 0.0,
            last: *camera,
        })
    }

    /// Adds a row at the time when a camera of this speed gets there, however long the pilot took.
    pub fn extend(&mut self, camera: &Camera, speed: f32) -> Result<()> {
        let leg = self.last.position.distance(camera.position) / speed;
        let time = self.time + leg.max(SHORTEST_LEG);
        let row = format!("{time:.1},{},{}\n", position(camera), look(camera));
        let file = OpenOptions::new().append(true).open(&self.path);
        file.and_then(|mut file| file.write_all(row.as_bytes()))
            .with_context(|| format!("cannot add to {}", self.path.display()))?;
        (self.rows, self.time, self.last) = (self.rows + 1, time, *camera);
        Ok(())
    }
}
