//! A flight with no window and no clock.

use std::{cell::Cell, time::Duration};

use glam::{Vec2, uvec2};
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
