//! How long terrain takes to generate and to load, and how much memory loading takes.
//!
//! `cargo bench --bench terrain`. It writes up to 1 GB at a time to the temporary folder.

#[path = "render/memory.rs"]
mod memory;

use std::{
    env,
    fs::{self, File},
    hint::black_box,
    io::{BufWriter, Write},
    process::Command,
    time::Instant,
};

use anyhow::{Result, ensure};
use skyridge::{
    terrain::{Algorithm, Generator, alpine},
    world::{Description, TerrainSource},
};

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build_global()?;
    if let [_, flag, path] = &env::args().collect::<Vec<_>>()[..]
        && flag == "--load"
    {
        return load(path);
    }

    println!("| generating, on two threads | best of 5 |\n|---|---|");
    let recipe = |algorithm, size| Generator::new(algorithm, 1).with_size(size);
    for (name, generator) in [
        (
            "diamond-square and one smoothing pass, 4096x4096",
            recipe(Algorithm::DiamondSquare, 4096),
        ),
        ("fbm, 1024x1024", recipe(Algorithm::Fbm, 1024)),
        ("ridged, 1024x1024", recipe(Algorithm::Ridged, 1024)),
        (
            "diamond-square and erosion, 1024x1024",
            recipe(Algorithm::DiamondSquare, 1024).with_erosion(0.5),
        ),
    ] {
        println!(
            "| {name} | {:.3} s |",
            best_of_five(|| generator.generate())
        );
    }
    println!(
        "| the built-in mountains | {:.3} s |",
        best_of_five(|| alpine(1))
    );

    println!(
        "\n| loading | time | ns a cell | peak bytes a cell | bytes a cell kept |\n|---|---|---|---|---|"
    );
    let folder = tempfile::tempdir()?;
    for side in [4096, 16_384] {
        let map = recipe(Algorithm::DiamondSquare, side).generate()?;
        for extension in ["r16", "png", "tif"] {
            let path = folder.path().join("map").with_extension(extension);
            let mut file = BufWriter::new(File::create(&path)?);
            match extension {
                "r16" => map.write_r16(&mut file),
                "png" => map.write_png(&mut file),
                _ => map.write_tiff(&mut file, None),
            }?;
            file.flush()?;
            // In a process of its own, whose peak memory is then that of loading alone.
            ensure!(
                Command::new(env::current_exe()?)
                    .arg("--load")
                    .arg(&path)
                    .status()?
                    .success()
            );
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

fn best_of_five<T>(work: impl Fn() -> T) -> f64 {
    let seconds = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64()
    };
    (0..5).map(seconds).fold(f64::INFINITY, f64::min)
}

fn load(path: &str) -> Result<()> {
    let mut description = Description::default();
    description.terrain = TerrainSource::File(path.into());
    let start = Instant::now();
    let world = description.load()?;
    let seconds = start.elapsed().as_secs_f64();
    let side = world.heightmap.width();
    let cells = world.heightmap.samples().len() as f64;
    println!(
        "| {side}x{side} {} | {seconds:.2} s | {:.1} | {} | {} |",
        world.format.unwrap_or_default(),
        seconds * 1e9 / cells,
        memory::bytes_a_cell("VmHWM:", cells),
        memory::bytes_a_cell("VmRSS:", cells)
    );
    Ok(())
}
