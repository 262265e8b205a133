//! Camera paths: rows of a CSV file, each with a time and a pose.

mod read;
mod trajectory;

use std::{io, path::Path, path::PathBuf};

use anyhow::Context;
use glam::{DVec2, Vec2};
use skyridge_renderer::Camera;
use skyridge_terrain::Edges;

use crate::{Description, Error, Stage};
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

    /// Tells a description where the path begins, or else that it counts x and y from the file's corner.
    pub fn prepare(&self, description: &mut Description) {
        let [latitude, longitude, ..] = self.sheet.rows[0].values;
        description.path_start =
            (self.sheet.in_degrees && latitude.abs() <= 90.0).then_some((latitude, longitude));
        description.keeps_grid |= !self.sheet.in_degrees;
    }

    /// The flight along this path over a world.
    pub fn over(&self, stage: &Stage) -> Result<Trajectory, Error> {
        let key = |row: &Row| {
            let on_line = |error: anyhow::Error| error.context(format!("line {}", row.line));
            let pose = self.pose(row, stage).map_err(on_line);
            Ok((row.time, pose.map_err(|error| fault(&self.file, error))?))
        };
        let rows = if self.sheet.in_degrees && stage.scene.plane().is_some() {
            along_great_circles(&self.sheet.rows)
        } else {
            self.sheet.rows.clone()
        };
        let keys: Result<_, Error> = rows.iter().map(key).collect();
        Ok(Trajectory::new(keys?))
    }

    fn pose(&self, row: &Row, stage: &Stage) -> anyhow::Result<Pose> {
        let mut pose = row.values;
        if self.sheet.in_degrees {
            let position = stage.locate(pose[0], pose[1])?;
            [pose[0], pose[1], pose[3]] = [
                position.x,
                position.y,
                pose[3] + f64::from(stage.north_at(position)),
            ];
        }
        if self.sheet.above_ground {
            let ground = stage.scene.altitude_at(DVec2::new(pose[0], pose[1]))?;
            let surface = ground.map(|ground| stage.flooded(ground));
            pose[2] += f64::from(surface.context("there is no ground here, beside the map, for `above_ground` to count from; move the row, or give `altitude`")?);
        }
        Ok(pose)
    }
}

/// Adds rows to legs that are too long to be straight and even on a plane.
fn along_great_circles(rows: &[Row]) -> Vec<Row> {
    /// In radians: 190 km on Earth.
    const LONGEST_LEG: f64 = 0.03;
    let point = |row: &Row| {
        let (north, level) = row.values[0].to_radians().sin_cos();
        (DVec2::from_angle(row.values[1].to_radians()) * level).extend(north)
    };
    let mut all = rows[..1].to_vec();
    for [from, to] in rows.array_windows() {
        let parts = (point(from).angle_between(point(to)) / LONGEST_LEG).ceil();
        for share in (1..parts as u32).map(|part| f64::from(part) / parts) {
            let (place, mut row) = (point(from).slerp(point(to), share), to.clone());
            row.time = from.time + (to.time - from.time) * share;
            for (part, (value, start)) in row.values.iter_mut().zip(from.values).enumerate() {
                let change = *value - start;
                *value = start
                    + share
                        * if part < 3 {
                            change
                        } else {
                            change - (change / 360.0).round() * 360.0
                        };
            }
            [row.values[0], row.values[1]] =
                [place.z.asin(), place.y.atan2(place.x)].map(f64::to_degrees);
            all.push(row);
        }
        all.push(to.clone());
    }
    all
}

/// Writes cameras, each with its time, as a path.
pub(crate) fn write(
    rows: impl Iterator<Item = (f64, Camera)>,
    stage: &Stage,
    mut sink: impl io::Write,
) -> io::Result<()> {
    let is_geographic = stage.geographic_pose(&stage.camera()).is_some();
    writeln!(
        sink,
        "{}",
        if is_geographic {
            HEADER.replace("x,y", "lat,lon")
        } else {
            HEADER.into()
        }
    )?;
    let (land, mut last) = (stage.scene.heightmap(), None::<Vec2>);
    for (time, camera) in rows {
        let (mut place, altitude, mut heading) = (
            camera.position.truncate(),
            camera.position.z,
            camera.heading,
        );
        // A new lap starts a map away, where the land is the same. A path must go straight on.
        if let (Some(last), Edges::Wrap, None) = (last, land.edges(), stage.scene.plane()) {
            place -= ((place - last) / land.extent()).round() * land.extent();
        }
        last = Some(place);
        match stage.geographic_pose(&camera) {
            Some((latitude, longitude, from_north)) => {
                write!(sink, "{time},{latitude:.8},{longitude:.8},{altitude},")?;
                heading = from_north;
            }
            None => write!(sink, "{time},{},{},{altitude},", place.x, place.y)?,
        }
        writeln!(sink, "{heading:.2},{:.2},{:.2}", camera.pitch, camera.roll)?;
    }
    Ok(())
}
