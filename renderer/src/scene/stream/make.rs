//! Making each kind of block.

use std::sync::Arc;

use skyridge_terrain::source::SourceError;

use super::blocks::{Block, Key, Kind, SIDE};
use super::{Stream, colors, lakes, light, sea, site::Site};

impl Stream {
    /// Makes it if need be, however long that takes.
    pub(super) fn block(&self, key: Key) -> Result<Block, SourceError> {
        self.cache.get_or_make(key, || {
            let site = Site { stream: self, key };
            let block = match key.kind {
                Kind::Raw => {
                    let mut heights = site.area(0).read(&*self.heights)?;
                    heights
                        .iter_mut()
                        .for_each(|height| *height = height.clamp(-1e7, 1e7));
                    Block::of_one(bytemuck::cast_slice(&heights))
                }
                Kind::Surface if key.setting.has_lakes => lakes::add(&site, sea::surface(&site)?)?,
                Kind::Surface => sea::surface(&site)?,
                Kind::Light => light::bake(&site)?,
                Kind::Colors => colors::paint(&site)?,
            };
            let copies = 2 - u64::from(Arc::ptr_eq(&block.channels[0], &block.channels[1]));
            Ok((block, copies * size_of::<[[u32; SIDE]; SIDE]>() as u64))
        })
    }
}
