//! What a TIFF needs beside its altitudes to give back the very `Heightmap` that was saved.

use glam::{UVec2, Vec2};

use crate::{Edges, Heightmap};

/// The name of the item in GDAL's metadata.
pub const ITEM: &str = "SKYRIDGE_HEIGHTMAP";
const VERSION: &str = "1";

pub(crate) struct Saved {
    size: UVec2,
    pub offset: f32,
    scale: f32,
    sample_range: [u16; 2],
    edges: Edges,
}

impl Saved {
    pub fn of(map: &Heightmap) -> Self {
        Self {
            size: UVec2::new(map.columns(), map.rows()),
            offset: map.offset(),
            scale: map.scale(),
            sample_range: map.sample_range().into_inner().into(),
            edges: map.edges(),
        }
    }

    /// The version, columns, rows, offset, scale, lowest and highest sample, and edges.
    pub fn to_xml(&self) -> String {
        let (
            Self {
                size,
                offset,
                scale,
                ..
            },
            [low, high],
        ) = (self, self.sample_range);
        let edges = if self.edges == Edges::Wrap {
            "wrap"
        } else {
            "clip"
        };
        format!(
            "<GDALMetadata><Item name=\"{ITEM}\">{VERSION} {} {} {offset:e} {scale:e} {low} {high} {edges}</Item></GDALMetadata>",
            size.x, size.y
        )
    }

    pub fn parse(text: &str) -> Option<Self> {
        let [VERSION, columns, rows, offset, scale, low, high, edges] =
            text.split(' ').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let saved = Self {
            size: UVec2::new(columns.parse().ok()?, rows.parse().ok()?),
            offset: offset.parse().ok()?,
            scale: scale.parse().ok()?,
            sample_range: [low.parse().ok()?, high.parse().ok()?],
            edges: if edges == "wrap" {
                Edges::Wrap
            } else {
                Edges::Clip
            },
        };
        (saved.scale > 0.0 && (saved.offset + saved.scale * 65_535.0).is_finite()).then_some(saved)
    }

    /// The sample whose altitude is `origin` more than a value, if there is one.
    pub fn sample_of(&self, value: f32, origin: f64) -> Option<u16> {
        let offset = (f64::from(self.offset) - origin) as f32;
        let sample = ((f64::from(value) - f64::from(offset)) / f64::from(self.scale) + 0.5) as u16;
        let altitude = offset + self.scale * f32::from(sample);
        // A double was rounded when the origin was added.
        (((origin + f64::from(altitude)) - origin) as f32 == value).then_some(sample)
    }

    /// `None` if another program has changed the cells since.
    pub fn restore(
        &self,
        values: &[f32],
        origin: f64,
        size: UVec2,
        cell_size: Vec2,
    ) -> Option<Heightmap> {
        if size != self.size || !(cell_size.is_finite() && cell_size.min_element() > 0.0) {
            return None;
        }
        let samples: Option<_> = values
            .iter()
            .map(|&value| self.sample_of(value, origin))
            .collect();
        let map = Heightmap::new(size.x, size.y, samples?)
            .ok()?
            .with_sample_range_over(self.sample_range);
        Some(
            map.with_offset_and_scale(self.offset, self.scale)
                .with_cell_size(cell_size)
                .with_edges(self.edges),
        )
    }
}
