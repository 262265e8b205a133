//! Tile folders, and telling one kind of source from another.

use std::fs;

use skyridge_tiles::{EARTH_ADDRESS, EARTH_ATTRIBUTION, Error, Tiles};
use tempfile::TempDir;

/// Each file holds its own name.
fn folder(names: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for name in names {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, name).unwrap();
    }
    folder
}

fn open_with(names: &[&str], json: &str, contents: &str) -> (TempDir, Result<Tiles, Error>) {
    let folder = folder(names);
    fs::write(folder.path().join(json), contents).unwrap();
    let tiles = Tiles::open(folder.path());
    (folder, tiles)
}

const STRAYS: [&str; 9] = [
    "README",
    "5",
    "2023/1/1.png",
    "3/8/0.png",
    "3/0/8.png",
    "3/0/07.png",
    "3/0/1.png.aux.xml",
    "3/0/._1.png",
    "3/0/2.png/inside",
];

#[test]
fn tiles_are_found_among_stray_files() {
    let names = [
        "3/1/2.png",
        "3/1/2.jpg",
        "3/3/4.PNG",
        "3/6/5.WebP",
        "10/0/0.jpeg",
    ];
    let folder = folder(&[&names[..], &STRAYS].concat());
    assert!(Tiles::is_pyramid(folder.path()));
    let tiles = Tiles::open(folder.path()).unwrap();
    let [coarse, fine] = tiles.zooms() else {
        panic!("{tiles:?}")
    };
    assert_eq!(
        (coarse.zoom, coarse.count, coarse.example, fine.zoom),
        (3, 3, [3, 4], 10)
    );
    assert_eq!((&coarse.columns, &coarse.rows), (&(1..=6), &(2..=5)));
    for (x, y, name) in [
        (1, 2, "3/1/2.png"),
        (3, 4, "3/3/4.PNG"),
        (6, 5, "3/6/5.WebP"),
    ] {
        assert_eq!(tiles.get(3, x, y).unwrap(), Some(name.into()));
    }
    for (zoom, x, y) in [
        (3, 0, 2),
        (3, 8, 0),
        (5, 0, 0),
        (32, 0, 0),
        (255, u32::MAX, 0),
    ] {
        assert_eq!(tiles.get(zoom, x, y).unwrap(), None);
    }
    tiles.forget(3, 1, 2);
    assert!(folder.path().join("3/1/2.png").exists());
}

#[test]
fn stray_files_alone_are_no_pyramid() {
    let folder = folder(&STRAYS);
    assert!(!Tiles::is_pyramid(folder.path()));
    assert!(
        Tiles::open(folder.path())
            .unwrap_err()
            .to_string()
            .ends_with(": has no tiles")
    );
}

#[test]
fn rows_count_from_the_south_where_a_file_says_so() {
    for (name, contents, y) in [
        (
            "tilemapresource.xml",
            r#"<TileMap><TileSets profile="mercator"/></TileMap>"#,
            3,
        ),
        ("metadata.json", r#"{"scheme": "TMS"}"#, 3),
        ("tiles.json", r#"{"scheme": "xyz"}"#, 0),
    ] {
        let (_folder, tiles) = open_with(&["2/1/0.png"], name, contents);
        let tiles = tiles.unwrap();
        assert_eq!(tiles.zooms()[0].rows, y..=y);
        assert_eq!(tiles.get(2, 1, y).unwrap(), Some("2/1/0.png".into()));
    }
}

#[test]
fn metadata_gives_the_encoding_and_the_credit_but_no_tiles() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let json = format!(
        r#"{{"encoding": "Terrarium", "attribution": "<b>&copy; Us</b>", "maxzoom": 9,
            "tiles": ["http://{}/{{z}}/{{x}}/{{y}}.png"]}}"#,
        server.local_addr().unwrap()
    );
    let (_folder, tiles) = open_with(&["0/0/0.png"], "tiles.json", &json);
    let tiles = tiles.unwrap();
    assert_eq!(
        (tiles.encoding(), tiles.attribution()),
        (Some("terrarium"), Some("© Us"))
    );
    assert_eq!(
        (tiles.zooms().len(), tiles.get(1, 0, 0).unwrap()),
        (1, None)
    );
    assert!(server.accept().is_err());
}

#[test]
fn metadata_that_would_misplace_the_tiles_is_refused() {
    for (name, contents, cause) in [
        ("tiles.json", r#"{"scheme": "tm"#, "tiles.json is damaged"),
        (
            "tilemapresource.xml",
            r#"<TileSets profile="geodetic">"#,
            "not in Web Mercator",
        ),
    ] {
        let message = open_with(&["0/0/0.png"], name, contents)
            .1
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn kinds_are_told_by_name() {
    assert!(
        ["a.pmtiles", "b.MBTiles"]
            .iter()
            .all(|name| Tiles::is_pyramid(name.as_ref()))
    );
    assert!(!Tiles::is_pyramid("pmtiles.png".as_ref()));
    assert!(
        [EARTH_ADDRESS, "HTTP://a", "hTTps://"]
            .into_iter()
            .all(Tiles::is_address)
    );
    assert!(
        !["http", "éééé", "a/http://b", "ftp://a"]
            .into_iter()
            .any(Tiles::is_address)
    );
    assert!(
        EARTH_ATTRIBUTION
            .bytes()
            .all(|c| (b' '..=b'~').contains(&c))
    );
}

#[test]
fn an_error_is_one_line_that_names_the_source() {
    let message = Tiles::open("no\nsuch.pmtiles".as_ref())
        .unwrap_err()
        .to_string();
    assert!(message.starts_with("no such.pmtiles: "), "{message}");
}

#[cfg(not(feature = "network"))]
#[test]
fn an_address_needs_its_feature() {
    let error = Tiles::at_address("http://127.0.0.1/{z}/{x}/{y}", &Default::default()).unwrap_err();
    assert!(error.to_string().contains("`network` feature"));
}

#[cfg(not(feature = "mbtiles"))]
#[test]
fn mbtiles_needs_its_feature() {
    let error = Tiles::open(&folder(&["a.mbtiles"]).path().join("a.mbtiles")).unwrap_err();
    assert!(error.to_string().contains("`mbtiles` feature"));
}
