//! `skyridge convert`, for art.

use std::{collections::HashSet, path::PathBuf};

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use skyridge::textures::bake::{ColorFormat, Kind, Recipe};

use crate::messages::{WrongCall, tell};
use crate::{flags::values, output::Output};

/// The kinds of art.
#[derive(Subcommand)]
pub enum AssetKind {
    /// Bake a picture as a paletted texture whose sides are powers of two
    #[command(after_help = "Example:\n  skyridge convert texture rock.gif -o rock.rs")]
    Texture {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        colors: Colors,
    },
    /// Bake a picture, a sheet or an animation as an RGBA sprite
    #[command(
        after_help = "Example:\n  skyridge convert sprite walk.png --frame 32x32 --key 00FFFF -o walk.h"
    )]
    #[command(mut_arg("spacing", |flag| flag.requires("frame")))]
    Sprite {
        #[command(flatten)]
        files: Files,
        /// The colour that stands for transparency
        #[arg(long, value_name = "RRGGBB", value_parser = parse_color)]
        key: Option<[u8; 3]>,
        /// The size of a sheet's frames
        #[arg(long, value_name = "WxH", value_parser = parse_cell)]
        frame: Option<[u32; 2]>,
        #[command(flatten)]
        gaps: Gaps,
        /// How long each frame shows [default: an animation's own times, else 100]
        #[arg(long, value_name = "MILLISECONDS", value_parser = clap::value_parser!(u32).range(1..))]
        frame_ms: Option<u32>,
    },
    /// Bake a sheet of glyphs as a 1-bit font; it also goes to .bmp
    #[command(
        after_help = "Example:\n  skyridge convert font font.bmp --layout font.txt --glyph 16x16 -o font.h"
    )]
    Font {
        #[command(flatten)]
        files: Files,
        /// The sheet's characters, one line for each row [default: the input's name with .txt]
        #[arg(long, value_name = "FILE")]
        layout: Option<PathBuf>,
        /// The size of a glyph, at most 16 wide [default: from the sheet and the layout]
        #[arg(long, value_name = "WxH", value_parser = parse_cell)]
        glyph: Option<[u32; 2]>,
        #[command(flatten)]
        gaps: Gaps,
        /// The glyphs' colour, on a sheet that is neither grey nor transparent
        #[arg(long, value_name = "RRGGBB", value_parser = parse_color)]
        ink: Option<[u8; 3]>,
    },
    /// Bake a JASC, RIFF, GIMP, Adobe, paint.net or hex palette, or a picture's
    #[command(
        after_help = "Example:\n  skyridge convert palette grey.pal --color rgb565-swapped -o grey.h"
    )]
    Palette {
        #[command(flatten)]
        files: Files,
        /// How colours are stored
        #[arg(long, ignore_case = true, default_value = "rgb565-swapped", value_parser = values::choice(COLOR_FORMATS))]
        color: ColorFormat,
    },
    /// Bake a sheet as paletted tiles
    #[command(after_help = "Example:\n  skyridge convert tiles ground.bmp --tile 8x8 -o ground.h")]
    Tiles {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        tiles: TileOptions,
    },
    /// Bake a Tiled map or a .map file; it also goes to .map
    #[command(after_help = "Example:\n  skyridge convert map level.tmx -o level.map")]
    #[command(mut_arg("key", |flag| flag.requires("sheet")), mut_arg("palette", |flag| flag.requires("sheet")))]
    #[command(mut_arg("tile", |flag| flag.requires("sheet")))]
    #[command(mut_arg("margin", |flag| flag.requires("sheet")), mut_arg("spacing", |flag| flag.requires("sheet")))]
    Map {
        #[command(flatten)]
        files: Files,
        /// The sheet of tiles, which a .map file does not name
        #[arg(long = "tiles", value_name = "FILE")]
        sheet: Option<PathBuf>,
        #[command(flatten)]
        tiles: TileOptions,
    },
}

#[derive(Args)]
pub struct Files {
    /// The file to read
    input: PathBuf,
    /// The file to write: .rs, .h, .bin, or .png to look at
    #[arg(short, long)]
    output: PathBuf,
    /// The name in generated code [default: the kind's]
    #[arg(long)]
    name: Option<String>,
    /// Where generated Rust finds its types, such as skyridge::textures [default: skyridge_textures]
    #[arg(long = "crate", value_name = "PATH")]
    crate_path: Option<String>,
}

#[derive(Args)]
pub struct Colors {
    /// The colour that stands for transparency
    #[arg(long, value_name = "RRGGBB", value_parser = parse_color)]
    key: Option<[u8; 3]>,
    /// A palette whose nearest colours to take
    #[arg(long, value_name = "FILE")]
    palette: Option<PathBuf>,
}

