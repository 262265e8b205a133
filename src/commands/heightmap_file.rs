//! Writing a heightmap in the format that a file's name asks for.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use skyridge::{
    glam::Vec2,
    terrain::{Georeference, Heightmap},
};

use crate::{messages::WrongCall, output::Output};

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Png,
    R16,
    Tiff,
}

/// A checked destination for a heightmap.
pub struct HeightmapFile {
    output: Output,
    format: Format,
}

impl HeightmapFile {
    pub fn new(path: &Path, inputs: Vec<PathBuf>) -> Result<Self> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        let format = match ending.to_str() {
            Some("png") => Format::Png,
            Some("r16" | "raw") => Format::R16,
            Some("tif" | "tiff") => Format::Tiff,
            _ => bail!(WrongCall(format!(
                "{}: a heightmap is written as .png, .r16 or .tif; end the name with one of those",
                path.display()
            ))),
        };
        Ok(Self {
            output: Output::new(path, inputs)?,
            format,
        })
    }

    pub fn write(&self, map: &Heightmap, place: Option<&Georeference>) -> Result<()> {
        self.output.write(|sink| {
            Ok(match self.format {
                Format::Png => map.write_png(sink),
                Format::R16 => map.write_r16(sink),
                Format::Tiff => map.write_tiff(sink, place),
            }?)
        })
    }

    /// The flags that give back what this format cannot hold; `None` if it holds everything.
    pub fn flags_to_restore(&self, map: &Heightmap) -> Option<String> {
        let (black, white) = map.picture_range().into_inner();
        let mut flags = match map.cell_size() {
            Vec2 { x, y } if x == y => format!("--height-range {black},{white} --cell-size {x}"),
            Vec2 { x, y } => format!("--height-range {black},{white} --cell-size {x}x{y}"),
        };
        if self.format == Format::R16 && map.columns() != map.rows() {
            flags += &format!(" --raw-size {}x{}", map.columns(), map.rows());
        }
        (self.format != Format::Tiff).then_some(flags)
    }
}
