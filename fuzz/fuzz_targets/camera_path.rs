//! Paths for `record`. One that is read gives a camera with finite numbers.

#![no_main]

use std::sync::LazyLock;

use skyridge::world::{CameraPath, Stage};

const HEADER: &[u8] = b"time,x,y,altitude,heading,pitch,roll\n0,1,2,3,4,5,6\n";
static STAGE: LazyLock<Stage> = LazyLock::new(skyridge_fuzz::small_stage);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for text in [bytes, &[HEADER, bytes].concat()] {
        if let Ok(path) = CameraPath::open(skyridge_fuzz::file("path.csv", text))
            && let Ok(flight) = path.over(&STAGE)
        {
            assert!(path.duration() >= 0.0);
            let camera = flight.camera(path.duration() / 3.0);
            assert!(camera.position.is_finite() && camera.heading.is_finite());
        }
    }
});
