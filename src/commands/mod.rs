//! The commands, a module for each.

mod convert_assets;
mod convert_heightmap;
mod device;
mod fly;
mod generate;
mod heightmap_file;
mod info;
mod new;
mod pack;
mod preview;
mod record;
mod render;

use clap::{CommandFactory, Parser, Subcommand};

use crate::output;

/// Fly over heightmaps and elevation data, and film them, without a GPU.
#[derive(Parser)]
#[command(
    name = "skyridge",
    version,
    after_help = "Without a command, it flies the built-in world.

Examples:
  skyridge fly N42E001.hgt                      fly over elevation data
  skyridge fly height.png --colormap color.gif  or over your own map
  skyridge render baltoro_k2.tif -o k2.png      draw a picture
  skyridge record -o tour.gif                   film a tour
  skyridge new my-world                         start a world of your own"
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Fly over a world in a window
    Fly(fly::Fly),
    /// Draw one picture of a world
    Render(render::Render),
    /// Film a tour or a path
    Record(record::Record),
    /// Write out the built-in world with its art, to start from
    New(new::New),
    /// Make a wrapping heightmap from a seed
    Generate(generate::Generate),
    /// Describe terrain: its size, heights, cells and voids
    Info(info::Info),
    /// Convert terrain or art to another format
    #[command(
        subcommand,
        after_help = "Examples:
  skyridge convert heightmap N42E001.hgt -o andorra.png
  skyridge convert texture rock.gif -o rock.rs
  skyridge convert font font.bmp --layout font.txt --glyph 16x16 -o font.h"
    )]
    Convert(Convert),
    /// Make a game of up to 8 worlds, for the Game Boy Advance or the Odroid Go
    Pack(pack::Pack),
    /// Print completions for a shell
    #[command(after_help = "Examples:
  skyridge completions bash > ~/.local/share/bash-completion/completions/skyridge
  skyridge completions fish > ~/.config/fish/completions/skyridge.fish")]
    Completions {
        /// The shell that will read them
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

#[derive(Subcommand)]
enum Convert {
    /// Write terrain as 16-bit PNG, R16 or float32 TIFF
    Heightmap(convert_heightmap::ConvertHeightmap),
    #[command(flatten)]
    Asset(convert_assets::AssetKind),
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Fly(command) => command.run(),
            Self::Render(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Convert(Convert::Heightmap(command)) => command.run(),
            Self::Convert(Convert::Asset(kind)) => kind.run(),
            Self::Pack(command) => command.run(),
            Self::Record(command) => command.run(),
            Self::New(command) => command.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "skyridge", &mut script);
                output::print(&String::from_utf8(script)?)
            }
        }
    }
}

/// Runs the command that the arguments name.
pub fn run() -> anyhow::Result<()> {
    Cli::parse().command.map_or_else(fly::bare, Command::run)
}
