//! DTED.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    skyridge_fuzz::check_import("tile.dt0", bytes, &Default::default());
});
