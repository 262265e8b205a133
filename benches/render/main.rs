//! Frame times as ratios to the textbook renderer: `cargo bench --bench render`.
//!
//! `SKYRIDGE_TEST_DATA` names a folder with the standard benchmark in `bench/` and `elevation/N42E001.hgt`;
//! without it, only generated maps are measured. Add `-- lap` for a whole lap of the tour with its profile,
//! `-- changes` for edits and the sun, `-- scale` for huge maps, `-- earth` for sources, `-- models`, or
//! `-- overlays` for panoramas, tracks and labels.

mod changes;
mod course;
mod earth;
mod flight;
mod memory;
mod models;
mod overlays;
mod race;
mod scale;

use std::{env, path::Path};

use anyhow::Result;
use skyridge::{
    Frame, Renderer, Stage,
    renderer::{Profile, SimdLevel, Style},
};

use course::Course;
use flight::{Flight, SideBySide, forget};
use race::{HEIGHT, Race, WIDTH, drawing, renderer};

fn main() -> Result<()> {
    match &env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect::<Vec<_>>()[..]
    {
        [] => frames(),
        [task] if task == "lap" => lap(),
        [task] if task == "changes" => {
            changes::built_in(Stage::built_in());
            changes::large_map()
        }
        [task] if task == "scale" => scale::table(),
        [task] if task == "earth" => earth::table(),
        [task] if task == "models" => models::table(),
        [task] if task == "overlays" => overlays::table(),
        [task, path] if task == "first-frame" => scale::first_frame(path),
        _ => anyhow::bail!(
            "the argument is `lap`, `changes`, `scale`, `earth`, `models` or `overlays`"
        ),
    }
}

fn frames() -> Result<()> {
    let mut tours = vec![("the built-in tour", Stage::built_in())];
    if let Some(data) = env::var_os("SKYRIDGE_TEST_DATA") {
        let data = Path::new(&data);
        tours.push((
            "the tour of N42E001.hgt",
            Stage::open(data.join("elevation/N42E001.hgt"))?,
        ));
        table(
            "the standard benchmark",
            &Course::standard(&data.join("bench"))?,
            &std::mem::take(&mut tours),
        );
    }
    table("a generated map", &Course::generated()?, &tours);
    Ok(())
}

fn lap() -> Result<()> {
    let stage = Stage::built_in();
    for threads in [2, 1] {
        let mut renderer = Renderer::new();
        renderer.profile = Some(Profile::default());
        let mut flight = Flight::new(&stage, 1, renderer);
        let times = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()?
            .install(|| flight.lap());
        let (median, slowest) = (times[times.len() / 2], times[times.len() - 1]);
        println!(
            "\na lap on {threads} threads: median {median:.2} ms, slowest {slowest:.2} ms, which is {:.2} times as long",
            slowest / median
        );
        flight
            .renderer
            .profile
            .inspect(|profile| print!("{profile}"));
    }
    Ok(())
}

fn table(title: &str, course: &Course, tours: &[(&str, Stage)]) {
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
    for (name, stage) in tours {
        race.enter_with_lead_in(
            format!("{name} at 30 fps"),
            2,
            Flight::new(stage, poses.len(), Renderer::new()),
        );
    }
    if let Some((name, stage)) = tours.first() {
        let flight = |style: Style, samples: u32| {
            let mut renderer = renderer(style, false, best);
            renderer.samples = samples;
            Flight::new(stage, poses.len(), renderer)
        };
        race.enter_with_lead_in(format!("{name} at 30 fps"), 1, flight(Style::Smooth, 1));
        race.enter_with_lead_in(
            "two such flights at once, on a thread each",
            2,
            SideBySide::new(stage, poses.len()),
        );
        race.enter_with_lead_in(format!("{name}, classic"), 2, flight(Style::Classic, 1));
        race.enter_with_lead_in(format!("{name}, 16 samples"), 2, flight(Style::Smooth, 16));
        let mut cutting = flight(Style::Smooth, 1);
        race.enter(
            format!("{name}, each frame a cut"),
            2,
            move |pose, pixels| {
                cutting.draw_at(
                    stage.tour().lap() * pose as f64 / poses.len() as f64,
                    pixels,
                );
            },
        );
        let (mut forgetful, covered) = (Renderer::new(), &covered);
        race.enter(
            "smooth, materials and light, with nothing cached",
            2,
            move |pose, pixels| {
                forget(&mut forgetful, stage);
                (forgetful.render(
                    covered,
                    &poses[pose],
                    0.0,
                    Frame::new(pixels, WIDTH, HEIGHT),
                ))
                .expect("the poses are valid");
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
