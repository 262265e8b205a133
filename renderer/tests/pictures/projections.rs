//! Panoramas and orthographic views, against the exact ray caster.

use glam::{DVec3, UVec2, Vec2, uvec2, vec2, vec3};
use skyridge_reference::View;
use skyridge_reference::exact::{self, Surface};
use skyridge_renderer::{Camera, Projection, Scene, Style};
use skyridge_terrain::Edges;

use crate::support::*;

/// A ray as the projection's definition gives it.
fn ray(camera: &Camera, size: [u32; 2], column: f64, row: f64) -> [DVec3; 2] {
    let (view, [width, height]) = (view(camera, size), size.map(f64::from));
    let (right, down) = ((column - width / 2.0) / width, (row - height / 2.0) / width);
    let through = |view: View, right: f64, down: f64| {
        View { fov: 90.0, ..view }.ray(width * (1.0 + right) / 2.0, (height + width * down) / 2.0)
    };
    match camera.projection {
        Projection::Orthographic(span) => {
            let forward = through(view, 0.0, 0.0);
            let [across, below] = [through(view, 1.0, 0.0), through(view, 0.0, 1.0)]
                .map(|way| way * 2_f64.sqrt() - forward);
            [
                view.eye + (across * right + below * down) * f64::from(span),
                forward,
            ]
        }
        _ => [
            view.eye,
            through(
                View {
                    heading: view.heading + right * view.fov,
                    pitch: view.pitch - down * view.fov,
                    ..view
                },
                0.0,
                0.0,
            ),
        ],
    }
}

fn cameras(scene: &Scene) -> Vec<(Camera, [u32; 2])> {
    let panorama = above(scene.heightmap(), vec2(110.0, 140.0), 20.0)
        .with_far(300.0)
        .with_projection(Projection::Panorama);
    let parallel =
        Camera::new(vec3(128.0, 128.0, 200.0)).with_projection(Projection::Orthographic(200.0));
    vec![
        (
            panorama.with_fov(360.0).with_look(33.0, 0.0, 0.0),
            [1440, 720],
        ),
        (
            panorama.with_fov(130.0).with_look(250.0, -20.0, 0.0),
            [1001, 400],
        ),
        (
            panorama.with_fov(20.0).with_look(100.0, -9.0, 0.0),
            [600, 300],
        ),
        (parallel.with_look(0.0, -90.0, 0.0), [600, 400]),
        (parallel.with_look(70.0, -90.0, 0.0), [600, 400]),
        (parallel.with_look(200.0, -60.0, 25.0), [600, 400]),
        (
            Camera::new(vec3(128.0, 400.0, 160.0))
                .with_projection(parallel.projection)
                .with_look(10.0, -25.0, 0.0),
            [601, 333],
        ),
    ]
}

#[test]
fn depth_picking_and_projecting_are_the_exact_casters() {
    for edges in [Edges::Wrap, Edges::Clip] {
        let scene = Scene::new(hills().with_edges(edges));
        for (camera, size) in cameras(&scene) {
            let cast = |surface| {
                exact::depths_along(
                    scene.heightmap(),
                    surface,
                    &view(&camera, size),
                    |column, row| ray(&camera, size, column, row),
                )
            };
            for (style, surface, most_percent) in [
                (Style::Smooth, Surface::Bilinear, 1.0),
                (Style::Classic, Surface::Cells, 2.5),
            ] {
                let depths =
                    Shot::take(&mut renderer(style, true), &scene, &camera, 0.0, size).depths;
                let difference = exact::compare(&depths, &cast(surface), 0.02);
                let percent = difference.off as f32 * 100.0 / difference.terrain as f32;
                println!(
                    "{style:?} {:?} {}: {percent:.2}% off",
                    camera.projection, camera.pitch
                );
                assert!(
                    difference.terrain * 5 > difference.pixels && percent < most_percent,
                    "{style:?}: {percent}% from {camera:?}"
                );
            }
            for (index, &depth) in cast(Surface::Bilinear).iter().enumerate().step_by(1009) {
                let point = uvec2(index as u32 % size[0], index as u32 / size[0]).as_vec2() + 0.5;
                match scene.pick(&camera, point, size.into(), true).unwrap() {
                    Some(ground) => {
                        assert!(
                            (ground.distance(camera.exact_position()) as f32 / depth - 1.0).abs()
                                < 0.002,
                            "{point} from {camera:?}"
                        );
                        assert!(
                            scene
                                .project(&camera, ground, size.into())
                                .unwrap()
                                .distance(point)
                                < 0.2,
                            "{point} from {camera:?}"
                        );
                    }
                    None => assert!(depth.is_infinite(), "{point} from {camera:?}"),
                }
            }
        }
    }
}

