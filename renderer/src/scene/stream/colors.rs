//! A block's stored colours: those of a source, or else colours by height.

use std::sync::LazyLock;

use glam::Vec3;
use skyridge_terrain::{hypsometric_tint, source::SourceError};

use super::blocks::{Block, Channel, SIDE};
use super::site::Site;
use crate::scene::colors::{over_backdrop, relief_shade};
use crate::scene::texels::packed;

/// The altitudes, in metres from the shore, of the deepest blue and of the whitest snow.
const DEEPEST: f32 = 150.0;
const HIGHEST: f32 = 3800.0;
/// Lowland is green, and only a beach has the shore's own tint.
const BEACH: f32 = 0.03;

/// The tints of heights from -1 to 1.
const TINT_STEPS: usize = 8192;
static TINTS: LazyLock<Vec<[u8; 3]>> = LazyLock::new(|| {
    (0..=TINT_STEPS)
        .map(|step| {
            hypsometric_tint(step as f32 / (TINT_STEPS / 2) as f32 - 1.0)
                .to_array()
                .map(|channel| (channel + 0.5) as u8)
        })
        .collect()
});

pub(super) fn paint(site: &Site) -> Result<Block, SourceError> {
    if let Some(source) = &site.stream.colors {
        let colors = site.area(0).read_colors(&**source)?;
        let texels: Vec<_> = colors
            .into_iter()
            .map(|color| over_backdrop(color) & 0x00FF_FFFF | u32::from(color[3]) << 24)
            .collect();
        return Ok(Block::of_one(&texels));
    }
    let (surface, bed) = (
        site.read(Channel::Surface, &site.area(1))?,
        site.read(Channel::Bed, &site.area(0))?,
    );
    let (run, shore) = (
        2.0 * site.cell_size() as f32,
        f32::from_bits(site.key.setting.shore),
    );
    let (tints, mut texels) = (&*TINTS, vec![0; SIDE * SIDE]);
    for (y, (texels, beds)) in texels
        .as_chunks_mut::<SIDE>()
        .0
        .iter_mut()
        .zip(bed.as_chunks::<SIDE>().0)
        .enumerate()
    {
        // Whole rows, which the compiler turns into vectors.
        let row = |east: usize, south: usize| &surface[(y + south) * (SIDE + 2) + east..][..SIDE];
        let [west, east, north, south] = [row(0, 1), row(2, 1), row(1, 0), row(1, 2)];
        let (mut shades, mut places) = ([0; SIDE], [0; SIDE]);
        for x in 0..SIDE {
            let (normal, above) = (
                Vec3::new(west[x] - east[x], north[x] - south[x], run),
                beds[x] - shore,
            );
            let height = if above < 0.0 {
                above * DEEPEST.recip() - 0.02
            } else {
                above * HIGHEST.recip() + (above / 8.0).min(1.0) * BEACH
            };
            shades[x] = whole(relief_shade(normal * normal.length_recip()) * 128.0);
            places[x] = whole(
                ((height + 1.0) * (TINT_STEPS / 2) as f32)
                    .max(0.0)
                    .min(TINT_STEPS as f32),
            );
        }
        for ((texel, shade), place) in texels.iter_mut().zip(shades).zip(places) {
            *texel = packed(
                tints[place as usize]
                    .map(|channel| ((u32::from(channel) * shade) >> 7).min(255) as u8),
            );
        }
    }
    Ok(Block::of_one(&texels))
}

/// The nearest to a small number that is not negative. Unlike a cast it does not saturate, and so has a vector form.
#[inline]
fn whole(value: f32) -> u32 {
    (value + 8_388_608.0).to_bits() & 0xFFFF
}
