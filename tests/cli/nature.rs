//! What is made up or found in elevation data: crags, lakes and shores; and the light on sprites.

use skyridge::glam::{DVec2, Vec3, uvec2, vec2};
use skyridge::renderer::{Billboard, Style, Sun};
use skyridge::terrain::Heightmap;
use skyridge::textures::{Picture, Sprite};
use skyridge::world::{Description, Shot, Stage, Still};
use skyridge::{Camera, Frame, Renderer};

use crate::earth::land::{asc, mountains};
use crate::{Sandbox, mean_difference};

#[test]
fn crags_keep_close_to_the_data_and_picking_and_standing_agree_with_what_is_drawn() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.asc",
        asc([46.0, 8.0], 100, 0.001, |latitude, longitude| {
            1000.0 + mountains(latitude * 4.0, longitude * 4.0)
        }),
    );
    let mut description = Description::open(sandbox.path("a.asc")).unwrap();
    (
        description.view.at_lat_lon,
        description.view.above_ground,
        description.view.look,
    ) = (Some([46.05, 8.05, 40.0]), true, Some([0.0, -35.0, 0.0]));
    description.landscape = skyridge::world::Landscape::built_in("moon");
    let stage = Stage::new(&description).unwrap();
    let strays: Vec<f32> = (0..2000)
        .map(|step| {
            DVec2::new(
                1000.0 + f64::from(step) * 2.3,
                1000.0 + f64::from(step) * 3.1,
            )
        })
        .map(|at| {
            stage.scene.altitude_at(at).unwrap().unwrap()
                - stage.scene.heightmap().altitude_at(at.as_vec2()).unwrap()
        })
        .collect();
    let (most, mean) = (
        strays
            .iter()
            .fold(0.0, |most: f32, stray| most.max(stray.abs())),
        strays.iter().sum::<f32>() / 2000.0,
    );
    // SRTM's own error is 16 m.
    assert!(
        (1.0..16.0).contains(&most) && mean.abs() < 1.5,
        "{most} {mean}"
    );

    let (camera, size) = (stage.camera(), uvec2(640, 360));
    let (mut pixels, mut depths) = (vec![[0; 4]; 640 * 360], vec![0.0; 640 * 360]);
    stage
        .draw(
            &mut Renderer::new(),
            &Shot::new(camera, 0.0),
            Frame::new(&mut pixels, 640, 360).with_depth(&mut depths),
        )
        .unwrap();
    let agrees = |&index: &usize| {
        let ground = stage.pick(
            &camera,
            vec2((index % 640) as f32, (index / 640) as f32) + 0.5,
            size,
        );
        ground.is_some_and(|ground| {
            (ground.distance(camera.position) / depths[index] - 1.0).abs() < 0.03
                && (stage.surface_at(ground.truncate()).unwrap() - ground.z).abs()
                    < 0.01 * depths[index]
        })
    };
    let agreeing = (640 * 60..640 * 360).step_by(643).filter(agrees).count();
    assert!(agreeing >= 285, "{agreeing} of 299");
}

/// The colour straight below a place.
fn color_at(sandbox: &Sandbox, world: &str, place: &str) -> [u8; 3] {
    let pixels = sandbox.picture(&format!(
        "{world} --at-latlon {place},3000 --look 0,-90,0 --fov 2 --clouds 0"
    ));
    [0, 1, 2].map(|part| pixels[(18 * 64 + 32) * 4 + part])
}

#[test]
fn lakes_are_found_each_at_its_own_level() {
    let sandbox = Sandbox::new();
    let bowl = |latitude: f64, longitude: f64| {
        let (middle, level) = if longitude < 8.05 {
            (8.025, 600.0)
        } else {
            (8.075, 900.0)
        };
        level + ((latitude - 46.05).hypot(longitude - middle) - 0.012).max(0.0) * 15e3
    };
    sandbox.write_in("land/a.asc", asc([46.0, 8.0], 100, 0.001, bowl));
    for world in ["land", "land/a.asc"] {
        for (longitude, level) in [(8.025, 600.0), (8.075, 900.0)] {
            let [red, green, blue] = color_at(&sandbox, world, &format!("46.05,{longitude}"));
            assert!(
                blue > red + 10 && blue + 10 > green,
                "{world}: {red} {green} {blue}"
            );
            assert!((sandbox.drawn_altitude(world, 46.05, longitude) - level).abs() < 1.0);
        }
        let [_, green, blue] = color_at(&sandbox, world, "46.07,8.025");
        assert!(green > blue + 10);
    }
}

