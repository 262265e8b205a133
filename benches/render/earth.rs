//! Land from a source, against one file that is loaded whole.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use skyridge::world::{Description, Shot, TerrainSource};
use skyridge::{Camera, Frame, Renderer, Stage};

use crate::race::{self, HEIGHT, WIDTH};

const ROUNDS: usize = 5;
/// Ten seconds to the north at 300 m a second.
const FRAMES: u32 = 300;

fn draw(
    stage: &Stage,
    renderer: &mut Renderer,
    camera: Camera,
    pixels: &mut [[u8; 4]],
) -> Result<()> {
    Ok(stage.draw(
        renderer,
        &Shot::new(camera, 0.0),
        Frame::new(pixels, WIDTH, HEIGHT),
    )?)
}

/// Milliseconds from the description to its first frame, and for each of a flight's later frames.
fn timed(description: &Description, frames: u32) -> Result<[f64; 2]> {
    let (start, pixels, renderer) = (Instant::now(), &mut race::frame(), &mut Renderer::new());
    let stage = Stage::new(description)?;
    let mut camera = stage.camera();
    draw(&stage, renderer, camera, pixels)?;
    let first = start.elapsed();
    for _ in 0..frames {
        camera.position.y -= 10.0;
        draw(&stage, renderer, camera, pixels)?;
    }
    Ok([first, (start.elapsed() - first) / frames.max(1)].map(|time| time.as_secs_f64() * 1e3))
}

fn seen_from(path: PathBuf, place: [f64; 3], heading: f32, far: f32) -> Description {
    let mut description = Description::new(TerrainSource::File(path));
    (
        description.view.at_lat_lon,
        description.view.look,
        description.view.far,
    ) = (Some(place), Some([heading, -8.0, 0.0]), Some(far));
    description
}

pub fn table() -> Result<()> {
    let data = std::env::var_os("SKYRIDGE_TEST_DATA")
        .context("SKYRIDGE_TEST_DATA names the folder of real files")?;
    let path = |name: &str| Path::new(&data).join(name);
    // Neither flight sees beyond the file.
    let flight = |name: &str| seen_from(path(name), [42.3, 1.5, 3300.0], 0.0, 55e3);
    let cases = [
        (
            "first frame of N42E001.hgt",
            Description::open(path("elevation/N42E001.hgt"))?,
            0,
        ),
        (
            "first frame of tirol, 100 km of view",
            seen_from(path("earth/tirol"), [47.2648, 11.4042, 3000.0], 0.0, 100e3),
            0,
        ),
        (
            "a frame of a flight over N42E001.hgt",
            flight("elevation/N42E001.hgt"),
            FRAMES,
        ),
        (
            "the same over the mosaic pyrenees",
            flight("earth/pyrenees"),
            FRAMES,
        ),
    ];
    let (pool, mut best) = (
        rayon::ThreadPoolBuilder::new().num_threads(2).build()?,
        [f64::MAX; 4],
    );
    for _ in 0..ROUNDS {
        for ((_, description, frames), best) in cases.iter().zip(&mut best) {
            *best =
                best.min(pool.install(|| timed(description, *frames))?[usize::from(*frames > 0)]);
        }
    }
    println!("| on two threads | ms | against the file |\n|---|---|---|");
    for (index, (name, ..)) in cases.iter().enumerate() {
        println!(
            "| {name} | {:.1} | {:.2} |",
            best[index],
            best[index] / best[index & !1]
        );
    }
    Ok(())
}
