//! A block's stored colours: those of a source, or else colours by height.

use glam::Vec3;
use skyridge_terrain::source::SourceError;

use super::blocks::{Block, Channel, SIDE};
use super::site::Site;
use crate::scene::colors::{by_height, over_backdrop};

/// The altitudes, in metres from the shore, of the deepest blue and of the whitest snow.
const DEEPEST: f32 = 150.0;
const HIGHEST: f32 = 3800.0;
/// Lowland is green, and only a beach has the shore's own tint.
const BEACH: f32 = 0.03;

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
    let texel = |(cell, bed): (usize, f32)| {
        let at = |east: usize, south: usize| {
            surface[(cell / SIDE + south) * (SIDE + 2) + cell % SIDE + east]
        };
        let normal = Vec3::new(at(0, 1) - at(2, 1), at(1, 0) - at(1, 2), run).normalize();
        let height = match bed - shore {
            above @ ..0.0 => above / DEEPEST - 0.02,
            above => above / HIGHEST + (above / 8.0).min(1.0) * BEACH,
        };
        by_height(height, normal)
    };
    Ok(Block::of_one(
        &bed.into_iter().enumerate().map(texel).collect::<Vec<_>>(),
    ))
}
