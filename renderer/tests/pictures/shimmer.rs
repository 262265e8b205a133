//! How the change between neighbouring frames differs from that between supersampled ones.

use glam::vec3;
use skyridge_renderer::{Camera, Scene, Style};

use crate::support::*;

/// Drawn `factor` times as large and averaged down, in channels from 0 to 255.
fn picture(
    scene: &Scene,
    style: Style,
    camera: &Camera,
    [width, height]: [u32; 2],
    factor: u32,
) -> Vec<f32> {
    let shot = Shot::take(
        &mut renderer(style, false),
        scene,
        camera,
        0.0,
        [width * factor, height * factor],
    );
    let mut channels = vec![0.0; (width * height * 3) as usize];
    for (index, pixel) in (0..).zip(shot.pixels) {
        let start =
            (index / shot.size.x / factor * width + index % shot.size.x / factor) as usize * 3;
        channels[start..start + 3]
            .iter_mut()
            .zip(pixel)
            .for_each(|(sum, channel)| *sum += f32::from(channel) / (factor * factor) as f32);
    }
    channels
}

/// The mean absolute difference of the two changes.
fn shimmer(scene: &Scene, style: Style, cameras: &[Camera], size: [u32; 2]) -> f32 {
    let one = |camera: &Camera| {
        let mut next = camera.with_look(camera.heading + 0.05, camera.pitch, camera.roll);
        next.position += vec3(
            camera.heading.to_radians().sin(),
            -camera.heading.to_radians().cos(),
            0.0,
        ) * 0.4;
        let change = |factor| {
            let [before, after] =
                [camera, &next].map(|camera| picture(scene, style, camera, size, factor));
            after
                .into_iter()
                .zip(before)
                .map(|(after, before)| after - before)
        };
        change(1)
            .zip(change(4))
            .map(|(ours, ideal)| f64::from((ours - ideal).abs()))
            .sum::<f64>() as f32
            / (size[0] * size[1] * 3) as f32
    };
    cameras.iter().map(one).sum::<f32>() / cameras.len() as f32
}

#[test]
#[ignore = "needs the standard benchmark, through SKYRIDGE_TEST_DATA"]
fn the_smooth_style_shimmers_under_half_as_much_as_the_classic() {
    let (scene, poses) = benchmark();
    for (size, poses) in [([960, 540], &poses[..4]), ([1280, 720], &poses[4..6])] {
        let [classic, smooth] = STYLES.map(|style| shimmer(&scene, style, poses, size));
        println!("shimmer at {size:?}: classic {classic:.3}, smooth {smooth:.3}");
        assert!(smooth < classic / 2.0);
    }
}
