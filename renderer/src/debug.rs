//! Summaries of the large types, whose derived `Debug` would print megabytes.

use std::fmt::{Debug, Formatter, Result};

use crate::{Materials, Renderer, Scene};

impl Debug for Renderer {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> Result {
        formatter
            .debug_struct("Renderer")
            .field("style", &self.style)
            .field("plain", &self.plain)
            .field("samples", &self.samples)
            .field("simd", &format_args!("{}", self.simd))
            .finish_non_exhaustive()
    }
}

impl Debug for Scene {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> Result {
        let map = self.heightmap();
        formatter
            .debug_struct("Scene")
            .field("cells", &[map.width(), map.height()])
            .field("materials", &self.materials())
            .field("sun", &self.sun())
            .field("water", &self.water())
            .finish_non_exhaustive()
    }
}

impl Debug for Materials {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> Result {
        formatter
            .debug_struct("Materials")
            .field("tree_line", &self.tree_line)
            .field("snow_line", &self.snow_line)
            .field("rock_slope", &self.rock_slope)
            .field("texture_size", &self.texture_size)
            .finish_non_exhaustive()
    }
}
