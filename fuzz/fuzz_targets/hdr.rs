//! Esri's and ENVI's headers.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    skyridge_fuzz::file("grid.hdr", bytes);
    let samples: Vec<u8> = (0..=255).cycle().take(8192).collect();
    skyridge_fuzz::check_import("grid.bil", &samples, &Default::default());
});
