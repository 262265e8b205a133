//! The range of altitudes that a generated map has.

use super::field::Field;
use crate::Heightmap;

/// White, as in a picture.
pub(super) const TOP: f32 = 255.0;
/// From one sample to the next.
pub(super) const STEP: f32 = 1.0 / 257.0;

pub(super) fn to_picture_range(mut land: Field) -> Heightmap {
    land.stretch(TOP);
    land.to_map(0.0, STEP)
}
