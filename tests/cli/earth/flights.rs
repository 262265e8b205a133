//! Long flights: their memory, their precision and their pieces.

use std::f64::consts::TAU;
use std::sync::{Arc, RwLock};
use std::time::Duration;

use skyridge::glam::{DVec2, Vec3};
use skyridge::terrain::source::{Area, HeightSource, MapPlane, SourceError};
use skyridge::viewer::{Controls, Viewer};
use skyridge::world::{Description, Source, TerrainSource};
use skyridge::{Camera, Frame, Renderer, Scene, Stage};

use super::land::{hgt, hgt_name};
use crate::{Sandbox, mean_difference};

const HEADER: &str = "time,lat,lon,altitude,heading,pitch,roll\n";

/// 20 x 20 tiles from 30 N, 0 E. They are links to one file, whose land repeats with each degree.
fn four_hundred_tiles() -> Sandbox {
    let sandbox = Sandbox::new();
    let waves = |a: f64, b: f64| {
        1500.0
            + 900.0 * (TAU * 3.0 * a).sin() * (TAU * 2.0 * b).cos()
            + 300.0 * (TAU * (17.0 * a + 23.0 * b)).sin()
    };
    sandbox.write("one", hgt(0, 0, waves));
    sandbox.write_in("land/notes.txt", "");
    for tile in 0..400 {
        std::fs::hard_link(
            sandbox.path("one"),
            sandbox.path(&format!("land/{}", hgt_name(30 + tile / 20, tile % 20))),
        )
        .unwrap();
    }
    sandbox
}

#[test]
#[cfg(target_os = "linux")]
fn a_flight_of_1000_km_over_400_tiles_stays_within_its_memory() {
    let sandbox = four_hundred_tiles();
    sandbox.write(
        "path.csv",
        format!("{HEADER}0,36,5,4000,45,-8,0\n25,42.5,13.2,4000,45,-8,0"),
    );
    let mut flight = sandbox.command("record land --path path.csv --fps 1 --memory 100 --size 1280x720 -o /dev/null --format rgba").spawn().unwrap();
    let mut peak = 0;
    while flight.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", flight.id())).unwrap_or_default();
        let kilobytes = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .trim_end_matches("kB")
                .trim()
                .parse()
                .ok()
        });
        peak = kilobytes.unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(flight.wait().unwrap().success());
    assert!((100_000..400_000).contains(&peak), "{peak} kB");
}

#[test]
fn a_film_is_the_same_in_pieces_with_any_threads_and_memory_and_the_land_stays_where_its_plane_changes()
 {
    let sandbox = four_hundred_tiles();
    // The frames are drawn on another plane from 196.6 km east of the mosaic's middle on.
    sandbox.write(
        "path.csv",
        format!("{HEADER}0,40,12.3015,4000,10,-15,0\n7,40,12.3029,4000,10,-15,0"),
    );
    let film = |flags: &str| {
        sandbox.bytes(&format!("record land --path path.csv --fps 1 --far 60000 --clouds 0 --size 160x90 --format rgba -o - {flags}"))
    };
    let whole = film("");
    assert!(
        whole
            == [
                film("--frames 0..5 --threads 1"),
                film("--frames 5.. --memory 1")
            ]
            .concat()
    );
    let plain = film("--plain");
    let frames: Vec<_> = plain.chunks(160 * 90 * 4).collect();
    let changes: Vec<_> = frames
        .windows(2)
        .map(|pair| mean_difference(pair[0], pair[1]))
        .collect();
    assert!(changes.iter().all(|&change| change < 1.0), "{changes:?}");
}

/// Hills that repeat every 1,024 m. It gives them only while nobody holds its lock.
#[derive(Default)]
struct Hills(RwLock<()>);

impl HeightSource for Hills {
    fn cell_size(&self, _: f64) -> f64 {
        2.0
    }

    fn altitude_range(&self) -> std::ops::RangeInclusive<f32> {
        0.0..=100.0
    }

