//! Frame times as ratios to the textbook renderer: `cargo bench --bench render`.
//!
//! `SKYRIDGE_TEST_DATA` names a folder with the standard benchmark in `bench/`; without it, only the
//! generated map is measured. Add `-- scale` for huge maps.

mod course;
mod memory;
mod race;
mod scale;

use std::{env, path::Path};

use anyhow::Result;
use skyridge::{
    Frame, Renderer, Scene, Stage,
    glam::Vec2,
    instruments::Page,
    renderer::{SimdLevel, Style},
    world::Shot,
};

use course::Course;
use race::{HEIGHT, Race, WIDTH, drawing, renderer};

fn main() -> Result<()> {
    match &env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect::<Vec<_>>()[..]
    {
        [] => frames(),
        [task] if task == "scale" => scale::table(),
        [task, path] if task == "first-frame" => scale::first_frame(path),
        _ => anyhow::bail!("the only argument is `scale`"),
    }
}

fn frames() -> Result<()> {
    let stage = Stage::built_in();
    let data = env::var_os("SKYRIDGE_TEST_DATA");
    if let Some(data) = &data {
        table(
            "the standard benchmark",
            &Course::standard(&Path::new(data).join("bench"))?,
            Some(&stage),
        );
    }
    table(
        "a generated map",
        &Course::generated()?,
        data.is_none().then_some(&stage),
    );
    small_things(stage);
    Ok(())
}

fn table(title: &str, course: &Course, stage: Option<&Stage>) {
    let (colored, covered) = (course.scene(), course.scene_with_materials());
    let (poses, best) = (&course.poses[..], SimdLevel::default());
    let mut race = Race::new(poses.len());
    race.enter("textbook", 1, course.textbook());
    for simd in SimdLevel::available() {
        // The fallback is so slow that one row of it will do.
        for threads in if simd.to_string() == "scalar" {
            2..=2
        } else {
            1..=2
        } {
            race.enter(
                format!("classic, plain, {simd}"),
                threads,
                drawing(&colored, poses, renderer(Style::Classic, true, simd)),
            );
        }
    }
    race.enter(
        format!("classic, fog and sky, {best}"),
        2,
        drawing(&colored, poses, renderer(Style::Classic, false, best)),
    );
    race.enter(
        format!("smooth, colour map, {best}"),
        2,
        drawing(&colored, poses, Renderer::new()),
    );
    race.enter(
        format!("smooth, materials and light, {best}"),
        2,
        drawing(&covered, poses, Renderer::new()),
    );
    if let Some(stage) = stage {
        let mut touring = Renderer::new();
        race.enter(
            format!("the built-in tour with everything, {best}"),
            2,
            move |pose, pixels| {
                let time = stage.tour().lap() * pose as f64 / poses.len() as f64;
                let mut shot = Shot::new(stage.tour().camera(time), time);
                shot.page = Some(Page::Flight);
                let frame = Frame::new(pixels, WIDTH, HEIGHT);
                (stage.draw(&mut touring, &shot, frame)).expect("the tour is valid");
            },
        );
    }

    let results = race.run(12);
    println!("\n| {title} | threads | ms a frame | speed | time |\n|---|---|---|---|---|");
    for (name, threads, milliseconds) in &results {
        let ratio = milliseconds / results[0].2;
        println!(
            "| {name} | {threads} | {milliseconds:.2} | {:.2}x | {ratio:.2} |",
            1.0 / ratio
        );
    }
}

fn small_things(mut stage: Stage) {
    const PLACES: usize = 16;
    let camera = stage.camera();
    let readings = stage.flight_data(&Shot::new(camera, 0.0));
    let mut race = Race::new(PLACES);
    race.enter("the instruments over a frame", 1, |_, pixels| {
        stage.draw_hud(pixels, WIDTH, Page::Flight, &readings)
    });
    let mut results = race.run(20);

    let extent = stage.scene.heightmap().extent();
    let radius = 32.0 * stage.scene.heightmap().cell_size().x;
    let dig = |scene: &mut Scene, place: usize| {
        let centre = extent * Vec2::new(place as f32 * 0.618, place as f32 / PLACES as f32).fract();
        scene.edit(centre - radius, centre + radius, |at, altitude| {
            altitude - 0.01 * (radius - at.distance(centre)).max(0.0)
        });
    };
    let mut colored = Scene::new(stage.scene.heightmap().clone());
    // One frame, so that there are colours to update.
    drawing(
        &colored,
        &[camera],
        renderer(Style::Classic, false, SimdLevel::default()),
    )(0, &mut race::frame());
    let mut race = Race::new(PLACES);
    race.enter(
        "a 64x64 crater: heights, colours, levels of detail",
        2,
        |place, _| dig(&mut colored, place),
    );
    race.enter(
        "a 64x64 crater: heights, levels of detail, light, shadows, trees",
        2,
        |place, _| dig(&mut stage.scene, place),
    );
    results.extend(race.run(8));

    println!("\n| in the built-in world | threads | ms |\n|---|---|---|");
    for (name, threads, milliseconds) in results {
        println!("| {name} | {threads} | {milliseconds:.2} |");
    }
}