#[test]
fn land_that_is_cut_out_of_its_file_is_an_island() {
    let sandbox = Sandbox::new();
    let hill = |latitude: f64, longitude: f64| {
        Some(340.0 - (latitude - 46.05).hypot(longitude - 8.05) * 1e3)
            .filter(|&height| height > 310.0)
            .unwrap_or(-9999.0)
    };
    sandbox.write(
        "a.asc",
        asc([46.0, 8.0], 100, 0.001, hill)
            .replace("cellsize 0.001\n", "cellsize 0.001\nNODATA_value -9999\n"),
    );
    let [red, _, blue] = color_at(&sandbox, "a.asc", "46.01,8.01");
    assert!(blue > red + 10 && (sandbox.drawn_altitude("a.asc", 46.05, 8.05) - 339.0).abs() < 2.0);
}

fn drawn(stage: &Stage, camera: Camera, style: Style, time: f64) -> Vec<[u8; 4]> {
    let mut renderer = Renderer::new();
    renderer.style = style;
    let mut still = Still::new(uvec2(200, 200), &renderer).unwrap();
    stage
        .draw(&mut renderer, &Shot::new(camera, time), still.frame())
        .unwrap();
    still.pixels().to_vec()
}

#[test]
fn a_sprite_casts_a_shadow_shows_in_water_and_may_circle() {
    let mut stage = Stage::from_heightmap(
        Heightmap::from_fn(200, 200, |x, y| {
            if x + y == 0 {
                60.0
            } else if y < 100 {
                10.0
            } else {
                0.0
            }
        })
        .unwrap(),
    )
    .unwrap();
    stage.scene.set_water(Some(9.0));
    stage.scene.set_clouds(0.0);
    stage.scene.set_sun(Sun::new(270.0, 30.0));
    let sprite = stage.scene.add_sprite(&Sprite::from_picture(
        &Picture::from_rgba(8, 8, vec![[255, 0, 0, 255]; 64]).unwrap(),
    ));
    let (above, across) = (
        Camera::new(Vec3::new(100.0, 90.0, 60.0)).with_look(0.0, -90.0, 0.0),
        Camera::new(Vec3::new(100.0, 140.0, 11.0)).with_fov(40.0),
    );
    let at = |stage: &Stage, camera: Camera, position: Vec3| {
        let point = camera
            .project(position, uvec2(200, 200))
            .unwrap()
            .as_uvec2();
        drawn(stage, camera, Style::Smooth, 0.0)[(point.y * 200 + point.x) as usize].map(i32::from)
    };
    let samples = |stage: &Stage| {
        [
            at(stage, above, Vec3::new(106.0, 97.0, 10.0)),
            at(stage, above, Vec3::new(90.0, 97.0, 10.0)),
            at(stage, across, Vec3::new(100.0, 97.0, 5.0)),
        ]
    };
    let before = samples(&stage);
    stage
        .scene
        .billboards_mut()
        .push(Billboard::standing(sprite, vec2(100.0, 97.0), 6.0));
    let after = samples(&stage);
    assert!(
        after[0][1] < before[0][1] - 15 && after[1] == before[1],
        "{before:?} {after:?}"
    );
    assert!(
        after[2][0] - after[2][1] > before[2][0] - before[2][1] + 30,
        "{before:?} {after:?}"
    );

    let mut bird = Billboard::flying(sprite, Vec3::new(100.0, 80.0, 20.0), 3.0);
    (bird.circle_radius, bird.circle_period) = (10.0, 8.0);
    stage.scene.billboards_mut()[0] = bird;
    let [first, opposite, again] = [0.0, 4.0, 8.0].map(|time| {
        drawn(&stage, above, Style::Classic, time)
            .iter()
            .position(|pixel| pixel[0] > pixel[1].saturating_add(60))
            .unwrap()
    });
    assert!(first == again && first != opposite);
}

#[test]
fn the_classic_style_has_the_suns_light_and_the_materials_colors() {
    let sandbox = Sandbox::with_land();
    let picture = |flags: &str| {
        sandbox.picture(&format!(
            "hills.png --cell-size 20 --haze 0 --at 640,640,900 --look 0,-90,0 {flags}"
        ))
    };
    let (smooth, classic) = (
        picture("--sun 90,20 --clouds 0"),
        picture("--sun 90,20 --style classic"),
    );
    let other_sun = mean_difference(&classic, &picture("--sun 270,20 --style classic"));
    assert!(
        other_sun > 2.0 * mean_difference(&smooth, &classic),
        "{other_sun} {}",
        mean_difference(&smooth, &classic)
    );
}
