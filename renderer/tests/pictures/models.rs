//! The shapes of models, held to an exact ray caster.

use std::sync::Arc;

use glam::{Affine3A, UVec2, Vec2, Vec3, vec2, vec3};
use proptest::prelude::*;
use skyridge_reference::triangles::first_hit;
use skyridge_renderer::{
    Billboard, Camera, ModelInstance, Projection, Renderer, Scatter, Scene, SimdLevel, Style,
};
use skyridge_terrain::{Edges, Heightmap};
use skyridge_textures::{Mesh, MeshTexture, Model, Wrap};

use crate::solids::{meadow, model_of, place, ring};
use crate::support::{STYLES, Shot, hills, lakeland, painted, renderer, square};

fn points(size: UVec2) -> impl Iterator<Item = Vec2> {
    (0..size.element_product())
        .map(move |index| UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5)
}

#[test]
fn depth_is_the_exact_ray_casters_in_every_style_projection_and_vector_level() {
    let (bare, mut scene) = (Scene::new(hills()), Scene::new(hills()));
    let ground = scene.heightmap().altitude_at(vec2(100.0, 80.0)).unwrap();
    // Half buried, floating, and a beam that passes the eye.
    let mut triangles = place(
        &mut scene,
        &ring(10, [200; 3]),
        vec3(100.0, 80.0, ground + 3.0),
        [25.0, 10.0, 0.0],
        9.0,
    );
    triangles.extend(place(
        &mut scene,
        &ring(12, [200; 3]),
        vec3(112.0, 86.0, ground + 22.0),
        [290.0, -35.0, 50.0],
        4.0,
    ));
    let mut beam = Mesh::cuboid(vec3(-1.0, -30.0, -0.5), vec3(1.0, 30.0, 0.5), [200; 3]);
    // Parallel rays start inside it, and the exact ones meet a face from either side.
    beam.is_two_sided = true;
    triangles.extend(place(
        &mut scene,
        &beam,
        vec3(95.0, 110.0, ground + 22.0),
        [4.0, -5.0, 20.0],
        1.0,
    ));
    let eye = Camera::new(vec3(100.0, 112.0, ground + 26.0)).with_far(100.0);
    let cameras = [
        (eye.with_look(5.0, -25.0, 12.0), 0.002),
        (
            eye.with_look(0.0, -20.0, 0.0)
                .with_projection(Projection::Panorama)
                .with_fov(170.0),
            0.03,
        ),
        (
            eye.with_look(10.0, -35.0, 0.0)
                .with_projection(Projection::Orthographic(60.0)),
            0.002,
        ),
    ];
    for (camera, tolerance) in cameras {
        let size = UVec2::new(150, 100);
        let exact = |point: Vec2| {
            let (origin, ray) = (
                camera.ray_origin(point, size),
                camera.ray(point, size).as_dvec3(),
            );
            (origin + ray * first_hit(&triangles, origin, ray)).distance(camera.position.as_dvec3())
                as f32
        };
        let exact: Vec<_> = points(size).map(exact).collect();
        for (style, simd) in STYLES
            .into_iter()
            .flat_map(|style| SimdLevel::available().map(move |simd| (style, simd)))
        {
            let mut renderer = renderer(style, false);
            renderer.simd = simd;
            let [land, all] = [&bare, &scene]
                .map(|scene| Shot::take(&mut renderer, scene, &camera, 0.0, size.into()).depths);
            let (mut solid, mut wrong) = (0, 0);
            for ((&land, &depth), &exact) in land.iter().zip(&all).zip(&exact) {
                let wanted = land.min(exact);
                solid += usize::from(exact < land);
                wrong += usize::from(depth != wanted && (depth / wanted - 1.0).abs() > tolerance);
            }
            // A panorama is resampled, which moves its outlines by a part of a pixel.
            let allowed = if camera.projection == Projection::Panorama {
                solid / 12
            } else {
                solid / 100
            };
            assert!(
                solid > 600 && wrong <= allowed,
                "{:?}, {style:?}, {simd}: {wrong} of {solid}",
                camera.projection
            );
        }
    }
}

