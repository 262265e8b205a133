//! A flight with no window and no clock.

use std::{cell::Cell, time::Duration};

use glam::{UVec2, Vec2, uvec2};
use skyridge_renderer::{Frame, Renderer, Style};
use skyridge_terrain::Heightmap;
use skyridge_viewer::{Command, Controls, Viewer};
use skyridge_world::Stage;

const TICK: Duration = Duration::from_millis(20);

fn viewer() -> Viewer {
    let land = Heightmap::from_fn(64, 64, |x, y| (x + y) as f32 / 8.0).unwrap();
    Viewer::new(Stage::from_heightmap(land).unwrap(), Renderer::new(), None)
}

#[test]
fn it_tours_until_a_person_takes_over_and_stands_still_in_a_pause() {
    let (mut viewer, mut climbing) = (viewer(), Controls::default());
    climbing.climb = 1.0;
    assert!(viewer.advance(climbing, TICK));
    let start = viewer.shot().camera.position;
    assert_eq!(start, viewer.stage.tour().camera(0.02).position);
    viewer.take_over();
    viewer.advance(climbing, 20 * TICK);
    let higher = viewer.shot().camera.position;
    assert!(higher.z > start.z);
    viewer.command(Command::Pause);
    assert!(!viewer.advance(climbing, TICK));
    assert_eq!(viewer.shot().camera.position, higher);
}

#[test]
fn another_viewer_goes_on_from_a_shot() {
    let (mut old, mut new) = (viewer(), viewer());
    old.advance(Controls::default(), 20 * TICK);
    new.resume(&old.shot(), true);
    for viewer in [&mut old, &mut new] {
        viewer.advance(Controls::default(), TICK);
    }
    assert!(new.is_touring());
    assert_eq!(new.shot().camera, old.shot().camera);

    let mut shot = old.shot();
    shot.camera = shot.camera.with_look(10.0, -20.0, 5.0).with_fov(30.0);
    new.resume(&shot, false);
    let mut lost = shot;
    lost.time = f64::NAN;
    new.resume(&lost, true);
    new.advance(Controls::default(), TICK);
    assert!(!new.is_touring());
    assert_eq!(new.shot().camera, shot.camera);
}

#[test]
fn controls_that_are_not_finite_are_ignored() {
    let flown = |number: f32| {
        let (mut viewer, mut controls) = (viewer(), Controls::default());
        (controls.forward, controls.turn, controls.sun) = (number, number, Vec2::splat(number));
        viewer.take_over();
        viewer.look(Vec2::splat(number));
        viewer.advance(controls, Duration::MAX);
        (viewer.shot().camera, viewer.stage.scene.sun())
    };
    assert_eq!([flown(f32::NAN), flown(f32::INFINITY)], [flown(0.0); 2]);
}

#[test]
fn a_slow_clock_lowers_the_resolution_and_the_frame_is_still_filled() {
    let (mut viewer, now) = (viewer(), Cell::new(Duration::ZERO));
    viewer.renderer.style = Style::Classic;
    let mut words = vec![u32::MAX; 1280 * 720];
    let sizes = [(); 8].map(|()| {
        words.fill(u32::MAX);
        let frame = Frame::new_0rgb(&mut words, 1280, 720);
        let size = viewer.draw(frame, || now.replace(now.get() + 5 * TICK));
        viewer.presented(Duration::ZERO);
        size.unwrap()
    });
    assert!(sizes[0] == uvec2(1280, 720) && sizes[7].x < 1280);
    assert!(words.iter().all(|word| word >> 24 == 0));
}

const SLOW_SIZE: UVec2 = uvec2(800, 450);

/// A frame on a machine that is far too slow, and the size of its land.
fn drawn_slowly(viewer: &mut Viewer) -> (Vec<[u8; 4]>, UVec2) {
    let (mut pixels, now) = (
        vec![[0; 4]; SLOW_SIZE.element_product() as usize],
        Cell::new(Duration::ZERO),
    );
    let frame = Frame::new(&mut pixels, SLOW_SIZE.x, SLOW_SIZE.y);
    let size = viewer
        .draw(frame, || now.replace(now.get() + 5 * TICK))
        .unwrap();
    viewer.presented(Duration::ZERO);
    (pixels, size)
}

fn rendered(viewer: &Viewer, samples: u32) -> Vec<[u8; 4]> {
    let (mut renderer, mut pixels) = (
        Renderer::new(),
        vec![[0; 4]; SLOW_SIZE.element_product() as usize],
    );
    renderer.samples = samples;
    (viewer.stage)
        .draw(
            &mut renderer,
            &viewer.shot(),
            Frame::new(&mut pixels, SLOW_SIZE.x, SLOW_SIZE.y),
        )
        .unwrap();
    pixels
}

#[test]
fn a_resting_camera_is_refined_and_a_paused_one_then_sleeps() {
    let mut viewer = viewer();
    viewer.shows_instruments = false;
    for _ in 0..8 {
        viewer.advance(Controls::default(), 5 * TICK);
        drawn_slowly(&mut viewer);
    }
    assert_eq!(drawn_slowly(&mut viewer).1, uvec2(640, 360));

    viewer.take_over();
    (0..150).for_each(|_| _ = viewer.advance(Controls::default(), TICK));
    assert!(drawn_slowly(&mut viewer) == (rendered(&viewer, 4), SLOW_SIZE));
    assert_eq!(
        (viewer.next_change(), viewer.renderer.samples),
        (Some(Duration::ZERO), 1)
    );

    viewer.command(Command::Pause);
    viewer.zoom(1.0);
    viewer.advance(Controls::default(), TICK);
    assert_eq!(drawn_slowly(&mut viewer).1, uvec2(640, 360));
    let wait = viewer.next_change().unwrap();
    assert!(TICK < wait && wait < Duration::from_millis(500));
    viewer.advance(Controls::default(), wait);
    assert!(drawn_slowly(&mut viewer) == (rendered(&viewer, 16), SLOW_SIZE));
    assert_eq!(viewer.next_change(), None);

    viewer.announce("Saved", Viewer::NOTICE);
    assert_eq!(viewer.next_change(), Some(Viewer::NOTICE));
    viewer.advance(Controls::default(), Viewer::NOTICE + TICK);
    assert_eq!(viewer.next_change(), None);
}

#[test]
fn zoom_magnifies_by_steps_within_limits_until_the_tour_starts_again() {
    let mut viewer = viewer();
    let mut zoomed = |steps: f32| {
        viewer.zoom(steps);
        viewer.advance(Controls::default(), TICK);
        viewer.shot().camera.fov
    };
    let width = |fov: f32| (fov.to_radians() / 2.0).tan();
    let own = zoomed(f32::NAN);
    assert!((width(own) / width(zoomed(2.0)) - 1.44).abs() < 1e-3);
    assert!((zoomed(-2.0) - own).abs() < 1e-3);
    assert_eq!([zoomed(f32::MAX), zoomed(f32::MIN)], [2.0, 130.0]);
    viewer.command(Command::Tour);
    viewer.advance(Controls::default(), TICK);
    assert_eq!(viewer.shot().camera.fov, own);
}
