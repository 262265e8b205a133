//! Packs of version 1, which have no name and no sprites of their own, and whose fast mode has 80 rows.

use bytemuck::cast_slice;

use super::Packed;
use super::packed::{label, sealed};
use crate::pack::VERSION as CURRENT;
use crate::{Device, Pack, PackError};

pub const VERSION: u32 = 1;

/// The columns and rows of each panorama.
fn skies(device: Device) -> &'static [[usize; 2]] {
    match device {
        Device::Gba => &[[512, 128], [512, 64]],
        Device::OdroidGo => &[[683, 176]],
    }
}

pub fn words(device: Device) -> usize {
    Pack::LAND_WORDS
        + skies(device)
            .iter()
            .map(|[columns, rows]| columns * rows / 2)
            .sum::<usize>()
}

/// Panoramas of these sizes, from the first of a pack's, which is the same in both versions.
fn resampled(device: Device, sky: &[u32], sizes: impl Iterator<Item = [usize; 2]>) -> Vec<u32> {
    let ([_, rows], sky): (_, &[u16]) = (skies(device)[0], cast_slice(sky));
    let pixels = sizes.flat_map(|[columns, new_rows]| {
        (0..columns * new_rows).map(move |pixel| {
            sky[pixel / new_rows * rows + (2 * (pixel % new_rows) + 1) * rows / (2 * new_rows)]
        })
    });
    bytemuck::pod_collect_to_vec(&pixels.collect::<Vec<_>>())
}

pub fn upgrade(device: Device, old: &[u32]) -> Result<Packed, PackError> {
    Pack::check_as(VERSION, words(device), device, old)?;
    let (land, sky) = old.split_at(Pack::LAND_WORDS);
    let label = [label(land, "", &[])];
    let label: &[u32] = cast_slice(&label);
    let no_sprites = vec![0; Pack::SCENERY_WORDS - label.len()];
    let skies = resampled(device, sky, device.modes().iter().map(|mode| mode.sky));
    Ok(Packed::from_words(
        device,
        sealed(CURRENT, [land, &no_sprites, label, &skies].concat()),
    ))
}

pub fn downgrade(world: &Packed) -> Vec<u32> {
    let (land, rest) = world.words.split_at(Pack::LAND_WORDS);
    let skies = resampled(
        world.device(),
        &rest[Pack::SCENERY_WORDS..],
        skies(world.device()).iter().copied(),
    );
    sealed(VERSION, [land, &skies].concat())
}
