//! What stays in flash.

use skyridge_handheld::Directory;
use skyridge_odroid_go::Art;

include!(concat!(env!("OUT_DIR"), "/font.rs"));
include!(concat!(env!("OUT_DIR"), "/tiles.rs"));
include!(concat!(env!("OUT_DIR"), "/objects.rs"));

#[repr(C, align(4))]
struct Aligned<T: ?Sized>(T);

#[cfg(feature = "world")]
const PACKS: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/home.pack")));
#[cfg(not(feature = "world"))]
const PACKS: &Aligned<[u8]> = &Aligned([]);

#[unsafe(link_section = ".rodata.directory")]
static mut DIRECTORY: Directory = Directory::new(PACKS.0.as_ptr().cast(), PACKS.0.len() / 4);

pub fn art() -> Art<'static> {
    // SAFETY: the directory points at words in flash, where packing may have moved it unknown to the compiler.
    let packs = unsafe {
        let directory = (&raw const DIRECTORY).read_volatile();
        core::slice::from_raw_parts(directory.start, directory.words)
    };
    Art {
        packs,
        font: &FONT,
        tiles: &TILES,
        objects: &OBJECTS,
    }
}
