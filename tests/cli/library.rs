//! What a program that depends on the crates may count on.

use std::{error::Error, fmt::Debug, panic::catch_unwind};

use skyridge::{
    Camera, Frame, Renderer, Scene, Stage, Tour,
    glam::{Vec2, vec2, vec3},
    instruments::Page,
    renderer::{self, Billboard, Sun},
    terrain::{self, Algorithm, Generator, Heightmap},
    textures::{self, Picture, Sprite},
    world::{self, Description, TerrainSource},
};

/// Types go to other threads and into a user's own derives.
const _: () = {
    const fn shared<T: Debug + Send + Sync>() {}
    const fn error<T: Error + Clone + Send + Sync + 'static>() {}
    shared::<(Stage, Scene, Renderer, Tour, Description, world::World)>();
    shared::<(Heightmap, terrain::Import, textures::bake::Recipe)>();
    shared::<(textures::TiledMap, Frame, renderer::reduced::Frame)>();
    error::<world::Error>();
    error::<renderer::Error>();
    error::<terrain::ImportError>();
    error::<terrain::SizeError>();
    error::<textures::Error>();
};

const UNUSABLE: [f32; 6] = [f32::NAN, f32::INFINITY, f32::MIN, f32::MAX, -1.0, 0.0];

fn small_world() -> Description {
    let generator = Generator::new(Algorithm::Fbm, 1).with_size(32);
    Description::new(TerrainSource::Generated(generator))
}

#[track_caller]
fn assert_draws(stage: &Stage) {
    let camera = Camera::new(vec3(16.0, 30.0, 300.0)).with_look(0.0, -70.0, 0.0);
    let mut pixels = [[0; 4]; 32 * 18];
    let frame = Frame::new(&mut pixels, 32, 18);
    Renderer::new()
        .render(&stage.scene, &camera, 0.0, frame)
        .unwrap();
    stage.draw_hud(
        &mut pixels,
        32,
        Page::Flight,
        &stage.flight_data(&skyridge::world::Shot::new(camera, 0.0)),
    );
    assert!(pixels.iter().all(|pixel| pixel[3] == 255));
}

#[test]
fn a_heightmap_refuses_a_scale_or_a_cell_that_cannot_be_drawn() {
    let map = || Heightmap::new(1, 1, vec![0]).unwrap();
    for bad in [f32::NAN, f32::INFINITY, -1.0, 0.0] {
        assert!(catch_unwind(|| map().with_cell_size(vec2(1.0, bad))).is_err());
        assert!(catch_unwind(|| map().with_offset_and_scale(0.0, bad)).is_err());
    }
    assert!(catch_unwind(|| map().with_offset_and_scale(f32::NAN, 1.0)).is_err());
}

#[test]
fn any_number_in_a_description_gives_an_error_or_a_picture() {
    let settings: [fn(&mut Description, f32); 7] = [
        |world, bad| world.cell_size = Some(Vec2::splat(bad)),
        |world, bad| world.height_range = Some(0.0..=bad),
        |world, bad| world.exaggeration = Some(bad),
        |world, bad| world.sun = Some(Sun::new(bad, bad)),
        |world, bad| (world.haze, world.clouds) = (Some(bad), Some(bad)),
        |world, bad| world.water = Some(bad),
        |world, bad| world.view.at = Some(vec3(bad, bad, bad)),
    ];
    for set in settings {
        for bad in UNUSABLE {
            let mut description = small_world();
            set(&mut description, bad);
            match Stage::new(&description) {
                Ok(stage) => assert_draws(&stage),
                Err(error) => assert!(matches!(error, world::Error::Setting(_)), "{error}"),
            }
        }
    }
}

#[test]
fn any_number_given_to_a_scene_leaves_a_picture() {
    for bad in UNUSABLE {
        let mut stage = Stage::new(&small_world()).unwrap();
        let scene = &mut stage.scene;
        let mut materials = scene.materials().unwrap().clone();
        (materials.tree_line, materials.snow_line) = (bad, bad);
        (materials.rock_slope, materials.texture_size) = (bad, bad);
        scene.set_materials(Some(materials));
        let sprite = scene.add_sprite(&Sprite::new(1, 1, &[[255; 4]], &[0]));
        scene.billboards_mut().extend([
            Billboard::standing(sprite, Vec2::splat(bad), 1.0),
            Billboard::standing(sprite, Vec2::splat(16.0), bad),
        ]);
        assert_draws(&stage);

        let picture = Picture::from_rgba(1, 1, vec![[255; 4]]).unwrap();
        stage.scene.set_color_map(Some(&picture));
        let corner = Vec2::splat(bad);
        stage.scene.paint(Vec2::ONE, corner, |_, _| [0; 3]);
        stage.scene.edit(corner, corner, |_, old| old + 1.0);
        stage.scene.edit(Vec2::ZERO, Vec2::splat(4.0), |_, _| bad);
        assert!(stage.scene.heightmap().altitude_of(u16::MAX).is_finite());
        assert_draws(&stage);
    }
}

#[test]
fn a_wrapping_world_is_first_seen_from_its_tour_with_a_level_horizon() {
    let banks = (1..=4).map(|seed| {
        let generator = Generator::new(Algorithm::Fbm, seed).with_size(256);
        let stage = Stage::new(&Description::new(TerrainSource::Generated(generator))).unwrap();
        let (still, start) = (stage.camera(), stage.tour().camera(0.0));
        assert_eq!((still.position, still.roll), (start.position, 0.0));
        start.roll.abs()
    });
    assert!(banks.fold(0.0, f32::max) > 1.0);
}
