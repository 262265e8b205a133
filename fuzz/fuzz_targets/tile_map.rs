//! `.map` files. One that is read can be written, and reads back the same.

#![no_main]

use skyridge_textures::TileMap;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(map) = TileMap::decode(bytes) {
        assert_eq!(TileMap::decode(&map.encode().unwrap()).unwrap(), map);
    }
});
