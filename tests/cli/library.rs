//! What a program that depends on the crates may count on.

use std::{error::Error, fmt::Debug, panic::catch_unwind};

use skyridge::{
    Camera, Frame, Renderer, Scene, Stage, Tour,
    glam::{Vec2, vec2, vec3},
    instruments::Page,
    renderer::{self, Billboard, Sun},
    terrain::{self, Algorithm, Generator, Heightmap},
    textures::{self, Picture, Sprite},
    world::{
        self, Art, Description, Film, FilmFormat, Motion, Placement, SpriteRule, TerrainSource,
        built_in,
    },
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

fn spruce(height: f32, placement: Placement) -> SpriteRule {
    SpriteRule::new(Art::BuiltIn("spruce.bmp".into()), height, placement)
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
        &stage.flight_data(&world::Shot::new(camera, 0.0)),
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
    let settings: [fn(&mut Description, f32); 11] = [
        |world, bad| world.materials.snow_line = Some(bad),
        |world, bad| world.view.look = Some([bad; 3]),
        |world, bad| world.sprites = vec![spruce(bad, Placement::AlongTour { count: 1, flock: 2 })],
        |world, bad| world.sprites = vec![spruce(1.0, Placement::Standing(Vec2::splat(bad)))],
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
                Ok(_) if !bad.is_finite() => panic!("{description:?} was not refused"),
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

#[test]
fn a_tour_ignores_numbers_that_are_not_finite() {
    let scene = Stage::new(&small_world()).unwrap().scene;
    let usual = Tour::new(&scene, 0.0).camera(0.0);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!(Tour::new(&scene, bad).camera(bad.into()), usual);
    }
}

#[test]
fn a_file_its_bytes_and_its_heights_give_the_picture_that_the_command_does() {
    let sandbox = crate::Sandbox::with_land();
    sandbox.run("render hills.png --size 96x54 -o command.png");
    let heights = terrain::import(sandbox.path("hills.png"), &Default::default());
    for stage in [
        Stage::open(sandbox.path("hills.png")),
        Stage::from_bytes("hills.png", &sandbox.read("hills.png")),
        Stage::from_heightmap(heights.unwrap().heightmap),
    ] {
        let still = stage.unwrap().still(96, 54).unwrap();
        still.save(sandbox.path("library.png")).unwrap();
        assert!(sandbox.read("library.png") == sandbox.read("command.png"));
    }
}

#[test]
fn a_film_is_the_one_that_the_command_records() {
    let sandbox = crate::Sandbox::with_land();
    sandbox.run("record hills.png --size 64x36 --fps 5 --frames 2..5 --hud -o command.y4m");
    let stage = Stage::open(sandbox.path("hills.png")).unwrap();
    let mut film = Film::new(&stage, Motion::Tour);
    (film.size, film.fps, film.frames, film.hud) = ([64, 36].into(), 5.0, 2..5, true);
    let (mut bytes, mut frames, renderer) = (Vec::new(), 0, &mut Renderer::new());
    renderer.samples = world::Still::SAMPLES;
    (film.write(renderer, FilmFormat::Y4m, &mut bytes, || frames += 1)).unwrap();
    assert!(frames == 3 && bytes == sandbox.read("command.y4m"));
    for (fps, frames) in [(f64::NAN, 0..1), (0.0, 0..1), (5.0, 1..1)] {
        (film.fps, film.frames) = (fps, frames);
        let refused = film.write(renderer, FilmFormat::Gif, Vec::new(), || ());
        assert!(matches!(refused, Err(world::Error::Setting(_))));
    }
    assert!(stage.still(0, 1).is_err() && stage.still(u32::MAX, u32::MAX).is_err());
}

#[test]
fn heights_from_a_function_keep_their_altitudes() {
    let map = Heightmap::from_fn(5, 3, |x, y| 100.0 * x as f32 - 7.0 * y as f32).unwrap();
    assert_eq!((map.columns(), map.rows()), (5, 3));
    assert!((map.altitude_at(vec2(3.5, 2.5)).unwrap() - 286.0).abs() < 0.01);
    assert!(Heightmap::from_fn(0, 3, |_, _| 0.0).is_err());
}

#[test]
fn the_built_in_art_is_at_hand() {
    let stage = Stage::new(&small_world()).unwrap();
    let mut scene = Scene::new(stage.scene.heightmap().clone());
    scene.set_materials(Some(built_in::materials(scene.heightmap())));
    let mut pixels = [[0; 4]; 32 * 18];
    let frame = Frame::new(&mut pixels, 32, 18);
    let mut renderer = Renderer::new();
    renderer.samples = world::Still::SAMPLES;
    (renderer.render(&scene, &stage.camera(), 0.0, frame)).unwrap();
    assert!(pixels == stage.still(32, 18).unwrap().pixels());
    assert!(built_in::sprite("bird.gif").unwrap().frame_count() > 1);
    assert!(built_in::sprite("dragon.gif").is_err());
    let fonts = [built_in::small_font(), built_in::large_font()];
    assert_eq!(fonts.map(|font| font.glyph_height()), [8, 16]);
}

#[test]
fn the_library_gives_a_cause_and_the_command_its_flag() {
    use terrain::Cause::*;
    use world::Cause::*;
    let sandbox = crate::Sandbox::with_land();
    sandbox.write("oblong.r16", [1; 12]);
    sandbox.write("notes.txt", "no terrain");
    let tile = image::RgbImage::from_pixel(4, 4, image::Rgb([1, 134, 160]));
    tile.save(sandbox.path("tile.png")).unwrap();
    let terrain = |file: &str, key: &str| format!("version = 1\n[terrain]\nfile = '{file}'\n{key}");
    for (text, cause, flag) in [
        (
            terrain("oblong.r16", ""),
            Import(RawSizeMissing),
            "--raw-size WxH",
        ),
        (
            terrain("oblong.r16", "raw_size = [5, 1]"),
            Import(RawSizeWrong),
            "correct --raw-size",
        ),
        (
            terrain("notes.txt", ""),
            Import(UnknownFormat),
            "or give --raw-size",
        ),
        (
            terrain("hills.png", "big_endian = true"),
            Import(RawOptionsUnused),
            "--big-endian are for RAW",
        ),
        (
            terrain("hills.png", "encoding = 'terrarium'"),
            Import(EncodingUnused),
            "--encoding is for",
        ),
        (
            terrain("hills.png", "encoding = 'terrarium'"),
            Import(EncodingUnused),
            "leave it out",
        ),
        (
            terrain("tile.png", ""),
            Import(EncodingMissing),
            "--encoding terrarium",
        ),
        (
            terrain("tile.png", "encoding = 'terrarium'\ncell_size = 9"),
            Import(EncodingWrong),
            "other --encoding",
        ),
        (
            terrain("tile.png", "encoding = 'terrain-rgb'"),
            CellSizeMissing,
            "--encoding needs --cell-size",
        ),
        (
            terrain("hills.png", "cell_size = 0.01"),
            SteepSlopes,
            "give --cell-size",
        ),
        (
            terrain("hills.png", "exaggerate = 1e9\nheight_range = [0, 1e9]"),
            HeightsOutOfRange,
            "--exaggerate",
        ),
    ] {
        sandbox.write("a.toml", text);
        let (found, message, code) = match Description::open(sandbox.path("a.toml")).unwrap().load()
        {
            Ok(world) => (world.diagnostics[0].cause, world.remarks[0].to_string(), 0),
            Err(error) => (error.kind(), error.to_string(), 1),
        };
        assert!(
            found == Some(cause) && !message.contains(" --"),
            "{found:?}: {message}"
        );
        let printed = sandbox.exits(code, "info a.toml").err;
        assert!(printed.contains(flag), "{printed}");
    }
}
