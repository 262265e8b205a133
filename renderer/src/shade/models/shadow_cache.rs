//! A shadow map does not depend on where its model is, so it is kept while the pose stays.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use glam::Mat3;

use super::shadow_map::{Caster, ShadowBuffer, ShadowMap};
use crate::scene::horizon::SunAxes;
use crate::simd::SimdLevel;

/// Those of this frame, of the last and of the one before, by a hash of all that they depend on but the vector level.
#[derive(Default)]
pub(super) struct ShadowMaps(Mutex<[HashMap<u64, Arc<ShadowMap>>; 3]>, SimdLevel);

impl ShadowMaps {
    pub fn begin_frame(&mut self, level: SimdLevel) {
        let maps = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        maps.rotate_right(1);
        maps[0].clear();
        if std::mem::replace(&mut self.1, level) != level {
            maps[1].clear();
        }
    }

    /// Frees the oldest, which can be done beside other work.
    pub fn drop_stale(&self) {
        let stale = std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)[2]);
        drop(stale);
    }

    pub fn get(
        &self,
        mut caster: Caster,
        sun: &SunAxes,
        buffer: &mut Option<Box<ShadowBuffer>>,
    ) -> Arc<ShadowMap> {
        // A turn of less than half a texel changes nothing.
        let steps = caster.resolution as f32;
        caster.rotation = Mat3::from_cols_array(
            &caster
                .rotation
                .to_cols_array()
                .map(|entry| (entry * steps + 0.5).floor() / steps),
        );
        let mut hasher = DefaultHasher::new();
        (
            caster.art.number,
            caster.resolution,
            sun.toward.to_array().map(f32::to_bits),
            caster.rotation.to_cols_array().map(f32::to_bits),
        )
            .hash(&mut hasher);
        caster
            .pose
            .iter()
            .for_each(|part| part.to_cols_array().map(f32::to_bits).hash(&mut hasher));
        let (key, maps) = (hasher.finish(), || {
            self.0.lock().unwrap_or_else(PoisonError::into_inner)
        });
        let known = maps()[..2].iter().find_map(|maps| maps.get(&key).cloned());
        let map = known.unwrap_or_else(|| {
            ShadowMap::new(&caster, sun, self.1, buffer.get_or_insert_default()).into()
        });
        maps()[0].insert(key, map.clone());
        map
    }
}
