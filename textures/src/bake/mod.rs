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
mod recipe;
mod rust;

use std::path::Path;

pub use recipe::{Baked, ColorFormat, Kind, Recipe};

use crate::Error;
use crate::error::refuse;

type Writer = fn(&asset::Asset, &Recipe) -> Result<Vec<u8>, Error>;

impl Kind {
    /// Refuses an output whose extension is not one that this kind is baked to.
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

impl Recipe {
    /// Bakes what an output of this name would hold, and writes nothing. The extension is `.rs`, `.h`,
    /// `.bin` or `.png`, or `.bmp` for a font, or `.map` for a map.
    pub fn bake(&self, output: impl AsRef<Path>) -> Result<Baked, Error> {
        let (write, needs_tiles) = self.kind.writer(output.as_ref())?;
        let mut baked = Baked {
            bytes: Vec::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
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
