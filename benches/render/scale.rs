//! From a file to the first frame, and seeing across the whole map, as maps grow.

use std::{env, fs, io::BufWriter, process::Command, time::Instant};

use anyhow::{Result, ensure};
use skyridge::{
    Camera, Frame, Renderer, Stage,
    glam::Vec2,
    renderer::Style,
    terrain::{Algorithm, Generator},
    world::Description,
};

use crate::race::{self, HEIGHT, Race, WIDTH};

pub fn table() -> Result<()> {
    println!(
        "| 16-bit PNG, on two threads | to the first frame | ns a cell | peak bytes a cell | smooth, ms | classic, ms |\n|---|---|---|---|---|---|"
    );
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("map.png");
    for side in [1024, 4096, 16_384] {
        Generator::new(Algorithm::DiamondSquare, 1)
            .with_size(side)
            .generate()?
            .write_png(BufWriter::new(fs::File::create(&path)?))?;
        // In a process of its own, whose peak memory is then that of this map alone.
        ensure!(
            Command::new(env::current_exe()?)
                .arg("first-frame")
                .arg(&path)
                .env("RAYON_NUM_THREADS", "2")
                .status()?
                .success()
        );
    }
    Ok(())
}

pub fn first_frame(path: &str) -> Result<()> {
    let start = Instant::now();
    let mut description = Description::open(path)?;
    let stage = Stage::new(&description)?;
    Renderer::new().render(
        &stage.scene,
        &stage.camera(),
        0.0,
        Frame::new(&mut race::frame(), WIDTH, HEIGHT),
    )?;
    let seconds = start.elapsed().as_secs_f64();
    let side = stage.scene.heightmap().width();
    let cells = stage.scene.heightmap().samples().len() as f64;
    let peak = crate::memory::bytes_a_cell("VmHWM:", cells);

    // The same proportions at every size: relief is an eighth of the side.
    drop(stage);
    description.height_range = Some(0.0..=side as f32 / 8.0);
    let scene = Stage::new(&description)?.scene;
    let cameras = (0..16).map(|pose| {
        let place = Vec2::new(pose as f32 * 0.618, pose as f32 / 16.0).fract() * side as f32;
        let altitude = scene.heightmap().altitude_at(place).unwrap_or(0.0)
            + side as f32 / [40.0, 10.0][pose % 2];
        Camera::new(place.extend(altitude))
            .with_look(4.0 + 67.5 * pose as f32, 0.0, 0.0)
            .with_far(side as f32 * 1.5)
    });
    let cameras: Vec<_> = cameras.collect();
    let mut race = Race::new(cameras.len());
    for style in [Style::Smooth, Style::Classic] {
        race.enter(
            "",
            2,
            race::drawing(
                &scene,
                &cameras,
                race::renderer(style, false, Default::default()),
            ),
        );
    }
    let times = race.run(4);
    println!(
        "| {side}x{side} | {seconds:.2} s | {:.0} | {peak} | {:.1} | {:.1} |",
        seconds * 1e9 / cells,
        times[0].2,
        times[1].2
    );
    Ok(())
}
