//! What the making of one block can read.

use glam::UVec2;
use skyridge_terrain::source::{Area, SourceError};

use super::Stream;
use super::blocks::{Channel, Key, SHIFT, SIDE, copy, places};

pub(super) struct Site<'a> {
    pub stream: &'a Stream,
    pub key: Key,
}

impl Site<'_> {
    pub fn cell_size(&self) -> f64 {
        self.stream.cell_size_at(self.key.level)
    }

    /// The block's cells, and so many more on every side.
    pub fn area(&self, margin: usize) -> Area {
        let (plane, corner) = (
            self.stream.plane(self.key.setting.origin),
            (self.key.place << SHIFT) - margin as i64,
        );
        Area::new(
            plane,
            self.cell_size(),
            corner,
            UVec2::splat((SIDE + 2 * margin) as u32),
        )
    }

    fn words(&self, channel: Channel, level: i32, area: &Area) -> Result<Vec<u32>, SourceError> {
        let ((kind, index), size) = (channel.place(), area.size());
        let mut words = vec![0; size.element_product() as usize];
        for place in places(area.corner(), size) {
            let block = self
                .stream
                .block(Key::new(kind, self.key.setting, level, place))?;
            copy(
                &block.channels[index],
                place,
                (area.corner(), size),
                &mut words,
                size.x as usize,
            );
        }
        Ok(words)
    }

    /// Altitudes on this level.
    pub fn read(&self, channel: Channel, area: &Area) -> Result<Vec<f32>, SourceError> {
        Ok(self
            .words(channel, self.key.level, area)?
            .into_iter()
            .map(f32::from_bits)
            .collect())
    }

    /// A number from each word of the next coarser level, interpolated for an area of this one.
    pub fn inherit(
        &self,
        channel: Channel,
        area: &Area,
        number: impl Fn(u32) -> f32,
    ) -> Result<Vec<f32>, SourceError> {
        let words = self.words(channel, self.key.level + 1, &area.coarser())?;
        Ok(area.upsample(&words.into_iter().map(number).collect::<Vec<_>>()))
    }
}