#[test]
fn a_panorama_has_no_seam_in_land_light_clouds_or_water() {
    const WIDTH: usize = 1440;
    let scene = lakeland(Edges::Wrap);
    let camera = above(scene.heightmap(), vec2(110.0, 140.0), 25.0)
        .with_far(300.0)
        .with_projection(Projection::Panorama)
        .with_fov(360.0);
    for style in STYLES {
        let [first, turned] = [0.0, 17.0].map(|heading| {
            Shot::take(
                &mut renderer(style, false),
                &scene,
                &camera.with_look(heading, 0.0, 0.0),
                3.0,
                [WIDTH as u32, 720],
            )
            .pixels
        });
        // A seam moves with the picture, and the land does not.
        let step = |pixels: &[[u8; 4]], x: usize, rows: std::ops::Range<usize>| {
            let green = |x: usize, y: usize| f32::from(pixels[y * WIDTH + x % WIDTH][1]);
            rows.clone()
                .map(|y| green(x + 1, y) - green(x, y))
                .sum::<f32>()
                / rows.len() as f32
        };
        for rows in [0..180, 180..360, 360..540, 540..720] {
            let worst = (0..WIDTH)
                .map(|x| {
                    (step(&first, x + 68, rows.clone()) - step(&turned, x, rows.clone())).abs()
                })
                .fold(0.0, f32::max);
            println!("{style:?} {rows:?}: {worst}");
            assert!(worst < 2.5, "{style:?}, rows {rows:?}: a step of {worst}");
        }
    }
}

#[test]
fn a_picture_of_a_few_pixels_is_drawn_in_every_projection() {
    let scene = lakeland(Edges::Clip);
    for ((camera, _), size) in cameras(&scene)
        .into_iter()
        .flat_map(|camera| [[1, 1], [2, 1], [1, 5], [3, 2]].map(|size| (camera, size)))
    {
        let shot = Shot::take(
            &mut renderer(Style::Smooth, false),
            &scene,
            &camera,
            0.0,
            size,
        );
        assert!(
            shot.pixels.iter().all(|pixel| pixel[3] == 255)
                && shot.depths.iter().all(|&depth| depth > 0.0)
        );
    }
}

#[test]
fn a_renderer_keeps_the_distances_that_its_depth_gives() {
    let scene = Scene::new(hills());
    let pinhole = (
        above(scene.heightmap(), vec2(110.0, 140.0), 20.0)
            .with_look(40.0, -15.0, 10.0)
            .with_far(300.0),
        [640, 360],
    );
    for ((camera, size), style) in cameras(&scene)
        .into_iter()
        .step_by(3)
        .chain([pinhole])
        .flat_map(|camera| STYLES.map(|style| (camera, style)))
    {
        let mut renderer = renderer(style, true);
        let depths = Shot::take(&mut renderer, &scene, &camera, 0.0, size).depths;
        assert_eq!(renderer.distance_at(UVec2::ZERO), None);
        renderer.keeps_distances = true;
        let shot = Shot::take(&mut renderer, &scene, &camera, 0.0, size);
        let kept: Vec<f32> = (0..size[0] * size[1])
            .map(|index| {
                renderer
                    .distance_at(uvec2(index % size[0], index / size[0]))
                    .unwrap()
            })
            .collect();
        let difference = exact::compare(&kept, &depths, 0.05);
        assert!(
            difference.off * 50 < difference.pixels
                && shot.depths[shot.index(Vec2::ONE)] == depths[shot.index(Vec2::ONE)],
            "{style:?}: {difference:?} from {camera:?}"
        );
    }
}
