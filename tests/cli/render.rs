//! `render`, and the flags of the view.

use std::{collections::HashSet, fs::File, path::Path};

use tiff::decoder::{Decoder, DecodingResult};

use crate::{Sandbox, mean_difference, pixels_of};

const HILLS: &str = "hills.png --cell-size 20";

pub fn depth(sandbox: &Sandbox, arguments: &str) -> Vec<f32> {
    sandbox.run(&format!("render {arguments} -o a.png --depth a.tif"));
    let decoder = Decoder::new(File::open(sandbox.path("a.tif")).unwrap());
    match decoder.unwrap().read_image().unwrap() {
        DecodingResult::F32(depth) => depth,
        _ => panic!("depth is not float32"),
    }
}

#[test]
fn depth_is_the_straight_distance_and_infinite_for_sky() {
    let sandbox = Sandbox::with_land();
    for style in ["classic", "smooth"] {
        let view = format!("flat.r16 --plain --style {style} --at 32,32,110 --fov 90 --size 6x4");
        let down = depth(&sandbox, &format!("{view} --look 0,-90,0"));
        // The focal length is 3 pixels.
        let distance = |x: f32, y: f32| 10.0 * (9.0 + x * x + y * y).sqrt() / 3.0;
        assert!(
            (down[8] - distance(0.5, 0.5)).abs() < 0.05
                && (down[0] - distance(2.5, 1.5)).abs() < 0.2,
            "{down:?}"
        );
        let level = depth(&sandbox, &format!("{view} --look -90,0,0"));
        assert!(level[2] == f32::INFINITY && level[20].is_finite());
        let near = depth(&sandbox, &format!("{view} --look -90,0,0 --far 5"));
        assert_eq!(near[20], f32::INFINITY);
    }
    let flooded = depth(
        &sandbox,
        "flat.r16 --at 32,32,110 --look 0,-90,0 --size 2x2 --fov 1 --water 106",
    );
    assert!((flooded[0] - 4.0).abs() < 0.05);
}

#[test]
fn each_flag_changes_the_picture_in_its_own_way() {
    let sandbox = Sandbox::with_land();
    let flags = [
        "",
        "--style classic",
        "--plain",
        "--hud",
        "--sun 90,10",
        "--water 140",
        "--haze 8",
        "--clouds 1",
        "--samples 4",
        "--time 60",
        "--fov 40",
        "--far 100",
        "--look 10,-20,0",
        "--look 10,-20,-30",
        "--at -5,5,400",
        "--edges clip",
        "--exaggerate 0.5",
        "--colormap hills.png",
        "--colormap hills.png --light-colormap",
    ];
    let mut seen = HashSet::new();
    for flag in flags {
        assert!(
            seen.insert(sandbox.picture(&format!("{HILLS} {flag}"))),
            "{flag}"
        );
    }
}

#[test]
fn defaults_and_threads_leave_the_picture_alone() {
    let sandbox = Sandbox::with_land();
    let picture = |flags: &str| sandbox.picture(&format!("{HILLS} {flags}"));
    let usual = picture("");
    let defaults = "--style smooth --no-hud --fov 80 --sun 250,26 --haze 1 --clouds 0.4 --samples 8 --detail 1 --exposure 0";
    for flags in [
        defaults,
        "--threads 1",
        "--threads 3",
        "--water 140 --no-water",
    ] {
        assert!(picture(flags) == usual, "{flags}");
    }
    assert!(picture("--plain --hud --sun 0,5 --time 9") == picture("--plain"));
    assert!(mean_difference(&picture("--simd scalar"), &usual) < 1.0);
    sandbox.run(&format!("render {HILLS} --size 64x36 -o a.bmp"));
    assert!(pixels_of(&sandbox.read("a.bmp")) == usual);
}

