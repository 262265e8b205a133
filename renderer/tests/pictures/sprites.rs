use glam::{Vec2, vec2, vec3};
use skyridge_renderer::{Billboard, Camera, Scatter, Scene, Style};
use skyridge_textures::Sprite;

use crate::support::*;

/// A black plain with a wall across it, 10 high, at y = 50.
fn walled() -> Scene {
    let mut scene = Scene::new(shaped(100, 100, |_, y| {
        if (48..52).contains(&y) { 10.0 } else { 0.0 }
    }));
    scene.set_color_map(Some(&painted(1, 1, |_, _| [0, 0, 0, 255])));
    scene.set_haze(0.0);
    scene
}

#[test]
fn land_hides_a_billboard_pixel_by_pixel_at_any_roll() {
    let mut scene = walled();
    let halves = scene.add_sprite(&Sprite::from_picture(&painted(16, 16, |x, _| {
        if x < 8 {
            [255, 0, 0, 255]
        } else {
            [0, 255, 0, 255]
        }
    })));
    scene
        .billboards_mut()
        .push(Billboard::standing(halves, vec2(50.0, 30.0), 20.0));
    for (style, roll) in STYLES
        .into_iter()
        .flat_map(|style| [0.0, 35.0, 90.0, 180.0].map(|roll| (style, roll)))
    {
        let camera = Camera::new(vec3(50.0, 90.0, 10.0)).with_look(0.0, 0.0, roll);
        let shot = Shot::take(
            &mut renderer(style, false),
            &scene,
            &camera,
            0.0,
            [300, 300],
        );
        let at = |x: f32, altitude: f32| {
            shot.index(camera.project(vec3(x, 30.0, altitude), shot.size).unwrap())
        };
        let is = |index: usize, color: [u8; 3]| {
            shot.pixels[index]
                .iter()
                .zip(color)
                .all(|(channel, expected)| channel.abs_diff(expected) <= 3)
        };
        assert!(
            is(at(45.0, 11.0), [255, 0, 0]) && is(at(59.0, 19.0), [0, 255, 0]),
            "{style:?}, roll {roll}"
        );
        assert!(
            is(at(45.0, 9.0), [0, 0, 0])
                && shot.depths[at(45.0, 21.0)].is_infinite()
                && shot.depths[at(61.0, 15.0)].is_infinite()
        );
        assert!((shot.depths[at(50.0, 11.0)] - 60.0).abs() < 0.1);
    }
}

#[test]
fn billboards_blend_from_far_to_near_and_animate() {
    let mut scene = walled();
    let blinking = Sprite::from_sheet(
        &painted(16, 8, |x, _| {
            if x < 8 {
                [0, 0, 200, 255]
            } else {
                [0, 200, 0, 255]
            }
        }),
        [8, 8],
        500,
    )
    .unwrap();
    let (glass, blinking) = (
        scene.add_sprite(&square([200, 0, 0, 128])),
        scene.add_sprite(&blinking),
    );
    scene.billboards_mut().extend([
        Billboard::flying(glass, vec3(50.0, 70.0, 20.0), 10.0),
        Billboard::flying(blinking, vec3(50.0, 60.0, 20.0), 10.0),
    ]);
    for (time, expected) in [
        (0.2, [100, 0, 100]),
        (0.7, [100, 100, 0]),
        (1.2, [100, 0, 100]),
    ] {
        let shot = Shot::take(
            &mut renderer(Style::Smooth, false),
            &scene,
            &Camera::new(vec3(50.0, 95.0, 25.0)),
            time,
            [41, 41],
        );
        let middle = shot.pixels[20 * 41 + 20];
        assert!(
            middle
                .iter()
                .zip(expected)
                .all(|(channel, expected)| channel.abs_diff(expected) <= 3),
            "{middle:?} at {time}"
        );
    }
}

