//! No camera, size or map makes a frame panic, hang or leave a pixel undrawn.

use glam::{Vec2, Vec3, vec3};
use proptest::prelude::*;
use skyridge_renderer::{
    Billboard, Camera, Frame, Material, ModelInstance, PointLight, Projection, Ray, Renderer,
    Scatter, Scene, Style, Sun,
};
use skyridge_terrain::Edges;

use crate::solids::{model_of, ring};
use crate::support::*;

fn angle() -> impl Strategy<Value = f32> {
    prop_oneof![
        -200.0_f32..200.0,
        (-4..=4).prop_map(|eighth| eighth as f32 * 45.0)
    ]
}

fn coordinate() -> impl Strategy<Value = f32> {
    prop_oneof![6 => -30.0_f32..300.0, 2 => (-2..40).prop_map(|half| half as f32 / 2.0), 1 => prop::sample::select(vec![1e6, -1e9, 1e20, f32::MAX, f32::MIN])]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_pixel_is_drawn(
        (width, height, wraps) in (1_u32..70, 1_u32..70, any::<bool>()),
        cell_size in [0.05_f32..20.0, 0.05_f32..20.0],
        (position, look, sun) in ([coordinate(), coordinate(), coordinate()], [angle(), angle(), angle()], [angle(), angle()]),
        fov in prop_oneof![4 => 20.0_f32..120.0, 1 => Just(0.1), 1 => Just(179.0)],
        far in prop::sample::select(vec![1e-20, 0.5, 300.0, 1e7, f32::MAX]),
        size in [1_u32..80, 1_u32..50],
    ) {
        let map = shaped(width, height, |x, y| ((x * 7 + y * y * 3) % 40) as f32).with_cell_size(Vec2::from(cell_size));
        let mut scene = covered(map.with_edges(if wraps { Edges::Wrap } else { Edges::Clip }));
        scene.set_water(Some(9.0));
        scene.set_sun(Sun::new(sun[0], sun[1]));
        let sprite = scene.add_sprite(&square([9, 9, 9, 200]));
        scene.scatter(&Scatter::new(sprite, 20, 3.0));
        scene.billboards_mut().push(Billboard::flying(sprite, Vec3::from(position) + 1.0, position[0]));
        let camera = Camera::new(position.into()).with_look(look[0], look[1], look[2]).with_fov(fov).with_far(far);
        for style in STYLES {
            let shot = Shot::take(&mut renderer(style, false), &scene, &camera, position[1].into(), size);
            prop_assert!(shot.pixels.iter().all(|pixel| pixel[3] == 255));
            prop_assert!(shot.depths.iter().all(|&depth| depth >= 0.0));
        }
    }
}

#[test]
fn wrong_numbers_and_buffers_are_refused() {
    let (scene, camera) = (Scene::new(hills()), Camera::new(vec3(0.0, 0.0, 99.0)));
    let error = |camera: Camera, time: f64, width: u32| {
        Renderer::new()
            .render(
                &scene,
                &camera,
                time,
                Frame::new(&mut [[0; 4]; 4], width, 2),
            )
            .unwrap_err()
            .to_string()
    };
    assert!(error(camera.with_look(f32::NAN, 0.0, 0.0), 0.0, 2).contains("finite"));
    assert!(error(camera.with_fov(180.0), 0.0, 2).contains("field of view"));
    assert!(error(camera.with_far(0.0), 0.0, 2).contains("far distance"));
    assert!(error(camera, f64::INFINITY, 2).contains("time"));
    assert!(error(camera, 0.0, 3).contains("its buffer has 4"));
    assert!(error(camera, 0.0, 20_000).contains("16384"));
}

#[test]
fn a_level_camera_leaves_no_pixel_of_the_frame_before() {
    let scene = Scene::new(shaped(64, 64, |x, y| ((x * 7 + y * y * 3) % 40) as f32));
    for (altitude, roll) in [(45.0, 0.0), (45.0, 180.0), (45.0, 360.0), (1e6, 0.0)] {
        let camera = Camera::new(vec3(9.0, 60.0, altitude)).with_look(20.0, 0.0, roll);
        let [first, second] = [[1; 4], [2; 4]].map(|before| {
            let mut pixels = vec![before; 200 * 150];
            renderer(Style::Classic, true)
                .render(&scene, &camera, 0.0, Frame::new(&mut pixels, 200, 150))
                .unwrap();
            pixels
        });
        assert!(first == second, "at {altitude}, rolled by {roll}");
    }
}

/// Mostly a number that a game might give, and sometimes any at all.
fn number() -> impl Strategy<Value = f32> {
    let extremes = vec![0.0, 1e-30, 1e9, -1e20, f32::MAX, f32::INFINITY, f32::NAN];
    prop_oneof![4 => 40_f32..160.0, 3 => -1_f32..9.0, 1 => any::<u32>().prop_map(f32::from_bits), 1 => prop::sample::select(extremes)]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_numbers_from_a_game_leave_a_picture_and_a_save_that_loads(
        [a, b, c] in prop::array::uniform3(prop::array::uniform3(number()).prop_map(Vec3::from)),
        [size, turn, radius] in prop::array::uniform3(number()),
        (wraps, style, projection) in (any::<bool>(), 0_usize..2, 0_usize..3),
    ) {
        let mut scene = lakeland(if wraps { Edges::Wrap } else { Edges::Clip });
        let (model, sprite) = (scene.add_model(&model_of([ring(6, [255; 3])])), scene.add_sprite(&square([9, 9, 9, 200])));
        scene.scatter(&Scatter::of_model(model, 5, size));
        let mut instance = ModelInstance::flying(model, a);
        (instance.height, instance.pitch, instance.on_ground) = (Some(size), turn, wraps);
        instance.turn_part(0, c.x, c.y, c.z);
        scene.instances_mut().push(instance);
        let mut billboard = Billboard::flying(sprite, b, size);
        (billboard.roll, billboard.opacity, billboard.glow, billboard.heading) = (turn, c.x, c.y, c.z);
        scene.billboards_mut().push(billboard);
        scene.lights_mut().push(PointLight::new(c, [255; 3], radius));
        scene.set_near_fade(Some(radius));
        let (from, to) = (a.truncate(), b.truncate());
        scene.paint(from, from + 3.0, |_, _| [9; 3]);
        scene.paint_material(to - 3.0, to, |_, _| Some(Material::Sand));
        scene.keep_clear(c.truncate(), radius);
        _ = (scene.normal_at(from), scene.water_at(from), scene.color_at(from), scene.material_at(to), scene.light_at(c, 0.0));
        for ray in [Ray::between(b, a), Ray::new(c, a - c).with_radius(radius)] {
            prop_assert!(scene.cast(&ray).ok().flatten().is_none_or(|hit| hit.distance >= 0.0));
        }
        let projection = [Projection::default(), Projection::Panorama, Projection::Orthographic(200.0)][projection];
        let camera = Camera::new(vec3(100.0, 170.0, 90.0)).with_look(0.0, -30.0, 0.0).with_far(300.0).with_projection(projection);
        let take = |scene: &Scene| Shot::take(&mut renderer(STYLES[style], false), scene, &camera, 0.0, [64, 48]);
        let (shot, save) = (take(&scene), scene.save());
        prop_assert!(shot.depths.iter().all(|&depth| depth >= 0.0));
        prop_assert_eq!(scene.load(&save).map_err(|error| error.to_string()), Ok(()));
        prop_assert!(take(&scene).pixels == shot.pixels);
    }
}
