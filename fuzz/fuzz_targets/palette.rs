//! Palettes of every kind. One that is read has at most 256 colours.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A colour table is known by its length, which a fuzzer would seldom hit.
    let table: Vec<u8> = bytes.iter().copied().cycle().take(772).collect();
    for bytes in [bytes, &table] {
        if let Ok(palette) = skyridge_textures::Palette::decode(bytes) {
            assert!(palette.colors().len() <= 256);
        }
    }
});
