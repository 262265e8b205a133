//! The instruments, and what it costs to change a scene between frames.

use anyhow::Result;
use skyridge::terrain::{Algorithm, Generator};
use skyridge::{Frame, Renderer, Scene, Stage, glam::Vec2, instruments::Page};
use skyridge::{
    renderer::{SimdLevel, Style, Sun},
    world::Shot,
};

use crate::race::{self, HEIGHT, Race, WIDTH, drawing, renderer};

const PLACES: usize = 16;

/// A shallow crater of 64x64 cells.
fn dig(scene: &mut Scene, centre: Vec2) {
    let radius = 32.0 * scene.heightmap().cell_size().x;
    scene.edit(centre - radius, centre + radius, |at, altitude| {
        altitude - 0.01 * (radius - at.distance(centre)).max(0.0)
    });
}

fn print(title: &str, results: Vec<(String, usize, f64)>) {
    println!("\n| {title} | threads | ms |\n|---|---|---|");
    for (name, threads, milliseconds) in results {
        println!("| {name} | {threads} | {milliseconds:.2} |");
    }
}

pub fn built_in(mut stage: Stage) {
    let camera = stage.camera();
    let readings = stage.flight_data(&Shot::new(camera, 0.0));
    let mut race = Race::new(PLACES);
    race.enter("the instruments over a frame", 1, |_, pixels| {
        stage.draw_hud(pixels, WIDTH, Page::Flight, &readings)
    });
    let mut results = race.run(20);

    let extent = stage.scene.heightmap().extent();
    let dig = |scene: &mut Scene, place: usize| {
        dig(
            scene,
            extent * Vec2::new(place as f32 * 0.618, place as f32 / PLACES as f32).fract(),
        )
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

    print("in the built-in world", results);
}

/// Each change alone, and then with a frame in which it shows.
pub fn large_map() -> Result<()> {
    type Change = fn(&mut Stage, usize);
    let land = Generator::new(Algorithm::DiamondSquare, 1)
        .with_size(2048)
        .generate()?;
    let turn_sun: Change = |stage, place| stage.scene.set_sun(Sun::new(place as f32 * 22.0, 26.0));
    let dig_ahead: Change = |stage, _| {
        let size = skyridge::glam::uvec2(WIDTH, HEIGHT);
        let ahead = stage.pick(&stage.camera(), size.as_vec2() * Vec2::new(0.5, 0.7), size);
        dig(
            &mut stage.scene,
            ahead.expect("the view shows land").truncate(),
        );
    };
    let mut race = Race::new(PLACES);
    for (name, change, draws) in [
        ("a frame", (|_, _| ()) as Change, true),
        ("turning the sun", turn_sun, false),
        ("turning the sun, and a frame", turn_sun, true),
        ("a 64x64 crater", dig_ahead, false),
        ("a 64x64 crater in view, and a frame", dig_ahead, true),
    ] {
        let (mut stage, mut renderer) = (Stage::from_heightmap(land.clone())?, Renderer::new());
        // So that there is light to update.
        stage.still(1, 1)?;
        race.enter(name, 2, move |place, pixels| {
            change(&mut stage, place);
            if draws {
                let shot = Shot::new(stage.camera(), 0.0);
                (stage.draw(&mut renderer, &shot, Frame::new(pixels, WIDTH, HEIGHT)))
                    .expect("the view is valid");
            }
        });
    }
    print("on a 2048x2048 map", race.run(4));
    Ok(())
}
