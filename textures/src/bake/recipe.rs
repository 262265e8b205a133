//! A file to bake, and its settings.

use std::path::PathBuf;

use crate::read::Gaps;
use crate::{bgr555, rgb565, rgb565_swapped};

/// What a file is to become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A [`Texture`](crate::Texture), from a picture.
    Texture,
    /// A [`Sprite`](crate::Sprite), from a picture, a sheet or an animation.
    Sprite,
    /// A [`Font`](crate::Font), from a sheet and its layout.
    Font,
    /// A [`Palette`](crate::Palette), from a palette file or a picture.
    Palette,
    /// A [`Tileset`](crate::Tileset), from a sheet.
    Tiles,
    /// A [`TileMap`](crate::TileMap), from a Tiled map or a `.map` file.
    Map,
}

/// How a palette's colours are stored. Channels are cut by shifting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColorFormat {
    /// [`rgb565_swapped`], for the Odroid Go's screen.
    #[default]
    Rgb565Swapped,
    /// [`rgb565`].
    Rgb565,
    /// [`bgr555`], for the Game Boy Advance.
    Bgr555,
    /// Three bytes.
    Rgb888,
}

impl ColorFormat {
    /// The format's name, and its colours as words unless they stay bytes.
    pub(super) fn words(self, colors: &[[u8; 3]]) -> (&'static str, Option<Vec<u16>>) {
        let words =
            |convert: fn([u8; 3]) -> u16| Some(colors.iter().copied().map(convert).collect());
        match self {
            Self::Rgb565Swapped => ("RGB565_SWAPPED", words(rgb565_swapped)),
            Self::Rgb565 => ("RGB565", words(rgb565)),
            Self::Bgr555 => ("BGR555", words(bgr555)),
            Self::Rgb888 => ("RGB888", None),
        }
    }
}

/// A file to bake, and how. A setting that does not concern its kind is ignored.
#[derive(Clone, Debug)]
#[must_use]
pub struct Recipe {
    pub(super) kind: Kind,
    pub(super) input: PathBuf,
    pub(super) name: Option<String>,
    pub(super) crate_path: String,
    pub(super) color: ColorFormat,
    pub(super) cell: Option<[u32; 2]>,
    pub(super) gaps: Gaps,
    pub(super) frame_ms: Option<u32>,
    pub(super) key: Option<[u8; 3]>,
    pub(super) ink: Option<[u8; 3]>,
    pub(super) layout: Option<PathBuf>,
    pub(super) palette: Option<PathBuf>,
    pub(super) tiles: Option<PathBuf>,
}

/// What a [`Recipe`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Baked {
    /// The output file's content.
    pub bytes: Vec<u8>,
    /// A line for each thing that had to change or be left out.
    pub notes: Vec<String>,
    /// Those of the notes that say the result is not what the artist saw.
    pub warnings: Vec<String>,
    /// The files that it was made from.
    pub inputs: Vec<PathBuf>,
}

impl Recipe {
    /// A recipe with the default settings.
    pub fn new(kind: Kind, input: impl Into<PathBuf>) -> Self {
        Self {
            kind,
            input: input.into(),
            name: None,
            crate_path: "skyridge_textures".into(),
            color: ColorFormat::default(),
            cell: None,
            gaps: Gaps::default(),
            frame_ms: None,
            key: None,
            ink: None,
            layout: None,
            palette: None,
            tiles: None,
        }
    }

    /// The name in generated code, instead of the kind's. Rust gets it in upper case.
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Where generated Rust finds this crate, if not at `skyridge_textures`: `skyridge::textures`, say.
    pub fn with_crate_path(mut self, path: impl Into<String>) -> Self {
        self.crate_path = path.into();
        self
    }

    /// How a palette, and in C the palette of tiles, is stored.
    pub fn with_color_format(self, color: ColorFormat) -> Self {
        Self { color, ..self }
    }

    /// The width and height of a sheet's glyphs, frames or tiles. Without it glyphs follow from the layout, a sprite is
    /// one frame, and tiles are 16x16.
    pub fn with_cell_size(mut self, size: [u32; 2]) -> Self {
        self.cell = Some(size);
        self
    }

    /// The pixels between a sheet's edge and its glyphs, frames or tiles.
    pub fn with_margin(mut self, pixels: u32) -> Self {
        self.gaps.margin = pixels;
        self
    }

    /// The pixels between a sheet's glyphs, frames or tiles.
    pub fn with_spacing(mut self, pixels: u32) -> Self {
        self.gaps.spacing = pixels;
        self
    }

    /// How long each frame of a sprite shows, instead of an animation's own times or 100 ms.
    pub fn with_frame_ms(mut self, milliseconds: u32) -> Self {
        self.frame_ms = Some(milliseconds);
        self
    }

    /// The colour that stands for transparency in a texture, a sprite or tiles.
    pub fn with_color_key(mut self, color: [u8; 3]) -> Self {
        self.key = Some(color);
        self
    }

    /// The colour of a font's glyphs.
    pub fn with_ink(mut self, color: [u8; 3]) -> Self {
        self.ink = Some(color);
        self
    }

    /// The file that lists a font's characters. Without it, the sheet's name with `.txt`.
    pub fn with_layout(mut self, file: impl Into<PathBuf>) -> Self {
        self.layout = Some(file.into());
        self
    }

    /// A palette file whose nearest colours a texture or tiles take.
    pub fn with_palette(mut self, file: impl Into<PathBuf>) -> Self {
        self.palette = Some(file.into());
        self
    }

    /// The sheet of a map's tiles, which a `.map` file does not name.
    pub fn with_tiles(mut self, file: impl Into<PathBuf>) -> Self {
        self.tiles = Some(file.into());
        self
    }
}
