//! The air before a mesh's pixels. It changes slowly, so one ray stands for a block, or for all of a small mesh.

use super::{Painter, to_world};
use crate::shade::models::blocks::{ACROSS, BATCH, List};
use crate::shade::models::fragments::Fragments;
use crate::shade::models::lighting::Haze;
use crate::shade::models::painted::Place;
use crate::shade::viewport::transformed;
use crate::simd::*;

/// A block whose depths differ by more than this share takes a ray for each pixel.
const UNEVEN: f32 = 0.03;

/// A number for each block of a batch.
type ByBlock = List<{ BATCH.div_ceil(WIDE) }>;

impl Painter<'_> {
    /// For a mesh whose lighting has no haze. Tells whether it hides all that lies behind it.
    #[inline(never)]
    pub(super) fn find_haze<S: Simd>(
        &self,
        half: S,
        places: &[Place],
        fragments: &mut Fragments,
    ) -> bool {
        outlined!(half, {
            let ((to_world, eye), fragments) = (to_world(self.viewport, self.draw), fragments);
            let ([mut columns, mut rows, mut keys], mut uneven) = ([ByBlock::default(); 3], 0);
            for (block, &[column, pair]) in (0..BATCH).zip(places) {
                let own = fragments.keys.get(half, block);
                let nearest = own.reduce_max();
                let is_far = own.simd_gt(0.0) & own.simd_lt(nearest * (1.0 - UNEVEN));
                uneven |= u64::from(is_far.any_true()) << block;
                *keys.lane_mut(block) = nearest;
                (*columns.lane_mut(block), *rows.lane_mut(block)) = (column.into(), pair.into());
            }
            let mut is_opaque = true;
            for (vector, places) in places.chunks(LANES).enumerate() {
                let middles = [
                    columns
                        .get(half, vector)
                        .mul_add(ACROSS as f32, (ACROSS - 1) as f32 / 2.0),
                    rows.get(half, vector).mul_add(2.0, 0.5),
                ];
                let points = self
                    .viewport
                    .places(middles, self.viewport.depths(keys.get(half, vector)));
                let lanes = Haze::at(self.shading, transformed(to_world, eye, points)).lanes();
                for lane in 0..places.len() {
                    let haze = lanes.lane(lane);
                    is_opaque &= haze.cover >= 1.0;
                    fragments
                        .haze
                        .set(vector * LANES + lane, Haze::splat(half, haze));
                }
            }
            for block in set_bits(uneven) {
                let haze = Haze::at(
                    self.shading,
                    transformed(to_world, eye, fragments.places.get(half, block)),
                );
                is_opaque &= !(fragments.shows(half, block) & haze.cover.simd_lt(1.0)).any_true();
                fragments.haze.set(block, haze);
            }
            is_opaque
        })
    }
}
