//! `skyridge pack`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use skyridge::world::Description;
use skyridge_handheld::Device;
use skyridge_handheld::host::{Art, Firmware, Packed};

use super::device;
use crate::{flags::world::WorldFlags, output::Output};

#[derive(Args)]
#[command(after_help = "Examples:
  skyridge pack baltoro_k2.tif -o k2.gba
  skyridge pack k2.tif world.toml --name K2 --name Home -o mine.fw")]
pub struct Pack {
    /// Up to 8 heightmaps, elevation files, folders of a mosaic, tile pyramids or .toml world files; or firmware, for its worlds [default: the built-in world]
    #[arg(value_name = "WORLD")]
    files: Vec<PathBuf>,
    /// What the menu calls a world, in 14 letters; once for each, in their order [default: the file's name]
    #[arg(long = "name", value_name = "NAME")]
    names: Vec<String>,
    /// A Skyridge ROM or .fw file to take the program from [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    firmware: Option<PathBuf>,
    /// The firmware to write: .gba for the Game Boy Advance, or .fw for the Odroid Go
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    world: WorldFlags,
}

enum Source {
    World {
        description: Box<Description>,
        name: String,
    },
    Firmware(PathBuf),
}

impl Pack {
    pub fn run(self) -> Result<()> {
        let files: Vec<_> = self.files.iter().map(|file| Some(file.as_path())).collect();
        let files = if files.is_empty() { vec![None] } else { files };
        let sources = files
            .into_iter()
            .map(|file| self.source(file))
            .collect::<Result<Vec<_>>>()?;
        let inputs = sources.iter().flat_map(|source| match source {
            Source::World { description, .. } => description.inputs(),
            Source::Firmware(path) => vec![path.clone()],
        });
        let output = Output::new(&self.output, inputs.chain(self.firmware.clone()))?;
        let firmware = match &self.firmware {
            Some(path) => read_firmware(path)?,
            None => Firmware::built_in(device_of(&self.output).with_context(|| {
                format!(
                    "{}: end the name in .gba for the Game Boy Advance, or .fw for the Odroid Go",
                    self.output.display()
                )
            })?),
        };
        let check_room = |count: usize| {
            let advice = if firmware.capacity() == 1 {
                "; without --firmware, a cartridge takes 8"
            } else {
                ""
            };
            ensure!(
                count <= firmware.capacity(),
                "these are {count} worlds, and the firmware takes {}{advice}",
                firmware.capacity()
            );
            Ok(())
        };
        check_room(sources.len())?;

        let (art, mut worlds) = (Art::built_in(), Vec::new());
        for source in &sources {
            worlds.extend(source.pack(firmware.device(), &art)?);
        }
        check_room(worlds.len())?;
        ensure!(
            self.names.len() <= worlds.len(),
            "--name is given {} times, which is more often than there are worlds",
            self.names.len()
        );
        for (world, name) in worlds.iter_mut().zip(&self.names) {
            world.set_name(name);
        }
        output.write_bytes(&firmware.with_worlds(&worlds, &art)?)
    }

    fn source(&self, file: Option<&Path>) -> Result<Source> {
        Ok(match file {
            Some(path) if device_of(path).is_some() => Source::Firmware(path.into()),
            _ => {
                let description =
                    Box::new(self.world.describe(file.map(PathBuf::from).as_slice())?);
                let name = device::name(file.filter(|file| file.exists()), &description);
                Source::World { description, name }
            }
        })
    }
}

impl Source {
    fn pack(&self, device: Device, art: &Art) -> Result<Vec<Packed>> {
        match self {
            Self::World { description, name } => {
                let mut world = device::pack(device, description, art)?;
                world.set_name(name);
                Ok(vec![world])
            }
            Self::Firmware(path) => {
                let (firmware, name) = (read_firmware(path)?, path.display());
                ensure!(
                    firmware.device() == device,
                    "{name}: its worlds are packed for the {}; name their own files",
                    firmware.device()
                );
                firmware.worlds().context(name.to_string())
            }
        }
    }
}

fn device_of(path: &Path) -> Option<Device> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "gba" => Some(Device::Gba),
        "fw" => Some(Device::OdroidGo),
        _ => None,
    }
}

fn read_firmware(path: &Path) -> Result<Firmware> {
    let mut bytes = Vec::new();
    let read = File::open(path)
        .and_then(|file| file.take(Firmware::MAX_BYTES + 1).read_to_end(&mut bytes));
    (read.map_err(|error| anyhow!("{error}; check the path")))
        .and_then(|_| Ok(Firmware::read(&bytes)?))
        .with_context(|| path.display().to_string())
}
