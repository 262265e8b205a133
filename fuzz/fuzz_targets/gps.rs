//! Tracks and named places, in every format. A track that is read has a length.

#![no_main]

use skyridge::world::{Places, Track};

const STARTS: [&[u8]; 5] = [
    b"",
    b"<gpx><trk><trkseg>",
    b"<kml><Placemark>",
    b"name,lat,lon\n",
    b"\x0c\x10\0\0\0\0\0\0.FIT",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for start in STARTS {
        let file = skyridge_fuzz::file("gps", &[start, bytes].concat());
        if let Ok(track) = Track::open(&file) {
            assert!(track.length() > 0.0 && track.length().is_finite());
        }
        _ = Places::open(&file);
    }
});
