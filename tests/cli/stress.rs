//! Worlds and maps of unusual size or shape.

use skyridge::world::{Description, SpriteRule};

use crate::Sandbox;

const HILLS: &str = "version = 1\n[terrain]\nfile = 'hills.png'\ncell_size = 30\n";

/// A 256x256 sheet whose quarters are red, green, blue and white.
fn write_sheet(sandbox: &Sandbox) {
    let colors = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255; 3]];
    let quarter = |x: u32, y: u32| image::Rgb(colors[(y / 128 * 2 + x / 128) as usize]);
    let sheet = image::RgbImage::from_fn(256, 256, quarter);
    sheet.save(sandbox.path("sheet.png")).unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn ten_thousand_tables_that_name_one_file_fit_in_little_memory() {
    let sandbox = Sandbox::with_land();
    write_sheet(&sandbox);
    let table = |number: usize| {
        let (dots, side) = ("./".repeat(number % 50), 32 << (number % 4));
        format!(
            "[[sprites]]\nfile = '{dots}sheet.png'\nheight = 9\nat = [{}, {}]\ncolor_key = '#{number:06x}'\nframe_size = [{side}, {side}]\nframe_ms = {number}\n",
            number % 100 * 19,
            number / 100 * 19
        )
    };
    sandbox.write(
        "a.toml",
        HILLS.to_owned() + &String::from_iter((1..=10_000).map(table)),
    );
    for arguments in [
        "render a.toml --size 64x36 -o a.png",
        "pack a.toml -o a.gba",
    ] {
        let (code, err) = sandbox.limited("-v 400000", arguments);
        assert_eq!(code, Some(0), "{arguments}: {err}");
    }
}

#[test]
fn rules_share_a_sprite_only_if_they_show_the_same_pixels() {
    let sandbox = Sandbox::with_land();
    write_sheet(&sandbox);
    sandbox.write("copy.png", sandbox.read("sheet.png"));
    let tables = [
        ("sheet.png", "", 0),
        ("./sheet.png", "color_key = '#123456'", 0),
        ("copy.png", "", 0),
        ("sheet.png", "color_key = '#ff0000'", 3),
        ("sheet.png", "frame_size = [128, 128]", 4),
        ("copy.png", "color_key = '#ff0000'", 3),
        (
            "sheet.png",
            "frame_size = [128, 128]\ncolor_key = '#ff0000'",
            6,
        ),
        ("hills.png", "", 7),
    ];
    let text = tables.map(|(file, keys, _)| {
        format!("[[sprites]]\nfile = '{file}'\nheight = 9\nat = [1, 1]\n{keys}\n")
    });
    sandbox.write("a.toml", HILLS.to_owned() + &text.concat());
    let rules = Description::open(sandbox.path("a.toml")).unwrap().sprites;
    let sprites = SpriteRule::load_all(&rules).unwrap();
    for ((rule, sprite), (_, _, first)) in rules.iter().zip(&sprites).zip(tables) {
        assert!(**sprite == rule.load().unwrap());
        let shared = sprites
            .iter()
            .position(|other| std::sync::Arc::ptr_eq(other, sprite));
        assert_eq!(shared, Some(first));
    }
}

#[test]
fn a_shared_sheet_keeps_each_table_s_timing() {
    let sandbox = Sandbox::with_land();
    write_sheet(&sandbox);
    let table = |at: &str, ms: u32| {
        format!(
            "[[sprites]]\nfile = 'sheet.png'\nheight = 300\nat = [{at}]\nframe_size = [128, 128]\nframe_ms = {ms}\n"
        )
    };
    let picture = |tables: &[String], time: f32| {
        sandbox.write(
            "a.toml",
            HILLS.to_owned() + "edges = 'clip'\n" + &tables.concat(),
        );
        sandbox.picture(&format!(
            "a.toml --at 900,1500,1000 --look 0,0,0 --time {time}"
        ))
    };
    let (behind, ahead) = (table("900, 1900, 900", 100), table("900, 900, 900", 700));
    for time in [0.15, 0.8, 2.2, 2.9] {
        let alone = picture(std::slice::from_ref(&ahead), time);
        assert!(
            picture(&[behind.clone(), ahead.clone()], time) == alone,
            "{time}"
        );
        assert!(
            picture(&[table("900, 900, 900", 100)], time) != alone,
            "{time}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_size_just_past_a_power_of_two_takes_little_more_memory() {
    let sandbox = Sandbox::new();
    let (code, err) = sandbox.limited("-v 400000", "generate --size 8193 -o a.r16");
    assert_eq!(code, Some(0), "{err}");
    let checksum = (sandbox.read("a.r16").iter()).fold(0_u32, |sum, &byte| {
        sum.wrapping_mul(31).wrapping_add(byte.into())
    });
    assert_eq!(checksum, 3_759_733_401);
}

/// The share of a picture from straight above that is nearly white.
fn snow(sandbox: &Sandbox, terrain: &str, extent: f32, altitude: f32) -> f32 {
    let (middle, eye) = (extent / 2.0, altitude + extent / 4.0);
    let view =
        format!("--at {middle},{middle},{eye} --look 0,-90,0 --fov 60 --haze 0 --sun 250,60");
    let picture = sandbox.picture(&format!("{terrain} {view}"));
    let white = picture
        .chunks(4)
        .filter(|pixel| pixel.iter().all(|&channel| channel > 170));
    white.count() as f32 / (64.0 * 36.0)
}

#[test]
fn flat_land_has_no_snow() {
    let sandbox = Sandbox::new();
    let bumps = |cell: u32| (cell.wrapping_mul(0x9E37_79B9) >> 30) as i16;
    for (altitude, bumpiness) in [(5, 0), (5, 1), (-40, 1), (4500, 0), (4500, 1)] {
        let heights =
            |side: u32| (0..side * side).map(move |cell| altitude + bumpiness * bumps(cell));
        let cells = String::from_iter(heights(64).map(|height| format!("{height} ")));
        let header = "ncols 64\nnrows 64\nxllcorner 500000\nyllcorner 4000000\ncellsize 30\n";
        sandbox.write("a.asc", header.to_owned() + &cells);
        let share = snow(&sandbox, "a.asc", 1920.0, altitude.into());
        assert_eq!(share, 0.0, "at {altitude}");
        for name in ["N00E010.hgt", "N45E010.hgt", "N70E010.hgt"] {
            sandbox.write(
                name,
                Vec::from_iter(heights(1201).flat_map(i16::to_be_bytes)),
            );
            assert_eq!(
                snow(&sandbox, name, 36_000.0, altitude.into()),
                0.0,
                "{name} at {altitude}"
            );
        }
    }
    let grey = image::GrayImage::from_fn(64, 64, |x, y| [100 + ((x + y) / 50) as u8].into());
    grey.save(sandbox.path("a.png")).unwrap();
    assert_eq!(snow(&sandbox, "a.png", 64.0, 100.0), 0.0);

    let asked = "version = 1\n[terrain]\nfile = 'a.asc'\n[materials]\nsnow_line = 0\n";
    sandbox.write("a.toml", asked);
    assert!(snow(&sandbox, "a.toml", 1920.0, 4500.0) > 0.9);
}
