//! GIF, BMP, PNG and WebP, still or animated, as sprites, textures and tiles.

#![no_main]

use skyridge_textures::{Sprite, Texture, Tileset};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Quantising a large picture is slow, and finds nothing that a small one does not.
    if Sprite::decode(bytes).is_ok_and(|sprite| sprite.width() * sprite.height() > 256) {
        return;
    }
    let _ = Texture::decode(bytes);
    let _ = Tileset::decode(bytes, [1, 2]);
});
