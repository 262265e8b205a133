//! Models in sun, shadow, haze, water and lamplight.

use glam::{DVec3, Vec3, vec2, vec3};
use skyridge_reference::triangles::first_hit;
use skyridge_renderer::{Billboard, Camera, PointLight, Renderer, Scene, Style, Sun};
use skyridge_textures::Mesh;

use crate::solids::{brightness, meadow, place, ring, seen};
use crate::support::{STYLES, Shot, renderer, square};

fn block(scene: &mut Scene, from: Vec3, to: Vec3, color: [u8; 3]) {
    place(
        scene,
        &Mesh::cuboid(Vec3::ZERO, to - from, color),
        from,
        [0.0; 3],
        1.0,
    );
}

/// For a scene that has these triangles more than a bare one.
fn assert_shadow(bare: &Scene, scene: &Scene, triangles: &[[DVec3; 3]]) {
    let camera = Camera::new(vec3(110.0, 150.0, 35.0)).with_look(15.0, -45.0, 0.0);
    for style in STYLES {
        let [without, with] = [bare, scene]
            .map(|scene| Shot::take(&mut renderer(style, false), scene, &camera, 0.0, [320, 240]));
        let (mut shaded, mut wrong) = (0, 0);
        for index in (0..320 * 240)
            .step_by(3)
            .filter(|&index| with.depths[index] == without.depths[index])
        {
            let ground = camera.position
                + camera.ray(
                    vec2((index % 320) as f32, (index / 320) as f32) + 0.5,
                    with.size,
                ) * with.depths[index];
            let is_shaded = first_hit(
                triangles,
                ground.as_dvec3(),
                scene.sun().direction().as_dvec3(),
            )
            .is_finite();
            shaded += usize::from(is_shaded);
            wrong += usize::from(
                is_shaded
                    != (brightness(with.pixels[index]) < 0.78 * brightness(without.pixels[index])),
            );
        }
        assert!(
            shaded > 500 && wrong < shaded / 8,
            "{style:?}: {wrong} of {shaded}"
        );
    }
}

#[test]
fn a_shadow_falls_where_the_exact_ray_caster_has_it() {
    let [mut bare, mut scene] = [meadow(false), meadow(false)];
    bare.set_sun(Sun::new(140.0, 35.0));
    scene.set_sun(bare.sun());
    let triangles = place(
        &mut scene,
        &ring(16, [200; 3]),
        vec3(130.0, 130.0, 14.0),
        [300.0, 0.0, 0.0],
        8.0,
    );
    assert_shadow(&bare, &scene, &triangles);
}

#[test]
fn a_shadow_on_a_wide_model_falls_where_the_exact_ray_caster_has_it() {
    let [mut bare, mut scene] = [meadow(false), meadow(false)];
    for scene in [&mut bare, &mut scene] {
        scene.set_sun(Sun::new(140.0, 35.0));
        block(
            scene,
            vec3(60.0, 60.0, 0.0),
            vec3(190.0, 160.0, 3.0),
            [180; 3],
        );
    }
    let triangles = place(
        &mut scene,
        &ring(16, [200; 3]),
        vec3(130.0, 130.0, 16.0),
        [300.0, 0.0, 0.0],
        8.0,
    );
    assert_shadow(&bare, &scene, &triangles);
}

#[test]
fn models_and_sprites_darken_under_a_bridge_and_behind_a_ridge() {
    let mut scene = meadow(true);
    // The ridge's shadow ends at x = 134, and is 20 high at x = 99.
    scene.set_sun(Sun::new(270.0, 30.0));
    block(
        &mut scene,
        vec3(99.0, 100.0, 0.0),
        vec3(101.0, 104.0, 40.0),
        [150; 3],
    );
    for y in [90.0, 110.0] {
        block(
            &mut scene,
            vec3(200.0, y - 2.0, 0.0),
            vec3(202.0, y + 2.0, 4.0),
            [150; 3],
        );
    }
    block(
        &mut scene,
        vec3(170.0, 100.0, 9.0),
        vec3(196.0, 130.0, 10.0),
        [150; 3],
    );
    let sprite = scene.add_sprite(&square([150, 150, 150, 255]));
    let places = [
        vec3(200.0, 82.0, 0.0),
        vec3(200.0, 118.0, 0.0),
        vec3(99.0, 92.0, 30.0),
        vec3(99.0, 92.0, 8.0),
    ];
    scene
        .billboards_mut()
        .extend(places.map(|place| Billboard::flying(sprite, place, 4.0)));
    scene.billboards_mut()[2].on_ground = true;
    let [near_ridge, near_bridge] = [vec3(70.0, 100.0, 20.0), vec3(172.0, 100.0, 3.0)]
        .map(|eye| Camera::new(eye).with_look(90.0, 0.0, 0.0));
    let middle = |index: usize| places[index] + Vec3::Z * 2.0;
    let cases = [
        (near_ridge, vec3(99.0, 102.0, 27.0), vec3(99.0, 102.0, 13.0)),
        (near_ridge, middle(2), middle(3)),
        (near_bridge, vec3(200.0, 90.0, 2.0), vec3(200.0, 110.0, 2.0)),
        (near_bridge, middle(0), middle(1)),
    ];
    for (style, (camera, sunny, shady)) in STYLES
        .into_iter()
        .flat_map(|style| cases.map(|case| (style, case)))
    {
        let [bright, dark] =
            [sunny, shady].map(|position| brightness(seen(&scene, &camera, style, 0.0, position)));
        assert!(
            dark < 0.75 * bright,
            "{style:?}, {shady}: {dark} against {bright}"
        );
        assert_eq!(
            [sunny, shady].map(|position| scene.light_at(position, 0.0).sunlit),
            [1.0, 0.0],
            "{shady}"
        );
    }
}

