//! Which places are lettered, and how.

use std::time::Duration;

use skyridge::viewer::{Controls, Viewer};
use skyridge::{Frame, Renderer, Stage};

use super::{VIEW, ridge};
use crate::{Sandbox, mean_difference, pixels_of};

const SIZE: &str = "--size 640x360";

pub fn listed(sandbox: &Sandbox, arguments: &str) -> Vec<(String, u32, u32, f64)> {
    sandbox.run(&format!("render {arguments} --labels-out out.csv -o a.png"));
    let table = sandbox.read("out.csv");
    assert!(table.starts_with(b"name,column,row,distance\n"));
    csv::Reader::from_reader(&table[..])
        .into_deserialize()
        .map(Result::unwrap)
        .collect()
}

fn lettered(sandbox: &Sandbox, rows: &str, flags: &str) -> Vec<u8> {
    sandbox.write(
        "places.csv",
        format!("name,lat,lon,height,prominence\n{rows}"),
    );
    pixels_of(&sandbox.bytes(&format!(
        "render {VIEW} {SIZE} --labels places.csv {flags} -o -"
    )))
}

#[test]
fn a_summit_that_is_listed_two_cells_behind_its_top_is_found_and_one_behind_a_ridge_is_not() {
    let sandbox = ridge();
    sandbox.write("places.csv", "name,lat,lon\nOpen,46.0820,8.0715\nHidden,46.0805,8.0305\nBehind the eye,46.001,8.05\nElsewhere,12,34");
    let [(name, column, row, distance)] =
        &listed(&sandbox, &format!("{VIEW} {SIZE} --labels places.csv"))[..]
    else {
        panic!()
    };
    // It is 1586 m east, 7836 m north and 96 m above the line of sight, and the focal length is 381 pixels.
    assert!(
        name == "Open"
            && column.abs_diff(397) <= 1
            && row.abs_diff(175) <= 1
            && (distance - 7996.0).abs() < 60.0,
        "{name} {column} {row} {distance}"
    );
    let bare = pixels_of(&sandbox.bytes(&format!("render {VIEW} {SIZE} -o -")));
    assert!(
        lettered(&sandbox, "Hidden,46.0805,8.0305", "") == bare
            && lettered(&sandbox, "Open,46.0805,8.0705", "") != bare
    );
}

#[test]
fn of_many_in_one_place_the_prominent_win_and_none_overlap() {
    let sandbox = ridge();
    let rows = |count: u32| {
        (0..count)
            .rev()
            .map(|rank| format!("Peak {rank},46.0805,8.0705,800,{}\n", 500 - rank))
            .collect::<String>()
    };
    let (one, many) = (
        lettered(&sandbox, &rows(1), ""),
        lettered(&sandbox, &rows(300), ""),
    );
    assert!(many == lettered(&sandbox, &rows(12), ""));
    // A box over another would be darker than one alone.
    let darkest = |pixels: &[u8]| {
        pixels[..640 * 4 * 165]
            .chunks(4)
            .map(|pixel| pixel[2])
            .min()
            .unwrap()
    };
    assert!(
        darkest(&many) + 2 >= darkest(&one),
        "{} {}",
        darkest(&many),
        darkest(&one)
    );
}

#[test]
fn a_name_is_only_text() {
    let sandbox = ridge();
    let names = [
        "=1+1",
        "+A1",
        "-2",
        "@SUM(A1)",
        "\u{1}=x",
        "a;=1",
        "say \"\"x\"\"",
        "two\nlines",
        "<b>&amp;",
    ];
    sandbox.write(
        "places.csv",
        format!(
            "name,lat,lon\n{}",
            names
                .map(|name| format!("\"{name}\",46.0805,8.0705\n"))
                .concat()
        ),
    );
    let names: Vec<_> = listed(&sandbox, &format!("{VIEW} {SIZE} --labels places.csv"))
        .into_iter()
        .map(|row| row.0)
        .collect();
    assert_eq!(
        names,
        [
            "'=1+1",
            "'+A1",
            "'-2",
            "'@SUM(A1)",
            "' =x",
            "a;=1",
            "say \"x\"",
            "two lines",
            "<b>&amp;"
        ]
    );
    assert!(
        String::from_utf8(sandbox.read("out.csv"))
            .unwrap()
            .contains("\n\"a;=1\",")
    );
    sandbox.refuses(
        2,
        &format!("render {VIEW} --labels places.csv --labels-out places.csv -o a.png"),
        "places.csv",
    );
    sandbox.refuses(
        2,
        &format!("render {VIEW} --labels-out out.csv -o a.png"),
        "give that too",
    );
}

