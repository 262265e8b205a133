//! Panoramas, maps, labels, tracks and video.

mod files;
mod following;
mod labels;
mod peaks;
mod projections;
mod tracks;
mod video;

use crate::Sandbox;
use crate::earth::land::asc;

/// A plain at 500 m round 46.05 N, 8.05 E in `a.asc`. A ridge of 900 m runs along 46.05 N west of 8.05 E, and cones
/// of 800 m stand on 46.08 N at 8.03 E and 8.07 E.
fn ridge() -> Sandbox {
    let sandbox = Sandbox::new();
    let height = |latitude: f64, longitude: f64| {
        let cone = |east: f64| 800.0 - (latitude - 46.0805).hypot((longitude - east) * 0.69) * 60e3;
        let ridge = if longitude < 8.05 {
            900.0 - (latitude - 46.0505).abs() * 80e3
        } else {
            0.0
        };
        ridge.max(cone(8.0305)).max(cone(8.0705)).max(500.0)
    };
    sandbox.write("a.asc", asc([46.0, 8.0], 100, 0.001, height));
    sandbox
}

/// From the south of it.
const VIEW: &str = "a.asc --plain --at-latlon 46.01,8.05,700 --look 0,0,0";

fn gpx(points: impl IntoIterator<Item = (f64, f64)>, inner: impl Fn(usize) -> String) -> String {
    let point = |(index, (latitude, longitude))| {
        format!(
            "<trkpt lat=\"{latitude:.7}\" lon=\"{longitude:.7}\">{}</trkpt>\n",
            inner(index)
        )
    };
    format!(
        "<?xml version=\"1.0\"?>\n<gpx><trk><trkseg>\n{}</trkseg></trk></gpx>",
        points
            .into_iter()
            .enumerate()
            .map(point)
            .collect::<String>()
    )
}

/// Evenly from one place to another.
fn straight(from: (f64, f64), to: (f64, f64), count: u32) -> impl Iterator<Item = (f64, f64)> {
    (0..count)
        .map(move |step| f64::from(step) / f64::from(count - 1))
        .map(move |share| {
            (
                from.0 + (to.0 - from.0) * share,
                from.1 + (to.1 - from.1) * share,
            )
        })
}
