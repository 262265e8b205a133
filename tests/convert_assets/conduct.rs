use std::fs;

use crate::workshop::{LAYOUT, Workshop, succeed};

#[test]
fn every_kind_has_a_picture_of_its_exact_size() {
    let workshop = Workshop::new();
    let size = |file: &String| image::image_dimensions(workshop.path(file)).unwrap();
    let sizes: Vec<_> = workshop.convert_all("PNG").iter().map(size).collect();
    assert_eq!(
        sizes,
        [
            (32, 4),
            (4, 1),
            (4, 1),
            (16, 16),
            (16, 16),
            (16, 16),
            (8, 16),
            (16, 8),
            (4, 1)
        ]
    );
}

#[test]
fn a_map_file_draws_the_same_as_the_tiled_map_that_it_came_from() {
    let workshop = Workshop::new();
    workshop.write(
        "level.tmx",
        fs::read_to_string(workshop.path("level.tmx"))
            .unwrap()
            .replace("2147483649", "1"),
    );
    for arguments in [
        "map level.tmx -o level.map",
        "map level.tmx -o a.png",
        "map level.map --tiles tile.bmp --tile 8x8 -o b.png",
    ] {
        succeed(&mut workshop.convert(arguments));
    }
    let read = |name| fs::read(workshop.path(name)).unwrap();
    assert_eq!(read("level.map"), [1, 2, 1, 1, 4, 1, 0xFF, 0, 1, 0xFF]);
    assert_eq!(read("a.png"), read("b.png"));
}

#[test]
fn a_change_is_noted_on_standard_error() {
    let workshop = Workshop::new();
    image::RgbImage::new(30, 30)
        .save(workshop.path("odd.png"))
        .unwrap();
    let output = succeed(&mut workshop.convert("texture odd.png -o out.bin"));
    assert!(output.stdout.is_empty());
    assert!(
        String::from_utf8_lossy(&output.stderr).contains(
            "odd.png: a texture's sides are powers of two, so 30x30 was resampled to 32x32"
        )
    );
}

#[test]
fn a_failure_names_its_cause_and_leaves_the_files_alone() {
    let workshop = Workshop::new();
    workshop.write("out.bin", "old");
    workshop.write("layout.h", LAYOUT);
    workshop.write("bad.pal", "JASC-PAL\n0100\n1\n0 300 0\n");
    workshop.write("cut.map", [1, 2, 2, 1, 0]);
    workshop.write(
        "short.tmx",
        fs::read_to_string(workshop.path("level.tmx"))
            .unwrap()
            .replace(",2147483649", ""),
    );
    for (arguments, status, cause) in [
        ("palette bad.pal -o out.bin", 1, "bad.pal: line 4: \"300\""),
        (
            "map cut.map -o out.bin",
            1,
            "cut.map: the map is cut off in layer 1",
        ),
        (
            "map short.tmx -o out.bin",
            1,
            "short.tmx: the Tiled map is cut off",
        ),
        (
            "map level.tmx -o out.bin",
            1,
            "level.tmx: layer 1, column 1, row 0: the tile is flipped",
        ),
        ("texture gone.gif -o out.bin", 1, "gone.gif"),
        (
            "sprite grey.pal -o out.bin",
            1,
            "grey.pal: this is not a GIF",
        ),
        (
            "font font.bmp --glyph 32x2 -o out.bin",
            1,
            "font.bmp: the glyphs are 32x2",
        ),
        ("font tile.bmp -o out.bin", 1, "--layout"),
        ("tiles tile.bmp --tile 5x5 -o out.bin", 1, "--tile WxH"),
        (
            "tiles tile.bmp -o out.map",
            2,
            "the output is .rs, .h, .bin or .png",
        ),
        ("font font.bmp -o font.bmp", 2, "never overwritten"),
        (
            "font font.bmp --layout layout.h -o layout.h",
            2,
            "never overwritten",
        ),
    ] {
        let output = workshop.convert(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status)
                && message.contains(cause)
                && message.lines().count() == 1,
            "{arguments}: {message}"
        );
        assert_eq!(fs::read(workshop.path("out.bin")).unwrap(), b"old");
    }
}

#[test]
fn a_spaced_sheet_converts_with_the_flags_that_its_error_names() {
    let workshop = Workshop::new();
    workshop.write("one.map", [1, 1, 1, 1, 4, 0xFF, 0, 0xFF]);
    for arguments in [
        "sprite tile.bmp --frame 6x6",
        "tiles tile.bmp --tile 6x6",
        "map one.map --tiles tile.bmp --tile 6x6",
    ] {
        let refusal = workshop
            .convert(&format!("{arguments} -o out.png"))
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&refusal.stderr).contains("--margin and --spacing"));
        succeed(&mut workshop.convert(&format!("{arguments} --margin 1 --spacing 2 -o out.png")));
        let corner = if arguments.starts_with("map") {
            16 * 9 + 9
        } else {
            16 + 1
        };
        assert_eq!(
            image::open(workshop.path("out.png")).unwrap().to_rgb8()[(0, 0)].0,
            [corner; 3]
        );
    }
}

#[test]
fn what_changes_a_map_s_picture_is_a_warning() {
    let workshop = Workshop::new();
    workshop.write(
        "level.tmj",
        r#"{"orientation":"orthogonal", "width":1, "height":1, "tilewidth":8, "tileheight":8, "layers":[
            {"type":"objectgroup", "name":"foes"}, {"type":"tilelayer", "name":"draft", "visible":false, "data":[0]}]}"#,
    );
    let output = succeed(&mut workshop.convert("map level.tmj -o out.map"));
    assert_eq!(
        String::from_utf8_lossy(&output.stderr),
        "warning: level.tmj: the layer \"foes\" is not a tile layer, so it was left out\n\
         note: level.tmj: the layer \"draft\" is hidden, so it was left out\n"
    );
}
