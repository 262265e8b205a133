//! Models and lights in world files, saves, and the instruments of a game.

use skyridge::glam::{Vec2, vec2, vec3};
use skyridge::instruments::Page;
use skyridge::renderer::{ModelInstance, Ray, Struck};
use skyridge::terrain::Heightmap;
use skyridge::textures::{Mesh, Model};
use skyridge::world::{Description, Shot, TerrainSource, built_in};
use skyridge::{Camera, Frame, Renderer, Stage};

use crate::{Sandbox, mean_difference, pixels_of};

/// A red wedge, 2 wide, 4 long and 2 high, whose low end is its front.
const WEDGE: &str = "mtllib wedge.mtl\nusemtl red\nv 4 1 0\nv 6 1 0\nv 6 1 4\nv 4 1 4\nv 4 3 0\nv 6 3 0\nf 1 2 3 4\nf 4 3 6 5\nf 1 5 6 2\nf 1 4 5\nf 2 6 3\n";

fn plain(tables: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    image::GrayImage::from_pixel(64, 64, [10].into())
        .save(sandbox.path("plain.png"))
        .unwrap();
    sandbox.write("wedge.obj", WEDGE);
    sandbox.write("wedge.mtl", "newmtl red\nKd 0.9 0.1 0.1\n");
    sandbox.write(
        "world.toml",
        format!("version = 1\n[terrain]\nfile = \"plain.png\"\ncell_size = 1\n{tables}"),
    );
    sandbox
}

fn top(stage: &Stage, place: Vec2) -> f32 {
    stage
        .scene
        .cast(&Ray::new(place.extend(100.0), vec3(0.0, 0.0, -1.0)))
        .unwrap()
        .unwrap()
        .position
        .z
}

#[test]
fn a_model_stands_on_the_middle_of_its_base_at_its_height_and_heading() {
    let sandbox = plain(
        "[[models]]\nfile = \"wedge.obj\"\nheight = 4\nat = [20, 20]\nheading = 90\n[[models]]\nfile = \"wedge.obj\"\nat = [40, 40, 30]\n",
    );
    let stage = Stage::open(sandbox.path("world.toml")).unwrap();
    let tops = [
        vec2(17.0, 21.5),
        vec2(23.0, 18.5),
        vec2(20.0, 22.5),
        vec2(40.0, 41.0),
        vec2(40.0, 39.0),
    ]
    .map(|place| top(&stage, place));
    assert!(
        tops.iter()
            .zip([13.5, 10.5, 10.0, 31.5, 30.5])
            .all(|(top, wanted)| (top - wanted).abs() < 0.01),
        "{tops:?}"
    );

    sandbox
        .run("render world.toml --at 20,20,50 --look 0,-90,0 --size 65x65 -o a.png --depth a.tif");
    let mut file =
        tiff::decoder::Decoder::new(std::io::Cursor::new(sandbox.read("a.tif"))).unwrap();
    let Ok(tiff::decoder::DecodingResult::F32(depths)) = file.read_image() else {
        panic!("the depths are not floats")
    };
    let (middle, depth) = (65 * 65 / 2, depths[65 * 65 / 2]);
    let [red, green, ..] = pixels_of(&sandbox.read("a.png")).as_chunks::<4>().0[middle];
    assert!(
        (depth - 38.0).abs() < 0.01 && red > 2 * green,
        "{depth}, {red}, {green}"
    );
    let before = sandbox.read("wedge.mtl");
    assert!(
        sandbox
            .exits(
                2,
                "record world.toml --frames 0..1 --size 8x8 --format rgba -o wedge.mtl"
            )
            .err
            .contains("wedge.mtl")
    );
    assert_eq!(sandbox.read("wedge.mtl"), before);
}

#[test]
fn models_are_scattered_and_lamps_light_the_night() {
    let night = "[sun]\nelevation = -30\n[[models]]\nfile = \"wedge.obj\"\nscatter = 25\n";
    let [dark, lit] = [
        "",
        "[[lights]]\nat = [32, 32]\nrange = 25\ncolor = \"#ffffff\"\n",
    ]
    .map(|lights| {
        let sandbox = plain(&format!("{night}{lights}"));
        assert_eq!(
            Stage::open(sandbox.path("world.toml"))
                .unwrap()
                .scene
                .scattered_within(Vec2::ZERO, 100.0)
                .len(),
            25
        );
        sandbox.run("render world.toml --at 32,32,30 --look 0,-90,0 --size 64x64 -o a.png");
        pixels_of(&sandbox.read("a.png"))
    });
    assert!(
        mean_difference(&dark, &lit) > 10.0
            && dark
                .iter()
                .zip(&lit)
                .all(|(dark, lit)| lit >= &dark.saturating_sub(2))
    );
}