#[test]
fn haze_hides_a_model_as_it_hides_the_land() {
    let mut scene = meadow(false);
    scene.set_haze(40.0);
    block(
        &mut scene,
        vec3(90.0, 0.0, 0.0),
        vec3(110.0, 20.0, 30.0),
        [255, 0, 0],
    );
    block(
        &mut scene,
        vec3(100.5, 247.0, 0.0),
        vec3(102.0, 248.0, 30.0),
        [255, 0, 0],
    );
    let camera = Camera::new(vec3(100.0, 250.0, 20.0));
    for style in STYLES {
        let [far, beside, near] = [
            vec3(100.0, 20.0, 5.0),
            vec3(80.0, 20.0, 0.0),
            vec3(101.0, 248.0, 20.0),
        ]
        .map(|position| seen(&scene, &camera, style, 0.0, position));
        assert!(
            far.iter().zip(beside).all(|(a, b)| a.abs_diff(b) < 10),
            "{style:?}: {far:?}, {beside:?}"
        );
        assert!(near[0] > near[2] + 20, "{style:?}: {near:?}");
    }
}

/// The greatest difference in a channel, where both show a model.
fn difference(a: &Shot, b: &Shot, is_model: impl Fn(usize) -> bool) -> u8 {
    let shared = Vec::from_iter((0..a.pixels.len()).filter(|&index| is_model(index)));
    assert!(shared.len() > 100, "{}", shared.len());
    let channels = shared
        .iter()
        .flat_map(|&index| a.pixels[index].into_iter().zip(b.pixels[index]));
    channels.map(|(a, b)| a.abs_diff(b)).max().unwrap()
}

#[test]
fn a_long_model_lies_in_the_same_air_as_small_ones_along_it() {
    let [mut long, mut pieces] = [meadow(false), meadow(false)];
    for scene in [&mut long, &mut pieces] {
        scene.set_haze(40.0);
        scene.set_sun(Sun::new(90.0, 40.0));
    }
    // A wall, and a post before it whose outline has both depths in a block.
    for (from, to) in [
        (vec3(96.0, 10.0, 18.0), vec3(97.0, 220.0, 22.0)),
        (vec3(98.0, 170.0, 19.0), vec3(98.3, 170.3, 21.0)),
    ] {
        let count = (to.y - from.y).ceil();
        for step in 0..count as u32 {
            let start = from.y + step as f32;
            block(
                &mut pieces,
                from.with_y(start),
                to.with_y(to.y.min(start + 1.0)),
                [255, 0, 0],
            );
        }
    }
    let mut mesh = Mesh::cuboid(vec3(96.0, 10.0, 18.0), vec3(97.0, 220.0, 22.0), [255, 0, 0]);
    let post = Mesh::cuboid(
        vec3(98.0, 170.0, 19.0),
        vec3(98.3, 170.3, 21.0),
        [255, 0, 0],
    );
    let first = mesh.positions.len() as u32;
    mesh.triangles.extend(
        post.triangles
            .iter()
            .map(|corners| corners.map(|corner| corner + first)),
    );
    mesh.positions.extend(post.positions);
    place(&mut long, &mesh, Vec3::ZERO, [0.0; 3], 1.0);
    let camera = Camera::new(vec3(100.0, 250.0, 20.0)).with_fov(12.0);
    for style in STYLES {
        let [a, b] = [&long, &pieces]
            .map(|scene| Shot::take(&mut renderer(style, false), scene, &camera, 0.0, [320, 240]));
        let is_model = |index: usize| {
            (112..128).contains(&(index / 320))
                && (a.depths[index] / b.depths[index] - 1.0).abs() < 1e-3
                && a.depths[index] < 240.0
        };
        let most = difference(&a, &b, is_model);
        assert!(most <= 3, "{style:?}: {most}");
    }
}