/// Packets that face away are culled in the mesh's own units, whatever those are.
#[test]
fn a_model_shows_the_same_pixels_in_any_units() {
    let covered = |unit: f32| {
        let (mut scene, mut mesh) = (Scene::new(hills()), ring(24, [200; 3]));
        mesh.positions.iter_mut().for_each(|point| *point *= unit);
        place(
            &mut scene,
            &mesh,
            vec3(100.0, 80.0, 500.0),
            [20.0, 10.0, 0.0],
            9.0 / unit,
        );
        let camera = Camera::new(vec3(100.0, 110.0, 500.0));
        let shot = Shot::take(&mut Renderer::new(), &scene, &camera, 0.0, [160, 120]);
        Vec::from_iter(shot.depths.iter().map(|&depth| depth < 60.0))
    };
    let usual = covered(1.0);
    assert!(usual.iter().filter(|&&shows| shows).count() > 1000);
    for unit in [2_f32.powi(-43), 2_f32.powi(20)] {
        assert!(covered(unit) == usual, "{unit}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// From inside a closed model, any crack shows the sky.
    #[test]
    fn no_crack_opens_between_triangles(steps in 12_u32..90, look in [0_f32..360.0, -90_f32..90.0, -180_f32..180.0], fov in 20_f32..150.0) {
        let (mut scene, mut tube) = (Scene::new(Heightmap::from_fn(4, 4, |_, _| 0.0)?), ring(steps, [255; 3]));
        tube.is_two_sided = true;
        place(&mut scene, &tube, vec3(0.0, 0.0, 500.0), [0.0; 3], 50.0);
        let camera = Camera::new(vec3(50.0, 1.0, 503.0)).with_look(look[0], look[1], look[2]).with_fov(fov);
        let shot = Shot::take(&mut Renderer::new(), &scene, &camera, 0.0, [400, 300]);
        prop_assert_eq!(shot.depths.iter().filter(|&&depth| depth > 100.0).count(), 0);
    }

    #[test]
    fn any_numbers_give_a_picture(numbers in prop::array::uniform9(prop_oneof![any::<u32>().prop_map(f32::from_bits), -90_f32..200.0, 0_f32..9.0]), is_classic: bool) {
        let mut scene = lakeland(Edges::Wrap);
        let mut instance = ModelInstance::flying(scene.add_model(&model_of([ring(6, [255; 3])])), Vec3::from_slice(&numbers));
        (instance.heading, instance.roll, instance.height, instance.glow) = (numbers[3], numbers[4], Some(numbers[5]), numbers[6]);
        instance.move_part(0, Affine3A::from_scale(Vec3::from_slice(&numbers[6..])));
        scene.instances_mut().push(instance);
        scene.lights_mut().push(skyridge_renderer::PointLight::new(Vec3::from_slice(&numbers[2..]), [255; 3], numbers[7]));
        let camera = Camera::new(vec3(100.0, 100.0, 70.0)).with_look(0.0, -30.0, 0.0).with_far(300.0);
        let shot = Shot::take(&mut renderer(STYLES[usize::from(is_classic)], false), &scene, &camera, 0.0, [64, 48]);
        prop_assert!(shot.pixels.iter().all(|pixel| pixel[3] == 255) && shot.depths.iter().all(|&depth| depth >= 0.0));
    }
}

fn glowing_floor(picture: skyridge_textures::Picture) -> Mesh {
    let corners = [
        vec2(0.0, 0.0),
        vec2(0.0, 1.0),
        vec2(1.0, 1.0),
        vec2(1.0, 0.0),
    ];
    let mut floor = Mesh::new(
        corners
            .map(|corner| ((corner - 0.5) * 40.0).extend(0.0))
            .into(),
        vec![[0, 1, 2], [0, 2, 3]],
        [0; 3],
    );
    let mut texture = MeshTexture::new(Arc::new(picture), corners.into());
    texture.alpha_cutoff = 128;
    (floor.glow, floor.texture, floor.glow_texture) =
        ([255; 3], Some(texture.clone()), Some(texture));
    floor
}

#[test]
fn a_texture_lies_in_perspective_on_a_floor_that_reaches_behind_the_eye_and_has_holes() {
    let mut scene = meadow(false);
    let color = |x: u32, y: u32| {
        [
            30 + 20 * x as u8,
            30 + 20 * y as u8,
            90,
            if (x, y) == (4, 5) { 0 } else { 255 },
        ]
    };
    let floor = scene.add_model(&model_of([glowing_floor(painted(256, 256, |x, y| {
        color(x / 32, y / 32)
    }))]));
    scene
        .instances_mut()
        .push(ModelInstance::flying(floor, vec3(120.0, 120.0, 10.0)));
    let camera = Camera::new(vec3(120.0, 138.0, 15.0)).with_look(0.0, -25.0, 0.0);
    let shot = Shot::take(&mut Renderer::new(), &scene, &camera, 0.0, [640, 480]);
    for (x, y) in (3..5).flat_map(|x| (1..7).map(move |y| (x, y))) {
        let middle = vec3(102.5 + 5.0 * x as f32, 102.5 + 5.0 * y as f32, 10.0);
        let index = shot.index(camera.project(middle, shot.size).unwrap());
        let is_solid = (shot.depths[index] / middle.distance(camera.position) - 1.0).abs() < 0.05;
        assert_eq!(is_solid, color(x, y)[3] > 0, "{x}, {y}");
        assert!(
            !is_solid
                || shot.pixels[index]
                    .iter()
                    .zip(color(x, y))
                    .all(|(a, b)| a.abs_diff(b) <= 3),
            "{x}, {y}: {:?}",
            shot.pixels[index]
        );
    }
}

#[test]
fn a_stray_texture_coordinate_spoils_only_its_own_triangle() {
    let camera = Camera::new(vec3(120.0, 138.0, 15.0)).with_look(0.0, -25.0, 0.0);
    for wrap in [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp] {
        let shots = [0.0, 1e7, f32::NEG_INFINITY].map(|stray| {
            let mut floor =
                glowing_floor(painted(64, 64, |x, y| [4 * x as u8, 4 * y as u8, 0, 255]));
            // It faces down, so it does not show.
            floor.positions.push(floor.positions[0]);
            floor.triangles.push([4, 2, 1]);
            for texture in floor.texture.iter_mut().chain(&mut floor.glow_texture) {
                texture
                    .coordinates
                    .iter_mut()
                    .for_each(|point| *point -= 0.3);
                texture.coordinates.push(Vec2::splat(stray));
                texture.wrap = [wrap; 2];
            }
            let mut scene = meadow(false);
            let floor = scene.add_model(&model_of([floor]));
            scene
                .instances_mut()
                .push(ModelInstance::flying(floor, vec3(120.0, 120.0, 10.0)));
            Shot::take(&mut Renderer::new(), &scene, &camera, 0.0, [160, 120])
        });
        for shot in &shots[1..] {
            let channels = shot
                .pixels
                .as_flattened()
                .iter()
                .zip(shots[0].pixels.as_flattened());
            let worst = channels.map(|(a, b)| a.abs_diff(*b)).max().unwrap();
            assert!(worst <= 5, "{wrap:?}: {worst}");
        }
    }
}

#[test]
fn a_part_turns_about_its_pivot_and_takes_its_children_along() {
    let (mut scene, mut tank) = (meadow(false), Model::default());
    let hull = tank
        .add_part(
            "hull",
            None,
            Vec3::ZERO,
            [Mesh::cuboid(
                vec3(-2.0, -3.0, 0.0),
                vec3(2.0, 3.0, 1.0),
                [99; 3],
            )],
        )
        .unwrap();
    let turret = tank
        .add_part("turret", Some(hull), vec3(0.0, 1.0, 1.0), [])
        .unwrap();
    let gun = tank
        .add_part(
            "gun",
            Some(turret),
            vec3(0.0, 1.0, 2.0),
            [Mesh::cuboid(
                vec3(-0.3, -9.0, 1.7),
                vec3(0.3, 1.0, 2.3),
                [99; 3],
            )],
        )
        .unwrap();
    let mut instance = ModelInstance::standing(scene.add_model(&tank), vec2(100.0, 100.0));
    (instance.heading, instance.origin) = (90.0, Some(Vec3::ZERO));
    instance.turn_part(turret, 90.0, 0.0, 0.0);
    instance.turn_part(gun, 0.0, 30.0, 0.0);
    // The hull faces east, so the turret is 1 to the west and points south.
    let muzzle = vec3(99.0, 100.0 + 10.0 * 30_f32.to_radians().cos(), 7.0);
    assert!(
        scene
            .position_on(&instance, gun, vec3(0.0, -9.0, 2.0), 0.0)
            .unwrap()
            .distance(muzzle)
            < 0.01
    );
    scene.instances_mut().push(instance);
    let camera = Camera::new(vec3(99.0, 108.0, 40.0))
        .with_look(0.0, -90.0, 0.0)
        .with_fov(10.0);
    let depth = |scene: &Scene| {
        Shot::take(&mut Renderer::new(), scene, &camera, 0.0, [41, 41]).depths[41 * 41 / 2]
    };
    assert!((depth(&scene) - (38.0 - (8.0 * 0.5 + 0.3) / 30_f32.to_radians().cos())).abs() < 0.02);
    scene.instances_mut()[0].move_part(turret, Affine3A::from_scale(Vec3::ZERO));
    assert!(depth(&scene) > 39.9);
}

#[test]
fn one_that_leans_on_a_slope_lies_in_it() {
    let mut instance =
        ModelInstance::flying(meadow(false).add_model(&Model::default()), Vec3::ZERO);
    instance.heading = 90.0;
    // The ground rises to the east, and falls to the south.
    instance.lean_on(vec3(-0.5, 0.0, 1.0));
    assert!((instance.pitch - 26.565).abs() < 0.01 && instance.roll.abs() < 0.01);
    instance.lean_on(vec3(0.0, 1.0, 1.0));
    assert!(
        instance.pitch.abs() < 0.01
            && (instance.roll - 45.0).abs() < 0.01
            && instance.forward().distance(Vec3::X) < 1e-5
    );
}

#[test]
fn a_sprite_is_cut_where_a_model_passes_through_it() {
    let mut scene = meadow(false);
    let sprite = scene.add_sprite(&square([0, 0, 255, 255]));
    scene
        .billboards_mut()
        .push(Billboard::standing(sprite, vec2(100.0, 100.0), 10.0));
    // It is before the sprite west of its middle.
    place(
        &mut scene,
        &Mesh::cuboid(vec3(-9.0, -0.01, 0.0), vec3(9.0, 0.01, 12.0), [255, 0, 0]),
        vec3(100.0, 100.0, 0.0),
        [-20.0, 0.0, 0.0],
        1.0,
    );
    let eye = Camera::new(vec3(100.0, 120.0, 5.0));
    for (style, camera) in STYLES.into_iter().flat_map(|style| {
        [eye, eye.with_projection(Projection::Orthographic(30.0))].map(|camera| (style, camera))
    }) {
        let shot = Shot::take(
            &mut renderer(style, false),
            &scene,
            &camera,
            0.0,
            [200, 100],
        );
        let is_sprite: Vec<_> = shot.pixels[45 * 200..][92..108]
            .iter()
            .map(|pixel| pixel[2] > pixel[0])
            .collect();
        assert_eq!(
            is_sprite,
            [[false; 8], [true; 8]].concat(),
            "{style:?}, {:?}",
            camera.projection
        );
    }
}

#[test]
fn outlines_get_every_sample() {
    let (mut scene, mut wall) = (
        meadow(false),
        Mesh::cuboid(vec3(-40.0, 0.0, -30.0), vec3(40.0, 0.1, 0.0), [0; 3]),
    );
    wall.glow = [1; 3];
    place(
        &mut scene,
        &wall,
        vec3(100.0, 100.0, 50.0),
        [0.0, 0.0, 0.3],
        1.0,
    );
    let mut renderer = Renderer::new();
    renderer.samples = 16;
    let shot = Shot::take(
        &mut renderer,
        &scene,
        &Camera::new(vec3(100.0, 130.0, 50.0)),
        0.0,
        [400, 41],
    );
    let mut shades: Vec<_> = shot.pixels[20 * 400..][..400]
        .iter()
        .map(|pixel| pixel[2] / 5)
        .collect();
    shades.sort();
    shades.dedup();
    assert!(shades.len() >= 15, "{shades:?}");
}

#[test]
fn a_frame_with_models_and_lights_is_the_same_after_any_others_and_on_any_threads() {
    let mut scene = lakeland(Edges::Wrap);
    let model = scene.add_model(&model_of([ring(20, [220, 90, 40])]));
    assert_eq!(scene.scatter(&Scatter::of_model(model, 150, 6.0)), 150);
    scene
        .instances_mut()
        .push(ModelInstance::standing(model, vec2(128.0, 120.0)));
    scene.instances_mut()[0].height = Some(14.0);
    let lamp =
        |x: f32| skyridge_renderer::PointLight::new(vec3(x, 125.0, 50.0), [255, 200, 90], 50.0);
    scene.lights_mut().extend([lamp(100.0), lamp(150.0)]);
    let camera = Camera::new(vec3(128.0, 170.0, 62.0))
        .with_look(0.0, -25.0, 0.0)
        .with_far(400.0);
    let take = |renderer: &mut Renderer, scene: &Scene| {
        Shot::take(renderer, scene, &camera, 0.0, [240, 160]).pixels
    };
    let mut used = renderer(Style::Smooth, false);
    let before = take(&mut used, &scene);
    for step in 1..4 {
        scene.instances_mut()[0].heading += 0.4;
        scene.lights_mut()[step % 2].position.y -= 9.0;
        scene.lights_mut().reverse();
        take(&mut used, &scene);
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(5)
        .build()
        .unwrap();
    let after = take(&mut used, &scene);
    assert!(after != before && after == pool.install(|| take(&mut Renderer::new(), &scene)));
}
