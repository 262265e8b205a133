//! What a game can ask of a billboard.

use glam::{Vec3, vec3};
use skyridge_renderer::{Billboard, Camera, Playback, Scene, SpriteId, Style, Sun};
use skyridge_textures::Sprite;

use crate::solids::{brightness, meadow, seen};
use crate::support::{STYLES, painted, square};

const MIDDLE: Vec3 = vec3(100.0, 100.0, 25.0);
const COLORS: [[u8; 4]; 4] = [
    [220, 0, 0, 255],
    [0, 220, 0, 255],
    [0, 0, 220, 255],
    [220, 220, 0, 255],
];

fn showing(sprite: impl FnOnce(&mut Scene) -> SpriteId) -> Scene {
    let mut scene = meadow(false);
    let mut billboard = Billboard::flying(sprite(&mut scene), MIDDLE - Vec3::Z * 5.0, 10.0);
    billboard.glow = 1.0;
    scene.billboards_mut().push(billboard);
    scene
}

fn from(way: Vec3) -> Camera {
    Camera::new(MIDDLE + way * 20.0).looking_at(MIDDLE)
}

/// Which of [`COLORS`] shows there.
fn color(scene: &Scene, camera: &Camera, time: f64, position: Vec3) -> Option<usize> {
    let pixel = seen(scene, camera, Style::Smooth, time, position);
    COLORS
        .iter()
        .position(|color| color.iter().zip(pixel).all(|(a, b)| a.abs_diff(b) < 4))
}

#[test]
fn one_that_glows_keeps_its_colours_at_night_and_takes_a_tint_and_an_opacity() {
    let mut scene = showing(|scene| scene.add_sprite(&square([240, 200, 100, 255])));
    scene.set_sun(Sun::new(0.0, -40.0));
    for style in STYLES {
        let mut look = |glow: f32, tint: [u8; 3], opacity: f32| {
            let billboard = &mut scene.billboards_mut()[0];
            (billboard.glow, billboard.tint, billboard.opacity) = (glow, tint, opacity);
            seen(&scene, &from(Vec3::Y), style, 0.0, MIDDLE)
        };
        let is_near = |pixel: [u8; 4], wanted: [u8; 3]| {
            pixel.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= 3)
        };
        assert!(
            is_near(look(1.0, [255; 3], 1.0), [240, 200, 100])
                && is_near(look(1.0, [128, 255, 0], 1.0), [120, 200, 0])
        );
        assert!(brightness(look(0.0, [255; 3], 1.0)) < 80.0);
        let [none, half] = [0.0, 0.5].map(|opacity| look(1.0, [255; 3], opacity));
        assert!(
            half[0].abs_diff(none[0].midpoint(240)) <= 3,
            "{half:?}, {none:?}"
        );
    }
}

#[test]
fn it_rolls_clockwise_about_its_middle() {
    let quarters = Sprite::from_picture(&painted(32, 32, |x, y| {
        COLORS[[0, 1, 3, 2][(x / 16 + y / 16 * 2) as usize]]
    }));
    let mut scene = showing(|scene| scene.add_sprite(&quarters));
    for turns in 0..4 {
        scene.billboards_mut()[0].roll = 90.0 * turns as f32;
        let corners = [[-3.0, 3.0], [3.0, 3.0], [3.0, -3.0], [-3.0, -3.0]]
            .map(|[x, z]| color(&scene, &from(Vec3::Y), 0.0, MIDDLE + vec3(x, 0.0, z)));
        assert_eq!(
            corners,
            [0, 1, 2, 3].map(|corner| Some((corner + 4 - turns) % 4))
        );
    }
}

#[test]
fn it_shows_the_view_from_the_side_that_the_eye_is_on() {
    let mut scene = showing(|scene| {
        let views = COLORS.map(|color| scene.add_sprite(&square(color)));
        scene.add_sprite_views(&views).unwrap()
    });
    scene.billboards_mut()[0].heading = 90.0;
    let views = [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y]
        .map(|way| color(&scene, &from(way), 0.0, MIDDLE));
    assert_eq!(views, [0, 1, 2, 3].map(Some));
    assert_eq!(scene.add_sprite_views(&[]), None);
}

#[test]
fn an_animation_loops_plays_once_or_holds() {
    let mut scene = showing(|scene| scene.add_sprite(&Sprite::new(1, 1, &COLORS[..3], &[1000; 3])));
    let cases = [
        (Playback::Loop, [Some(2), Some(1), Some(0)]),
        (Playback::Once, [None, Some(1), None]),
        (Playback::Hold, [Some(0), Some(1), Some(2)]),
    ];
    for (playback, wanted) in cases {
        (
            scene.billboards_mut()[0].playback,
            scene.billboards_mut()[0].start_time,
        ) = (playback, 10.0);
        assert_eq!(
            [9.5, 11.5, 13.5].map(|time| color(&scene, &from(Vec3::Y), time, MIDDLE)),
            wanted
        );
    }
}

#[test]
fn the_game_decides_when_it_turns_see_through() {
    let mut scene = showing(|scene| scene.add_sprite(&square(COLORS[0])));
    for (fade, wanted) in [
        (None, [false, false, true]),
        (Some(0.0), [true; 3]),
        (Some(1.0), [false, true, true]),
        (Some(30.0), [false; 3]),
    ] {
        scene.set_near_fade(fade);
        assert_eq!(
            [0.2, 2.0, 10.0].map(|distance| color(
                &scene,
                &from(Vec3::Y * distance / 20.0),
                0.0,
                MIDDLE
            )
            .is_some()),
            wanted,
            "{fade:?}"
        );
    }
}