#[test]
fn a_far_billboard_is_its_mean_color_and_takes_on_haze() {
    let mut scene = walled();
    let stripes = scene.add_sprite(&Sprite::from_picture(&painted(128, 128, |x, _| {
        [(x % 2 * 240) as u8, 0, 0, 255]
    })));
    scene
        .billboards_mut()
        .push(Billboard::flying(stripes, vec3(50.0, 0.0, 20.0), 30.0));
    let middle = |scene: &Scene| {
        Shot::take(
            &mut renderer(Style::Smooth, false),
            scene,
            &Camera::new(vec3(50.0, 95.0, 35.0)),
            0.0,
            [41, 41],
        )
        .pixels[20 * 41 + 20]
    };
    assert!(middle(&scene)[0].abs_diff(120) <= 4 && middle(&scene)[2] == 0);
    scene.set_haze(3.0);
    assert!(middle(&scene)[2] > 100);
}

#[test]
fn a_large_scattering_is_the_same_on_any_threads() {
    let camera = Camera::new(vec3(45.0, 45.0, 30.0)).with_look(0.0, -60.0, 0.0);
    let [alone, shared] = [1, 3].map(|threads| {
        // Only a tenth is dry, so the places come from several rounds of tries.
        let mut scene = Scene::new(shaped(90, 90, |x, _| if x / 10 == 4 { 10.0 } else { 0.0 }));
        scene.set_water(Some(5.0));
        let red = scene.add_sprite(&square([255, 0, 0, 255]));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let rule = Scatter::new(red, 20_000, 3.0);
        assert_eq!(pool.unwrap().install(|| scene.scatter(&rule)), 20_000);
        let mut pixels = vec![[0; 4]; 160 * 90];
        let frame = skyridge_renderer::Frame::new(&mut pixels, 160, 90);
        renderer(Style::Classic, false)
            .render(&scene, &camera, 0.0, frame)
            .unwrap();
        pixels
    });
    assert!(alone.iter().any(|pixel| pixel[0] > 150 && pixel[1] < 60));
    assert!(alone == shared);
}

#[test]
fn scattering_keeps_to_its_rule_and_follows_edits() {
    // A lake in the west, a shelf in the middle, a steep slope in the east.
    let mut scene = Scene::new(shaped(90, 90, |x, _| {
        if x < 30 {
            0.0
        } else {
            10.0 + x.saturating_sub(60) as f32 * 2.0
        }
    }));
    scene.set_color_map(Some(&painted(1, 1, |_, _| [0, 0, 0, 255])));
    scene.set_water(Some(5.0));
    scene.set_haze(0.0);
    let red = scene.add_sprite(&square([255, 0, 0, 255]));
    let mut rule = Scatter::new(red, 300, 2.0);
    assert_eq!(scene.scatter(&rule), 300);
    rule.altitudes = 200.0..=300.0;
    assert_eq!(scene.scatter(&rule), 0);

    let camera = Camera::new(vec3(45.0, 45.0, 150.0))
        .with_look(0.0, -90.0, 0.0)
        .with_fov(50.0);
    let places = |scene: &Scene| {
        let shot = Shot::take(
            &mut renderer(Style::Classic, false),
            scene,
            &camera,
            0.0,
            [900, 900],
        );
        let reds = (0..900 * 900)
            .filter(|&index| shot.pixels[index][0] > 200 && shot.pixels[index][2] < 20);
        reds.map(|index| {
            camera.position
                + camera.ray(vec2((index % 900) as f32, (index / 900) as f32), shot.size)
                    * shot.depths[index]
        })
        .collect::<Vec<_>>()
    };
    let before = places(&scene);
    assert!(
        before.len() > 5000
            && before
                .iter()
                .all(|place| (28.0..63.0).contains(&place.x) && (place.z - 10.0).abs() < 1.0)
    );
    scene.edit(Vec2::ZERO, Vec2::splat(90.0), |_, old| old + 20.0);
    assert!(
        places(&scene)
            .iter()
            .all(|place| (place.z - 30.0).abs() < 1.0)
    );
}
