//! Depth against the exact ray caster.

use glam::{Vec2, vec2, vec3};
use skyridge_reference::exact::{self, Difference, Surface};
use skyridge_reference::textbook;
use skyridge_renderer::{Camera, Scene, SimdLevel, Style};
use skyridge_terrain::{Edges, Heightmap};

use crate::support::*;

const SIZE: [u32; 2] = [960, 540];

/// At every vector level, few of the land's pixels are over 2% off in depth. The limits are a tenth
/// above the worst pose of any test here.
#[track_caller]
fn assert_right(scene: &Scene, style: Style, camera: &Camera, size: [u32; 2]) {
    let (surface, most_percent) = match style {
        Style::Classic => (Surface::Cells, 1.8),
        _ => (Surface::Bilinear, 0.65),
    };
    let exact = exact::depths(scene.heightmap(), surface, &view(camera, size));
    for level in SimdLevel::available() {
        let mut renderer = renderer(style, true);
        renderer.simd = level;
        let shot = Shot::take(&mut renderer, scene, camera, 0.0, size);
        let Difference {
            pixels,
            terrain,
            off,
        } = exact::compare(&shot.depths, &exact, 0.02);
        let share = off as f32 * 100.0 / terrain as f32;
        println!(
            "{style:?} at {level}, pitch {} roll {}: {share:.2}% off",
            camera.pitch, camera.roll
        );
        assert!(terrain * 10 >= pixels, "{camera:?} shows too little land");
        assert!(
            share <= most_percent,
            "{style:?} at {level}: {share}% of the land is off from {camera:?}"
        );
    }
}

/// Level, low, pitched and rolled. The lowest place looks up at the land around it.
fn poses(map: &Heightmap, far: f32) -> Vec<Camera> {
    let (middle, rise) = (
        map.extent() * vec2(0.43, 0.56),
        map.altitude_range().end() - map.altitude_range().start(),
    );
    let (high, low) = (
        above(map, middle, rise * 0.3),
        above(map, middle, 2.0 * map.cell_size().x),
    );
    let foot = (0..1024).map(|index| {
        (vec2((index % 32) as f32, (index / 32) as f32) + 16.0) / 64.0 * map.extent()
            + 0.5 * map.cell_size()
    });
    let foot = foot
        .max_by(|a, b| {
            map.normal_at(*b)
                .unwrap()
                .z
                .total_cmp(&map.normal_at(*a).unwrap().z)
        })
        .unwrap();
    let downhill = map.normal_at(foot).unwrap();
    let uphill = (-downhill.x).atan2(downhill.y).to_degrees();
    let poses = [
        high.with_look(40.0, 0.0, 0.0),
        low.with_look(130.0, 0.0, 0.0),
        high.with_look(200.0, -30.0, 0.0),
        high.with_look(270.0, -60.0, 0.0),
        high.with_look(10.0, -90.0, 0.0),
        above(map, foot, 0.3 * map.cell_size().x)
            .with_look(uphill, 45.0, 0.0)
            .with_fov(110.0),
        high.with_look(315.0, -5.0, 30.0),
        high.with_look(90.0, -10.0, 90.0),
        high.with_look(160.0, 0.0, 180.0),
    ];
    poses.map(|pose| pose.with_far(far)).to_vec()
}

#[test]
fn both_styles_are_right_at_every_pitch_and_roll() {
    for edges in [Edges::Wrap, Edges::Clip] {
        let scene = Scene::new(hills().with_edges(edges));
        for camera in poses(scene.heightmap(), 300.0) {
            STYLES
                .into_iter()
                .for_each(|style| assert_right(&scene, style, &camera, SIZE));
        }
    }
}

#[test]
#[ignore = "needs the standard benchmark, through SKYRIDGE_TEST_DATA"]
fn the_smooth_style_is_right_on_real_land() {
    for edges in [Edges::Wrap, Edges::Clip] {
        let scene = Scene::new(benchmark().0.heightmap().clone().with_edges(edges));
        poses(scene.heightmap(), 2000.0)
            .iter()
            .for_each(|camera| assert_right(&scene, Style::Smooth, camera, SIZE));
    }
}

