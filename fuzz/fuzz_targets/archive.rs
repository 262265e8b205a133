//! `.gz` and `.zip` files.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    skyridge_fuzz::check_import("N00E000.hgt.gz", bytes, &Default::default());
});