    fn heights(&self, area: &Area, heights: &mut [f32]) -> Result<(), SourceError> {
        drop(self.0.read());
        for (height, cell) in heights.iter_mut().zip(area.centres()) {
            let turns = area.position(cell) / 1024.0 * TAU;
            *height = (50.0 + 30.0 * turns.x.sin() * turns.y.cos()) as f32;
        }
        Ok(())
    }
}

#[test]
fn a_centimetre_shows_as_well_3000_km_from_the_origin_as_at_it() {
    let scene = Scene::from_source(Arc::new(Hills::default()), MapPlane::FLAT, 64 << 20);
    let depths = |place: DVec2| {
        let camera = Camera::new(Vec3::ZERO)
            .with_exact_position(place.extend(55.0))
            .with_look(90.0, -30.0, 0.0)
            .with_fov(30.0);
        let (mut pixels, mut depths) = ([[0; 4]; 33 * 33], [0.0; 33 * 33]);
        Renderer::new()
            .render(
                &scene,
                &camera,
                0.0,
                Frame::new(&mut pixels, 33, 33).with_depth(&mut depths),
            )
            .unwrap();
        depths[33 * 33 / 2]
    };
    let [near, far] = [0.0, 2930.0 * 1024.0].map(|origin| {
        [0.0, 0.01, 0.02, 0.03].map(|east| depths(DVec2::new(origin + east, origin)))
    });
    assert!(
        near.is_sorted_by(|a, b| a > b)
            && near
                .iter()
                .zip(far)
                .all(|(near, far)| (near - far).abs() < 0.001),
        "{near:?} {far:?}"
    );
}

#[test]
fn the_viewer_never_waits_and_ends_with_the_picture_that_waiting_gives() {
    let (hills, mut description) = (
        Arc::new(Hills::default()),
        Description::new(TerrainSource::default()),
    );
    (
        description.view.at,
        description.view.look,
        description.view.far,
    ) = (
        Some([0.0, 0.0, 150.0].into()),
        Some([20.0, -20.0, 0.0]),
        Some(3000.0),
    );
    let stage = || Stage::from_source(Source::new(hills.clone()), &description).unwrap();
    let (mut viewer, stalled) = (Viewer::new(stage(), Renderer::new(), None), hills.0.write());
    let draw = |viewer: &mut Viewer| {
        let mut pixels = vec![[0; 4]; 320 * 180];
        viewer.advance(Controls::default(), Duration::from_millis(100));
        viewer
            .draw(Frame::new(&mut pixels, 320, 180), || Duration::ZERO)
            .unwrap();
        pixels
    };
    viewer.command(skyridge::viewer::Command::Pause);
    viewer.shows_instruments = false;
    let frames: Vec<_> = (0..6).map(|_| draw(&mut viewer)).collect();
    assert!(viewer.is_loading() && viewer.next_change().is_some());
    assert!(
        frames[0] == frames[1] && frames[0] != frames[5],
        "it says that it is loading once that takes a while"
    );

    drop(stalled);
    // The refined picture wants finer land than the first that is complete.
    let mut complete = 0;
    while complete < 2 {
        draw(&mut viewer);
        complete = if viewer.is_loading() { 0 } else { complete + 1 };
        std::thread::sleep(Duration::from_millis(2));
    }
    let (mut renderer, mut waited) = (Renderer::new(), vec![[0; 4]; 320 * 180]);
    renderer.samples = 16;
    stage()
        .draw(
            &mut renderer,
            &viewer.shot(),
            Frame::new(&mut waited, 320, 180),
        )
        .unwrap();
    assert!(draw(&mut viewer) == waited);
}

#[test]
fn a_tour_of_a_source_is_saved_by_latitude_and_longitude_and_flies_the_same_again() {
    let sandbox = four_hundred_tiles();
    let film = |flags: &str| {
        sandbox.bytes(&format!(
            "record land --duration 2 --fps 1 --far 30000 --size 96x54 --format rgba -o - {flags}"
        ))
    };
    let tour = film("--save-path tour.csv");
    assert!(sandbox.read("tour.csv").starts_with(HEADER.as_bytes()));
    assert!(mean_difference(&tour, &film("--path tour.csv")) < 1.0);
}
