//! `skyridge pack`.

use std::{fs::File, io::Read, path::PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use skyridge_handheld::host::{Art, Firmware};

use super::device;
use crate::{flags::world::WorldFlags, output::Output};

#[derive(Args)]
#[command(after_help = "Examples:
  skyridge pack baltoro_k2.tif --firmware skyridge.gba -o k2.gba
  skyridge pack world.toml --firmware skyridge.fw -o mine.fw")]
pub struct Pack {
    /// A heightmap, an elevation file or a .toml world file [default: the built-in world]
    #[arg(value_name = "WORLD")]
    file: Option<PathBuf>,
    /// Skyridge's Game Boy Advance ROM or Odroid Go .fw file
    #[arg(long, value_name = "FILE")]
    firmware: PathBuf,
    /// The firmware to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    world: WorldFlags,
}

impl Pack {
    pub fn run(self) -> Result<()> {
        let description = self.world.describe(self.file.as_deref())?;
        let mut inputs = description.inputs();
        inputs.push(self.firmware.clone());
        let output = Output::new(&self.output, inputs)?;
        let mut firmware = self
            .read_firmware()
            .with_context(|| self.firmware.display().to_string())?;
        let art = Art::built_in();
        firmware.set_world(&device::pack(firmware.device(), &description, &art)?, &art);
        output.write_bytes(firmware.bytes())
    }

    fn read_firmware(&self) -> Result<Firmware> {
        let mut bytes = Vec::new();
        File::open(&self.firmware)
            .and_then(|file| file.take(Firmware::MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| anyhow!("{error}; check the path"))?;
        Ok(Firmware::read(bytes)?)
    }
}
