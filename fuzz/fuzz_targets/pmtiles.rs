//! PMTiles, as they come and behind a header that fits them.

#![no_main]

use skyridge_tiles::Tiles;

/// Without compression, so that the fuzzer reaches the directories. Every section is the whole body.
fn with_header(body: &[u8]) -> Vec<u8> {
    let mut bytes = b"PMTiles\x03".to_vec();
    for length in [body.len(), 0, body.len(), body.len()] {
        bytes.extend([127, length as u64].map(u64::to_le_bytes).concat());
    }
    bytes.resize(127, 0);
    [&bytes, body].concat()
}

fn check(bytes: &[u8]) {
    let Ok(tiles) = Tiles::open(&skyridge_fuzz::file("tiles.pmtiles", bytes)) else {
        return;
    };
    for level in tiles.zooms() {
        let [x, y] = level.example;
        assert!(level.columns.contains(&x) && level.rows.contains(&y));
        assert!(!matches!(tiles.get(level.zoom, x, y), Ok(None)));
        let _ = tiles.get(level.zoom, *level.columns.end(), *level.rows.start());
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(bytes);
    check(&with_header(bytes));
});
