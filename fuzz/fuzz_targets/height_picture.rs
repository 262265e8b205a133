//! Pictures as heights, plain or packed into colours.

#![no_main]

use skyridge_terrain::{Encoding, ImportOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = ImportOptions::default();
    for encoding in [None, Some(Encoding::TerrainRgb)] {
        options.encoding = encoding;
        skyridge_fuzz::check_import("heights.png", bytes, &options);
    }
});