#[test]
fn odd_sizes_oblong_cells_offsets_and_views_from_outside_are_right() {
    let waves = |x: u32, y: u32| {
        100.0
            + 50.0 * (x as f32 * std::f32::consts::TAU / 43.0).sin()
            + 45.0 * (y as f32 * std::f32::consts::TAU / 25.0).cos()
    };
    let map = shaped(301, 75, waves)
        .with_cell_size(vec2(30.0, 70.0))
        .with_offset_and_scale(2000.0, 0.008);
    let (clipped, wrapping) = (
        Scene::new(map.clone()),
        Scene::new(map.with_edges(Edges::Wrap)),
    );
    let camera = |x, y, z, heading, pitch| {
        Camera::new(vec3(x, y, z))
            .with_look(heading, pitch, 0.0)
            .with_far(40_000.0)
    };
    for style in STYLES {
        assert_right(
            &wrapping,
            style,
            &camera(-20_000.0, 5200.0, 2900.0, 50.0, -25.0),
            [641, 361],
        );
        assert_right(
            &wrapping,
            style,
            &camera(10.0, 10.0, 2600.0, 290.0, -20.0),
            [641, 361],
        );
        assert_right(
            &clipped,
            style,
            &camera(-900.0, -700.0, 3000.0, 125.0, -20.0),
            [641, 361],
        );
        assert_right(
            &clipped,
            style,
            &camera(4000.0, 5900.0, 2300.0, 350.0, 0.0),
            [641, 361],
        );
        assert_right(
            &clipped,
            style,
            &camera(4500.0, 2600.0, 11_000.0, 20.0, -90.0),
            [641, 361],
        );
    }
}

#[test]
#[ignore = "needs the standard benchmark, through SKYRIDGE_TEST_DATA"]
fn the_classic_style_is_no_coarser_than_the_textbook() {
    let (scene, poses) = benchmark();
    let heights = scene
        .heightmap()
        .samples()
        .iter()
        .map(|sample| (sample / 257) as u8)
        .collect();
    let textbook = textbook::Map::new(1024, heights, vec![0; 1 << 20]);
    let (mut ours, mut theirs, mut pixels) = (0, 0, 0);
    for camera in &poses {
        let exact = exact::depths(scene.heightmap(), Surface::Cells, &view(camera, SIZE));
        ours += exact::compare(
            &Shot::take(
                &mut renderer(Style::Classic, true),
                &scene,
                camera,
                0.0,
                SIZE,
            )
            .depths,
            &exact,
            0.03,
        )
        .off;
        theirs += exact::compare(&textbook.depths(&view(camera, SIZE)), &exact, 0.03).off;
        pixels += exact.len();
    }
    println!(
        "off by over 3%: classic {:.2}%, textbook {:.2}%",
        ours as f32 * 100.0 / pixels as f32,
        theirs as f32 * 100.0 / pixels as f32
    );
    assert!(ours <= theirs);
}

#[test]
fn a_thin_far_peak_keeps_its_height() {
    // It is under a pixel wide, and stands 24 pixels tall.
    let scene = Scene::new(shaped(64, 2048, |x, y| {
        if (x / 2, y / 2) == (16, 20) {
            200.0
        } else {
            0.0
        }
    }));
    let camera = Camera::new(vec3(33.0, 2040.0, 5.0)).with_far(9000.0);
    let shot = Shot::take(
        &mut renderer(Style::Smooth, true),
        &scene,
        &camera,
        0.0,
        [481, 271],
    );
    let top = shot
        .depths
        .iter()
        .position(|depth| depth.is_finite())
        .unwrap()
        / 481;
    let expected = camera
        .project(vec3(33.0, 41.0, 200.0), shot.size)
        .unwrap()
        .y;
    assert!(
        (top as f32 - expected).abs() <= 8.0,
        "its top is in row {top}, not {expected}"
    );
}

