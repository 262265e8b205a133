//! An edited scene is held to one that is built afresh.

use glam::{Vec2, vec2};
use skyridge_renderer::{Scene, Style, Sun};
use skyridge_terrain::{Edges, Heightmap};

use crate::support::*;

/// Land of odd size, whose lowest and highest cells the edits leave alone.
fn land(edges: Edges) -> Heightmap {
    let hills = hills();
    let altitude = |x, y| match (x, y) {
        (100, 150) => 0.0,
        (104, 150) => 110.0,
        _ => 25.0 + hills.altitude_at(vec2(x as f32, y as f32)).unwrap(),
    };
    shaped(251, 203, altitude)
        .with_cell_size(vec2(4.0, 5.0))
        .with_edges(edges)
}

fn shots(scene: &Scene) -> Vec<Shot> {
    let overhead = above(scene.heightmap(), scene.heightmap().extent() / 2.0, 520.0)
        .with_look(0.0, -90.0, 0.0);
    let (far, low) = (
        overhead.with_fov(150.0),
        above(scene.heightmap(), vec2(200.0, 300.0), 60.0).with_look(320.0, -10.0, 0.0),
    );
    let cameras = STYLES
        .into_iter()
        .flat_map(|style| [overhead, far, low].map(|camera| (style, camera)));
    cameras
        .map(|(style, camera)| {
            Shot::take(&mut renderer(style, false), scene, &camera, 0.0, [320, 320])
        })
        .collect()
}

#[test]
fn craters_and_mounds_give_the_picture_of_a_full_rebuild() {
    for (edges, azimuth, elevation) in [
        (Edges::Wrap, 300.0, 20.0),
        (Edges::Wrap, 170.0, 4.0),
        (Edges::Clip, 20.0, 35.0),
        (Edges::Clip, 100.0, 12.0),
    ] {
        let materials = materials(&land(edges));
        let build = |map| {
            let mut scene = Scene::new(map);
            scene.set_materials(Some(materials.clone()));
            scene.set_sun(Sun::new(azimuth, elevation));
            scene
        };
        let mut edited = build(land(edges));
        let before = shots(&edited);
        for (centre, rise) in [
            (vec2(150.0, 220.0), -22.0),
            (vec2(10.0, 1000.0), 22.0),
            (vec2(700.0, 400.0), 22.0),
        ] {
            edited.edit(centre - 60.0, centre + 60.0, |at, old| {
                old + rise * (1.5 - at.distance(centre) / 40.0).clamp(0.0, 1.0)
            });
        }
        for ((after, rebuilt), before) in shots(&edited)
            .iter()
            .zip(shots(&build(edited.heightmap().clone())))
            .zip(before)
        {
            assert!(after.pixels != before.pixels);
            assert!(
                after.depths == rebuilt.depths && after.pixels == rebuilt.pixels,
                "{edges:?} under a sun at {azimuth}, {elevation}"
            );
        }
    }
}

#[test]
fn paint_gives_the_picture_of_a_painted_color_map() {
    let blot = |at: Vec2| (at - vec2(2.0, 251.0)).abs().max_element() < 20.0;
    let mut edited = Scene::new(hills());
    edited.set_color_map(Some(&painted(256, 256, |x, _| [x as u8, 90, 0, 255])));
    shots(&edited);
    edited.paint(vec2(-30.0, 220.0), vec2(30.0, 280.0), |at, old| {
        if blot(at) { [0, 0, 255] } else { old }
    });
    let mut rebuilt = Scene::new(hills());
    let unwrapped = |x: u32, y: u32| {
        vec2(
            x as u8 as i8 as f32,
            if y < 128 { y + 256 } else { y } as f32,
        ) + 0.5
    };
    rebuilt.set_color_map(Some(&painted(256, 256, |x, y| {
        if blot(unwrapped(x, y)) {
            [0, 0, 255, 255]
        } else {
            [x as u8, 90, 0, 255]
        }
    })));
    assert!(
        shots(&edited)
            .iter()
            .zip(shots(&rebuilt))
            .all(|(a, b)| a.pixels == b.pixels)
    );
}

#[test]
fn digging_below_the_lowest_sample_shows() {
    let mut scene = covered(shaped(64, 64, |_, _| 0.0));
    let camera = above(scene.heightmap(), Vec2::splat(32.0), 10.0).with_look(0.0, -90.0, 0.0);
    let depth = |scene: &Scene| {
        Shot::take(
            &mut renderer(Style::Smooth, false),
            scene,
            &camera,
            0.0,
            [9, 9],
        )
        .depths[40]
    };
    assert!((depth(&scene) - 10.0).abs() < 0.02);
    scene.edit(Vec2::splat(20.0), Vec2::splat(44.0), |_, old| old - 5.0);
    assert!((depth(&scene) - 15.0).abs() < 0.02);
}
