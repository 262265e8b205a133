//! `generate`, `info` and `convert heightmap`.

use serde_json::json;

use crate::Sandbox;

const GRID: &str =
    "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ndx 30\ndy 40\nNODATA_value 0\n-20 0 10\n0 15 20\n";

#[test]
fn generate_obeys_every_flag_but_not_the_thread_count() {
    let sandbox = Sandbox::new();
    let mut maps = Vec::new();
    for flags in [
        "",
        "--seed 2",
        "--roughness 0.9",
        "--smooth 3",
        "--erode 0.5",
        "--algorithm fbm",
        "--algorithm ridged",
        "--algorithm alpine",
    ] {
        let printed = sandbox.run(&format!("generate -o a.r16 --size 100 --threads 1 {flags}"));
        assert_eq!(
            printed.out + &printed.err,
            "",
            "there is no progress bar off a terminal"
        );
        sandbox.run(&format!("generate -o b.r16 --size 100 --threads 3 {flags}"));
        assert!(
            sandbox.read("a.r16") == sandbox.read("b.r16")
                && !maps.contains(&sandbox.read("a.r16")),
            "{flags}"
        );
        maps.push(sandbox.read("a.r16"));
        let info = sandbox.info("a.r16");
        assert_eq!(
            (&info["width"], &info["edges"]),
            (&json!(100), &json!("wrap"))
        );
    }
}

#[test]
fn info_reports_in_world_units() {
    let sandbox = Sandbox::new();
    sandbox.write("a.asc", GRID);
    sandbox.write(
        "a.r16",
        [0_u16, 257, 514, 13_107].map(u16::to_le_bytes).concat(),
    );
    let facts = |arguments: &str| {
        let info = sandbox.info(arguments);
        json!(
            [
                "width",
                "height",
                "min",
                "max",
                "voids",
                "cell_size",
                "read_as"
            ]
            .map(|key| &info[key])
        )
    };
    assert_eq!(
        facts("a.asc"),
        json!([3, 2, -20.0, 20.0, 2, [30.0, 40.0], "elevation"])
    );
    assert_eq!(
        facts("a.asc --exaggerate 2 --cell-size 92.7"),
        json!([3, 2, -40.0, 40.0, 2, [92.7, 92.7], "elevation"])
    );
    assert_eq!(
        facts("a.r16"),
        json!([2, 2, 0.0, 51.0, 0, [1.0, 1.0], "picture"])
    );
    assert_eq!(
        facts("a.r16 --height-range -100,400 --raw-size 4x1"),
        json!([4, 1, -100.0, 0.0, 0, [1.0, 1.0], "picture"])
    );
    assert_eq!(sandbox.info("a.asc --edges wrap")["edges"], "wrap");
    assert_ne!(sandbox.info("--seed 2")["min"], sandbox.info("")["min"]);

    let text = sandbox.run("info a.asc").out;
    assert!(
        text.contains("heights      -20 to 20 m\n")
            && text.contains("voids        2 cells (33.33%)\n"),
        "{text}"
    );
}

#[test]
fn the_flags_that_convert_prints_give_the_terrain_back() {
    let sandbox = Sandbox::new();
    sandbox.write("a.asc", GRID);
    for output in ["b.png", "b.R16", "b.tif"] {
        let printed = sandbox
            .run(&format!("convert heightmap a.asc -o {output}"))
            .out;
        let info = sandbox.info(&format!(
            "{output} {}",
            printed.lines().nth(1).unwrap_or("")
        ));
        assert_eq!(
            json!([info["width"], info["min"], info["max"], info["cell_size"]]),
            json!([3, -20.0, 20.0, [30.0, 40.0]])
        );
    }
    sandbox.run("convert heightmap a.asc -o flat.r16 --voids flat");
    sandbox.run("convert heightmap a.asc -o fill.r16 --voids fill");
    assert!(sandbox.read("flat.r16")[2..4] == [0, 0] && sandbox.read("fill.r16")[3] > 100);
}

#[test]
fn misread_files_get_a_warning_that_names_the_flag() {
    let sandbox = Sandbox::new();
    sandbox.run("generate -o a.r16 --size 64");
    assert!(sandbox.run("info a.r16").err.contains("give --cell-size"));
    assert_eq!(sandbox.run("info a.r16 --cell-size 30").err, "");
    assert!(
        sandbox
            .run("info a.r16 --big-endian")
            .err
            .contains("leave out --big-endian")
    );

    image::RgbImage::from_pixel(4, 4, image::Rgb([130, 3, 128]))
        .save(sandbox.path("tile.png"))
        .unwrap();
    assert!(sandbox.run("info tile.png").err.contains("--encoding"));
    assert!(
        sandbox
            .exits(2, "info tile.png --encoding terrarium")
            .err
            .contains("--cell-size")
    );
    assert_eq!(
        sandbox.info("tile.png --encoding terrarium --cell-size 62")["max"],
        515.5
    );
}
