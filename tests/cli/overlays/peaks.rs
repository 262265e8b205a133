//! Real summits, against a brute-force caster that reads the files itself.

use std::collections::HashMap;
use std::f64::consts::PI;

use geographiclib_rs::{Geodesic, InverseGeodesic};
use rayon::prelude::*;

use super::labels::listed;
use crate::Sandbox;
use crate::earth::{geodesics::Tiles, land::real};

type Peak = (String, f64, f64);

/// Whether the highest ground within 150 m of a peak shows over all the land that is further from it than 200 m.
fn is_seen(
    height: &(impl Fn(f64, f64) -> f64 + Sync),
    eye: [f64; 3],
    &(_, latitude, longitude): &Peak,
) -> bool {
    let near = (-10..=10)
        .flat_map(|y| (-10..=10).map(move |x| (f64::from(x), f64::from(y))))
        .filter(|(x, y)| x.hypot(*y) <= 10.0);
    let near = near.map(|(x, y)| {
        (
            latitude + y * 15.0 / 111e3,
            longitude + x * 15.0 / 111e3 / latitude.to_radians().cos(),
        )
    });
    let top = near
        .filter(|at| !height(at.0, at.1).is_nan())
        .max_by(|a, b| height(a.0, a.1).total_cmp(&height(b.0, b.1)))
        .unwrap_or((latitude, longitude));
    let distance: f64 = Geodesic::wgs84().inverse(eye[0], eye[1], top.0, top.1);
    let slope = |along: f64| {
        let share = along / distance;
        (height(
            eye[0] + (top.0 - eye[0]) * share,
            eye[1] + (top.1 - eye[1]) * share,
        ) - eye[2])
            / along
            - 0.87 * along / (2.0 * 6_371e3)
    };
    !(1..((distance - 200.0) / 10.0) as u32)
        .any(|step| slope(f64::from(step) * 10.0) > slope(distance))
}

fn check(world: &str, peaks: &[Peak], eyes: &[[f64; 3]], height: impl Fn(f64, f64) -> f64 + Sync) {
    let sandbox = Sandbox::new();
    // Names repeat, so they are numbered.
    let rows = peaks
        .iter()
        .enumerate()
        .map(|(number, peak)| format!("{number},{},{}\n", peak.1, peak.2));
    sandbox.write(
        "peaks.csv",
        format!("name,lat,lon\n{}", rows.collect::<String>()),
    );
    for &eye @ [latitude, longitude, altitude] in eyes {
        let list = listed(
            &sandbox,
            &format!(
                "{} --plain --at-latlon {latitude},{longitude},{altitude} --projection panorama --size 720x360 --labels peaks.csv",
                real(world).display()
            ),
        );
        let is_right = |&(number, peak): &(usize, &Peak)| {
            is_seen(&height, eye, peak) == list.iter().any(|row| row.0 == number.to_string())
        };
        let right = peaks.par_iter().enumerate().filter(is_right).count();
        println!(
            "{world} from {eye:?}: {right} of {} are right, and {} are seen",
            peaks.len(),
            list.len()
        );
        assert!(right * 100 >= peaks.len() * 97 && list.len() > 10);
    }
}

#[test]
#[ignore = "needs the real files that SKYRIDGE_TEST_DATA points to"]
fn the_peaks_of_tirol_are_rightly_seen_or_hidden() {
    let table = csv::Reader::from_path(real("earth/peaks/tirol.csv"))
        .unwrap()
        .into_records()
        .map(Result::unwrap);
    let peaks: Vec<Peak> = table
        .map(|row| {
            (
                row[0].into(),
                row[1].parse().unwrap(),
                row[2].parse().unwrap(),
            )
        })
        .collect();
    let tile = |x: u32, y: u32| {
        (
            (x, y),
            image::open(real(&format!("earth/tirol/11/{x}/{y}.png")))
                .unwrap()
                .into_rgb8(),
        )
    };
    let tiles: HashMap<_, _> = (1086..=1092)
        .flat_map(|x| (711..=720).map(move |y| tile(x, y)))
        .collect();
    let height = |latitude: f64, longitude: f64| {
        let [x, y] = [
            longitude / 360.0 + 0.5,
            0.5 - latitude.to_radians().tan().asinh() / (2.0 * PI),
        ]
        .map(|share| share * 2048.0 * 512.0 - 0.5);
        let at = |right: u32, down: u32| {
            let (x, y) = (x as u32 + right, y as u32 + down);
            let [red, green, blue] = tiles[&(x / 512, y / 512)].get_pixel(x % 512, y % 512).0;
            f64::from(u32::from_be_bytes([0, red, green, blue])) / 10.0 - 10_000.0
        };
        let row = |down| at(0, down) + (at(1, down) - at(0, down)) * x.fract();
        row(0) + (row(1) - row(0)) * y.fract()
    };
    check(
        "earth/tirol",
        &peaks,
        &[
            [47.3122, 11.3836, 2300.0],
            [47.2648, 11.4042, 620.0],
            [47.05331, 11.65872, 3480.0],
            [47.7, 11.3, 1500.0],
        ],
        height,
    );
}

#[test]
#[ignore = "needs the real files that SKYRIDGE_TEST_DATA points to"]
fn the_peaks_of_andorra_are_rightly_seen_or_hidden() {
    let file: serde_json::Value =
        serde_json::from_slice(&std::fs::read(real("earth/peaks/andorra.geojson")).unwrap())
            .unwrap();
    let mut tiles = Tiles::default();
    tiles.add(
        42,
        1,
        &std::fs::read(real("elevation/N42E001.hgt")).unwrap(),
    );
    let peak = |feature: &serde_json::Value| {
        let [longitude, latitude] =
            [0, 1].map(|axis| feature["geometry"]["coordinates"][axis].as_f64().unwrap());
        (String::new(), latitude, longitude)
    };
    // Where the data has a void, nothing is known to be true.
    let peaks: Vec<Peak> = file["features"]
        .as_array()
        .unwrap()
        .iter()
        .map(peak)
        .filter(|peak| !tiles.height(peak.1, peak.2).is_nan())
        .collect();
    for world in ["elevation/N42E001.hgt", "earth/pyrenees"] {
        check(
            world,
            &peaks,
            &[[42.5655, 1.5653, 2800.0], [42.45, 1.5, 2600.0]],
            |latitude, longitude| tiles.height(latitude, longitude),
        );
    }
}
