//! Font layouts over a sound sheet, and sheets under a sound layout.

#![no_main]

use skyridge_textures::Font;

const SHEET: &[u8] = include_bytes!("../../assets/hud/font-8x8.bmp");
const LAYOUT: &[u8] = include_bytes!("../../assets/hud/font-8x8.txt");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Font::decode(SHEET, bytes);
    let _ = Font::decode(bytes, LAYOUT);
});
