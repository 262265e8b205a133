//! World files. The files that they name are not opened.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = skyridge::world::Description::open(skyridge_fuzz::file("world.toml", bytes));
});
