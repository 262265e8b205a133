//! JASC, GIMP and hex palettes.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = skyridge_textures::Palette::decode(bytes);
});
