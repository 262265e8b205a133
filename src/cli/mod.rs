//! The command line: one module for each command, and the conduct that they share.

mod convert_assets;
mod convert_heightmap;
mod device;
mod film;
mod fly;
mod generate;
mod heightmap_file;
mod info;
mod new;
pub mod output;
mod pack;
mod path;
pub mod picture_file;
mod progress;
mod record;
mod render;
mod values;
pub mod view_flags;
pub mod viewer;
mod world_flags;

use std::{
    fmt::Display,
    io::{self, Write},
    panic,
    path::Path,
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};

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
    /// Put a world into a handheld's firmware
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

/// A mistake in the call that clap cannot see. It exits with 2, as clap's own do.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongCall(pub String);

/// Runs the command that the arguments name.
pub fn main() -> ExitCode {
    quieten_the_tiled_crate();
    match Cli::parse().command.map_or_else(fly::bare, Command::run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<output::ClosedPipe>() => ExitCode::SUCCESS,
        Err(error) => {
            tell("error", format_args!("{error:#}"));
            let wrong_setting = matches!(
                error.downcast_ref(),
                Some(skyridge::world::Error::Setting(_))
            );
            ExitCode::from(if wrong_setting || error.is::<WrongCall>() {
                2
            } else {
                1
            })
        }
    }
}

/// It panics on some damaged maps. That comes back as an error, so it is not printed too.
fn quieten_the_tiled_crate() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let source = Path::new(panic.location().map_or("", |place| place.file()));
        // Its folder is `tiled-VERSION`, or `tiled` where it is vendored.
        let mut folders = source.iter().filter_map(|folder| folder.to_str());
        if !folders.any(|folder| folder == "tiled" || folder.starts_with("tiled-0.")) {
            report(panic);
        }
    }));
}

/// Writes a labelled line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn tell(label: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{label}: {message}");
}
