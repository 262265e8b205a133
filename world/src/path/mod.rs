//! Camera paths: rows of a CSV file, each with a time and a pose.

mod read;
mod trajectory;

use std::{io, path::Path, path::PathBuf};

use anyhow::Context;
use glam::{DVec2, Vec2};
use skyridge_renderer::Camera;
use skyridge_terrain::{Edges, Heightmap};

use crate::{Error, Stage};
use read::{HEADER, Row, Sheet};
use trajectory::Pose;
pub use trajectory::Trajectory;

/// A path as its file gives it, which may need the terrain to say where it runs.
#[derive(Clone, Debug)]
pub struct CameraPath {
    file: PathBuf,
    sheet: Sheet,
}

fn fault(file: &Path, cause: anyhow::Error) -> Error {
    let (path, cause) = (file.to_owned(), format!("{cause:#}"));
    Error::Path { path, cause }
}

impl CameraPath {
    /// Reads CSV with the header `time,x,y,altitude,heading,pitch,roll`. It may have `lat,lon` for `x,y`,
    /// and `above_ground` for `altitude`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = path.as_ref().to_owned();
        let sheet = read::file(&file).map_err(|error| fault(&file, error))?;
        Ok(Self { file, sheet })
    }

    /// The seconds from the first row to the last.
    pub fn duration(&self) -> f64 {
        let rows = &self.sheet.rows;
        rows[rows.len() - 1].time - rows[0].time
    }

    /// The flight along this path over a world.
    pub fn over(&self, stage: &Stage) -> Result<Trajectory, Error> {
        let key = |row: &Row| {
            let on_line = |error: anyhow::Error| error.context(format!("line {}", row.line));
            let pose = self.pose(row, stage).map_err(on_line);
            Ok((row.time, pose.map_err(|error| fault(&self.file, error))?))
        };
        let keys: Result<_, Error> = self.sheet.rows.iter().map(key).collect();
        Ok(Trajectory::new(keys?))
    }

    fn pose(&self, row: &Row, stage: &Stage) -> anyhow::Result<Pose> {
        let mut pose = row.values;
        if self.sheet.in_degrees {
            [pose[0], pose[1]] = stage.position_at(pose[0], pose[1])?.as_dvec2().to_array();
        }
        if self.sheet.above_ground {
            let surface = stage.surface_at(DVec2::new(pose[0], pose[1]).as_vec2());
            pose[2] += f64::from(surface.context("there is no ground here, beside the map, for `above_ground` to count from; move the row, or give `altitude`")?);
        }
        Ok(pose)
    }
}

/// Writes cameras, each with its time, as a path.
pub(crate) fn write(
    rows: impl Iterator<Item = (f64, Camera)>,
    land: &Heightmap,
    mut sink: impl io::Write,
) -> io::Result<()> {
    writeln!(sink, "{HEADER}")?;
    let mut last: Option<Vec2> = None;
    for (time, camera) in rows {
        let (mut place, altitude) = (camera.position.truncate(), camera.position.z);
        // A new lap starts a map away, where the land is the same. A path must go straight on.
        if let (Some(last), Edges::Wrap) = (last, land.edges()) {
            place -= ((place - last) / land.extent()).round() * land.extent();
        }
        last = Some(place);
        let [heading, pitch, roll] = [camera.heading, camera.pitch, camera.roll];
        write!(sink, "{time},{},{},{altitude},", place.x, place.y)?;
        writeln!(sink, "{heading:.2},{pitch:.2},{roll:.2}")?;
    }
    Ok(())
}
