//! The following camera: what it keeps in sight, and how calmly.

use std::path::{Path, PathBuf};

use skyridge::Renderer;
use skyridge::glam::{DVec3, UVec2, Vec2, uvec2};
use skyridge::world::{Description, Film, Follow, Motion, Stage, Still, TerrainSource, Track};

use super::{gpx, ridge};
use crate::earth::land::{asc, mountains, real};
use crate::{Sandbox, mean_difference};

const FPS: f64 = 10.0;

fn stage(terrain: PathBuf, track: &Path) -> Stage {
    let mut description = Description::new(TerrainSource::File(terrain));
    (description.tracks, description.keeps_grid) = (vec![track.into()], false);
    Stage::new(&description).unwrap()
}

/// Behind a ridge the marker is faint, so its white ring is there only while it is in sight.
fn shows_marker(still: &Still) -> bool {
    still
        .pixels()
        .iter()
        .filter(|pixel| **pixel == [255; 4])
        .count()
        > 20
}

fn check(name: &str, stage: &Stage, size: UVec2) {
    let flight = stage.follow(Follow::DURATION, size).unwrap();
    let mut film = Film::new(stage, Motion::Follow(flight));
    (film.fps, film.frames, film.size) = (30.0, 0..900, size);
    assert_eq!(film.underground().next(), None, "{name}");
    let cameras: Vec<_> = film
        .frames
        .clone()
        .map(|frame| film.shot(frame).camera)
        .collect();

    let mut renderer = Renderer::new();
    renderer.plain = true;
    let (mut still, frames) = (
        Still::new(size, &renderer).unwrap(),
        film.frames.clone().step_by((30.0 / FPS) as usize),
    );
    let count = frames.len();
    let in_sight = frames
        .filter(|&frame| {
            film.draw(&mut renderer, frame, still.frame()).is_ok() && shows_marker(&still)
        })
        .count();

    let peak = |values: &[DVec3]| {
        values
            .iter()
            .map(|value| value.length())
            .fold(0.0, f64::max)
    };
    let rates = |values: &[DVec3]| {
        values
            .array_windows()
            .map(|[from, to]| (to - from) * 30.0)
            .collect::<Vec<_>>()
    };
    let ways: Vec<_> = cameras
        .iter()
        .map(|camera| camera.ray(size.as_vec2() / 2.0, size).as_dvec3() * 1_f64.to_degrees())
        .collect();
    let turns: Vec<_> = cameras
        .array_windows()
        .map(|[from, to]| {
            DVec3::X * f64::from((to.heading - from.heading + 540.0) % 360.0 - 180.0) * 30.0
        })
        .collect();
    let swings = rates(&turns.iter().copied().step_by(6).collect::<Vec<_>>());
    // In heights above the middle of the picture, which is what the picture shows of it.
    let pushes = rates(&rates(
        &cameras
            .iter()
            .step_by(3)
            .map(|camera| camera.exact_position())
            .collect::<Vec<_>>(),
    ));
    let away = |frame: usize| {
        stage
            .scene
            .pick(
                &cameras[frame],
                size.as_vec2() * Vec2::new(0.5, 0.65),
                size,
                true,
            )
            .unwrap()
            .map_or(f64::MAX, |ground| {
                ground.distance(cameras[frame].exact_position())
            })
    };
    let push = (60..240)
        .map(|key| pushes[key].length() / 9.0 / away(3 * key))
        .fold(0.0, f64::max);
    let (turn, swing, look) = (peak(&turns), peak(&swings) / 6.0, peak(&rates(&ways)));
    println!(
        "| {name} | {size} | {:.1}% | {turn:.1} | {swing:.1} | {look:.1} | {push:.2} |",
        in_sight as f64 * 100.0 / count as f64
    );
    assert!(
        in_sight * 100 >= count * 98 && turn < 12.0 && swing < 12.0 && look < 30.0 && push < 0.6,
        "{name}"
    );
}

