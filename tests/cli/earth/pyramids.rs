//! Tile pyramids on disk.

use super::land::{asc, mountains, terrarium, tile, tile_at};
use crate::{Sandbox, pixels_of};

/// A tile, and the eight round it.
fn around([zoom, x, y]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..9).map(move |index| [zoom, x + index % 3 - 1, y + index / 3 - 1])
}

fn write_tiles(
    sandbox: &Sandbox,
    folder: &str,
    tiles: impl Iterator<Item = [u32; 3]>,
    bytes: impl Fn([u32; 3]) -> Vec<u8>,
) {
    tiles.for_each(|place @ [zoom, x, y]| {
        sandbox.write_in(&format!("{folder}/{zoom}/{x}/{y}.png"), bytes(place))
    });
}

#[test]
fn a_missing_tile_falls_back_to_a_coarser_zoom_and_then_to_sea() {
    let sandbox = Sandbox::new();
    write_tiles(&sandbox, "land", around(tile_at(9, 46.0, 8.0)), |place| {
        terrarium(place, |_, _| 800.0)
    });
    write_tiles(&sandbox, "land", around(tile_at(13, 46.0, 8.0)), |place| {
        terrarium(place, |_, _| 830.0)
    });
    for (longitude, altitude) in [(8.0, 830.0), (8.4, 800.0), (12.0, 0.0)] {
        assert!(
            (sandbox.drawn_altitude("land", 46.0, longitude) - altitude).abs() < 1.0,
            "{longitude}"
        );
    }
    sandbox.refuses(
        1,
        "info land --encoding terrain-rgb",
        "try the other --encoding",
    );
}

#[test]
fn an_mbtiles_file_gives_the_picture_of_its_folder_and_its_attribution() {
    let (sandbox, tiles) = (Sandbox::new(), || {
        (8..=11).flat_map(|zoom| around(tile_at(zoom, 46.0, 8.0)))
    });
    write_tiles(&sandbox, "land", tiles(), |place| {
        terrarium(place, mountains)
    });
    let database = rusqlite::Connection::open(sandbox.path("land.mbtiles")).unwrap();
    let tables = "CREATE TABLE metadata (name, value); CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data);
        INSERT INTO metadata VALUES ('attribution', 'A survey');";
    database.execute_batch(tables).unwrap();
    for place @ [zoom, x, y] in tiles() {
        database
            .execute(
                "INSERT INTO tiles VALUES (?, ?, ?, ?)",
                (zoom, x, (1 << zoom) - 1 - y, terrarium(place, mountains)),
            )
            .unwrap();
    }
    assert!(
        sandbox.picture("land --at-latlon 46,8,4000")
            == sandbox.picture("land.mbtiles --at-latlon 46,8,4000")
    );
    assert!(
        sandbox
            .run("render land.mbtiles --size 16x9 -o a.png")
            .err
            .contains("data from A survey")
    );
}

#[test]
fn tiles_of_colours_lie_in_their_places_on_a_source_and_on_a_single_file() {
    let sandbox = Sandbox::new();
    sandbox.write_in("land/a.asc", asc([45.95, 7.95], 100, 0.001, |_, _| 300.0));
    let color = |_, longitude: f64| {
        if longitude < 8.0 {
            [200, 0, 0]
        } else {
            [0, 0, 200]
        }
    };
    write_tiles(
        &sandbox,
        "colors",
        around(tile_at(11, 46.0, 8.0)),
        |place| tile(place, color),
    );
    for world in ["land", "land/a.asc", "land --style classic"] {
        let pixels = pixels_of(&sandbox.bytes(&format!("render {world} --colormap colors --plain --at-latlon 46,8,3000 --look 0,-90,0 --size 65x5 -o -")));
        assert_eq!(
            [
                &pixels[(130 + 20) * 4..][..3],
                &pixels[(130 + 44) * 4..][..3]
            ],
            [[200, 0, 0], [0, 0, 200]],
            "{world}"
        );
    }
}
