//! Against GDAL's own programs, which write the files and say what they hold.

mod cases;
mod rasters;
mod systems;

use std::{
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use glam::DVec2;

/// Runs a program in a folder, and returns what it prints.
fn run(folder: &Path, program: &str, arguments: &[&str], input: &str) -> String {
    let mut child = Command::new(program)
        .current_dir(folder)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("{program}: {error}; install gdal-bin"));
    let mut pipe = child.stdin.take().unwrap();
    pipe.write_all(input.as_bytes()).unwrap();
    drop(pipe);
    let output = child.wait_with_output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{arguments:?}: {complaint}");
    String::from_utf8(output.stdout).unwrap()
}

/// With arguments that spaces separate.
fn translate(folder: &Path, arguments: &str) {
    let arguments: Vec<_> = arguments.split_whitespace().collect();
    run(folder, "gdal_translate", &arguments, "");
}

/// The coordinates in another system of a file's columns and rows.
fn transform(folder: &Path, file: &str, system: &str, places: &[DVec2]) -> Vec<DVec2> {
    let lines = places.iter().map(|at| format!("{} {}\n", at.x, at.y));
    let arguments = ["-output_xy", "-t_srs", system, file];
    let printed = run(
        folder,
        "gdaltransform",
        &arguments,
        &String::from_iter(lines),
    );
    let numbers = printed.split_whitespace().map(|word| word.parse().unwrap());
    let numbers: Vec<f64> = numbers.collect();
    numbers.chunks(2).map(DVec2::from_slice).collect()
}

/// A planet's two radii.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Planet(f64, f64);

const EARTH: Planet = Planet(6_378_137.0, 6_356_752.314_245);

impl Planet {
    fn degrees(self) -> String {
        match self {
            EARTH => "EPSG:4326".into(),
            Self(a, b) => format!("+proj=longlat +a={a} +b={b}"),
        }
    }

    /// Between two longitudes and latitudes that are near each other, by the radii of curvature.
    fn distance(self, from: DVec2, to: DVec2) -> f64 {
        let (Self(a, b), latitude) = (self, from.midpoint(to).y.to_radians());
        let squared = (a * latitude.cos()).powi(2) + (b * latitude.sin()).powi(2);
        let (meridian, normal) = ((a * b).powi(2) / squared.powf(1.5), a * a / squared.sqrt());
        let east = (to.x - from.x + 540.0).rem_euclid(360.0) - 180.0;
        (east.to_radians() * normal * latitude.cos()).hypot((to.y - from.y).to_radians() * meridian)
    }
}
