//! The tour, and picking, through the library.

use proptest::{prelude::*, test_runner::RngSeed};
use skyridge::{
    Frame, Renderer, Scene, Stage, Tour,
    glam::{Vec2, uvec2, vec2},
    terrain::{Edges, Heightmap},
};

/// The short way from one angle to another.
fn turn(from: f32, to: f32) -> f32 {
    (to - from + 180.0).rem_euclid(360.0) - 180.0
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_tour_clears_ground_water_and_trees_on_any_land(
        (width, height) in (1..200_u32, 1..200_u32),
        spikes in prop::collection::vec(any::<(usize, u16)>(), 0..300),
        (cell, relief, squash) in (-2.0..3.0_f32, -1.0..3.0_f32, 0.3..3.0_f32),
        (wraps, water) in (any::<bool>(), prop::option::of(0.0..1.5_f32)),
    ) {
        let mut samples = vec![0; (width * height) as usize];
        for (place, sample) in spikes {
            samples[place % (width * height) as usize] = sample;
        }
        let (cell, rise) = (10_f32.powf(cell), 10_f32.powf(cell + relief));
        let land = Heightmap::new(width, height, samples).unwrap()
            .with_cell_size(vec2(cell, cell * squash))
            .with_offset_and_scale(0.0, rise / 65_535.0)
            .with_edges(if wraps { Edges::Wrap } else { Edges::Clip });
        let mut scene = Scene::new(land);
        scene.set_water(water.map(|share| share * rise));
        let (trees, floor) = (cell * 20.0, scene.water().unwrap_or(0.0));
        let tour = Tour::new(&scene, trees);
        for step in -100..4000 {
            let camera = tour.camera(tour.lap() * f64::from(step) / 3900.0);
            let ground = scene.heightmap().altitude_at(camera.position.truncate());
            prop_assert!(ground.is_some_and(|ground| camera.position.z > (ground + trees).max(floor)), "{camera:?}");
            prop_assert!((camera.heading + camera.pitch + camera.roll).is_finite());
        }
    }
}

#[test]
fn the_built_in_tour_is_smooth_banks_into_its_turns_and_keeps_to_low_ground() {
    let stage = Stage::built_in();
    let (tour, land) = (stage.tour(), stage.scene.heightmap());
    let cameras =
        (0..(tour.lap() * 10.0) as u32 + 50).map(|tenth| tour.camera(f64::from(tenth) / 10.0));
    let cameras: Vec<_> = cameras.collect();
    let (mut sharp_turns, mut over_water) = (0, 0);
    for [from, to] in cameras.array_windows() {
        let step = (to.position - from.position).truncate();
        let step = step - (step / land.extent()).round() * land.extent();
        assert!((step.length() * 10.0 / tour.speed() - 1.0).abs() < 0.02);
        assert!(
            step.normalize()
                .dot(Vec2::from_angle((from.heading - 90.0).to_radians()))
                > 0.999
        );
        let turned = turn(from.heading, to.heading);
        assert!(
            turned.abs() < 3.0
                && (to.roll - from.roll).abs() < 2.5
                && (to.pitch - from.pitch).abs() < 0.5
        );
        if turned.abs() > 0.7 {
            sharp_turns += 1;
            assert!(from.roll * turned.signum() > 5.0);
        }
        over_water += usize::from(land.altitude_at(from.position.truncate()).unwrap() < 0.0);
    }
    // Lakes are under a tenth of the map.
    assert!(
        sharp_turns > 20 && over_water * 5 > cameras.len(),
        "{sharp_turns} {over_water}"
    );
}

#[test]
fn picking_finds_what_a_pixel_shows() {
    let mut stage = Stage::built_in();
    stage.scene.set_water(None);
    let (camera, size) = (stage.tour().camera(20.0), uvec2(96, 54));
    let (mut pixels, mut depth) = (vec![[0; 4]; 96 * 54], vec![0.0; 96 * 54]);
    let mut renderer = Renderer::new();
    renderer.plain = true;
    renderer
        .render(
            &stage.scene,
            &camera,
            0.0,
            Frame::new(&mut pixels, 96, 54).with_depth(&mut depth),
        )
        .unwrap();
    let agrees = |&(index, &depth): &(u32, &f32)| {
        let pixel = uvec2(index % 96, index / 96).as_vec2() + 0.5;
        stage
            .pick(&camera, pixel, size)
            .map_or(depth.is_infinite(), |ground| {
                assert!(camera.project(ground, size).unwrap().distance(pixel) < 0.01);
                (ground.distance(camera.position) / depth - 1.0).abs() < 0.1
            })
    };
    assert!((0..).zip(&depth).filter(agrees).count() * 100 > depth.len() * 93);
}
