//! The layouts that a frame may have, and aiming the camera.

use glam::{uvec2, vec2, vec3};
use skyridge_renderer::{Camera, Frame, Renderer, Scene};

use crate::support::*;

const UNTOUCHED: [u8; 4] = [1, 2, 3, 4];

fn draw(frame: Frame) -> Result<(), skyridge_renderer::Error> {
    let scene = Scene::new(hills());
    let camera = above(scene.heightmap(), vec2(110.0, 140.0), 24.0);
    Renderer::new().render(&scene, &camera, 0.0, frame)
}

#[test]
fn every_layout_holds_the_same_picture() {
    let (mut rgba, mut depths) = ([UNTOUCHED; 33 * 9], [0.0; 33 * 9]);
    draw(Frame::new(&mut rgba, 33, 9).with_depth(&mut depths)).unwrap();
    assert!(rgba.iter().any(|pixel| pixel[0] != pixel[2]));
    for stride in [33, 40] {
        // The last row need not be padded.
        let (mut bgra, mut words) = (vec![UNTOUCHED; stride * 8 + 33], vec![7; stride * 9]);
        let mut strided_depths = [0.0; 33 * 9];
        let frame = Frame::new_bgra(&mut bgra, 33, 9).with_stride(stride as u32);
        draw(frame.with_depth(&mut strided_depths)).unwrap();
        draw(Frame::new_0rgb(&mut words, 33, 9).with_stride(stride as u32)).unwrap();
        assert_eq!(strided_depths, depths);
        for (index, (&pixel, &word)) in bgra.iter().zip(&words).enumerate() {
            let (x, y) = (index % stride, index / stride);
            let expected = match rgba[y * 33..][..33].get(x) {
                Some(&[r, g, b, _]) => ([b, g, r, 255], u32::from_be_bytes([0, r, g, b])),
                None => (UNTOUCHED, 7),
            };
            assert_eq!(
                (pixel, word),
                expected,
                "at {x}, {y} with a stride of {stride}"
            );
        }
    }
}

#[test]
fn a_stride_that_does_not_fit_is_refused() {
    for stride in [0, 3, 7, u32::MAX] {
        let error = draw(Frame::new(&mut [UNTOUCHED; 16], 4, 3).with_stride(stride));
        assert!(error.unwrap_err().to_string().contains("stride"));
    }
}

#[test]
fn what_a_camera_looks_at_is_in_the_middle_of_its_picture() {
    let camera = Camera::new(vec3(5.0, 6.0, 7.0)).with_look(10.0, 20.0, 30.0);
    for target in [
        vec3(50.0, 6.0, 7.0),
        vec3(-9.0, 30.0, -40.0),
        vec3(5.0, 6.0, 0.0),
    ] {
        let point = camera.looking_at(target).project(target, uvec2(200, 100));
        assert!(
            point.unwrap().distance(vec2(100.0, 50.0)) < 0.01,
            "{target}"
        );
    }
    assert_eq!(camera.looking_at(vec3(50.0, 6.0, 7.0)).heading, 90.0);
    for nowhere in [camera.position, vec3(f32::NAN, 0.0, 0.0)] {
        assert_eq!(camera.looking_at(nowhere), camera);
    }
}