#[test]
fn hairpins_behind_a_ridge_do_not_swing_the_camera_or_hide_the_marker() {
    let sandbox = ridge();
    let bends = (0..2000)
        .map(|step| f64::from(step) / 2000.0)
        .map(|share| (46.03 + 0.04 * share, 8.03 + 0.002 * (share * 120.0).sin()));
    sandbox.write(
        "a.gpx",
        gpx(bends, |index| {
            format!(
                "<time>2026-01-01T10:{:02}:{:02}Z</time>",
                index / 60,
                index % 60
            )
        }),
    );
    let stage = stage(sandbox.path("a.asc"), &sandbox.path("a.gpx"));
    [uvec2(256, 144), uvec2(144, 256)]
        .into_iter()
        .for_each(|size| check("hairpins", &stage, size));

    let film = |flags: &str| {
        sandbox.bytes(&format!("record a.asc --track a.gpx --follow --duration 8 --fps 1 --samples 1 --size 480x270 --format rgba -o - {flags}"))
    };
    let (whole, bytes) = (film(""), 480 * 270 * 4);
    let red = |frame: usize| {
        whole[frame * bytes..][..bytes]
            .chunks(4)
            .filter(|pixel| pixel[..3] == [255, 72, 40])
            .count()
    };
    assert!(
        whole.len() == 8 * bytes && red(0) < 100 && red(7) > 5 * red(0),
        "{} {}",
        red(0),
        red(7)
    );
    assert!(
        whole == [film("--frames 0..3"), film("--frames 3..")].concat()
            && mean_difference(&whole, &film("--hud")) > 1.0
    );
}

#[test]
#[ignore = "needs the real files that SKYRIDGE_TEST_DATA points to"]
fn every_real_track_is_followed_calmly_and_in_sight() {
    let mut paths: Vec<_> = std::fs::read_dir(real("earth/tracks"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    assert!(paths.len() >= 16);
    println!(
        "| track | size | in sight | turn, degrees a second | its change a second | with pitch | acceleration, distances a second squared |"
    );
    for (number, path) in paths.iter().enumerate() {
        let (name, sandbox) = (path.file_name().unwrap().to_str().unwrap(), Sandbox::new());
        let terrain = match &name[..5] {
            "tirol" | "ammer" => real("earth/tirol"),
            "andor" => real("earth/pyrenees"),
            "prove" => real("earth/provence"),
            _ => {
                // There is no real terrain for it.
                let [south, north, west, east] = Track::open(path).unwrap().bounds();
                sandbox.write(
                    "a.asc",
                    asc(
                        [south - 0.05, west - 0.05],
                        300,
                        ((north - south).max(east - west) + 0.1) / 300.0,
                        mountains,
                    ),
                );
                sandbox.path("a.asc")
            }
        };
        check(
            name,
            &stage(terrain, path),
            if number % 3 == 2 {
                uvec2(108, 192)
            } else {
                uvec2(192, 108)
            },
        );
    }
}

#[test]
fn the_marker_hurries_over_a_long_gap() {
    let sandbox = ridge();
    let segments = super::straight((46.01, 8.06), (46.02, 8.06), 20).chain(super::straight(
        (46.085, 8.09),
        (46.095, 8.09),
        20,
    ));
    let text = gpx(segments, |index| {
        if index == 19 {
            "END".into()
        } else {
            String::new()
        }
    });
    sandbox.write(
        "a.gpx",
        text.replace("END</trkpt>", "</trkpt></trkseg><trkseg>"),
    );
    let (stage, size) = (
        stage(sandbox.path("a.asc"), &sandbox.path("a.gpx")),
        uvec2(160, 90),
    );
    let flight = stage.follow(30.0, size).unwrap();
    let latitude = |time: f64| {
        let ground = stage
            .scene
            .pick(
                &stage.following(&flight, time),
                Vec2::new(80.0, 58.0),
                size,
                true,
            )
            .unwrap()
            .unwrap();
        stage.lat_lon_at(ground.truncate()).unwrap().0
    };
    assert!(
        latitude(10.0) < 46.025 && latitude(20.0) > 46.08,
        "{} {}",
        latitude(10.0),
        latitude(20.0)
    );
}
