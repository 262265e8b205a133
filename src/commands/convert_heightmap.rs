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
  skyridge convert heightmap tile.png --encoding terrarium --cell-size 62 -o tile.tif
  skyridge convert heightmap --earth --region 45.9,7.6,46.1,7.9 -o zermatt.tif")]
pub struct ConvertHeightmap {
    /// A heightmap, elevation files or their folder, or a tile pyramid or its address
    #[arg(value_name = "INPUT", required_unless_present_any = ["earth", "endless"])]
    inputs: Vec<PathBuf>,
    /// The file to write: .png or .r16 (16 bits), or .tif (float32, in world units)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    world: WorldFlags,
}

impl ConvertHeightmap {
    pub fn run(self) -> Result<()> {
        let description = self.world.describe(&self.inputs)?;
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