#[test]
fn the_font_covers_latin_greek_and_cyrillic_and_another_can_be_given() {
    let sandbox = ridge();
    let warns = |name: &str| {
        sandbox.write("places.csv", format!("name,lat,lon\n{name},46.0805,8.0705"));
        sandbox
            .run(&format!(
                "render {VIEW} --size 8x8 --labels places.csv -o a.png"
            ))
            .err
            .contains("the font lacks")
    };
    assert!(!warns("Großglockner Ďumbier Ağrı Όλυμπος Эльбрус Ґорґани") && warns("富士山"));
    sandbox.write("mono.ttf", dejavu::sans_mono::bold());
    let row = "Open,46.0805,8.0705";
    assert!(lettered(&sandbox, row, "--font mono.ttf") != lettered(&sandbox, row, ""));
    sandbox.refuses(
        1,
        &format!("render {VIEW} --labels places.csv --font a.asc -o a.png"),
        "not a TrueType or OpenType font",
    );
}

#[test]
fn places_by_x_and_y_need_no_planet_and_a_world_file_can_name_them() {
    let sandbox = Sandbox::with_land();
    sandbox.write("places.csv", "name,x,y\nHere,32,22");
    sandbox.write("world.toml", "version = 1\n[terrain]\nfile = 'flat.r16'\n[labels]\nfiles = ['places.csv']\n[view]\nprojection = 'orthographic'\nspan = 64");
    assert!(matches!(
        listed(&sandbox, "world.toml --size 65x65")[..],
        [(_, 32, 22, _)]
    ));
    sandbox.write("places.csv", "name,lat,lon\nHere,32,22");
    sandbox.refuses(1, "render world.toml -o a.png", "this terrain has none");
}

#[test]
fn in_a_film_a_label_fades_and_is_the_same_in_pieces() {
    let sandbox = ridge();
    sandbox.write("places.csv", "name,lat,lon\nOpen,46.0805,8.0705");
    // It bobs up and down on its way behind the ridge.
    let rows = (0..=16).map(|step| {
        format!(
            "{},46.01,{},{},15,0,0\n",
            f64::from(step) / 2.0,
            8.05 - f64::from(step) * 0.002,
            700 + step % 2 * 250
        )
    });
    sandbox.write(
        "path.csv",
        format!(
            "time,lat,lon,altitude,heading,pitch,roll\n{}",
            rows.collect::<String>()
        ),
    );
    let film = |flags: &str| {
        sandbox.bytes(&format!("record a.asc --plain --path path.csv --fps 20 --size 480x270 --format rgba -o - {flags}"))
    };
    let (bare, whole, bytes) = (film(""), film("--labels places.csv"), 480 * 270 * 4);
    let ink: Vec<f64> = bare
        .chunks(bytes)
        .zip(whole.chunks(bytes))
        .map(|(bare, lettered)| mean_difference(bare, lettered))
        .collect();
    assert!(
        ink[0] > 0.0
            && ink[ink.len() - 1] == 0.0
            && ink
                .array_windows()
                .all(|[from, to]| (from - to).abs() < 0.25 * ink[0]),
        "{ink:?}"
    );
    assert_eq!(
        ink.array_windows()
            .filter(|[from, to]| (*from == 0.0) != (*to == 0.0))
            .count(),
        1
    );
    assert!(
        whole
            == [
                film("--labels places.csv --frames 0..61"),
                film("--labels places.csv --frames 61..")
            ]
            .concat()
    );
}

#[test]
fn in_the_window_a_label_fades_in() {
    let sandbox = ridge();
    sandbox.write("places.csv", "name,lat,lon\nOpen,46.0805,8.0705");
    sandbox.write("world.toml", "version = 1\n[terrain]\nfile = 'a.asc'\n[labels]\nfiles = ['places.csv']\n[view]\nat_latlon = [46.01, 8.05, 700]\nlook = [0, 0, 0]");
    let mut viewer = Viewer::new(
        Stage::open(sandbox.path("world.toml")).unwrap(),
        Renderer::new(),
        None,
    );
    (viewer.renderer.plain, viewer.shows_instruments) = (true, false);
    let frames: Vec<_> = (0..8)
        .map(|_| {
            let mut pixels = vec![[0; 4]; 480 * 270];
            viewer
                .draw(Frame::new(&mut pixels, 480, 270), || Duration::ZERO)
                .unwrap();
            viewer.advance(Controls::default(), Duration::from_millis(100));
            pixels[..480 * 120].as_flattened().to_vec()
        })
        .collect();
    let ink: Vec<_> = frames
        .iter()
        .map(|frame| mean_difference(frame, &frames[0]))
        .collect();
    assert!(
        ink[..5].is_sorted_by(|a, b| a < b)
            && ink[1] < 0.4 * ink[4]
            && (ink[7] / ink[4] - 1.0).abs() < 0.1,
        "{ink:?}"
    );
}
