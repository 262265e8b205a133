//! The grid of heights and its place in the world.

use glam::Vec2;

/// What lies beyond a map's edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edges {
    /// The map repeats for ever.
    Wrap,
    /// Nothing: the land ends.
    Clip,
}

/// The samples do not make a grid of an allowed size.
#[derive(Debug, thiserror::Error)]
#[error("{samples} samples do not make a {width}x{height} heightmap")]
pub struct SizeError {
    width: u32,
    height: u32,
    samples: usize,
}

/// A grid of 16-bit samples, in rows from the north. A sample's altitude is
/// `offset + scale * sample`, and it sits at the centre of its cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Heightmap {
    width: u32,
    height: u32,
    samples: Vec<u16>,
    offset: f32,
    scale: f32,
    cell_size: Vec2,
    edges: Edges,
}

impl Heightmap {
    /// A clipped map with cells one unit wide, on which 65535 stands for 255 units.
    pub fn new(width: u32, height: u32, samples: Vec<u16>) -> Result<Self, SizeError> {
        if samples.is_empty() || samples.len() as u64 != u64::from(width) * u64::from(height) {
            return Err(SizeError {
                width,
                height,
                samples: samples.len(),
            });
        }
        Ok(Self {
            width,
            height,
            samples,
            offset: 0.0,
            scale: 1.0 / 257.0,
            cell_size: Vec2::ONE,
            edges: Edges::Clip,
        })
    }

    /// The same samples, standing for `offset + scale * sample`. The scale is positive.
    #[must_use]
    pub fn with_offset_and_scale(self, offset: f32, scale: f32) -> Self {
        Self {
            offset,
            scale,
            ..self
        }
    }

    /// The same samples, on cells of this size to the east and to the south.
    #[must_use]
    pub fn with_cell_size(self, cell_size: Vec2) -> Self {
        Self { cell_size, ..self }
    }

    /// The same samples, with other edges.
    #[must_use]
    pub fn with_edges(self, edges: Edges) -> Self {
        Self { edges, ..self }
    }

    /// Cells from west to east.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Cells from north to south.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The stored samples, in rows from the north.
    pub fn samples(&self) -> &[u16] {
        &self.samples
    }

    /// The altitude of sample 0.
    pub fn offset(&self) -> f32 {
        self.offset
    }

    /// World units per step of a sample.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// A cell's size to the east and to the south, in world units.
    pub fn cell_size(&self) -> Vec2 {
        self.cell_size
    }

    /// What lies beyond the map.
    pub fn edges(&self) -> Edges {
        self.edges
    }
}
