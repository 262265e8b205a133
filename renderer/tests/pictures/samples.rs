//! Several samples against geometry, and against a larger frame that is averaged down.

use glam::{vec2, vec3};
use skyridge_renderer::{Camera, Scene, Style};
use skyridge_terrain::Edges;

use crate::support::*;

#[test]
fn sixteen_samples_tell_sixteenths_of_an_outline() {
    let mut scene = Scene::new(shaped(64, 64, |_, _| 0.0));
    scene.set_color_map(Some(&painted(1, 1, |_, _| [0, 0, 0, 255])));
    for (style, sixteenths) in STYLES
        .into_iter()
        .flat_map(|style| (1..16).map(move |part| (style, part)))
    {
        // The plain's far edge lies that far into row 5.
        let part = sixteenths as f32 / 16.0;
        let mut renderer = renderer(style, true);
        renderer.samples = 16;
        let shot = Shot::take(
            &mut renderer,
            &scene,
            &Camera::new(vec3(32.0, 20.0, 4.0 * part)),
            0.0,
            [10, 10],
        );
        let blue = |row: usize| f32::from(shot.pixels[row * 10 + 5][2]);
        assert_eq!(blue(6), 0.0);
        assert!(
            ((blue(5) / blue(4)).powi(2) - part).abs() < 0.02,
            "{style:?}: {} of {} for {part}",
            blue(5),
            blue(4)
        );
    }
}

#[test]
fn more_samples_come_closer_to_a_larger_frame_at_any_roll() {
    const FACTOR: usize = 6;
    let mut scene = lakeland(Edges::Wrap);
    // Their detail follows the size of the frame.
    scene.set_water(None);
    scene.set_clouds(0.0);
    for (style, pitch, roll) in [
        (Style::Smooth, -10.0, 0.0),
        (Style::Smooth, -70.0, 50.0),
        (Style::Smooth, -5.0, 90.0),
        (Style::Classic, -20.0, 20.0),
    ] {
        let camera =
            above(scene.heightmap(), vec2(110.0, 140.0), 24.0).with_look(80.0, pitch, roll);
        let (mut renderer, has_outlines) = (renderer(style, true), pitch > -45.0);
        let large = Shot::take(
            &mut renderer,
            &scene,
            &camera,
            0.0,
            [160, 96].map(|side| side * FACTOR as u32),
        );
        let mean = |pixel: usize, channel: usize| {
            let corner = (pixel / 160 * 160 * FACTOR + pixel % 160) * FACTOR;
            let samples = (0..FACTOR * FACTOR)
                .map(|index| large.pixels[corner + index / FACTOR * 160 * FACTOR + index % FACTOR]);
            (samples
                .map(|sample| f32::from(sample[channel]).powi(2))
                .sum::<f32>()
                / (FACTOR * FACTOR) as f32)
                .sqrt()
        };
        let [one, four, sixteen] = [1, 4, 16].map(|samples| {
            renderer.samples = samples;
            let shot = Shot::take(&mut renderer, &scene, &camera, 0.0, [160, 96]);
            let errors = (0..160 * 96 * 3).map(|index| {
                f32::from(shot.pixels[index / 3][index % 3]) - mean(index / 3, index % 3)
            });
            (errors.map(|error| error * error).sum::<f32>() / (160.0 * 96.0 * 3.0)).sqrt()
        });
        println!("{style:?} at {pitch}, {roll}: {one:.2}, {four:.2}, {sixteen:.2}");
        assert!(
            four < 0.85 * one && (sixteen < four || !has_outlines && sixteen < 0.5 * one),
            "{style:?} at {pitch}, {roll}: {one}, {four}, {sixteen}"
        );
    }
}