#[test]
fn a_mistake_in_a_model_or_a_light_names_its_line() {
    for (tables, message) in [
        (
            "[[models]]\nfile = \"wedge.obj\"\n",
            "5: a model needs exactly one of `at` and `scatter`",
        ),
        (
            "[[models]]\nfile = \"wedge.obj\"\nscatter = 3\nheading = 9\n",
            "8: `heading` goes only with `at`",
        ),
        (
            "[[models]]\nat = [1, 1]\nfile = \"gone.glb\"\n",
            "gone.glb: there is no such file",
        ),
        (
            "[[models]]\nat = [1, 1]\nfile = \"plain.png\"\n",
            "a model is a .gltf, .glb, .obj or .vox file",
        ),
        (
            "[[models]]\nat = [1, 1]\nfile = \"wedge.obj\"\nanimation = \"run\"\n",
            "no animation \"run\"; it has none",
        ),
        ("[[lights]]\nat = [1, 1]\n", "`range` is missing"),
    ] {
        let error = plain(tables)
            .exits(1, "render world.toml --size 8x8 -o a.png")
            .err;
        assert!(
            error.contains(message) && error.contains("world.toml"),
            "{error}"
        );
    }
}

#[test]
fn a_model_stands_where_rays_find_it_on_endless_land_far_from_its_origin() {
    let (mut stage, mut model) = (
        Stage::new(&Description::new(TerrainSource::Endless { seed: 3 })).unwrap(),
        Model::default(),
    );
    model
        .add_part(
            "tower",
            None,
            Default::default(),
            [Mesh::cuboid(
                vec3(-4.0, -4.0, 0.0),
                vec3(4.0, 4.0, 60.0),
                [200; 3],
            )],
        )
        .unwrap();
    let (place, model) = (vec2(-600_000.0, 450_000.0), stage.scene.add_model(&model));
    stage
        .scene
        .instances_mut()
        .push(ModelInstance::standing(model, place));
    let camera = Camera::new(
        place.extend(stage.scene.altitude_at(place.as_dvec2()).unwrap().unwrap() + 100.0),
    )
    .with_look(0.0, -90.0, 0.0);
    let (mut pixels, mut depths) = ([[0; 4]; 33 * 33], [0.0; 33 * 33]);
    stage
        .draw(
            &mut Renderer::new(),
            &Shot::new(camera, 0.0),
            Frame::new(&mut pixels, 33, 33).with_depth(&mut depths),
        )
        .unwrap();
    let ray = Ray::new(camera.position, vec3(0.0, 0.0, -1.0));
    let [tower, ground] =
        [ray, ray.ignoring(0).with_radius(0.5)].map(|ray| stage.scene.cast(&ray).unwrap().unwrap());
    assert!(
        (depths[33 * 33 / 2] - 40.0).abs() < 0.1
            && (tower.distance - 40.0).abs() < 0.1
            && (ground.distance - 99.4).abs() < 0.5,
        "{tower:?}, {ground:?}"
    );
    assert!(
        matches!(tower.struck, Struck::Instance { index: 0, .. })
            && stage.scene.material_at(place).is_some()
    );
}

#[test]
fn the_maps_follow_edits_and_a_saved_file_brings_all_back() {
    let hill = || {
        Stage::from_heightmap(Heightmap::from_fn(200, 200, |x, y| (x + y) as f32 / 4.0).unwrap())
            .unwrap()
    };
    let camera = Camera::new(vec3(100.0, 100.0, 150.0));
    let maps = |stage: &Stage| {
        [Page::Flight, Page::Map { offset: Vec2::ZERO }].map(|page| {
            let mut pixels = vec![[0; 4]; 400 * 400];
            stage.draw_hud(
                &mut pixels,
                400,
                page,
                &stage.flight_data(&Shot::new(camera, 0.0)),
            );
            pixels
        })
    };
    let (mut stage, sandbox) = (hill(), Sandbox::new());
    let (first, hole) = (maps(&stage), vec2(120.0, 80.0));
    stage.scene.edit(hole - 15.0, hole + 15.0, |at, old| {
        old - (15.0 - at.distance(hole)).max(0.0)
    });
    let dug = maps(&stage);
    stage
        .scene
        .paint(vec2(70.0, 105.0), vec2(95.0, 125.0), |_, _| [255, 0, 255]);
    let painted = maps(&stage);
    for page in 0..2 {
        let is_magenta = |pixel: &[u8; 4]| pixel[0] > 200 && pixel[1] < 90;
        assert!(
            dug[page] != first[page]
                && !dug[page].iter().any(is_magenta)
                && painted[page].iter().any(is_magenta)
        );
    }

    stage.save(sandbox.path("game.save")).unwrap();
    stage.save(sandbox.path("game.save")).unwrap();
    let mut loaded = hill();
    loaded.load(sandbox.path("game.save")).unwrap();
    assert!(maps(&loaded) == painted && sandbox.files() == ["game.save"]);
    assert!(
        loaded
            .load(sandbox.path("other.save"))
            .unwrap_err()
            .to_string()
            .contains("other.save")
    );
    assert!(stage.save(sandbox.path("nowhere/game.save")).is_err());
}

#[test]
fn the_built_in_fonts_have_a_glyph_for_all_of_latin_1() {
    for font in [built_in::small_font(), built_in::large_font()] {
        let mut seen = std::collections::HashSet::new();
        for character in ('!'..='~').chain('¡'..='ÿ') {
            let rows = font
                .glyph(character)
                .unwrap_or_else(|| panic!("{character} is missing"));
            assert!(
                rows.iter().any(|&row| row != 0)
                    && (!character.is_alphabetic() || seen.insert(rows)),
                "{character}"
            );
        }
    }
}
