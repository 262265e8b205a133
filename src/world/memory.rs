//! Asking for memory before work that would abort without it.

use std::hint::black_box;

use skyridge_terrain::Generator;

use super::{Error, World};

fn check(bytes: u64) -> Result<(), Error> {
    let mut room = Vec::<u8>::new();
    let reserved = room.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX));
    black_box(room);
    reserved.map_err(|_| Error::Memory {
        megabytes: bytes >> 20,
    })
}

pub(super) fn check_for_generator(generator: &Generator) -> Result<(), Error> {
    check(generator.bytes_needed()?)
}

/// For a scene's levels of detail, its light, and its copy of the colour map.
pub(crate) fn check_for_scene(world: &World) -> Result<(), Error> {
    let cells = world.heightmap.samples().len() as u64;
    let colors = world.color_map.as_ref();
    let texels = colors.map_or(0, |picture| {
        u64::from(picture.width()) * u64::from(picture.height())
    });
    check(7 * cells + 10 * cells.min(1 << 24) + 6 * texels + (16 << 20))
}
