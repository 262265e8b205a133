//! Asking for memory before work that would abort without it.

use std::hint::black_box;

use skyridge_terrain::{Algorithm, Generator, check_size};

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
    let cells = check_size(generator.size.into(), generator.size.into())?;
    let bytes_per_cell = match generator.algorithm {
        _ if generator.erosion > 0.0 => 36,
        Algorithm::DiamondSquare if generator.size.is_power_of_two() => 2,
        Algorithm::Fbm | Algorithm::Ridged => 6,
        _ => 36,
    };
    check(cells as u64 * bytes_per_cell)
}

/// For a scene's levels of detail, its light, and its copy of the colour map.
pub(crate) fn check_for_scene(world: &World) -> Result<(), Error> {
    let cells = world.heightmap.samples().len() as u64;
    let colors = world.colormap.as_ref();
    let texels = colors.map_or(0, |picture| {
        u64::from(picture.width()) * u64::from(picture.height())
    });
    check(7 * cells + 10 * cells.min(1 << 24) + 6 * texels + (16 << 20))
}
