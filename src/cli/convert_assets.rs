//! `skyridge convert`, for art.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, Subcommand, ValueEnum};
use skyridge::textures::bake::{ColorFormat, Kind, Recipe};

use super::output::Output;
use super::{WrongCall, tell};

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
    /// Bake a picture, a sheet or an animated GIF as an RGBA sprite
    #[command(
        after_help = "Example:\n  skyridge convert sprite walk.png --frame 32x32 --key 00FFFF -o walk.h"
    )]
    Sprite {
        #[command(flatten)]
        files: Files,
        /// The colour that stands for transparency
        #[arg(long, value_name = "RRGGBB", value_parser = parse_color)]
        key: Option<[u8; 3]>,
        /// The size of a sheet's frames
        #[arg(long, value_name = "WxH", value_parser = parse_cell)]
        frame: Option<[u32; 2]>,
        /// How long each frame shows [default: a GIF's own times, else 100]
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
        /// The glyphs' colour, on a sheet that is neither grey nor transparent
        #[arg(long, value_name = "RRGGBB", value_parser = parse_color)]
        ink: Option<[u8; 3]>,
    },
    /// Bake a JASC, GIMP or hex palette, or a picture's
    #[command(
        after_help = "Example:\n  skyridge convert palette grey.pal --color rgb565-swapped -o grey.h"
    )]
    Palette {
        #[command(flatten)]
        files: Files,
        /// How colours are stored
        #[arg(long, value_enum, ignore_case = true, default_value_t)]
        color: Color,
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
pub struct TileOptions {
    /// The size of a tile [default: 16x16]
    #[arg(long, value_name = "WxH", value_parser = parse_cell)]
    tile: Option<[u32; 2]>,
    #[command(flatten)]
    colors: Colors,
    /// How a C header stores the tiles' palette
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    color: Color,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Color {
    /// For the Odroid Go's screen
    #[default]
    Rgb565Swapped,
    /// Five bits of red, six of green, five of blue
    Rgb565,
    /// For the Game Boy Advance
    Bgr555,
    /// Three bytes
    Rgb888,
}

impl From<Color> for ColorFormat {
    fn from(color: Color) -> Self {
        match color {
            Color::Rgb565Swapped => Self::Rgb565Swapped,
            Color::Rgb565 => Self::Rgb565,
            Color::Bgr555 => Self::Bgr555,
            Color::Rgb888 => Self::Rgb888,
        }
    }
}

fn parse_color(text: &str) -> Result<[u8; 3], &'static str> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
        Ok([_, color @ ..]) if digits.len() == 6 && !digits.starts_with('+') => Ok(color),
        _ => Err("a colour is six hex digits, such as 00FFFF"),
    }
}

fn parse_cell(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| {
        text.trim()
            .parse()
            .ok()
            .filter(|side| (1..=4096).contains(side))
    };
    let size = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("a size is WxH, such as 16x16, with sides from 1 to 4,096")
}

/// Applies a flag that may not have been given.
trait Given: Sized {
    fn given<T>(self, flag: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match flag {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl Given for Recipe {}

impl Colors {
    fn apply(self, recipe: Recipe) -> Recipe {
        recipe
            .given(self.key, Recipe::with_color_key)
            .given(self.palette, Recipe::with_palette)
    }
}

impl TileOptions {
    fn apply(self, recipe: Recipe) -> Recipe {
        self.colors
            .apply(recipe)
            .given(self.tile, Recipe::with_cell_size)
            .with_color_format(self.color.into())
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
                frame_ms,
            } => files.convert(Kind::Sprite, |recipe| {
                recipe
                    .given(key, Recipe::with_color_key)
                    .given(frame, Recipe::with_cell_size)
                    .given(frame_ms, Recipe::with_frame_ms)
            }),
            Self::Font {
                files,
                layout,
                glyph,
                ink,
            } => files.convert(Kind::Font, |recipe| {
                recipe
                    .given(layout, Recipe::with_layout)
                    .given(glyph, Recipe::with_cell_size)
                    .given(ink, Recipe::with_ink)
            }),
            Self::Palette { files, color } => files.convert(Kind::Palette, |recipe| {
                recipe.with_color_format(color.into())
            }),
            Self::Tiles { files, tiles } => {
                files.convert(Kind::Tiles, |recipe| tiles.apply(recipe))
            }
            Self::Map {
                files,
                sheet,
                tiles,
            } => files.convert(Kind::Map, |recipe| {
                tiles.apply(recipe).given(sheet, Recipe::with_tiles)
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
            .given(self.name, Recipe::with_name)
            .given(self.crate_path, Recipe::with_crate_path);
        let baked = recipe.bake(&self.output)?;
        let output = Output::new(&self.output, &baked.inputs)?;
        for note in &baked.notes {
            tell("note", format_args!("{}: {note}", self.input.display()));
        }
        output.write_bytes(&baked.bytes)
    }
}
