//! `skyridge convert heightmap`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::heightmap_file::HeightmapFile;
use crate::flags::{self, world::WorldFlags};
use crate::output::print;

#[derive(Args)]
#[command(after_help = "Examples:
  skyridge convert heightmap N42E001.hgt -o andorra.png
  skyridge convert heightmap tile.png --encoding terrarium --cell-size 62 -o tile.tif")]
pub struct ConvertHeightmap {
    /// A heightmap or an elevation file
    input: PathBuf,
    /// The file to write: .png or .r16 (16 bits), or .tif (float32, in world units)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    world: WorldFlags,
}

impl ConvertHeightmap {
    pub fn run(self) -> Result<()> {
        let description = self.world.describe(Some(&self.input))?;
        let file = HeightmapFile::new(&self.output, description.inputs())?;
        let world = flags::world::load(&description)?;
        file.write(&world.heightmap, world.georeference.as_ref())?;
        match file.flags_to_restore(&world.heightmap) {
            Some(flags) => print(&format!(
                "{} holds neither the range nor the cell size; read it with\n  {flags}\n",
                self.output.display()
            )),
            None => Ok(()),
        }
    }
}