#[test]
fn latitude_and_longitude_place_the_camera() {
    let sandbox = Sandbox::with_land();
    sandbox.write(
        "a.asc",
        "ncols 4\nnrows 2\nxllcorner -10.04\nyllcorner -60.02\ncellsize 0.01\n1 2 30 4\n5 6 7 8\n",
    );
    let view = "--at-latlon -60.005,-10.015,100 --look 0,-90,0 --size 2x2 --fov 1 --plain";
    assert!((depth(&sandbox, &format!("a.asc {view}"))[0] - 70.0).abs() < 0.5);
    sandbox.refuses(
        2,
        &format!("render hills.png {view} -o b.png"),
        "a known coordinate system",
    );
}

#[test]
fn a_camera_in_the_ground_gets_a_warning() {
    let printed = Sandbox::with_land().run("render flat.r16 --at 5,5,20 --size 4x4 -o a.png");
    assert!(
        printed
            .err
            .contains("under the ground, which is at altitude 100.0")
    );
}

#[test]
fn a_flat_coast_at_altitude_0_gets_a_sea() {
    let sandbox = Sandbox::new();
    let rows = "0 0 0 0 300 500 500 500\n".repeat(8);
    sandbox.write(
        "a.asc",
        format!("ncols 8\nnrows 8\nxllcorner 10\nyllcorner 40\ncellsize 0.01\n{rows}"),
    );
    assert!(
        sandbox
            .run("render a.asc --size 4x4 -o a.png")
            .err
            .contains("taken for sea; --no-water")
    );
    let view = "a.asc --at 900,900,100 --look 0,-90,0 --size 2x2 --fov 1";
    for (flag, expected) in [("", 100.0), ("--no-water", 100.0), ("--water 50", 50.0)] {
        assert!(
            (depth(&sandbox, &format!("{view} {flag}"))[0] - expected).abs() < 0.5,
            "{flag}"
        );
    }
}

#[track_caller]
fn assert_shows_land_and_sky(sandbox: &Sandbox, world: &str) {
    let depth = depth(sandbox, &format!("{world} --size 64x36"));
    let land = depth.iter().filter(|depth| depth.is_finite()).count() * 100 / depth.len();
    assert!(
        (15..95).contains(&land) && !depth.contains(&0.0),
        "{world}: {land}% is land"
    );
}

#[test]
fn the_default_view_shows_land_at_any_scale() {
    let sandbox = Sandbox::with_land();
    sandbox.run("generate -o wide.png --size 256");
    for world in [
        "flat.r16",
        "flat.r16 --edges clip",
        "hills.png --edges clip --cell-size 4",
        "hills.png --edges clip --cell-size 0.001 --height-range 0,0.01",
        "hills.png --cell-size 5000 --height-range -9000,9000",
        "wide.png --edges clip --cell-size 30 --height-range 3000,4200",
        "wide.png --edges clip --cell-size 30x12",
    ] {
        assert_shows_land_and_sky(&sandbox, world);
    }
    assert_shows_land_and_sky(
        &sandbox,
        "hills.png --edges clip --cell-size 20 --at -300,1500,500",
    );
}

#[test]
#[ignore = "needs the real files that SKYRIDGE_TEST_DATA points to"]
fn the_default_view_shows_every_real_place() {
    let folder = Path::new(&std::env::var("SKYRIDGE_TEST_DATA").unwrap()).join("elevation");
    let sandbox = Sandbox::new();
    for file in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        sandbox.write(&name, std::fs::read(file.path()).unwrap());
        let flags = if name.contains("terrarium") {
            "--encoding terrarium --cell-size 62"
        } else {
            ""
        };
        assert_shows_land_and_sky(&sandbox, &format!("{name} {flags}"));
    }
    assert!(sandbox.files().len() > 10);
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let sandbox = Sandbox::new();
    for command in [
        "",
        "fly",
        "render",
        "record",
        "new",
        "generate",
        "info",
        "pack",
        "convert",
        "convert heightmap",
    ] {
        let help = sandbox.run(&format!("{command} --help")).out;
        let examples = help.split_once("Example").unwrap_or_default().1;
        assert!(
            examples.contains(&format!("  skyridge {command}")),
            "{command}"
        );
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            sandbox
                .run(&format!("completions {shell}"))
                .out
                .contains("at-latlon")
        );
    }
}
