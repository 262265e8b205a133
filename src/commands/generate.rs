//! `skyridge generate`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, value_parser};
use skyridge::terrain::{Algorithm, Generator};

use super::heightmap_file::HeightmapFile;
use crate::flags::values;
use crate::messages::{WrongCall, progress_bar};

#[derive(Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Examples:
  skyridge generate -o hills.png
  skyridge generate -o valleys.png --algorithm fbm --seed 7 --size 2048 --erode 0.8"
)]
pub struct Generate {
    /// The file to write: .png or .r16 (16 bits), or .tif (float32)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How the land is shaped
    #[arg(long, default_value = "diamond-square", ignore_case = true, value_parser = values::choice(ALGORITHMS))]
    algorithm: Algorithm,
    /// Names the terrain
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// Cells along a side
    #[arg(long, value_name = "N", default_value_t = 1024)]
    size: u32,
    /// From 0 (rolling) to 1 (jagged)
    #[arg(long, value_name = "R", default_value_t = 0.5, value_parser = values::share)]
    roughness: f32,
    /// Passes of bilinear smoothing
    #[arg(long, value_name = "PASSES", default_value_t = 1, value_parser = value_parser!(u32).range(..=1000))]
    smooth: u32,
    /// Erosion by water and rockfall, from 0 (none) to 1 (deeply worn)
    #[arg(long, value_name = "AMOUNT", default_value_t = 0.0, value_parser = values::share)]
    erode: f32,
    /// Threads to use, which never change the result [default: all cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

const ALGORITHMS: &[(&str, Algorithm, &str)] = &[
    (
        "diamond-square",
        Algorithm::DiamondSquare,
        "The fastest, and what the handhelds run",
    ),
    ("fbm", Algorithm::Fbm, "Rounded hills"),
    ("ridged", Algorithm::Ridged, "Sharp crests"),
    (
        "alpine",
        Algorithm::Alpine,
        "The river-cut mountains of the built-in world",
    ),
];

impl Generate {
    pub fn run(self) -> Result<()> {
        let file = HeightmapFile::new(&self.output, Vec::new())?;
        let generator = Generator::new(self.algorithm, self.seed)
            .with_size(self.size)
            .with_roughness(self.roughness)
            .with_erosion(self.erode)
            .with_smoothing(self.smooth);
        let bytes = generator
            .bytes_needed()
            .map_err(|error| WrongCall(format!("{error}; change --size")))?;
        if Vec::<u8>::new()
            .try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX))
            .is_err()
        {
            bail!(
                "there is not enough memory for this map ({} MB); lower --size",
                bytes >> 20
            );
        }

        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.unwrap_or(0).into())
            .build()?;
        let bar = progress_bar("generating", 1000);
        let map = threads.install(|| {
            generator.generate_with_progress(|share| bar.set_position((share * 1000.0) as u64))
        })?;
        drop(bar);
        file.write(&map, None)
    }
}
