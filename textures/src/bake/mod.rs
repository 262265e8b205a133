//! Artists' files to Rust, C, bare bytes or a picture: what `skyridge convert` does.
//!
//! In a `build.rs`:
//!
//! ```no_run
//! use skyridge_textures::bake::{Kind, Recipe};
//!
//! Recipe::new(Kind::Font, "art/font.bmp").with_layout("art/font.txt").with_name("title").build("title.rs")?;
//! # Ok::<(), skyridge_textures::Error>(())
//! ```
//!
//! `include!(concat!(env!("OUT_DIR"), "/title.rs"));` then defines `pub static TITLE: Font`.

mod asset;
mod binary;
mod c;
mod code;
mod preview;
mod rust;

use std::path::{Path, PathBuf};

use crate::error::refuse;
use crate::{Error, bgr555, rgb565, rgb565_swapped};

/// What a file is to become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A [`Texture`](crate::Texture), from a picture.
    Texture,
    /// A [`Sprite`](crate::Sprite), from a picture, a sheet or an animated GIF.
    Sprite,
    /// A [`Font`](crate::Font), from a sheet and its layout.
    Font,
    /// A [`Palette`](crate::Palette), from a JASC, GIMP or hex file, or a picture.
    Palette,
    /// A [`Tileset`](crate::Tileset), from a sheet.
    Tiles,
    /// A [`TileMap`](crate::TileMap), from a Tiled map or a `.map` file.
    Map,
}

type Writer = fn(&asset::Asset, &Recipe) -> Result<Vec<u8>, Error>;

impl Kind {
    /// Refuses an output whose extension is not one that this kind is baked to.
    #[doc(hidden)]
    pub fn check_output(self, output: impl AsRef<Path>) -> Result<(), Error> {
        self.writer(output.as_ref()).map(drop)
    }

    /// An output's writer, and whether it needs a map's tiles.
    fn writer(self, output: &Path) -> Result<(Writer, bool), Error> {
        let extension = output.extension().unwrap_or_default().to_string_lossy();
        Ok(match (extension.to_lowercase().as_str(), self) {
            ("rs", _) => (rust::write, true),
            ("h", _) => (c::write, true),
            ("png", _) => (preview::png, true),
            ("bmp", Self::Font) => (preview::bmp, true),
            ("bin", _) | ("map", Self::Map) => (binary::write, false),
            _ => refuse!(
                "{}: the output is .rs, .h, .bin or .png, or .bmp for a font, or .map for a map",
                output.display()
            ),
        })
    }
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
    fn words(self, colors: &[[u8; 3]]) -> (&'static str, Option<Vec<u16>>) {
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
    kind: Kind,
    input: PathBuf,
    name: Option<String>,
    crate_path: String,
    color: ColorFormat,
    cell: Option<[u32; 2]>,
    frame_ms: Option<u32>,
    key: Option<[u8; 3]>,
    ink: Option<[u8; 3]>,
    layout: Option<PathBuf>,
    palette: Option<PathBuf>,
    tiles: Option<PathBuf>,
}

/// What a [`Recipe`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Baked {
    /// The output file's content.
    pub bytes: Vec<u8>,
    /// A line for each thing that had to change or be left out.
    pub notes: Vec<String>,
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
            frame_ms: None,
            key: None,
            ink: None,
            layout: None,
            palette: None,
            tiles: None,
        }
    }

    /// The name in generated code, instead of the kind's. Rust gets it in upper case.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self {
            name: Some(name.into()),
            ..self
        }
    }

    /// Where generated Rust finds this crate, if not at `skyridge_textures`: `skyridge::textures`, say.
    pub fn with_crate_path(self, path: impl Into<String>) -> Self {
        Self {
            crate_path: path.into(),
            ..self
        }
    }

    /// How a palette, and in C the palette of tiles, is stored.
    pub fn with_color_format(self, color: ColorFormat) -> Self {
        Self { color, ..self }
    }

    /// The width and height of a sheet's glyphs, frames or tiles. Without it glyphs follow from the layout, a sprite is
    /// one frame, and tiles are 16x16.
    pub fn with_cell_size(self, size: [u32; 2]) -> Self {
        Self {
            cell: Some(size),
            ..self
        }
    }

    /// How long each frame of a sprite shows, instead of a GIF's own times or 100 ms.
    pub fn with_frame_ms(self, milliseconds: u32) -> Self {
        Self {
            frame_ms: Some(milliseconds),
            ..self
        }
    }

    /// The colour that stands for transparency in a texture, a sprite or tiles.
    pub fn with_color_key(self, color: [u8; 3]) -> Self {
        Self {
            key: Some(color),
            ..self
        }
    }

    /// The colour of a font's glyphs.
    pub fn with_ink(self, color: [u8; 3]) -> Self {
        Self {
            ink: Some(color),
            ..self
        }
    }

    /// The file that lists a font's characters. Without it, the sheet's name with `.txt`.
    pub fn with_layout(self, file: impl Into<PathBuf>) -> Self {
        Self {
            layout: Some(file.into()),
            ..self
        }
    }

    /// A palette file whose nearest colours a texture or tiles take.
    pub fn with_palette(self, file: impl Into<PathBuf>) -> Self {
        Self {
            palette: Some(file.into()),
            ..self
        }
    }

    /// The sheet of a map's tiles, which a `.map` file does not name.
    pub fn with_tiles(self, file: impl Into<PathBuf>) -> Self {
        Self {
            tiles: Some(file.into()),
            ..self
        }
    }

    /// Bakes what an output of this name would hold, and writes nothing. The extension is `.rs`, `.h`,
    /// `.bin` or `.png`, or `.bmp` for a font, or `.map` for a map.
    pub fn bake(&self, output: impl AsRef<Path>) -> Result<Baked, Error> {
        let (write, needs_tiles) = self.kind.writer(output.as_ref())?;
        let mut baked = Baked {
            bytes: Vec::new(),
            notes: Vec::new(),
            inputs: Vec::new(),
        };
        let asset = asset::Asset::load(self, needs_tiles, &mut baked)?;
        baked.bytes = write(&asset, self).map_err(|error| error.in_file(&self.input))?;
        Ok(baked)
    }

    /// For a `build.rs`: bakes to a file of this name in `OUT_DIR`, has Cargo run the script again when an
    /// input changes, and shows the notes as warnings.
    pub fn build(&self, file_name: &str) -> Result<(), Error> {
        let Some(folder) = std::env::var_os("OUT_DIR") else {
            refuse!("OUT_DIR is not set; outside a build script, call `bake`");
        };
        let output = Path::new(&folder).join(file_name);
        let baked = self.bake(&output)?;
        for input in &baked.inputs {
            println!("cargo::rerun-if-changed={}", input.display());
        }
        for note in &baked.notes {
            println!("cargo::warning={}: {note}", self.input.display());
        }
        std::fs::write(&output, baked.bytes).map_err(|cause| Error::new(cause).in_file(&output))
    }
}
