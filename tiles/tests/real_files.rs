//! Pyramids that other programs wrote.

use std::path::PathBuf;

use skyridge_tiles::Tiles;

fn open(name: &str) -> Tiles {
    let data = std::env::var_os("SKYRIDGE_TEST_DATA").expect("SKYRIDGE_TEST_DATA is not set");
    let path = PathBuf::from(data).join("earth").join(name);
    assert!(Tiles::is_pyramid(&path));
    Tiles::open(&path).unwrap()
}

#[test]
#[ignore = "needs SKYRIDGE_TEST_DATA"]
fn tirol_covers_less_than_it_claims() {
    let tiles = open("tirol");
    assert_eq!(
        (tiles.encoding(), tiles.attribution()),
        (None, Some("AW3D30 (JAXA)"))
    );
    let cover: Vec<_> = tiles
        .zooms()
        .iter()
        .map(|z| (z.zoom, z.count, z.columns.clone(), z.rows.clone()))
        .collect();
    assert_eq!(
        cover[11..],
        [
            (11, 70, 1086..=1092, 711..=720),
            (12, 16, 2176..=2179, 1434..=1437)
        ]
    );
    for level in tiles.zooms() {
        let [x, y] = level.example;
        assert!(
            tiles
                .get(level.zoom, x, y)
                .unwrap()
                .unwrap()
                .starts_with(b"\x89PNG")
        );
    }
}

#[test]
#[ignore = "needs SKYRIDGE_TEST_DATA"]
fn bad_schandau_has_two_webp_tiles() {
    let tiles = open("pmtiles/near-badschandau-z10-11.pmtiles");
    let found: Vec<_> = tiles
        .zooms()
        .iter()
        .map(|z| (z.zoom, z.count, z.example))
        .collect();
    assert_eq!(found, [(10, 1, [552, 343]), (11, 1, [1104, 686])]);
    for (zoom, _, [x, y]) in found {
        let bytes = tiles.get(zoom, x, y).unwrap().unwrap();
        assert_eq!(
            bytes[4..12],
            [(bytes.len() as u32 - 8).to_le_bytes(), *b"WEBP"].concat()
        );
        assert_eq!(tiles.get(zoom, x + 1, y).unwrap(), None);
    }
}
