//! A shadow map does not depend on where its model is, so it is kept while the pose stays.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::Mat3;

use super::shadow_map::{Caster, ShadowBuffer, ShadowMap};
use crate::scene::horizon::SunAxes;
use crate::simd::SimdLevel;

/// The last frame's maps, by a hash of all that they depend on but the vector level; and whether this frame has used them.
#[derive(Default)]
pub(super) struct ShadowMaps {
    known: HashMap<u64, (Arc<ShadowMap>, AtomicBool)>,
    level: SimdLevel,
}

/// What a thread draws in this frame. The others need not wait for it.
#[derive(Default)]
pub(super) struct NewMaps {
    drawn: HashMap<u64, Arc<ShadowMap>>,
    /// Those that are out of use, for their memory.
    spare: Vec<Arc<ShadowMap>>,
    buffer: Option<Box<ShadowBuffer>>,
}

impl ShadowMaps {
    pub fn begin_frame(&mut self, level: SimdLevel, threads: &mut [&mut NewMaps]) {
        let is_same = std::mem::replace(&mut self.level, level) == level;
        let mut stale = self
            .known
            .extract_if(|_, (_, is_used)| !(std::mem::take(is_used.get_mut()) && is_same));
        for thread in &mut *threads {
            // It will probably draw as many as in the last frame.
            thread.spare.clear();
            thread.spare.extend(
                stale
                    .by_ref()
                    .take(thread.drawn.len())
                    .map(|(_, (map, _))| map),
            );
        }
        stale.for_each(drop);
        let drawn = threads.iter_mut().flat_map(|thread| thread.drawn.drain());
        self.known.extend(
            drawn
                .filter(|_| is_same)
                .map(|(key, map)| (key, (map, false.into()))),
        );
    }

    pub fn get(&self, mut caster: Caster, sun: &SunAxes, own: &mut NewMaps) -> Arc<ShadowMap> {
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
        let key = hasher.finish();
        if let Some((map, is_used)) = self.known.get(&key) {
            is_used.store(true, Relaxed);
            return map.clone();
        }
        let draw = || {
            let mut map = own.spare.pop().unwrap_or_default();
            Arc::make_mut(&mut map).draw(
                &caster,
                sun,
                self.level,
                own.buffer.get_or_insert_default(),
            );
            map
        };
        own.drawn.entry(key).or_insert_with(draw).clone()
    }
}