#[test]
fn a_small_model_takes_the_same_sun_beside_a_faint_lamp() {
    let mut scene = meadow(false);
    place(
        &mut scene,
        &ring(24, [200, 150, 90]),
        vec3(100.0, 50.0, 30.0),
        [50.0, 20.0, 70.0],
        3.0,
    );
    let camera = Camera::new(vec3(100.0, 250.0, 30.0)).with_fov(6.0);
    let take = |scene: &Scene| {
        Shot::take(
            &mut renderer(Style::Smooth, false),
            scene,
            &camera,
            0.0,
            [160, 120],
        )
    };
    let before = take(&scene);
    scene
        .lights_mut()
        .push(PointLight::new(vec3(100.0, 60.0, 30.0), [0, 0, 1], 20.0));
    let most = difference(&before, &take(&scene), |index| before.depths[index] < 210.0);
    assert!(most <= 1, "{most}");
}

#[test]
fn water_mirrors_what_is_above_it_and_hides_the_rest() {
    let mut scene = meadow(false);
    scene.set_water(Some(20.0));
    scene.set_sun(Sun::new(180.0, 30.0));
    block(
        &mut scene,
        vec3(90.0, 100.0, 21.0),
        vec3(110.0, 102.0, 34.0),
        [255, 0, 0],
    );
    block(
        &mut scene,
        vec3(85.0, 103.0, 0.0),
        vec3(115.0, 104.0, 19.9),
        [0, 255, 0],
    );
    let camera = Camera::new(vec3(100.0, 160.0, 23.0));
    let [image, beside] =
        [100.0, 140.0].map(|x| seen(&scene, &camera, Style::Smooth, 0.0, vec3(x, 102.0, 13.0)));
    assert!(
        image[0] > image[1] + 40 && beside[0] < beside[1],
        "{image:?}, {beside:?}"
    );
    let shot = Shot::take(&mut Renderer::new(), &scene, &camera, 0.0, [160, 120]);
    assert!(
        !shot
            .pixels
            .iter()
            .any(|pixel| pixel[1] > pixel[2].saturating_add(30))
    );
}

#[test]
fn a_point_light_lights_land_models_and_sprites_within_its_range_at_night() {
    let mut scene = meadow(false);
    scene.set_sun(Sun::new(0.0, -30.0));
    block(
        &mut scene,
        vec3(94.0, 94.0, 0.0),
        vec3(98.0, 95.0, 4.0),
        [200; 3],
    );
    let sprite = scene.add_sprite(&square([200, 200, 200, 255]));
    scene
        .billboards_mut()
        .push(Billboard::standing(sprite, vec2(104.0, 95.0), 4.0));
    let camera = Camera::new(vec3(100.0, 125.0, 14.0)).with_look(0.0, -25.0, 0.0);
    let places = [
        vec3(100.0, 101.0, 0.0),
        vec3(96.0, 95.0, 2.0),
        vec3(104.0, 95.0, 2.0),
        vec3(122.0, 95.0, 0.0),
    ];
    let look = |scene: &Scene| {
        STYLES.map(|style| places.map(|place| seen(scene, &camera, style, 0.0, place)))
    };
    let (dark, starlight) = (look(&scene), scene.light_at(places[0], 0.0).light);
    scene.lights_mut().push(PointLight::new(
        vec3(100.0, 100.0, 4.0),
        [255, 160, 60],
        20.0,
    ));
    for (lit, dark) in look(&scene).into_iter().zip(dark) {
        assert!(
            (0..3).all(|place| lit[place][0] > 2 * dark[place][0] && lit[place][0] > lit[place][2]),
            "{lit:?}, {dark:?}"
        );
        assert_eq!(lit[3], dark[3]);
    }
    assert!(scene.light_at(places[0], 0.0).light.x > starlight.x + 1.0);
}

#[test]
fn a_wall_close_behind_a_sprite_takes_all_of_its_shadow() {
    let mut scene = meadow(false);
    scene.set_sun(Sun::new(180.0, 20.0));
    block(
        &mut scene,
        vec3(90.0, 98.0, 0.0),
        vec3(110.0, 100.0, 14.0),
        [220; 3],
    );
    let camera = Camera::new(vec3(124.0, 108.0, 6.0)).looking_at(vec3(100.0, 100.0, 6.0));
    let on_wall = |scene: &Scene| {
        [2.0, 5.0, 8.0].map(|up| {
            brightness(seen(
                scene,
                &camera,
                Style::Smooth,
                0.0,
                vec3(98.0, 100.0, up),
            ))
        })
    };
    let (sunlit, sprite) = (on_wall(&scene), scene.add_sprite(&square([0, 200, 0, 255])));
    scene
        .billboards_mut()
        .push(Billboard::standing(sprite, vec2(96.0, 105.0), 12.0));
    let shaded = on_wall(&scene);
    assert!(
        (0..3).all(|up| (0.3..0.85).contains(&(shaded[up] / sunlit[up]))),
        "{shaded:?} of {sunlit:?}"
    );
}