#[derive(Args)]
pub struct Gaps {
    /// The gap at the sheet's edge [default: 0]
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u32).range(..4096))]
    margin: Option<u32>,
    /// The gap between the sheet's cells [default: 0]
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u32).range(..4096))]
    spacing: Option<u32>,
}

#[derive(Args)]
pub struct TileOptions {
    /// The size of a tile [default: 16x16]
    #[arg(long, value_name = "WxH", value_parser = parse_cell)]
    tile: Option<[u32; 2]>,
    #[command(flatten)]
    gaps: Gaps,
    #[command(flatten)]
    colors: Colors,
    /// How a C header stores the tiles' palette
    #[arg(long, ignore_case = true, default_value = "rgb565-swapped", value_parser = values::choice(COLOR_FORMATS))]
    color: ColorFormat,
}

const COLOR_FORMATS: &[(&str, ColorFormat, &str)] = &[
    (
        "rgb565-swapped",
        ColorFormat::Rgb565Swapped,
        "For the Odroid Go's screen",
    ),
    (
        "rgb565",
        ColorFormat::Rgb565,
        "Five bits of red, six of green, five of blue",
    ),
    ("bgr555", ColorFormat::Bgr555, "For the Game Boy Advance"),
    ("rgb888", ColorFormat::Rgb888, "Three bytes"),
];

fn parse_color(text: &str) -> Result<[u8; 3], &'static str> {
    skyridge::textures::parse_hex_color(text).ok_or("a colour is six hex digits, such as 00FFFF")
}

fn parse_cell(text: &str) -> Result<[u32; 2], &'static str> {
    let size = values::size(text).ok().map(<[u32; 2]>::from);
    size.filter(|size| size[0].max(size[1]) <= 4096)
        .ok_or("a size is WxH, such as 16x16, with sides from 1 to 4,096")
}

/// Applies a flag that may not have been given.
trait IfGiven: Sized {
    fn if_given<T>(self, flag: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match flag {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl IfGiven for Recipe {}

impl Colors {
    fn apply(self, recipe: Recipe) -> Recipe {
        recipe
            .if_given(self.key, Recipe::with_color_key)
            .if_given(self.palette, Recipe::with_palette)
    }
}

impl Gaps {
    fn apply(self, recipe: Recipe) -> Recipe {
        recipe
            .if_given(self.margin, Recipe::with_margin)
            .if_given(self.spacing, Recipe::with_spacing)
    }
}

impl TileOptions {
    fn apply(self, recipe: Recipe) -> Recipe {
        self.colors
            .apply(self.gaps.apply(recipe))
            .if_given(self.tile, Recipe::with_cell_size)
            .with_color_format(self.color)
    }
}

impl AssetKind {
    /// Converts the input.
    pub fn run(self) -> Result<()> {
        match self {
            Self::Texture { files, colors } => {
                files.convert(Kind::Texture, |recipe| colors.apply(recipe))
            }
            Self::Sprite {
                files,
                key,
                frame,
                gaps,
                frame_ms,
            } => files.convert(Kind::Sprite, |recipe| {
                gaps.apply(recipe)
                    .if_given(key, Recipe::with_color_key)
                    .if_given(frame, Recipe::with_cell_size)
                    .if_given(frame_ms, Recipe::with_frame_ms)
            }),
            Self::Font {
                files,
                layout,
                glyph,
                gaps,
                ink,
            } => files.convert(Kind::Font, |recipe| {
                gaps.apply(recipe)
                    .if_given(layout, Recipe::with_layout)
                    .if_given(glyph, Recipe::with_cell_size)
                    .if_given(ink, Recipe::with_ink)
            }),
            Self::Palette { files, color } => {
                files.convert(Kind::Palette, |recipe| recipe.with_color_format(color))
            }
            Self::Tiles { files, tiles } => {
                files.convert(Kind::Tiles, |recipe| tiles.apply(recipe))
            }
            Self::Map {
                files,
                sheet,
                tiles,
            } => files.convert(Kind::Map, |recipe| {
                tiles.apply(recipe).if_given(sheet, Recipe::with_tiles)
            }),
        }
    }
}

impl Files {
    fn convert(self, kind: Kind, settings: impl FnOnce(Recipe) -> Recipe) -> Result<()> {
        if let Err(error) = kind.check_output(&self.output) {
            bail!(WrongCall(error.to_string()));
        }
        let recipe = settings(Recipe::new(kind, &self.input));
        let recipe = recipe
            .if_given(self.name, Recipe::with_name)
            .if_given(self.crate_path, Recipe::with_crate_path);
        let baked = recipe.bake(&self.output)?;
        let output = Output::new(&self.output, &baked.inputs)?;
        let warnings: HashSet<_> = baked.warnings.iter().collect();
        for note in &baked.notes {
            let label = if warnings.contains(note) {
                "warning"
            } else {
                "note"
            };
            tell(label, format_args!("{}: {note}", self.input.display()));
        }
        output.write_bytes(&baked.bytes)
    }
}
