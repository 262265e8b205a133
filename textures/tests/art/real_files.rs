//! Files that other programs wrote, from the folder that `SKYRIDGE_TEST_DATA` names.

use std::fs;
use std::path::PathBuf;

use image::{RgbaImage, imageops};
use skyridge_textures::bake::{ColorFormat, Kind, Recipe};
use skyridge_textures::{Palette, Picture, Pixels, Sprite, Texture};

use crate::support::*;

fn path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SKYRIDGE_TEST_DATA").expect("SKYRIDGE_TEST_DATA is not set"))
        .join(name)
}

fn read(name: &str) -> Vec<u8> {
    fs::read(path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

#[test]
#[ignore = "needs real files"]
fn each_gif_of_the_suite_gives_its_frames() {
    let mut cases = 0;
    for entry in fs::read_dir(path("gif")).unwrap() {
        let name = format!("gif/{}", entry.unwrap().file_name().display());
        let Some(stem) = name.strip_suffix(".conf") else {
            continue;
        };
        let conf = String::from_utf8(read(&name)).unwrap();
        let values =
            |key: &'static str| conf.lines().filter_map(move |line| line.strip_prefix(key));
        let frames: Vec<_> = values("pixels = ")
            .map(|file| visible(read(&format!("gif/{file}")).as_chunks().0))
            .collect();
        let file = read(&format!("{stem}.gif"));
        let sprite = Sprite::decode(&file).unwrap();
        assert_eq!(
            (0..sprite.frame_count())
                .map(|frame| visible(sprite.frame(frame)))
                .collect::<Vec<_>>(),
            frames,
            "{stem}"
        );
        for (delay, duration) in values("delay = ").zip(sprite.durations_ms()) {
            assert_eq!(10 * delay.parse::<u32>().unwrap(), *duration, "{stem}");
        }
        let picture = Picture::decode(&file).unwrap();
        assert!(picture.palette().is_some(), "{stem}");
        assert_eq!(visible(&picture.to_rgba()), frames[0], "{stem}");
        cases += 1;
    }
    assert_eq!(cases, 13);
}

#[test]
#[ignore = "needs real files"]
fn real_paletted_art_keeps_its_indices() {
    for name in [
        "gif/freedoom_fwater1.gif",
        "gif/freedoom_grass1.gif",
        "gif/freedoom_rrock01.gif",
        "bench/andorra-color.gif",
    ] {
        let file = read(name);
        let mut decoder = gif::Decoder::new(file.as_slice()).unwrap();
        let texture = Texture::decode(&file).unwrap();
        assert_eq!(
            texture.palette().colors().as_flattened(),
            decoder.global_palette().unwrap(),
            "{name}"
        );
        assert!(
            texture.level(0).indices() == &decoder.read_next_frame().unwrap().unwrap().buffer[..],
            "{name}"
        );
    }
    let tree = Sprite::decode(&read("gif/freedoom_tre2a0.gif")).unwrap();
    assert_eq!(tree.frame(0)[0], [0, 255, 255, 255]);
    let keyed = tree.clone().with_color_key([0, 255, 255]);
    assert!(
        tree.frame(0)
            .iter()
            .zip(keyed.frame(0))
            .all(|(&before, &after)| after
                == if before == tree.frame(0)[0] {
                    CLEAR
                } else {
                    before
                })
    );
}

#[test]
#[ignore = "needs real files"]
fn each_bmp_gives_its_reference_picture() {
    for (bmp, reference) in [
        ("V4_A8_R8_G8_B8", "V4_A8_R8_G8_B8.bmp"),
        ("pal1", "pal1"),
        ("pal1wb", "pal1"),
        ("pal4", "pal4"),
        ("pal8", "pal8"),
        ("pal8rle", "pal8"),
        ("pal8topdown", "pal8"),
        ("pal8v5", "pal8"),
        ("pal8w125", "pal8w125"),
        ("rgb24", "rgb24"),
        ("rgb32", "rgb24"),
        ("rgba32", "rgba32"),
    ] {
        let reference = read(&format!("bmp/{reference}.png"));
        let expected = visible(
            image::load_from_memory(&reference)
                .unwrap()
                .to_rgba8()
                .as_chunks()
                .0,
        );
        let picture = Picture::decode(&read(&format!("bmp/{bmp}.bmp"))).unwrap();
        assert!(visible(&picture.to_rgba()) == expected, "{bmp}");
        assert_eq!(picture.palette().is_some(), bmp.starts_with("pal"), "{bmp}");
        assert!(
            visible(&Picture::decode(&reference).unwrap().to_rgba()) == expected,
            "{bmp}'s reference"
        );
    }
    let plain = read("bmp/pal8.bmp");
    let stored: Vec<u8> = plain[1062..]
        .rchunks(128)
        .flat_map(|row| &row[..127])
        .copied()
        .collect();
    let compressed = Picture::decode(&read("bmp/pal8rle.bmp")).unwrap();
    assert!(matches!(compressed.pixels(), Pixels::Indexed(indices, _) if *indices == stored));
}

#[test]
#[ignore = "needs real files"]
fn real_palettes_give_their_colours() {
    for (name, count, second) in [
        ("endesga-16.hex", 16, [0xB8, 0x6F, 0x50]),
        ("resurrect-64.hex", 64, [0x3E, 0x35, 0x46]),
        ("pico-8.gpl", 16, [29, 43, 83]),
    ] {
        let palette = Palette::decode(&read(&format!("palette/{name}"))).unwrap();
        assert_eq!(
            (palette.colors().len(), palette.rgb(1)),
            (count, second),
            "{name}"
        );
    }
}

/// A map with CSV layers, composed straight from its text and its sheet.
fn compose(name: &str, cells: u32) -> Vec<[u8; 4]> {
    let sheet = image::load_from_memory(&read("tiled/tilesheet.png"))
        .unwrap()
        .to_rgba8();
    let mut picture = RgbaImage::new(32 * cells, 32 * cells);
    for layer in String::from_utf8(read(name))
        .unwrap()
        .split("<data encoding=\"csv\">")
        .skip(1)
    {
        for (place, id) in (0..).zip(layer.split('<').next().unwrap().split(',')) {
            let id: u32 = id.trim().parse().unwrap();
            let Some(number) = (id & 0x0FFF_FFFF).checked_sub(1) else {
                continue;
            };
            let mut tile =
                imageops::crop_imm(&sheet, number % 14 * 32, number / 14 * 32, 32, 32).to_image();
            if id >> 29 & 1 == 1 {
                tile = imageops::flip_horizontal(&imageops::rotate90(&tile));
            }
            if id >> 31 == 1 {
                tile = imageops::flip_horizontal(&tile);
            }
            if id >> 30 & 1 == 1 {
                tile = imageops::flip_vertical(&tile);
            }
            imageops::overlay(
                &mut picture,
                &tile,
                (place % cells * 32).into(),
                (place / cells * 32).into(),
            );
        }
    }
    visible(picture.as_chunks().0)
}

#[test]
#[ignore = "needs real files"]
fn each_tiled_map_gives_its_pixels() {
    for (name, as_csv, cells) in [
        ("csv", "csv", 100),
        ("base64_zlib", "csv", 100),
        ("flipped", "flipped", 2),
        ("group_layers", "group_layers", 8),
        ("parallax", "parallax", 10),
    ] {
        let picture = preview(&Recipe::new(
            Kind::Map,
            path(&format!("tiled/tiled_{name}.tmx")),
        ));
        assert!(
            visible(&picture.to_rgba()) == compose(&format!("tiled/tiled_{as_csv}.tmx"), cells),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs real files"]
fn art_from_bug_reports_gives_its_expected_bytes() {
    let recipe = |kind, name| Recipe::new(kind, path(&format!("faults/art/{name}")));
    let palette = |name| recipe(Kind::Palette, name).with_color_format(ColorFormat::Rgb888);
    let spaced = recipe(Kind::Sprite, "spaced-sheet.png").with_cell_size([12, 10]);
    for (recipe, expected) in [
        (recipe(Kind::Sprite, "walk-apng.png"), "walk-apng"),
        (recipe(Kind::Sprite, "no-trailer.gif"), "no-trailer"),
        (recipe(Kind::Font, "empty-row.png"), "empty-row"),
        (spaced.with_margin(1).with_spacing(2), "spaced-sheet"),
        (palette("full.act"), "full"),
        (palette("sixteen.act"), "sixteen"),
        (palette("sixteen-riff.pal"), "sixteen"),
        (palette("sixteen-paintnet.txt"), "sixteen"),
    ] {
        let bytes = read(&format!("faults/art/{expected}.expected.bin"));
        assert!(recipe.bake("out.bin").unwrap().bytes == bytes, "{recipe:?}");
    }
}

#[cfg(feature = "tiled-json")]
#[test]
#[ignore = "needs real files"]
fn maps_from_bug_reports_give_their_expected_pictures() {
    for (name, expected) in [
        ("stale-columns.tmx", "level"),
        ("animated-tile.tmx", "level"),
        ("no-tilecount.tmx", "level"),
        ("unset-colour.tmx", "level"),
        ("wrapped-base64.tmx", "level"),
        ("json-tileset.tmx", "level"),
        ("json-map.tmj", "level"),
        ("tile-offset.tmx", "tile-offset"),
        ("unused-alpha.tmx", "unused-alpha"),
    ] {
        let picture = preview(&Recipe::new(
            Kind::Map,
            path(&format!("faults/tiled/{name}")),
        ));
        let expected = Picture::decode(&read(&format!("faults/tiled/{expected}.expected.png")));
        assert!(picture.to_rgba() == expected.unwrap().to_rgba(), "{name}");
    }
}
