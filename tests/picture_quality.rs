//! How close a frame comes to the same view at 64 samples, on twelve views of three worlds.

use std::path::PathBuf;

use skyridge::terrain::{Edges, Heightmap};
use skyridge::{
    Camera, Frame, Renderer, Scene, Stage,
    glam::vec3,
    textures::Picture,
    world::{Description, built_in},
};

const WIDTH: usize = 1920;
const HEIGHT: usize = 1080;

/// For each view, what composing every other pixel from nothing in each frame gives: the PSNR in decibels, and
/// the [`detail`] at 64 samples. The surface cache must do as well. They hold for the plain materials, so the views
/// have no landscape and no made-up detail.
const UNCACHED: [(f64, f64); 12] = [
    (36.52, 5.83),
    (37.77, 5.57),
    (36.97, 7.11),
    (45.48, 3.37),
    (37.18, 5.79),
    (32.62, 8.07),
    (33.50, 8.09),
    (42.54, 4.18),
    (35.96, 6.31),
    (37.05, 6.45),
    (36.11, 6.05),
    (35.61, 7.33),
];

fn picture(scene: &Scene, camera: &Camera, time: f64, samples: u32) -> Vec<[u8; 4]> {
    let (mut renderer, mut pixels) = (Renderer::new(), vec![[0; 4]; WIDTH * HEIGHT]);
    renderer.samples = samples;
    (renderer.render(
        scene,
        camera,
        time,
        Frame::new(&mut pixels, WIDTH as u32, HEIGHT as u32),
    ))
    .unwrap();
    pixels
}

fn mean_square(one: &[[u8; 4]], other: &[[u8; 4]]) -> f64 {
    let squares = |(a, b): (&[u8; 4], &[u8; 4])| {
        (0..3)
            .map(|c| u64::from(a[c].abs_diff(b[c])).pow(2))
            .sum::<u64>()
    };
    one.iter().zip(other).map(squares).sum::<u64>() as f64 / (3 * other.len()) as f64
}

/// The root mean square of the differences between neighbouring pixels.
fn detail(pixels: &[[u8; 4]]) -> f64 {
    ((mean_square(pixels, &pixels[1..]) + mean_square(pixels, &pixels[WIDTH..])) / 2.0).sqrt()
}

#[test]
#[ignore = "needs the standard benchmark and N42E001.hgt, through SKYRIDGE_TEST_DATA"]
fn one_sample_is_close_to_sixty_four_and_those_keep_their_detail() {
    let data =
        PathBuf::from(std::env::var_os("SKYRIDGE_TEST_DATA").expect("SKYRIDGE_TEST_DATA is set"));
    let mut figures = Vec::new();
    let mut measure = |scene: &Scene, camera: Camera, time: f64| {
        let [one, many] = [1, 64].map(|samples| picture(scene, &camera, time, samples));
        figures.push((
            10.0 * (255.0 * 255.0 / mean_square(&one, &many)).log10(),
            detail(&many),
        ));
    };
    for mut description in [
        Description::default(),
        Description::open(data.join("elevation/N42E001.hgt")).unwrap(),
    ] {
        (
            description.detail,
            description.chooses_landscape,
            description.haze,
        ) = (Some(0.0), false, Some(1.0));
        let stage = Stage::new(&description).unwrap();
        for quarter in 0..4 {
            let time = stage.tour().lap() * f64::from(quarter) / 4.0;
            let mut camera = stage.fitted(stage.tour().camera(time));
            camera.pitch = if quarter == 3 { -50.0 } else { camera.pitch };
            measure(&stage.scene, camera, time);
        }
    }
    let heights =
        Picture::decode(&std::fs::read(data.join("bench/andorra-height.png")).unwrap()).unwrap();
    let samples = heights
        .to_rgba()
        .iter()
        .map(|pixel| u16::from(pixel[0]) * 257)
        .collect();
    let mut scene = Scene::new(
        Heightmap::new(1024, 1024, samples)
            .unwrap()
            .with_edges(Edges::Wrap),
    );
    scene.set_detail(0.0);
    scene.set_materials(Some(built_in::materials(scene.heightmap())));
    for row in csv::Reader::from_path(data.join("bench/poses.csv"))
        .unwrap()
        .into_deserialize()
        .step_by(13)
    {
        let [_, x, y, altitude, heading, pitch, roll]: [f32; 7] = row.unwrap();
        measure(
            &scene,
            Camera::new(vec3(x, y, altitude)).with_look(heading, pitch, roll),
            0.0,
        );
    }

    assert_eq!(figures.len(), UNCACHED.len());
    let (mut gain, mut kept, mut is_good) = (0.0, 0.0, true);
    for (view, (now, uncached)) in figures.into_iter().zip(UNCACHED).enumerate() {
        println!(
            "view {view}: {:.2} dB against {:.2}, detail {:.2} against {:.2}",
            now.0, uncached.0, now.1, uncached.1
        );
        is_good &= now.0 > uncached.0 - 0.5 && now.1 > 0.9 * uncached.1;
        (gain, kept) = (
            gain + (now.0 - uncached.0) / 12.0,
            kept + now.1 / uncached.1 / 12.0,
        );
    }
    println!("on the mean, {gain:.2} dB better, with {kept:.2} times the detail");
    assert!(is_good && gain > 0.0 && kept > 0.97);
}