#[test]
fn colors_lie_where_the_picture_has_them_at_any_resolution() {
    let color = |x: u32, y: u32| [(x * 60) as u8, (y * 60) as u8, 200, 255];
    for (texels, style) in [16, 64, 100, 256]
        .into_iter()
        .flat_map(|texels| STYLES.map(|style| (texels, style)))
    {
        let mut scene = Scene::new(shaped(64, 64, |_, _| 10.0).with_edges(Edges::Wrap));
        scene.set_color_map(Some(&painted(texels, texels, |x, y| {
            color(x * 4 / texels, y * 4 / texels)
        })));
        for (heading, pitch, height) in [
            (0.0, -90.0, 70.0),
            (100.0, -75.0, 90.0),
            (225.0, -80.0, 300.0),
        ] {
            let camera =
                Camera::new(vec3(32.0, 32.0, 10.0 + height)).with_look(heading, pitch, 0.0);
            let shot = Shot::take(&mut renderer(style, true), &scene, &camera, 0.0, [401, 401]);
            for (x, y) in (0..16).map(|index| (index % 4, index / 4)) {
                let point = camera
                    .project(
                        (vec2(x as f32, y as f32) * 16.0 + Vec2::splat(8.0)).extend(10.0),
                        shot.size,
                    )
                    .unwrap();
                assert_eq!(
                    shot.pixels[shot.index(point)],
                    color(x, y),
                    "{style:?}, {texels} texels, heading {heading}"
                );
            }
        }
    }
}

#[test]
fn the_pixel_straight_below_is_right_at_every_size() {
    let scene = Scene::new(shaped(64, 64, |_, _| 100.0));
    for (style, size) in STYLES
        .into_iter()
        .flat_map(|style| [[1, 1], [3, 3], [9, 5], [641, 361]].map(|size| (style, size)))
    {
        for (place, heading, height) in [(32.0, 0.0, 10.0), (32.5, 45.0, 0.1), (20.3, 200.0, 500.0)]
        {
            let camera =
                Camera::new(vec3(place, place, 100.0 + height)).with_look(heading, -90.0, 0.0);
            let depths = Shot::take(&mut renderer(style, true), &scene, &camera, 0.0, size).depths;
            assert!(
                (depths[depths.len() / 2] / height - 1.0).abs() < 0.01,
                "{style:?} at {size:?} from {height}: {}",
                depths[depths.len() / 2]
            );
        }
    }
}

#[test]
fn the_side_of_a_clipped_map_is_one_plane() {
    let scene = Scene::new(shaped(240, 144, |_, y| if y == 0 { 0.0 } else { 20.0 }));
    for (east, heading) in [(250.0, 300.0), (230.0, 310.0), (270.0, 290.0)] {
        let camera = Camera::new(vec3(east, 170.0, 60.0)).with_look(heading, -20.0, 0.0);
        let shot = Shot::take(
            &mut renderer(Style::Smooth, true),
            &scene,
            &camera,
            0.0,
            [1280, 720],
        );
        let point = |(index, depth): (u32, &f32)| {
            camera.position
                + camera.ray(
                    vec2((index % 1280) as f32, (index / 1280) as f32) + 0.5,
                    shot.size,
                ) * depth
        };
        let side: Vec<_> = (0..)
            .zip(&shot.depths)
            .map(point)
            .filter(|at| {
                (2.0..18.0).contains(&at.z) && (60.0..230.0).contains(&at.x) && at.y > 100.0
            })
            .collect();
        assert!(
            side.len() > 5000 && side.iter().all(|at| (at.y - 144.0).abs() < 0.05),
            "from {east}"
        );
    }
}

#[test]
fn inside_the_ground_all_is_earth() {
    let scene = Scene::new(hills());
    for style in STYLES {
        let shot = Shot::take(
            &mut renderer(style, false),
            &scene,
            &above(scene.heightmap(), vec2(9.5, 9.5), -1.0),
            0.0,
            [9, 9],
        );
        assert!(
            shot.pixels.iter().all(|&pixel| pixel == [46, 38, 32, 255])
                && shot.depths.iter().all(|&depth| depth == 0.0)
        );
    }
}
