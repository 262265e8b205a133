//! OpenEXR.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    skyridge_fuzz::check_import("heights.exr", bytes, &Default::default());
});
