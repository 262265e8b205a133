//! Shadows, haze and water where geometry says that they are.

use glam::{Vec2, Vec3, vec3};
use skyridge_renderer::{Camera, Scene, Style, Sun};
use skyridge_terrain::Edges;

use crate::support::*;

fn color_at(scene: &Scene, camera: &Camera, position: Vec3) -> [u8; 4] {
    let shot = Shot::take(
        &mut renderer(Style::Smooth, false),
        scene,
        camera,
        0.0,
        [300, 300],
    );
    shot.pixels[shot.index(camera.project(position, shot.size).unwrap())]
}

#[test]
fn a_tower_casts_its_shadow_away_from_the_sun_and_no_further() {
    let mut scene = Scene::new(shaped(256, 256, |x, y| {
        if x.abs_diff(128) < 6 && y.abs_diff(128) < 6 {
            30.0
        } else {
            0.0
        }
    }));
    scene.set_color_map(Some(&painted(1, 1, |_, _| [150, 150, 150, 255])));
    scene.set_haze(0.0);
    scene.set_clouds(0.0);
    let camera = Camera::new(vec3(128.0, 128.0, 200.0)).with_look(0.0, -90.0, 0.0);
    for azimuth in [0.0_f32, 60.0, 135.0, 200.0, 270.0] {
        scene.set_sun(Sun::new(azimuth, 30.0));
        let away = Vec2::new(-azimuth.to_radians().sin(), azimuth.to_radians().cos());
        let red = |scene: &Scene, distance: f32| {
            color_at(scene, &camera, (away * distance + 128.5).extend(0.0))[0]
        };
        scene.set_color_map_lit(false);
        assert!(
            red(&scene, 40.0).abs_diff(150) <= 1,
            "a colour map is unlit by default"
        );
        scene.set_color_map_lit(true);
        // The shadow ends 30 / tan(30°) = 52 beyond the tower's side.
        assert!(
            red(&scene, 40.0) < 90 && red(&scene, 72.0) > 120 && red(&scene, -40.0) > 120,
            "under a sun at {azimuth}"
        );
    }
}

#[test]
fn land_melts_into_the_sky_before_the_far_distance() {
    let scene = covered(hills());
    let camera = Camera::new(vec3(0.0, 0.0, 90.0)).with_far(400.0);
    for style in STYLES {
        let shot = Shot::take(
            &mut renderer(style, false),
            &scene,
            &camera,
            0.0,
            [200, 200],
        );
        let sky = Shot::take(
            &mut renderer(style, false),
            &scene,
            &camera.with_far(1.0),
            0.0,
            [200, 200],
        );
        let range = |index: usize| {
            shot.depths[index]
                * camera
                    .ray(
                        Vec2::new((index % 200) as f32, (index / 200) as f32) + 0.5,
                        shot.size,
                    )
                    .truncate()
                    .length()
        };
        let differences: Vec<_> = shot.differences(&sky.pixels).enumerate().collect();
        let between = |from: f32, to: f32| {
            differences
                .iter()
                .filter(|(index, _)| (from..to).contains(&range(*index)))
                .map(|pair| pair.1)
                .max()
                .unwrap()
        };
        assert!(
            between(392.0, 401.0) <= 4 && between(0.0, 200.0) > 60,
            "{style:?}"
        );
    }
}

#[test]
fn water_is_a_plane_that_mirrors_the_land_and_darkens_with_depth() {
    // A red wall in the north, behind a lake that is shallow in the west.
    let mut scene = Scene::new(
        shaped(256, 256, |x, y| {
            if y < 20 && x < 128 {
                80.0
            } else if x < 20 {
                19.9
            } else {
                0.0
            }
        })
        .with_edges(Edges::Clip),
    );
    scene.set_color_map(Some(&painted(256, 256, |_, y| {
        if y < 24 {
            [255, 0, 0, 255]
        } else {
            [200, 200, 200, 255]
        }
    })));
    scene.set_water(Some(20.0));
    scene.set_haze(0.0);
    let camera = Camera::new(vec3(128.0, 250.0, 26.0)).with_far(5000.0);
    let [red, _, blue, _] = color_at(&scene, &camera, vec3(80.0, 20.0, -5.0));
    assert!(
        red > blue + 50,
        "the wall's mirror image is not red: {red}, {blue}"
    );
    let [red, _, blue, _] = color_at(&scene, &camera, vec3(180.0, 20.0, -5.0));
    assert!(blue > red, "the sky's mirror image is not blue");

    let above = Camera::new(vec3(30.0, 128.0, 60.0)).with_look(0.0, -90.0, 0.0);
    assert!(
        color_at(&scene, &above, vec3(10.0, 128.0, 20.0))[1]
            > color_at(&scene, &above, vec3(50.0, 128.0, 20.0))[1] + 50
    );
    for style in STYLES {
        let depth =
            |plain| Shot::take(&mut renderer(style, plain), &scene, &above, 0.0, [9, 9]).depths[40];
        assert!((depth(false) - 40.0).abs() < 0.05 && (depth(true) - 60.0).abs() < 0.05);
    }
}

#[test]
fn clouds_drift() {
    let scene = Scene::new(hills());
    let camera = Camera::new(vec3(0.0, 0.0, 90.0)).with_look(0.0, 50.0, 0.0);
    let [now, soon, later] = [0.0, 0.02, 30.0].map(|time| {
        Shot::take(
            &mut renderer(Style::Smooth, false),
            &scene,
            &camera,
            time,
            [64, 64],
        )
    });
    assert!(
        now.differences(&soon.pixels).max() < Some(6)
            && now.differences(&later.pixels).max() > Some(40)
    );
}
