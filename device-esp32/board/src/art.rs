//! What the build script baked.

use skyridge_handheld::{Device, Pack};
use skyridge_odroid_go::Art;

include!(concat!(env!("OUT_DIR"), "/font.rs"));
include!(concat!(env!("OUT_DIR"), "/tiles.rs"));

#[repr(C, align(4))]
struct Aligned([u8; 4 * Pack::words(Device::OdroidGo)]);

static PACK: Aligned = Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/home.pack")));

pub fn art() -> Art<'static> {
    Art {
        // `skyridge pack` replaces these bytes, so the compiler must assume nothing of them.
        pack: bytemuck::cast_slice(core::hint::black_box(&PACK.0)),
        font: &FONT,
        tiles: &TILES,
    }
}
