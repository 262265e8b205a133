//! A renderer that has drawn other frames gives the same bytes as a new one.

use glam::{Vec2, vec2, vec3};
use proptest::prelude::*;
use skyridge_renderer::{Camera, Renderer, Scene, Style, Sun};
use skyridge_terrain::Edges;

use crate::support::*;

const SIZE: [u32; 2] = [200, 120];

#[track_caller]
fn assert_as_new(used: &mut Renderer, scene: &Scene, camera: &Camera, size: [u32; 2]) -> Shot {
    let mut new = renderer(used.style, used.plain);
    new.samples = used.samples;
    let [used, new] =
        [used, &mut new].map(|renderer| Shot::take(renderer, scene, camera, 2.0, size));
    assert!(
        used.pixels == new.pixels && used.depths == new.depths,
        "{camera:?}"
    );
    used
}

#[test]
fn every_setting_shows_in_the_next_frame() {
    let (mut scene, used) = (lakeland(Edges::Wrap), &mut Renderer::new());
    let camera = above(scene.heightmap(), vec2(110.0, 140.0), 24.0).with_look(80.0, -20.0, 0.0);
    let changes: [fn(&mut Scene, &mut Renderer); 13] = [
        |_, _| (),
        |scene, _| scene.set_sun(Sun::new(10.0, 40.0)),
        |scene, _| scene.set_water(Some(25.0)),
        |scene, _| {
            let mut materials = scene.materials().unwrap().clone();
            materials.snow_line = 20.0;
            scene.set_materials(Some(materials));
        },
        |scene, _| {
            scene.set_color_map(Some(&painted(90, 70, |x, y| {
                [x as u8 * 2, y as u8, 50, 255]
            })))
        },
        |scene, _| scene.set_color_map_lit(true),
        |scene, _| scene.paint(vec2(120.0, 100.0), vec2(200.0, 140.0), |_, _| [255, 0, 0]),
        |_, renderer| renderer.samples = 6,
        |_, renderer| renderer.plain = true,
        |_, renderer| (renderer.plain, renderer.samples) = (false, 1),
        |scene, _| scene.set_color_map(None),
        |scene, _| scene.set_materials(None),
        |scene, _| *scene = lakeland(Edges::Clip),
    ];
    let mut before = Vec::new();
    for (number, change) in changes.into_iter().enumerate() {
        change(&mut scene, used);
        let after = assert_as_new(used, &scene, &camera, SIZE).pixels;
        assert!(
            std::mem::replace(&mut before, after) != before,
            "change {number}"
        );
    }
}

#[test]
fn water_goes_from_under_it() {
    let (mut scene, used) = (
        covered(shaped(64, 64, |x, _| x as f32 / 8.0)),
        &mut Renderer::new(),
    );
    scene.set_water(Some(9.0));
    for altitude in [9.1, 8.9, 9.1] {
        let camera = Camera::new(vec3(20.0, 30.0, altitude)).with_look(90.0, -40.0, 0.0);
        assert_as_new(used, &scene, &camera, SIZE);
    }
}

#[test]
fn a_flight_over_the_seam_that_fills_the_cache_many_times_stays_exact() {
    let (scene, used) = (lakeland(Edges::Wrap), &mut Renderer::new());
    for step in 0..60 {
        let place = vec2(200.0 + 3.0 * step as f32, 250.0 + step as f32);
        let camera =
            above(scene.heightmap(), place, 3.0).with_look(step as f32 * 25.0, -25.0, 10.0);
        assert_as_new(used, &scene, &camera.with_fov(50.0), SIZE);
    }
}

#[test]
fn a_frame_that_needs_more_pages_than_the_cache_holds_is_whole() {
    // A long thin frame crosses far more pages than its few pixels would fill.
    let mut scene = Scene::new(shaped(64, 64, |_, _| 0.0).with_cell_size(Vec2::splat(64.0)));
    scene.set_color_map(Some(&painted(4096, 4096, |x, y| {
        [100 + (x / 64) as u8, 100 + (y / 64) as u8, 200, 255]
    })));
    for (size, fov, eighth) in
        (0..8).flat_map(|eighth| [([16_384, 2], 90.0, eighth), ([2, 16_384], 0.1, eighth)])
    {
        let focal = size[0] as f32 / 2.0 / f32::tan(f32::to_radians(fov) / 2.0);
        let height = 0.17 * focal * 2_f32.powf(eighth as f32 / 8.0);
        let camera = Camera::new(vec3(2048.0, 2048.0, height))
            .with_look(45.0, -90.0, 0.0)
            .with_fov(fov)
            .with_far(1e4);
        let shot = Shot::take(
            &mut renderer(Style::Smooth, true),
            &scene,
            &camera,
            0.0,
            size,
        );
        for (index, pixel) in (0..).zip(&shot.pixels) {
            let ray = camera.ray(
                vec2((index % size[0]) as f32, (index / size[0]) as f32) + 0.5,
                shot.size,
            );
            let place = (camera.position - ray * height / ray.z) / 64.0 + 99.5;
            assert!(
                vec2(pixel[0].into(), pixel[1].into()).distance(place.truncate()) < 1.0,
                "{size:?} from {height}: pixel {index}"
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_edit_drops_every_page_that_it_changes(
        (size, wraps) in ([40_u32..300, 40_u32..300], any::<bool>()),
        (centre, radius, rise) in ([-0.1_f32..1.1, -0.1_f32..1.1], 1.0_f32..20.0, -15.0_f32..15.0),
        (azimuth, elevation, height) in (0.0_f32..360.0, 5.0_f32..60.0, 20.0_f32..900.0),
    ) {
        let hills = hills();
        let map = shaped(size[0], size[1], |x, y| 20.0 + hills.altitude_at(vec2(x as f32, y as f32)).unwrap());
        let mut scene = covered(map.with_edges(if wraps { Edges::Wrap } else { Edges::Clip }));
        scene.set_water(Some(40.0));
        scene.set_sun(Sun::new(azimuth, elevation));
        let centre = Vec2::from(centre) * scene.heightmap().extent();
        let (camera, used) = (Camera::new(centre.extend(90.0 + height)).with_look(0.0, -90.0, 0.0), &mut Renderer::new());
        Shot::take(used, &scene, &camera, 2.0, SIZE);
        scene.edit(centre - radius, centre + radius, |_, old| old + rise);
        assert_as_new(used, &scene, &camera, SIZE);
    }
}
