use std::{ops::RangeInclusive, path::PathBuf, time::Duration};

use skyridge::glam::{Vec2, Vec3, uvec2, vec2, vec3};
use skyridge::instruments::{Instruments, Page, Readings, draw_message};
use skyridge::renderer::Sun;
use skyridge::terrain::{Algorithm, Edges, Generator, Georeference, ImportOptions, Reading};
use skyridge::world::{Description, Error, Remark, StartingView, TerrainSource, World};
use skyridge::{Camera, Frame, Renderer, Scene, Stage, Tour};

use crate::file;

#[test]
fn a_stage_is_drawn_toured_and_picked() {
    let stage: Stage = Stage::built_in();
    let scene: &Scene = &stage.scene;
    let tour: &Tour = stage.tour();
    let (speed, lap): (f32, f64) = (tour.speed(), tour.lap());
    assert!(speed > 0.0 && tour.camera(lap) == tour.camera(0.0));
    assert!(Tour::new(scene, 3000.0).camera(1.0).position.z > 2500.0);

    let camera: Camera = stage.fitted(stage.camera());
    let mut pixels = vec![[0; 4]; 320 * 240];
    Renderer::new()
        .render(scene, &camera, 0.0, Frame::new(&mut pixels, 320, 240))
        .unwrap();
    let bare = pixels.clone();
    stage.draw_hud(
        &mut pixels,
        320,
        Page::Flight,
        &stage.readings(&camera, 0.0),
    );
    assert!(pixels != bare);

    let ground: Vec3 = stage
        .pick(&camera, vec2(160.0, 230.0), uvec2(320, 240))
        .unwrap();
    assert!(stage.surface_at(ground.truncate()).unwrap() >= ground.z - 0.1);
    let nowhere: Result<Vec2, Error> = stage.position_at(42.0, 1.0);
    assert!(matches!(nowhere, Err(Error::Setting(text)) if text.contains("latitude")));
}

#[test]
fn a_description_is_filled_and_loaded() {
    let mut description = Description::new(TerrainSource::File(file("hills.png")));
    description.import = ImportOptions::default();
    description.color_map = Some(file("tiles.png"));
    description.cell_size = Some(vec2(10.0, 10.0));
    description.height_range = Some(0.0..=20.0);
    description.exaggeration = Some(2.0);
    description.edges = Some(Edges::Clip);
    description.color_map_lit = true;
    description.sun = Some(Sun::new(10.0, 20.0));
    (description.haze, description.clouds, description.water) = (Some(2.0), Some(0.1), Some(5.0));
    description.find_sea = false;
    let mut view = StartingView::default();
    (view.at, view.look) = (Some(vec3(1.0, 2.0, 90.0)), Some([30.0_f32, -5.0, 0.0]));
    (view.fov, view.far, view.at_lat_lon) = (Some(60.0), Some(900.0), None::<[f64; 3]>);
    description.view = view;
    let inputs: Vec<PathBuf> = description.inputs();
    assert_eq!(inputs, [file("hills.png"), file("tiles.png")]);

    let world: World = description.load().unwrap();
    let range: RangeInclusive<f32> = world.range.clone();
    assert!((20.0..=40.0).contains(range.end()));
    assert_eq!(world.heightmap.extent(), vec2(320.0, 320.0));
    assert_eq!(world.color_map.as_ref().unwrap().width(), 32);
    assert_eq!((world.format, world.voids), (Some("PNG"), 0_u64));
    assert_eq!(world.reading, Reading::Picture { bits: 16 });
    assert_eq!(world.georeference, None::<Georeference>);
    assert_eq!(world.remarks, Vec::<Remark>::new());
    assert_eq!(world.lat_lon_at(Vec2::ZERO), None::<(f64, f64)>);
    assert!(world.position_at(1.0, 2.0).is_err());

    let expected = Camera::new(vec3(1.0, 2.0, 90.0)).with_look(30.0, -5.0, 0.0);
    assert_eq!(
        Stage::new(&description).unwrap().camera(),
        expected.with_fov(60.0).with_far(900.0)
    );
    assert_eq!(
        Description::default().terrain,
        TerrainSource::Alpine { seed: 1 }
    );
}

#[test]
fn remarks_and_errors_are_told_apart() {
    let stage = Stage::open(file("tiles.png")).unwrap();
    assert!(matches!(&stage.remarks()[0], Remark::Warning(text) if text.contains("colour")));
    assert_eq!(Remark::Note("hello".into()).to_string(), "note: hello");

    let name = |error: Error| match error {
        Error::Setting(text) => text,
        Error::Import(_) => "import".into(),
        Error::Size(_) => "size".into(),
        Error::ColorMap { path, cause, .. } | Error::Art { path, cause, .. } => {
            path.display().to_string() + &cause
        }
        Error::Memory { megabytes, .. } => u64::to_string(&megabytes),
        Error::WorldFile {
            path, line, cause, ..
        } => format!(
            "{:?}",
            (path.is_file(), line.unwrap_or(0_usize), cause.is_empty())
        ),
        _ => "other".into(),
    };
    assert_eq!(name(Stage::open(file("lost.png")).unwrap_err()), "import");
    assert_eq!(
        name(Description::open(file("lost.toml")).unwrap_err()),
        "(false, 0, false)"
    );
    let empty = TerrainSource::Generated(Generator::new(Algorithm::Fbm, 1).with_size(0));
    assert_eq!(name(Description::new(empty).load().unwrap_err()), "size");
    let mut towering = Description::open(file("hills.png")).unwrap();
    (towering.height_range, towering.exaggeration) = (Some(0.0..=1e9), Some(1e9));
    assert!(name(towering.load().unwrap_err()).contains("cannot be drawn"));
}

#[test]
fn instruments_draw_each_page() {
    let land = Generator::new(Algorithm::DiamondSquare, 1)
        .with_size(32)
        .generate()
        .unwrap();
    let instruments = Instruments::new(&land, None::<&skyridge::textures::Picture>, Some(9.0));
    let mut readings = Readings::default();
    readings.position = vec3(1.0, 2.0, 3.0);
    (
        readings.heading,
        readings.pitch,
        readings.roll,
        readings.speed,
    ) = (1.0_f32, 2.0_f32, 3.0_f32, 4.0_f32);
    readings.height_above_ground = Some(5.0_f32);
    (readings.frame_time, readings.time) = (Some(Duration::from_millis(6)), 7.0_f64);
    let blank = vec![[0, 0, 0, 255]; 320 * 240];
    for page in [
        Page::Flight,
        Page::Help(&[("W", "Fly")]),
        Page::Map { offset: Vec2::ZERO },
    ] {
        let mut frame = blank.clone();
        instruments.draw(&mut frame, 320, page, &readings);
        assert!(frame != blank, "{page:?}");
    }
    let mut frame = blank.clone();
    draw_message(&mut frame, 320, "Hello");
    assert!(frame != blank);
}
