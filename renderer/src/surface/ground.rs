//! What materials are chosen by.

use super::grid::{BATCH, Batch};
use crate::simd::*;

/// The ground under a batch of texels.
pub(super) struct Ground<S: Simd> {
    /// From the page's origin: east, south and up.
    pub offsets: [Batch<S>; 3],
    pub normals: [Triple<S>; BATCH],
    /// How open each point is to the sky.
    pub exposure: Batch<S>,
    /// How far each lies under the land round it, if there may be glaciers.
    pub hollows: Option<Batch<S>>,
    /// The weights of the materials that a program has painted there, if it has painted any.
    pub painted: Option<[[Floats<S>; 5]; BATCH]>,
}

impl<S: Simd> Ground<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        let batch = [zero; BATCH];
        Self {
            offsets: [batch; 3],
            normals: [[zero; 3]; BATCH],
            exposure: batch,
            hollows: None,
            painted: None,
        }
    }
}

/// Lays painted weights over a point's own. `noise` frays their border.
#[inline(always)]
pub(super) fn overpaint<S: Simd>(
    weights: &mut [Floats<S>; 5],
    painted: [Floats<S>; 5],
    noise: Floats<S>,
) {
    let cover = painted[0] + painted[1] + painted[2] + painted[3] + painted[4];
    let shown = (noise * cover * (1.0 - cover))
        .mul_add(0.5, cover)
        .linear_step(0.25, 0.75);
    for (weight, painted) in weights.iter_mut().zip(painted) {
        *weight = weight.mix(painted / cover.max(1e-3), shown);
    }
}
