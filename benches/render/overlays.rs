//! A wide panorama from start to file, and what a track and labels add to a film.

use std::{fs, path::Path, process::Command, time::Instant};

use anyhow::{Context, Result, ensure};
use skyridge::world::{Description, Film, Motion};
use skyridge::{Frame, Renderer, Stage};

use crate::course::Course;
use crate::race::{HEIGHT, Race, WIDTH};

const ROUNDS: usize = 5;
const PANORAMA: &str = "--plain --projection panorama --at-latlon 45.2,13.5,3500 --look 0,0,0 --fov 52 --far 250000 --size 7855x901 --threads 2";

/// Four rows of seven tiles, each a real one, mirrored so that they meet.
fn write_tiles(data: &Path, folder: &Path) -> Result<()> {
    let tile = fs::read(data.join("elevation/N42E001.hgt"))?;
    for (south, west) in (45..49).flat_map(|south| (10..17).map(move |west| (south, west))) {
        let mirrored = |index: usize, tile: i32| if tile % 2 == 0 { index } else { 1200 - index };
        let samples = (0..1201 * 1201).map(|cell| {
            tile.as_chunks::<2>().0
                [mirrored(cell / 1201, south) * 1201 + mirrored(cell % 1201, west)]
        });
        fs::write(
            folder.join(format!("N{south}E{west:03}.hgt")),
            samples.flatten().collect::<Vec<u8>>(),
        )?;
    }
    Ok(())
}

fn panorama(data: &Path, folder: &Path) -> Result<()> {
    let (tiles, course, mut best) = (
        folder.join("tiles"),
        Course::standard(&data.join("bench"))?,
        [f64::MAX; 2],
    );
    fs::create_dir(&tiles)?;
    write_tiles(data, &tiles)?;
    for _ in 0..ROUNDS {
        let mut race = Race::new(course.poses.len());
        race.enter("textbook", 1, course.textbook());
        let (textbook, start) = (race.run(1)[0].2, Instant::now());
        let run = Command::new(env!("CARGO_BIN_EXE_skyridge"))
            .arg("render")
            .arg(&tiles)
            .args(PANORAMA.split(' '))
            .arg("-o")
            .arg(folder.join("view.png"))
            .output()?;
        best = [
            best[0].min(textbook),
            best[1].min(start.elapsed().as_secs_f64() * 1e3),
        ];
        ensure!(
            run.status.success(),
            "{}",
            String::from_utf8_lossy(&run.stderr)
        );
    }
    println!(
        "a 7855x901 panorama, start to file: {:.0} ms, or {:.1} textbook frames of {:.2} ms",
        best[1],
        best[1] / best[0],
        best[0]
    );
    Ok(())
}

/// Both films have the camera that follows the track.
fn film(data: &Path, folder: &Path, samples: u32, frames: u32) -> Result<()> {
    let mut places = fs::read_to_string(data.join("earth/peaks/tirol.csv"))?;
    (772..1000).for_each(|number| {
        places += &format!(
            "Place {number},{},{},,\n",
            47.3 + f64::from(number * 37 % 100) * 0.003,
            11.2 + f64::from(number * 61 % 228) * 0.0025
        )
    });
    fs::write(folder.join("places.csv"), places)?;
    let mut description = Description::open(data.join("earth/tirol"))?;
    (
        description.sun,
        description.view.at_lat_lon,
        description.view.look,
    ) = (
        Some(skyridge::renderer::Sun::new(235.0, 42.0)),
        Some([47.44, 11.48, 9000.0]),
        Some([0.0; 3]),
    );
    let bare = Stage::new(&description)?;
    (description.labels, description.tracks) = (
        vec![folder.join("places.csv")],
        vec![data.join("earth/tracks/tirol_07_scharnitz_achensee.gpx")],
    );
    let full = Stage::new(&description)?;
    let (flight, mut best) = (full.follow(30.0, [WIDTH, HEIGHT].into())?, [f64::MAX; 2]);
    for _ in 0..ROUNDS {
        // Each round has new films, so that their labels are chosen anew.
        let films = [&bare, &full].map(|stage| Film::new(stage, Motion::Follow(flight.clone())));
        let mut race = Race::new(frames as usize);
        for film in &films {
            let mut renderer = Renderer::new();
            renderer.samples = samples;
            race.enter("film", 2, move |frame, pixels| {
                film.draw(
                    &mut renderer,
                    300 + frame as u32,
                    Frame::new(pixels, WIDTH, HEIGHT),
                )
                .expect("the land is there")
            });
        }
        let times = race.run(1);
        best = [0, 1].map(|film| best[film].min(times[film].2));
    }
    println!(
        "a film of {samples} samples: {:.1} ms a frame, and {:.1} with a track and 1,000 labels, which is {:.3} times as long",
        best[0],
        best[1],
        best[1] / best[0]
    );
    Ok(())
}

pub fn table() -> Result<()> {
    let data = std::env::var_os("SKYRIDGE_TEST_DATA")
        .context("SKYRIDGE_TEST_DATA names the folder of real files")?;
    let (data, folder) = (Path::new(&data), tempfile::tempdir()?);
    panorama(data, folder.path())?;
    film(data, folder.path(), 1, 96)?;
    film(data, folder.path(), 8, 24)
}
